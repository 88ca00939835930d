//! The short way to set a scalar or a buffer, which takes neither a pin nor the kernel's lock.

use super::Value;
use crate::driver::{self, cl};
use crate::handle::{self, Alone, Argument, Class, Kernel, Token};

/// Gives the driver's status. `None` means that nothing was done, because the call is not plainly right, or another
/// thread is using the kernel; [`set_argument`](super::set_argument) then decides.
#[inline(always)]
pub fn set_quickly(kernel: Token, index: usize, size: usize, value: Value) -> Option<i32> {
    let alone = Alone::take(kernel)?;
    let kernel = alone.state::<Kernel>()?;
    // A context's callback might run inside the driver's call, and use this kernel.
    if kernel.program.context.callback.is_some() {
        return None;
    }
    let (class, lane) = (kernel.signature.parameters.get(index)?.class, kernel.lane);
    match value {
        Value::Words(&[word]) if class == Class::Value(Some(size)) => {
            // SAFETY: the parameter takes these `size` plain bytes.
            unsafe { pass(&alone, index, size, word, value) }
        }
        // The closure owns `alone`, so the kernel is free again before leaving the lane can release the buffer.
        Value::Handle(token) if class == Class::Buffer => handle::glance(lane, token, move |buffer| {
            if !Class::Buffer.takes(buffer) || !alone.state::<Kernel>()?.shares_context(buffer) {
                return None;
            }
            // SAFETY: the parameter takes this buffer, which is valid during the glance.
            unsafe { pass(&alone, index, size, buffer.raw() as u64, value) }
        })?,
        _ => None,
    }
}

/// # Safety
/// The parameter must take the first `size` bytes of `word`, which stand for `value`.
#[inline(always)]
unsafe fn pass(kernel: &Alone, index: usize, size: usize, word: u64, value: Value) -> Option<i32> {
    // SAFETY: whoever holds the lock has a pin, and there are none.
    let arguments = unsafe { &*kernel.state::<Kernel>()?.arguments.data_ptr() };
    // Replacing such an argument may drop host memory, which is not for a moment that others wait for.
    if matches!(arguments.get(index), Argument::Other) {
        return None;
    }
    let set = driver::table().ok()?.clSetKernelArg?;
    // SAFETY: the kernel is ours alone; the rest is passed on to the caller.
    let status = unsafe { set(kernel.raw(), index as u32, size, (&raw const word).cast()) };
    if status == cl::CL_SUCCESS {
        arguments.set(index, value.as_argument(size));
    }
    Some(status)
}
