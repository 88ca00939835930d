//! The mappings that Java sees through a `ByteBuffer`.
//!
//! A mapping of a [`Backing`](crate::host::Backing) stays harmless until its views are unreachable. Other memory is
//! never held back for the collector: it goes with the unmap, and the buffer that was returned is emptied.

use super::{Keep, Keeps, Mem, Pinned, Ref, Token};
use crate::bridge::{Java, Kept, vm};
use crate::driver::{OwnedEvent, Raw, cl};
use crate::error::Result;
use crate::host::{Hold, MappedArray, refresh_mapped_arrays};
use crate::range::Layout;
use jni::sys::{jobject, jvalue};
use parking_lot::{Mutex, ReentrantMutex, RwLock};
use std::cell::RefCell;
use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// A `ByteBuffer`'s hold on its memory, which Java gives back when the buffer is unreachable.
pub struct View(#[allow(dead_code)] pub Hold);

impl View {
    pub fn into_java(self) -> i64 {
        Box::into_raw(Box::new(self)) as i64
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

/// A buffer over the driver's memory, which is emptied when this is dropped.
struct Revocable(Kept);

impl Revocable {
    fn is(&self, java: Java, buffer: jobject) -> bool {
        // SAFETY: both references are valid.
        java.frame(|| Ok(unsafe { jni!(java.env, IsSameObject(self.0.get(java), buffer)) })).unwrap_or(false)
    }
}

impl Drop for Revocable {
    fn drop(&mut self) {
        // SAFETY: the method is looked up with the signature of the argument given.
        let revoke = |java: Java| unsafe {
            let buffer = self.0.get(java);
            let limit = java.method(buffer, c"limit", c"(I)Ljava/nio/Buffer;")?;
            jni!(java.env, CallObjectMethodA(buffer, limit, &jvalue { i: 0 }));
            java.check()
        };
        vm::with_java(|java| java.frame(|| revoke(java)));
    }
}

/// An open mapping. Dropping it ends Java's use of it.
pub struct Mapping {
    address: usize,
    buffer: Option<Revocable>,
    /// The buffers of ended mappings at this address that may as well be of this one.
    unclaimed: Vec<Revocable>,
    array: Option<Arc<MappedArray>>,
}

impl Mapping {
    pub fn address(&self) -> Raw {
        self.address as Raw
    }

    /// Whether something is left to do when the unmap runs.
    pub fn outlasts_enqueue(&self) -> bool {
        self.buffer.is_some() || self.array.is_some()
    }

    /// What lets the program go on using the mapping until `unmap` has ended.
    pub fn until(self, context: Raw, unmap: &OwnedEvent) -> Result<Keeps> {
        let mut keeps = Keeps::new();
        if let Some(array) = &self.array {
            keeps.push(Keep::Shared(array.merge_until(context, unmap.try_clone()?)));
        }
        keeps.push(Keep::Shared(Arc::new(self)));
        Ok(keeps)
    }
}

/// A map that has been enqueued.
pub struct Mapped {
    pub address: Raw,
    /// Its extent fits an `i32`.
    pub layout: Layout,
    pub writes: bool,
    /// The event and the line of a map that has not been waited for.
    pub unfinished: Option<(OwnedEvent, usize)>,
}

/// A memory object's open mappings, by address.
#[derive(Default)]
pub struct Mappings(Mutex<BTreeMap<usize, VecDeque<Mapping>>>);

impl Mappings {
    /// Records a mapping, and gives its `ByteBuffer` and what its view must hold.
    ///
    /// # Safety
    /// `mapped` must be a mapping of `mem`.
    pub unsafe fn open(java: Java, mem: &Ref<Mem>, mapped: Mapped) -> Result<(jobject, Option<View>)> {
        let Mapped { address, layout, writes, unfinished } = mapped;
        let length = layout.extent();
        let backing = mem.backing.as_ref().filter(|backing| backing.place_of(address, length).is_some());
        let array = backing.and_then(|backing| MappedArray::new(backing, address, layout, writes));
        match (&array, unfinished) {
            (Some(array), Some((event, line))) => array.refresh_after(event, line),
            (Some(array), None) => array.refresh(java)?,
            (None, _) => {}
        }
        // SAFETY: a backing keeps the memory valid for the new buffer; without one, it is emptied at the unmap.
        let (buffer, view, revocable) = unsafe {
            let buffer = java.new_direct_buffer(address, length as i32)?;
            match backing {
                Some(backing) => (buffer, backing.serve(java, buffer)?.map(View), None),
                None => (buffer, None, Some(Revocable(Kept::new(java, buffer)?))),
            }
        };
        let mut open = mem.mappings.0.lock();
        if revocable.is_some() {
            mem.context.regions.insert(address as usize, length, mem.token());
        }
        let mapping = Mapping { address: address as usize, buffer: revocable, unclaimed: Vec::new(), array };
        open.entry(address as usize).or_default().push_back(mapping);
        Ok((buffer, view))
    }

    /// Ends the mapping that starts where `buffer` does, unless `enqueue` fails.
    ///
    /// # Safety
    /// `buffer` must be a valid reference to a `ByteBuffer`, or null.
    pub unsafe fn unmap<T>(
        java: Java,
        mem: &Mem,
        buffer: jobject,
        enqueue: impl FnOnce(&Mapping) -> Result<T>,
    ) -> Result<(Mapping, T)> {
        if buffer.is_null() {
            refuse!(cl::CL_INVALID_VALUE, "mapped_ptr is null");
        }
        // SAFETY: passed on to the caller. A heap buffer gives NULL.
        let address = unsafe { jni!(java.env, v1_4.GetDirectBufferAddress(buffer)) } as usize;
        let Some(mapping) = mem.mappings.take(java, address, buffer) else {
            refuse!(cl::CL_INVALID_VALUE, "mapped_ptr is not an open mapping of memobj");
        };
        refresh_mapped_arrays();
        let outcome = mapping.array.as_ref().map_or(Ok(()), |array| array.merge(java)).and_then(|()| enqueue(&mapping));
        let mut open = mem.mappings.0.lock();
        match outcome {
            Ok(enqueued) => {
                if mapping.buffer.is_some() && !open.contains_key(&address) {
                    mem.context.regions.remove(address);
                }
                Ok((mapping, enqueued))
            }
            Err(error) => {
                open.entry(address).or_default().push_front(mapping);
                Err(error)
            }
        }
    }

    fn take(&self, java: Java, address: usize, buffer: jobject) -> Option<Mapping> {
        let mut open = self.0.lock();
        let mappings = open.get_mut(&address)?;
        let is_own = |mapping: &Mapping| mapping.buffer.as_ref().is_none_or(|own| own.is(java, buffer));
        let mut mapping = match mappings.iter().position(is_own) {
            Some(index) => mappings.remove(index)?,
            None => mappings.pop_front()?,
        };
        let Some(next) = mappings.front_mut() else {
            open.remove(&address);
            return Some(mapping);
        };
        next.unclaimed.append(&mut mapping.unclaimed);
        // A duplicate does not tell which of several mappings it is of, so its buffer is emptied with the last.
        if !is_own(&mapping) {
            next.unclaimed.extend(mapping.buffer.take());
        }
        Some(mapping)
    }

    /// Ends what is still open when the object goes.
    pub fn close(&self, regions: &Regions) {
        let open = std::mem::take(&mut *self.0.lock());
        for (&address, mappings) in &open {
            if mappings.iter().any(|mapping| mapping.buffer.is_some()) {
                regions.remove(address);
            }
        }
    }
}

pub struct UnfinishedMap {
    /// Shared by commands that end in the order in which they were enqueued.
    pub line: usize,
    pub event: OwnedEvent,
}

/// By address, the maps of an allocation that may not have run: the last of each line. Maps and unmaps are
/// enqueued under this lock, and the driver may run a callback meanwhile.
pub type UnfinishedMaps = ReentrantMutex<RefCell<BTreeMap<usize, Vec<UnfinishedMap>>>>;

/// The unmaps of an allocation that may not have run: the last of each line. It is locked likewise.
pub type UnfinishedUnmaps = ReentrantMutex<RefCell<Vec<UnfinishedMap>>>;
