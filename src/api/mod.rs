//! The native methods of `dev.ochre.internal.Native`, one file for each topic of OpenCL.
//!
//! Each resolves its handles, checks its arguments, calls the driver and leaves the report to the
//! guard. A `Pointer` arrives as three parameters; see [`Host`](crate::pointer::Host).

/// Whether both the platform and the OpenCL library have a core function. Where not, an older one may stand in.
macro_rules! offers {
    ($platform:expr, $since:ident, $function:ident) => {
        ($platform.version >= Version::$since && $crate::driver::table()?.$function.is_some())
    };
}

mod answer;
mod argument;
mod buffer;
mod build;
mod checking;
mod command_buffer;
mod context;
mod device;
mod event;
mod gl;
mod image;
mod info;
mod kernel;
mod launch;
mod listing;
mod mapping;
mod memory;
mod object;
mod program;
mod queue;
mod recording;
mod runtime;
mod sampler;
mod semaphore;
mod shared;
mod signature;
mod svm;
mod trace;
mod usm;

/// What nearly every file here needs.
mod prelude {
    pub use crate::bridge::types::*;
    pub use crate::bridge::{Java, guard, guard_create, guard_quiet, guard_value};
    pub(crate) use crate::check;
    pub use crate::command::{Command, Tail, command};
    pub(crate) use crate::diagnose;
    pub use crate::driver::{At, Defect, Direction, Raw, Version, cl, extensions};
    pub use crate::error::{Diagnose, Result};
    pub use crate::handle::{Context, Device, Lists, Parent, Ref, Token};
    pub(crate) use crate::kernel;
    pub use crate::pointer::Host;
    pub(crate) use crate::sanitize::{self, Region};
    pub use crate::trace::Work;
    pub use std::ptr::null_mut;
}
