//! What every enqueue shares: the queue, the wait list, the event, and memory kept for the command.

use crate::bridge::types::{EnvUnowned, JLongArray};
use crate::bridge::{Java, guard_value};
use crate::driver::{At, Defect, OwnedEvent, cl};
use crate::error::{Diagnose, Error, Result};
use crate::handle::{Event, Keep, Keeps, List, Lists, Mem, Parent, Pinned, Queue, Reach, Ref, State, Token};
use crate::sanitize::{self, Plan, Subject, Watch};
use crate::trace::{self, Work};
use crate::{bridge, check, diagnose};
use std::cell::{Cell, RefCell};
use std::sync::atomic::Ordering::Relaxed;

/// The end of a native enqueue method's parameters.
#[derive(Clone, Copy)]
pub struct Tail<'t, 'a> {
    pub wait_count: i32,
    pub wait_list: &'t JLongArray<'a>,
    pub wants_event: bool,
}

pub struct Command<'a> {
    pub java: Java<'a>,
    pub function: &'static str,
    pub queue: Ref<Queue>,
    pub waits: List<Event>,
    waits_name: &'static str,
    pub wants_event: bool,
    /// What a trace says of the command.
    pub work: Cell<Work>,
    /// The type of the user's command, if another was enqueued in its place.
    pub stands_in_for: Cell<Option<u32>>,
    /// The memory objects that must outlast the command.
    held: RefCell<Vec<Pinned>>,
    /// There under `-Dochre.check`, until the command is concluded.
    watch: RefCell<Option<Box<Watch>>>,
}

thread_local!(static EVENT_OF_FINDING: Cell<Token> = const { Cell::new(0) });

/// The event of the command that has just given this thread a finding's status, or 0.
pub fn take_event_of_finding() -> Token {
    EVENT_OF_FINDING.take()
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
        let mut command = Command::on(java, function, Ref::resolve("command_queue", queue)?)?;
        command.take(tail)?;
        command.concluded(body(&command))
    })
}

impl<'a> Command<'a> {
    /// A command that waits for nothing and gives no event.
    #[inline(always)]
    pub fn on(java: Java<'a>, function: &'static str, queue: Ref<Queue>) -> Result<Self> {
        check::host_queue(&queue)?;
        Ok(Self {
            java,
            function,
            queue,
            waits: List::default(),
            waits_name: "event_wait_list",
            wants_event: false,
            work: Cell::default(),
            stands_in_for: Cell::new(None),
            held: RefCell::default(),
            watch: RefCell::new(sanitize::is_on().then(Box::default)),
        })
    }

    /// Takes the user's wait list and wish for an event. It works in place, since a command is large.
    #[inline(always)]
    pub fn take(&mut self, tail: Tail<'_, 'a>) -> Result<()> {
        self.wants_event = tail.wants_event;
        if tail.wait_count == 0 {
            return Ok(());
        }
        let waits = self.java.handles("event_wait_list", tail.wait_count, tail.wait_list);
        self.wait_for("event_wait_list", waits.map_err(|error| error.with_status(cl::CL_INVALID_EVENT_WAIT_LIST))?)
    }

    pub fn wait_for(&mut self, name: &'static str, waits: List<Event>) -> Result<()> {
        waits.require_context(name, &self.queue.context, "command_queue")?;
        (self.waits, self.waits_name) = (waits, name);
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

    /// Comes before the enqueue, for every memory object that the command names.
    #[inline]
    pub fn uses<'m>(&self, objects: impl IntoIterator<Item = &'m Ref<Mem>>) {
        for mem in objects.into_iter().filter(|mem| mem.must_outlast_commands()) {
            self.held.borrow_mut().push(mem.pinned().clone());
        }
    }

    /// The user's queue and wait list.
    #[inline]
    pub fn at(&self) -> At {
        At { count: self.waits.count(), waits: self.waits.as_ptr(), ..At::bare(self.queue.raw()) }
    }

    /// Whether something will look at the command's event.
    fn is_observed(&self) -> bool {
        self.wants_event || trace::is_on() || sanitize::is_on()
    }

    /// Whether no other command may take its place, because its times or its effects will be looked at.
    pub fn is_measured(&self) -> bool {
        let is_profiled = self.wants_event && self.queue.properties & cl::CL_QUEUE_PROFILING_ENABLE != 0;
        is_profiled || trace::is_on() || sanitize::is_on()
    }

    fn subject(&self) -> Subject<'_> {
        Subject { java: self.java, function: self.function, queue: &self.queue, waits: &self.waits }
    }

    #[inline(always)]
    fn watching<R>(&self, body: impl FnOnce(&mut Watch) -> R) -> Option<R> {
        if sanitize::is_on() { self.watch.borrow_mut().as_deref_mut().map(body) } else { None }
    }

    /// Tells the checks, if they are on, what the command is about to do.
    #[inline(always)]
    pub fn plan<R>(&self, tell: impl FnOnce(&mut Plan) -> R) -> Option<R> {
        self.watching(|watch| tell(&mut watch.plan))
    }

    /// Has the checks examine the command, and adds what they find to its outcome.
    pub fn conclude<T>(&self, outcome: Result<T>) -> Result<(T, Option<Error>)> {
        match (self.watch.take(), outcome) {
            (None, outcome) => outcome.map(|value| (value, None)),
            (Some(watch), Ok(value)) => Ok((value, watch.conclude(self.subject()).err())),
            (Some(watch), Err(error)) => Err(watch.explain(self.subject(), error)),
        }
    }

    /// Ends an enqueue that gives its event.
    #[inline(always)]
    pub fn concluded(&self, outcome: Result<Token>) -> Result<Token> {
        #[cold]
        fn examined(command: &Command, outcome: Result<Token>) -> Result<Token> {
            EVENT_OF_FINDING.set(0);
            let (event, finding) = command.conclude(outcome)?;
            let Some(finding) = finding else { return Ok(event) };
            // The command was carried out, so a program that ignores the status must have its event.
            if bridge::throws() || !matches!(finding, Error::Found { .. }) {
                Ref::<Event>::find(event).inspect(Ref::abandon);
            } else {
                EVENT_OF_FINDING.set(event);
            }
            Err(finding)
        }
        if sanitize::is_on() { examined(self, outcome) } else { outcome }
    }

    /// A number that commands share if they end in the order in which they were enqueued.
    pub fn line(&self, event: &OwnedEvent) -> usize {
        if self.queue.is_in_order() { self.queue.raw() as usize } else { event.raw() as usize }
    }

    /// Whether a failed user event could make the driver hang, crash or give an odd status for this command.
    #[inline]
    fn needs_care(&self) -> bool {
        let context = &self.queue.context;
        context.may_fail_commands()
            && (!self.waits.is_empty() || context.platform().has(Defect::CrashesOnFailureDuringEnqueue))
    }

    /// Enqueues the command, and gives its event if it has one. All of the user's commands pass here.
    #[inline]
    pub fn run(&self, needs_event: bool, enqueue: impl FnOnce(At) -> Result<()>) -> Result<Option<OwnedEvent>> {
        if needs_event || self.is_observed() || self.needs_care() || !self.held.borrow().is_empty() {
            self.run_with_event(enqueue).map(Some)
        } else {
            enqueue(self.at()).map(|()| None).map_err(|error| self.with_allocation_cause(error))
        }
    }

    pub fn run_with_event(&self, enqueue: impl FnOnce(At) -> Result<()>) -> Result<OwnedEvent> {
        let context = &self.queue.context;
        let has = |defect| context.platform().has(defect);
        let must_hold = context.has_open_gates() && has(Defect::UsesFreedFailedEvents);
        if !self.waits.is_empty() && context.may_fail_commands() {
            self.queue.was_gated.store(true, Relaxed);
        }
        self.watching(|watch| watch.begin(self.subject())).transpose()?;
        let enqueued = trace::is_on().then(trace::now);
        let event = {
            let _no_failures = context.exclude_failures();
            if has(Defect::HangsOnFailedWaitList)
                || has(Defect::FailsLaterCommands)
                || has(Defect::FailsCommandsAfterFailedOnes)
            {
                self.require_no_failed_wait()?;
            }
            self.at().with_event(enqueue).or_else(|error| {
                // A driver may answer with the failed event's own status.
                self.require_no_failed_wait()?;
                Err(self.with_allocation_cause(error))
            })?
        };
        self.watching(|watch| watch.is_enqueued_as(&event));
        if (must_hold || !self.held.borrow().is_empty())
            && let Ok(spare) = event.try_clone()
        {
            let keeps = self.held.borrow().iter().cloned().map(Keep::Object).collect();
            self.keep_until(spare, keeps);
        }
        if let Some(enqueued) = enqueued {
            trace::record(&self.queue, self.function, self.work.get(), enqueued, &event);
        }
        Ok(event)
    }

    #[cold]
    fn with_allocation_cause(&self, error: Error) -> Error {
        if error.status() != Some(cl::CL_MEM_OBJECT_ALLOCATION_FAILURE) {
            return error;
        }
        Err::<(), _>(error).diagnose(|| diagnose::late_allocation(&self.queue.context)).unwrap_err()
    }

    pub fn require_no_failed_wait(&self) -> Result<()> {
        if self.queue.context.has_failed_events()
            && let Some(cause) = diagnose::failed_event(self.waits_name, &self.waits)
        {
            refuse!(cl::CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "{cause}");
        }
        Ok(())
    }

    /// Enqueues a command, and returns when the blocking call would. `enqueue` must obey [`At::blocks`].
    pub fn run_blocking(&self, enqueue: impl FnOnce(At) -> Result<()>) -> Result<Option<OwnedEvent>> {
        let context = &self.queue.context;
        let may_fail = context.may_fail_commands();
        self.watching(Watch::blocks);
        if may_fail && context.platform().has(Defect::CrashesOnFailureDuringEnqueue) {
            // The wait must not keep another thread from failing the event that it waits for.
            let event = self.run_with_event(enqueue)?;
            return self.wait(&event).map(|()| Some(event));
        }
        let outcome = self.run(may_fail, |at| enqueue(At { blocks: true, ..at }));
        self.queue.may_have_ended(Reach::Nearby);
        let event = self.explained(outcome)?;
        // Some drivers report a failure only to a wait. A write may have returned before its end.
        if let Some(event) = event.as_ref().filter(|event| may_fail && event.has_ended()) {
            self.explained(event.wait())?;
        }
        Ok(event)
    }

    /// Waits for the command, whose event this is.
    pub fn wait(&self, event: &OwnedEvent) -> Result<()> {
        self.watching(Watch::blocks);
        let outcome = event.wait();
        self.queue.may_have_ended(Reach::Nearby);
        self.explained(outcome)
    }

    /// Holds `keeps` until the command, whose event this is, has ended.
    #[inline]
    pub fn keep_until(&self, event: OwnedEvent, keeps: Keeps) {
        self.queue.context.pending.push(&self.queue.pending, event, keeps);
    }

    /// Names the failed event, if one ended a wait.
    pub fn explained<T>(&self, outcome: Result<T>) -> Result<T> {
        diagnose::wait(outcome, "event_wait_list", &self.waits)
    }

    /// Gives the event to the user, if it is wanted.
    #[inline]
    pub fn hand_over(&self, event: Option<OwnedEvent>) -> Result<Token> {
        let Some(event) = event.filter(|_| self.wants_event) else { return Ok(0) };
        let queue = Parent::new(&self.queue);
        let state = match self.stands_in_for.get() {
            Some(command_type) => Event::StandIn(queue, command_type),
            None => Event::Command(queue),
        };
        // SAFETY: the reference is ours to give.
        unsafe { Ref::register(event.into_raw(), Ok(state)) }.map(|event| event.token())
    }

    #[inline]
    pub fn submit(&self, enqueue: impl FnOnce(At) -> Result<()>) -> Result<Token> {
        self.hand_over(self.run(false, enqueue)?)
    }

    /// For the functions that cannot give an event.
    pub fn submit_without_event(&self, enqueue: impl FnOnce(At) -> Result<()>) -> Result<Token> {
        self.watching(|watch| watch.begin(self.subject())).transpose()?;
        enqueue(self.at()).map(|()| 0)
    }

    pub fn submit_blocking(&self, enqueue: impl FnOnce(At) -> Result<()>) -> Result<Token> {
        self.hand_over(self.run_blocking(enqueue)?)
    }

    /// Enqueues a command, and holds `keeps` until it has ended.
    #[inline(always)]
    pub fn submit_keeping(&self, mut keeps: Keeps, enqueue: impl FnOnce(At) -> Result<()>) -> Result<Token> {
        if keeps.is_empty() {
            return self.submit(enqueue);
        }
        keeps.extend(self.held.take().into_iter().map(Keep::Object));
        let event = self.run_with_event(enqueue)?;
        let for_user = if self.wants_event { event.try_clone().map(Some) } else { Ok(None) };
        self.keep_until(event, keeps);
        self.hand_over(for_user?)
    }
}

/// Waits for all of a queue's commands, and lets go of what they held.
pub fn finish(queue: &Ref<Queue>) -> Result<()> {
    // SAFETY: the queue is pinned.
    let finished = unsafe { call!(clFinish(queue.raw())) };
    queue.may_have_ended(Reach::All);
    finished
}
