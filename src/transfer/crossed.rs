//! Enqueues maps and unmaps, and keeps mappings at one address apart where the driver confuses them.

use super::unmaps::Turn;
use crate::command::Command;
use crate::driver::{At, Defect, OwnedEvent, OwnedQueue, Raw, cl};
use crate::error::Result;
use crate::handle::{Keeps, Mem, Ref, UnfinishedMap, UnfinishedMaps};
use std::ptr::null_mut;

fn unfinished_maps(mem: &Mem) -> Option<&UnfinishedMaps> {
    mem.context.platform().has(Defect::ConfusesMappings).then(|| &mem.root().unfinished_maps)
}

/// Runs a map, which `enqueue` starts. The event is there unless the map blocked and no one wants it.
pub fn map(
    command: &Command,
    mem: &Mem,
    blocking: bool,
    enqueue: impl FnOnce(At) -> Result<Raw>,
) -> Result<Option<OwnedEvent>> {
    let mut address = null_mut();
    let enqueue = |at| enqueue(at).map(|mapped| address = mapped);
    let turn = Turn::to_map(command, mem, blocking)?;
    let event = match unfinished_maps(mem) {
        None if blocking && turn.is_none() => return command.run_blocking(enqueue),
        None => command.run_with_event(enqueue)?,
        Some(maps) => {
            let maps = maps.lock();
            let event = command.run_with_event(enqueue)?;
            let new = UnfinishedMap { line: command.line(&event), event: event.try_clone()? };
            let mut others = maps.borrow_mut().remove(&(address as usize)).unwrap_or_default();
            others.retain(|other| other.line != new.line);
            others.push(new);
            maps.borrow_mut().entry(address as usize).or_default().append(&mut others);
            event
        }
    };
    drop(turn);
    if blocking {
        command.wait(&event)?;
    } else {
        // It may store into the user's memory, which a later transfer must know.
        command.keep_until(event.try_clone()?, Keeps::new());
    }
    Ok(Some(event))
}

/// Enqueues an unmap, and gives its event if one is wanted or `needs_event`.
///
/// # Safety
/// `address` must be an open mapping of `mem`.
pub unsafe fn unmap(command: &Command, mem: &Ref<Mem>, address: Raw, needs_event: bool) -> Result<Option<OwnedEvent>> {
    // SAFETY: passed on to the caller.
    let unmap = |at: At| unsafe { enqueue!(at, clEnqueueUnmapMemObject(mem.raw(), address)) };
    let turn = Turn::to_unmap(mem);
    let event = unmap_after_its_map(command, mem, address, needs_event || turn.is_some(), unmap)?;
    if let (Some(turn), Some(event)) = (turn, &event) {
        turn.note_unmap(command, event);
    }
    Ok(event)
}

fn unmap_after_its_map(
    command: &Command,
    mem: &Mem,
    address: Raw,
    needs_event: bool,
    unmap: impl Fn(At) -> Result<()>,
) -> Result<Option<OwnedEvent>> {
    let Some(maps) = unfinished_maps(mem) else { return command.run(needs_event, unmap) };
    let maps = maps.lock();
    let mut unfinished = maps.borrow_mut().remove(&(address as usize)).unwrap_or_default();
    unfinished.retain(|map| !map.event.has_ended());
    let mut waits: Vec<_> = command.waits.iter().map(Ref::raw).collect();
    let is_unordered =
        |map: &&UnfinishedMap| map.line != command.queue.raw() as usize && !waits.contains(&map.event.raw());
    let mut unordered: Vec<_> = unfinished.iter().filter(is_unordered).map(|map| map.event.raw()).collect();

    let outcome = if unordered.is_empty() || !mem.context.has_open_gates() {
        // Those maps will run whatever the program does, so waiting for them costs only time.
        waits.append(&mut unordered);
        command.run(needs_event, |at| unmap(at.after(&waits)))
    } else {
        unmap_aside(command, unordered, unmap).map(Some)
    };
    if !unfinished.is_empty() {
        maps.borrow_mut().entry(address as usize).or_default().append(&mut unfinished);
    }
    outcome
}

/// The maps may be waiting for this very unmap, through the program. The driver's mappings are the object's own
/// memory, so a marker can stand in while the unmap waits in a queue of its own.
fn unmap_aside(command: &Command, mut maps: Vec<Raw>, unmap: impl FnOnce(At) -> Result<()>) -> Result<OwnedEvent> {
    let (context, device) = (&command.queue.context, &command.queue.device);
    // SAFETY: both handles are pinned.
    let aside = unsafe { OwnedQueue::new(context.raw(), device.raw()) }?;
    // SAFETY: a marker has only the arguments in `at`.
    let marker = command.run_with_event(|at| unsafe { enqueue!(at, clEnqueueMarkerWithWaitList()) })?;
    command.stands_in_for.set(Some(cl::CL_COMMAND_UNMAP_MEM_OBJECT));
    maps.push(marker.raw());
    let _no_failures = context.exclude_failures();
    let unmapped = At::bare(aside.raw()).after(&maps).with_event(unmap)?;
    context.pending.push(&context.pending.unqueued, unmapped, Keeps::new());
    Ok(marker)
}
