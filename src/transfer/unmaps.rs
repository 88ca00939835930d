//! Keeps a map apart from the unmaps before it, for [`Defect::MapsRaceWithUnmaps`].

use crate::bridge::vm;
use crate::command::Command;
use crate::driver::{At, Defect, OwnedEvent};
use crate::error::Result;
use crate::handle::{Mem, UnfinishedMap, UnfinishedUnmaps};
use parking_lot::ReentrantMutexGuard;
use std::cell::RefCell;

/// While this is held, no other thread enqueues a map or an unmap of the allocation.
pub struct Turn<'a>(ReentrantMutexGuard<'a, RefCell<Vec<UnfinishedMap>>>);

fn unfinished_unmaps(mem: &Mem) -> Option<&UnfinishedUnmaps> {
    match &mem.parent {
        Some(parent) => unfinished_unmaps(parent),
        None => mem.context.platform().has(Defect::MapsRaceWithUnmaps).then_some(&mem.unfinished_unmaps),
    }
}

impl<'a> Turn<'a> {
    /// `None` where the driver needs no care.
    pub fn to_unmap(mem: &'a Mem) -> Option<Self> {
        unfinished_unmaps(mem).map(|unmaps| Self(unmaps.lock()))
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
    pub fn to_map(command: &Command, mem: &'a Mem, blocking: bool) -> Option<Self> {
        let mut has_waited = false;
        loop {
            let turn = Self::to_unmap(mem)?;
            // No unmap can be added now, so a user event that holds one up exists already.
            let may_be_held_up = mem.context.has_open_gates();
            if vm::is_foreign_thread() || may_be_held_up && !blocking {
                return Some(turn);
            }
            let mut unmaps = turn.0.take();
            unmaps.retain(|unmap| !unmap.event.has_ended());
            let is_in_line = unmaps.iter().any(|unmap| unmap.line == command.queue.raw() as usize);
            let newest = unmaps.last().and_then(|unmap| unmap.event.try_clone().ok());
            turn.0.borrow_mut().append(&mut unmaps);
            let Some(newest) = newest.filter(|_| !may_be_held_up || !has_waited || is_in_line) else {
                return Some(turn);
            };
            drop(turn);
            let waited = if may_be_held_up { wait_for_predecessors(command) } else { newest.wait() };
            // A failure is for the user's own commands to report.
            if waited.is_err() {
                return Self::to_unmap(mem);
            }
            has_waited = true;
        }
    }
}

/// Waits for no more than the command itself will.
fn wait_for_predecessors(command: &Command) -> Result<()> {
    if !command.waits.is_empty() {
        // SAFETY: the list keeps its handles valid.
        unsafe { call!(clWaitForEvents(command.waits.count(), command.waits.as_ptr())) }?;
    }
    if !command.queue.is_in_order() {
        return Ok(());
    }
    let marker = {
        let _no_failures = command.queue.context.exclude_failures();
        // SAFETY: a marker has only the arguments in `at`, whose queue is pinned.
        At::bare(command.queue.raw()).with_event(|at| unsafe { enqueue!(at, clEnqueueMarkerWithWaitList()) })?
    };
    marker.wait()
}
