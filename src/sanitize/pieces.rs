//! A set of bytes, as ranges.

use crate::range::{self, Layout};
use std::ops::Range;

/// Of a set in more ranges, a sample is kept. That can hide an overlap, but never makes one up.
pub const MOST_RANGES: usize = 256;

#[derive(Clone, Default)]
pub struct Pieces {
    /// In order, apart and not empty.
    pub ranges: Vec<Range<usize>>,
    /// Of the whole set.
    pub bytes: usize,
}

pub fn intersection(one: &Range<usize>, other: &Range<usize>) -> Range<usize> {
    one.start.max(other.start)..one.end.min(other.end)
}

impl Pieces {
    pub fn whole(range: Range<usize>) -> Self {
        Self { bytes: range.len(), ranges: Vec::from_iter(Some(range).filter(|range| !range.is_empty())) }
    }

    pub fn rows(origin: usize, layout: &Layout) -> Self {
        let (start, bytes) = (origin + layout.start(), layout.packed_size());
        if layout.extent() == bytes {
            return Self::whole(start..start + bytes);
        }
        let sample = layout.rows().step_by((bytes / layout.row_size()).div_ceil(MOST_RANGES));
        Self { ranges: sample.map(|row| start + row..start + row + layout.row_size()).collect(), bytes }
    }

    pub fn span(&self) -> Option<Range<usize>> {
        Some(self.ranges.first()?.start..self.ranges.last()?.end)
    }

    pub fn first_overlap(&self, other: &Self) -> Option<Range<usize>> {
        let (mut mine, mut theirs) = (&self.ranges[..], &other.ranges[..]);
        loop {
            match (mine.first()?, theirs.first()?) {
                (one, another) if range::overlap(one, another) => return Some(intersection(one, another)),
                (one, another) if one.end <= another.start => mine = &mine[1..],
                _ => theirs = &theirs[1..],
            }
        }
    }
}
