//! Keeps the deletion of a semaphore apart from what it would damage, for [`Defect::FreesSemaphoresTwice`].
//!
//! [`Defect::FreesSemaphoresTwice`]: super::Defect::FreesSemaphoresTwice

use parking_lot::RwLock;
use std::time::Duration;

/// How long to wait for the other side, which may be stuck in a user's callback.
const PATIENCE: Duration = Duration::from_secs(10);

/// One for the process, like the driver's numbers for what it allocates.
static TURN: RwLock<()> = RwLock::new(());

/// Runs `create` while no semaphore is being deleted.
pub fn between_deletions<R>(create: impl FnOnce() -> R) -> R {
    let _shared = TURN.try_read_for(PATIENCE);
    create()
}

pub fn between_creations<R>(delete: impl FnOnce() -> R) -> R {
    let _alone = TURN.try_write_for(PATIENCE);
    delete()
}
