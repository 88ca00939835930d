//! What `dev.ochre.internal.Trace` calls.

use super::prelude::*;
use crate::trace;

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_traceEnable(env: EnvUnowned, _: JClass, on: jboolean) {
    guard_quiet(env, "traceEnable", |_| {
        trace::enable(on);
        Ok(())
    })
}

/// A `byte[]` of the records that [`trace::drain`] describes.
#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_traceDrain(env: EnvUnowned, _: JClass, is_last: jboolean) -> jobject {
    guard_quiet(env, "traceDrain", |java| {
        let records = trace::drain(is_last);
        let length = i32::try_from(records.len()).expect("few commands are held");
        // SAFETY: `env` is this thread's, and the new array has as many elements as `records`.
        unsafe {
            let array = java.made(jni!(java.env, NewByteArray(length)))?;
            jni!(java.env, SetByteArrayRegion(array, 0, length, records.as_ptr().cast()));
            Ok(array)
        }
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_traceUntimed(env: EnvUnowned, _: JClass) -> jlong {
    guard_quiet(env, "traceUntimed", |_| Ok(trace::untimed() as jlong))
}
