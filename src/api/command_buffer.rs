//! Command buffers (experimental): creating, finalising and running them.

use super::prelude::*;
use crate::check::Properties;
use crate::handle::Keep;
use crate::handle::{CommandBuffer, List, Queue};
use smallvec::smallvec;
use std::sync::atomic::Ordering::Relaxed;

const NAME: &str = extensions::COMMAND_BUFFER;

/// The revision, if it is one whose signatures are known.
fn revision(device: &Device) -> Result<Version> {
    device.require(device.facts.extension(NAME).is_some(), NAME)?;
    match device.facts.extension(NAME).expect("it was required") {
        known @ (Version(0, 9, 0..=8) | Version(1, _, _)) => Ok(known),
        other => refuse!(
            cl::CL_INVALID_OPERATION,
            "the device has revision {other} of {NAME}; Ochre knows 0.9.0 to 0.9.8 and 1.x"
        ),
    }
}

fn require_fit(queues: &List<Queue>, context: &Ref<Context>) -> Result<()> {
    queues.require_context("queues", context, "the command buffer")?;
    queues.iter().try_for_each(|queue| check::host_queue(queue).and_then(|()| revision(&queue.device).map(drop)))
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_createCommandBuffer(
    env: EnvUnowned,
    _: JClass,
    count: jint,
    queues: JLongArray,
    properties: JLongArray,
    errcode_ret: JIntArray,
) -> jlong {
    guard_create(env, "clCreateCommandBufferKHR", &errcode_ret, |java| {
        let (queues, properties) =
            (java.some_handles::<Queue>("queues", count, &queues)?, Properties::read(java, &properties)?);
        require_fit(&queues, &queues[0].context)?;
        let device = &queues[0].device;
        let create = extension!(device, NAME, clCreateCommandBufferKHR: clCreateCommandBufferKHR_t)?;
        let state = CommandBuffer {
            queues: queues.iter().map(Parent::new).collect(),
            revision: revision(device)?,
            retain: extension!(device, NAME, clRetainCommandBufferKHR: clRetainCommandBufferKHR_t)?,
            release: extension!(device, NAME, clReleaseCommandBufferKHR: clReleaseCommandBufferKHR_t)?,
            used: Default::default(),
            is_finalized: false.into(),
            sync_points: Default::default(),
            note: Default::default(),
        };
        // SAFETY: the queues are pinned, and the list is terminated.
        let made = unsafe { create!(create => (queues.count(), queues.as_ptr(), properties.as_ptr())) };
        // SAFETY: the new object's reference is ours.
        unsafe { Ref::register(made.diagnose(|| diagnose::new_command_buffer(&properties))?, Ok(state)) }
            .map(|buffer| buffer.token())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_finalizeCommandBuffer(
    env: EnvUnowned,
    _: JClass,
    buffer: jlong,
) -> jint {
    guard(env, "clFinalizeCommandBufferKHR", |_| {
        let buffer = Ref::<CommandBuffer>::resolve("command_buffer", buffer)?;
        let finalize =
            extension!(buffer.queues[0].device, NAME, clFinalizeCommandBufferKHR: clFinalizeCommandBufferKHR_t)?;
        let _recording = buffer.used.lock();
        buffer.require_recording()?;
        // SAFETY: the command buffer is pinned.
        unsafe { call!(finalize => (buffer.raw())) }.inspect(|()| buffer.is_finalized.store(true, Relaxed))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_enqueueCommandBuffer(
    env: EnvUnowned,
    _: JClass,
    count: jint,
    queues: JLongArray,
    buffer: jlong,
    wait_count: jint,
    wait_list: JLongArray,
    wants_event: jboolean,
) -> jlong {
    guard_value(env, "clEnqueueCommandBufferKHR", |java| {
        let (buffer, queues) = (
            Ref::<CommandBuffer>::resolve("command_buffer", buffer)?,
            java.handles::<Queue>("queues", count, &queues)?,
        );
        let (given, own) = (queues.len(), buffer.queues.len());
        if given != 0 && given != own {
            refuse!(cl::CL_INVALID_VALUE, "{given} queues are given, but the command buffer was created with {own}");
        }
        require_fit(&queues, &buffer.queues[0].context)?;
        let mut command =
            Command::on(java, "clEnqueueCommandBufferKHR", queues.first().unwrap_or(&buffer.queues[0]).clone())?;
        command.take(Tail { wait_count, wait_list: &wait_list, wants_event })?;
        let enqueue = extension!(command.queue.device, NAME, clEnqueueCommandBufferKHR: clEnqueueCommandBufferKHR_t)?;
        command.plan(|plan| plan.replays(&buffer));
        // SAFETY: the queues are pinned and only read; the command buffer, and so all that it uses, is kept.
        let enqueued = command.submit_keeping(smallvec![Keep::Object(buffer.pinned().clone())], |at| unsafe {
            call!(enqueue => (queues.count(), queues.as_ptr().cast_mut(), buffer.raw(), at.count, at.waits, at.event))
        });
        command.concluded(enqueued.diagnose(|| diagnose::enqueue_command_buffer(&buffer, &command.queue)))
    })
}
