//! The memory that a command touches, and whether two commands' touches collide.

use super::area::Part;
use super::finding::Stack;
use crate::range::{self, Layout};
use std::ops::Range;

/// Of a touch in more pieces, a sample is kept. That can hide a collision, but never makes one up.
pub const MOST_RANGES: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
    /// A launch was given the range and did not change it, so it probably read some of it.
    Given,
}

#[derive(Clone)]
pub struct Touch {
    pub area: u64,
    pub access: Access,
    /// In the memory's owner; in order, apart and not empty.
    pub ranges: Vec<Range<usize>>,
    /// Where the object that the command named starts in its owner.
    pub origin: usize,
    pub noun: &'static str,
    pub argument: Option<usize>,
    pub made: Option<Stack>,
}

pub fn rows(part: &Part, layout: &Layout) -> Vec<Range<usize>> {
    let start = part.range.start + layout.start();
    if layout.extent() == layout.packed_size() {
        return std::iter::once(start..start + layout.extent()).filter(|range| !range.is_empty()).collect();
    }
    let step = (layout.packed_size() / layout.row_size()).div_ceil(MOST_RANGES);
    layout.rows().step_by(step).map(|row| start + row..start + row + layout.row_size()).collect()
}

fn intersection(one: &Range<usize>, other: &Range<usize>) -> Range<usize> {
    one.start.max(other.start)..one.end.min(other.end)
}

impl Touch {
    pub fn new(part: &Part, access: Access, ranges: Vec<Range<usize>>) -> Self {
        let noun = if part.is_image { "an image" } else { "a buffer" };
        Self {
            area: part.area.id(),
            access,
            ranges,
            origin: part.range.start,
            noun,
            argument: None,
            made: part.made.clone(),
        }
    }

    fn span(&self) -> Option<Range<usize>> {
        Some(self.ranges.first()?.start..self.ranges.last()?.end)
    }

    /// Some bytes that both touch, if one of them writes.
    pub fn collision(&self, other: &Self) -> Option<Range<usize>> {
        if self.area != other.area || self.access != Access::Write && other.access != Access::Write {
            return None;
        }
        // A launch may keep to one part of a buffer while another part is written, as with two halves used in turn.
        if let Some(given) = [self, other].into_iter().find(|touch| touch.access == Access::Given)
            && intersection(&self.span()?, &other.span()?).len() < given.span()?.len().div_ceil(4) * 3
        {
            return None;
        }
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
