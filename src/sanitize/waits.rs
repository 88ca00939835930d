//! The calls in which the program learns that commands have ended. They order what follows, and deliver findings.

use super::finding::deliver;
use super::ledger::{Ledger, device_failure};
use super::mode::is_on;
use super::order::{Awaited, EventKey, Order};
use crate::bridge::Java;
use crate::driver::cl;
use crate::error::{Error, Result};
use crate::handle::{Context, Event, Queue, Ref};
use crate::status;

pub fn key_of(event: &Ref<Event>) -> Option<EventKey> {
    let (Event::Command(queue) | Event::StandIn(queue, _)) = &**event else { return None };
    Some((event.raw() as usize, queue.token()))
}

/// Puts a failure that a driver reports after the fact down to a launch.
pub fn blame(java: Java, context: &Context, function: &'static str, error: Error) -> Error {
    let Error::Driver { status, .. } = error else { return error };
    // From an enqueue, that status is also a plain shortage.
    let is_telling = status != cl::CL_OUT_OF_RESOURCES || !function.starts_with("clEnqueue");
    let suspect = status::may_be_late(status).then(|| Ledger::of(context).book.lock().suspect(is_telling)).flatten();
    let report = suspect.and_then(|launch| device_failure(&launch, status, function).report(java).ok());
    deliver(java, Vec::from_iter(report)).err().unwrap_or(error)
}

fn waited(
    java: Java,
    function: &'static str,
    context: &Ref<Context>,
    outcome: Result<()>,
    see: impl FnOnce(&mut Order, &mut Awaited),
) -> Result<()> {
    let ledger = Ledger::of(context);
    let mut awaited = Awaited::default();
    see(&mut ledger.book.lock().order, &mut awaited);
    ledger.settle(java, context, true)?;
    let due = ledger.book.lock().take_due(&awaited);
    deliver(java, due)?;
    outcome.map_err(|error| blame(java, context, function, error))
}

#[inline]
pub fn waited_for_queue(java: Java, queue: &Ref<Queue>, outcome: Result<()>) -> Result<()> {
    if !is_on() {
        return outcome;
    }
    waited(java, "clFinish", &queue.context, outcome, |order, awaited| order.see_queue(queue.token(), awaited))
}

#[inline]
pub fn waited_for_events(java: Java, events: &[Ref<Event>], outcome: Result<()>) -> Result<()> {
    if !is_on() {
        return outcome;
    }
    let see = |order: &mut Order, awaited: &mut Awaited| {
        events.iter().filter_map(key_of).for_each(|event| order.see_event(event, awaited))
    };
    waited(java, "clWaitForEvents", events[0].context(), outcome, see)
}

/// Follows a query that showed the event's end, and the setting of a callback, which will.
pub fn saw_event(java: Java, event: &Ref<Event>) -> Result<()> {
    let Some(key) = key_of(event).filter(|_| is_on()) else { return Ok(()) };
    let ledger = Ledger::of(event.context());
    ledger.book.lock().order.see_event(key, &mut Awaited::default());
    ledger.settle(java, event.context(), false)
}

/// Fails with what was found in one command that has ended, and in no other.
pub fn own_findings(java: Java, event: &Ref<Event>) -> Result<()> {
    let Some(key) = key_of(event) else { return Ok(()) };
    let ledger = Ledger::of(event.context());
    ledger.book.lock().order.see_event(key, &mut Awaited::default());
    ledger.settle(java, event.context(), true)?;
    let own = ledger.book.lock().take_own(key);
    deliver(java, own)
}

/// Precedes a command that waits for `event` by way of a user event.
pub fn hidden_wait(queue: &Ref<Queue>, event: &Ref<Event>) {
    if let Some(key) = key_of(event) {
        Ledger::of(&queue.context).book.lock().order.follow(queue.token(), key);
    }
}

/// Precedes the setting of a user event.
pub fn gate_opens(context: &Context) {
    if is_on() {
        Ledger::of(context).book.lock().order.gate_opens();
    }
}
