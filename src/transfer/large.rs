//! The two quick ways for a large blocking buffer transfer: through a mapping, or in a pipeline.

use super::staging::{self, Lease, Staging};
use super::turn::Turn;
use super::{Direction, Span, refresh_mapped_arrays};
use crate::command::{At, Command};
use crate::driver::{OwnedEvent, Raw, cl};
use crate::error::Result;
use crate::handle::{Context, Device, Ref};
use std::ptr::null_mut;
use std::sync::atomic::Ordering::Relaxed;

const SLOTS: usize = 4;
const MIN_CHUNK: usize = 512 << 10;
const MAX_CHUNK: usize = 8 << 20;
/// What a GPU could have moved in the time that the driver's calls for one chunk take.
const CHUNK_COST: usize = 1 << 20;

/// A checked range of a buffer and the host memory of the same length. `buffer` is valid while this lives.
pub struct Job<'j, 'a> {
    pub direction: Direction,
    pub buffer: Raw,
    pub offset: usize,
    pub span: &'j Span<'a>,
}

impl Job<'_, '_> {
    fn map(&self, at: At, address: &mut Raw) -> Result<()> {
        let flags = if self.direction == Direction::ToHost { cl::CL_MAP_READ } else { cl::CL_MAP_WRITE };
        // SAFETY: the range lies within the buffer.
        *address = unsafe {
            create!(clEnqueueMapBuffer(
                at.queue,
                self.buffer,
                cl::CL_FALSE,
                flags,
                self.offset,
                self.span.len(),
                at.count,
                at.waits,
                at.event
            ))
        }?;
        Ok(())
    }

    /// # Safety
    /// `address` must come from `map`, whose event is `mapped`.
    unsafe fn copy_mapped(&self, mapped: &OwnedEvent, address: Raw) -> Result<()> {
        mapped.wait()?;
        refresh_mapped_arrays();
        // SAFETY: the mapping is complete, and as long as the span.
        unsafe { self.span.copy(self.direction, address.cast()) }
    }

    /// # Safety
    /// `address` must come from `map`, and must not be used again.
    unsafe fn unmap(&self, at: At, address: Raw) -> Result<()> {
        // SAFETY: passed on to the caller.
        unsafe { enqueue!(at, clEnqueueUnmapMemObject(self.buffer, address)) }
    }

    /// Maps, copies and unmaps on a queue whose order does not matter.
    pub fn through_mapping(&self, at: At) -> Result<()> {
        let mut address = null_mut();
        let mapped = at.with_event(|at| self.map(at, &mut address))?;
        // SAFETY: the address and the event are this mapping's.
        unsafe {
            let copied = self.copy_mapped(&mapped, address);
            copied.and(At::bare(at.queue).with_event(|at| self.unmap(at, address)).and_then(|unmapped| unmapped.wait()))
        }
    }

    /// One copy, for a device whose memory is the host's. False if the plain path must be taken.
    pub fn mapped(&self, command: &Command) -> Result<bool> {
        let (queue, context) = (&command.queue, &command.queue.context);
        if !queue.is_in_order() {
            return self.through_mapping(command.at()).map(|()| true);
        }
        let mut address = null_mut();
        let Some((turn, mapped)) = Turn::take(queue, command.at(), |at| self.map(at, &mut address))? else {
            return Ok(false);
        };
        // SAFETY: the address and the event are this mapping's.
        let copied = unsafe { self.copy_mapped(&mapped, address) };
        let unmapping = turn.conclude(|is_free| {
            let on = if is_free { queue.raw() } else { context.staging.queue(context, &queue.device)? };
            // The queue's order covers the unmap, unless another queue might look at what was written.
            let must_wait = !is_free || self.direction == Direction::FromHost && context.queues_made.load(Relaxed) > 1;
            // SAFETY: the address is this mapping's.
            let unmap = |at| unsafe { self.unmap(at, address) };
            if must_wait { At::bare(on).with_event(unmap).map(Some) } else { unmap(At::bare(on)).map(|()| None) }
        });
        copied.and(unmapping.and_then(|event| event.map_or(Ok(()), |event| event.wait()))).map(|()| true)
    }

    /// The memory for a pipeline, and the size of its chunks. Memory with an address is staged only
    /// through the context's own, since the driver does better than a pageable copy.
    pub fn lease<'c>(&self, context: &'c Ref<Context>, device: &Ref<Device>) -> Result<Option<(Lease<'c>, usize)>> {
        let length = self.span.len();
        // Each chunk costs calls, and the first or last one overlaps with nothing. The root balances the two.
        let (least, best) = if staging::is_forced() {
            (1, length / (4 * SLOTS))
        } else {
            (MIN_CHUNK, (length / CHUNK_COST).isqrt() * CHUNK_COST)
        };
        let chunk = best.clamp(least, MAX_CHUNK);
        let within_budget = chunk.min(staging::budget() / SLOTS);
        if within_budget >= least
            && let Some(lease) = Staging::lease(context, device, length.min(SLOTS * within_budget))
        {
            return Ok(Some((lease, within_budget)));
        }
        self.span.address().is_none().then(|| Ok((Lease::temporary(length.min(SLOTS * chunk))?, chunk))).transpose()
    }

    /// Overlaps the host's copies with the device's. False if the plain path must be taken.
    pub fn pipelined(&self, command: &Command) -> Result<bool> {
        let (queue, context) = (&command.queue, &command.queue.context);
        // An earlier command may still be using memory with an address, and only an in-order queue tells when.
        if !queue.is_in_order() && self.span.address().is_some() {
            return Ok(false);
        }
        let Some(lease) = self.lease(context, &queue.device)? else { return Ok(false) };
        if !queue.is_in_order() {
            return self.pipeline(command.at(), lease).map(|()| true);
        }
        let side = context.staging.queue(context, &queue.device)?;
        // SAFETY: a marker has only the arguments in `at`.
        let marker = |at: At| unsafe { enqueue!(at, clEnqueueMarkerWithWaitList()) };
        let Some((_turn, reached)) = Turn::take(queue, command.at(), marker)? else { return Ok(false) };
        reached.wait()?;
        refresh_mapped_arrays();
        self.pipeline(At::bare(side), lease).map(|()| true)
    }

    pub fn pipeline(&self, at: At, (mut lease, chunk): (Lease, usize)) -> Result<()> {
        let mut ring = Ring { job: self, at, memory: lease.address(), chunk, moving: Default::default() };
        let chunks = self.span.len().div_ceil(chunk);
        for index in 0..chunks + SLOTS {
            if let Some(earlier) = index.checked_sub(SLOTS) {
                ring.finish(earlier)?;
            }
            if index < chunks {
                ring.start(index)?;
            }
        }
        Ok(())
    }
}

/// `SLOTS` chunks of staging memory, each with the command that is using it.
struct Ring<'r, 'j, 'a> {
    job: &'r Job<'j, 'a>,
    at: At,
    memory: *mut u8,
    chunk: usize,
    moving: [Option<OwnedEvent>; SLOTS],
}

impl<'a> Ring<'_, '_, 'a> {
    fn place(&self, index: usize) -> (Span<'a>, *mut u8) {
        let (span, start) = (self.job.span, index * self.chunk);
        (
            span.part(start, self.chunk.min(span.len() - start)).bulk(true),
            self.memory.wrapping_add(index % SLOTS * self.chunk),
        )
    }

    fn start(&mut self, index: usize) -> Result<()> {
        let Job { direction, buffer, offset, .. } = *self.job;
        let ((part, slot), offset) = (self.place(index), offset + index * self.chunk);
        // SAFETY: the slot is free, holds a chunk, and is left alone until the event has ended.
        unsafe {
            if direction == Direction::FromHost {
                part.copy(direction, slot)?;
            }
            let event = self.at.with_event(|at| {
                super::route::enqueue_linear(at, direction, buffer, false, offset, part.len(), slot.cast())
            })?;
            self.moving[index % SLOTS] = Some(event);
            call!(clFlush(self.at.queue))
        }
    }

    fn finish(&mut self, index: usize) -> Result<()> {
        let slot = &mut self.moving[index % SLOTS];
        slot.as_ref().expect("the chunk was started").wait()?;
        *slot = None;
        if self.job.direction == Direction::ToHost {
            let (part, slot) = self.place(index);
            // SAFETY: the device has filled the slot.
            unsafe { part.copy(Direction::ToHost, slot) }?;
        }
        Ok(())
    }
}

impl Drop for Ring<'_, '_, '_> {
    /// After a failure, the memory must not be given back while the device still uses it.
    fn drop(&mut self) {
        for event in self.moving.iter().flatten() {
            let _ = event.wait();
        }
    }
}
