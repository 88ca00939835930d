//! Events that Ochre holds for itself.

use super::{Info, Raw, Subject, cl};
use crate::error::{Error, Result};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

static SPARES_FAILED: AtomicBool = AtomicBool::new(false);

/// One reference to a driver's event.
pub struct OwnedEvent(usize);

impl OwnedEvent {
    /// From now on, the event of a failed command is never released. PoCL 3.1 leaves it in the lists
    /// of whatever else the command waited for, and follows them when that ends.
    pub fn spare_failed() {
        SPARES_FAILED.store(true, SeqCst);
    }

    /// Runs an enqueue that fills in an event.
    ///
    /// # Safety
    /// When `enqueue` succeeds, it must have stored an event with a reference for the caller.
    pub unsafe fn from_enqueue(enqueue: impl FnOnce(*mut Raw) -> Result<()>) -> Result<Self> {
        let mut event = std::ptr::null_mut();
        enqueue(&mut event)?;
        super::created(event, cl::CL_SUCCESS).map(|event| Self(event as usize))
    }

    pub fn raw(&self) -> Raw {
        self.0 as Raw
    }

    /// Hands the reference over to the caller.
    pub fn into_raw(self) -> Raw {
        std::mem::ManuallyDrop::new(self).raw()
    }

    /// # Safety
    /// `event` must be valid.
    pub unsafe fn retain(event: Raw) -> Result<Self> {
        // SAFETY: passed on to the caller.
        unsafe { call!(clRetainEvent(event)) }.map(|()| Self(event as usize))
    }

    /// A reference to an event, unless it has ended. One to a failed event might never be released.
    ///
    /// # Safety
    /// `event` must be valid.
    pub unsafe fn retain_if_open(event: Raw) -> Option<Self> {
        let borrowed = std::mem::ManuallyDrop::new(Self(event as usize));
        if borrowed.has_ended() { None } else { borrowed.try_clone().ok() }
    }

    pub fn try_clone(&self) -> Result<Self> {
        // SAFETY: this reference keeps the event valid.
        unsafe { Self::retain(self.raw()) }
    }

    pub fn status(&self) -> Result<i32> {
        // SAFETY: this reference keeps the event valid.
        unsafe { Info::new(Subject::Event(self.raw())) }.value(cl::CL_EVENT_COMMAND_EXECUTION_STATUS)
    }

    /// Whether the command is known to have completed or failed.
    pub fn has_ended(&self) -> bool {
        self.status().is_ok_and(|status| status <= cl::CL_COMPLETE)
    }

    /// Fails if the command did. PoCL reports success for a wait that ended in a failure.
    pub fn outcome(&self) -> Result<()> {
        if self.status()? < cl::CL_COMPLETE {
            return Err(Error::driver(cl::CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST));
        }
        Ok(())
    }

    /// Fails a user event, unless it has a status already.
    pub fn fail(self) {
        // SAFETY: this reference keeps the event valid.
        let _ = unsafe { call!(clSetUserEventStatus(self.raw(), cl::CL_INVALID_EVENT)) };
    }

    pub fn wait(&self) -> Result<()> {
        // SAFETY: this reference keeps the event valid.
        unsafe { call!(clWaitForEvents(1, &self.raw())) }?;
        self.outcome()
    }
}

impl Drop for OwnedEvent {
    fn drop(&mut self) {
        if SPARES_FAILED.load(SeqCst) && self.status().is_ok_and(|status| status < cl::CL_COMPLETE) {
            return;
        }
        // SAFETY: this reference is ours to give up. There is no one to tell of a failure.
        let _ = unsafe { call!(clReleaseEvent(self.raw())) };
    }
}
