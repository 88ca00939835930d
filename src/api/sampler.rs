//! Samplers.

use super::prelude::*;
use crate::check::Properties;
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
        // SAFETY: the context is pinned.
        unsafe {
            new_sampler(context, |context| {
                create!(clCreateSampler(context.raw(), normalized.into(), addressing as u32, filter as u32))
                    .diagnose(|| diagnose::sampler(normalized, addressing as u32, filter as u32))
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
        // NULL means the defaults too, but PoCL refuses it.
        let list = if properties.is_empty() { &0 } else { properties.as_ptr() };
        // SAFETY: the context is pinned, and the list is terminated.
        unsafe {
            new_sampler(context, |context| {
                context.platform().require(Version::V2_0)?;
                create!(clCreateSamplerWithProperties(context.raw(), list))
                    .diagnose(|| diagnose::sampler_properties(&properties))
            })
        }
    })
}
