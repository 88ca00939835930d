//! The short way to set a scalar or a buffer, which takes neither a pin nor the kernel's lock.
//!
//! Each function gives the driver's status. `None` means that nothing was done, because the call is not plainly right, or
//! another thread is using the kernel; [`set_argument`](super::set_argument) then decides. They take primitives, since a
//! [`Value`](super::Value) would go through memory.

use super::set::HANDLE_SIZE;
use crate::driver::{self, cl};
use crate::handle::{self, Alone, Argument, Class, Kernel, Token};

#[inline(always)]
fn take(kernel: Token, index: usize) -> Option<(Alone, Class)> {
    let alone = Alone::take(kernel)?;
    let kernel = alone.state::<Kernel>()?;
    // A context's callback might run inside the driver's call, and use this kernel.
    if kernel.program.context.callback.is_some() {
        return None;
    }
    let class = kernel.signature.parameters.get(index)?.class;
    Some((alone, class))
}

/// The value is the first `size` bytes of `word`, whose others are 0.
#[inline(always)]
pub fn set_scalar_quickly(kernel: Token, index: usize, size: usize, word: u64) -> Option<i32> {
    let (alone, Class::Value(Some(needed))) = take(kernel, index)? else { return None };
    if needed != size || size > size_of_val(&word) {
        return None;
    }
    // SAFETY: the parameter takes these `size` plain bytes.
    unsafe { pass(&alone, index, size, word, || Argument::Small { size: size as u8, words: [word, 0] }) }
}

#[inline(always)]
pub fn set_buffer_quickly(kernel: Token, index: usize, token: Token) -> Option<i32> {
    let (alone, Class::Buffer) = take(kernel, index)? else { return None };
    let lane = alone.state::<Kernel>()?.lane;
    // The closure owns `alone`, so the kernel is free again before leaving the lane can release the buffer.
    handle::glance(lane, token, move |buffer| {
        if !Class::Buffer.takes(buffer) || !alone.state::<Kernel>()?.shares_context(buffer) {
            return None;
        }
        // SAFETY: the parameter takes this buffer, which is valid during the glance.
        unsafe { pass(&alone, index, HANDLE_SIZE, buffer.raw() as u64, || Argument::Object(token)) }
    })?
}

/// # Safety
/// The parameter must take the first `size` bytes of `word`, which stand for `argument`.
#[inline(always)]
unsafe fn pass(
    kernel: &Alone,
    index: usize,
    size: usize,
    word: u64,
    argument: impl FnOnce() -> Argument,
) -> Option<i32> {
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
        arguments.set(index, argument());
    }
    Some(status)
}
