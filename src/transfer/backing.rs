//! The host memory in which a memory object lives: the user's, a copy of an array, or Ochre's own.
//!
//! The driver is given it through `CL_MEM_USE_HOST_PTR`, and says when it is done with it. Views of a
//! mapping share it, so they stay harmless without holding up the object's deletion.

use super::pages::{HeldBack, Pages};
use super::span::Element;
use crate::bridge::{Kept, vm};
use crate::driver::Raw;
use crate::error::Result;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, OnceLock};

/// The place in a Java array that a backing is a copy of.
pub struct Original {
    pub array: Kept,
    pub element: Element,
    pub start: usize,
}

enum Owner {
    Ochre(Pages),
    /// What keeps the user's memory valid.
    User(#[allow(dead_code)] Box<dyn Send + Sync>),
}

pub struct Backing {
    address: usize,
    length: usize,
    owner: Owner,
    pub original: Option<Original>,
    was_viewed: AtomicBool,
    held_back: OnceLock<HeldBack>,
}

impl Backing {
    fn new(address: usize, length: usize, owner: Owner, original: Option<Original>) -> Arc<Self> {
        Arc::new(Self { address, length, owner, original, was_viewed: false.into(), held_back: OnceLock::new() })
    }

    /// Over `length` bytes at `address`, which `owner` keeps valid.
    pub fn users(address: Raw, length: usize, owner: Box<dyn Send + Sync>) -> Arc<Self> {
        Self::new(address as usize, length, Owner::User(owner), None)
    }

    /// Over the first `length` bytes of `pages`.
    pub fn own(pages: Pages, length: usize, original: Option<Original>) -> Arc<Self> {
        Self::new(pages.address() as usize, length, Owner::Ochre(pages), original)
    }

    pub fn address(&self) -> Raw {
        self.address as Raw
    }

    /// Notes that Java is given a view at `address`, and gives its place, if it starts in this memory.
    pub fn view(&self, address: Raw, length: usize) -> Option<Range<usize>> {
        let start = (address as usize).checked_sub(self.address).filter(|&start| start < self.length)?;
        self.was_viewed.store(true, SeqCst);
        Some(start..self.length.min(start + length))
    }

    /// Keeps the memory until the driver has destroyed `mem`.
    ///
    /// # Safety
    /// `mem` must be a valid memory object, and the only one made over this memory.
    pub unsafe fn outlive(self: &Arc<Self>, mem: Raw) -> Result<()> {
        unsafe extern "C" fn destroyed(_: Raw, backing: Raw) {
            // SAFETY: this is the count that `outlive` leaked. The driver calls once, when it is done with the memory.
            vm::contained(|| unsafe { Arc::from_raw(backing.cast::<Backing>()).retire() });
        }
        let leaked = Arc::into_raw(self.clone());
        // SAFETY: the caller vouches for `mem`; a callback that was refused is never called.
        unsafe {
            call!(clSetMemObjectDestructorCallback(mem, Some(destroyed), leaked.cast_mut().cast()))
                .inspect_err(|_| drop(Arc::from_raw(leaked)))
        }
    }

    /// # Safety
    /// The driver must be done with the memory.
    unsafe fn retire(&self) {
        // An array may still be waiting to be refreshed from its copy.
        if self.original.is_some() {
            super::mirror::refresh_mapped_arrays();
        }
        if let Owner::Ochre(pages) = &self.owner
            && self.was_viewed.load(SeqCst)
        {
            // SAFETY: the pages are ours, and only stale views are left.
            self.held_back.get_or_init(|| unsafe { HeldBack::discard(self.address, pages.size()) });
        }
    }
}
