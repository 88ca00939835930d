//! Ranges and rectangles against buffers.

use super::{padded_vector_size, size};
use crate::bridge::{Java, types::JLongArray};
use crate::driver::Direction;
use crate::driver::{Defect, Version, cl};
use crate::error::Result;
use crate::handle::{Mem, Queue, Ref, Shape, Token};
use crate::pointer::Host;
use crate::range::{self, Layout, LayoutFault};
use smallvec::SmallVec;
use std::ops::Range;

/// Resolves a memory object for a command on `queue`.
#[inline]
pub(super) fn mem(queue: &Queue, name: &'static str, token: Token) -> Result<Ref<Mem>> {
    let mem = Ref::<Mem>::resolve(name, token)?;
    mem.require_context(name, &queue.context, "command_queue")?;
    Ok(mem)
}

#[inline]
pub fn buffer(queue: &Queue, name: &'static str, token: Token) -> Result<Ref<Mem>> {
    let mem = mem(queue, name, token)?;
    if !matches!(mem.shape, Shape::Buffer) {
        let noun = mem.shape.noun();
        refuse!(cl::CL_INVALID_MEM_OBJECT, "{name} is {noun}, not a buffer");
    }
    Ok(mem)
}

#[inline]
pub fn buffer_range(name: &'static str, buffer: &Mem, offset: usize, length: usize) -> Result<Range<usize>> {
    let size = buffer.size;
    range::within(0, offset, length, size).ok_or_else(|| {
        refusal!(cl::CL_INVALID_VALUE, "{name} has {size} bytes, but the call needs {length} bytes at offset {offset}")
    })
}

/// Refuses a transfer that the object's `CL_MEM_HOST_*` flags rule out.
#[inline]
pub fn host_access(name: &'static str, mem: &Mem, direction: Direction) -> Result<()> {
    let (flag, verb) = match direction {
        _ if mem.flags & cl::CL_MEM_HOST_NO_ACCESS != 0 => ("CL_MEM_HOST_NO_ACCESS", "touch"),
        Direction::ToHost if mem.flags & cl::CL_MEM_HOST_WRITE_ONLY != 0 => ("CL_MEM_HOST_WRITE_ONLY", "read"),
        Direction::FromHost if mem.flags & cl::CL_MEM_HOST_READ_ONLY != 0 => ("CL_MEM_HOST_READ_ONLY", "write"),
        _ => return Ok(()),
    };
    refuse!(cl::CL_INVALID_OPERATION, "{name} was created with {flag}, so the host cannot {verb} it")
}

/// Checks map flags, against `mem` if there is one, and tells whether the mapping may be written.
pub fn map_access(mem: Option<(&'static str, &Mem)>, flags: u64) -> Result<bool> {
    if flags > cl::CL_MAP_WRITE_INVALIDATE_REGION {
        refuse!(
            cl::CL_INVALID_VALUE,
            "the map flags {flags:#x} are neither CL_MAP_READ and CL_MAP_WRITE, nor CL_MAP_WRITE_INVALIDATE_REGION alone"
        );
    }
    if let Some((name, mem)) = mem {
        if flags & cl::CL_MAP_READ != 0 {
            host_access(name, mem, Direction::ToHost)?;
        }
        if flags & !cl::CL_MAP_READ != 0 {
            host_access(name, mem, Direction::FromHost)?;
        }
    }
    Ok(flags != cl::CL_MAP_READ)
}

/// A box in linear memory. `side` starts the names of its pitches, such as `host_`.
pub fn layout(
    side: &'static str,
    origin: [usize; 3],
    region: [usize; 3],
    [row_pitch, slice_pitch]: [i64; 2],
) -> Result<Layout> {
    if row_pitch < 0 || slice_pitch < 0 {
        refuse!(cl::CL_INVALID_VALUE, "{side}row_pitch ({row_pitch}) or {side}slice_pitch ({slice_pitch}) is negative");
    }
    Layout::new(origin, region, row_pitch as usize, slice_pitch as usize).map_err(|fault| match fault {
        LayoutFault::Empty => refusal!(cl::CL_INVALID_VALUE, "region {region:?} has a 0; an unused dimension is 1"),
        LayoutFault::RowPitch { given, needed } => refusal!(cl::CL_INVALID_VALUE, "{side}row_pitch is {given}, but a row has {needed} bytes"),
        LayoutFault::SlicePitch { given, needed } => refusal!(cl::CL_INVALID_VALUE, "{side}slice_pitch is {given}, but a slice has {needed} bytes"),
        LayoutFault::Overflow => refusal!(cl::CL_INVALID_VALUE, "origin {origin:?} and region {region:?} overflow with {side}row_pitch {row_pitch} and {side}slice_pitch {slice_pitch}"),
    })
}

/// The specification's rule, where the driver would move the wrong bytes. It matters only if `reaches_second_slice`.
pub fn whole_rows(queue: &Queue, side: &'static str, layout: &Layout, reaches_second_slice: bool) -> Result<()> {
    let (row, slice) = (layout.row_pitch(), layout.slice_pitch());
    if reaches_second_slice && queue.context.platform().has(Defect::RoundsSlicePitches) && slice % row != 0 {
        refuse!(cl::CL_INVALID_VALUE, "{side}slice_pitch ({slice}) is not a multiple of the row pitch ({row})");
    }
    Ok(())
}

/// A box that lies within its buffer.
pub struct BufferRect {
    pub buffer: Ref<Mem>,
    pub origin: [usize; 3],
    pub layout: Layout,
}

impl BufferRect {
    /// The names are the buffer's, the origin's and the start of the pitches'.
    pub fn new<'a>(
        java: Java<'a>,
        queue: &Queue,
        [name, origin_name, side]: [&'static str; 3],
        (token, origin, pitches): (Token, &JLongArray<'a>, [i64; 2]),
        region: [usize; 3],
    ) -> Result<Self> {
        queue.context.platform().require(Version::V1_1)?;
        let (buffer, origin) = (buffer(queue, name, token)?, java.triple(origin_name, origin)?);
        let layout = layout(side, origin, region, pitches)?;
        buffer_range(name, &buffer, layout.start(), layout.extent())?;
        whole_rows(queue, side, &layout, origin[2] > 0 || region[2] > 1)?;
        Ok(Self { buffer, origin, layout })
    }

    pub fn pitches(&self) -> [usize; 2] {
        [self.layout.row_pitch(), self.layout.slice_pitch()]
    }

    /// The bytes from its first to its last, counted from the start of the buffer's parent if it has one.
    fn in_parent(&self) -> Range<usize> {
        let start = self.buffer.origin + self.layout.start();
        start..start + self.layout.extent()
    }
}

/// The same place in the parent buffer, where the driver mishandles a sub-buffer in a rectangle or image copy.
pub(super) fn for_box_copy(buffer: Ref<Mem>, offset: usize) -> (Ref<Mem>, usize) {
    let has = |defect| buffer.context.platform().has(defect);
    match buffer.parent.as_deref() {
        Some(parent) if has(Defect::CrashesOnSubBufferBoxes) || has(Defect::MisplacesSubBufferPixels) => {
            (parent.clone(), buffer.origin + offset)
        }
        _ => (buffer, offset),
    }
}

pub struct RectCopy {
    pub from: BufferRect,
    pub to: BufferRect,
    pub region: [usize; 3],
    /// Whether the driver would refuse the copy only because it is given one parent for two buffers.
    pub needs_detour: bool,
}

impl RectCopy {
    /// Each side is a buffer, an origin and two pitches.
    pub fn new<'a>(
        java: Java<'a>,
        queue: &Queue,
        from: (Token, &JLongArray<'a>, [i64; 2]),
        to: (Token, &JLongArray<'a>, [i64; 2]),
        region: &JLongArray<'a>,
    ) -> Result<Self> {
        let region = java.triple("region", region)?;
        let mut from = BufferRect::new(java, queue, ["src_buffer", "src_origin", "src_"], from, region)?;
        let mut to = BufferRect::new(java, queue, ["dst_buffer", "dst_origin", "dst_"], to, region)?;
        let are_apart = from.buffer.raw() != to.buffer.raw() && !range::overlap(&from.in_parent(), &to.in_parent());
        (from.buffer, from.origin[0]) = for_box_copy(from.buffer, from.origin[0]);
        (to.buffer, to.origin[0]) = for_box_copy(to.buffer, to.origin[0]);
        let needs_detour = are_apart && from.buffer.raw() == to.buffer.raw() && from.pitches() != to.pitches();
        Ok(Self { from, to, region, needs_detour })
    }
}

pub struct BufferCopy {
    pub from: Ref<Mem>,
    pub to: Ref<Mem>,
    pub from_offset: usize,
    pub to_offset: usize,
    pub length: usize,
}

impl BufferCopy {
    pub fn new(
        queue: &Queue,
        (from, from_offset): (Token, i64),
        (to, to_offset): (Token, i64),
        length: i64,
    ) -> Result<Self> {
        let (from, to) = (buffer(queue, "src_buffer", from)?, buffer(queue, "dst_buffer", to)?);
        let (from_offset, to_offset, length) =
            (size("src_offset", from_offset)?, size("dst_offset", to_offset)?, size("the size", length)?);
        let in_root = |name, buffer: &Ref<Mem>, offset| {
            let range = buffer_range(name, buffer, offset, length)?;
            Result::Ok((
                buffer.parent.as_deref().unwrap_or(buffer).raw(),
                buffer.origin + range.start..buffer.origin + range.end,
            ))
        };
        let ((from_root, read), (to_root, written)) =
            (in_root("src_buffer", &from, from_offset)?, in_root("dst_buffer", &to, to_offset)?);
        if from_root == to_root && range::overlap(&read, &written) {
            refuse!(
                cl::CL_MEM_COPY_OVERLAP,
                "the source (bytes {read:?}) and the destination (bytes {written:?}) overlap in one buffer"
            );
        }
        Ok(Self { from, to, from_offset, to_offset, length })
    }
}

/// A copy of a fill's pattern, and its size, which divides each of `multiples`.
pub fn pattern(
    pattern: Host,
    pattern_size: i64,
    multiples: [(&'static str, usize); 2],
) -> Result<(SmallVec<[u64; 16]>, usize)> {
    let pattern_size = size("pattern_size", pattern_size)?;
    if !pattern_size.is_power_of_two() || pattern_size > 128 {
        refuse!(cl::CL_INVALID_VALUE, "pattern_size is {pattern_size}, not one of 1, 2, 4, 8, 16, 32, 64 and 128");
    }
    if let Some((name, value)) = multiples.into_iter().find(|(_, value)| value % pattern_size != 0) {
        refuse!(cl::CL_INVALID_VALUE, "{name} ({value}) is not a multiple of pattern_size ({pattern_size})");
    }
    let is_three_vector = padded_vector_size(pattern.room()) == Some(pattern_size);
    let given = if is_three_vector { pattern.room() } else { pattern_size };
    Ok((pattern.padded_value(given, pattern_size, "the pattern")?, pattern_size))
}

pub struct BufferFill {
    pub buffer: Ref<Mem>,
    pub pattern: SmallVec<[u64; 16]>,
    pub pattern_size: usize,
    pub range: Range<usize>,
}

impl BufferFill {
    pub fn new(
        queue: &Queue,
        token: Token,
        (host, pattern_size): (Host, i64),
        offset: i64,
        length: i64,
    ) -> Result<Self> {
        queue.context.platform().require(Version::V1_2)?;
        let buffer = buffer(queue, "buffer", token)?;
        let range = buffer_range("buffer", &buffer, size("offset", offset)?, size("size", length)?)?;
        let (pattern, pattern_size) = pattern(host, pattern_size, [("offset", range.start), ("size", range.len())])?;
        Ok(Self { buffer, pattern, pattern_size, range })
    }
}
