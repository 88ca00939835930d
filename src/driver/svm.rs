//! Allocates and frees shared virtual memory, around [`Defect::FailsAllocatingDuringFrees`].
//!
//! [`Defect::FailsAllocatingDuringFrees`]: super::Defect::FailsAllocatingDuringFrees

use super::Raw;
use crate::error::Result;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::thread;
use std::time::{Duration, Instant};

/// How long to try again. A lock instead could deadlock, since a free may wait for commands.
const PATIENCE: Duration = Duration::from_secs(2);
const PAUSE: Duration = Duration::from_micros(100);

static FREES_STARTED: AtomicUsize = AtomicUsize::new(0);
static FREES_ENDED: AtomicUsize = AtomicUsize::new(0);

/// NULL if the driver refuses.
///
/// # Safety
/// `context` must be valid.
pub unsafe fn allocate(context: Raw, flags: u64, size: usize, alignment: usize) -> Result<Raw> {
    let start = Instant::now();
    loop {
        let ended_before = FREES_ENDED.load(SeqCst);
        // SAFETY: passed on to the caller.
        let address = unsafe { invoke!(clSVMAlloc(context, flags, size, alignment as u32)) }?;
        if !address.is_null() || FREES_STARTED.load(SeqCst) == ended_before || start.elapsed() > PATIENCE {
            return Ok(address);
        }
        thread::sleep(PAUSE);
    }
}

/// # Safety
/// `address` must be a block of `context` that nothing uses.
pub unsafe fn free(context: Raw, address: Raw) -> Result<()> {
    FREES_STARTED.fetch_add(1, SeqCst);
    // SAFETY: passed on to the caller.
    let outcome = unsafe { invoke!(clSVMFree(context, address)) };
    FREES_ENDED.fetch_add(1, SeqCst);
    outcome
}
