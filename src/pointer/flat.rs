//! A `Pointer` as it arrives from Java: an object, a byte offset and an extent word.

use super::Span;
use crate::bridge::Java;
use crate::driver::{Direction, cl};
use crate::error::{Error, Result};
use crate::handle::{Flavor, Ref, Shared, Token};
use crate::host::{Bytes, Element, Memory};
use crate::protocol::Storage;
use crate::protocol::extent::{PAYLOAD_SHIFT, READ_ONLY, STORAGE_MASK};
use crate::range;
use jni::sys::jobject;
use smallvec::SmallVec;

#[derive(Clone, Copy)]
pub struct Host<'a> {
    java: Java<'a>,
    pub name: &'static str,
    base: jobject,
    offset: i64,
    extent: i64,
}

impl<'a> Host<'a> {
    /// `org.jocl.Host` derives all three from one pointer, and they are trusted to agree.
    #[inline]
    pub fn new(java: Java<'a>, name: &'static str, base: jobject, offset: i64, extent: i64) -> Self {
        Self { java, name, base, offset, extent }
    }

    #[inline]
    fn storage(&self) -> Storage {
        Storage::from_java(self.extent & STORAGE_MASK)
    }

    #[inline]
    pub fn is_null(&self) -> bool {
        self.storage() == Storage::Null
    }

    #[inline]
    pub fn is_over_handles(&self) -> bool {
        matches!(self.storage(), Storage::Handles | Storage::NestedHeap)
    }

    pub fn is_read_only(&self) -> bool {
        self.extent & READ_ONLY != 0 || self.is_over_handles()
    }

    pub fn is_on_heap(&self) -> bool {
        Element::of(self.storage()).is_some() || self.is_over_handles()
    }

    #[inline]
    fn payload(&self) -> i64 {
        self.extent >> PAYLOAD_SHIFT
    }

    #[inline]
    fn memory(&self) -> Result<Memory> {
        let kind = self.storage();
        match Element::of(kind) {
            Some(element) => Ok(Memory::Array(self.base, element)),
            None => self.other_memory(kind),
        }
    }

    fn other_memory(&self, kind: Storage) -> Result<Memory> {
        let (name, java, base) = (self.name, self.java, self.base);
        let memory = match kind {
            Storage::Null => refuse!(cl::CL_INVALID_VALUE, "{name} is null"),
            Storage::Handles => Memory::Array(base, Element::Long),
            Storage::Direct => {
                // SAFETY: the kind says that `base` is a direct buffer.
                Memory::Native(unsafe { jni!(java.env, v1_4.GetDirectBufferAddress(base)) }.cast(), base)
            }
            // SAFETY: the kind says that `base` is a `ForeignMemory`, which has this method.
            Storage::Foreign => Memory::Native(
                java.frame(|| unsafe {
                    let address =
                        jni!(java.env, CallLongMethodA(base, java.method(base, c"address", c"()J")?, std::ptr::null()));
                    java.check().map(|()| address as *mut u8)
                })?,
                base,
            ),
            Storage::ForeignCopied => Memory::Copied(base),
            Storage::NestedHeap => {
                refuse!(cl::CL_INVALID_VALUE, "{name} holds a pointer to memory that has no fixed address")
            }
            Storage::Closed => refuse!(
                cl::CL_INVALID_VALUE,
                "{name} is a memory segment whose arena is closed or belongs to another thread"
            ),
            _ => refuse!(
                cl::CL_INVALID_VALUE,
                "{name} holds an address whose memory Ochre does not know; see Interop.pointer"
            ),
        };
        Ok(memory)
    }

    #[cold]
    fn too_small(&self, capacity: usize, needed: u128, purpose: &'static str) -> Error {
        let (name, offset) = (self.name, self.offset);
        match usize::try_from(offset).ok().and_then(|offset| capacity.checked_sub(offset)) {
            Some(left) => refusal!(cl::CL_INVALID_VALUE, "{name} has {left} bytes left, but {purpose} needs {needed}"),
            None => refusal!(cl::CL_INVALID_VALUE, "{name} has the byte offset {offset}, outside its {capacity} bytes"),
        }
    }

    /// The `length` bytes at `start`, for the driver alone to use. `purpose` is such as "the read".
    #[inline]
    pub fn device_span(
        &self,
        direction: Direction,
        start: usize,
        length: usize,
        purpose: &'static str,
    ) -> Result<Span<'a>> {
        let name = self.name;
        if direction == Direction::ToHost {
            if self.is_over_handles() {
                refuse!(cl::CL_INVALID_VALUE, "{name} points to handles, which only a query for handles may fill");
            }
            if self.extent & READ_ONLY != 0 {
                refuse!(cl::CL_INVALID_VALUE, "{name} is read-only, but {purpose} would be stored in it");
            }
        }
        let is_shared = self.storage() == Storage::Shared;
        let block = if is_shared { Some(Ref::<Shared>::resolve(name, self.payload())?) } else { None };
        let (memory, capacity) = match &block {
            Some(block) => (Memory::Native(block.address as *mut u8, std::ptr::null_mut()), block.size),
            None => (self.memory()?, self.payload() as usize),
        };
        let Some(range) = range::within(self.offset, start, length, capacity) else {
            return Err(self.too_small(capacity, start as u128 + length as u128, purpose));
        };
        // SAFETY: the range lies within the memory, which the native method's arguments or the block keep alive.
        Ok(Span { bytes: unsafe { Bytes::new(self.java, memory, range) }, block })
    }

    /// As `device_span`, for memory that the host touches.
    #[inline]
    pub fn span_at(
        &self,
        direction: Direction,
        start: usize,
        length: usize,
        purpose: &'static str,
    ) -> Result<Span<'a>> {
        let (name, span) = (self.name, self.device_span(direction, start, length, purpose)?);
        if span.block().is_some_and(|block| block.flavor == Flavor::DeviceOnly) {
            refuse!(cl::CL_INVALID_VALUE, "{name} is device memory, which the host cannot touch");
        }
        Ok(span)
    }

    #[inline]
    pub fn span(&self, direction: Direction, length: usize, purpose: &'static str) -> Result<Span<'a>> {
        self.span_at(direction, 0, length, purpose)
    }

    /// The bytes from the pointer to the end of its memory, or 0 if it is outside any.
    #[inline]
    pub fn room(&self) -> usize {
        let capacity = match self.storage() {
            Storage::Shared => Ref::<Shared>::find(self.payload()).map_or(0, |block| block.size),
            _ => self.payload() as usize,
        };
        usize::try_from(self.offset).map_or(0, |offset| capacity.saturating_sub(offset))
    }

    /// A value of `size` bytes, as words. The memory has the first `given` bytes, and the rest are zero.
    pub fn padded_value(&self, given: usize, size: usize, purpose: &'static str) -> Result<SmallVec<[u64; 16]>> {
        let mut words = self.span(Direction::FromHost, given, purpose)?.read_words()?;
        words.resize(size.div_ceil(8), 0);
        Ok(words)
    }

    /// Stores a query's answer. Zeros at its end need not fit, so an `int[1]` can take a `size_t`.
    #[inline]
    pub fn store_answer(&self, answer: &[u8]) -> Result<()> {
        let stored = match answer.split_at_checked(self.room()) {
            Some((fitting, rest)) if !fitting.is_empty() && rest.iter().all(|&byte| byte == 0) => fitting,
            _ => answer,
        };
        self.span(Direction::ToHost, stored.len(), "the answer")?.write(stored)
    }

    /// Stores the answer of a handle-valued query in a pointer over handles.
    pub fn store_handles(&self, handles: &[(usize, Token)]) -> Result<()> {
        let (name, offset, capacity) = (self.name, self.offset, self.payload() as usize);
        let length = handles.len() * size_of::<Token>();
        if offset % size_of::<Token>() as i64 != 0 {
            refuse!(cl::CL_INVALID_VALUE, "{name} has the byte offset {offset}, which is in the middle of a handle");
        }
        let range = range::within(offset, 0, length, capacity)
            .ok_or_else(|| self.too_small(capacity, length as u128, "the answer"))?;
        // The array has every handle's address, and then every handle's token.
        let halves: [Vec<u8>; 2] = [
            handles.iter().flat_map(|handle| handle.0.to_ne_bytes()).collect(),
            handles.iter().flat_map(|handle| handle.1.to_ne_bytes()).collect(),
        ];
        for (half, shift) in halves.iter().zip([0, capacity]) {
            let memory = Memory::Array(self.base, Element::Long);
            // SAFETY: the array has twice `capacity` bytes.
            unsafe { Bytes::new(self.java, memory, range.start + shift..range.end + shift) }.write(half)?;
        }
        Ok(())
    }
}
