//! The primitives under `slot.rs`, in the shape that loom's have.

pub use std::sync::atomic::AtomicU64;
pub use std::thread::yield_now;

/// Orders a store before a later load. The accesses on both sides are `SeqCst`, which is enough;
/// loom models that only through a fence.
#[inline]
pub fn store_load_barrier() {}

pub struct UnsafeCell<T>(std::cell::UnsafeCell<T>);

impl<T> UnsafeCell<T> {
    pub fn new(value: T) -> Self {
        Self(std::cell::UnsafeCell::new(value))
    }

    #[inline]
    pub fn with<R>(&self, read: impl FnOnce(*const T) -> R) -> R {
        read(self.0.get())
    }

    #[inline]
    pub fn with_mut<R>(&self, write: impl FnOnce(*mut T) -> R) -> R {
        write(self.0.get())
    }
}
