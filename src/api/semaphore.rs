//! Semaphores, and the external semaphores and memory that other APIs share.

use super::answer::answer;
use super::prelude::*;
use crate::check::Properties;
use crate::driver::{array_or_null, turns};
use crate::handle::Keep;
use crate::handle::{Mem, Semaphore};

const NAME: &str = extensions::SEMAPHORE;

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_createSemaphore(
    env: EnvUnowned,
    _: JClass,
    context: jlong,
    properties: JLongArray,
    errcode_ret: JIntArray,
) -> jlong {
    guard_create(env, "clCreateSemaphoreWithPropertiesKHR", &errcode_ret, |java| {
        let context = Ref::<Context>::resolve("context", context)?;
        let create =
            extension!(context, NAME, clCreateSemaphoreWithPropertiesKHR: clCreateSemaphoreWithPropertiesKHR_t)?;
        let state = Semaphore {
            context: Parent::new(&context),
            retain: extension!(context, NAME, clRetainSemaphoreKHR: clRetainSemaphoreKHR_t)?,
            release: extension!(context, NAME, clReleaseSemaphoreKHR: clReleaseSemaphoreKHR_t)?,
        };
        let properties = Properties::read_nested(java, &properties)?;
        if properties.is_empty() {
            refuse!(cl::CL_INVALID_VALUE, "sema_props must give at least CL_SEMAPHORE_TYPE_KHR");
        }
        context.add_foreign_gate();
        // SAFETY: the context is pinned, the list is terminated, and the new semaphore's reference is ours.
        unsafe {
            let raw = turns::allocating(|| create!(create => (context.raw(), properties.as_ptr())))?;
            Ref::register(raw, Ok(state)).map(|semaphore| semaphore.token())
        }
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_enqueueSemaphores(
    env: EnvUnowned,
    _: JClass,
    signals: jboolean,
    queue: jlong,
    count: jint,
    semaphores: JLongArray,
    payloads: JLongArray,
    wait_count: jint,
    wait_list: JLongArray,
    wants_event: jboolean,
) -> jlong {
    command(
        env,
        if signals { "clEnqueueSignalSemaphoresKHR" } else { "clEnqueueWaitSemaphoresKHR" },
        queue,
        Tail { wait_count, wait_list: &wait_list, wants_event },
        |command| {
            let device = &command.queue.device;
            let function = if signals {
                extension!(device, NAME, clEnqueueSignalSemaphoresKHR: clEnqueueSignalSemaphoresKHR_t)?
            } else {
                extension!(device, NAME, clEnqueueWaitSemaphoresKHR: clEnqueueWaitSemaphoresKHR_t)?
            };
            let semaphores = command.objects::<Semaphore>("sema_objects", count, &semaphores)?;
            if semaphores.is_empty() {
                refuse!(cl::CL_INVALID_VALUE, "the count of sema_objects is 0");
            }
            let payloads = if payloads.is_null() {
                Default::default()
            } else {
                command.java.longs("sema_payload_list", &payloads, semaphores.len())?
            };
            let keeps = semaphores.iter().map(|semaphore| Keep::Object(semaphore.pinned().clone())).collect();
            command.plan(|plan| if signals { plan.signals() } else { plan.waits_unseen() });
            // SAFETY: the semaphores are kept until the command has ended, and have a payload each or none.
            command.submit_keeping(keeps, |at| unsafe {
                enqueue!(at, function => (semaphores.count(), semaphores.as_ptr(), array_or_null(&payloads).cast()))
            })
        },
    )
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_getSemaphoreHandle(
    env: EnvUnowned,
    _: JClass,
    semaphore: jlong,
    device: jlong,
    handle_type: jint,
    size: jlong,
    value: JObject,
    value_offset: jlong,
    value_extent: jlong,
) -> jlong {
    guard_value(env, "clGetSemaphoreHandleForTypeKHR", |java| {
        let (semaphore, named) =
            (Ref::<Semaphore>::resolve("sema_object", semaphore)?, Ref::<Device>::optional("device", device)?);
        let (context, value) =
            (&semaphore.context, Host::new(java, "handle_ptr", value.as_raw(), value_offset, value_extent));
        let export = extension!(context, "cl_khr_external_semaphore", clGetSemaphoreHandleForTypeKHR: clGetSemaphoreHandleForTypeKHR_t)?;
        let device = named.as_ref().unwrap_or(&context.devices[0]);
        context.require_device("device", device)?;
        // Each call makes a new handle, so the room for it is checked first. None is wider than a pointer.
        let size = check::size("handle_size", size)?.min(size_of::<Raw>());
        if !value.is_null() {
            value.span(Direction::ToHost, size, "the handle")?;
        }
        // SAFETY: the handles are pinned, and `answer` vouches for the rest.
        answer(size as jlong, value, None, |size, value, length| unsafe {
            *length = size;
            call!(export => (semaphore.raw(), device.raw(), handle_type as u32, size, value, length))
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_reImportSemaphoreSyncFd(
    env: EnvUnowned,
    _: JClass,
    semaphore: jlong,
    properties: JLongArray,
    descriptor: jint,
) -> jint {
    guard(env, "clReImportSemaphoreSyncFdKHR", |java| {
        let (semaphore, properties) =
            (Ref::<Semaphore>::resolve("sema_object", semaphore)?, Properties::read(java, &properties)?);
        let import = extension!(semaphore.context, "cl_khr_external_semaphore_sync_fd", clReImportSemaphoreSyncFdKHR: clReImportSemaphoreSyncFdKHR_t)?;
        // SAFETY: the semaphore is pinned, and the list is terminated and only read.
        unsafe { call!(import => (semaphore.raw(), properties.as_ptr::<u64>().cast_mut(), descriptor)) }
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_enqueueExternalMemObjects(
    env: EnvUnowned,
    _: JClass,
    acquires: jboolean,
    queue: jlong,
    count: jint,
    objects: JLongArray,
    wait_count: jint,
    wait_list: JLongArray,
    wants_event: jboolean,
) -> jlong {
    const NAME: &str = "cl_khr_external_memory";
    command(
        env,
        if acquires { "clEnqueueAcquireExternalMemObjectsKHR" } else { "clEnqueueReleaseExternalMemObjectsKHR" },
        queue,
        Tail { wait_count, wait_list: &wait_list, wants_event },
        |command| {
            let device = &command.queue.device;
            let function = if acquires {
                extension!(device, NAME, clEnqueueAcquireExternalMemObjectsKHR: clEnqueueAcquireExternalMemObjectsKHR_t)?
            } else {
                extension!(device, NAME, clEnqueueReleaseExternalMemObjectsKHR: clEnqueueReleaseExternalMemObjectsKHR_t)?
            };
            let objects = command.objects::<Mem>("mem_objects", count, &objects)?;
            command.uses(objects.iter());
            command.plan(|plan| if acquires { plan.waits_unseen() } else { plan.signals() });
            // SAFETY: `objects` keeps its handles valid.
            command.submit(|at| unsafe { enqueue!(at, function => (objects.count(), objects.as_ptr())) })
        },
    )
}
