//! A context's memory and queues for transfers that cannot go straight from the user's memory.

use super::pages::Pages;
use crate::driver::{At, DeviceFacts, Direction, OwnedBuffer, OwnedQueue, Raw, cl};
use crate::error::Result;
use parking_lot::Mutex;
use std::ptr::{null, null_mut};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

static BUDGET: AtomicUsize = AtomicUsize::new(0);
static FORCED: AtomicBool = AtomicBool::new(false);

pub fn configure(budget: usize, forced: bool) {
    BUDGET.store(budget, Relaxed);
    FORCED.store(forced, Relaxed);
}

/// The most staging memory that a context keeps on the host, and the most on its devices.
pub fn budget() -> usize {
    BUDGET.load(Relaxed)
}

/// Whether every device is to be treated as a discrete GPU, at any size.
pub fn is_forced() -> bool {
    FORCED.load(Relaxed)
}

pub fn is_discrete(device: &DeviceFacts) -> bool {
    !device.shares_host_memory || is_forced()
}

/// A mapped `CL_MEM_ALLOC_HOST_PTR` buffer, which is how OpenCL offers page-locked memory.
pub struct Locked {
    buffer: OwnedBuffer,
    queue: Arc<OwnedQueue>,
    address: usize,
}

impl Drop for Locked {
    fn drop(&mut self) {
        // SAFETY: the buffer and its mapping are ours.
        unsafe {
            // No wait: a context may be destroyed on the driver's own thread.
            let _ =
                enqueue!(At::bare(self.queue.raw()), clEnqueueUnmapMemObject(self.buffer.raw(), self.address as Raw));
            let _ = call!(clFlush(self.queue.raw()));
        }
    }
}

/// Uninitialised host memory.
pub enum Area {
    Pageable(Pages),
    Locked(Locked),
}

impl Area {
    pub fn address(&self) -> *mut u8 {
        match self {
            Self::Pageable(pages) => pages.address(),
            Self::Locked(locked) => locked.address as *mut u8,
        }
    }
}

/// Blocks for reuse, of at most the budget in all.
struct Shelf<T> {
    /// Each with its size.
    idle: Vec<(usize, T)>,
    /// The bytes of all blocks, lent ones included.
    bytes: usize,
}

impl<T> Default for Shelf<T> {
    fn default() -> Self {
        Self { idle: Vec::new(), bytes: 0 }
    }
}

/// A block for one transfer.
pub struct Lease<'a, T> {
    /// `None` only after [`Lease::forfeit`].
    block: Option<T>,
    size: usize,
    home: Option<&'a Mutex<Shelf<T>>>,
}

impl<'a, T> Lease<'a, T> {
    fn temporary(block: T) -> Self {
        Self { block: Some(block), size: 0, home: None }
    }

    /// A block of at least `size` bytes. `None` if the budget has no room, or `make` fails.
    fn of(home: &'a Mutex<Shelf<T>>, size: usize, make: impl FnOnce(usize) -> Result<T>) -> Option<Self> {
        let mut shelf = home.lock();
        let fitting = shelf.idle.iter().enumerate().filter(|(_, (own, _))| *own >= size);
        if let Some((index, _)) = fitting.min_by_key(|(_, (own, _))| *own) {
            let (size, block) = shelf.idle.swap_remove(index);
            return Some(Self { block: Some(block), size, home: Some(home) });
        }
        let lent = shelf.bytes - shelf.idle.iter().map(|(own, _)| own).sum::<usize>();
        let room = budget().checked_sub(lent).filter(|&room| room >= size)?;
        let size = size.next_power_of_two().min(room);
        // All idle blocks are too small, and the new one serves for them.
        let outgrown = std::mem::take(&mut shelf.idle);
        shelf.bytes = lent + size;
        drop(shelf);
        drop(outgrown);
        let lease = Self { block: make(size).ok(), size, home: Some(home) };
        lease.block.is_some().then_some(lease)
    }

    /// Lets go of a block that a command may still be using, so that no other transfer gets it.
    pub fn forfeit(mut self) {
        self.block = None;
    }
}

impl<T> std::ops::Deref for Lease<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.block.as_ref().expect("a lease has its block")
    }
}

impl<T> Drop for Lease<'_, T> {
    fn drop(&mut self) {
        if let Some(home) = self.home {
            let mut shelf = home.lock();
            match self.block.take() {
                Some(block) => shelf.idle.push((self.size, block)),
                None => shelf.bytes -= self.size,
            }
        }
    }
}

#[derive(Default)]
pub struct Staging {
    areas: Mutex<Shelf<Area>>,
    scratch: Mutex<Shelf<OwnedBuffer>>,
    /// By device. Nothing on them ever waits for a user's command, or touches an object that the user has.
    queues: Mutex<Vec<(usize, Arc<OwnedQueue>)>>,
}

impl Staging {
    /// # Safety
    /// `context` must be the one that this belongs to, and both handles must be valid for `'a`.
    pub unsafe fn on<'a>(&'a self, context: Raw, device: Raw, facts: &'a DeviceFacts) -> Stage<'a> {
        Stage { staging: self, context, device, facts }
    }

    pub fn free(&self) {
        *self.areas.lock() = Shelf::default();
        *self.scratch.lock() = Shelf::default();
        self.queues.lock().clear();
    }
}

/// A context's staging, for one of its devices.
#[derive(Clone, Copy)]
pub struct Stage<'a> {
    staging: &'a Staging,
    context: Raw,
    device: Raw,
    facts: &'a DeviceFacts,
}

impl<'a> Stage<'a> {
    pub fn is_discrete(self) -> bool {
        is_discrete(self.facts)
    }

    pub fn queue(self) -> Result<Arc<OwnedQueue>> {
        let mut queues = self.staging.queues.lock();
        if let Some((_, queue)) = queues.iter().find(|(device, _)| *device == self.device as usize) {
            return Ok(queue.clone());
        }
        // SAFETY: `on` vouches for both handles.
        let queue = Arc::new(unsafe { OwnedQueue::new(self.context, self.device) }?);
        queues.push((self.device as usize, queue.clone()));
        Ok(queue)
    }

    fn page_lock(self, size: usize) -> Result<Locked> {
        let (queue, flags) = (self.queue()?, cl::CL_MAP_READ | cl::CL_MAP_WRITE);
        // SAFETY: `on` vouches for the context, and the whole of the new buffer is mapped.
        unsafe {
            let buffer = OwnedBuffer::new(self.context, cl::CL_MEM_ALLOC_HOST_PTR, size)?;
            let address = create!(clEnqueueMapBuffer(
                queue.raw(),
                buffer.raw(),
                cl::CL_TRUE,
                flags,
                0,
                size,
                0,
                null(),
                null_mut()
            ))?;
            Ok(Locked { buffer, queue, address: address as usize })
        }
    }

    /// The context's own host memory, page-locked for a discrete device, if the budget has room for it.
    pub fn own_area(self, size: usize) -> Option<Lease<'a, Area>> {
        Lease::of(&self.staging.areas, size, |size| {
            if self.is_discrete() {
                self.page_lock(size).map(Area::Locked)
            } else {
                Pages::for_copy(size).map(Area::Pageable)
            }
        })
    }

    /// The context's own host memory, or else some for this transfer alone.
    pub fn area(self, size: usize) -> Result<Lease<'a, Area>> {
        match self.own_area(size) {
            Some(area) => Ok(area),
            None => Ok(Lease::temporary(Area::Pageable(Pages::for_copy(size)?))),
        }
    }

    /// A buffer on the device, unless it would take memory that the program may need.
    pub fn scratch(self, size: usize) -> Option<Lease<'a, OwnedBuffer>> {
        /// The largest share of a device's memory that one transfer borrows.
        const SHARE: u64 = 4;
        let make = |size| {
            let (queue, mut byte) = (self.queue()?, 0u8);
            // SAFETY: `on` vouches for the context, and the write blocks, so it is done with `byte`.
            unsafe {
                let buffer = OwnedBuffer::new(self.context, cl::CL_MEM_READ_WRITE, size)?;
                // Drivers allocate at first use, and that must not fail in the user's queue.
                let at = At { blocks: true, ..At::bare(queue.raw()) };
                let write = |at: At| at.transfer(Direction::FromHost, buffer.raw(), 0, 1, (&raw mut byte).cast());
                // A blocking write may return before its byte has arrived, and would then overwrite the first use.
                at.with_event(write)?.wait().map(|()| buffer)
            }
        };
        if budget() == 0 || size as u64 > self.facts.global_memory / SHARE {
            return None;
        }
        Lease::of(&self.staging.scratch, size, make).or_else(|| make(size).ok().map(Lease::temporary))
    }
}
