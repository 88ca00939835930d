//! What every enqueue shares: the queue, the wait list, the event, and memory kept for the command.

use crate::bridge::types::{EnvUnowned, JLongArray};
use crate::bridge::{Java, guard_value};
use crate::driver::{OwnedEvent, Raw, cl};
use crate::error::Result;
use crate::handle::{Event, List, Parent, Queue, Ref, State, Token};
use crate::trace::{self, Work};
use crate::transfer::{self, Keeps, PendingList};
use crate::{check, diagnose};
use std::cell::Cell;
use std::ptr::null_mut;
use std::sync::atomic::Ordering::Relaxed;

/// Calls a function whose first parameter is the queue and whose last are the wait list and event.
macro_rules! enqueue {
    ($at:expr, $function:ident($($argument:expr),* $(,)?)) => {
        call!($function($at.queue, $($argument,)* $at.count, $at.waits, $at.event))
    };
    ($at:expr, $function:expr => ($($argument:expr),* $(,)?)) => {
        call!($function => ($at.queue, $($argument,)* $at.count, $at.waits, $at.event))
    };
}

/// The arguments that all enqueues have. They are valid during the call that is given them.
#[derive(Clone, Copy)]
pub struct At {
    pub queue: Raw,
    pub count: u32,
    pub waits: *const Raw,
    pub event: *mut Raw,
}

impl At {
    /// On `queue`, with no wait list and no event.
    pub fn bare(queue: Raw) -> Self {
        Self { queue, count: 0, waits: std::ptr::null(), event: null_mut() }
    }

    /// Runs `enqueue`, which must pass on the `event` that it is given, and takes that event.
    pub fn with_event(self, enqueue: impl FnOnce(Self) -> Result<()>) -> Result<OwnedEvent> {
        // SAFETY: an enqueue that succeeds stores a new event; a missing one is refused.
        unsafe { OwnedEvent::from_enqueue(|event| enqueue(Self { event, ..self })) }
    }
}

/// The end of a native enqueue method's parameters: the wait list, and whether an event is wanted.
pub type Tail<'t, 'a> = (i32, &'t JLongArray<'a>, bool);

pub struct Command<'a> {
    pub java: Java<'a>,
    pub function: &'static str,
    pub queue: Ref<Queue>,
    pub waits: List<Event>,
    pub wants_event: bool,
    /// What a trace says of the command.
    pub work: Cell<Work>,
}

/// Runs an enqueue. It gives the event's token if one is wanted, else 0, or else a status.
#[inline(always)]
pub fn command<'a>(
    env: EnvUnowned<'a>,
    function: &'static str,
    queue: Token,
    tail: Tail<'_, 'a>,
    body: impl FnOnce(&Command<'a>) -> Result<Token>,
) -> i64 {
    guard_value(env, function, |java| {
        // As `Command::new`, but in place: after the driver's work, every instruction here runs from a cold cache.
        let mut command = Command::bare(java, function, Ref::resolve("command_queue", queue)?, tail.2)?;
        command.read_waits(tail)?;
        body(&command)
    })
}

impl<'a> Command<'a> {
    pub fn new(java: Java<'a>, function: &'static str, queue: Ref<Queue>, tail: Tail<'_, 'a>) -> Result<Self> {
        let mut command = Self::bare(java, function, queue, tail.2)?;
        command.read_waits(tail).map(|()| command)
    }

    /// A command that waits for nothing.
    #[inline(always)]
    pub fn bare(java: Java<'a>, function: &'static str, queue: Ref<Queue>, wants_event: bool) -> Result<Self> {
        check::host_queue(&queue)?;
        Ok(Self { java, function, queue, waits: List::default(), wants_event, work: Cell::default() })
    }

    #[inline(always)]
    fn read_waits(&mut self, (count, tokens, _): Tail<'_, 'a>) -> Result<()> {
        if count == 0 {
            return Ok(());
        }
        let waits = self.java.handles("event_wait_list", count, tokens);
        self.wait_for("event_wait_list", waits.map_err(|error| error.with_status(cl::CL_INVALID_EVENT_WAIT_LIST))?)
    }

    pub fn wait_for(&mut self, name: &'static str, waits: List<Event>) -> Result<()> {
        waits.require_context(name, &self.queue.context, "command_queue")?;
        // PoCL never starts a command that waits for an event that has failed already.
        if self.queue.context.has_failed_events.load(Relaxed)
            && let Some(cause) = diagnose::failed_event(name, &waits)
        {
            refuse!(cl::CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "{cause}");
        }
        self.waits = waits;
        Ok(())
    }

    /// Resolves an object that must belong to the queue's context.
    #[inline]
    pub fn object<S: State>(&self, name: &'static str, token: Token) -> Result<Ref<S>> {
        let object = Ref::<S>::resolve(name, token)?;
        object.require_context(name, &self.queue.context, "command_queue")?;
        Ok(object)
    }

    pub fn objects<S: State>(&self, name: &'static str, count: i32, tokens: &JLongArray<'a>) -> Result<List<S>> {
        let objects = self.java.handles(name, count, tokens)?;
        objects.require_context(name, &self.queue.context, "command_queue")?;
        Ok(objects)
    }

    /// The user's queue and wait list.
    #[inline]
    pub fn at(&self) -> At {
        At { count: self.waits.count(), waits: self.waits.as_ptr(), ..At::bare(self.queue.raw()) }
    }

    /// Whether the command must be a single one of its own type, because its event will be seen.
    pub fn is_observed(&self) -> bool {
        self.wants_event || trace::is_on()
    }

    /// Enqueues the command. All of the user's commands pass here, except staged transfers that
    /// are not observed.
    #[inline]
    pub fn run(&self, needs_event: bool, enqueue: impl FnOnce(At) -> Result<()>) -> Result<Option<OwnedEvent>> {
        let _entered = transfer::enter(&self.queue)?;
        let may_fail = self.queue.context.fragile_gates.load(Relaxed) != 0;
        if needs_event || may_fail || self.is_observed() {
            let enqueued = trace::is_on().then(trace::now);
            let event = self.at().with_event(enqueue)?;
            if may_fail && let Ok(spare) = event.try_clone() {
                PendingList::push(&self.queue, spare, Keeps::new());
            }
            if let Some(enqueued) = enqueued {
                trace::record(&self.queue, self.function, self.work.get(), enqueued, &event);
            }
            Ok(Some(event))
        } else {
            enqueue(self.at()).map(|()| None)
        }
    }

    /// Enqueues a command that the driver has finished when `enqueue` returns.
    pub fn run_blocking(&self, enqueue: impl FnOnce(At) -> Result<()>) -> Result<Option<OwnedEvent>> {
        let outcome = self.run(self.queue.context.has_user_events.load(Relaxed), enqueue);
        transfer::refresh_mapped_arrays();
        self.explained(outcome.and_then(|event| event.as_ref().map_or(Ok(()), OwnedEvent::outcome).map(|()| event)))
    }

    /// Names the failed event, if one ended a wait.
    pub fn explained<T>(&self, outcome: Result<T>) -> Result<T> {
        diagnose::wait(outcome, "event_wait_list", &self.waits)
    }

    /// Gives the event to the user, if it is wanted.
    #[inline]
    pub fn hand_over(&self, event: Option<OwnedEvent>) -> Result<Token> {
        let Some(event) = event.filter(|_| self.wants_event) else { return Ok(0) };
        // SAFETY: the reference is ours to give.
        unsafe { Ref::register(event.into_raw(), Ok(Event::Command(Parent::new(&self.queue)))) }
            .map(|event| event.token())
    }

    #[inline]
    pub fn submit(&self, enqueue: impl FnOnce(At) -> Result<()>) -> Result<Token> {
        self.hand_over(self.run(false, enqueue)?)
    }

    pub fn submit_blocking(&self, enqueue: impl FnOnce(At) -> Result<()>) -> Result<Token> {
        self.hand_over(self.run_blocking(enqueue)?)
    }

    /// Enqueues a command, and holds `keeps` until it has ended.
    #[inline(always)]
    pub fn submit_keeping(&self, keeps: Keeps, enqueue: impl FnOnce(At) -> Result<()>) -> Result<Token> {
        if keeps.is_empty() {
            return self.submit(enqueue);
        }
        if self.queue.spares_events() && !self.is_observed() {
            self.run(false, enqueue)?;
            PendingList::push_loose(&self.queue, keeps);
            return Ok(0);
        }
        let event = self.run(true, enqueue)?.expect("an event was asked for");
        let for_user = self.wants_event.then(|| event.try_clone()).transpose();
        PendingList::push(&self.queue, event, keeps);
        self.hand_over(for_user?)
    }
}

/// Waits for all of a queue's commands, and lets go of what they held.
pub fn finish(queue: &Ref<Queue>) -> Result<()> {
    // SAFETY: the queue is pinned.
    let finished = queue.pending.finish(|| unsafe { call!(clFinish(queue.raw())) });
    transfer::refresh_mapped_arrays();
    finished
}
