//! Events and their callbacks.

use super::prelude::*;
use crate::callback::{self, Registration, entry, lookout};
use crate::driver::OwnedEvent;
use crate::handle::Event;
use crate::handle::Keep;
use crate::host::{merge_waiting_unmaps, retake_waiting_copies};
use smallvec::smallvec;
use std::sync::atomic::Ordering::SeqCst;

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_waitForEvents(
    env: EnvUnowned,
    _: JClass,
    count: jint,
    events: JLongArray,
) -> jint {
    guard(env, "clWaitForEvents", |java| {
        let events = java.some_handles::<Event>("event_list", count, &events)?;
        let context = events[0].context();
        events.require_context("event_list", context, "event_list[0]")?;
        // SAFETY: `events` keeps its handles valid.
        let waited = unsafe { call!(clWaitForEvents(events.count(), events.as_ptr())) };
        events.iter().for_each(|event| event.may_have_ended());
        // Some drivers report success after waiting for a command that failed.
        let outcome = if waited.is_ok()
            && context.has_failed_events()
            && let Some(cause) = diagnose::failed_event("event_list", &events)
        {
            Err(refusal!(cl::CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "{cause}"))
        } else {
            diagnose::wait(waited, "event_list", &events)
        };
        sanitize::waited_for_events(java, &events, outcome)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_createUserEvent(
    env: EnvUnowned,
    _: JClass,
    context: jlong,
    errcode_ret: JIntArray,
) -> jlong {
    guard_create(env, "clCreateUserEvent", &errcode_ret, |_| {
        let context = Ref::<Context>::resolve("context", context)?;
        context.platform().require(Version::V1_1)?;
        // SAFETY: the context is pinned, and the new event's reference is ours.
        let event = unsafe {
            Ref::register(
                create!(clCreateUserEvent(context.raw()))?,
                Ok(Event::User(Parent::new(&context), false.into())),
            )
        }?;
        context.open_gates.fetch_add(1, SeqCst);
        Ok(event.token())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_setUserEventStatus(
    env: EnvUnowned,
    _: JClass,
    event: jlong,
    status: jint,
) -> jint {
    guard(env, "clSetUserEventStatus", |java| {
        let event = Ref::<Event>::resolve("event", event)?;
        let (Event::User(context, _) | Event::Free(context)) = &*event else {
            refuse!(cl::CL_INVALID_EVENT, "event belongs to a command; it is not a user event");
        };
        if status > cl::CL_COMPLETE {
            refuse!(cl::CL_INVALID_VALUE, "execution_status is {status}, not CL_COMPLETE or negative");
        }
        sanitize::gate_opens(context);
        merge_waiting_unmaps(java, context.raw())?;
        retake_waiting_copies(java, context.raw())?;
        context.pending.has_failures.fetch_or(status < 0, SeqCst);
        if status < 0 && context.platform().has(Defect::UsesFreedFailedEvents) {
            OwnedEvent::spare_failed();
        }
        let no_enqueues = if status < 0 { context.exclude_failures() } else { None };
        // SAFETY: the event is pinned.
        let set = unsafe { call!(clSetUserEventStatus(event.raw(), status)) };
        drop(no_enqueues);
        set.diagnose(|| diagnose::user_event_status(event.token()))?;
        if matches!(&*event, Event::User(_, was_set) if !was_set.swap(true, SeqCst)) {
            context.open_gates.fetch_sub(1, SeqCst);
        }
        if status < 0 {
            event.may_have_ended();
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_setEventCallback(
    env: EnvUnowned,
    _: JClass,
    event: jlong,
    status: jint,
    upcall: JObject,
    tells_program: jboolean,
) -> jint {
    guard(env, "clSetEventCallback", |java| {
        let event = Ref::<Event>::resolve("event", event)?;
        event.context().platform().require(Version::V1_1)?;
        if !(cl::CL_COMPLETE..=cl::CL_SUBMITTED).contains(&status) {
            refuse!(
                cl::CL_INVALID_VALUE,
                "command_exec_callback_type is {status}, not CL_SUBMITTED, CL_RUNNING or CL_COMPLETE"
            );
        }
        let callback = Registration::required(java, "pfn_notify", &upcall, || event.pinned().about_live())?;
        let context = event.context();
        if tells_program {
            sanitize::saw_event(java, &event)?;
        }
        let ask_status = || event.info().value::<i32>(cl::CL_EVENT_COMMAND_EXECUTION_STATUS);
        // In this order, since a gate closes only after it has failed its commands.
        let may_fail = context.has_open_gates();
        // Before the driver, which may report an event that has failed as complete.
        if context.has_failed_events()
            && let Ok(failure @ ..0) = ask_status()
        {
            callback::fire(callback.id(), failure);
            return Ok(());
        }
        let has = |defect| context.platform().has(defect);
        // One that is due already takes its turn behind those that the lookout has yet to find due.
        if has(Defect::CallsBackLate)
            && !matches!(&*event, Event::User(..))
            && (ask_status()? > status || lookout::is_watching())
        {
            event.flush();
            // SAFETY: the event is pinned.
            if lookout::watch(unsafe { OwnedEvent::retain(event.raw()) }?, status, callback.id()) {
                callback.leave();
                return Ok(());
            }
        }
        let watched = if may_fail && has(Defect::SkipsCallbacksOfFailedCommands) {
            // SAFETY: the event is pinned.
            Some(unsafe { OwnedEvent::retain(event.raw()) }?)
        } else {
            None
        };
        // SAFETY: the event is pinned, and `entry::event` takes any user data.
        unsafe { call!(clSetEventCallback(event.raw(), status, Some(entry::event), callback.user_data())) }?;
        if let Some(watched) = watched {
            context.pending.push(&context.pending.unqueued, watched, smallvec![Keep::OnFailure(callback.id())]);
        }
        if has(Defect::SkipsLateCallbacks) {
            let now = ask_status()?;
            if now <= status {
                callback::fire(callback.id(), if now < 0 { now } else { status });
            }
        }
        callback.leave();
        Ok(())
    })
}
