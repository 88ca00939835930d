//! Migrates memory objects, around [`Defect::KeepsMigrationLists`] and [`Defect::CrashesMigratingToHost`].

use crate::driver::{At, Defect, OwnedBuffer, OwnedEvent, Raw, cl};
use crate::error::Result;
use crate::handle::{Context, List, Mem, Ref};
use parking_lot::Mutex;
use std::collections::BTreeMap;

/// A list of one object that is never freed, since the driver may read it even after the command's event has ended.
/// Objects that come to lie at the same address share it.
fn lasting_list(object: Raw) -> *const Raw {
    static LISTS: Mutex<BTreeMap<usize, &'static usize>> = Mutex::new(BTreeMap::new());
    let address = object as usize;
    let list: *const usize = *LISTS.lock().entry(address).or_insert_with(|| Box::leak(Box::new(address)));
    list.cast()
}

/// # Safety
/// `at` must be valid, and `object` a memory object of its queue's context.
unsafe fn migrate_one(at: At, object: Raw, flags: u64) -> Result<()> {
    // SAFETY: passed on to the caller.
    unsafe { enqueue!(at, clEnqueueMigrateMemObjects(1, lasting_list(object), flags)) }
}

/// A migration that only takes its turn. Unlike a marker, it waits for no more than any other command would.
///
/// # Safety
/// `at` must be valid, with a queue of `context`.
pub(super) unsafe fn migrate_nothing(at: At, context: &Ref<Context>, flags: u64) -> Result<()> {
    // SAFETY: the context is pinned, and the driver keeps the placeholder until its command has ended.
    unsafe {
        let placeholder = OwnedBuffer::new(context.raw(), cl::CL_MEM_READ_WRITE, 1)?;
        migrate_one(at, placeholder.raw(), flags)
    }
}

/// Whether the driver knows it as a sub-buffer or as the parent of one, or it is made from another object.
fn has_relatives(mem: &Mem) -> bool {
    mem.parent.is_some() || mem.padded.is_some() || mem.sub_buffers.get().is_some()
}

/// # Safety
/// `at` must be valid, with a queue of `context`, to which `objects` belong.
pub unsafe fn migrate(at: At, context: &Ref<Context>, objects: &List<Mem>, flags: u64) -> Result<()> {
    let has = |defect| context.platform().has(defect);
    if !has(Defect::KeepsMigrationLists) && !has(Defect::CrashesMigratingToHost) {
        // SAFETY: `objects` keeps its handles valid; the rest is passed on to the caller.
        return unsafe { enqueue!(at, clEnqueueMigrateMemObjects(objects.count(), objects.as_ptr(), flags)) };
    }
    let moved: Vec<_> = objects.iter().filter(|mem| !has_relatives(mem)).map(Ref::raw).collect();
    // SAFETY: the objects are pinned; the rest is passed on to the caller.
    unsafe {
        let Some((&last, others)) = moved.split_last() else { return migrate_nothing(at, context, flags) };
        let start = |&object| at.with_event(|at| migrate_one(at, object, flags));
        let earlier = others.iter().map(start).collect::<Result<Vec<_>>>()?;
        let waits: Vec<_> = earlier.iter().map(OwnedEvent::raw).collect();
        migrate_one(if waits.is_empty() { at } else { at.after(&waits) }, last, flags)
    }
}

/// Moves a buffer to the context's first device, on Ochre's own queue, and waits.
///
/// # Safety
/// `buffer` must be a valid one of `context`.
pub unsafe fn move_to_device(context: &Ref<Context>, buffer: Raw) -> Result<()> {
    let queue = context.stage(&context.devices[0]).queue()?;
    // SAFETY: the queue is held; the rest is passed on to the caller.
    At::bare(queue.raw()).with_event(|at| unsafe { migrate_one(at, buffer, 0) })?.wait()
}
