//! The bytes that a command names.

use super::area::Part;
use super::pieces::Pieces;
use crate::check::ImageBox;
use crate::driver::Raw;
use crate::handle::{Mem, Queue, Ref, Shared, Token};
use crate::range::Layout;

/// What a command touches, in the memory's owner.
pub struct Region(pub(super) Part, pub(super) Pieces);

impl Region {
    fn new(part: Part, layout: &Layout) -> Self {
        let pieces = Pieces::rows(part.range.start, layout);
        Self(part, pieces)
    }

    pub fn of_rows(buffer: Token, layout: &Layout) -> Option<Self> {
        Some(Self::new(Part::of_mem(&Ref::find(buffer)?)?, layout))
    }

    pub fn of_bytes(buffer: &Ref<Mem>, offset: usize, length: usize) -> Option<Self> {
        Some(Self::new(Part::of_mem(buffer)?, &Layout::new([offset, 0, 0], [length, 1, 1], 0, 0).ok()?))
    }

    pub fn of_pixels(pixels: &ImageBox) -> Option<Self> {
        let ([x, y, z, _], [width, height, depth], pixel) = (pixels.origin, pixels.region, pixels.image.pixel_size);
        let row = pixels.image.bounds[0] * pixel;
        let layout = Layout::new([x * pixel, y, z], [width * pixel, height, depth], row, row * pixels.image.bounds[1]);
        Some(Self::new(Part::of_mem(&pixels.mem)?, &layout.ok()?))
    }

    pub fn of_shared(queue: &Queue, address: Raw, length: usize) -> Option<Self> {
        let block = Ref::<Shared>::cast(queue.context.regions.owner_of(address)?)?;
        let offset = address as usize - block.address;
        let layout = Layout::new([offset, 0, 0], [length.min(block.size - offset), 1, 1], 0, 0);
        Some(Self::new(Part::of_block(&block), &layout.ok()?))
    }
}
