//! Commands that move host memory: the ways across, maps, and the contents of new objects.

mod creation;
mod crossed;
mod pipeline;
mod route;

pub use creation::{Contents, NewMemory};
pub use crossed::{map, unmap};
pub use route::{transfer, transfer_buffer};
