//! Contexts.

use super::device::{driver_type, platforms};
use super::prelude::*;
use crate::callback::{About, Registration, entry};
use crate::check::Properties;
use crate::driver::{process, simulator, turns};
use crate::error::Error;
use std::ffi::{c_char, c_void};

type Notify = Option<unsafe extern "C" fn(*const c_char, *const c_void, usize, Raw)>;

/// # Safety
/// `create` must make a context, and pass on the callback and its user data.
unsafe fn new_context(
    java: Java,
    devices: &[Ref<Device>],
    upcall: &JObject,
    create: impl FnOnce(Notify, Raw) -> Result<Raw>,
) -> Result<Token> {
    let callback = Registration::new(java, upcall, About::default)?;
    let raw =
        callback.as_ref().map_or((None, null_mut()), |callback| (Some(entry::context as _), callback.user_data()));
    let create = || turns::allocating(|| create(raw.0, raw.1));
    let (raw, log) = simulator::with_log(|| crate::driver::keeping_handlers(create))?;
    // SAFETY: the context is new, and its reference is ours.
    unsafe { Ref::register(raw, Context::ask(raw, devices, callback)) }
        .inspect(|context| sanitize::new_context(context, log))
        .map(|context| context.token())
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_createContext(
    env: EnvUnowned,
    _: JClass,
    properties: JLongArray,
    count: jint,
    devices: JLongArray,
    upcall: JObject,
    errcode_ret: JIntArray,
) -> jlong {
    guard_create(env, "clCreateContext", &errcode_ret, |java| {
        let properties = Properties::read(java, &properties)?;
        let named = properties.platform(platforms)?;
        let devices = java.some_handles::<Device>("devices", count, &devices)?;
        // One driver would be handed another's objects.
        let platform = named.as_ref().unwrap_or(&devices[0].platform);
        if let Some(index) = devices.iter().position(|device| device.platform.raw() != platform.raw()) {
            let (own, wanted) = (devices[index].platform.name.clone(), platform.name.clone());
            refuse!(cl::CL_INVALID_DEVICE, "devices[{index}] belongs to platform \"{own}\", not to \"{wanted}\"");
        }
        process::prepare_for(platform.defects);
        // SAFETY: the list is terminated, and the devices are pinned.
        unsafe {
            new_context(java, &devices, &upcall, |notify, data| {
                create!(clCreateContext(properties.as_ptr(), devices.count(), devices.as_ptr(), notify, data))
            })
            .diagnose(|| diagnose::context(&properties, None))
        }
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_createContextFromType(
    env: EnvUnowned,
    _: JClass,
    properties: JLongArray,
    device_type: jlong,
    upcall: JObject,
    errcode_ret: JIntArray,
) -> jlong {
    guard_create(env, "clCreateContextFromType", &errcode_ret, |java| {
        let properties = Properties::read(java, &properties)?;
        let named = properties.platform(platforms)?;
        let platform = named.as_ref().map_or(0, Ref::token);
        // Without one, the loader may pick any.
        for candidate in named.map_or_else(|| platforms().unwrap_or_default(), |named| vec![named]) {
            process::prepare_for(candidate.defects);
        }
        // SAFETY: the list is terminated, and its platform is valid.
        unsafe {
            new_context(java, &[], &upcall, |notify, data| {
                create!(clCreateContextFromType(properties.as_ptr(), driver_type(device_type), notify, data))
            })
            .diagnose(|| diagnose::context(&properties, Some((platform, driver_type(device_type)))))
        }
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_terminateContext(env: EnvUnowned, _: JClass, context: jlong) -> jint {
    guard(env, "clTerminateContextKHR", |_| {
        let context = Ref::<Context>::resolve("context", context)?;
        let terminate =
            extension!(context, "cl_khr_terminate_context", clTerminateContextKHR: clTerminateContextKHR_t)?;
        // SAFETY: the context is pinned.
        unsafe { call!(terminate => (context.raw())) }
    })
}

/// It was in a draft of OpenCL 1.2 only.
#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_setPrintfCallback(env: EnvUnowned, _: JClass) -> jint {
    guard(env, "clSetPrintfCallback", |_| Err(Error::Unsupported("clSetPrintfCallback")))
}

/// Whether a thread of Ochre's own may call the context's driver while the program does.
#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_isThreadSafe(env: EnvUnowned, _: JClass, context: jlong) -> jboolean {
    guard_quiet(env, "isThreadSafe", |_| {
        Ok(!Ref::<Context>::resolve("context", context)?.platform().has(Defect::IsNotThreadSafe))
    })
}
