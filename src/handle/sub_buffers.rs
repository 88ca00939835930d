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

/// So many sub-buffers may pile up behind pending commands before it is worth waiting for those.
const CROWD: usize = 256;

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
    /// One thread at a time tells the driver, so that it hears of the releases in order.
    sweeper: Option<ThreadId>,
    /// How many members were left when the last crowd had gone.
    survivors: usize,
    /// Members whose turn has come, whatever their place.
    apart: Vec<usize>,
}

impl Family {
    fn next_due(&mut self) -> Option<usize> {
        let is_on_device = self.is_on_device;
        self.apart.pop().or_else(|| Some(self.members.pop_if(|newest| is_on_device && newest.is_released)?.raw))
    }
}

/// The sub-buffers of one buffer that the driver still has.
#[derive(Default)]
pub struct SubBuffers {
    family: Mutex<Family>,
    swept: Condvar,
}

impl SubBuffers {
    /// Runs `migrate` unless the buffer is known to have memory on the device. Until it succeeds, every release is put off.
    pub fn ensure_on_device(&self, migrate: impl FnOnce() -> bool) {
        let is_known = self.family.lock().is_on_device;
        if !is_known && migrate() {
            self.family.lock().is_on_device = true;
        }
    }

    /// Runs `wait` if many members have been added since it last ran. It should end the commands that hold them.
    pub fn thin_out(&self, wait: impl FnOnce()) {
        let is_crowded = |family: &mut Family| {
            family.survivors = family.survivors.min(family.members.len());
            family.members.len() >= 2 * family.survivors + CROWD
        };
        if is_crowded(&mut self.family.lock()) {
            wait();
            let mut family = self.family.lock();
            family.survivors = family.members.len();
        }
    }

    /// `create` runs under a lock, so that the members are in the driver's order. It gives a handle, and its result.
    pub fn add<R>(&self, range: Range<usize>, create: impl FnOnce() -> Result<(Raw, R)>) -> Result<R> {
        let mut family = self.family.lock();
        // A member that the driver is about to hear of must be gone before a newer one can be used.
        self.swept.wait_while(&mut family, |family| family.sweeper.is_some_and(|id| id != thread::current().id()));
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
        let Some(index) = family.members.iter().rposition(|member| member.raw == raw as usize) else { return false };
        family.members[index].is_released = true;
        let own = &family.members[index].range;
        let is_apart = || family.members.iter().filter(|member| range::overlap(&member.range, own)).nth(1).is_none();
        if family.is_on_device && is_apart() {
            family.members.remove(index);
            family.apart.push(raw as usize);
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
        if family.sweeper.is_some() {
            return;
        }
        family.sweeper = Some(thread::current().id());
        while let Some(raw) = family.next_due() {
            // A destructor callback may release another member.
            // SAFETY: `release` was given this reference, and the member has left the list.
            let _ = MutexGuard::unlocked(&mut family, || unsafe { call!(clReleaseMemObject(raw as Raw)) });
        }
        family.sweeper = None;
        self.swept.notify_all();
    }
}
