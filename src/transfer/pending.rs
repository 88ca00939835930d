//! Keeps what a command uses until it has ended.
//!
//! Events are polled, because PoCL never calls back for a command that failed. Enqueuing threads do
//! most of it, and one housekeeping thread, which exists only while there is work, does the rest.

use crate::bridge::{Kept, vm};
use crate::callback::{Registration, entry::contained};
use crate::driver::OwnedEvent;
use crate::handle::Pinned;
use parking_lot::Mutex;
use smallvec::SmallVec;
use std::collections::VecDeque;
use std::sync::Arc;
use std::{thread, time::Duration};

const PUSHES_PER_SWEEP: u32 = 32;
const TICK: Duration = Duration::from_millis(20);
const IDLE_TICKS: u32 = 50;
const KEPT_CAPACITY: usize = 4096;

/// Something that is held only so that it is not dropped.
#[allow(dead_code)]
pub enum Keep {
    Java(Kept),
    Object(Pinned),
    Bytes(Vec<u8>),
    Callback(Registration),
    Shared(Arc<Keep>),
}

pub type Keeps = SmallVec<[Keep; 2]>;

#[derive(Default)]
struct Commands {
    waiting: VecDeque<(OwnedEvent, Keeps)>,
    pushes: u32,
    /// Sweeps in progress, each of which may put a command back.
    sweeps: u32,
    is_watched: bool,
}

/// A queue's commands that hold something. It outlives the queue if they do.
pub struct PendingList {
    in_order: bool,
    commands: Mutex<Commands>,
}

struct Housekeeping {
    lists: Vec<Arc<PendingList>>,
    is_running: bool,
}

static HOUSEKEEPING: Mutex<Housekeeping> = Mutex::new(Housekeeping { lists: Vec::new(), is_running: false });

impl PendingList {
    pub fn new(in_order: bool) -> Arc<Self> {
        Arc::new(Self { in_order, commands: Mutex::default() })
    }

    pub fn push(self: &Arc<Self>, event: OwnedEvent, keeps: Keeps) {
        let (was_watched, is_due) = {
            let mut commands = self.commands.lock();
            commands.waiting.push_back((event, keeps));
            commands.pushes = commands.pushes.wrapping_add(1);
            (std::mem::replace(&mut commands.is_watched, true), commands.pushes.is_multiple_of(PUSHES_PER_SWEEP))
        };
        if !was_watched {
            watch(self.clone());
        }
        if is_due {
            self.sweep(false);
        }
    }

    /// Lets go of ended commands: the oldest ones, or with `all`, any.
    pub fn sweep(&self, all: bool) {
        let count = {
            let mut commands = self.commands.lock();
            commands.sweeps += 1;
            commands.waiting.len()
        };
        self.sweep_oldest(count, all);
        self.commands.lock().sweeps -= 1;
    }

    fn sweep_oldest(&self, count: usize, all: bool) {
        for _ in 0..count {
            // The lock is not held during a call into the driver, whose callbacks may enqueue.
            let Some(command) = self.commands.lock().waiting.pop_front() else { return };
            if command.0.has_ended() {
                continue;
            }
            if self.in_order || !all {
                return self.commands.lock().waiting.push_front(command);
            }
            self.commands.lock().waiting.push_back(command);
        }
    }

    /// Ends the watch if nothing is pending, and tells whether it goes on.
    fn stays_watched(&self) -> bool {
        let mut commands = self.commands.lock();
        commands.is_watched = !commands.waiting.is_empty() || commands.sweeps > 0;
        if !commands.is_watched {
            commands.waiting.shrink_to(KEPT_CAPACITY);
        }
        commands.is_watched
    }
}

#[cold]
fn watch(list: Arc<PendingList>) {
    let mut housekeeping = HOUSEKEEPING.lock();
    housekeeping.lists.push(list);
    if !housekeeping.is_running {
        // If no thread is to be had, the next list tries again.
        housekeeping.is_running = thread::Builder::new().name("ochre-pending".into()).spawn(keep_house).is_ok();
    }
}

fn keep_house() {
    let mut idle = 0;
    loop {
        thread::sleep(TICK);
        let lists = HOUSEKEEPING.lock().lists.clone();
        idle = if lists.is_empty() { idle + 1 } else { 0 };
        if vm::unless_exiting(|| contained(|| lists.iter().for_each(|list| list.sweep(true)))).is_none() {
            return;
        }
        let mut housekeeping = HOUSEKEEPING.lock();
        housekeeping.lists.retain(|list| list.stays_watched());
        if idle >= IDLE_TICKS && housekeeping.lists.is_empty() {
            housekeeping.is_running = false;
            return;
        }
    }
}
