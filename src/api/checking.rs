//! What Java has to tell and ask under `-Dochre.check`.

use super::prelude::*;
use crate::handle::{Event, after_event_query};

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_takeEventOfFinding(env: EnvUnowned, _: JClass) -> jlong {
    guard_quiet(env, "takeEventOfFinding", |_| Ok(crate::command::take_event_of_finding()))
}

/// An event's marked status, asked on Ochre's own behalf, so that it does not count as the program's wait.
#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_peekAtEvent(env: EnvUnowned, _: JClass, event: jlong) -> jlong {
    guard_value(env, "clGetEventInfo", |_| {
        let peeked = Ref::<Event>::resolve("event", event)?;
        let status = peeked.info().value::<u32>(cl::CL_EVENT_COMMAND_EXECUTION_STATUS)?;
        if status as i32 == cl::CL_COMPLETE {
            // A driver may tell only a wait that the command failed.
            // SAFETY: the event is pinned.
            unsafe { call!(clWaitForEvents(1, &peeked.raw())) }?;
        }
        after_event_query(event);
        Ok(crate::handle::MARK | jlong::from(status))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_noteHiddenWait(
    env: EnvUnowned,
    _: JClass,
    queue: jlong,
    event: jlong,
) {
    guard_quiet(env, "noteHiddenWait", |_| {
        sanitize::hidden_wait(&Ref::resolve("command_queue", queue)?, &Ref::resolve("event", event)?);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_markOwnQueue(env: EnvUnowned, _: JClass, queue: jlong) {
    guard_quiet(env, "markOwnQueue", |_| Ref::resolve("command_queue", queue).map(|queue| sanitize::own_queue(&queue)))
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_renewBuffer(env: EnvUnowned, _: JClass, buffer: jlong) {
    guard_quiet(env, "renewBuffer", |java| sanitize::renew(java, &Ref::resolve("buffer", buffer)?))
}

/// Gives a status, as a wait for the event would, but with no other command's findings.
#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_ownFindings(env: EnvUnowned, _: JClass, event: jlong) -> jint {
    guard(env, "clWaitForEvents", |java| sanitize::own_findings(java, &Ref::resolve("event", event)?))
}
