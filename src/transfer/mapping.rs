//! Driver memory that Java sees through a `ByteBuffer`: mappings and shared blocks.
//!
//! Plain host memory stays valid until its views are unreachable. A GPU's memory is never held back
//! for the collector: it goes at once, and the buffer that was returned is emptied.

use super::backing::MappedArray;
use super::refresh_mapped_arrays;
use crate::bridge::{Java, Kept, vm};
use crate::driver::{OwnedEvent, Raw, cl};
use crate::error::Result;
use crate::handle::{Mem, Pinned, Ref, Token};
use jni::sys::{jobject, jvalue};
use parking_lot::{Mutex, RwLock};
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

static HELD_BACK: AtomicUsize = AtomicUsize::new(0);

/// The bytes that the user has released and that only views keep.
pub fn held_back_bytes() -> usize {
    HELD_BACK.load(Relaxed)
}

type Free = Box<dyn FnOnce() -> Result<()> + Send>;

/// Shared by an object and its views. The last of them frees the memory.
#[derive(Default)]
pub struct Keeper(Mutex<Option<(usize, Free)>>);

impl Keeper {
    /// The object is gone. Frees its memory now or when the views are gone, and tells whether it waits.
    pub fn finish(self: &Arc<Self>, size: usize, free: impl FnOnce() -> Result<()> + Send + 'static) -> Result<bool> {
        if Arc::strong_count(self) == 1 {
            return free().map(|()| false);
        }
        HELD_BACK.fetch_add(size, Relaxed);
        *self.0.lock() = Some((size, Box::new(free)));
        Ok(true)
    }
}

impl Drop for Keeper {
    fn drop(&mut self) {
        if let Some((size, free)) = self.0.get_mut().take() {
            // The release that asked for this returned long ago.
            let _ = free();
            HELD_BACK.fetch_sub(size, Relaxed);
        }
    }
}

/// A `ByteBuffer`'s hold on its memory, which Java gives back when the buffer is unreachable.
pub struct View(#[allow(dead_code)] Arc<dyn Send + Sync>);

impl View {
    pub fn into_java(holder: Arc<dyn Send + Sync>) -> i64 {
        Box::into_raw(Box::new(Self(holder))) as i64
    }

    /// # Safety
    /// `id` must come from `into_java`, and must not be used again.
    pub unsafe fn give_back(id: i64) {
        // SAFETY: passed on to the caller.
        drop(unsafe { Box::from_raw(id as *mut Self) });
    }
}

/// A context's shared blocks and GPU mappings by address, to recognise a direct buffer over one.
#[derive(Default)]
pub struct Regions {
    by_start: RwLock<BTreeMap<usize, (usize, Token)>>,
    any: AtomicBool,
}

impl Regions {
    pub fn insert(&self, start: usize, length: usize, owner: Token) {
        let mut regions = self.by_start.write();
        regions.insert(start, (length, owner));
        self.any.store(true, Relaxed);
    }

    pub fn remove(&self, start: usize) {
        let mut regions = self.by_start.write();
        regions.remove(&start);
        self.any.store(!regions.is_empty(), Relaxed);
    }

    #[inline]
    pub fn owner_of(&self, address: Raw) -> Option<Pinned> {
        if !self.any.load(Relaxed) {
            return None;
        }
        let (&start, &(length, owner)) = self.by_start.read().range(..=address as usize).next_back()?;
        (address as usize - start < length).then(|| Pinned::resolve(owner))?
    }
}

struct Mapping {
    /// The buffer to empty, for a mapping that is not plain host memory.
    buffer: Option<Kept>,
    array: Option<Arc<MappedArray>>,
}

impl Mapping {
    fn revoke(&self, java: Java) -> Result<()> {
        let Some(buffer) = &self.buffer else { return Ok(()) };
        // SAFETY: the method is looked up with the signature of the argument given.
        java.frame(|| unsafe {
            let buffer = buffer.get(java);
            jni!(
                java.env,
                CallObjectMethodA(buffer, java.method(buffer, c"limit", c"(I)Ljava/nio/Buffer;")?, &jvalue { i: 0 })
            );
            java.check()
        })
    }

    fn is_of(&self, java: Java, buffer: jobject) -> bool {
        // SAFETY: both references are valid.
        let is_same = |own: &Kept| java.frame(|| Ok(unsafe { jni!(java.env, IsSameObject(own.get(java), buffer)) }));
        self.buffer.as_ref().is_some_and(|own| is_same(own).unwrap_or(false))
    }
}

/// A memory object's open mappings.
#[derive(Default)]
pub struct Mappings {
    by_address: Mutex<BTreeMap<usize, Vec<Mapping>>>,
    keeper: Mutex<Option<Arc<Keeper>>>,
}

impl Mappings {
    /// Records a mapping, and gives its `ByteBuffer` and its view's number (0 if it needs none).
    /// `unfinished` is the event of a map that has not been waited for.
    ///
    /// # Safety
    /// `address` must be a mapping of `mem` that has `length` bytes.
    pub unsafe fn open(
        java: Java,
        mem: &Ref<Mem>,
        address: Raw,
        length: i32,
        writes: bool,
        unfinished: Option<&OwnedEvent>,
    ) -> Result<(jobject, i64)> {
        let array = mem.backing.as_ref().and_then(|backing| backing.track(address, length as usize, writes));
        match (&array, unfinished) {
            (Some(array), Some(event)) => array.refresh_after(event.try_clone()?),
            (Some(array), None) => array.refresh(java)?,
            (None, _) => {}
        }
        let holder: Option<Arc<dyn Send + Sync>> = match &mem.backing {
            Some(backing) => Some(backing.clone()),
            None if mem.context.is_on_host() => Some(mem.mappings.keeper.lock().get_or_insert_default().clone()),
            None => None,
        };
        // SAFETY: the holder keeps the memory valid; without one, the buffer is emptied at the unmap.
        let (buffer, kept) = unsafe {
            let buffer = java.new_direct_buffer(address, length)?;
            (buffer, holder.is_none().then(|| Kept::new(java, buffer)).transpose()?)
        };
        let mut by_address = mem.mappings.by_address.lock();
        if kept.is_some() {
            mem.context.regions.insert(address as usize, length as usize, mem.token());
        }
        by_address.entry(address as usize).or_default().push(Mapping { buffer: kept, array });
        Ok((buffer, holder.map_or(0, View::into_java)))
    }

    /// Ends the mapping that starts where `buffer` does. `enqueue` is given that address.
    ///
    /// # Safety
    /// `buffer` must be a valid reference to a `ByteBuffer`, or null.
    pub unsafe fn unmap<T>(
        java: Java,
        mem: &Ref<Mem>,
        buffer: jobject,
        enqueue: impl FnOnce(Raw) -> Result<T>,
    ) -> Result<T> {
        if buffer.is_null() {
            refuse!(cl::CL_INVALID_VALUE, "mapped_ptr is null");
        }
        // SAFETY: passed on to the caller. A heap buffer gives NULL.
        let address = unsafe { jni!(java.env, v1_4.GetDirectBufferAddress(buffer)) };
        let Some(mapping) = mem.mappings.take(java, address as usize, buffer) else {
            refuse!(cl::CL_INVALID_VALUE, "mapped_ptr is not an open mapping of memobj");
        };
        refresh_mapped_arrays();
        let outcome = mapping.array.as_ref().map_or(Ok(()), |array| array.merge(java)).and_then(|()| enqueue(address));
        let mut by_address = mem.mappings.by_address.lock();
        if outcome.is_err() {
            by_address.entry(address as usize).or_default().push(mapping);
            return outcome;
        }
        if mapping.buffer.is_some() && !by_address.contains_key(&(address as usize)) {
            mem.context.regions.remove(address as usize);
        }
        drop(by_address);
        mapping.revoke(java).and(outcome)
    }

    fn take(&self, java: Java, address: usize, buffer: jobject) -> Option<Mapping> {
        let mut by_address = self.by_address.lock();
        let mappings = by_address.get_mut(&address)?;
        let mapping = mappings.remove(mappings.iter().position(|mapping| mapping.is_of(java, buffer)).unwrap_or(0));
        if mappings.is_empty() {
            by_address.remove(&address);
        }
        Some(mapping)
    }

    /// Ends what is still open when the object goes, and gives the keeper if there were views.
    pub fn close(&self, regions: &Regions) -> Option<Arc<Keeper>> {
        for (address, mappings) in std::mem::take(&mut *self.by_address.lock()) {
            for mapping in mappings.iter().filter(|mapping| mapping.buffer.is_some()) {
                regions.remove(address);
                vm::with_java(|java| mapping.revoke(java));
            }
        }
        self.keeper.lock().take()
    }
}
