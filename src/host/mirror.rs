//! Keeps an array in step with the native copy that a `CL_MEM_USE_HOST_PTR` object has of it.
//!
//! A completed map refreshes that range of the array, and a write unmap takes over the array's bytes
//! that have changed since.

use super::backing::{Backing, Hold};
use super::bytes::{Bytes, Memory};
use crate::bridge::{Java, vm};
use crate::driver::{Direction, OwnedEvent, Raw};
use crate::error::Result;
use crate::range::Layout;
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Weak};

/// Bytes are compared in runs of this length, since most are unchanged or changed together.
const RUN: usize = 256;

/// A mapped range of a backing that has an original. It lives for as long as the program may use the mapping.
pub struct MappedArray(Arc<Mirror>);

/// The part of a mapping that other threads work on, and may hold for longer.
struct Mirror {
    backing: Arc<Backing>,
    range: Range<usize>,
    /// Of the range. The gaps between an image's rows are not part of its mapping.
    layout: Layout,
    writes: bool,
    /// Once the array has been refreshed: the rows that it was given, if the mapping may be written.
    given: Mutex<Option<Vec<Vec<u8>>>>,
}

impl MappedArray {
    pub fn new(backing: &Arc<Backing>, address: Raw, layout: Layout, writes: bool) -> Option<Arc<Self>> {
        backing.original.as_ref()?;
        let range = backing.place_of(address, layout.extent())?;
        let has_gaps = layout.packed_size() < range.len() && layout.extent() == range.len();
        let layout = if has_gaps { layout } else { Layout::linear(range.len()) };
        let mirror = Mirror { backing: backing.clone(), range, layout, writes, given: Mutex::new(None) };
        Some(Arc::new(Self(Arc::new(mirror))))
    }

    /// Copies the mapped range into the array, once. The map must have completed.
    pub fn refresh(&self, java: Java) -> Result<()> {
        self.0.refresh(java)
    }

    /// Refreshes the array when a later call finds that `map` has completed. Maps with the same `line`
    /// complete in the order in which they were enqueued.
    pub fn refresh_after(self: &Arc<Self>, map: OwnedEvent, line: usize) {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        thread_local!(static THREAD: usize = COUNT.fetch_add(1, SeqCst));
        // Two threads may arrive here in another order than they enqueued in.
        let line = (line, THREAD.with(|&thread| thread));
        let mut maps = MAPS.lock();
        maps.insert(
            (line, COUNT.fetch_add(1, SeqCst)),
            Arc::new(Map { command: map, mirror: self.0.clone(), mapping: Arc::downgrade(self) }),
        );
        ANY_MAPS.store(true, SeqCst);
    }

    /// Takes over what was written to the array, just before the unmap is enqueued.
    pub fn merge(&self, java: Java) -> Result<()> {
        // Another thread may write to the array and set the unmap's user event before the enqueue has returned.
        self.watch(None);
        self.0.merge_unless(java, || false)
    }

    /// Until `unmap` has run, the program may still write to the array before it sets a user event.
    /// That lasts for as long as the result is kept.
    pub fn merge_until(self: &Arc<Self>, context: Raw, unmap: OwnedEvent) -> Hold {
        self.watch(Some((context as usize, Arc::new(unmap))));
        self.clone()
    }

    fn watch(&self, unmap: Option<(usize, Arc<OwnedEvent>)>) {
        if self.0.writes {
            WATCHED.lock().insert(self.0.key(), Watched { mirror: self.0.clone(), unmap });
        }
    }
}

impl Drop for MappedArray {
    fn drop(&mut self) {
        // The event is released after the lock.
        let _watched = WATCHED.lock().remove(&self.0.key());
    }
}

impl Mirror {
    fn key(&self) -> usize {
        std::ptr::from_ref(self) as usize
    }

    /// Whether it is watched, and a user event of `context` may still come before its unmap.
    fn is_waiting_in(&self, context: Raw) -> bool {
        let unmap = match WATCHED.lock().get(&self.key()).map(|watched| &watched.unmap) {
            Some(None) => return true,
            Some(Some((own, unmap))) if *own == context as usize => unmap.clone(),
            _ => return false,
        };
        !unmap.has_ended()
    }

    /// Gives `body` each row of the array, and its address in the native copy.
    fn for_each_row(&self, java: Java, mut body: impl FnMut(&Bytes, *mut u8) -> Result<()>) -> Result<()> {
        let original = self.backing.original.as_ref().expect("only arrays are tracked");
        java.frame(|| {
            let memory = Memory::Array(original.array.get(java), original.element);
            let range = original.start + self.range.start..original.start + self.range.end;
            // SAFETY: the range lies within the copy, and so within the array, which this frame holds.
            let span = unsafe { Bytes::new(java, memory, range) };
            let native = self.backing.address().cast::<u8>().wrapping_add(self.range.start);
            self.layout
                .rows()
                .try_for_each(|row| body(&span.part(row, self.layout.row_size()), native.wrapping_add(row)))
        })
    }

    fn refresh(&self, java: Java) -> Result<()> {
        let mut given = self.given.lock();
        if given.is_some() {
            return Ok(());
        }
        let mut rows = Vec::new();
        self.for_each_row(java, |array, native| {
            // SAFETY: the native copy has the row's length.
            unsafe { array.copy(Direction::ToHost, native) }?;
            if self.writes {
                rows.push(array.read()?);
            }
            Ok(())
        })?;
        *given = Some(rows);
        Ok(())
    }

    /// `is_over` is asked after the array is read, since what a later map or read stores there is no change to take over.
    fn merge_unless(&self, java: Java, is_over: impl Fn() -> bool) -> Result<()> {
        let mut given = self.given.lock();
        let Some(rows) = given.as_mut().filter(|_| self.writes) else { return Ok(()) };
        let mut rows = rows.iter_mut();
        self.for_each_row(java, |array, native| {
            let (now, before) = (array.read()?, rows.next().expect("each row was noted"));
            if now == *before || is_over() {
                return Ok(());
            }
            for (run, (now, before)) in now.chunks(RUN).zip(before.chunks(RUN)).enumerate() {
                if now == before {
                    continue;
                }
                for index in (0..now.len()).filter(|&index| now[index] != before[index]) {
                    // SAFETY: the byte is within the mapped range, which the device is not using.
                    unsafe { native.add(run * RUN + index).write(now[index]) };
                }
            }
            *before = now;
            Ok(())
        })
    }

    /// Where the native copy has the bytes of `span`, if they are part of this mapping's range.
    fn address_of(&self, java: Java, span: &Bytes) -> Option<Raw> {
        let (original, (array, _, start)) = (self.backing.original.as_ref()?, span.array()?);
        let offset = start.checked_sub(original.start)?;
        if offset < self.range.start || offset + span.len() > self.range.end {
            return None;
        }
        // SAFETY: both references are valid.
        let is_same = java.frame(|| Ok(unsafe { jni!(java.env, IsSameObject(original.array.get(java), array)) }));
        is_same.ok()?.then(|| self.backing.address().wrapping_byte_add(offset))
    }
}

struct Map {
    command: OwnedEvent,
    mirror: Arc<Mirror>,
    mapping: Weak<MappedArray>,
}

/// A mapping whose array is merged before each user event is set.
struct Watched {
    mirror: Arc<Mirror>,
    /// The context and the event of its unmap, once that has been enqueued.
    unmap: Option<(usize, Arc<OwnedEvent>)>,
}

/// A command's line, and the thread that enqueued it.
type Line = (usize, usize);

/// By line, and then by age.
static MAPS: Mutex<BTreeMap<(Line, usize), Arc<Map>>> = Mutex::new(BTreeMap::new());
static ANY_MAPS: AtomicBool = AtomicBool::new(false);
/// By their mirrors' keys.
static WATCHED: Mutex<BTreeMap<usize, Watched>> = Mutex::new(BTreeMap::new());

#[inline]
pub fn has_unfinished_maps() -> bool {
    ANY_MAPS.load(SeqCst)
}

/// For part of an array that a map has yet to refresh: the address of what it will be given, and what keeps that valid.
#[cold]
pub fn awaited_copy_of(java: Java, span: &Bytes) -> Option<(Raw, Hold)> {
    let maps = MAPS.lock();
    let (address, map) = maps.values().find_map(|map| Some((map.mirror.address_of(java, span)?, map)))?;
    // The program may write to the array once it is mapped, and then set the user event that the caller waits for.
    let mut watched = WATCHED.lock();
    if map.mirror.writes && map.mapping.strong_count() > 0 {
        watched.entry(map.mirror.key()).or_insert_with(|| Watched { mirror: map.mirror.clone(), unmap: None });
    }
    Some((address, map.mirror.clone()))
}

/// Completes non-blocking maps of arrays. It follows every call that can tell the user that a command has ended.
#[inline]
pub fn refresh_mapped_arrays() {
    if has_unfinished_maps() {
        refresh_ended_maps();
    }
}

#[cold]
fn refresh_ended_maps() {
    // The lock is not held during a call into the driver, whose callbacks come here too.
    let first_from = |line| MAPS.lock().range((line, 0)..).next().map(|(&key, map)| (key, map.clone()));
    let mut line = (0, 0);
    while let Some((key @ ((queue, thread), _), map)) = first_from(line) {
        if !map.command.has_ended() {
            line = (queue, thread + 1);
            continue;
        }
        if map.command.outcome().is_ok() {
            // Only a lack of memory fails this, and the call in progress is not the one to blame.
            vm::with_java(|java| map.mirror.refresh(java));
        }
        let mut maps = MAPS.lock();
        maps.remove(&key);
        ANY_MAPS.store(!maps.is_empty(), SeqCst);
    }
}

/// Precedes the setting of a user event, which may let unmaps run.
pub fn merge_waiting_unmaps(java: Java, context: Raw) -> Result<()> {
    let mirrors: Vec<_> = WATCHED.lock().values().map(|watched| watched.mirror.clone()).collect();
    // Another thread may let one of them run meanwhile.
    let mut waiting = mirrors.iter().filter(|mirror| mirror.is_waiting_in(context));
    waiting.try_for_each(|mirror| mirror.merge_unless(java, || !mirror.is_waiting_in(context)))
}
