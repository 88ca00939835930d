//! Memory that Ochre allocates for a driver, and gives back to the system while Java can still reach it.

use crate::driver::cl;
use crate::error::Result;
use std::alloc::{self, Layout};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// What OpenCL's largest type needs, and so the least with which a driver uses memory in place.
const LEAST_ALIGNMENT: usize = 128;
const PAGE: usize = 4096;
/// Page tables and other bookkeeping for addresses without memory take at most this share of their size,
/// beside the page with the allocator's header.
#[cfg(target_os = "linux")]
const BOOKKEEPING_SHARE: usize = 256;

static HELD_BACK: AtomicUsize = AtomicUsize::new(0);

/// The bytes that the user has released and that only views keep.
pub fn held_back_bytes() -> usize {
    HELD_BACK.load(Relaxed)
}

/// Uninitialised memory, aligned to its size up to a page.
pub struct Pages {
    address: usize,
    layout: Layout,
}

impl Pages {
    pub fn new(size: usize) -> Result<Self> {
        let alignment = size.clamp(LEAST_ALIGNMENT, PAGE).next_power_of_two();
        if let Ok(layout) = Layout::from_size_align(size.max(1), alignment).map(|layout| layout.pad_to_align()) {
            // SAFETY: the size is not 0.
            let address = unsafe { alloc::alloc(layout) } as usize;
            if address != 0 {
                return Ok(Self { address, layout });
            }
        }
        refuse!(cl::CL_OUT_OF_HOST_MEMORY, "no host memory for {size} bytes")
    }

    /// For memory that is about to be filled whole, where faults on small pages would cost more than the copy.
    pub fn for_copy(size: usize) -> Result<Self> {
        let pages = Self::new(size)?;
        #[cfg(target_os = "linux")]
        if size >= 4 << 20 {
            // SAFETY: the range is ours, and this advice leaves its contents alone.
            unsafe { advise(pages.address, size, libc::MADV_HUGEPAGE) };
        }
        Ok(pages)
    }

    pub fn address(&self) -> *mut u8 {
        self.address as *mut u8
    }

    pub fn size(&self) -> usize {
        self.layout.size()
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        // SAFETY: `new` allocated the address with this layout.
        unsafe { alloc::dealloc(self.address(), self.layout) };
    }
}

/// Gives advice on the whole pages within a range, and tells how many bytes took it.
///
/// # Safety
/// The advice must do no harm to the range.
#[cfg(target_os = "linux")]
unsafe fn advise(address: usize, size: usize, advice: libc::c_int) -> usize {
    // SAFETY: the query has no preconditions.
    let page = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
    let start = address.next_multiple_of(page);
    let length = (address + size).saturating_sub(start) / page * page;
    // SAFETY: passed on to the caller.
    if length > 0 && unsafe { libc::madvise(start as *mut _, length, advice) } == 0 { length } else { 0 }
}

/// Stands for released memory that stays addressable for the sake of views, in [`held_back_bytes`].
pub struct HeldBack(usize);

impl HeldBack {
    /// Gives the range's pages back to the system where that can be done. They then read as zeros.
    ///
    /// # Safety
    /// The range must be allocated, and nothing may need its contents any more.
    pub unsafe fn discard(address: usize, size: usize) -> Self {
        #[cfg(target_os = "linux")]
        // SAFETY: passed on to the caller.
        let cost = size - unsafe { advise(address, size, libc::MADV_DONTNEED) } + size / BOOKKEEPING_SHARE + PAGE;
        #[cfg(not(target_os = "linux"))]
        let (cost, _) = (size, address);
        HELD_BACK.fetch_add(cost, Relaxed);
        Self(cost)
    }
}

impl Drop for HeldBack {
    fn drop(&mut self) {
        HELD_BACK.fetch_sub(self.0, Relaxed);
    }
}
