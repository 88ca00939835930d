//! Queues and buffers that Ochre makes for itself. There is no one to tell when their release fails.

use super::Raw;
use crate::error::Result;
use std::ptr::null_mut;

/// An in-order queue.
pub struct OwnedQueue(usize);

impl OwnedQueue {
    /// # Safety
    /// Both handles must be valid.
    pub unsafe fn new(context: Raw, device: Raw) -> Result<Self> {
        // SAFETY: passed on to the caller.
        unsafe { create!(clCreateCommandQueue(context, device, 0)) }.map(|queue| Self(queue as usize))
    }

    pub fn raw(&self) -> Raw {
        self.0 as Raw
    }
}

impl Drop for OwnedQueue {
    fn drop(&mut self) {
        // SAFETY: the reference is ours.
        let _ = unsafe { call!(clReleaseCommandQueue(self.raw())) };
    }
}

pub struct OwnedBuffer(usize);

impl OwnedBuffer {
    /// # Safety
    /// `context` must be valid.
    pub unsafe fn new(context: Raw, flags: u64, size: usize) -> Result<Self> {
        // SAFETY: passed on to the caller.
        unsafe { Self::over(context, flags, size, null_mut()) }
    }

    /// # Safety
    /// `context` must be valid, and `host` what `flags` ask for, for as long as the driver has the buffer.
    pub unsafe fn over(context: Raw, flags: u64, size: usize, host: Raw) -> Result<Self> {
        // SAFETY: passed on to the caller.
        unsafe { create!(clCreateBuffer(context, flags, size, host)) }.map(|buffer| Self(buffer as usize))
    }

    pub fn raw(&self) -> Raw {
        self.0 as Raw
    }
}

impl Drop for OwnedBuffer {
    fn drop(&mut self) {
        // SAFETY: the reference is ours.
        let _ = unsafe { call!(clReleaseMemObject(self.raw())) };
    }
}
