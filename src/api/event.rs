//! Events and their callbacks.

use super::prelude::*;
use crate::callback::{self, About, Registration, entry};
use crate::driver::OwnedEvent;
use crate::handle::Event;
use crate::transfer::refresh_mapped_arrays;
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
        refresh_mapped_arrays();
        // PoCL reports success after waiting for a command that failed.
        if waited.is_ok()
            && context.has_failed_events.load(SeqCst)
            && let Some(cause) = diagnose::failed_event("event_list", &events)
        {
            refuse!(cl::CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "{cause}");
        }
        diagnose::wait(waited, "event_list", &events)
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
        context.has_user_events.store(true, SeqCst);
        context.fragile_gates.fetch_add(context.platform().has(Defect::UsesFreedFailedEvents).into(), SeqCst);
        // SAFETY: the context is pinned, and the new event's reference is ours.
        unsafe { Ref::register(create!(clCreateUserEvent(context.raw()))?, Ok(Event::Free(Parent::new(&context)))) }
            .map(|event| event.token())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_setUserEventStatus(
    env: EnvUnowned,
    _: JClass,
    event: jlong,
    status: jint,
) -> jint {
    guard(env, "clSetUserEventStatus", |_| {
        let event = Ref::<Event>::resolve("event", event)?;
        let Event::Free(context) = &*event else {
            refuse!(cl::CL_INVALID_EVENT, "event belongs to a command; it is not a user event");
        };
        if status > cl::CL_COMPLETE {
            refuse!(cl::CL_INVALID_VALUE, "execution_status is {status}, not CL_COMPLETE or negative");
        }
        context.has_failed_events.fetch_or(status < 0, SeqCst);
        if status < 0 && context.platform().has(Defect::UsesFreedFailedEvents) {
            OwnedEvent::spare_failed();
        }
        // SAFETY: the event is pinned.
        unsafe { call!(clSetUserEventStatus(event.raw(), status)) }
            .diagnose(|| diagnose::user_event_status(event.token()))?;
        // An adopted event was not counted.
        let _ = context.fragile_gates.fetch_update(SeqCst, SeqCst, |open| open.checked_sub(1));
        if status < 0 {
            callback::fire_for_failed_events(context.raw());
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
        let callback = Registration::required(java, "pfn_notify", &upcall, || About::live(event.pinned()))?;
        if event.context().has_failed_events.load(SeqCst) {
            // Before the driver, which may report an event that has failed as complete.
            callback::fire_if_failed(callback.id(), &event);
        }
        // SAFETY: the event is pinned, and `entry::event` takes any user data.
        unsafe { call!(clSetEventCallback(event.raw(), status, Some(entry::event), callback.user_data())) }?;
        // Oclgrind never calls back for a status that was reached before the callback was set.
        if event.context().platform().has(Defect::SkipsLateCallbacks) {
            let now = event.info().value::<i32>(cl::CL_EVENT_COMMAND_EXECUTION_STATUS)?;
            if now <= status {
                callback::fire(callback.id(), if now < 0 { now } else { status });
            }
        }
        callback.leave();
        Ok(())
    })
}
