//! A rectangle copy that the driver cannot make in one command.

use crate::check::{BufferRect, RectCopy};
use crate::driver::cl;
use crate::error::Result;
use crate::handle::{Mem, Parent, Ref};
use std::ptr::null_mut;

/// The copy as two, by way of a new buffer that only the result keeps alive.
pub fn in_two_steps(copy: RectCopy) -> Result<[RectCopy; 2]> {
    let RectCopy { from, to, region, .. } = copy;
    let (context, layout) = (&from.buffer.context, from.layout.packed());
    // SAFETY: the context is pinned, and the new buffer's reference is ours.
    let buffer = unsafe {
        let raw = create!(clCreateBuffer(context.raw(), cl::CL_MEM_READ_WRITE, layout.extent(), null_mut()))?;
        Ref::register(raw, Mem::ask(raw, Parent::new(context), None))
    }?;
    buffer.abandon();
    let between = || BufferRect { buffer: buffer.clone(), origin: [0; 3], layout };
    Ok([
        RectCopy { from, to: between(), region, needs_detour: false },
        RectCopy { from: between(), to, region, needs_detour: false },
    ])
}
