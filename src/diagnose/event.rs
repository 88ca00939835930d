//! Waits that a failed event ended.

use crate::driver::cl;
use crate::error::{Diagnose, Result};
use crate::handle::{Event, Ref};
use crate::status;

/// Names the first of `events` that has failed.
pub fn failed_event(name: &'static str, events: &[Ref<Event>]) -> Option<String> {
    events.iter().enumerate().find_map(|(index, event)| {
        let status =
            event.info().value(cl::CL_EVENT_COMMAND_EXECUTION_STATUS).ok().filter(|&status: &i32| status < 0)?;
        Some(format!("{name}[{index}] failed with status {status} ({})", status::name(status)))
    })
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
