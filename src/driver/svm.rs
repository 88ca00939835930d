//! Allocates and frees shared virtual memory, around [`Defect::RacesInSvmFrees`].

use super::{Defect, Defects, Raw, turns};
use crate::error::Result;

/// NULL if the driver refuses.
///
/// # Safety
/// `context` must be valid.
pub unsafe fn allocate(context: Raw, flags: u64, size: usize, alignment: usize) -> Result<Raw> {
    // SAFETY: passed on to the caller.
    turns::allocating(|| unsafe { invoke!(clSVMAlloc(context, flags, size, alignment as u32)) })
}

/// # Safety
/// `address` must be a block of `context` that nothing uses.
pub unsafe fn free(defects: Defects, context: Raw, address: Raw) -> Result<()> {
    // SAFETY: passed on to the caller.
    let free = || unsafe { invoke!(clSVMFree(context, address)) };
    if defects.has(Defect::RacesInSvmFrees) { turns::freeing(free) } else { free() }
}
