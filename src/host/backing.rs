//! The host memory in which a memory object lives: the user's, a copy of an array, or Ochre's own.
//!
//! The driver is given it through `CL_MEM_USE_HOST_PTR`, and says when it is done with it. Views of a
//! mapping keep the addresses valid, so they stay harmless without holding up the object's deletion.

use super::bytes::Element;
use super::housing::Housing;
use super::pages::HeldBack;
use crate::bridge::{Java, Kept, vm};
use crate::driver::Raw;
use crate::error::Result;
use jni::sys::jobject;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

/// Something that keeps memory valid for as long as it lives.
pub type Hold = Arc<dyn Send + Sync>;

/// The place in a Java array that a backing is a copy of.
pub struct Original {
    pub array: Kept,
    pub element: Element,
    pub start: usize,
}

struct OwnPages {
    housing: Housing,
    held_back: OnceLock<HeldBack>,
}

enum Owner {
    Ochre(Arc<OwnPages>),
    /// A direct buffer or a segment.
    Java(Arc<Kept>),
    Block(Hold),
}

/// It lives while the object's contents are needed.
pub struct Backing {
    address: usize,
    length: usize,
    owner: Owner,
    pub original: Option<Original>,
}

impl Backing {
    /// Over `length` bytes at `address`, which the Java object `owner` keeps valid.
    pub fn of_java(address: Raw, length: usize, owner: Kept) -> Arc<Self> {
        Arc::new(Self { address: address as usize, length, owner: Owner::Java(Arc::new(owner)), original: None })
    }

    /// Over `length` bytes at `address`, which are part of the shared `block`.
    pub fn of_block(address: Raw, length: usize, block: Hold) -> Arc<Self> {
        Arc::new(Self { address: address as usize, length, owner: Owner::Block(block), original: None })
    }

    /// Over the first `length` bytes of `housing`.
    pub fn own(housing: Housing, length: usize, original: Option<Original>) -> Arc<Self> {
        let address = housing.address() as usize;
        let owner = Owner::Ochre(Arc::new(OwnPages { housing, held_back: OnceLock::new() }));
        Arc::new(Self { address, length, owner, original })
    }

    pub fn address(&self) -> Raw {
        self.address as Raw
    }

    /// The memory, if it is Ochre's own.
    pub fn housing(&self) -> Option<&Housing> {
        if let Owner::Ochre(own) = &self.owner { Some(&own.housing) } else { None }
    }

    /// The place of `length` bytes at `address`, if they start in this memory.
    pub fn place_of(&self, address: Raw, length: usize) -> Option<Range<usize>> {
        let start = (address as usize).checked_sub(self.address).filter(|&start| start < self.length)?;
        Some(start..self.length.min(start + length))
    }

    /// Keeps the addresses valid for `view`, or gives what must be held until that is unreachable.
    ///
    /// # Safety
    /// `view` must be a new direct buffer over this memory.
    pub unsafe fn serve(&self, java: Java, view: jobject) -> Result<Option<Hold>> {
        Ok(match &self.owner {
            Owner::Ochre(pages) => Some(pages.clone()),
            Owner::Block(block) => Some(block.clone()),
            Owner::Java(owner) => {
                // A hold would take two collections to go, and the JVM's limit on direct memory waits for one.
                // SAFETY: passed on to the caller.
                let is_attached = java.frame(|| Ok(unsafe { java.attach(view, owner.get(java)) }))?;
                (!is_attached).then(|| owner.clone() as Hold)
            }
        })
    }

    /// Keeps the memory until the driver has destroyed `mem`.
    ///
    /// # Safety
    /// `mem` must be a valid memory object, and the only one made over this memory.
    pub unsafe fn outlive(self: &Arc<Self>, mem: Raw) -> Result<()> {
        unsafe extern "C" fn destroyed(_: Raw, claim: Raw) {
            // SAFETY: this is the reference that `outlive` leaked, and the driver calls once.
            vm::contained(|| drop(unsafe { Arc::from_raw(claim.cast::<Backing>()) }));
        }
        let claim = Arc::into_raw(self.clone());
        // SAFETY: the caller vouches for `mem`; a callback that was refused is never called.
        unsafe {
            call!(clSetMemObjectDestructorCallback(mem, Some(destroyed), claim.cast_mut().cast()))
                .inspect_err(|_| drop(Arc::from_raw(claim)))
        }
    }
}

impl Drop for Backing {
    fn drop(&mut self) {
        if let Owner::Ochre(own) = &self.owner
            && Arc::strong_count(own) > 1
        {
            // SAFETY: only stale views are left.
            own.held_back.get_or_init(|| unsafe { own.housing.discard() });
        }
    }
}
