//! Unified shared memory.

use super::answer::answer;
use super::prelude::*;
use super::shared;
use crate::check::Properties;
use crate::handle::{Flavor, Kind};
use crate::protocol::UsmForm;
use smallvec::smallvec;

const NAME: &str = extensions::USM;

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_usmAlloc(
    env: EnvUnowned,
    _: JClass,
    form: jint,
    context: jlong,
    device: jlong,
    properties: JLongArray,
    size: jlong,
    alignment: jint,
    errcode_ret: JIntArray,
) -> jlong {
    let form = UsmForm::from_java(form);
    let function = match form {
        UsmForm::Host => "clHostMemAllocINTEL",
        UsmForm::Shared => "clSharedMemAllocINTEL",
        UsmForm::Device => "clDeviceMemAllocINTEL",
    };
    guard_create(env, function, &errcode_ret, |java| {
        let context = Ref::<Context>::resolve("context", context)?;
        context.device_with(NAME, |facts| facts.extension(NAME).is_some())?;
        let device = if form == UsmForm::Device {
            Some(Ref::<Device>::resolve("device", device)?)
        } else {
            Ref::optional("device", device)?
        };
        device.iter().try_for_each(|device| context.require_device("device", device))?;
        if size <= 0 {
            refuse!(cl::CL_INVALID_BUFFER_SIZE, "size is {size}");
        }
        if alignment < 0 || alignment.count_ones() > 1 {
            refuse!(cl::CL_INVALID_VALUE, "alignment is {alignment}, not 0 or a power of two");
        }
        let (properties, size, alignment) = (Properties::read(java, &properties)?, size as usize, alignment as u32);
        let (raw, list, device) = (context.raw(), properties.as_ptr(), device.as_ref().map_or(null_mut(), Ref::raw));
        let allocate_host = extension!(context, NAME, clHostMemAllocINTEL: clHostMemAllocINTEL_t)?;
        let allocate = match form {
            UsmForm::Device => extension!(context, NAME, clDeviceMemAllocINTEL: clDeviceMemAllocINTEL_t)?,
            _ => extension!(context, NAME, clSharedMemAllocINTEL: clSharedMemAllocINTEL_t)?,
        };
        // SAFETY: the handles are pinned, the list is terminated, and the block is new and has `size` bytes.
        unsafe {
            let address = if form == UsmForm::Host {
                create!(allocate_host => (raw, list, size, alignment))
            } else {
                create!(allocate => (raw, device, list, size, alignment))
            };
            shared::enter(
                java,
                &context,
                ((address.diagnose(|| diagnose::usm_allocation(context.token(), size, &properties))?, 0), size),
                (if form == UsmForm::Device { Flavor::DeviceOnly } else { Flavor::Unified }, 0),
            )
        }
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_getMemAllocInfo(
    env: EnvUnowned,
    _: JClass,
    context: jlong,
    pointer: JObject,
    pointer_offset: jlong,
    pointer_extent: jlong,
    name: jint,
    size: jlong,
    value: JObject,
    value_offset: jlong,
    value_extent: jlong,
) -> jlong {
    guard_value(env, "clGetMemAllocInfoINTEL", |java| {
        let (context, pointer) = (
            Ref::<Context>::resolve("context", context)?,
            Host::new(java, "ptr", pointer.as_raw(), pointer_offset, pointer_extent),
        );
        let ask = extension!(context, NAME, clGetMemAllocInfoINTEL: clGetMemAllocInfoINTEL_t)?;
        let span =
            (!pointer.is_null()).then(|| pointer.device_span(Direction::FromHost, 0, 0, "the query")).transpose()?;
        // Memory without an address is no allocation, which is what the driver says of NULL too.
        let address = span.as_ref().and_then(|span| span.address()).unwrap_or(null_mut());
        let handles = match name as u32 {
            cl::CL_MEM_ALLOC_DEVICE_INTEL => Some(Kind::Device),
            cl::CL_MEM_ALLOC_BASE_PTR_INTEL => Some(Kind::Shared),
            _ => None,
        };
        // SAFETY: the context is pinned, the address is only looked up, and `answer` vouches for the rest.
        answer(
            size,
            Host::new(java, "param_value", value.as_raw(), value_offset, value_extent),
            handles,
            |size, value, length| unsafe { call!(ask => (context.raw(), address, name as u32, size, value, length)) },
        )
    })
}

/// A migration with its flags, or with `advises` a piece of advice.
#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_enqueueUsmHint(
    env: EnvUnowned,
    _: JClass,
    advises: jboolean,
    queue: jlong,
    pointer: JObject,
    pointer_offset: jlong,
    pointer_extent: jlong,
    size: jlong,
    hint: jlong,
    wait_count: jint,
    wait_list: JLongArray,
    wants_event: jboolean,
) -> jlong {
    command(
        env,
        if advises { "clEnqueueMemAdviseINTEL" } else { "clEnqueueMigrateMemINTEL" },
        queue,
        Tail { wait_count, wait_list: &wait_list, wants_event },
        |command| {
            let (java, device, size) = (command.java, &command.queue.device, check::size("size", size)?);
            let advise = advises
                .then(|| extension!(device, NAME, clEnqueueMemAdviseINTEL: clEnqueueMemAdviseINTEL_t))
                .transpose()?;
            let migrate = (!advises)
                .then(|| extension!(device, NAME, clEnqueueMigrateMemINTEL: clEnqueueMigrateMemINTEL_t))
                .transpose()?;
            let (address, keep) = check::shared_memory(
                &command.queue.context,
                Host::new(java, "ptr", pointer.as_raw(), pointer_offset, pointer_extent),
                Direction::FromHost,
                size,
            )?;
            // SAFETY: the range is shared memory, kept until the command has ended.
            command.submit_keeping(smallvec![keep], |at| unsafe {
                match (advise, migrate) {
                    (Some(advise), _) => enqueue!(at, advise => (address, size, hint as u32)),
                    (_, Some(migrate)) => enqueue!(at, migrate => (address, size, hint as u64)),
                    (None, None) => unreachable!("one of the two was resolved"),
                }
            })
        },
    )
}
