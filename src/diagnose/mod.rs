//! Works out why the driver failed a call. Nothing here runs unless a call has failed.
//!
//! A diagnosis notes what it needs at once, and asks the driver only when its message is read. It
//! gives `None` where it cannot establish the cause, and the status's meaning stands instead.

mod command_buffer;
mod device;
mod event;
mod image;
mod kernel;
mod memory;
mod program;
mod query;
mod queue;
mod values;

pub use command_buffer::{enqueue_command_buffer, new_command_buffer};
pub use device::{context, device_type, partition};
pub use event::{failed_event, user_event_status, wait};
pub use image::{image, image_formats, sampler};
pub use kernel::{argument, exec_info, image_argument, launch, launch_fault, sub_group_query};
pub use memory::{
    buffer, empty_range, late_allocation, migration, pipe, rect_copy, sub_buffer, svm_allocation, usm_allocation,
};
pub use program::{binaries, build, il, kernel_name, link, not_built, specialization, with_logs};
pub use query::query;
pub use queue::queue;

/// Gives the cause of a status, if it can be established.
pub trait Diagnosis: Fn(i32) -> Option<String> + Send + 'static {}
impl<F: Fn(i32) -> Option<String> + Send + 'static> Diagnosis for F {}
