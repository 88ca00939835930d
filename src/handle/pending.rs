//! Keeps what a command uses until it has ended.
//!
//! Each such command has an event, which is polled, since some drivers never call back for a command
//! that failed. Whoever may have seen a command end looks at once, enqueuing threads look now and
//! then, and one housekeeping thread, which exists only while there is work, does the rest.

use super::{Keep, Keeps, Pinned};
use crate::bridge::vm;
use crate::driver::{OwnedEvent, cl};
use parking_lot::Mutex;
use std::cell::RefCell;
use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{
    AtomicBool, AtomicU32, AtomicUsize,
    Ordering::{Relaxed, SeqCst},
};
use std::thread;
use std::time::{Duration, Instant};

const PUSHES_PER_SWEEP: usize = 32;
/// A call looks at this many queues, and at this many commands at each end of one that has no order. So its
/// cost does not grow with what is pending.
const NEARBY: usize = 32;
/// How long a call waits for another thread's sweep of its queue, which the driver may be holding up for this very call.
const SWEEP_PATIENCE: Duration = Duration::from_millis(10);
const TICK: Duration = Duration::from_millis(20);
/// A GPU's driver got 60% slower, and stayed so, while two threads took turns in it. So the housekeeping
/// thread asks the enqueuing one to sweep, and does so itself only after this many ticks without an answer.
const PATIENCE_TICKS: u32 = 3;
const IDLE_TICKS: u32 = 50;
/// For commands that the waiting thread itself may be holding up.
const SHORT_WAIT: Duration = Duration::from_millis(5);
const KEPT_CAPACITY: usize = 1024;

struct Waiting {
    event: OwnedEvent,
    keeps: Keeps,
}

impl Waiting {
    /// The command's status, if it has ended.
    fn outcome(&self) -> Option<i32> {
        self.event.status().ok().filter(|&status| status <= cl::CL_COMPLETE)
    }
}

struct Ended {
    command: Waiting,
    status: i32,
}

thread_local! {
    /// The failed commands that this thread has yet to tell of, while it is telling of one.
    static FAILED: RefCell<Option<VecDeque<Ended>>> = const { RefCell::new(None) };
}

impl Ended {
    fn let_go_now(self) {
        self.command.keeps.into_iter().for_each(|keep| keep.command_ended(self.status));
    }

    /// May run the user's callbacks, so no lock may be held. One that fails the next event does not nest.
    fn let_go(self) {
        if self.status == cl::CL_COMPLETE {
            return self.let_go_now();
        }
        let is_nested = FAILED.with_borrow_mut(|failed| {
            let is_nested = failed.is_some();
            failed.get_or_insert_default().push_back(self);
            is_nested
        });
        if !is_nested {
            while let Some(next) = FAILED.with_borrow_mut(|failed| failed.as_mut()?.pop_front()) {
                next.let_go_now();
            }
            FAILED.set(None);
        }
    }
}

/// Which commands a sweep looks at, where they may end in any order.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Nearby,
    All,
}

#[derive(Default)]
struct Arrivals {
    commands: Vec<Waiting>,
    /// Whether the list is among its context's busy ones.
    is_listed: bool,
}

/// A queue's commands that hold something. It outlives the queue if they do.
#[derive(Default)]
pub struct PendingList {
    in_order: bool,
    /// Apart from `held`, so that an enqueue never waits for a sweep.
    arrivals: Mutex<Arrivals>,
    /// Oldest first.
    held: Mutex<VecDeque<Waiting>>,
    /// Housekeeping ticks since a command was last pushed.
    quiet_ticks: AtomicU32,
}

impl PendingList {
    pub fn new(in_order: bool) -> Arc<Self> {
        Arc::new(Self { in_order, ..Self::default() })
    }
}

/// A context's pending commands.
pub struct Pending {
    busy: Mutex<VecDeque<Arc<PendingList>>>,
    is_busy: AtomicBool,
    /// Whether the housekeeping thread knows of this, or must stay away from it.
    is_watched: AtomicBool,
    /// Set once a user event has failed. A command that waited for it may then end before its turn.
    pub has_failures: AtomicBool,
    /// For what belongs to no queue.
    pub unqueued: Arc<PendingList>,
}

static BUSY_CONTEXTS: AtomicUsize = AtomicUsize::new(0);

impl Pending {
    pub fn new(is_thread_safe: bool) -> Arc<Self> {
        Arc::new(Self {
            busy: Mutex::default(),
            is_busy: false.into(),
            is_watched: (!is_thread_safe).into(),
            has_failures: false.into(),
            unqueued: PendingList::new(false),
        })
    }

    #[inline]
    pub fn is_busy(&self) -> bool {
        self.is_busy.load(SeqCst)
    }

    /// Whether a pending command may touch the program's memory. False only if that is certain.
    pub fn may_use_host_memory(&self) -> bool {
        let may_use = |command: &Waiting| command.keeps.is_empty() || !command.keeps.iter().all(Keep::is_sub_buffer);
        let lists = self.busy.lock().clone();
        lists.iter().any(|list| {
            list.held.try_lock().is_none_or(|held| held.iter().chain(&list.arrivals.lock().commands).any(may_use))
        })
    }

    #[inline]
    pub fn is_any_busy() -> bool {
        BUSY_CONTEXTS.load(Relaxed) != 0
    }

    fn set_busy(&self, is_busy: bool) {
        match (self.is_busy.swap(is_busy, SeqCst), is_busy) {
            (false, true) => BUSY_CONTEXTS.fetch_add(1, Relaxed),
            (true, false) => BUSY_CONTEXTS.fetch_sub(1, Relaxed),
            _ => 0,
        };
    }

    /// Holds `keeps` until the command of `event`, which is the last on `list`'s queue, has ended.
    pub fn push(self: &Arc<Self>, list: &Arc<PendingList>, event: OwnedEvent, keeps: Keeps) {
        let mut arrivals = list.arrivals.lock();
        arrivals.commands.push(Waiting { event, keeps });
        if !std::mem::replace(&mut arrivals.is_listed, true) {
            let mut busy = self.busy.lock();
            busy.push_back(list.clone());
            self.set_busy(true);
        }
        let is_due = arrivals.commands.len() >= PUSHES_PER_SWEEP;
        drop(arrivals);
        if !self.is_watched.load(SeqCst) && !self.is_watched.swap(true, SeqCst) {
            watch(self.clone());
        }
        if list.quiet_ticks.load(Relaxed) > 0 {
            list.quiet_ticks.store(0, Relaxed);
            self.sweep(list, Reach::All, Duration::ZERO);
        } else if is_due {
            self.sweep(list, Reach::Nearby, Duration::ZERO);
        }
    }

    /// Lets go of what has ended, after a call that may have shown the user that a command of `own` has. That
    /// command may have waited for other queues.
    #[inline]
    pub fn let_go(&self, own: &PendingList, reach: Reach) {
        if self.is_busy() {
            self.sweep_around(own, reach);
        }
    }

    fn sweep_around(&self, own: &PendingList, reach: Reach) {
        self.sweep(own, reach, SWEEP_PATIENCE);
        let count = self.busy.lock().len().min(NEARBY);
        for _ in 0..count {
            let Some(list) = self.next_busy() else { return };
            if !std::ptr::eq(&*list, own) {
                self.sweep(&list, Reach::Nearby, Duration::ZERO);
            }
            self.unlist_if_empty(&list);
        }
    }

    /// The busy lists in turn.
    fn next_busy(&self) -> Option<Arc<PendingList>> {
        let mut busy = self.busy.lock();
        let list = busy.pop_front()?;
        busy.push_back(list.clone());
        Some(list)
    }

    fn sweep(&self, list: &PendingList, reach: Reach, patience: Duration) {
        let Some(mut held) = list.held.try_lock_for(patience) else { return };
        held.extend(list.arrivals.lock().commands.drain(..));
        let mut ended = Vec::new();
        while let Some(status) = held.front().and_then(Waiting::outcome) {
            ended.extend(held.pop_front().map(|command| Ended { command, status }));
        }
        if !list.in_order || self.has_failures.load(Relaxed) {
            take_unordered(&mut held, reach, &mut ended);
        }
        drop(held);
        ended.into_iter().for_each(Ended::let_go);
    }

    fn unlist_if_empty(&self, list: &Arc<PendingList>) {
        let Some(mut held) = list.held.try_lock() else { return };
        let mut arrivals = list.arrivals.lock();
        if !held.is_empty() || !arrivals.commands.is_empty() || !std::mem::take(&mut arrivals.is_listed) {
            return;
        }
        held.shrink_to(KEPT_CAPACITY);
        arrivals.commands.shrink_to(KEPT_CAPACITY);
        list.quiet_ticks.store(0, Relaxed);
        let mut busy = self.busy.lock();
        let index = busy.iter().rposition(|other| Arc::ptr_eq(other, list)).expect("the list was listed");
        busy.remove(index);
        self.set_busy(!busy.is_empty());
    }

    /// Blocks until no pending command uses `object`.
    pub fn wait_until_unused(&self, object: &Pinned) {
        self.wait_for_holders(|keep| keep.is_for(object), || true);
    }

    /// Waits for the commands that hold such a thing, and lets go of it. `will_run` is asked once they are known. If
    /// it denies that they end whatever the program does, the wait is short.
    pub fn wait_for_holders(&self, is_wanted: impl Fn(&Keep) -> bool, will_run: impl Fn() -> bool) {
        let deadline = Instant::now() + SHORT_WAIT;
        let lists = self.busy.lock().clone();
        for list in lists {
            let events: Vec<_> = {
                let mut held = list.held.lock();
                held.extend(list.arrivals.lock().commands.drain(..));
                let users = held.iter().filter(|command| command.keeps.iter().any(&is_wanted));
                users.filter_map(|command| command.event.try_clone().ok()).collect()
            };
            let will_run = will_run();
            for event in events {
                if will_run {
                    // A command that has failed uses nothing either.
                    let _ = event.wait();
                }
                while !will_run && Instant::now() < deadline && !event.has_ended() {
                    thread::yield_now();
                }
            }
            self.sweep(&list, Reach::All, SWEEP_PATIENCE);
        }
    }

    fn tidy(&self) {
        let count = self.busy.lock().len();
        for _ in 0..count {
            let Some(list) = self.next_busy() else { return };
            if list.quiet_ticks.fetch_add(1, Relaxed) + 1 >= PATIENCE_TICKS {
                self.sweep(&list, Reach::All, Duration::ZERO);
                self.unlist_if_empty(&list);
            }
        }
    }

    /// Ends the watch if nothing is pending, and tells whether it goes on.
    fn stays_watched(&self) -> bool {
        // Under this lock no list becomes busy, so a push either is seen here or sees that the watch has ended.
        let busy = self.busy.lock();
        self.is_watched.store(!busy.is_empty(), SeqCst);
        !busy.is_empty()
    }
}

/// Moves the commands within reach that have ended out of their turn.
fn take_unordered(held: &mut VecDeque<Waiting>, reach: Reach, ended: &mut Vec<Ended>) {
    if reach == Reach::All || held.len() <= 2 * NEARBY {
        for _ in 0..held.len() {
            let command = held.pop_front().expect("the commands were counted");
            match command.outcome() {
                Some(status) => ended.push(Ended { command, status }),
                None => held.push_back(command),
            }
        }
        return;
    }
    for index in (held.len() - NEARBY..held.len()).rev().chain((1..NEARBY).rev()) {
        if let Some(status) = held[index].outcome() {
            ended.extend(held.remove(index).map(|command| Ended { command, status }));
        }
    }
}

struct Housekeeping {
    contexts: Vec<Arc<Pending>>,
    is_running: bool,
}

static HOUSEKEEPING: Mutex<Housekeeping> = Mutex::new(Housekeeping { contexts: Vec::new(), is_running: false });

#[cold]
fn watch(context: Arc<Pending>) {
    let mut housekeeping = HOUSEKEEPING.lock();
    housekeeping.contexts.push(context);
    if !housekeeping.is_running {
        // If no thread is to be had, the next context tries again.
        housekeeping.is_running = thread::Builder::new().name("ochre-pending".into()).spawn(keep_house).is_ok();
    }
}

fn keep_house() {
    let mut idle = 0;
    loop {
        thread::sleep(TICK);
        let contexts = HOUSEKEEPING.lock().contexts.clone();
        idle = if contexts.is_empty() { idle + 1 } else { 0 };
        if vm::unless_exiting(|| vm::contained(|| contexts.iter().for_each(|context| context.tidy()))).is_none() {
            return;
        }
        let mut housekeeping = HOUSEKEEPING.lock();
        housekeeping.contexts.retain(|context| context.stays_watched());
        if idle >= IDLE_TICKS && housekeeping.contexts.is_empty() {
            housekeeping.is_running = false;
            return;
        }
    }
}
