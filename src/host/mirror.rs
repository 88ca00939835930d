//! Keeps an array in step with the native copy that a `CL_MEM_USE_HOST_PTR` object has of it.
//!
//! A completed map refreshes that range of the array, and a write unmap takes over the array's bytes
//! that have changed since.

use super::backing::{Backing, Needed};
use super::bytes::{Bytes, Memory};
use crate::bridge::{Java, vm};
use crate::driver::{Direction, OwnedEvent};
use crate::error::Result;
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Weak};

/// Bytes are compared in runs of this length, since most are unchanged or changed together.
const RUN: usize = 256;

/// A mapped range of a backing that has an original.
pub struct MappedArray {
    backing: Arc<Backing>,
    /// The driver may delete the object before the array has been refreshed.
    _contents: Needed,
    range: Range<usize>,
    writes: bool,
    /// Once the array has been refreshed: the bytes that it was given, if the mapping may be written.
    given: Mutex<Option<Vec<u8>>>,
}

impl MappedArray {
    pub fn new(backing: &Arc<Backing>, range: Range<usize>, writes: bool) -> Option<Arc<Self>> {
        backing.original.as_ref()?;
        Some(Arc::new(Self {
            backing: backing.clone(),
            _contents: backing.need(),
            range,
            writes,
            given: Mutex::new(None),
        }))
    }

    fn with_span(&self, java: Java, body: impl FnOnce(&Bytes, *mut u8) -> Result<()>) -> Result<()> {
        let original = self.backing.original.as_ref().expect("only arrays are tracked");
        java.frame(|| {
            let memory = Memory::Array(original.array.get(java), original.element);
            let range = original.start + self.range.start..original.start + self.range.end;
            // SAFETY: the range lies within the copy, and so within the array, which this frame holds.
            let span = unsafe { Bytes::new(java, memory, range) };
            body(&span, self.backing.address().cast::<u8>().wrapping_add(self.range.start))
        })
    }

    /// Copies the mapped range into the array, once. The map must have completed.
    pub fn refresh(&self, java: Java) -> Result<()> {
        let mut given = self.given.lock();
        if given.is_some() {
            return Ok(());
        }
        self.with_span(java, |array, native| {
            // SAFETY: the native copy has the span's length.
            unsafe { array.copy(Direction::ToHost, native) }?;
            *given = Some(if self.writes { array.read()? } else { Vec::new() });
            Ok(())
        })
    }

    /// Takes over what was written to the array. The unmap must not have run.
    pub fn merge(&self, java: Java) -> Result<()> {
        let mut given = self.given.lock();
        let Some(before) = given.as_mut().filter(|_| self.writes) else { return Ok(()) };
        self.with_span(java, |array, native| {
            let now = array.read()?;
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

    /// Refreshes the array when a later call finds that `map` has completed. Maps with the same `line`
    /// complete in the order in which they are given.
    pub fn refresh_after(self: &Arc<Self>, map: OwnedEvent, line: usize) {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let mut maps = MAPS.lock();
        maps.insert((line, COUNT.fetch_add(1, SeqCst)), Arc::new(Unfinished { command: map, array: self.clone() }));
        ANY_MAPS.store(true, SeqCst);
    }

    /// Until `unmap` has run, the program may still write to the array before it sets a user event.
    /// That lasts for as long as the result is kept.
    pub fn merge_until(self: &Arc<Self>, unmap: OwnedEvent) -> Arc<Unfinished> {
        let unfinished = Arc::new(Unfinished { command: unmap, array: self.clone() });
        if self.writes {
            UNMAPS.lock().push(Arc::downgrade(&unfinished));
        }
        unfinished
    }
}

/// A map or an unmap of an array.
pub struct Unfinished {
    command: OwnedEvent,
    array: Arc<MappedArray>,
}

/// By line, and then by age.
static MAPS: Mutex<BTreeMap<(usize, usize), Arc<Unfinished>>> = Mutex::new(BTreeMap::new());
static ANY_MAPS: AtomicBool = AtomicBool::new(false);
static UNMAPS: Mutex<Vec<Weak<Unfinished>>> = Mutex::new(Vec::new());

/// Completes non-blocking maps of arrays. It follows every call that can tell the user that a command has ended.
#[inline]
pub fn refresh_mapped_arrays() {
    if ANY_MAPS.load(SeqCst) {
        refresh_ended_maps();
    }
}

#[cold]
fn refresh_ended_maps() {
    // The lock is not held during a call into the driver, whose callbacks come here too.
    let first_from = |line| MAPS.lock().range((line, 0)..).next().map(|(&key, map)| (key, map.clone()));
    let mut line = 0;
    while let Some((key, map)) = first_from(line) {
        if !map.command.has_ended() {
            line = key.0 + 1;
            continue;
        }
        if map.command.outcome().is_ok() {
            // Only a lack of memory fails this, and the call in progress is not the one to blame.
            vm::with_java(|java| map.array.refresh(java));
        }
        let mut maps = MAPS.lock();
        maps.remove(&key);
        ANY_MAPS.store(!maps.is_empty(), SeqCst);
    }
}

/// Precedes the setting of a user event, which may let unmaps run.
pub fn merge_waiting_unmaps(java: Java) -> Result<()> {
    let waiting: Vec<_> = {
        let mut unmaps = UNMAPS.lock();
        unmaps.retain(|unmap| unmap.strong_count() > 0);
        unmaps.iter().filter_map(Weak::upgrade).collect()
    };
    waiting.iter().filter(|unmap| !unmap.command.has_ended()).try_for_each(|unmap| unmap.array.merge(java))
}
