//! A `Pointer` as it arrives from Java: an object, a byte offset and an extent word.

use super::span::{Direction, Element, Memory, Span};
use crate::bridge::Java;
use crate::driver::cl;
use crate::error::{Error, Result};
use crate::handle::{Flavor, Ref, Shared, Token};
use crate::range;
use jni::sys::jobject;
use smallvec::SmallVec;

// The extent word, as `org.jocl.Host` packs it: a kind, a flag, and a capacity or a token.
const KIND: i64 = 0xf;
const READ_ONLY: i64 = 0x10;
const PAYLOAD_SHIFT: u32 = 5;

const NULL: i64 = 0;
const DIRECT: i64 = 8;
const SHARED: i64 = 9;
const FOREIGN: i64 = 10;
const FOREIGN_COPIED: i64 = 11;
const HANDLES: i64 = 12;
const NESTED_HEAP: i64 = 13;
const CLOSED: i64 = 14;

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
    pub fn is_null(&self) -> bool {
        self.extent & KIND == NULL
    }

    #[inline]
    pub fn is_over_handles(&self) -> bool {
        matches!(self.extent & KIND, HANDLES | NESTED_HEAP)
    }

    pub fn is_read_only(&self) -> bool {
        self.extent & READ_ONLY != 0 || self.is_over_handles()
    }

    pub fn is_on_heap(&self) -> bool {
        Element::from_kind(self.extent & KIND).is_some() || self.is_over_handles()
    }

    #[inline]
    fn payload(&self) -> i64 {
        self.extent >> PAYLOAD_SHIFT
    }

    /// The memory and its size.
    #[inline]
    fn memory(&self) -> Result<(Memory, usize)> {
        let kind = self.extent & KIND;
        match Element::from_kind(kind) {
            Some(element) => Ok((Memory::Array(self.base, element), self.payload() as usize)),
            None => self.other_memory(kind),
        }
    }

    fn other_memory(&self, kind: i64) -> Result<(Memory, usize)> {
        let (name, java, base) = (self.name, self.java, self.base);
        let memory = match kind {
            NULL => refuse!(cl::CL_INVALID_VALUE, "{name} is null"),
            HANDLES => Memory::Array(base, Element::Long),
            // SAFETY: the kind says that `base` is a direct buffer.
            DIRECT => Memory::Native(unsafe { jni!(java.env, v1_4.GetDirectBufferAddress(base)) }.cast(), base),
            // SAFETY: the kind says that `base` is a `ForeignMemory`, which has this method.
            FOREIGN => Memory::Native(
                java.frame(|| unsafe {
                    let address =
                        jni!(java.env, CallLongMethodA(base, java.method(base, c"address", c"()J")?, std::ptr::null()));
                    java.check().map(|()| address as *mut u8)
                })?,
                base,
            ),
            FOREIGN_COPIED => Memory::Copied(base),
            SHARED => {
                let block = Ref::<Shared>::resolve(name, self.payload())?;
                let size = block.size;
                return Ok((Memory::Shared(block), size));
            }
            NESTED_HEAP => refuse!(cl::CL_INVALID_VALUE, "{name} holds a pointer to memory that has no fixed address"),
            CLOSED => refuse!(
                cl::CL_INVALID_VALUE,
                "{name} is a memory segment whose arena is closed or belongs to another thread"
            ),
            _ => refuse!(
                cl::CL_INVALID_VALUE,
                "{name} holds an address whose memory Ochre does not know; see Interop.pointer"
            ),
        };
        Ok((memory, self.payload() as usize))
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
        let (memory, capacity) = self.memory()?;
        let Some(range) = range::within(self.offset, start, length, capacity) else {
            return Err(self.too_small(capacity, start as u128 + length as u128, purpose));
        };
        // SAFETY: the range lies within the memory, which the native method's arguments keep alive.
        Ok(unsafe { Span::new(self.java, memory, range) })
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
        let capacity = match self.extent & KIND {
            SHARED => Ref::<Shared>::find(self.payload()).map_or(0, |block| block.size),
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
            unsafe { Span::new(self.java, memory, range.start + shift..range.end + shift) }.write(half)?;
        }
        Ok(())
    }
}
