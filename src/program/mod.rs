//! Runs builds, so that the driver keeps the argument info that kernels' signatures come from.

mod build;
mod declarations;
mod options;

pub use build::{Build, Start};
pub use options::{Options, Step, without_added_option};
