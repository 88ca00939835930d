//! Launching kernels.

use super::prelude::*;
use crate::callback::{About, Registration, entry};
use crate::check::WorkSize;
use crate::driver::array_or_null;
use crate::handle::{Arguments, Keep, Kernel, List, Mem, Shape};
use crate::protocol::packet_word;
use smallvec::{SmallVec, smallvec};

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
    let mut in_use = kernel::InUse::default();
    kernel::ready_to_launch(kernel, arguments, device, &mut in_use)?;
    let [offset, global, local] = size.pointers();
    if crate::trace::is_on() {
        let is_cramped = size.local.is_none() && crate::trace::forces_tiny_groups(&size.global[..size.dimensions]);
        command.work.set(Work::Kernel(kernel.token(), is_cramped));
    }
    command.plan(|plan| plan.launches(command.java, command.function, kernel, arguments, size)).transpose()?;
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
    command(env, "clEnqueueNDRangeKernel", queue, Tail { wait_count, wait_list: &wait_list, wants_event }, |command| {
        let kernel = command.object::<Kernel>("kernel", kernel)?;
        let size = WorkSize::read(command.java, work_dim, [&offset, &global, &local])?;
        if global.is_null() && command.queue.device.platform.version < Version::V2_1 {
            refuse!(cl::CL_INVALID_GLOBAL_WORK_SIZE, "global_work_size is null, which needs OpenCL 2.1");
        }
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
    command(env, "clEnqueueNDRangeKernel", queue, Tail { wait_count, wait_list: &wait_list, wants_event }, |command| {
        let kernel = command.object::<Kernel>("kernel", kernel)?;
        let local = has_local.then_some([local_x, local_y, local_z]);
        let size = WorkSize::of(work_dim.into(), None, [global_x, global_y, global_z], local)?;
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
    command(env, "clEnqueueTask", queue, Tail { wait_count, wait_list: &wait_list, wants_event }, |command| {
        let kernel = command.object::<Kernel>("kernel", kernel)?;
        launch(command, &kernel, &kernel.arguments.lock(), &WorkSize::TASK, true)
    })
}

/// Sets the arguments and launches, in one crossing and under one lock; with an empty range, it only sets them.
///
/// `given` has the arguments as Java objects. Those that become the kernel's are stored in `roots`, which keeps the
/// collector from releasing them.
#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_launch(
    env: EnvUnowned,
    _: JClass,
    queue: jlong,
    kernel: jlong,
    packet: JLongArray,
    words: jint,
    given: JObjectArray,
    roots: JObjectArray,
    wait_count: jint,
    wait_list: JLongArray,
    wants_event: jboolean,
) -> jlong {
    command(env, "clEnqueueNDRangeKernel", queue, Tail { wait_count, wait_list: &wait_list, wants_event }, |command| {
        let kernel = command.object::<Kernel>("kernel", kernel)?;
        let mut room = SmallVec::new();
        let packet = command.java.longs_into("packet", &packet, words as usize, &mut room)?;
        let (head, packed) = packet.split_first_chunk().expect("a packet has its range");
        let size = WorkSize::unpack(head)?;
        // SAFETY: `i64` and `u64` have the same layout, and every bit pattern is a value of both.
        let (_, packed, _) = unsafe { packed.align_to() };
        // SAFETY: Java passes arrays of objects with an element for each argument that the packet does not keep.
        let root = |index| unsafe { command.java.copy_element(&given, &roots, index) };
        let arguments = kernel.arguments.lock();
        kernel::set_packed(&kernel, &arguments, head[packet_word::ARGUMENT_COUNT] as i32, packed, root)?;
        if size.global[..size.dimensions].contains(&0) {
            return Ok(0);
        }
        launch(command, &kernel, &arguments, &size, false)
    })
}

/// The list may have null elements, which stand for no buffer.
fn native_kernel_buffers<'a>(command: &Command<'a>, count: jint, list: &JLongArray<'a>) -> Result<List<Mem>> {
    let mut tokens = match check::count("the count of mem_list", count)? {
        0 => return Ok(List::default()),
        count => command.java.longs("mem_list", list, count)?,
    };
    tokens.retain(|token| *token != 0);
    let objects = List::<Mem>::resolve("mem_list", &tokens)?;
    objects.require_context("mem_list", &command.queue.context, "command_queue")?;
    if let Some(index) = objects.iter().position(|mem| !matches!(mem.shape, Shape::Buffer)) {
        refuse!(cl::CL_INVALID_MEM_OBJECT, "mem_list[{index}] is not a buffer");
    }
    Ok(objects)
}

/// As in JOCL, the call waits for the command, unless the program may be holding that up.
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
    command(env, "clEnqueueNativeKernel", queue, Tail { wait_count, wait_list: &wait_list, wants_event }, |command| {
        let device = &command.queue.device;
        let callback = Registration::required(command.java, "user_func", &upcall, About::default)?;
        device.require(device.facts.has_native_kernels, "native kernels")?;
        let objects = native_kernel_buffers(command, count, &objects)?;
        command.uses(objects.iter());
        // The function never sees the addresses, so the buffers can be left out where they would do harm.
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
        command.plan(sanitize::Plan::signals);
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
        let ended = event.as_ref().expect("an event was asked for");
        if command.queue.context.has_open_gates() {
            command.keep_until(ended.try_clone()?, smallvec![Keep::Callback(callback)]);
        } else {
            command.wait(ended)?;
        }
        command.hand_over(event)
    })
}
