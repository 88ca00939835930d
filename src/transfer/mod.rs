//! Commands that move host memory: the ways across, maps, migrations, and the contents of new objects.

mod creation;
mod crossed;
mod image_copy;
mod migration;
mod pipeline;
mod rectangle;
mod route;
mod unmaps;

pub use creation::{Contents, NewMemory};
pub use crossed::{map, unmap};
pub use image_copy::image_to_buffer;
pub use migration::{migrate, move_to_device};
pub use rectangle::in_two_steps;
pub use route::{StandIn, transfer, transfer_buffer, try_detour_of_box};
