//! The OpenCL library and the calls into it. Nothing here knows of JNI.

/// Calls a function of the library, and gives its bare result.
macro_rules! invoke {
    ($function:ident($($argument:expr),* $(,)?)) => {
        match $crate::driver::table().map(|table| table.$function) {
            Ok(Some(function)) => Ok(function($($argument),*)),
            Ok(None) => Err($crate::error::Error::Unsupported(stringify!($function))),
            Err(error) => Err(error),
        }
    };
}

/// Calls a function that returns a status. `call!(f => (..))` calls a function pointer.
macro_rules! call {
    ($function:expr => ($($argument:expr),* $(,)?)) => {
        $crate::driver::check($function($($argument),*))
    };
    ($($call:tt)+) => {
        invoke!($($call)+).and_then($crate::driver::check)
    };
}

/// Calls a function whose last parameter is `errcode_ret`, which this supplies.
macro_rules! create {
    ($function:ident($($argument:expr),* $(,)?)) => {{
        let mut status = 0;
        invoke!($function($($argument,)* &mut status)).and_then(|made| $crate::driver::created(made, status))
    }};
    ($function:expr => ($($argument:expr),* $(,)?)) => {{
        let mut status = 0;
        let made = $function($($argument,)* &mut status);
        $crate::driver::created(made, status)
    }};
}

/// Calls a function whose first parameter is the queue and whose last are the wait list and event.
macro_rules! enqueue {
    ($at:expr, $function:ident($($argument:expr),* $(,)?)) => {
        call!($function($at.queue, $($argument,)* $at.count, $at.waits, $at.event))
    };
    ($at:expr, $function:expr => ($($argument:expr),* $(,)?)) => {
        call!($function => ($at.queue, $($argument,)* $at.count, $at.waits, $at.event))
    };
}

/// An extension function of an `Extensions` source, typed by its `_t` alias.
macro_rules! extension {
    ($source:expr, $extension:expr, $function:ident: $alias:ident) => {
        $source.function($extension, concat!(stringify!($function), "\0")).map(|address| {
            // SAFETY: the device lists the extension, whose specification gives the function this type.
            #[allow(unused_unsafe)]
            let function = unsafe { std::mem::transmute::<$crate::driver::Raw, $crate::driver::cl::$alias>(address) };
            function.expect("`function` gives no null address")
        })
    };
}

mod defects;
mod enqueue;
mod event;
pub mod extensions;
mod facts;
mod info;
mod library;
mod owned;
pub mod process;
pub mod ptx;
pub mod question;
mod signals;
pub mod simulator;
pub mod svm;
mod table;
pub mod turns;

pub use defects::{Defect, Defects};
pub use enqueue::{At, Direction};
pub use event::OwnedEvent;
pub use facts::{DeviceFacts, Version};
pub use info::{Info, Plain, Subject};
pub use library::{name_library, pin_own_library, symbol, table, try_library};
pub use owned::{OwnedBuffer, OwnedQueue};
pub use signals::keeping_handlers;
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
pub use signals::{Displaced, intercept};

use crate::error::{Error, Result};

/// OpenCL's types and constants.
pub mod cl {
    pub use cl3::ext::*;
    pub use opencl3::types::{cl_bool, cl_image_desc, cl_image_format, cl_int, cl_name_version};
}

/// A driver's handle of any kind.
pub type Raw = *mut std::ffi::c_void;

#[inline]
pub fn check(status: cl::cl_int) -> Result<()> {
    if status == cl::CL_SUCCESS { Ok(()) } else { Err(Error::driver(status)) }
}

pub fn created(made: Raw, status: cl::cl_int) -> Result<Raw> {
    check(status)?;
    if made.is_null() {
        refuse!(cl::CL_OUT_OF_RESOURCES, "the driver reported success but returned no object");
    }
    Ok(made)
}

/// The start of a C array. OpenCL wants NULL for an empty one.
pub fn array_or_null<T>(items: &[T]) -> *const T {
    if items.is_empty() { std::ptr::null() } else { items.as_ptr() }
}

/// Runs a `clGet…IDs`-style function twice: for the count, then for the items.
pub fn enumerate<T: Clone>(blank: T, list: impl Fn(u32, *mut T, *mut u32) -> Result<()>) -> Result<Vec<T>> {
    let mut count = 0;
    list(0, std::ptr::null_mut(), &mut count)?;
    let mut items = vec![blank; count as usize];
    if count > 0 {
        list(count, items.as_mut_ptr(), std::ptr::null_mut())?;
    }
    Ok(items)
}
