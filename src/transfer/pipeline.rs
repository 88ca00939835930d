//! Moves host memory to or from a buffer of Ochre's own in chunks, so that the host's copies overlap the device's.

use crate::driver::{At, Direction, OwnedEvent, OwnedQueue, Raw};
use crate::error::Result;
use crate::host::Bytes;
use crate::host::staging::{self, Area, Lease, Stage};
use std::sync::Arc;

const SLOTS: usize = 4;
const MIN_CHUNK: usize = 512 << 10;
const MAX_CHUNK: usize = 8 << 20;
/// What a GPU could have moved in the time that the driver's calls for one chunk take.
const CHUNK_COST: usize = 1 << 20;
/// Forced chunks may be tiny, but a small budget must not make a command of each byte.
const MAX_FORCED_CHUNKS: usize = 256;

/// `SLOTS` chunks of staging memory, each with the command that is using it.
pub struct Pipeline<'p, 'a> {
    direction: Direction,
    span: &'p Bytes<'a>,
    queue: Arc<OwnedQueue>,
    memory: Lease<'p, Area>,
    chunk: usize,
    moving: [Option<OwnedEvent>; SLOTS],
}

impl<'p, 'a> Pipeline<'p, 'a> {
    /// `None` for memory with an address when there is no page-locked memory, since the driver does
    /// better than a pageable copy.
    pub fn new(stage: Stage<'p>, direction: Direction, span: &'p Bytes<'a>) -> Result<Option<Self>> {
        let length = span.len();
        // Each chunk costs calls, and the first or last one overlaps with nothing. The root balances the two.
        let (least, best) = if staging::is_forced() {
            (length.div_ceil(MAX_FORCED_CHUNKS).max(1), length / (4 * SLOTS))
        } else {
            (MIN_CHUNK, (length / CHUNK_COST).isqrt() * CHUNK_COST)
        };
        let chunk = best.min(MAX_CHUNK).min(staging::budget() / SLOTS).max(least);
        let size = length.min(SLOTS * chunk);
        let memory = if span.address().is_some() { stage.own_area(size) } else { Some(stage.area(size)?) };
        let Some(memory) = memory else { return Ok(None) };
        Ok(Some(Self { direction, span, queue: stage.queue()?, memory, chunk, moving: Default::default() }))
    }

    /// # Safety
    /// `buffer` must be valid, at least as long as the span, and in use by nothing else.
    pub unsafe fn run(mut self, buffer: Raw) -> Result<()> {
        let chunks = self.span.len().div_ceil(self.chunk);
        for index in 0..chunks + SLOTS {
            if let Some(earlier) = index.checked_sub(SLOTS) {
                self.finish(earlier)?;
            }
            if index < chunks {
                // SAFETY: passed on to the caller.
                unsafe { self.start(index, buffer) }?;
            }
        }
        Ok(())
    }

    /// A chunk's part of the span, and its slot.
    fn place(&self, index: usize) -> (Bytes<'a>, *mut u8) {
        let start = index * self.chunk;
        let part = self.span.part(start, self.chunk.min(self.span.len() - start)).bulk(true);
        (part, self.memory.address().wrapping_add(index % SLOTS * self.chunk))
    }

    /// # Safety
    /// As for `run`.
    unsafe fn start(&mut self, index: usize, buffer: Raw) -> Result<()> {
        let ((part, slot), direction, offset) = (self.place(index), self.direction, index * self.chunk);
        // SAFETY: the slot is free, holds a chunk, and is left alone until the event has ended.
        unsafe {
            if direction == Direction::FromHost {
                part.copy(direction, slot)?;
            }
            let transfer = |at: At| at.transfer(direction, buffer, offset, part.len(), slot.cast());
            self.moving[index % SLOTS] = Some(At::bare(self.queue.raw()).with_event(transfer)?);
            call!(clFlush(self.queue.raw()))
        }
    }

    fn finish(&mut self, index: usize) -> Result<()> {
        let slot = &mut self.moving[index % SLOTS];
        slot.as_ref().expect("the chunk was started").wait()?;
        *slot = None;
        if self.direction == Direction::ToHost {
            let (part, slot) = self.place(index);
            // SAFETY: the device has filled the slot.
            unsafe { part.copy(Direction::ToHost, slot) }?;
        }
        Ok(())
    }
}

impl Drop for Pipeline<'_, '_> {
    /// After a failure, the memory must not be given back while the device still uses it.
    fn drop(&mut self) {
        for event in self.moving.iter().flatten() {
            let _ = event.wait();
        }
    }
}
