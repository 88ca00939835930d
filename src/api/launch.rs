//! Launching kernels.

use super::prelude::*;
use crate::callback::{About, Registration, entry};
use crate::check::{Value, WorkSize};
use crate::command::At;
use crate::driver::array_or_null;
use crate::handle::{self, Argument, Arguments, Kernel, Mem, Shape};
use smallvec::SmallVec;

/// `arguments` is the kernel's, locked.
#[inline(always)]
fn launch(
    command: &Command,
    kernel: &Ref<Kernel>,
    arguments: &Arguments,
    size: &WorkSize,
    is_task: bool,
) -> Result<Token> {
    let device = &command.queue.device;
    let mut in_use = check::InUse::default();
    check::ready_to_launch(kernel, arguments, device, &mut in_use)?;
    let [offset, global, local] = size.pointers();
    command.work.set(Work::Kernel(kernel.token()));
    // SAFETY: the kernel is pinned and locked, its arguments are held, and each array has enough elements.
    let enqueue = |at: At| unsafe {
        if is_task {
            enqueue!(at, clEnqueueTask(kernel.raw()))
        } else {
            enqueue!(at, clEnqueueNDRangeKernel(kernel.raw(), size.dimensions as u32, offset, global, local))
        }
    };
    let launched = if in_use.keeps.is_empty() {
        command.submit(enqueue)
    } else {
        command.submit_keeping(std::mem::take(&mut in_use.keeps), enqueue)
    };
    launched.diagnose(|| diagnose::launch(kernel, arguments, device.token(), *size))
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_enqueueNdRangeKernel(
    env: EnvUnowned,
    _: JClass,
    queue: jlong,
    kernel: jlong,
    work_dim: jint,
    offset: JLongArray,
    global: JLongArray,
    local: JLongArray,
    wait_count: jint,
    wait_list: JLongArray,
    wants_event: jboolean,
) -> jlong {
    command(env, "clEnqueueNDRangeKernel", queue, (wait_count, &wait_list, wants_event), |command| {
        let kernel = command.object::<Kernel>("kernel", kernel)?;
        let size = WorkSize::read(command.java, work_dim, [&offset, &global, &local])?;
        launch(command, &kernel, &kernel.arguments.lock(), &size, false)
    })
}

/// The usual launch, with its sizes as primitives: no offset, and a local size if `has_local`.
#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_enqueueRange(
    env: EnvUnowned,
    _: JClass,
    queue: jlong,
    kernel: jlong,
    work_dim: jint,
    global_x: jlong,
    global_y: jlong,
    global_z: jlong,
    has_local: jboolean,
    local_x: jlong,
    local_y: jlong,
    local_z: jlong,
    wait_count: jint,
    wait_list: JLongArray,
    wants_event: jboolean,
) -> jlong {
    command(env, "clEnqueueNDRangeKernel", queue, (wait_count, &wait_list, wants_event), |command| {
        let kernel = command.object::<Kernel>("kernel", kernel)?;
        let words = [0, 0, 0, global_x, global_y, global_z, local_x, local_y, local_z];
        let size = WorkSize::unpack(work_dim.into(), if has_local { 2 } else { 0 }, &words)?;
        launch(command, &kernel, &kernel.arguments.lock(), &size, false)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_enqueueTask(
    env: EnvUnowned,
    _: JClass,
    queue: jlong,
    kernel: jlong,
    wait_count: jint,
    wait_list: JLongArray,
    wants_event: jboolean,
) -> jlong {
    command(env, "clEnqueueTask", queue, (wait_count, &wait_list, wants_event), |command| {
        let kernel = command.object::<Kernel>("kernel", kernel)?;
        launch(command, &kernel, &kernel.arguments.lock(), &WorkSize::TASK, true)
    })
}

/// Sets those of the `count` arguments in `words` that have changed. Each is a header, `tag | size << 8`,
/// and a payload: none for tag 0 (as it is) and 3 (local memory), the bytes for 1, a token for 2.
#[inline]
fn set_changed(kernel: &Ref<Kernel>, arguments: &Arguments, count: i64, mut words: &[u64]) -> Result<()> {
    for index in 0..count as i32 {
        let (tag, size) = (words[0] & 0xff, (words[0] >> 8) as usize);
        let payload;
        (payload, words) = words[1..].split_at([0, size.div_ceil(8), 1, 0][tag as usize]);
        let (value, size) = match tag {
            0 => continue,
            1 => (Value::Words(payload), size),
            2 => (Value::Handle(payload[0] as Token), size_of::<Raw>()),
            _ => (Value::Null, size),
        };
        let is_unchanged = match (arguments.get(kernel.parameter(index)?.0), value) {
            (Argument::Other, _) => false,
            (Argument::Object(now) | Argument::Kept(now), Value::Handle(token)) => {
                now == token && handle::is_alive(token)
            }
            (now, _) => now == value.as_argument(size),
        };
        if !is_unchanged {
            check::set_argument(kernel, arguments, index, size, value)?;
        }
    }
    Ok(())
}

/// Sets the arguments and launches, in one crossing and under one lock. The packet's words are the
/// dimensions, flags (1: an offset, 2: a local size), three each of offset, global and local size,
/// the number of arguments, and the arguments.
#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_launch(
    env: EnvUnowned,
    _: JClass,
    queue: jlong,
    kernel: jlong,
    packet: JLongArray,
    words: jint,
    wait_count: jint,
    wait_list: JLongArray,
    wants_event: jboolean,
) -> jlong {
    command(env, "clEnqueueNDRangeKernel", queue, (wait_count, &wait_list, wants_event), |command| {
        let kernel = command.object::<Kernel>("kernel", kernel)?;
        let mut room = SmallVec::new();
        let packet = command.java.longs_into("packet", &packet, words as usize, &mut room)?;
        let size = WorkSize::unpack(packet[0], packet[1], packet[2..].first_chunk().expect("a packet has its range"))?;
        let arguments = kernel.arguments.lock();
        // SAFETY: `i64` and `u64` have the same layout, and every bit pattern is a value of both.
        set_changed(&kernel, &arguments, packet[11], unsafe { packet[12..].align_to().1 })?;
        launch(command, &kernel, &arguments, &size, false)
    })
}

/// As in JOCL, the call waits for the command.
#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_enqueueNativeKernel(
    env: EnvUnowned,
    _: JClass,
    queue: jlong,
    upcall: JObject,
    count: jint,
    objects: JLongArray,
    wait_count: jint,
    wait_list: JLongArray,
    wants_event: jboolean,
) -> jlong {
    command(env, "clEnqueueNativeKernel", queue, (wait_count, &wait_list, wants_event), |command| {
        let device = &command.queue.device;
        let callback = Registration::required(command.java, "user_func", &upcall, || About::Nothing)?;
        device.require(device.facts.has_native_kernels, "native kernels")?;
        let objects = command.objects::<Mem>("mem_list", count, &objects)?;
        if let Some(index) = objects.iter().position(|mem| !matches!(mem.shape, Shape::Buffer)) {
            refuse!(cl::CL_INVALID_MEM_OBJECT, "mem_list[{index}] is not a buffer");
        }
        // The function never sees the addresses, and PoCL crashes on buffers that involve sub-buffers.
        let buffers: Vec<_> = objects
            .iter()
            .map(Ref::raw)
            .filter(|_| !device.platform.has(Defect::CrashesOnNativeKernelBuffers))
            .collect();
        // The driver copies this block, and replaces the handles in its copy with addresses.
        let mut block: Vec<Raw> = std::iter::once(callback.user_data()).chain(buffers.iter().copied()).collect();
        let (start, size) = (block.as_mut_ptr(), size_of_val(&block[..]));
        let places: Vec<*const std::ffi::c_void> =
            (1..block.len()).map(|index| start.wrapping_add(index).cast_const().cast()).collect();
        // SAFETY: the block starts with the callback's number, and has a pinned buffer at each place.
        let event = command.run(true, |at| unsafe {
            enqueue!(
                at,
                clEnqueueNativeKernel(
                    Some(entry::native_kernel),
                    start.cast(),
                    size,
                    buffers.len() as u32,
                    array_or_null(&buffers),
                    array_or_null(&places).cast_mut()
                )
            )
        })?;
        command.explained(event.as_ref().expect("an event was asked for").wait())?;
        command.hand_over(event)
    })
}
