//! A context's memory and queues for transfers that cannot go straight from the user's memory.

use crate::driver::{Raw, cl};
use crate::error::Result;
use crate::handle::{Context, Device, Ref};
use parking_lot::{Mutex, MutexGuard};
use std::ptr::{null, null_mut};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

static BUDGET: AtomicUsize = AtomicUsize::new(0);
static FORCED: AtomicBool = AtomicBool::new(false);

pub fn configure(budget: usize, forced: bool) {
    BUDGET.store(budget, Relaxed);
    FORCED.store(forced, Relaxed);
}

/// The most staging memory that a context keeps.
pub fn budget() -> usize {
    BUDGET.load(Relaxed)
}

/// Whether every device is to be treated as a discrete GPU, at any size.
pub fn is_forced() -> bool {
    FORCED.load(Relaxed)
}

pub fn is_discrete(device: &Device) -> bool {
    !device.facts.shares_host_memory || is_forced()
}

/// An empty vector with room for `length` bytes.
pub fn reserve(length: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if bytes.try_reserve_exact(length).is_err() {
        refuse!(cl::CL_OUT_OF_HOST_MEMORY, "no host memory for a copy of {length} bytes");
    }
    Ok(bytes)
}

/// A mapped `CL_MEM_ALLOC_HOST_PTR` buffer, which is how OpenCL offers page-locked memory.
pub struct Locked {
    queue: usize,
    buffer: usize,
    address: usize,
    size: usize,
}

impl Locked {
    fn new(context: &Ref<Context>, device: &Ref<Device>, size: usize) -> Result<Self> {
        let queue = context.staging.queue(context, device)?;
        // SAFETY: the context and its staging queue are valid, and the whole of the new buffer is mapped.
        unsafe {
            let buffer = create!(clCreateBuffer(context.raw(), cl::CL_MEM_ALLOC_HOST_PTR, size, null_mut()))?;
            let mut locked = Self { queue: queue as usize, buffer: buffer as usize, address: 0, size };
            let flags = cl::CL_MAP_READ | cl::CL_MAP_WRITE;
            locked.address =
                create!(clEnqueueMapBuffer(queue, buffer, cl::CL_TRUE, flags, 0, size, 0, null(), null_mut()))?
                    as usize;
            Ok(locked)
        }
    }
}

impl Drop for Locked {
    fn drop(&mut self) {
        let (queue, buffer) = (self.queue as Raw, self.buffer as Raw);
        // SAFETY: the buffer and its mapping are ours, and `Staging` frees its queues after its memory.
        unsafe {
            if self.address != 0 {
                // No wait: a context may be destroyed on the driver's own thread.
                let _ = call!(clEnqueueUnmapMemObject(queue, buffer, self.address as Raw, 0, null(), null_mut()));
                let _ = call!(clFlush(queue));
            }
            let _ = call!(clReleaseMemObject(buffer));
        }
    }
}

pub enum Area {
    Pageable(Vec<u8>),
    Locked(Locked),
}

impl Default for Area {
    fn default() -> Self {
        Self::Pageable(Vec::new())
    }
}

impl Area {
    fn size(&self) -> usize {
        match self {
            Self::Pageable(bytes) => bytes.capacity(),
            Self::Locked(locked) => locked.size,
        }
    }
}

/// Uninitialised memory for one transfer.
pub enum Lease<'a> {
    Staged(MutexGuard<'a, Area>),
    Temporary(Area),
}

impl Lease<'_> {
    pub fn temporary(size: usize) -> Result<Self> {
        reserve(size).map(|bytes| Self::Temporary(Area::Pageable(bytes)))
    }

    pub fn address(&mut self) -> *mut u8 {
        let area = match self {
            Self::Staged(area) => &mut **area,
            Self::Temporary(area) => area,
        };
        match area {
            Area::Pageable(bytes) => bytes.as_mut_ptr(),
            Area::Locked(locked) => locked.address as *mut u8,
        }
    }
}

#[derive(Default)]
pub struct Staging {
    area: Mutex<Area>,
    /// An in-order queue by device. Nothing on it ever waits for a user's command.
    queues: Mutex<Vec<(usize, usize)>>,
}

impl Staging {
    pub fn queue(&self, context: &Ref<Context>, device: &Ref<Device>) -> Result<Raw> {
        let mut queues = self.queues.lock();
        if let Some(&(_, queue)) = queues.iter().find(|(owner, _)| *owner == device.raw() as usize) {
            return Ok(queue as Raw);
        }
        // SAFETY: both handles are pinned.
        let queue = unsafe { create!(clCreateCommandQueue(context.raw(), device.raw(), 0)) }?;
        queues.push((device.raw() as usize, queue as usize));
        Ok(queue)
    }

    /// The context's memory with at least `size` bytes, page-locked for a discrete device. `None`
    /// if that is over the budget, in use or not to be had.
    pub fn lease<'a>(context: &'a Ref<Context>, device: &Ref<Device>, size: usize) -> Option<Lease<'a>> {
        let mut area = context.staging.area.try_lock().filter(|_| size <= budget())?;
        if area.size() < size {
            *area = Area::default();
            let size = size.next_power_of_two().min(budget());
            *area = if is_discrete(device) {
                Area::Locked(Locked::new(context, device, size).ok()?)
            } else {
                Area::Pageable(reserve(size).ok()?)
            };
        }
        Some(Lease::Staged(area))
    }

    pub fn free(&self) {
        *self.area.lock() = Area::default();
        for (_, queue) in self.queues.lock().drain(..) {
            // SAFETY: the reference is ours.
            let _ = unsafe { call!(clReleaseCommandQueue(queue as Raw)) };
        }
    }
}
