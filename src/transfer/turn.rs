//! Makes a transfer of several steps take one place in an in-order queue.
//!
//! The transfer enqueues one command that marks its place, and does the rest elsewhere. If another
//! thread enqueues meanwhile, it first puts in a barrier, which opens when the transfer is done.

use crate::command::At;
use crate::driver::{OwnedEvent, Version};
use crate::error::Result;
use crate::handle::{Queue, Ref};
use parking_lot::Mutex;
use std::sync::atomic::{
    AtomicU32,
    Ordering::{AcqRel, Acquire, Release},
};

const TAKEN: u32 = 1 << 31;

#[derive(Default)]
pub struct Turns {
    /// `TAKEN`, and the number of enqueues in progress.
    word: AtomicU32,
    /// The user event that the barrier waits for.
    gate: Mutex<Option<OwnedEvent>>,
}

/// An enqueue in progress.
pub struct Entered<'a>(&'a Turns);

impl Drop for Entered<'_> {
    #[inline]
    fn drop(&mut self) {
        self.0.word.fetch_sub(1, Release);
    }
}

/// Precedes each enqueue on a user's queue.
#[inline]
pub fn enter(queue: &Ref<Queue>) -> Result<Entered<'_>> {
    let turns = &queue.turns;
    let before = turns.word.fetch_add(1, AcqRel);
    let entered = Entered(turns);
    if before & TAKEN != 0 {
        close_gate(queue)?;
    }
    Ok(entered)
}

#[cold]
fn close_gate(queue: &Ref<Queue>) -> Result<()> {
    let mut gate = queue.turns.gate.lock();
    if gate.is_none() && queue.turns.word.load(Acquire) & TAKEN != 0 {
        // SAFETY: the queue and its context are pinned, and the wait list is the one new event.
        unsafe {
            let event = OwnedEvent::user(queue.context.raw())?;
            call!(clEnqueueBarrierWithWaitList(queue.raw(), 1, &event.raw(), std::ptr::null_mut()))?;
            *gate = Some(event);
        }
    }
    Ok(())
}

/// Later commands wait until this is dropped.
pub struct Turn<'a>(&'a Turns);

impl<'a> Turn<'a> {
    /// Enqueues the command that marks the place, unless the queue is being used by another thread.
    pub fn take(
        queue: &'a Ref<Queue>,
        at: At,
        mark: impl FnOnce(At) -> Result<()>,
    ) -> Result<Option<(Self, OwnedEvent)>> {
        let turns = &queue.turns;
        let gate = turns.gate.lock();
        if queue.context.platform().version < Version::V1_2
            || turns.word.compare_exchange(0, TAKEN, AcqRel, Acquire).is_err()
        {
            return Ok(None);
        }
        let marked = at.with_event(mark);
        drop(gate);
        let turn = Self(turns);
        Ok(Some((turn, marked?)))
    }

    /// Runs `last`, which is told whether the queue is still free for it, with the gate held.
    pub fn conclude<R>(&self, last: impl FnOnce(bool) -> R) -> R {
        last(self.0.gate.lock().is_none())
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        let gate = {
            let mut gate = self.0.gate.lock();
            self.0.word.fetch_and(!TAKEN, AcqRel);
            gate.take()
        };
        if let Some(gate) = gate {
            // A device that refuses this is lost, and its commands with it.
            let _ = gate.complete();
        }
    }
}
