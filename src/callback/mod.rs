//! Calls from the driver into Java.
//!
//! The driver is given a number, never an address, so a late or repeated callback finds nothing.

pub mod entry;
pub mod lookout;

use crate::bridge::{self, Java, Kept, vm};
use crate::driver::{Raw, cl};
use crate::error::Result;
use crate::host::refresh_mapped_arrays;
use jni::objects::JObject;
use jni::sys::jvalue;
use parking_lot::Mutex;
use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct CallbackId(usize);

/// The handle that a callback is given, if any.
#[derive(Default)]
pub struct About {
    pub token: i64,
    pub address: usize,
    pub hold: Option<Box<dyn Hold>>,
}

/// Keeps a callback's handle usable.
pub trait Hold: Send + Sync {
    /// Precedes the callback, and gives the status that it is to get in place of the driver's.
    fn before_call(&self, status: i32) -> i32;
}

struct Callback {
    /// A `dev.ochre.internal.Upcall`.
    upcall: Kept,
    about: About,
}

static WAITING: Mutex<BTreeMap<CallbackId, Arc<Callback>>> = Mutex::new(BTreeMap::new());

thread_local!(static DEPTH: Cell<usize> = const { Cell::new(0) });

/// Whether this thread is inside a callback, where waiting for a command may never end.
pub fn is_running() -> bool {
    vm::is_foreign_thread() || DEPTH.get() > 0
}

/// A callback that may be fired, until this is dropped.
pub struct Registration(CallbackId);

impl Registration {
    /// `None` if there is no callback.
    pub fn new(java: Java, upcall: &JObject, about: impl FnOnce() -> About) -> Result<Option<Self>> {
        static NEXT: AtomicUsize = AtomicUsize::new(1);
        if upcall.is_null() {
            return Ok(None);
        }
        // SAFETY: `upcall` is an argument of the running native method.
        let callback = Arc::new(Callback { upcall: unsafe { Kept::new(java, upcall.as_raw()) }?, about: about() });
        let id = CallbackId(NEXT.fetch_add(1, Relaxed));
        WAITING.lock().insert(id, callback);
        Ok(Some(Self(id)))
    }

    pub fn required(java: Java, name: &'static str, upcall: &JObject, about: impl FnOnce() -> About) -> Result<Self> {
        Self::new(java, upcall, about)?.ok_or_else(|| refusal!(cl::CL_INVALID_VALUE, "{name} is null"))
    }

    pub fn id(&self) -> CallbackId {
        self.0
    }

    pub fn user_data(&self) -> Raw {
        self.0.0 as Raw
    }

    /// Leaves the callback waiting until it fires.
    pub fn leave(self) -> CallbackId {
        std::mem::ManuallyDrop::new(self).0
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        take(self.0);
    }
}

/// The lock is released before the callback is dropped, which may fire others.
fn take(id: CallbackId) -> Option<Arc<Callback>> {
    WAITING.lock().remove(&id)
}

/// Runs a one-time callback, unless it has run.
pub fn fire(id: CallbackId, value: i32) {
    if let Some(callback) = take(id) {
        callback.run(value, None);
    }
}

/// Runs a callback that stays registered.
fn notify(id: CallbackId, text: &str) {
    let callback = WAITING.lock().get(&id).cloned();
    if let Some(callback) = callback {
        callback.run(0, Some(text));
    }
}

impl Callback {
    fn run(&self, value: i32, text: Option<&str>) {
        refresh_mapped_arrays();
        let value = self.about.hold.as_ref().map_or(value, |hold| hold.before_call(value));
        vm::with_java(|java| {
            if java.frame(|| self.call(java, value, text)).is_err() {
                // `invoke` catches what the user throws, so the JVM itself is short of memory or stack.
                // SAFETY: `env` is this thread's.
                unsafe { jni!(java.env, ExceptionDescribe()) };
            }
        });
    }

    fn call(&self, java: Java, value: i32, text: Option<&str>) -> Result<()> {
        let arguments = [
            jvalue { j: self.about.token },
            jvalue { j: self.about.address as i64 },
            jvalue { i: value },
            jvalue { l: text.map_or(Ok(std::ptr::null_mut()), |text| java.new_string(text))? },
            jvalue { z: !vm::is_foreign_thread() },
        ];
        let upcall = self.upcall.get(java);
        // SAFETY: the method is looked up with the signature of the arguments given.
        unsafe {
            let invoke = java.method(upcall, c"invoke", c"(JJILjava/lang/String;Z)Ljava/lang/Throwable;")?;
            DEPTH.set(DEPTH.get() + 1);
            let for_caller = jni!(java.env, CallObjectMethodA(upcall, invoke, arguments.as_ptr()));
            DEPTH.set(DEPTH.get() - 1);
            java.check()?;
            if !for_caller.is_null() {
                bridge::defer_exception(Kept::new(java, for_caller)?);
            }
        }
        Ok(())
    }
}
