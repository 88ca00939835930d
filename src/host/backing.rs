//! The host memory in which a memory object lives: the user's, a copy of an array, or Ochre's own.
//!
//! The driver is given it through `CL_MEM_USE_HOST_PTR`, and says when it is done with it. Views of a
//! mapping share it, so they stay harmless without holding up the object's deletion.

use super::bytes::Element;
use super::pages::{HeldBack, Pages};
use crate::bridge::{Kept, vm};
use crate::driver::Raw;
use crate::error::Result;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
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
    claims: AtomicUsize,
    was_viewed: AtomicBool,
    held_back: OnceLock<HeldBack>,
}

impl Backing {
    fn new(address: usize, length: usize, owner: Owner, original: Option<Original>) -> Arc<Self> {
        Arc::new(Self {
            address,
            length,
            owner,
            original,
            claims: 0.into(),
            was_viewed: false.into(),
            held_back: OnceLock::new(),
        })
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
        unsafe extern "C" fn destroyed(_: Raw, claim: Raw) {
            // SAFETY: this is the box that `outlive` leaked, and the driver calls once.
            vm::contained(|| drop(unsafe { Box::from_raw(claim.cast::<Needed>()) }));
        }
        let claim = Box::into_raw(Box::new(self.need()));
        // SAFETY: the caller vouches for `mem`; a callback that was refused is never called.
        unsafe {
            call!(clSetMemObjectDestructorCallback(mem, Some(destroyed), claim.cast()))
                .inspect_err(|_| drop(Box::from_raw(claim)))
        }
    }

    /// A claim on the contents. It must be taken while the driver still has the object.
    pub fn need(self: &Arc<Self>) -> Needed {
        self.claims.fetch_add(1, SeqCst);
        Needed(self.clone())
    }
}

/// Keeps a backing's contents. After the last of these, only stale views are left, and the pages can go.
pub struct Needed(Arc<Backing>);

impl Drop for Needed {
    fn drop(&mut self) {
        let backing = &self.0;
        if backing.claims.fetch_sub(1, SeqCst) == 1
            && backing.was_viewed.load(SeqCst)
            && let Owner::Ochre(pages) = &backing.owner
        {
            // SAFETY: the pages are ours, and nothing needs their contents.
            backing.held_back.get_or_init(|| unsafe { HeldBack::discard(backing.address, pages.size()) });
        }
    }
}
