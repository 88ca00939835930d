//! Works out why the driver failed a call. Nothing here runs unless a call has failed.
//!
//! A diagnosis notes what it needs at once, and asks the driver only when its message is read. It
//! gives `None` where it cannot establish the cause, and the status's meaning stands instead.

mod event;
mod kernel;
mod program;

pub use event::{failed_event, wait};
pub use kernel::{argument, launch};
pub use program::{kernel_name, with_logs};
