//! Gives the driver an event's callback only once it is due, for [`Defect::CallsBackLate`]. Until then one thread,
//! which exists only while there is work, asks for the status.
//!
//! [`Defect::CallsBackLate`]: crate::driver::Defect::CallsBackLate

use super::{CallbackId, entry, fire};
use crate::bridge::vm;
use crate::driver::{OwnedEvent, Raw};
use parking_lot::{Condvar, Mutex, MutexGuard};
use std::thread;
use std::time::{Duration, Instant};

/// Bounds the cost. With more commands under way, the device is kept busy anyway.
const MAX_WATCHES: usize = 256;
const PAUSES_PER_AGE: u32 = 8;
const SHORTEST_PAUSE: Duration = Duration::from_micros(50);
/// The driver's own delay.
const LONGEST_PAUSE: Duration = Duration::from_millis(20);
const LONGEST_IDLE: Duration = Duration::from_secs(1);

struct Watch {
    event: OwnedEvent,
    awaited: i32,
    callback: CallbackId,
    start: Instant,
}

impl Watch {
    fn is_due(&self) -> bool {
        !self.event.status().is_ok_and(|status| status > self.awaited)
    }

    /// The driver's threads run the callback, so that a slow one does not hold up the lookout.
    fn hand_over(self) {
        let data = self.callback.0 as Raw;
        // SAFETY: the watch keeps the event valid, and `entry::event` takes any user data.
        if unsafe { call!(clSetEventCallback(self.event.raw(), self.awaited, Some(entry::event), data)) }.is_err() {
            fire(self.callback, self.awaited);
        }
    }
}

/// Hands over those that are due, oldest first.
fn look_at(watches: &mut Vec<Watch>) {
    // The newest is asked first, so that no command seems to end before an earlier one of its queue.
    let mut answers: Vec<_> = watches.iter().rev().map(Watch::is_due).collect();
    watches.extract_if(.., |_| answers.pop() == Some(true)).for_each(Watch::hand_over);
}

struct Desk {
    arrivals: Vec<Watch>,
    /// How many watches the thread has, if it is running.
    taken: Option<usize>,
}

impl Desk {
    fn watches(&self) -> usize {
        self.taken.unwrap_or(0) + self.arrivals.len()
    }
}

static DESK: Mutex<Desk> = Mutex::new(Desk { arrivals: Vec::new(), taken: None });
static ARRIVED: Condvar = Condvar::new();

pub fn is_watching() -> bool {
    DESK.lock().watches() > 0
}

/// Sees to it that the callback comes once the event has reached `awaited` or failed. False if it cannot take it on.
pub fn watch(event: OwnedEvent, awaited: i32, callback: CallbackId) -> bool {
    let mut desk = DESK.lock();
    if desk.taken.is_none() {
        desk.taken = thread::Builder::new().name("ochre-lookout".into()).spawn(keep_watch).ok().map(|_| 0);
    }
    if desk.taken.is_none() || desk.watches() >= MAX_WATCHES {
        return false;
    }
    desk.arrivals.push(Watch { event, awaited, callback, start: Instant::now() });
    ARRIVED.notify_one();
    true
}

fn keep_watch() {
    let mut watches = Vec::<Watch>::new();
    let mut desk = DESK.lock();
    loop {
        let pause = |newest: &Watch| (newest.start.elapsed() / PAUSES_PER_AGE).min(LONGEST_PAUSE);
        let longest = watches.last().map_or(LONGEST_IDLE, pause).saturating_sub(SHORTEST_PAUSE);
        ARRIVED.wait_while_for(&mut desk, |desk| desk.arrivals.is_empty(), longest);
        watches.append(&mut desk.arrivals);
        if watches.is_empty() {
            desk.taken = None;
            return;
        }
        desk.taken = Some(watches.len());
        let look = || {
            thread::sleep(SHORTEST_PAUSE);
            vm::unless_exiting(|| vm::contained(|| look_at(&mut watches)))
        };
        if MutexGuard::unlocked(&mut desk, look).is_none() {
            // The driver is being torn down, and must not hear of the events' releases.
            return std::mem::forget(watches);
        }
        desk.taken = Some(watches.len());
    }
}
