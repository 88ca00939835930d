//! Memory between two margins of closed pages.

use super::slot::{OPEN, RESERVED, SLOTS, Slot, margins_of};
use super::{fault, processor};
use crate::driver::process;
use libc::{MAP_FAILED, PROT_NONE};
use parking_lot::Mutex;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

const SHORT: &str = "address space or mappings have run short";
/// No device takes more, and the arithmetic cannot overflow below it.
const LARGEST: usize = 1 << 44;

pub struct Reservation {
    start: usize,
    size: usize,
    paged_size: usize,
    unspent: AtomicUsize,
    /// `None` once the margins are gone.
    slot: Mutex<Option<&'static Slot>>,
}

impl Reservation {
    /// `size` bytes that start on a page, or the reason why not.
    pub fn new(size: usize) -> Result<Self, &'static str> {
        if !process::is_guarded() {
            return Err("they need a signal handler, which -Dochre.process.guards=false rules out");
        }
        fault::install();
        let index = SLOTS.iter().position(|slot| size <= LARGEST && !slot.is_taken.swap(true, SeqCst)).ok_or(SHORT)?;
        let slot = &SLOTS[index];
        slot.size.store(size, SeqCst);
        let paged_size = slot.paged_size();
        // The pages that stale views keep cut up the address space, and may leave room only for narrower margins.
        let placed = margins_of(index).find_map(|margin| {
            // SAFETY: the system picks addresses that nothing uses.
            let low = unsafe { libc::mmap(null_mut(), paged_size + 2 * margin, PROT_NONE, RESERVED, -1, 0) };
            (low != MAP_FAILED).then_some((low, margin))
        });
        let Some((low, margin)) = placed else {
            slot.is_taken.store(false, SeqCst);
            return Err(SHORT);
        };
        slot.margin.store(margin, SeqCst);
        let reservation =
            Self { start: low as usize + margin, size, paged_size, unspent: 0.into(), slot: Mutex::new(Some(slot)) };
        slot.start.store(reservation.start, SeqCst);
        // SAFETY: the range is within the new mapping.
        let is_open = unsafe { libc::mprotect(reservation.start as *mut _, paged_size, OPEN) } == 0;
        is_open.then_some(reservation).ok_or(SHORT)
    }

    pub fn address(&self) -> usize {
        self.start
    }

    pub fn paged_size(&self) -> usize {
        self.paged_size
    }

    /// The bytes from the end of the memory to the end of its last page.
    pub fn slack(&self) -> usize {
        self.paged_size - self.size
    }

    pub fn has_strays(&self) -> bool {
        self.slot.lock().is_some_and(Slot::has_strays)
    }

    /// The nearest stray read and write since the last call, in bytes from the start.
    pub fn take_strays(&self) -> [Option<isize>; 2] {
        self.slot.lock().map_or([None; 2], |slot| {
            slot.close_margins(self.start);
            slot.take_strays()
        })
    }

    /// Has the next `steps` accesses to the last page looked at, and tells whether that has begun.
    pub fn watch_last_page(&self, steps: usize) -> bool {
        let slot = self.slot.lock();
        slot.filter(|_| processor::CAN_STEP && self.slack() > 0 && steps > 0).is_some_and(|slot| {
            slot.steps_left.compare_exchange(0, steps, SeqCst, SeqCst).is_ok() && {
                slot.protect_last_page(self.start, PROT_NONE);
                true
            }
        })
    }

    /// Stops that watch for the rest of the launch.
    pub fn open_last_page(&self) {
        let slot = self.slot.lock();
        self.unspent.fetch_add(slot.map_or(0, |slot| self.stop_stepping(slot)), SeqCst);
    }

    /// Ends that watch, and gives the steps that were left.
    pub fn end_watch(&self) -> usize {
        self.open_last_page();
        self.unspent.swap(0, SeqCst)
    }

    fn stop_stepping(&self, slot: &Slot) -> usize {
        let left = slot.steps_left.swap(0, SeqCst);
        slot.await_visitors();
        slot.protect_last_page(self.start, OPEN);
        left
    }

    /// Runs Ochre's own accesses to the slack, which another thread's launch must not take for its strays.
    pub fn unwatched<R>(&self, body: impl FnOnce() -> R) -> R {
        let held = self.slot.lock();
        let Some(slot) = held.filter(|slot| slot.steps_left.load(SeqCst) > 0) else { return body() };
        let (left, result) = (self.stop_stepping(slot), body());
        slot.steps_left.store(left, SeqCst);
        slot.protect_last_page(self.start, PROT_NONE);
        result
    }

    /// Gives the margins back, for memory that no kernel will use again.
    pub fn retire(&self) {
        self.open_last_page();
        let Some(slot) = self.slot.lock().take() else { return };
        slot.start.store(0, SeqCst);
        slot.await_visitors();
        for (address, length) in slot.margins(self.start) {
            // SAFETY: the margins are ours, and no handler is at work in them.
            unsafe { libc::munmap(address, length) };
        }
        slot.take_strays();
        slot.is_taken.store(false, SeqCst);
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.retire();
        // SAFETY: this is what is left of the mapping.
        unsafe { libc::munmap(self.start as *mut _, self.paged_size) };
    }
}
