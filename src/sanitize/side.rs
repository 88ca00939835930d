//! Waiting without the risk of waiting for ever, and the queues on which the checks run commands of their own.

use crate::callback;
use crate::driver::{At, OwnedEvent, OwnedQueue, Raw, cl};
use crate::error::Result;
use crate::handle::{Context, Device, Ref};
use parking_lot::Mutex;
use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// A command may be waiting for the program in a way that Ochre cannot see.
pub const PATIENCE: Duration = Duration::from_secs(10);
const SPINNING: Duration = Duration::from_micros(200);
const LONGEST_SLEEP: Duration = Duration::from_millis(1);

/// The status with which a command ended, or `None` if it has not when patience ends or `gives_up`.
///
/// # Safety
/// `queue` must be the event's, and valid.
pub unsafe fn await_end(queue: Raw, event: &OwnedEvent, gives_up: impl Fn() -> bool) -> Result<Option<i32>> {
    // SAFETY: passed on to the caller.
    unsafe { call!(clFlush(queue)) }?;
    let start = Instant::now();
    loop {
        match (event.status()?, start.elapsed()) {
            (ended @ ..=cl::CL_COMPLETE, _) => return Ok(Some(ended)),
            (_, waited) if waited < SPINNING => std::thread::yield_now(),
            (_, waited) if waited > PATIENCE || gives_up() => return Ok(None),
            (_, waited) => std::thread::sleep(LONGEST_SLEEP.min(waited / 16)),
        }
    }
}

/// By the address of the device.
#[derive(Default)]
pub struct SideQueues(Mutex<HashMap<usize, Arc<OwnedQueue>>>);

/// Runs commands beside the program's.
#[derive(Clone, Copy)]
pub struct Side<'s> {
    pub queues: &'s SideQueues,
    pub context: &'s Ref<Context>,
    pub device: &'s Ref<Device>,
}

impl Side<'_> {
    /// Runs one command to its end. After a failure it may still be running.
    pub fn run(self, enqueue: impl FnOnce(At) -> Result<()>) -> Result<()> {
        if callback::is_running() {
            refuse!(cl::CL_INVALID_OPERATION, "a callback cannot wait for a command");
        }
        let known = self.queues.0.lock().get(&(self.device.raw() as usize)).cloned();
        let queue = match known {
            Some(queue) => queue,
            None => {
                // SAFETY: both handles are pinned.
                let queue = Arc::new(unsafe { OwnedQueue::new(self.context.raw(), self.device.raw()) }?);
                let _rivals = self.queues.0.lock().insert(self.device.raw() as usize, queue.clone());
                queue
            }
        };
        let event = At::bare(queue.raw()).with_event(enqueue)?;
        // SAFETY: the queue is held.
        match unsafe { await_end(queue.raw(), &event, || false) }? {
            // The wait is what publishes a read's bytes.
            Some(_) => event.wait(),
            None => refuse!(cl::CL_OUT_OF_RESOURCES, "a command of the checks did not end"),
        }
    }
}
