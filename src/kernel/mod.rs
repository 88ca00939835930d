//! A kernel's arguments: setting them, and holding them for a launch.

mod packet;
mod quick;
mod ready;
mod set;

pub use packet::set_packed;
pub use quick::{set_buffer_quickly, set_scalar_quickly};
pub use ready::{InUse, clone, hold_arguments, ready_to_launch};
pub use set::{Value, set_argument};
