//! Free lists that are split by thread, so that taking and returning share no global lock.

use parking_lot::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

const SHARDS: usize = 8;

/// Gives a value a cache line of its own.
#[repr(align(64))]
pub struct Padded<T>(pub T);

pub struct Pool<T>([Padded<Mutex<Vec<T>>>; SHARDS]);

/// The shard that an item came from. It returns there, or producer threads would grow for ever.
#[derive(Clone, Copy)]
pub struct Home(u8);

impl<T> Pool<T> {
    pub const fn new() -> Self {
        Self([const { Padded(Mutex::new(Vec::new())) }; SHARDS])
    }

    /// Takes a free item, calling `grow` for a new batch when there is none.
    pub fn take(&self, grow: impl FnOnce() -> Option<Vec<T>>) -> Option<(T, Home)> {
        static THREADS: AtomicUsize = AtomicUsize::new(0);
        thread_local!(static SHARD: usize = THREADS.fetch_add(1, Relaxed) % SHARDS);

        let shard = SHARD.with(|shard| *shard);
        let free = &self.0[shard].0;
        let taken = free.lock().pop();
        let item = taken.or_else(|| {
            let mut batch = grow()?;
            let item = batch.pop();
            free.lock().append(&mut batch);
            item
        })?;
        Some((item, Home(shard as u8)))
    }

    pub fn give_back(&self, item: T, home: Home) {
        self.0[usize::from(home.0)].0.lock().push(item);
    }
}
