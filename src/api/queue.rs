//! Command queues, and the commands that only order others.

use super::prelude::*;
use crate::check::Properties;
use crate::handle::{self, Queue};
use crate::trace;

const CREATE_QUEUE: &str = "cl_khr_create_command_queue";

/// # Safety
/// `create` must make a queue from the context and the device that it is given, with `flags`.
unsafe fn new_queue(
    context: Token,
    device: Token,
    flags: u64,
    create: impl FnOnce(&Ref<Context>, &Ref<Device>) -> Result<Raw>,
) -> Result<Token> {
    let (context, device) = (Ref::<Context>::resolve("context", context)?, Ref::<Device>::resolve("device", device)?);
    context.require_device("device", &device)?;
    let is_on_device = flags & cl::CL_QUEUE_ON_DEVICE != 0;
    if is_on_device {
        let has = device.info().value::<u32>(cl::CL_DEVICE_MAX_ON_DEVICE_QUEUES).is_ok_and(|count| count > 0);
        device
            .require(has, "device-side queues")
            .map_err(|error| error.with_status(cl::CL_INVALID_QUEUE_PROPERTIES))?;
    }
    let raw = create(&context, &device)?;
    // Asking for the default device queue again gives the same queue, retained.
    if let Some(known) = Ref::<Queue>::at(raw).filter(|known| is_on_device && known.is_on_device()) {
        let retained = handle::retain(known.pinned());
        // SAFETY: the reference that the driver just added is spare.
        return unsafe { call!(clReleaseCommandQueue(raw)) }.and(retained).map(|()| known.token());
    }
    // SAFETY: the queue is new, and its reference is ours.
    unsafe { Ref::register(raw, Ok(Queue::new(Parent::new(&context), Parent::new(&device), flags))) }
        .inspect(sanitize::new_queue)
        .map(|queue| queue.token())
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_createCommandQueue(
    env: EnvUnowned,
    _: JClass,
    context: jlong,
    device: jlong,
    flags: jlong,
    errcode_ret: JIntArray,
) -> jlong {
    guard_create(env, "clCreateCommandQueue", &errcode_ret, |_| {
        // SAFETY: both handles are pinned.
        unsafe {
            new_queue(context, device, flags as u64, |context, device| {
                create!(clCreateCommandQueue(context.raw(), device.raw(), trace::queue_flags(flags as u64)))
                    .diagnose(|| diagnose::queue(device.token(), flags as u64, Vec::new()))
            })
        }
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_createCommandQueueWithProperties(
    env: EnvUnowned,
    _: JClass,
    khr: jboolean,
    context: jlong,
    device: jlong,
    properties: JLongArray,
    errcode_ret: JIntArray,
) -> jlong {
    let function = if khr { "clCreateCommandQueueWithPropertiesKHR" } else { "clCreateCommandQueueWithProperties" };
    guard_create(env, function, &errcode_ret, |java| {
        let properties = Properties::read(java, &properties)?;
        let flags = properties.values(cl::CL_QUEUE_PROPERTIES.into()).fold(0, |all, flags| all | flags);
        let given = (trace::queue_flags(flags) != flags).then(|| properties.terminated());
        let properties = if given.is_some() {
            properties.with(cl::CL_QUEUE_PROPERTIES.into(), trace::queue_flags(flags))
        } else {
            properties
        };
        let create = |context: &Ref<Context>, device: &Ref<Device>| {
            if !khr && offers!(device.platform, V2_0, clCreateCommandQueueWithProperties) {
                // SAFETY: both handles are pinned, and the list is terminated.
                return unsafe {
                    create!(clCreateCommandQueueWithProperties(context.raw(), device.raw(), properties.as_ptr()))
                };
            }
            if khr || device.facts.extension(CREATE_QUEUE).is_some() {
                let create = extension!(device, CREATE_QUEUE, clCreateCommandQueueWithPropertiesKHR: clCreateCommandQueueWithPropertiesKHR_t)?;
                // SAFETY: as above.
                return unsafe { create!(create => (context.raw(), device.raw(), properties.as_ptr())) };
            }
            properties.require_only(&[cl::CL_QUEUE_PROPERTIES])?;
            // SAFETY: both handles are pinned.
            unsafe { create!(clCreateCommandQueue(context.raw(), device.raw(), trace::queue_flags(flags))) }
        };
        // SAFETY: `create` makes such a queue.
        let queue = unsafe { new_queue(context, device, flags, create) }
            .diagnose(|| diagnose::queue(device, flags, properties.pairs()))?;
        if let Some(given) = given {
            Ref::<Queue>::resolve("command_queue", queue)?.given_properties.get_or_init(|| given);
        }
        Ok(queue)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_setCommandQueueProperty(env: EnvUnowned, _: JClass) -> jint {
    guard(env, "clSetCommandQueueProperty", |_| {
        refuse!(
            cl::CL_INVALID_OPERATION,
            "OpenCL 1.1 removed this function; give the properties when creating the queue"
        )
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_setDefaultDeviceCommandQueue(
    env: EnvUnowned,
    _: JClass,
    context: jlong,
    device: jlong,
    queue: jlong,
) -> jint {
    guard(env, "clSetDefaultDeviceCommandQueue", |_| {
        let (context, device) =
            (Ref::<Context>::resolve("context", context)?, Ref::<Device>::resolve("device", device)?);
        context.platform().require(Version::V2_1)?;
        context.require_device("device", &device)?;
        let queue = Ref::<Queue>::resolve("command_queue", queue)?;
        if !queue.is_on_device() || queue.context.raw() != context.raw() {
            refuse!(cl::CL_INVALID_COMMAND_QUEUE, "command_queue is not a device-side queue of this context");
        }
        // SAFETY: all three are pinned.
        unsafe { call!(clSetDefaultDeviceCommandQueue(context.raw(), device.raw(), queue.raw())) }
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_flush(env: EnvUnowned, _: JClass, queue: jlong) -> jint {
    guard(env, "clFlush", |_| {
        let queue = Ref::<Queue>::resolve("command_queue", queue)?;
        check::host_queue(&queue)?;
        // SAFETY: the queue is pinned.
        unsafe { call!(clFlush(queue.raw())) }
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_finish(env: EnvUnowned, _: JClass, queue: jlong) -> jint {
    guard(env, "clFinish", |java| {
        let queue = Ref::<Queue>::resolve("command_queue", queue)?;
        check::host_queue(&queue)?;
        sanitize::waited_for_queue(java, &queue, crate::command::finish(&queue))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_enqueueMarkerOrBarrier(
    env: EnvUnowned,
    _: JClass,
    barrier: jboolean,
    queue: jlong,
    wait_count: jint,
    wait_list: JLongArray,
    wants_event: jboolean,
) -> jlong {
    let function = if barrier { "clEnqueueBarrierWithWaitList" } else { "clEnqueueMarkerWithWaitList" };
    command(env, function, queue, Tail { wait_count, wait_list: &wait_list, wants_event }, |command| {
        command.queue.context.platform().require(Version::V1_2)?;
        command.plan(|plan| plan.orders(barrier));
        // SAFETY: these have only the arguments in `at`.
        command.submit(|at| unsafe {
            if barrier {
                enqueue!(at, clEnqueueBarrierWithWaitList())
            } else {
                enqueue!(at, clEnqueueMarkerWithWaitList())
            }
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_enqueueMarker(
    env: EnvUnowned,
    _: JClass,
    queue: jlong,
    wants_event: jboolean,
) -> jlong {
    command(
        env,
        "clEnqueueMarker",
        queue,
        Tail { wait_count: 0, wait_list: &JLongArray::default(), wants_event },
        |command| {
            if !wants_event {
                refuse!(cl::CL_INVALID_VALUE, "event is null");
            }
            command.plan(|plan| plan.orders(false));
            // SAFETY: it has only the arguments in `at`.
            command.submit(|at| unsafe { call!(clEnqueueMarker(at.queue, at.event)) })
        },
    )
}

/// The two OpenCL 1.0 barriers, which give no event. With `waits`, it is `clEnqueueWaitForEvents`.
#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_enqueueOldBarrier(
    env: EnvUnowned,
    _: JClass,
    waits: jboolean,
    queue: jlong,
    count: jint,
    events: JLongArray,
) -> jint {
    guard(env, if waits { "clEnqueueWaitForEvents" } else { "clEnqueueBarrier" }, |java| {
        let queue = Ref::<Queue>::resolve("command_queue", queue)?;
        let events =
            if waits { java.some_handles::<handle::Event>("event_list", count, &events)? } else { Default::default() };
        let mut command = Command::on(java, "clEnqueueBarrier", queue)?;
        command.wait_for("event_list", events)?;
        command.plan(|plan| plan.orders(true));
        // SAFETY: these have only the arguments in `at`.
        let enqueued = unsafe {
            if offers!(command.queue.context.platform(), V1_2, clEnqueueBarrierWithWaitList) {
                // The successor of both does the same, and can give the event that Ochre may need.
                command.submit(|at| enqueue!(at, clEnqueueBarrierWithWaitList()))
            } else if waits {
                command.submit_without_event(|at| call!(clEnqueueWaitForEvents(at.queue, at.count, at.waits)))
            } else {
                command.submit_without_event(|at| call!(clEnqueueBarrier(at.queue)))
            }
        };
        command.concluded(enqueued).map(drop)
    })
}
