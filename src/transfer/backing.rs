//! The host memory behind a `CL_MEM_USE_HOST_PTR` object.
//!
//! An array moves, so the driver gets a native copy of it. A completed map refreshes that range of
//! the array, and a write unmap takes over the array's bytes that have changed since.

use super::span::{Element, Memory};
use super::{Direction, Keep, Span, staging};
use crate::bridge::{Java, Kept, vm};
use crate::callback::entry::contained;
use crate::driver::{OwnedEvent, Raw, cl};
use crate::error::Result;
use parking_lot::Mutex;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

/// Drivers use memory in place only if it is aligned, some to a page.
const ALIGNMENT: usize = 4096;

pub struct Backing {
    address: usize,
    length: usize,
    /// The Java object or shared block that owns the memory, or the copy of an array.
    _owner: Keep,
    /// The array, and the copy's place in it.
    array: Option<(Kept, Element, usize)>,
}

impl Backing {
    /// Read-only memory is copied too, since commands may write to the object.
    pub fn new(java: Java, span: &Span, is_read_only: bool) -> Result<Arc<Self>> {
        let length = span.len();
        if let Some(address) = span.address().filter(|_| !is_read_only) {
            return Ok(Arc::new(Self { address: address as usize, length, _owner: span.keep()?, array: None }));
        }
        if span.array().is_none() && !is_read_only {
            refuse!(
                cl::CL_INVALID_HOST_PTR,
                "CL_MEM_USE_HOST_PTR needs memory that cannot be closed; use an automatic or the global arena"
            );
        }
        let mut copy = staging::reserve(length + ALIGNMENT)?;
        let address = (copy.as_mut_ptr() as usize).next_multiple_of(ALIGNMENT);
        // SAFETY: `copy` has `length` bytes from the aligned address on, and the span's array is valid.
        let array = unsafe {
            span.copy(Direction::FromHost, address as *mut u8)?;
            let array = span.array().filter(|_| !is_read_only);
            array
                .map(|(array, element, start)| Kept::new(java, array).map(|array| (array, element, start)))
                .transpose()?
        };
        Ok(Arc::new(Self { address, length, _owner: Keep::Bytes(copy), array }))
    }

    pub fn address(&self) -> Raw {
        self.address as Raw
    }

    /// Keeps the memory until the driver has destroyed `mem`.
    ///
    /// # Safety
    /// `mem` must be a valid memory object.
    pub unsafe fn outlive(self: &Arc<Self>, mem: Raw) -> Result<()> {
        unsafe extern "C" fn destroyed(_: Raw, backing: Raw) {
            // SAFETY: this is the count that `outlive` leaked, and the driver calls once.
            contained(|| drop(unsafe { Arc::from_raw(backing.cast::<Backing>()) }));
        }
        let leaked = Arc::into_raw(self.clone());
        // SAFETY: the caller vouches for `mem`; a callback that was refused is never called.
        unsafe {
            call!(clSetMemObjectDestructorCallback(mem, Some(destroyed), leaked.cast_mut().cast()))
                .inspect_err(|_| drop(Arc::from_raw(leaked)))
        }
    }

    /// Tracks a mapping of `length` bytes at `address`, if there is an array to keep in step.
    pub fn track(self: &Arc<Self>, address: Raw, length: usize, writes: bool) -> Option<Arc<MappedArray>> {
        self.array.as_ref()?;
        let start = (address as usize).checked_sub(self.address).filter(|&start| start < self.length)?;
        let range = start..self.length.min(start + length);
        Some(Arc::new(MappedArray { backing: self.clone(), range, writes, phase: Mutex::new(Phase::Waiting) }))
    }

    pub fn has_array(&self) -> bool {
        self.array.is_some()
    }
}

enum Phase {
    Waiting,
    /// With the bytes that the array was given, if the mapping may be written.
    Refreshed(Vec<u8>),
    Unmapped,
}

pub struct MappedArray {
    backing: Arc<Backing>,
    range: Range<usize>,
    writes: bool,
    phase: Mutex<Phase>,
}

impl MappedArray {
    fn with_span(&self, java: Java, body: impl FnOnce(&Span, *mut u8) -> Result<()>) -> Result<()> {
        let (array, element, start) = self.backing.array.as_ref().expect("only arrays are tracked");
        java.frame(|| {
            // SAFETY: the range lies within the copy, and so within the array, which this frame holds.
            let span = unsafe {
                Span::new(
                    java,
                    Memory::Array(array.get(java), *element),
                    start + self.range.start..start + self.range.end,
                )
            };
            body(&span, (self.backing.address + self.range.start) as *mut u8)
        })
    }

    /// Copies the mapped range into the array, once. The map must have completed.
    pub fn refresh(&self, java: Java) -> Result<()> {
        let mut phase = self.phase.lock();
        if matches!(*phase, Phase::Waiting) {
            self.with_span(java, |array, native| {
                // SAFETY: the native copy has the span's length.
                unsafe { array.copy(Direction::ToHost, native) }?;
                *phase = Phase::Refreshed(if self.writes { array.read()? } else { Vec::new() });
                Ok(())
            })?;
        }
        Ok(())
    }

    /// Refreshes the array when a later call finds that `event` has completed.
    pub fn refresh_after(self: &Arc<Self>, event: OwnedEvent) {
        let mut unfinished = UNFINISHED.lock();
        unfinished.push(Arc::new((event, self.clone())));
        ANY_UNFINISHED.store(true, SeqCst);
    }

    /// Takes over what was written to the array, before the unmap is enqueued.
    pub fn merge(&self, java: Java) -> Result<()> {
        let mut phase = self.phase.lock();
        if let Phase::Refreshed(before) = &*phase
            && self.writes
        {
            self.with_span(java, |array, native| {
                for (index, (now, _)) in
                    array.read()?.iter().zip(before).enumerate().filter(|(_, (now, before))| now != before)
                {
                    // SAFETY: the index is within the mapped range, which the device is not using.
                    unsafe { native.add(index).write(*now) };
                }
                Ok(())
            })?;
        }
        *phase = Phase::Unmapped;
        Ok(())
    }
}

type Unfinished = Arc<(OwnedEvent, Arc<MappedArray>)>;

static UNFINISHED: Mutex<Vec<Unfinished>> = Mutex::new(Vec::new());
static ANY_UNFINISHED: AtomicBool = AtomicBool::new(false);

/// Completes non-blocking maps of arrays. It follows every call that can tell the user that a command has ended.
#[inline]
pub fn refresh_mapped_arrays() {
    #[cold]
    fn refresh() {
        let maps = UNFINISHED.lock().clone();
        for map in maps.iter().filter(|map| map.0.has_ended()) {
            if map.0.outcome().is_ok() {
                // Only a lack of memory fails this, and the call in progress is not the one to blame.
                vm::with_java(|java| map.1.refresh(java));
            }
            let mut unfinished = UNFINISHED.lock();
            unfinished.retain(|other| !Arc::ptr_eq(other, map));
            ANY_UNFINISHED.store(!unfinished.is_empty(), SeqCst);
        }
    }
    if ANY_UNFINISHED.load(SeqCst) {
        refresh();
    }
}
