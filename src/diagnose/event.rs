//! Waits that a failed event ended, and events that were asked for what they do not have.

use super::Diagnosis;
use crate::driver::cl;
use crate::error::{Diagnose, Result};
use crate::handle::{Event, Ref, Token};
use crate::status;

fn failed_event_status(event: &Ref<Event>) -> Option<String> {
    let status = event.info().value(cl::CL_EVENT_COMMAND_EXECUTION_STATUS).ok().filter(|&status: &i32| status < 0)?;
    Some(format!("status {status} ({})", status::name(status)))
}

/// Names the first of `events` that has failed.
pub fn failed_event(name: &'static str, events: &[Ref<Event>]) -> Option<String> {
    events
        .iter()
        .enumerate()
        .find_map(|(index, event)| Some(format!("{name}[{index}] failed with {}", failed_event_status(event)?)))
}

/// The events are asked at once, since programs release them straight after a wait.
pub fn wait<T>(outcome: Result<T>, name: &'static str, events: &[Ref<Event>]) -> Result<T> {
    if outcome.as_ref().err().and_then(|error| error.status()) != Some(cl::CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
    {
        return outcome;
    }
    outcome.diagnose(|| {
        let cause = failed_event(name, events);
        move |_| cause.clone()
    })
}

pub(super) fn profiling(event: Token) -> Option<String> {
    let event = Ref::<Event>::find(event)?;
    let (Event::Command(queue) | Event::StandIn(queue, _)) = &*event else {
        return Some("event is a user event, which has no timings".to_owned());
    };
    if queue.properties & cl::CL_QUEUE_PROFILING_ENABLE == 0 {
        return Some("the event's queue was created without CL_QUEUE_PROFILING_ENABLE".to_owned());
    }
    // The command may have completed since, but the specification leaves no other reason.
    Some(failed_event_status(&event).map_or_else(
        || "the event's command had not completed; wait for it first".to_owned(),
        |status| format!("the event's command failed with {status}"),
    ))
}

pub fn user_event_status(event: Token) -> impl Diagnosis {
    move |status| {
        let event = Ref::<Event>::find(event).filter(|_| status == cl::CL_INVALID_OPERATION)?;
        let now = event.info().value(cl::CL_EVENT_COMMAND_EXECUTION_STATUS).ok().filter(|&now: &i32| now <= 0)?;
        let now = if now == cl::CL_COMPLETE { "CL_COMPLETE".to_owned() } else { now.to_string() };
        Some(format!("the event's status was already set to {now}, and can be set only once"))
    }
}
