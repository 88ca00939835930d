//! Keeps what a command uses until it has ended.
//!
//! Events are polled, because PoCL never calls back for a command that failed. Enqueuing threads do
//! most of it, and one housekeeping thread, which exists only while there is work, does the rest.
//!
//! An event costs up to half as much as a small transfer. So commands of an in-order queue go
//! without, and an occasional marker stands for all that came before it.

use crate::bridge::{Kept, vm};
use crate::callback::{Registration, entry::contained};
use crate::command::At;
use crate::driver::{OwnedEvent, Raw, cl};
use crate::error::Result;
use crate::handle::{CommandBuffer, Pinned, Queue, Ref};
use parking_lot::Mutex;
use smallvec::SmallVec;
use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::{thread, time::Duration};

const PUSHES_PER_SWEEP: u32 = 32;
const LOOSE_PER_MARKER: u64 = 256;
const TICK: Duration = Duration::from_millis(20);
/// NVIDIA's driver gets 60% slower, and stays so, while two threads take turns in it. So the housekeeping
/// thread asks the enqueuing one to sweep, and does so itself only after this many ticks without an answer.
const PATIENCE_TICKS: u32 = 3;
const POLL: Duration = Duration::from_micros(200);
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

impl Keep {
    /// Whether a command that holds this uses `object`, perhaps through a command buffer.
    fn is_for(&self, object: &Pinned) -> bool {
        let Self::Object(held) = self else { return false };
        let records = |buffer: &CommandBuffer| {
            buffer.used.try_lock().is_none_or(|used| used.iter().any(|keep| keep.is_for(object)))
        };
        held.is(object) || held.state().is_some_and(records)
    }
}

pub type Keeps = SmallVec<[Keep; 2]>;

struct Waiting {
    event: OwnedEvent,
    keeps: Keeps,
    /// For a marker, how many loose keeps there had been before it.
    covers: u64,
}

#[derive(Default)]
struct Commands {
    waiting: VecDeque<Waiting>,
    /// What commands without an event hold, and how many such keeps there have been in all.
    loose: VecDeque<Keep>,
    loosened: u64,
    /// How many of them a marker covers.
    marked: u64,
    pushes: u32,
    /// Ticks since a user's command was last pushed.
    ticks: u32,
    /// Sweeps in progress, each of which may put a command back.
    sweeps: u32,
    is_watched: bool,
}

/// A queue's commands that hold something. It outlives the queue if they do.
pub struct PendingList {
    in_order: bool,
    /// The queue's token.
    queue: AtomicI64,
    commands: Mutex<Commands>,
}

struct Housekeeping {
    lists: Vec<Arc<PendingList>>,
    is_running: bool,
}

static HOUSEKEEPING: Mutex<Housekeeping> = Mutex::new(Housekeeping { lists: Vec::new(), is_running: false });

impl PendingList {
    /// The housekeeping thread stays away from a driver that is not thread-safe.
    pub fn new(in_order: bool, is_thread_safe: bool) -> Arc<Self> {
        Arc::new(Self {
            queue: AtomicI64::new(0),
            in_order,
            commands: Mutex::new(Commands { is_watched: !is_thread_safe, ..Commands::default() }),
        })
    }

    pub fn push(queue: &Ref<Queue>, event: OwnedEvent, keeps: Keeps) {
        queue.pending.queue.store(queue.token(), Relaxed);
        queue.pending.push_waiting(Waiting { event, keeps, covers: 0 });
    }

    /// Holds `keeps` for a command that was just enqueued without an event. The queue must be in order.
    #[inline]
    pub fn push_loose(queue: &Ref<Queue>, keeps: Keeps) {
        queue.pending.queue.store(queue.token(), Relaxed);
        let (was_watched, is_due) = {
            let mut commands = queue.pending.commands.lock();
            commands.loosened += keeps.len() as u64;
            keeps.into_iter().for_each(|keep| commands.loose.push_back(keep));
            let is_due =
                std::mem::take(&mut commands.ticks) > 0 || commands.loosened - commands.marked >= LOOSE_PER_MARKER;
            (std::mem::replace(&mut commands.is_watched, true), is_due)
        };
        if !was_watched {
            watch(queue.pending.clone());
        }
        if is_due {
            // SAFETY: the queue is pinned, and the list is its own.
            unsafe { queue.pending.mark(queue.raw()) };
            queue.pending.sweep(false);
        }
    }

    /// Enqueues a marker for the loose keeps that have none.
    ///
    /// # Safety
    /// `queue` must be valid, and the one that this list belongs to.
    pub unsafe fn mark(self: &Arc<Self>, queue: Raw) {
        let Some(covers) = Some(self.commands.lock()).filter(|it| it.marked < it.loosened).map(|it| it.loosened) else {
            return;
        };
        // SAFETY: passed on to the caller. After a failure the keeps stay, for a later marker or a `clFinish`.
        unsafe {
            if let Ok(event) = At::bare(queue).with_event(|at| enqueue!(at, clEnqueueMarkerWithWaitList())) {
                let _ = call!(clFlush(queue));
                self.commands.lock().marked = covers;
                self.push_waiting(Waiting { event, keeps: Keeps::new(), covers });
            }
        }
    }

    /// Runs a `clFinish`, and lets go of all that it proves to have ended.
    pub fn finish(&self, finish: impl FnOnce() -> Result<()>) -> Result<()> {
        let covers = self.commands.lock().loosened;
        let finished = finish().map(|()| self.release_loose(covers));
        self.sweep(true);
        finished
    }

    fn release_loose(&self, covers: u64) {
        loop {
            let mut commands = self.commands.lock();
            commands.marked = commands.marked.max(covers);
            if commands.loosened - commands.loose.len() as u64 >= covers {
                return;
            }
            let keep = commands.loose.pop_front();
            // Dropping a keep may run a user's callback.
            drop(commands);
            drop(keep);
        }
    }

    fn push_waiting(self: &Arc<Self>, waiting: Waiting) {
        let (was_watched, is_asked, is_due) = {
            let mut commands = self.commands.lock();
            let is_asked = waiting.covers == 0 && std::mem::take(&mut commands.ticks) > 0;
            commands.waiting.push_back(waiting);
            commands.pushes = commands.pushes.wrapping_add(1);
            (
                std::mem::replace(&mut commands.is_watched, true),
                is_asked,
                commands.pushes.is_multiple_of(PUSHES_PER_SWEEP),
            )
        };
        if !was_watched {
            watch(self.clone());
        }
        if is_asked || is_due {
            self.sweep(is_asked);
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
            match command.event.status() {
                // A marker may fail while earlier commands still run, so it proves nothing.
                Ok(..cl::CL_COMPLETE) => continue,
                Ok(cl::CL_COMPLETE) => {
                    self.release_loose(command.covers);
                    continue;
                }
                _ => {}
            }
            if self.in_order || !all {
                return self.commands.lock().waiting.push_front(command);
            }
            self.commands.lock().waiting.push_back(command);
        }
    }

    fn tidy(self: &Arc<Self>) {
        let mut commands = self.commands.lock();
        commands.ticks = commands.ticks.saturating_add(1);
        if commands.ticks >= PATIENCE_TICKS {
            drop(commands);
            self.mark_and_sweep();
        }
    }

    /// Whether a command may be using `object`. One that is being swept cannot be seen.
    fn may_use(&self, object: &Pinned) -> bool {
        let commands = self.commands.lock();
        let mut keeps = commands.waiting.iter().flat_map(|waiting| &waiting.keeps).chain(&commands.loose);
        commands.sweeps > 0 || keeps.any(|keep| keep.is_for(object))
    }

    /// The queue, once it has had a command that keeps something, and until it is released.
    fn queue(&self) -> Option<Ref<Queue>> {
        Ref::find(self.queue.load(Relaxed))
    }

    fn mark_and_sweep(self: &Arc<Self>) {
        if let Some(queue) = self.queue() {
            // SAFETY: the queue is pinned, and the list is its own.
            unsafe { self.mark(queue.raw()) };
        }
        self.sweep(true);
    }

    /// Ends the watch if nothing is pending, and tells whether it goes on.
    fn stays_watched(&self) -> bool {
        let mut commands = self.commands.lock();
        commands.is_watched =
            !commands.waiting.is_empty() || commands.sweeps > 0 || commands.marked < commands.loosened;
        if !commands.is_watched {
            commands.ticks = 0;
            commands.waiting.shrink_to(KEPT_CAPACITY);
            commands.loose.shrink_to(KEPT_CAPACITY);
        }
        commands.is_watched
    }
}

/// Blocks until no pending command uses `object`.
pub fn wait_until_unused(object: &Pinned) {
    let lists = HOUSEKEEPING.lock().lists.clone();
    for list in lists {
        // Some drivers start nothing before a flush.
        if let Some(queue) = list.may_use(object).then(|| list.queue()).flatten() {
            // SAFETY: the queue is pinned. If this fails, so do its commands.
            let _ = unsafe { call!(clFlush(queue.raw())) };
        }
        while list.may_use(object) {
            thread::sleep(POLL);
            list.mark_and_sweep();
        }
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
        if vm::unless_exiting(|| contained(|| lists.iter().for_each(PendingList::tidy))).is_none() {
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
