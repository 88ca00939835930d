//! Host memory as such: copying it, staging it, and what memory objects live in. It knows no OpenCL objects.

mod backing;
mod bytes;
mod copy;
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
mod guard;
#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
#[path = "no_guard.rs"]
mod guard;
mod housing;
mod keeper;
mod mirror;
mod pages;
mod retake;
pub mod staging;

pub use backing::{Backing, Hold, Original};
pub use bytes::{Bytes, Element, Memory};
pub use guard::Reservation;
pub use housing::{Housing, ZONE};
pub use keeper::Keeper;
pub use mirror::{MappedArray, awaited_copy_of, has_unfinished_maps, merge_waiting_unmaps, refresh_mapped_arrays};
pub use pages::{Pages, held_back_bytes};
pub use retake::{Retake, retake_waiting_copies};
pub use staging::{Stage, Staging, configure};
