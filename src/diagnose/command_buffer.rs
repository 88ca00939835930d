//! Command buffers that were used in the wrong state.

use super::{Diagnosis, values};
use crate::check::Properties;
use crate::driver::cl;
use crate::handle::{CommandBuffer, Queue, Ref};
use crate::names;
use std::sync::atomic::Ordering::Relaxed;

pub fn new_command_buffer(properties: &Properties) -> impl Diagnosis + use<> {
    let pairs = properties.pairs();
    move |status| match status {
        cl::CL_INVALID_VALUE => values::properties(&["cl_command_buffer_properties_khr"], &pairs),
        cl::CL_INVALID_PROPERTY => values::rejected_properties(&["cl_command_buffer_properties_khr"], &pairs),
        _ => None,
    }
}

pub fn enqueue_command_buffer(buffer: &CommandBuffer, queue: &Ref<Queue>) -> impl Diagnosis + use<> {
    let (is_finalized, own, given) = (buffer.is_finalized.load(Relaxed), buffer.queues[0].properties, queue.properties);
    let name = |flags| names::bits("cl_command_queue_properties", flags);
    move |status| match status {
        cl::CL_INVALID_OPERATION if !is_finalized => {
            Some("the command buffer is still recording; call clFinalizeCommandBufferKHR first".to_owned())
        }
        cl::CL_INCOMPATIBLE_COMMAND_QUEUE_KHR if own != given => Some(format!(
            "the queue has the properties {}, but the command buffer was recorded with {}",
            name(given),
            name(own)
        )),
        _ => None,
    }
}
