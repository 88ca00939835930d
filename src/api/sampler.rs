//! Samplers.

use super::prelude::*;
use crate::check::{Properties, SamplerModes};
use crate::handle::Sampler;

/// # Safety
/// `create` must make a sampler in the context that it is given.
unsafe fn new_sampler(context: Token, create: impl FnOnce(&Ref<Context>) -> Result<Raw>) -> Result<Token> {
    let context = Ref::<Context>::resolve("context", context)?;
    context.device_with("images", |facts| facts.has_images)?;
    // SAFETY: the sampler is new, and its reference is ours.
    unsafe { Ref::register(create(&context)?, Ok(Sampler { context: Parent::new(&context) })) }
        .map(|sampler| sampler.token())
}

fn create_with_modes(context: &Ref<Context>, modes: SamplerModes) -> Result<Raw> {
    // SAFETY: the context is pinned.
    unsafe { create!(clCreateSampler(context.raw(), modes.is_normalized.into(), modes.addressing, modes.filter)) }
        .diagnose(|| diagnose::sampler(modes, Vec::new()))
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_createSampler(
    env: EnvUnowned,
    _: JClass,
    context: jlong,
    normalized: jboolean,
    addressing: jint,
    filter: jint,
    errcode_ret: JIntArray,
) -> jlong {
    guard_create(env, "clCreateSampler", &errcode_ret, |_| {
        // SAFETY: it makes a sampler in the context.
        unsafe {
            new_sampler(context, |context| {
                create_with_modes(context, SamplerModes::new(normalized, addressing as u32, filter as u32)?)
            })
        }
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_createSamplerWithProperties(
    env: EnvUnowned,
    _: JClass,
    context: jlong,
    properties: JLongArray,
    errcode_ret: JIntArray,
) -> jlong {
    guard_create(env, "clCreateSamplerWithProperties", &errcode_ret, |java| {
        let properties = Properties::read(java, &properties)?;
        // NULL means the defaults too, but some drivers refuse it.
        let list = if properties.is_empty() { &0 } else { properties.as_ptr() };
        // SAFETY: the context is pinned, and the list is terminated.
        unsafe {
            new_sampler(context, |context| {
                let modes = SamplerModes::listed_in(&properties)?;
                if !offers!(context.platform(), V2_0, clCreateSamplerWithProperties) {
                    properties.require_only(&[
                        cl::CL_SAMPLER_NORMALIZED_COORDS,
                        cl::CL_SAMPLER_ADDRESSING_MODE,
                        cl::CL_SAMPLER_FILTER_MODE,
                    ])?;
                    return create_with_modes(context, modes);
                }
                create!(clCreateSamplerWithProperties(context.raw(), list))
                    .diagnose(|| diagnose::sampler(modes, properties.pairs()))
            })
        }
    })
}
