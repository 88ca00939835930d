//! Enqueues on bare handles.

use super::{OwnedEvent, Raw};
use crate::error::Result;
use std::ptr::{null, null_mut};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    FromHost,
    ToHost,
}

impl Direction {
    /// The source and the target.
    pub fn order<T>(self, host_side: T, device_side: T) -> (T, T) {
        if self == Self::FromHost { (host_side, device_side) } else { (device_side, host_side) }
    }
}

/// The arguments that all enqueues have. They are valid during the call that is given them.
#[derive(Clone, Copy)]
pub struct At {
    pub queue: Raw,
    pub count: u32,
    pub waits: *const Raw,
    pub event: *mut Raw,
    /// For the functions that have such a parameter.
    pub blocks: bool,
}

impl At {
    /// On `queue`, with no wait list and no event.
    #[inline]
    pub fn bare(queue: Raw) -> Self {
        Self { queue, count: 0, waits: null(), event: null_mut(), blocks: false }
    }

    /// With this wait list instead, which must outlive the result.
    pub fn after(self, waits: &[Raw]) -> Self {
        Self { count: waits.len() as u32, waits: super::array_or_null(waits), ..self }
    }

    /// Runs `enqueue`, which must pass on the `event` that it is given, and takes that event.
    #[inline]
    pub fn with_event(self, enqueue: impl FnOnce(Self) -> Result<()>) -> Result<OwnedEvent> {
        // SAFETY: an enqueue that succeeds stores a new event; a missing one is refused.
        unsafe { OwnedEvent::from_enqueue(|event| enqueue(Self { event, ..self })) }
    }

    /// Reads or writes a range of a buffer.
    ///
    /// # Safety
    /// The range must lie within the valid `buffer`, and `host` must have `length` bytes until the command ends.
    #[inline]
    pub unsafe fn transfer(
        self,
        direction: Direction,
        buffer: Raw,
        offset: usize,
        length: usize,
        host: Raw,
    ) -> Result<()> {
        let blocks = self.blocks.into();
        // SAFETY: passed on to the caller.
        unsafe {
            match direction {
                Direction::ToHost => enqueue!(self, clEnqueueReadBuffer(buffer, blocks, offset, length, host)),
                Direction::FromHost => enqueue!(self, clEnqueueWriteBuffer(buffer, blocks, offset, length, host)),
            }
        }
    }
}
