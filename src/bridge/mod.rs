//! The JVM's side of a call: arrays, strings, references, threads, and the guard that reports.

/// Calls a function of a raw `JNIEnv` or `JavaVM`. The `jni` crate's wrappers cost 20 to 60 ns each.
macro_rules! jni {
    ($pointer:expr, $version:ident . $function:ident($($argument:expr),* $(,)?)) => {
        ((**$pointer).$version.$function)($pointer, $($argument),*)
    };
    ($pointer:expr, $function:ident($($argument:expr),* $(,)?)) => {
        jni!($pointer, v1_1.$function($($argument),*))
    };
}

mod failure;
mod guard;
mod java;
mod kept;
pub mod vm;

pub use failure::{Failure, take_last_failure, with_last_failure};
pub use guard::{
    defer_exception, fail_with_result, guard, guard_create, guard_quiet, guard_value, set_exceptions, set_logging,
    throws,
};
pub use java::{Java, count, size, sizes};
pub use kept::Kept;

/// The types in the signatures of native methods.
pub mod types {
    pub use jni::EnvUnowned;
    pub use jni::objects::{JByteArray, JClass, JIntArray, JLongArray, JObject, JObjectArray};
    pub use jni::sys::{jboolean, jint, jlong, jobject};
}
