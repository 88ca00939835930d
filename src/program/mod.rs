//! Runs builds, so that the driver keeps the argument info that kernels' signatures come from.

mod build;
mod declarations;
mod headers;
mod options;

pub use build::{Build, Start};
pub use headers::Headers;
pub use options::{Options, Step, without_added_option};
