//! Host memory in motion: checked ranges of it, the ways across, and keeping it alive meanwhile.

mod backing;
mod copy;
mod host;
mod large;
mod mapping;
mod pending;
mod route;
mod span;
mod staging;
mod turn;

pub use backing::{Backing, refresh_mapped_arrays};
pub use host::Host;
pub use mapping::{Keeper, Mappings, Regions, View, held_back_bytes};
pub use pending::{Keep, Keeps, PendingList, wait_until_unused};
pub use route::{fill_new_buffer, transfer, transfer_buffer, wants_own_fill};
pub use span::{Direction, Span};
pub use staging::{Staging, configure, is_discrete};
pub use turn::{Turns, enter};

/// Follows a query that may have told the user that the event's command has ended.
#[inline]
pub fn after_event_query(_event: crate::handle::Token) {
    refresh_mapped_arrays();
}
