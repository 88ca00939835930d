//! What a launch changed, by comparing memory with a copy from before it.

use super::contents::{Contents, signed};
use super::pieces::{MOST_RANGES, Pieces};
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

    /// The runs of scalars of `unit` bytes that have changed, each from its first changed byte to its last.
    pub fn runs(&self, contents: &Contents, unit: usize) -> Option<Pieces> {
        let (now, length) = (contents.read(signed(&self.range)).ok()?, self.bytes.len());
        let differs = |index: &usize| now[*index] != self.bytes[*index];
        let is_changed = |at: usize| (at..length.min(at + unit)).any(|index| differs(&index));
        let stride = length.div_ceil(MOST_RANGES / 2);
        let (mut runs, mut at, mut next_sample) = (Pieces::default(), 0, 0);
        while at < length {
            let block = at..length.min(at + BLOCK);
            if at.is_multiple_of(BLOCK) && now[block.clone()] == self.bytes[block] {
                at += BLOCK;
            } else if is_changed(at) {
                let end = (at..length).step_by(unit).find(|&at| !is_changed(at)).unwrap_or(length);
                runs.bytes += end - at;
                if runs.ranges.len() < MOST_RANGES / 2 || end > next_sample {
                    let (first, last) = ((at..end).find(differs)?, (at..end).rfind(differs)?);
                    runs.ranges.push(self.range.start + first..self.range.start + last + 1);
                    next_sample = end.next_multiple_of(stride);
                }
                at = end;
            } else {
                at += unit;
            }
        }
        Some(runs)
    }
}
