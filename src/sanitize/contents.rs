//! Reads and fills the bytes of a buffer or block and of its guard zones, wherever they are.
//!
//! Positions count from the object's first byte, so those in the zone before it are negative.

use super::area::Area;
use super::side::Side;
use crate::driver::{Direction, OwnedBuffer, Raw, cl};
use crate::error::Result;
use crate::handle::{Flavor, Mem, Pinned, Shape, Shared, Token};
use crate::host::{Housing, Reservation, ZONE};
use std::ops::Range;
use std::sync::atomic::Ordering::SeqCst;

/// A NaN as `half`, `float` and `double`.
pub const BLANK: [u8; 2] = [0xFA, 0x7F];
const SCAN_STEP: usize = 1 << 20;

#[derive(Clone, Copy)]
enum Place {
    Host(*mut u8),
    Svm(*mut u8),
    Buffer { raw: Raw, origin: usize, is_readable: bool },
}

pub struct Contents<'s> {
    pub object: Pinned,
    side: Side<'s>,
    place: Place,
    pub size: usize,
    zones: [usize; 2],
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

fn housing_of(object: &Pinned) -> Option<&Housing> {
    match object.state::<Mem>() {
        Some(mem) => mem.backing.as_ref()?.housing(),
        None => object.state::<Shared>()?.housing.as_deref(),
    }
}

pub fn guard_of(object: &Pinned) -> Option<&Reservation> {
    housing_of(object)?.guard()
}

impl<'s> Contents<'s> {
    /// `None` for an object that was released, and for one whose bytes the checks do not look at.
    pub fn of(owner: Token, side: Side<'s>) -> Option<Self> {
        let (object, is_on_host) = (Pinned::resolve(owner)?, side.context.is_on_host());
        let own_zones = housing_of(&object).map_or([0; 2], Housing::zones);
        let (place, size, zones) = if let Some(block) = object.state::<Shared>() {
            let place = match block.flavor {
                Flavor::Svm | Flavor::Unified if is_on_host => Place::Host,
                Flavor::Svm => Place::Svm,
                _ => return None,
            };
            let zones = if block.housing.is_some() { own_zones } else { [block.padding; 2] };
            (place(block.address as *mut u8), block.size, zones)
        } else {
            let mem = object.state::<Mem>().filter(|mem| matches!(mem.shape, Shape::Buffer) && !mem.is_from_gl)?;
            let is_readable = mem.flags & (cl::CL_MEM_HOST_NO_ACCESS | cl::CL_MEM_HOST_WRITE_ONLY) == 0;
            match (&mem.padded, &mem.backing) {
                (Some(padded), _) => {
                    (Place::Buffer { raw: padded.raw(), origin: ZONE, is_readable }, mem.size, [ZONE; 2])
                }
                (None, Some(backing)) if is_on_host => (Place::Host(backing.address().cast()), mem.size, own_zones),
                (None, _) => (Place::Buffer { raw: object.raw(), origin: 0, is_readable }, mem.size, [0; 2]),
            }
        };
        Some(Self { object, side, place, size, zones })
    }

    pub fn guard(&self) -> Option<&Reservation> {
        guard_of(&self.object)
    }

    /// The zone before and the zone after.
    pub fn zones(&self) -> [Range<isize>; 2] {
        [-(self.zones[0] as isize)..0, signed(&(self.size..self.size + self.zones[1]))]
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
        // SAFETY: the range lies within the pinned object and its zones, and `target` has room for it. If the read
        // may still be running, that room is never freed.
        unsafe {
            let read =
                |raw, offset| self.side.run(|at| at.transfer(Direction::ToHost, raw, offset, length, target.cast()));
            let outcome = match self.place {
                _ if length == 0 => Ok(()),
                Place::Host(start) => {
                    target.copy_from_nonoverlapping(start.offset(range.start), length);
                    Ok(())
                }
                Place::Svm(start) => self.side.run(|at| {
                    enqueue!(
                        at,
                        clEnqueueSVMMemcpy(0, target.cast(), start.wrapping_offset(range.start).cast(), length)
                    )
                }),
                Place::Buffer { raw, origin, is_readable: true } => read(raw, origin.wrapping_add_signed(range.start)),
                Place::Buffer { raw, origin, .. } => {
                    let copy = OwnedBuffer::new(self.side.context.raw(), cl::CL_MEM_READ_WRITE, length)?;
                    let offset = origin.wrapping_add_signed(range.start);
                    self.side.run(|at| enqueue!(at, clEnqueueCopyBuffer(raw, copy.raw(), offset, 0, length)))?;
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
            match (self.place, unit) {
                _ if length == 0 => {}
                (Place::Host(start), &[even, odd]) => {
                    std::slice::from_raw_parts_mut(start.offset(range.start).cast(), length / 2).fill([even, odd])
                }
                (Place::Host(start), _) => start.offset(range.start).write_bytes(unit[0], length),
                (Place::Svm(start), _) => self.side.run(|at| {
                    enqueue!(
                        at,
                        clEnqueueSVMMemFill(start.wrapping_offset(range.start).cast(), pattern, unit.len(), length)
                    )
                })?,
                (Place::Buffer { raw, origin, .. }, _) => self.side.run(|at| {
                    enqueue!(
                        at,
                        clEnqueueFillBuffer(raw, pattern, unit.len(), origin.wrapping_add_signed(range.start), length)
                    )
                })?,
            }
        }
        Ok(())
    }

    /// Whether nothing has been written to any of it. The search starts where something is most likely.
    pub fn is_blank(&self, area: &Area, likely: usize) -> Result<bool> {
        for start in (likely..self.size).step_by(SCAN_STEP).chain((0..likely).step_by(SCAN_STEP)) {
            if !area.is_blank.load(SeqCst) {
                break;
            }
            let step = signed(&(start..self.size.min(start + SCAN_STEP)));
            if departures(&self.read(step.clone())?, step.start, BLANK).is_some() {
                area.is_blank.store(false, SeqCst);
            }
        }
        Ok(area.is_blank.load(SeqCst))
    }
}
