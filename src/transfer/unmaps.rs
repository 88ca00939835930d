//! Keeps a map apart from the unmaps before it, for [`Defect::MapsRaceWithUnmaps`].

use super::migration::migrate_nothing;
use crate::callback;
use crate::command::Command;
use crate::driver::{At, Defect, OwnedEvent};
use crate::error::Result;
use crate::handle::{Mem, UnfinishedMap, UnfinishedUnmaps};
use parking_lot::ReentrantMutexGuard;
use std::cell::RefCell;
use std::time::Duration;

/// How long to wait for another thread's turn, which may be stuck in a user's callback.
const PATIENCE: Duration = Duration::from_secs(2);

/// While this is held, no other thread enqueues a map or an unmap of the allocation.
pub struct Turn<'a>(ReentrantMutexGuard<'a, RefCell<Vec<UnfinishedMap>>>);

fn unfinished_unmaps(mem: &Mem) -> Option<&UnfinishedUnmaps> {
    mem.context.platform().has(Defect::MapsRaceWithUnmaps).then(|| &mem.root().unfinished_unmaps)
}

impl<'a> Turn<'a> {
    /// `None` where the driver needs no care.
    pub fn to_unmap(mem: &'a Mem) -> Option<Self> {
        unfinished_unmaps(mem)?.try_lock_for(PATIENCE).map(Self)
    }

    pub fn note_unmap(&self, command: &Command, event: &OwnedEvent) {
        let Ok(event) = event.try_clone() else { return };
        let new = UnfinishedMap { line: command.line(&event), event };
        let mut unmaps = self.0.take();
        let prunes = unmaps.len().is_power_of_two();
        unmaps.retain(|other| other.line != new.line && !(prunes && other.event.has_ended()));
        unmaps.push(new);
        self.0.borrow_mut().append(&mut unmaps);
    }

    /// First waits for the earlier unmaps, as far as that can cost only time. `None` where the driver needs no care.
    pub fn to_map(command: &Command, mem: &'a Mem, blocking: bool) -> Result<Option<Self>> {
        let mut has_waited = false;
        loop {
            let Some(turn) = Self::to_unmap(mem) else { return Ok(None) };
            // No unmap can be added now, so a user event that holds one up exists already.
            let may_be_held_up = mem.context.has_open_gates();
            if callback::is_running() || may_be_held_up && !blocking {
                return Ok(Some(turn));
            }
            let mut unmaps = turn.0.take();
            unmaps.retain(|unmap| !unmap.event.has_ended());
            let is_in_line = unmaps.iter().any(|unmap| unmap.line == command.queue.raw() as usize);
            let newest = unmaps.last().and_then(|unmap| unmap.event.try_clone().ok());
            turn.0.borrow_mut().append(&mut unmaps);
            let Some(newest) = newest.filter(|_| !may_be_held_up || !has_waited || is_in_line) else {
                return Ok(Some(turn));
            };
            drop(turn);
            if may_be_held_up {
                // The map would have failed with them.
                command.explained(wait_for_predecessors(command))?;
            } else if newest.wait().is_err() {
                // That is for the unmap's own event to report.
                return Ok(Self::to_unmap(mem));
            }
            has_waited = true;
        }
    }
}

/// Waits for what the command would wait for if it were enqueued now.
fn wait_for_predecessors(command: &Command) -> Result<()> {
    let queue = &command.queue;
    // SAFETY: both commands have only the arguments in `at`, whose queue and events the command pins.
    let enqueue = |at: At| unsafe {
        if queue.is_in_order() {
            enqueue!(at, clEnqueueMarkerWithWaitList())
        } else {
            migrate_nothing(at, &queue.context, 0)
        }
    };
    let turn = {
        let _no_failures = queue.context.exclude_failures();
        command.require_no_failed_wait()?;
        command.at().with_event(enqueue)?
    };
    turn.wait()
}
