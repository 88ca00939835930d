//! Checks made before the driver is called, from the arguments and the objects' states.

mod buffer;
mod executable;
mod image;
mod image_description;
mod limits;
mod properties;
mod sampler;
mod shared;
mod work_size;

pub use buffer::{
    BufferCopy, BufferFill, BufferRect, RectCopy, buffer, buffer_range, host_access, layout, map_access, pattern,
    whole_rows,
};
pub use executable::{
    attached_kernels, buildable, compilable, executable, has_no_kernels, kernel_list, link_inputs, note_build,
    require_executable,
};
pub use image::{ImageBox, ImageBufferCopy, ImageCopy, ImageFill, image};
pub use image_description::{ImageDescription, Pixels, supported_formats};
pub use limits::{answers, too_large};
pub use properties::Properties;
pub use sampler::SamplerModes;
pub use shared::{shared_block, shared_memory, shares_system_memory, svm_in, svm_on};
pub use work_size::WorkSize;

pub use crate::bridge::{count, size, sizes};

use crate::driver::cl;
use crate::error::Result;
use crate::handle::{Mem, Queue};

/// The size of the 3-vector whose elements, without its padding, have this many bytes.
#[inline]
pub fn padded_vector_size(elements: usize) -> Option<usize> {
    matches!(elements, 3 | 6 | 12 | 24).then(|| elements / 3 * 4)
}

#[inline]
pub fn host_queue(queue: &Queue) -> Result<()> {
    if queue.is_on_device() {
        refuse!(
            cl::CL_INVALID_COMMAND_QUEUE,
            "command_queue is a device-side queue, which only kernels can enqueue on"
        );
    }
    Ok(())
}

pub fn gl_object(mem: &Mem) -> Result<()> {
    if !mem.is_from_gl {
        refuse!(cl::CL_INVALID_GL_OBJECT, "the memory object was not created from an OpenGL object");
    }
    Ok(())
}
