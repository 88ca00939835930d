//! What a launch changed, by comparing memory with a copy from before it.

use super::contents::{Contents, signed};
use super::footprint::MOST_RANGES;
use std::ops::Range;

/// Equal blocks are passed over at the speed of `memcmp`.
const BLOCK: usize = 256;

pub struct Snapshot {
    pub range: Range<usize>,
    bytes: Vec<u8>,
}

impl Snapshot {
    pub fn take(contents: &Contents, range: Range<usize>) -> Option<Self> {
        contents.read(signed(&range)).ok().map(|bytes| Self { range, bytes })
    }

    /// The first and the last byte that have changed.
    pub fn extremes(&self, contents: &Contents) -> Option<[usize; 2]> {
        let now = contents.read(signed(&self.range)).ok().filter(|now| *now != self.bytes)?;
        let mut places = (0..now.len()).filter(|&index| now[index] != self.bytes[index]);
        let first = places.next()?;
        Some([first, places.next_back().unwrap_or(first)].map(|index| self.range.start + index))
    }

    /// The runs of scalars of `unit` bytes that have changed, or a sample of them from all over the range.
    pub fn runs(&self, contents: &Contents, unit: usize) -> Option<Vec<Range<usize>>> {
        let (now, length) = (contents.read(signed(&self.range)).ok()?, self.bytes.len());
        let is_same =
            |at: usize, count: usize| now[at..length.min(at + count)] == self.bytes[at..length.min(at + count)];
        let is_changed = |at: usize| (at..length.min(at + unit)).any(|index| now[index] != self.bytes[index]);
        let stride = length.div_ceil(MOST_RANGES / 2).next_multiple_of(unit);
        let (mut runs, mut at) = (Vec::new(), 0);
        while at < length {
            if at.is_multiple_of(BLOCK) && is_same(at, BLOCK) {
                at += BLOCK;
            } else if is_changed(at) {
                let end = (at..length).step_by(unit).find(|&at| !is_changed(at)).unwrap_or(length);
                runs.push(self.range.start + at..self.range.start + end);
                at = if runs.len() < MOST_RANGES / 2 { end } else { end.next_multiple_of(stride) };
            } else {
                at += unit;
            }
        }
        Some(runs)
    }
}
