//! Overflow-safe arithmetic on byte ranges and boxes. It depends on nothing else in the crate.

use std::ops::Range;

/// The `length` bytes at `offset + start`, if they lie within `capacity` bytes.
pub fn within(offset: i64, start: usize, length: usize, capacity: usize) -> Option<Range<usize>> {
    let first = usize::try_from(i128::from(offset) + start as i128).ok()?;
    let end = first.checked_add(length)?;
    (end <= capacity).then_some(first..end)
}

pub fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start.max(b.start) < a.end.min(b.end)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LayoutFault {
    Empty,
    RowPitch { given: usize, needed: usize },
    SlicePitch { given: usize, needed: usize },
    Overflow,
}

/// Where the rows of a box lie in linear memory. Every position in it fits a `usize`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    start: usize,
    extent: usize,
    region: [usize; 3],
    row_pitch: usize,
    slice_pitch: usize,
}

impl Layout {
    /// `origin` and `region` count bytes, rows and slices. A pitch of 0 means tightly packed.
    pub fn new(
        origin: [usize; 3],
        region: [usize; 3],
        row_pitch: usize,
        slice_pitch: usize,
    ) -> Result<Self, LayoutFault> {
        if region.contains(&0) {
            return Err(LayoutFault::Empty);
        }
        let row_pitch = if row_pitch == 0 { region[0] } else { row_pitch };
        if row_pitch < region[0] {
            return Err(LayoutFault::RowPitch { given: row_pitch, needed: region[0] });
        }
        let slice = row_pitch.checked_mul(region[1]).ok_or(LayoutFault::Overflow)?;
        let slice_pitch = if slice_pitch == 0 { slice } else { slice_pitch };
        if slice_pitch < slice {
            return Err(LayoutFault::SlicePitch { given: slice_pitch, needed: slice });
        }
        let position =
            |[x, y, z]: [usize; 3]| z.checked_mul(slice_pitch)?.checked_add(y.checked_mul(row_pitch)?)?.checked_add(x);
        match (position(origin), position([region[0], region[1] - 1, region[2] - 1])) {
            (Some(start), Some(extent)) if start.checked_add(extent).is_some() => {
                Ok(Self { start, extent, region, row_pitch, slice_pitch })
            }
            _ => Err(LayoutFault::Overflow),
        }
    }

    /// One row of `length` bytes at position 0.
    pub fn linear(length: usize) -> Self {
        Self { start: 0, extent: length, region: [length, 1, 1], row_pitch: length, slice_pitch: length }
    }

    /// The position of the first byte.
    pub fn start(&self) -> usize {
        self.start
    }

    /// The distance from the first byte to just past the last, gaps included.
    pub fn extent(&self) -> usize {
        self.extent
    }

    /// The bytes of the box itself, without gaps.
    pub fn packed_size(&self) -> usize {
        self.region.iter().product()
    }

    pub fn row_size(&self) -> usize {
        self.region[0]
    }

    pub fn row_pitch(&self) -> usize {
        self.row_pitch
    }

    pub fn slice_pitch(&self) -> usize {
        self.slice_pitch
    }

    /// The same box at position 0 without gaps.
    pub fn packed(&self) -> Self {
        let [width, height, _] = self.region;
        Self {
            start: 0,
            extent: self.packed_size(),
            region: self.region,
            row_pitch: width,
            slice_pitch: width * height,
        }
    }

    /// Each row's distance from the first byte.
    pub fn rows(&self) -> impl Iterator<Item = usize> + use<> {
        let Self { region: [_, height, depth], row_pitch, slice_pitch, .. } = *self;
        (0..depth).flat_map(move |z| (0..height).map(move |y| z * slice_pitch + y * row_pitch))
    }
}
