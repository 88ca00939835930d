//! Host memory in motion: checked ranges of it, the ways across, and keeping it alive meanwhile.

mod backing;
mod copy;
mod creation;
mod crossed;
mod host;
mod keep;
mod keeper;
mod mapping;
mod mirror;
mod pages;
mod pending;
mod pipeline;
mod route;
mod span;
mod staging;

pub use backing::Backing;
pub use creation::{Contents, NewMemory};
pub use crossed::{UnfinishedMaps, map, unmap};
pub use host::Host;
pub use keep::{Keep, Keeps};
pub use keeper::Keeper;
pub use mapping::{Mapped, Mappings, Regions, View};
pub use mirror::{merge_waiting_unmaps, refresh_mapped_arrays};
pub use pages::held_back_bytes;
pub use pending::{Pending, PendingList, Reach};
pub use route::{transfer, transfer_buffer};
pub use span::{Direction, Span};
pub use staging::{Stage, Staging, configure};

use crate::handle::{Event, Ref, Token};

/// Follows a query that may have told the user that the event's command has ended.
#[inline]
pub fn after_event_query(event: Token) {
    refresh_mapped_arrays();
    if Pending::is_any_busy()
        && let Some(event) = Ref::<Event>::find(event)
    {
        event.may_have_ended();
    }
}
