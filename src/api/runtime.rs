//! Ochre's own switches and services.

use super::prelude::*;
use crate::bridge::{self, Failure, vm};
use crate::host::Bytes;
use crate::protocol::{Checks, Logging};
use crate::{driver, host};

fn text(java: Java, bytes: &JByteArray) -> Option<String> {
    java.c_string(bytes).map(|text| text.to_string_lossy().into_owned())
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_initialize(
    env: EnvUnowned,
    _: JClass,
    opencl_library: JByteArray,
    staging_bytes: jlong,
    forces_staging: jboolean,
    guards_process: jboolean,
    checks: jint,
) {
    guard_quiet(env, "initialize", |java| {
        vm::remember(java);
        driver::process::set_guarded(guards_process);
        driver::pin_own_library();
        text(java, &opencl_library).into_iter().for_each(driver::name_library);
        sanitize::configure(Checks::from_java(checks));
        host::configure(staging_bytes as usize, forces_staging);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_setExceptionsEnabled(env: EnvUnowned, _: JClass, enabled: jboolean) {
    guard_quiet(env, "setExceptionsEnabled", |_| {
        bridge::set_exceptions(enabled);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_setLogging(env: EnvUnowned, _: JClass, logging: jint) {
    guard_quiet(env, "setLogLevel", |_| {
        bridge::set_logging(Logging::from_java(logging));
        Ok(())
    })
}

/// The linker's reason for not opening a library, as a string, or null.
#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_libraryProblem(
    env: EnvUnowned,
    _: JClass,
    path: JByteArray,
) -> jobject {
    guard_quiet(env, "libraryProblem", |java| {
        let reason = text(java, &path).and_then(|path| driver::try_library(&path));
        reason.map_or(Ok(null_mut()), |reason| java.new_string(&reason))
    })
}

/// The exception for a failure that `claimFailure` gave, or with 0 for this thread's last one.
#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_lastFailure(env: EnvUnowned, _: JClass, claimed: jlong) -> jobject {
    guard_quiet(env, "getLastFailure", |java| {
        // SAFETY: Java passes 0 or a live result of `claimFailure`, from the thread that owns it.
        match unsafe { (claimed as *const Failure).as_ref() } {
            Some(failure) => failure.to_exception(java),
            None => bridge::with_last_failure(|failure| failure.to_exception(java)).unwrap_or(Ok(null_mut())),
        }
    })
}

/// Moves the last failure out of the carrier thread, for a virtual thread to own. 0 if there is none.
#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_claimFailure(env: EnvUnowned, _: JClass) -> jlong {
    guard_quiet(env, "claimFailure", |_| {
        Ok(bridge::take_last_failure().map_or(0, |failure| Box::into_raw(Box::new(failure)) as jlong))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_dropFailure(env: EnvUnowned, _: JClass, claimed: jlong) {
    guard_quiet(env, "dropFailure", |_| {
        // SAFETY: Java passes each non-zero result of `claimFailure` here once.
        drop(unsafe { Box::from_raw(claimed as *mut Failure) });
        Ok(())
    })
}

/// The address of a direct buffer, or 0.
#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_directAddress(env: EnvUnowned, _: JClass, buffer: JObject) -> jlong {
    guard_quiet(env, "directAddress", |java| {
        // SAFETY: Java passes a buffer, never null.
        Ok(unsafe { jni!(java.env, v1_4.GetDirectBufferAddress(buffer.as_raw())) } as jlong)
    })
}

/// Copies between an array and the start of a direct buffer. False if the range is not in the array.
#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_copyArray(
    env: EnvUnowned,
    _: JClass,
    array: JObject,
    offset: jlong,
    extent: jlong,
    direct: JObject,
    length: jint,
    to_array: jboolean,
    is_bulk: jboolean,
) -> jboolean {
    guard_quiet(env, "copyArray", |java| {
        let direction = if to_array { Direction::ToHost } else { Direction::FromHost };
        let array = Host::new(java, "array", array.as_raw(), offset, extent);
        let Ok(span) = array.span(direction, length as usize, "the copy") else { return Ok(false) };
        let span = Bytes::clone(&span).bulk(is_bulk);
        // SAFETY: Java passes a direct buffer of at least `length` bytes, writable if it is the destination.
        unsafe { span.copy(direction, jni!(java.env, v1_4.GetDirectBufferAddress(direct.as_raw())).cast()) }?;
        Ok(true)
    })
}

/// The allocations of this library so far, or -1 if it was built without counting them.
#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_allocationCount(env: EnvUnowned, _: JClass) -> jlong {
    guard_quiet(env, "allocationCount", |_| Ok(crate::allocations::count().map_or(-1, |count| count as jlong)))
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_panicForTest(env: EnvUnowned, _: JClass) {
    guard_quiet(env, "panicForTest", |_| panic!("a panic on request"))
}
