//! A checked range of Java's memory or of a shared block.

use crate::error::Result;
use crate::handle::{Keep, Ref, Shared};
use crate::host::Bytes;
use std::ops::Deref;

pub struct Span<'a> {
    pub(super) bytes: Bytes<'a>,
    /// Keeps the bytes valid, if they are a block's.
    pub(super) block: Option<Ref<Shared>>,
}

impl Span<'_> {
    #[inline]
    pub fn block(&self) -> Option<&Ref<Shared>> {
        self.block.as_ref()
    }

    /// What keeps the memory valid after this call.
    pub fn keep(&self) -> Result<Keep> {
        match &self.block {
            Some(block) => Ok(Keep::Object(block.pinned().clone())),
            None => self.bytes.keep_owner().map(Keep::Java),
        }
    }
}

impl<'a> Deref for Span<'a> {
    type Target = Bytes<'a>;

    #[inline]
    fn deref(&self) -> &Bytes<'a> {
        &self.bytes
    }
}
