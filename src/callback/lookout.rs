//! Gives the driver an event's callback only once it is due, for [`Defect::CallsBackLate`]. Until then one thread,
//! which exists only while there is work, asks for the status.
//!
//! [`Defect::CallsBackLate`]: crate::driver::Defect::CallsBackLate

use super::{CallbackId, entry, fire};
use crate::bridge::vm;
use crate::driver::{OwnedEvent, Raw, cl};
use parking_lot::{Condvar, Mutex, MutexGuard};
use std::collections::BTreeMap;
use std::thread;
use std::time::{Duration, Instant};

const PAUSES_PER_AGE: u32 = 8;
const SHORTEST_PAUSE: Duration = Duration::from_micros(50);
const LONGEST_PAUSE: Duration = Duration::from_millis(20);
/// Lengthens the pauses when there are very many events, so that asking stays a small share of one core.
const PAUSE_PER_EVENT: Duration = Duration::from_micros(2);
const LONGEST_IDLE: Duration = Duration::from_secs(1);

struct Watch {
    event: OwnedEvent,
    awaited: i32,
    callback: CallbackId,
    start: Instant,
}

impl Watch {
    /// Gives the watch back unless its callback is due.
    fn look(self) -> Option<Self> {
        let status = self.event.status().unwrap_or_else(|error| error.status().unwrap_or(cl::CL_INVALID_EVENT));
        if status > self.awaited {
            return Some(self);
        }
        let (event, data) = (self.event.raw(), self.callback.0 as Raw);
        // The driver's threads run it, so that a slow one holds up no other.
        // SAFETY: the watch keeps the event valid, and `entry::event` takes any user data.
        let hand_over = || unsafe { call!(clSetEventCallback(event, self.awaited, Some(entry::event), data)) };
        if status < cl::CL_COMPLETE {
            fire(self.callback, status);
        } else if hand_over().is_err() {
            fire(self.callback, self.awaited);
        }
        None
    }
}

struct Lookout {
    /// By the time of the next look.
    watches: BTreeMap<(Instant, CallbackId), Watch>,
    is_running: bool,
}

impl Lookout {
    /// Tells whether no other look comes sooner.
    fn plan(&mut self, watch: Watch) -> bool {
        let now = Instant::now();
        let by_age = ((now - watch.start) / PAUSES_PER_AGE).clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
        let key = (now + by_age.max(PAUSE_PER_EVENT * self.watches.len() as u32), watch.callback);
        self.watches.insert(key, watch);
        self.watches.first_key_value().is_some_and(|(first, _)| *first == key)
    }
}

static LOOKOUT: Mutex<Lookout> = Mutex::new(Lookout { watches: BTreeMap::new(), is_running: false });
static PLANNED: Condvar = Condvar::new();

/// Sees to it that the callback comes once the event has reached `awaited` or failed. False if no thread is to be had.
pub fn watch(event: OwnedEvent, awaited: i32, callback: CallbackId) -> bool {
    let mut lookout = LOOKOUT.lock();
    if !lookout.is_running && thread::Builder::new().name("ochre-lookout".into()).spawn(keep_watch).is_err() {
        return false;
    }
    lookout.is_running = true;
    if lookout.plan(Watch { event, awaited, callback, start: Instant::now() }) {
        PLANNED.notify_one();
    }
    true
}

fn keep_watch() {
    let mut lookout = LOOKOUT.lock();
    loop {
        let Some(next) = lookout.watches.first_entry() else {
            if PLANNED.wait_for(&mut lookout, LONGEST_IDLE).timed_out() && lookout.watches.is_empty() {
                lookout.is_running = false;
                return;
            }
            continue;
        };
        let (time, _) = *next.key();
        if time > Instant::now() {
            PLANNED.wait_until(&mut lookout, time);
            continue;
        }
        let mut watch = Some(next.remove());
        let look = || vm::contained(|| watch = watch.take().and_then(Watch::look));
        if MutexGuard::unlocked(&mut lookout, || vm::unless_exiting(look)).is_none() {
            // The driver is being torn down, and must not hear of the event's release.
            return std::mem::forget(watch);
        }
        watch.map(|watch| lookout.plan(watch));
    }
}
