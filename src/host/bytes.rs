//! A checked range of host memory, and copies to and from it.

use super::copy;
use crate::bridge::{Java, Kept};
use crate::driver::{Direction, Raw, cl};
use crate::error::Result;
use crate::protocol::Storage;
use crate::range::Layout;
use jni::sys::{JNI_ABORT, jobject, jvalue};
use smallvec::SmallVec;
use std::ops::Range;

/// The most that is copied under one pin, during which the collector may have to wait.
const MAX_PINNED_COPY: usize = 64 << 20;
/// Up to here, one region call is quicker than pinning.
const MAX_REGION_COPY: usize = 256;

#[derive(Clone, Copy)]
pub enum Element {
    Byte,
    Short,
    Char,
    Int,
    Long,
    Float,
    Double,
}

impl Element {
    #[inline]
    pub fn of(storage: Storage) -> Option<Self> {
        match storage {
            Storage::Bytes => Some(Self::Byte),
            Storage::Shorts => Some(Self::Short),
            Storage::Chars => Some(Self::Char),
            Storage::Ints => Some(Self::Int),
            Storage::Longs => Some(Self::Long),
            Storage::Floats => Some(Self::Float),
            Storage::Doubles => Some(Self::Double),
            _ => None,
        }
    }

    #[inline]
    fn shift(self) -> u32 {
        match self {
            Self::Byte => 0,
            Self::Short | Self::Char => 1,
            Self::Int | Self::Float => 2,
            Self::Long | Self::Double => 3,
        }
    }
}

#[derive(Clone, Copy)]
pub enum Memory {
    /// A primitive array, which the collector moves.
    Array(jobject, Element),
    /// A `ForeignMemory` that can be closed at any time, so Java does each copy.
    Copied(jobject),
    /// A fixed address, and the Java object that keeps it valid, if one does.
    Native(*mut u8, jobject),
}

#[derive(Clone)]
pub struct Bytes<'a> {
    java: Java<'a>,
    memory: Memory,
    range: Range<usize>,
    is_bulk: bool,
}

impl<'a> Bytes<'a> {
    /// # Safety
    /// `range` must lie within `memory`, whose references must be valid for `'a`.
    #[inline]
    pub unsafe fn new(java: Java<'a>, memory: Memory, range: Range<usize>) -> Self {
        Self { java, memory, range, is_bulk: false }
    }

    /// The same span, for bytes on their way to or from a GPU.
    pub fn bulk(self, is_bulk: bool) -> Self {
        Self { is_bulk, ..self }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.range.len()
    }

    /// The part that starts at `start`.
    pub fn part(&self, start: usize, length: usize) -> Self {
        assert!(start <= self.len() && length <= self.len() - start);
        Self { range: self.range.start + start..self.range.start + start + length, ..self.clone() }
    }

    /// The array behind the span, and the span's place in it.
    pub fn array(&self) -> Option<(jobject, Element, usize)> {
        if let Memory::Array(array, element) = self.memory { Some((array, element, self.range.start)) } else { None }
    }

    /// The first byte's address, where the memory stays in one place.
    #[inline]
    pub fn address(&self) -> Option<Raw> {
        match &self.memory {
            Memory::Native(address, _) => Some(address.wrapping_add(self.range.start).cast()),
            Memory::Array(..) | Memory::Copied(_) => None,
        }
    }

    /// The Java object that keeps the memory valid.
    pub fn keep_owner(&self) -> Result<Kept> {
        let (Memory::Array(owner, _) | Memory::Copied(owner) | Memory::Native(_, owner)) = self.memory;
        // SAFETY: the span's references are valid.
        unsafe { Kept::new(self.java, owner) }
    }

    /// The bytes, in words so that any type is aligned.
    #[inline]
    pub fn read_words(&self) -> Result<SmallVec<[u64; 16]>> {
        let mut words = SmallVec::<[u64; 16]>::from_elem(0, self.len().div_ceil(8));
        // SAFETY: `words` has at least as many bytes as the span.
        unsafe { self.copy(Direction::FromHost, words.as_mut_ptr().cast()) }?;
        Ok(words)
    }

    pub fn read(&self) -> Result<Vec<u8>> {
        let (mut bytes, length) = (Vec::new(), self.len());
        if bytes.try_reserve_exact(length).is_err() {
            refuse!(cl::CL_OUT_OF_HOST_MEMORY, "no host memory for a copy of {length} bytes");
        }
        // SAFETY: `bytes` has room for the span, and the copy fills it.
        unsafe {
            self.copy(Direction::FromHost, bytes.as_mut_ptr())?;
            bytes.set_len(self.len());
        }
        Ok(bytes)
    }

    #[inline]
    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        assert_eq!(bytes.len(), self.len());
        // SAFETY: `bytes` is as long as the span, and this direction only reads it.
        unsafe { self.copy(Direction::ToHost, bytes.as_ptr().cast_mut()) }
    }

    /// Copies the whole span.
    ///
    /// # Safety
    /// `other` must have as many bytes as the span, writable if they are the destination.
    #[inline]
    pub unsafe fn copy(&self, direction: Direction, other: *mut u8) -> Result<()> {
        if let Memory::Array(array, element) = self.memory
            && self.len() <= MAX_REGION_COPY
        {
            let shift = element.shift();
            if (self.range.start | self.len() | other as usize).trailing_zeros() >= shift {
                // SAFETY: whole elements within the array; the caller vouches for `other`, which is aligned.
                unsafe { self.copy_region(direction, array, element, other) };
                return Ok(());
            }
        }
        // SAFETY: passed on to the caller.
        unsafe { self.copy_rows(direction, &Layout::linear(self.len()), other) }
    }

    /// # Safety
    /// As for `copy`; the span must be whole elements of `array`, and `other` aligned for them.
    #[inline]
    unsafe fn copy_region(&self, direction: Direction, array: jobject, element: Element, other: *mut u8) {
        let (env, start, count) =
            (self.java.env, (self.range.start >> element.shift()) as i32, (self.len() >> element.shift()) as i32);
        macro_rules! region {
            ($get:ident, $set:ident) => {
                match direction {
                    Direction::FromHost => jni!(env, $get(array, start, count, other.cast())),
                    Direction::ToHost => jni!(env, $set(array, start, count, other.cast())),
                }
            };
        }
        // SAFETY: passed on to the caller.
        unsafe {
            match element {
                Element::Byte => region!(GetByteArrayRegion, SetByteArrayRegion),
                Element::Short => region!(GetShortArrayRegion, SetShortArrayRegion),
                Element::Char => region!(GetCharArrayRegion, SetCharArrayRegion),
                Element::Int => region!(GetIntArrayRegion, SetIntArrayRegion),
                Element::Long => region!(GetLongArrayRegion, SetLongArrayRegion),
                Element::Float => region!(GetFloatArrayRegion, SetFloatArrayRegion),
                Element::Double => region!(GetDoubleArrayRegion, SetDoubleArrayRegion),
            }
        }
    }

    /// Copies the rows of `layout`, which starts at the span's first byte, and leaves its gaps alone.
    ///
    /// # Safety
    /// `packed` must have `layout.packed_size()` bytes, writable if they are the destination.
    pub unsafe fn copy_rows(&self, direction: Direction, layout: &Layout, packed: *mut u8) -> Result<()> {
        assert!(layout.extent() <= self.len());
        let layout = if layout.extent() == layout.packed_size() { &Layout::linear(layout.extent()) } else { layout };
        let row_size = layout.row_size();
        // Each piece is a position in the host memory, an address in the packed copy, and a length.
        let mut pieces = layout
            .rows()
            .enumerate()
            .flat_map(|(index, row)| {
                (0..row_size).step_by(MAX_PINNED_COPY).map(move |at| {
                    (
                        self.range.start + row + at,
                        packed.wrapping_add(index * row_size + at),
                        MAX_PINNED_COPY.min(row_size - at),
                    )
                })
            })
            .peekable();
        let exchange = |base: *mut u8, (position, packed, length): (usize, *mut u8, usize)| {
            let host = base.wrapping_add(position);
            let (from, to) = if direction == Direction::FromHost { (host, packed) } else { (packed, host) };
            // SAFETY: the piece lies within the span and the packed copy, which are different memory.
            unsafe { copy::bytes(from, to, length, self.is_bulk) };
            length
        };

        while let Some(piece) = pieces.next() {
            match &self.memory {
                Memory::Native(address, _) => drop(exchange(*address, piece)),
                // SAFETY: the piece lies within the packed copy.
                Memory::Copied(foreign) => unsafe { self.copy_in_java(direction, *foreign, piece) }?,
                // SAFETY: nothing but plain copying happens while the array is pinned.
                Memory::Array(array, _) => unsafe {
                    let env = self.java.env;
                    let base =
                        self.java.made(jni!(env, v1_2.GetPrimitiveArrayCritical(*array, std::ptr::null_mut())))?;
                    let mut copied = exchange(base.cast(), piece);
                    while let Some(piece) = pieces.next_if(|piece| copied + piece.2 <= MAX_PINNED_COPY) {
                        copied += exchange(base.cast(), piece);
                    }
                    let mode = if direction == Direction::FromHost { JNI_ABORT } else { 0 };
                    jni!(env, v1_2.ReleasePrimitiveArrayCritical(*array, base, mode));
                },
            }
        }
        Ok(())
    }

    /// # Safety
    /// `foreign` must be a `ForeignMemory`, and `packed` must have `length` bytes.
    unsafe fn copy_in_java(
        &self,
        direction: Direction,
        foreign: jobject,
        (position, packed, length): (usize, *mut u8, usize),
    ) -> Result<()> {
        let java = self.java;
        // SAFETY: the buffer is used during this call alone, with the method's own signature.
        let copied = java.frame(|| unsafe {
            let buffer = java.new_direct_buffer(packed.cast(), length as i32)?;
            let arguments =
                [jvalue { j: position as i64 }, jvalue { l: buffer }, jvalue { z: direction == Direction::ToHost }];
            let copy = java.method(foreign, c"copy", c"(JLjava/nio/ByteBuffer;Z)Z")?;
            let copied = jni!(java.env, CallBooleanMethodA(foreign, copy, arguments.as_ptr()));
            java.check().map(|()| copied)
        })?;
        if !copied {
            refuse!(cl::CL_INVALID_VALUE, "the memory segment's arena was closed during the call");
        }
        Ok(())
    }
}
