//! The C functions that drivers call. No panic leaves them.

use super::{CallbackId, fire, notify};
use crate::bridge::vm::contained;
use crate::driver::Raw;
use std::ffi::{CStr, c_char, c_void};

/// For builds, and for the destruction of memory objects, programs and contexts.
pub extern "C" fn object(_: Raw, id: Raw) {
    contained(|| fire(CallbackId(id as usize), 0));
}

pub extern "C" fn event(_: Raw, status: i32, id: Raw) {
    contained(|| fire(CallbackId(id as usize), status));
}

pub extern "C" fn svm_free(_: Raw, _: u32, _: *mut Raw, id: Raw) {
    contained(|| fire(CallbackId(id as usize), 0));
}

/// # Safety
/// `text` must be a C string or NULL.
pub unsafe extern "C" fn context(text: *const c_char, _: *const c_void, _: usize, id: Raw) {
    // SAFETY: passed on to the caller.
    let text = if text.is_null() { c"" } else { unsafe { CStr::from_ptr(text) } };
    contained(|| notify(CallbackId(id as usize), &text.to_string_lossy()));
}

/// # Safety
/// `arguments` must be the driver's copy of a block that starts with the callback's number.
pub unsafe extern "C" fn native_kernel(arguments: Raw) {
    // SAFETY: passed on to the caller.
    let id = unsafe { arguments.cast::<usize>().read_unaligned() };
    contained(|| fire(CallbackId(id), 0));
}
