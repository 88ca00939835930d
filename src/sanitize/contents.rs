//! Reads and fills the bytes of a buffer or block and of its guard zones, wherever they are.
//!
//! Positions count from the object's first byte, so those in the zone before it are negative.

use super::area::Area;
use super::memory::{Memory, Place};
use super::side::Side;
use crate::driver::{Direction, OwnedBuffer, Raw, cl};
use crate::error::Result;
use crate::handle::Token;
use std::ops::Range;
use std::sync::atomic::Ordering::SeqCst;

/// A NaN as `half`, `float` and `double`.
pub const BLANK: [u8; 2] = [0xFA, 0x7F];
const SCAN_STEP: usize = 1 << 20;

pub struct Contents<'s> {
    pub memory: Memory,
    side: Side<'s>,
}

fn at_host(start: usize, position: isize) -> *mut u8 {
    start.wrapping_add_signed(position) as *mut u8
}

pub fn signed(range: &Range<usize>) -> Range<isize> {
    range.start as isize..range.end as isize
}

/// The first and the last place at which `bytes`, which start at `position`, depart from `pattern`.
pub fn departures(bytes: &[u8], position: isize, pattern: [u8; 2]) -> Option<[isize; 2]> {
    let expected = |index: usize| pattern[((position + index as isize) & 1) as usize];
    let starts_well = bytes.iter().take(2).enumerate().all(|(index, &byte)| byte == expected(index));
    if starts_well && (bytes.len() <= 2 || bytes[2..] == bytes[..bytes.len() - 2]) {
        return None;
    }
    let mut places = (0..bytes.len()).filter(|&index| bytes[index] != expected(index));
    let first = places.next()?;
    Some([first, places.next_back().unwrap_or(first)].map(|index| position + index as isize))
}

impl<'s> Contents<'s> {
    pub fn new(memory: Memory, side: Side<'s>) -> Self {
        Self { memory, side }
    }

    pub fn of(owner: Token, side: Side<'s>) -> Option<Self> {
        Memory::of(owner).map(|memory| Self::new(memory, side))
    }

    /// The zone before and the zone after.
    pub fn zones(&self) -> [Range<isize>; 2] {
        [-(self.memory.zones[0] as isize)..0, signed(&(self.memory.size..self.memory.size + self.memory.zones[1]))]
    }

    fn require_within(&self, range: &Range<isize>) {
        let [before, after] = self.zones();
        assert!(before.start <= range.start && range.start <= range.end && range.end <= after.end);
    }

    pub fn read(&self, range: Range<isize>) -> Result<Vec<u8>> {
        self.require_within(&range);
        let (mut bytes, length) = (Vec::<u8>::new(), range.len());
        if bytes.try_reserve_exact(length).is_err() {
            refuse!(cl::CL_OUT_OF_HOST_MEMORY, "no host memory for {length} bytes");
        }
        let target = bytes.as_mut_ptr();
        // SAFETY: the range lies within the memory and its zones, which are held, and `target` has room for it. If the read
        // may still be running, that room is never freed.
        unsafe {
            let read =
                |raw, offset| self.side.run(|at| at.transfer(Direction::ToHost, raw, offset, length, target.cast()));
            let outcome = match self.memory.place {
                _ if length == 0 => Ok(()),
                Place::Host(start) => {
                    target.copy_from_nonoverlapping(at_host(start, range.start), length);
                    Ok(())
                }
                Place::Svm(start) => self.side.run(|at| {
                    enqueue!(at, clEnqueueSVMMemcpy(0, target.cast(), at_host(start, range.start).cast(), length))
                }),
                Place::Buffer { raw, origin, is_readable: true } => {
                    read(raw as Raw, origin.wrapping_add_signed(range.start))
                }
                Place::Buffer { raw, origin, .. } => {
                    let copy = OwnedBuffer::new(self.side.context.raw(), cl::CL_MEM_READ_WRITE, length)?;
                    let offset = origin.wrapping_add_signed(range.start);
                    self.side.run(|at| enqueue!(at, clEnqueueCopyBuffer(raw as Raw, copy.raw(), offset, 0, length)))?;
                    read(copy.raw(), 0)
                }
            };
            if let Err(error) = outcome {
                std::mem::forget(bytes);
                return Err(error);
            }
            bytes.set_len(length);
        }
        Ok(bytes)
    }

    /// Puts the pattern's first byte at the even positions, and its second at the odd ones.
    pub fn fill(&self, range: Range<isize>, pattern: [u8; 2]) -> Result<()> {
        self.require_within(&range);
        let even_start = range.end.min(range.start + (range.start & 1));
        let even_end = even_start.max(range.end & !1);
        self.repeat(range.start..even_start, &pattern[1..])?;
        self.repeat(even_start..even_end, &pattern)?;
        self.repeat(even_end..range.end, &pattern[..1])
    }

    fn repeat(&self, range: Range<isize>, unit: &[u8]) -> Result<()> {
        let (pattern, length) = (unit.as_ptr().cast(), range.len());
        // SAFETY: `fill` has checked the range, and aligned it to the unit, which a driver copies during the call.
        unsafe {
            match (self.memory.place, unit) {
                _ if length == 0 => {}
                (Place::Host(start), &[even, odd]) => {
                    std::slice::from_raw_parts_mut(at_host(start, range.start).cast(), length / 2).fill([even, odd])
                }
                (Place::Host(start), _) => at_host(start, range.start).write_bytes(unit[0], length),
                (Place::Svm(start), _) => self.side.run(|at| {
                    enqueue!(at, clEnqueueSVMMemFill(at_host(start, range.start).cast(), pattern, unit.len(), length))
                })?,
                (Place::Buffer { raw, origin, .. }, _) => self.side.run(|at| {
                    enqueue!(
                        at,
                        clEnqueueFillBuffer(
                            raw as Raw,
                            pattern,
                            unit.len(),
                            origin.wrapping_add_signed(range.start),
                            length
                        )
                    )
                })?,
            }
        }
        Ok(())
    }

    /// Whether nothing has been written to any of it. The search starts where something is most likely.
    pub fn is_blank(&self, area: &Area, likely: usize) -> Result<bool> {
        for start in (likely..self.memory.size).step_by(SCAN_STEP).chain((0..likely).step_by(SCAN_STEP)) {
            if !area.is_blank.load(SeqCst) {
                break;
            }
            let step = signed(&(start..self.memory.size.min(start + SCAN_STEP)));
            if departures(&self.read(step.clone())?, step.start, BLANK).is_some() {
                area.is_blank.store(false, SeqCst);
            }
        }
        Ok(area.is_blank.load(SeqCst))
    }
}
