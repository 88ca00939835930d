//! The memory that a command touches, and whether two commands' touches collide.

use super::area::Part;
use super::finding::Stack;
use super::pieces::{Pieces, intersection};
use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
}

#[derive(Clone)]
pub struct Touch {
    pub area: u64,
    pub access: Access,
    /// A launch was given these bytes, and which of them it touched is not known.
    pub is_guess: bool,
    /// In the memory's owner.
    pub pieces: Pieces,
    /// Where the object that the command named starts in its owner.
    pub origin: usize,
    pub noun: &'static str,
    pub argument: Option<usize>,
    pub made: Option<Stack>,
}

impl Touch {
    pub fn new(part: &Part, access: Access, pieces: Pieces) -> Self {
        let noun = if part.is_image { "an image" } else { "a buffer" };
        Self {
            area: part.area.id(),
            access,
            is_guess: false,
            pieces,
            origin: part.range.start,
            noun,
            argument: None,
            made: part.made.clone(),
        }
    }

    pub fn verb(&self) -> &'static str {
        match (self.access, self.is_guess) {
            (Access::Read, false) => "reads",
            (Access::Read, true) => "may read",
            (Access::Write, false) => "writes",
            (Access::Write, true) => "may write",
        }
    }

    /// A launch may keep to one part of a buffer while another is in use, as with a halo or two halves in turn.
    fn is_mostly_covered_by(&self, other: &Self) -> bool {
        let shared =
            self.pieces.span().zip(other.pieces.span()).map_or(0, |(mine, theirs)| intersection(&mine, &theirs).len());
        4 * shared.min(other.pieces.bytes) >= 3 * self.pieces.bytes
    }

    /// Some bytes that both touch, if one of them writes.
    pub fn collision(&self, other: &Self) -> Option<Range<usize>> {
        let is_unlikely = |one: &Self, another| one.is_guess && !one.is_mostly_covered_by(another);
        let is_read_only = self.access == Access::Read && other.access == Access::Read;
        if self.area != other.area || is_read_only || is_unlikely(self, other) || is_unlikely(other, self) {
            return None;
        }
        self.pieces.first_overlap(&other.pieces)
    }
}
