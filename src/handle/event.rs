//! An event's state, and what follows when the program sees it end.

use super::{Context, Held, Parent, Pending, Pinned, Queue, Reach, Ref, Token};
use crate::callback::{About, Hold};
use crate::driver::{Info, Subject, cl};
use crate::host::refresh_mapped_arrays;
use std::sync::atomic::AtomicBool;

pub enum Event {
    Command(Parent<Queue>),
    /// That of a command which took the place of the user's, whose type this is.
    StandIn(Parent<Queue>, u32),
    /// With whether it has had a status, since a driver may accept a second one.
    User(Parent<Context>, AtomicBool),
    /// One made from a GL fence, or another library's.
    Free(Parent<Context>),
}

impl Event {
    #[inline]
    pub fn context(&self) -> &Ref<Context> {
        match self {
            Self::Command(queue) | Self::StandIn(queue, _) => &queue.context,
            Self::User(context, _) | Self::Free(context) => context,
        }
    }

    /// Sees to it that its command is sent to the device, if it has one. A failure is for the command to report.
    pub fn flush(&self) {
        if let Self::Command(queue) | Self::StandIn(queue, _) = self {
            // SAFETY: the event pins its queue.
            let _ = unsafe { call!(clFlush(queue.raw())) };
        }
    }

    /// Follows every call that can show the user that the event has ended.
    pub fn may_have_ended(&self) {
        match self {
            Self::Command(queue) | Self::StandIn(queue, _) => queue.may_have_ended(Reach::Nearby),
            Self::User(context, _) | Self::Free(context) => {
                refresh_mapped_arrays();
                context.pending.let_go(&context.pending.unqueued, Reach::Nearby);
            }
        }
    }
}

impl Ref<Event> {
    pub fn has_ended(&self) -> bool {
        self.info().value(cl::CL_EVENT_COMMAND_EXECUTION_STATUS).is_ok_and(|status: i32| status <= cl::CL_COMPLETE)
    }
}

/// Follows a query that may have told the user that the event's command has ended.
#[inline]
pub fn after_event_query(event: Token) {
    refresh_mapped_arrays();
    if Pending::is_any_busy()
        && let Some(event) = Ref::<Event>::find(event)
    {
        event.may_have_ended();
    }
}

impl Pinned {
    /// For a callback in which the handle is usable, whatever the user has released.
    pub fn about_live(&self) -> About {
        About { hold: Some(Box::new(Held::new(self))), ..self.about_gone() }
    }

    /// For a callback that tells of the object's destruction.
    pub fn about_gone(&self) -> About {
        About { token: self.token(), address: self.raw() as usize, hold: None }
    }
}

impl Hold for Held {
    fn before_call(&self, status: i32) -> i32 {
        let Some(event) = self.object().state::<Event>() else { return status };
        event.may_have_ended();
        // SAFETY: the event is held.
        let info = unsafe { Info::new(Subject::Event(self.object().raw())) };
        // Some drivers give the status that was asked for, even if the command failed.
        match info.value(cl::CL_EVENT_COMMAND_EXECUTION_STATUS) {
            Ok(failure @ ..0) if status >= 0 => failure,
            _ => status,
        }
    }
}
