//! What a command holds until it has ended.

use super::{CommandBuffer, Mem, Pinned, Ref, release};
use crate::bridge::Kept;
use crate::callback::{self, CallbackId, Registration};
use crate::driver::cl;
use crate::host::Pages;
use smallvec::SmallVec;
use std::sync::Arc;

/// Mostly something that is held only so that it is not dropped.
#[allow(dead_code)]
pub enum Keep {
    Java(Kept),
    Object(Pinned),
    Pages(Pages),
    Callback(Registration),
    Shared(Arc<dyn Send + Sync>),
    /// An event's callback, which the driver will not call if the command fails.
    OnFailure(CallbackId),
    /// A shared block that is released for the user if the command completes.
    Freed(Pinned),
}

pub type Keeps = SmallVec<[Keep; 2]>;

impl Keep {
    /// Whether a command that holds this uses `object`, perhaps through a command buffer.
    pub fn is_for(&self, object: &Pinned) -> bool {
        let Self::Object(held) = self else { return false };
        let records = |buffer: &CommandBuffer| {
            buffer.used.try_lock().is_none_or(|used| used.iter().any(|keep| keep.is_for(object)))
        };
        held.is(object) || held.state().is_some_and(records)
    }

    /// Whether it is held only for the order of deletions.
    pub(super) fn is_sub_buffer(&self) -> bool {
        matches!(self, Self::Object(held) if held.state().is_some_and(Mem::must_outlast_commands))
    }

    pub fn is_part_of(&self, buffer: &Ref<Mem>) -> bool {
        let Self::Object(held) = self else { return false };
        let parent = held.state::<Mem>().and_then(|mem| mem.parent.as_ref());
        std::iter::successors(parent, |mem| mem.parent.as_ref()).any(|whole| whole.is(buffer))
    }

    pub(super) fn command_ended(self, status: i32) {
        match self {
            Self::OnFailure(id) if status < cl::CL_COMPLETE => callback::fire(id, status),
            // The user may have freed it twice.
            Self::Freed(block) if status == cl::CL_COMPLETE => drop(release(block)),
            _ => {}
        }
    }
}
