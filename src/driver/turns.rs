//! Keeps frees apart from the allocations that they would damage, for [`Defect::FreesSemaphoresTwice`] and
//! [`Defect::RacesInSvmFrees`].
//!
//! [`Defect::FreesSemaphoresTwice`]: super::Defect::FreesSemaphoresTwice
//! [`Defect::RacesInSvmFrees`]: super::Defect::RacesInSvmFrees

use parking_lot::RwLock;
use std::time::Duration;

/// How long to wait for the other side, which may be waiting for a command or be stuck in a user's callback.
const PATIENCE: Duration = Duration::from_secs(10);

/// One for all contexts, since the damage reaches across them.
static TURN: RwLock<()> = RwLock::new(());

/// Runs `allocate` while no such free does.
pub fn allocating<R>(allocate: impl FnOnce() -> R) -> R {
    let _shared = TURN.try_read_for(PATIENCE);
    allocate()
}

/// Runs `free` alone.
pub fn freeing<R>(free: impl FnOnce() -> R) -> R {
    let _alone = TURN.try_write_for(PATIENCE);
    free()
}
