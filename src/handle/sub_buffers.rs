//! Puts off the releases of sub-buffers, for [`Defect::CrashesOnOverlappingSubBuffers`] and
//! [`Defect::LosesSubBufferWrites`]. Commands hold their sub-buffers, so the driver deletes each within its release.
//!
//! [`Defect::CrashesOnOverlappingSubBuffers`]: crate::driver::Defect::CrashesOnOverlappingSubBuffers
//! [`Defect::LosesSubBufferWrites`]: crate::driver::Defect::LosesSubBufferWrites

use crate::driver::Raw;
use crate::error::Result;
use crate::range;
use parking_lot::{Condvar, Mutex, MutexGuard};
use std::ops::Range;
use std::thread::{self, ThreadId};
use std::time::Duration;

/// So many sub-buffers may pile up behind pending commands before it is worth waiting for those.
const CROWD: usize = 256;
const THINNING_ATTEMPTS: usize = 4;
/// How long to wait for another thread's release, which may be stuck in a user's callback.
const PATIENCE: Duration = Duration::from_secs(2);

struct Member {
    raw: usize,
    range: Range<usize>,
    is_released: bool,
}

#[derive(Default)]
struct Family {
    /// The oldest first.
    members: Vec<Member>,
    is_on_device: bool,
    /// How many members are released.
    piled_up: usize,
    /// How many of those the last wait did not get rid of.
    survivors: usize,
    /// The ranges of former members whose release has yet to return, and the threads that are in it.
    leaving: Vec<(ThreadId, Range<usize>)>,
}

impl Family {
    fn is_crowded(&self) -> bool {
        self.piled_up >= self.survivors + CROWD
    }

    fn threads_releasing<'a>(&'a self, range: &'a Range<usize>) -> impl Iterator<Item = ThreadId> + 'a {
        self.leaving.iter().filter(|(_, other)| range::overlap(other, range)).map(|&(thread, _)| thread)
    }

    /// Whether the driver may hear of its release now. If one that overlaps it is leaving, that one's thread asks again.
    fn is_due(&self, index: usize) -> bool {
        let Member { range, is_released, .. } = &self.members[index];
        let is_apart = || self.members.iter().filter(|member| range::overlap(&member.range, range)).nth(1).is_none();
        *is_released
            && self.is_on_device
            && self.threads_releasing(range).next().is_none()
            && (index + 1 == self.members.len() || is_apart())
    }
}

/// The sub-buffers of one buffer that the driver still has.
#[derive(Default)]
pub struct SubBuffers {
    family: Mutex<Family>,
    left: Condvar,
}

impl SubBuffers {
    /// Runs `migrate` unless the buffer is known to have memory on the device. Until it succeeds, every release is put off.
    pub fn ensure_on_device(&self, migrate: impl FnOnce() -> bool) {
        let is_known = self.family.lock().is_on_device;
        if !is_known && migrate() {
            self.family.lock().is_on_device = true;
        }
    }

    /// Runs `wait` if many releases have piled up since it last ran. It should end the commands that hold newer members.
    pub fn thin_out(&self, wait: impl Fn()) {
        let mut family = self.family.lock();
        family.survivors = family.survivors.min(family.piled_up);
        if !family.is_crowded() {
            return;
        }
        // Another thread may be about to use the newest. It then releases that, and stops here too.
        for _ in 0..THINNING_ATTEMPTS {
            MutexGuard::unlocked(&mut family, &wait);
            if !self
                .left
                .wait_while_for(&mut family, |family| family.is_crowded(), Duration::from_millis(1))
                .timed_out()
            {
                break;
            }
        }
        family.survivors = family.piled_up;
    }

    /// `create` runs under a lock, so that the members are in the driver's order. It gives a handle, and its result.
    pub fn add<R>(&self, range: Range<usize>, create: impl FnOnce() -> Result<(Raw, R)>) -> Result<R> {
        let mut family = self.family.lock();
        // A member that is leaving must be gone before a newer one over it can be used.
        let is_clearing = |family: &mut Family| family.threads_releasing(&range).any(|id| id != thread::current().id());
        self.left.wait_while_for(&mut family, is_clearing, PATIENCE);
        let (raw, result) = create()?;
        family.members.push(Member { raw: raw as usize, range, is_released: false });
        Ok(result)
    }

    /// Takes over the last reference to a member. False if `raw` is none.
    ///
    /// # Safety
    /// The caller must own that reference.
    pub(super) unsafe fn release(&self, raw: Raw) -> bool {
        let mut family = self.family.lock();
        let Some(index) = family.members.iter().rposition(|member| member.raw == raw as usize && !member.is_released)
        else {
            return false;
        };
        family.members[index].is_released = true;
        family.piled_up += 1;
        if family.is_due(index) {
            self.dismiss(&mut family, index);
        }
        self.sweep(family);
        true
    }

    /// Precedes the release of the buffer, by which time every member has been given to `release`.
    pub(super) fn close(&self) {
        let mut family = self.family.lock();
        // Nothing can read the buffer any more, so no write can be lost.
        family.is_on_device = true;
        self.sweep(family);
    }

    fn sweep(&self, mut family: MutexGuard<Family>) {
        while let Some(newest) = family.members.len().checked_sub(1).filter(|&newest| family.is_due(newest)) {
            self.dismiss(&mut family, newest);
        }
    }

    fn dismiss(&self, family: &mut MutexGuard<Family>, index: usize) {
        let Member { raw, range, .. } = family.members.remove(index);
        family.piled_up -= 1;
        let entry = (thread::current().id(), range);
        family.leaving.push(entry.clone());
        // A destructor callback may release another member.
        // SAFETY: `release` was given this reference, and the member has left the list.
        let _ = MutexGuard::unlocked(family, || unsafe { call!(clReleaseMemObject(raw as Raw)) });
        let own = family.leaving.iter().rposition(|other| *other == entry).expect("it was added above");
        family.leaving.remove(own);
        self.left.notify_all();
    }
}
