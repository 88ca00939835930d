//! The one place where a call's outcome becomes a status, a log line or a Java exception.

use super::{Failure, Java, Kept};
use crate::driver::{self, cl, extensions};
use crate::error::{Error, Result};
use crate::protocol::Logging;
use crate::status;
use jni::EnvUnowned;
use jni::objects::JIntArray;
use std::cell::Cell;
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{
    AtomicBool, AtomicUsize,
    Ordering::{Relaxed, SeqCst},
};

static EXCEPTIONS: AtomicBool = AtomicBool::new(false);
static LOGS_FAILURES: AtomicBool = AtomicBool::new(false);
/// Bit 0: every call is logged. Above it: the count of deferred exceptions. A call that succeeds
/// reads only this.
static ATTENTION: AtomicUsize = AtomicUsize::new(0);
const LOGS_ALL: usize = 1;
const ONE_DEFERRED: usize = 2;

thread_local!(static DEFERRED: Cell<Option<Kept>> = const { Cell::new(None) });

pub fn set_exceptions(enabled: bool) {
    EXCEPTIONS.store(enabled, SeqCst);
}

pub fn throws() -> bool {
    EXCEPTIONS.load(SeqCst)
}

pub fn set_logging(logging: Logging) {
    LOGS_FAILURES.store(logging != Logging::None, SeqCst);
    if logging == Logging::All {
        ATTENTION.fetch_or(LOGS_ALL, SeqCst)
    } else {
        ATTENTION.fetch_and(!LOGS_ALL, SeqCst)
    };
}

/// Throws `exception` when the call that this thread is in returns. The first one wins.
pub fn defer_exception(exception: Kept) {
    let earlier = DEFERRED.take();
    if earlier.is_none() {
        ATTENTION.fetch_add(ONE_DEFERRED, SeqCst);
    }
    DEFERRED.set(earlier.or(Some(exception)));
}

fn throw_deferred(java: Java) {
    let Some(deferred) = DEFERRED.try_with(Cell::take).ok().flatten() else { return };
    ATTENTION.fetch_sub(ONE_DEFERRED, SeqCst);
    if java.check().is_ok() {
        // SAFETY: only throwables are deferred.
        unsafe { jni!(java.env, Throw(deferred.get(java))) };
    }
}

fn log(line: std::fmt::Arguments) {
    // `println!` would panic on a closed pipe.
    let _ = writeln!(std::io::stdout().lock(), "ochre: {line}");
}

#[cold]
fn attend(java: Java, function: &'static str) {
    if ATTENTION.load(Relaxed) & LOGS_ALL != 0 && function.starts_with("cl") {
        log(format_args!("{function} -> CL_SUCCESS"));
    }
    throw_deferred(java);
}

fn report(java: Java, failure: Failure) {
    let has_status = failure.error.status().is_some();
    if LOGS_FAILURES.load(Relaxed) {
        log(format_args!("{} -> {}", failure.function, failure.message()));
    }
    if ATTENTION.load(Relaxed) >= ONE_DEFERRED {
        throw_deferred(java);
    }
    if (!has_status || EXCEPTIONS.load(SeqCst))
        && java.check().is_ok()
        && let Ok(exception) = failure.to_exception(java)
    {
        // SAFETY: `exception` is a throwable.
        unsafe { jni!(java.env, Throw(exception)) };
    }
    if has_status {
        failure.remember();
    }
}

/// Whether a function was refused as beyond the platform or device, and the library lacks it too, as
/// that of macOS lacks those of OpenCL 2.0. Programs learn of that from an exception of its own.
fn is_missing(function: &'static str, error: &Error) -> bool {
    // Libraries do not export extensions, nor need they these two for a call to get as far as it can.
    let is_exported = !extensions::has_suffix(function)
        && !matches!(function, "clSetCommandQueueProperty" | "clGetKernelSuggestedLocalWorkSize");
    let is_beyond = match error {
        Error::Refused { status, .. } => *status == cl::CL_INVALID_OPERATION || function == "clSVMAlloc",
        _ => false,
    };
    is_beyond
        && is_exported
        && function.starts_with("cl")
        && matches!(driver::symbol(function), Err(Error::Unsupported(_)))
}

#[cold]
fn fail(java: Java, function: &'static str, error: Error) -> i32 {
    let error = if is_missing(function, &error) { Error::Unsupported(function) } else { error };
    let status = error.status().unwrap_or(status::INTERNAL_ERROR);
    // A diagnosis is ordinary code, and may panic too.
    if let Err(panic) = caught(|| {
        report(java, Failure { function, error });
        Ok(())
    }) {
        report(java, Failure { function, error: panic });
    }
    status
}

#[inline(always)]
fn caught<T>(body: impl FnOnce() -> Result<T>) -> Result<T> {
    #[cold]
    fn panicked(payload: Box<dyn std::any::Any + Send>) -> Error {
        let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        Error::Panic(text.unwrap_or("a panic").to_owned())
    }
    catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|payload| Err(panicked(payload)))
}

#[inline(always)]
fn conclude<T>(java: Java, function: &'static str, outcome: Result<T>) -> std::result::Result<T, i32> {
    match outcome {
        Ok(value) => {
            if ATTENTION.load(Relaxed) != 0 {
                attend(java, function);
            }
            Ok(value)
        }
        Err(error) => Err(fail(java, function, error)),
    }
}

/// Runs a function that gives a status.
#[inline(always)]
pub fn guard<'a>(env: EnvUnowned<'a>, function: &'static str, body: impl FnOnce(Java<'a>) -> Result<()>) -> i32 {
    let java = Java::of(&env);
    conclude(java, function, caught(|| body(java))).err().unwrap_or(0)
}

/// Runs a function that gives a marked value (such as a token) or 0, or else its status.
#[inline(always)]
pub fn guard_value<'a>(env: EnvUnowned<'a>, function: &'static str, body: impl FnOnce(Java<'a>) -> Result<i64>) -> i64 {
    let java = Java::of(&env);
    conclude(java, function, caught(|| body(java))).unwrap_or_else(i64::from)
}

/// Runs a function that has an `errcode_ret`, which is written before anything is thrown.
/// A failure gives 0 or null.
pub fn guard_create<'a, T: Default>(
    env: EnvUnowned<'a>,
    function: &'static str,
    errcode_ret: &JIntArray,
    body: impl FnOnce(Java<'a>) -> Result<T>,
) -> T {
    let java = Java::of(&env);
    let outcome = caught(|| body(java));
    if let Some(status) = outcome.as_ref().map_or_else(Error::status, |_| Some(0)) {
        java.store_ints(errcode_ret, &[status]);
    }
    conclude(java, function, outcome).unwrap_or_default()
}

/// Gives a call that has an `errcode_ret` a status, although it has a result too.
pub fn fail_with_result(java: Java, function: &'static str, errcode_ret: &JIntArray, error: Error) {
    java.store_ints(errcode_ret, error.status().as_slice());
    fail(java, function, error);
}

/// Runs a native method that has no status of its own. A failure gives 0 or null.
#[inline(always)]
pub fn guard_quiet<'a, T: Default>(
    env: EnvUnowned<'a>,
    name: &'static str,
    body: impl FnOnce(Java<'a>) -> Result<T>,
) -> T {
    let java = Java::of(&env);
    conclude(java, name, caught(|| body(java))).unwrap_or_default()
}
