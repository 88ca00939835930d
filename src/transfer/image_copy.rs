//! Copies an image's pixels to a buffer, also where the driver would put them in the wrong place.

use crate::check::ImageBufferCopy;
use crate::driver::{At, Defect, OwnedBuffer, cl};
use crate::error::Result;

/// # Safety
/// `at` must be valid, with a queue of the copy's context.
pub unsafe fn image_to_buffer(at: At, copy: &ImageBufferCopy) -> Result<()> {
    let (context, size) = (&copy.buffer.context, copy.pixels.packed_size());
    let (image, origin, region) = (copy.pixels.mem.raw(), copy.pixels.origin.as_ptr(), copy.pixels.region.as_ptr());
    // SAFETY: the box lies within the pinned image, and its bytes within the pinned buffer and the new one. The driver
    // keeps that until its commands have ended.
    unsafe {
        if copy.offset == 0 || !context.platform().has(Defect::ScalesImageCopyOffsets) {
            return enqueue!(at, clEnqueueCopyImageToBuffer(image, copy.buffer.raw(), origin, region, copy.offset));
        }
        let between = OwnedBuffer::new(context.raw(), cl::CL_MEM_READ_WRITE, size)?;
        let first =
            at.with_event(|at| enqueue!(at, clEnqueueCopyImageToBuffer(image, between.raw(), origin, region, 0)))?;
        let waits = [first.raw()];
        enqueue!(at.after(&waits), clEnqueueCopyBuffer(between.raw(), copy.buffer.raw(), 0, copy.offset, size))
    }
}
