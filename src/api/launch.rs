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

/// The tags in an argument's header, as `Packet.java` writes them.
mod tag {
    /// No payload: the argument stays as it is.
    pub const KEEP: u64 = 0;
    /// The payload is the value's bytes.
    pub const VALUE: u64 = 1;
    /// The payload is a token.
    pub const HANDLE: u64 = 2;
    pub const BITS: u32 = 8;
}

/// Where the parts of a packet start.
mod word {
    pub const DIMENSIONS: usize = 0;
    pub const FLAGS: usize = 1;
    pub const SIZES: usize = 2;
    pub const ARGUMENT_COUNT: usize = 11;
    pub const ARGUMENTS: usize = 12;
}

#[derive(Clone, Copy)]
struct Given<'p> {
    value: Value<'p>,
    size: usize,
}

/// Takes one argument off `words`: a header, which is a size above a tag, and a payload. `None` keeps the argument.
#[inline]
fn next_argument<'p>(words: &mut &'p [u64]) -> Option<Given<'p>> {
    let mut take = |count| words.split_off(..count).expect("a packet has all its arguments");
    let header = take(1)[0];
    let size = (header >> tag::BITS) as usize;
    match header & ((1 << tag::BITS) - 1) {
        tag::KEEP => None,
        tag::VALUE => Some(Given { value: Value::Words(take(size.div_ceil(8))), size }),
        tag::HANDLE => Some(Given { value: Value::Handle(take(1)[0] as Token), size: size_of::<Raw>() }),
        _local_memory => Some(Given { value: Value::Null, size }),
    }
}

#[inline]
fn is_set_already(present: Argument, given: Given) -> bool {
    match (present, given.value) {
        (Argument::Other, _) => false,
        (Argument::Object(now) | Argument::Kept(now), Value::Handle(token)) => now == token && handle::is_alive(token),
        _ => present == given.value.as_argument(given.size),
    }
}

/// Sets those of the `count` arguments in `words` that have changed. If one is refused, the others are put back.
#[inline]
fn set_changed(kernel: &Ref<Kernel>, arguments: &Arguments, count: i32, mut words: &[u64]) -> Result<()> {
    let mut replaced = SmallVec::<[(i32, Argument); 8]>::new();
    for index in 0..count {
        let Some(given) = next_argument(&mut words) else { continue };
        let (place, _) = kernel.parameter(index)?;
        let present = arguments.get(place);
        if is_set_already(present, given) {
            continue;
        }
        if let Err(refusal) = check::set_argument(kernel, arguments, index, given.size, given.value) {
            for &(index, earlier) in &replaced {
                put_back(kernel, arguments, index, earlier);
            }
            return Err(refusal);
        }
        replaced.push((index, present));
    }
    Ok(())
}

/// Where the earlier value was not remembered, launches are refused until the argument is set again.
#[cold]
fn put_back(kernel: &Ref<Kernel>, arguments: &Arguments, index: i32, earlier: Argument) {
    let set = |size, value| check::set_argument(kernel, arguments, index, size, value).is_ok();
    let is_back = match &earlier {
        Argument::Small { size, words } => {
            let size = usize::from(*size);
            set(size, Value::Words(&words[..size.div_ceil(8)]))
        }
        Argument::Local(size) => set(*size, Value::Null),
        Argument::Object(token) | Argument::Kept(token) => set(size_of::<Raw>(), Value::Handle(*token)),
        Argument::Unset | Argument::Other => false,
    };
    if !is_back {
        arguments.set(index as usize, Argument::Object(handle::DEAD));
    }
}

/// Sets the arguments and launches, in one crossing and under one lock. The packet's words are the
/// dimensions, flags (1: an offset, 2: a local size), three each of offset, global and local size,
/// the number of arguments, and the arguments. With an empty range, it only sets the arguments.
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
        let sizes = packet[word::SIZES..].first_chunk().expect("a packet has its range");
        let size = WorkSize::unpack(packet[word::DIMENSIONS], packet[word::FLAGS], sizes)?;
        // SAFETY: `i64` and `u64` have the same layout, and every bit pattern is a value of both.
        let (_, given, _) = unsafe { packet[word::ARGUMENTS..].align_to() };
        let arguments = kernel.arguments.lock();
        set_changed(&kernel, &arguments, packet[word::ARGUMENT_COUNT] as i32, given)?;
        if size.global[..size.dimensions].contains(&0) {
            return Ok(0);
        }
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
