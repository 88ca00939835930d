//! Checks made before the driver is called, from the arguments and the objects' states.

mod buffer;
mod executable;
mod image;
mod image_description;
mod kernel;
mod properties;
mod sampler;
mod shared;

pub use buffer::{
    BufferCopy, BufferFill, BufferRect, RectCopy, buffer, buffer_range, host_access, layout, map_access, pattern,
};
pub use executable::{executable, kernel_list, link_inputs, note_build};
pub use image::{ImageBox, ImageBufferCopy, ImageCopy, ImageFill, image};
pub use image_description::{ImageDescription, Pixels, supported_formats};
pub use kernel::{InUse, Value, WorkSize, hold_arguments, ready_to_launch, set_argument, set_usual_argument};
pub use properties::Properties;
pub use sampler::SamplerModes;
pub use shared::{shared_block, shared_memory, shares_system_memory};

use crate::driver::cl;
use crate::error::Result;
use crate::handle::Queue;

/// A Java `long` as a size. C would read a negative one as a huge one.
#[inline]
pub fn size(name: &'static str, value: i64) -> Result<usize> {
    usize::try_from(value).map_err(|_| refusal!(cl::CL_INVALID_VALUE, "{name} is negative ({value})"))
}

#[inline]
pub fn count(name: &'static str, value: i32) -> Result<usize> {
    size(name, value.into())
}

#[inline]
pub fn sizes(name: &'static str, values: [i64; 4]) -> Result<[usize; 4]> {
    if values.iter().fold(0, |signs, value| signs | value) < 0 {
        let index = values.iter().take_while(|&&value| value >= 0).count();
        refuse!(cl::CL_INVALID_VALUE, "{name}[{index}] is negative ({})", values[index]);
    }
    Ok(values.map(|value| value as usize))
}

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
