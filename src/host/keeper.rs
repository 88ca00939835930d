//! Puts off freeing a shared block in host memory until its views are unreachable. Its pages go at once.

use super::pages::HeldBack;
use crate::driver::Raw;
use crate::error::Result;
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

/// A block's context, and a serial number.
type Key = (usize, usize);

struct PutOff {
    free: Box<dyn FnOnce() -> Result<()> + Send>,
    _pages: HeldBack,
}

static COUNT: AtomicUsize = AtomicUsize::new(0);
static PUT_OFF: Mutex<BTreeMap<Key, PutOff>> = Mutex::new(BTreeMap::new());

fn free_now(key: Key, block: PutOff) {
    // The call that asked for this returned long ago.
    let _ = (block.free)();
    // SAFETY: `finish` took this reference.
    let _ = unsafe { call!(clReleaseContext(key.0 as Raw)) };
}

/// Shared by a block and its views. The last of them frees the memory.
#[derive(Default)]
pub struct Keeper(OnceLock<Key>);

impl Keeper {
    /// Runs `free` now, or when the views are gone.
    ///
    /// # Safety
    /// `context` must be valid, and `block` one of its allocations that no command uses.
    pub unsafe fn finish(
        self: &Arc<Self>,
        context: Raw,
        block: Range<usize>,
        free: impl FnOnce() -> Result<()> + Send + 'static,
    ) -> Result<()> {
        // SAFETY: passed on to the caller.
        if Arc::strong_count(self) == 1 || unsafe { call!(clRetainContext(context)) }.is_err() {
            return free();
        }
        // SAFETY: passed on to the caller.
        let put_off = PutOff { free: Box::new(free), _pages: unsafe { HeldBack::discard(block.start, block.len()) } };
        let key = *self.0.get_or_init(|| (context as usize, COUNT.fetch_add(1, Relaxed)));
        PUT_OFF.lock().insert(key, put_off);
        Ok(())
    }

    /// Frees a context's blocks whatever views are left, so that the driver can delete it.
    pub fn free_all(context: Raw) {
        let first = || {
            let mut put_off = PUT_OFF.lock();
            let key = *put_off.range((context as usize, 0)..=(context as usize, usize::MAX)).next()?.0;
            put_off.remove_entry(&key)
        };
        while let Some((key, block)) = first() {
            free_now(key, block);
        }
    }
}

impl Drop for Keeper {
    fn drop(&mut self) {
        let Some(&key) = self.0.get() else { return };
        let block = PUT_OFF.lock().remove(&key);
        if let Some(block) = block {
            free_now(key, block);
        }
    }
}
