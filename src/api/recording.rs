//! Recording into command buffers, with the checks of the matching enqueues.

use super::prelude::*;
use super::shared::{Fill, copy_sides};
use crate::check::{BufferCopy, BufferFill, ImageBufferCopy, ImageCopy, ImageFill, Properties, RectCopy, WorkSize};
use crate::driver::array_or_null;
use crate::handle::{self, CommandBuffer, Kernel, Mem, Queue};
use crate::handle::{Keep, Keeps};
use crate::protocol::record_word;
use crate::range::Layout;
use crate::transfer::in_two_steps;

/// From here on, every command has a `properties` parameter. Before, only a kernel launch had.
const WITH_PROPERTIES: Version = Version(0, 9, 5);
const WITH_SVM: Version = Version(0, 9, 4);

/// The parameters that all recording functions have.
struct Common<'c, 'a> {
    /// See [`record_word`].
    head: &'c JLongArray<'a>,
    properties: &'c JLongArray<'a>,
    waits: &'c JIntArray<'a>,
    sync_point: &'c JIntArray<'a>,
}

#[derive(Clone)]
struct Recording<'a> {
    java: Java<'a>,
    buffer: Ref<CommandBuffer>,
    named_queue: Option<Ref<Queue>>,
    properties: Properties,
    waits: Vec<i32>,
}

impl Recording<'_> {
    fn queue(&self) -> &Ref<Queue> {
        self.named_queue.as_ref().unwrap_or(&self.buffer.queues[0])
    }

    fn require_svm(&self) -> Result<()> {
        let device = &self.queue().device;
        device.require(self.buffer.revision >= WITH_SVM, "SVM commands in command buffers (revision 0.9.4)")?;
        check::svm_on(device)
    }
}

/// Runs `body`, which records one command and gives its sync point and what it uses.
fn record<'a>(
    env: EnvUnowned<'a>,
    function: &'static str,
    Common { head, properties, waits, sync_point }: Common<'_, 'a>,
    body: impl FnOnce(&Recording<'a>) -> Result<(u32, Keeps)>,
) -> jint {
    guard(env, function, |java| {
        let head = java.longs("head", head, record_word::COUNT)?;
        let (buffer, named_queue) = (
            Ref::<CommandBuffer>::resolve("command_buffer", head[record_word::COMMAND_BUFFER])?,
            Ref::<Queue>::optional("command_queue", head[record_word::QUEUE])?,
        );
        if named_queue.as_ref().is_some_and(|named| buffer.queues.iter().all(|own| own.raw() != named.raw())) {
            refuse!(cl::CL_INVALID_COMMAND_QUEUE, "command_queue is not one that the command buffer was created with");
        }
        if head[record_word::WANTS_MUTABLE] != 0 {
            refuse!(
                cl::CL_INVALID_VALUE,
                "mutable_handle must be null: Ochre does not bind cl_khr_command_buffer_mutable_dispatch"
            );
        }
        let waits = check::size("num_sync_points_in_wait_list", head[record_word::SYNC_POINTS])
            .and_then(|count| java.ints("sync_point_wait_list", waits, count));
        let waits = waits.map_err(|error| error.with_status(cl::CL_INVALID_SYNC_POINT_WAIT_LIST_KHR))?;
        let recording = Recording { java, buffer, named_queue, properties: Properties::read(java, properties)?, waits };
        let mut used = recording.buffer.used.lock();
        recording.buffer.require_recording()?;
        let mut points = recording.buffer.sync_points.lock();
        if !recording.waits.iter().all(|&point| points.contains(&(point as u32))) {
            let waits = recording.waits.clone();
            refuse!(
                cl::CL_INVALID_SYNC_POINT_WAIT_LIST_KHR,
                "sync_point_wait_list is {waits:?}, and not all of those are this command buffer's"
            );
        }
        let (point, keeps) = body(&recording)?;
        points.insert(point);
        used.extend(keeps);
        java.store_ints(sync_point, &[point as jint]);
        Ok(())
    })
}

/// Calls a recording function in the form that the device's revision has, and gives the sync point.
macro_rules! record {
    (@any $_:expr) => { _ };
    ($recording:expr, $function:ident: $alias:ident($($argument:expr),*)) => {
        record!($recording, $recording.buffer.revision >= WITH_PROPERTIES, $function: $alias($($argument),*))
    };
    ($recording:expr, $has_properties:expr, $function:ident: $alias:ident($($argument:expr),*)) => {
        extension!($recording.queue().device, extensions::COMMAND_BUFFER, $function: $alias).and_then(|function| {
            let Recording { buffer, named_queue, properties, waits, .. } = $recording;
            let (buffer, queue) = (buffer.raw(), named_queue.as_ref().map_or(null_mut(), Ref::raw));
            let (count, waits, mut point) = (waits.len() as u32, array_or_null(waits).cast::<u32>(), 0);
            if $has_properties {
                let properties = if properties.is_empty() { std::ptr::null() } else { properties.as_ptr() };
                call!(function => (buffer, queue, properties, $($argument,)* count, waits, &mut point, null_mut()))?;
            } else if properties.is_empty() {
                let function: unsafe extern "C" fn(Raw, Raw, $(record!(@any $argument),)* u32, *const u32, *mut u32, Raw) -> i32 = std::mem::transmute(function);
                call!(function => (buffer, queue, $($argument,)* count, waits, &mut point, null_mut()))?;
            } else {
                refuse!(cl::CL_INVALID_VALUE, "this revision of the extension has no properties for the command");
            }
            Ok(point)
        })
    };
}

fn using<const N: usize>(point: Result<u32>, objects: [&Ref<Mem>; N]) -> Result<(u32, Keeps)> {
    Ok((point?, objects.into_iter().map(|mem| Keep::Object(mem.pinned().clone())).collect()))
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_recordBarrier(
    env: EnvUnowned,
    _: JClass,
    head: JLongArray,
    properties: JLongArray,
    waits: JIntArray,
    sync_point: JIntArray,
) -> jint {
    record(
        env,
        "clCommandBarrierWithWaitListKHR",
        Common { head: &head, properties: &properties, waits: &waits, sync_point: &sync_point },
        |it| {
            // SAFETY: it has only the common arguments.
            using(unsafe { record!(it, clCommandBarrierWithWaitListKHR: clCommandBarrierWithWaitListKHR_t()) }, [])
        },
    )
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_recordCopyBuffer(
    env: EnvUnowned,
    _: JClass,
    head: JLongArray,
    properties: JLongArray,
    waits: JIntArray,
    sync_point: JIntArray,
    from: jlong,
    to: jlong,
    from_offset: jlong,
    to_offset: jlong,
    size: jlong,
) -> jint {
    record(
        env,
        "clCommandCopyBufferKHR",
        Common { head: &head, properties: &properties, waits: &waits, sync_point: &sync_point },
        |it| {
            let BufferCopy { from, to, from_offset, to_offset, length } =
                BufferCopy::new(it.queue(), (from, from_offset), (to, to_offset), size)?;
            // SAFETY: both ranges lie within their buffers, which the command buffer keeps.
            let point = unsafe {
                record!(it, clCommandCopyBufferKHR: clCommandCopyBufferKHR_t(from.raw(), to.raw(), from_offset, to_offset, length))
            };
            using(point, [&from, &to])
        },
    )
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_recordCopyBufferRect(
    env: EnvUnowned,
    _: JClass,
    head: JLongArray,
    properties: JLongArray,
    waits: JIntArray,
    sync_point: JIntArray,
    from: jlong,
    to: jlong,
    from_origin: JLongArray,
    to_origin: JLongArray,
    region: JLongArray,
    from_row_pitch: jlong,
    from_slice_pitch: jlong,
    to_row_pitch: jlong,
    to_slice_pitch: jlong,
) -> jint {
    record(
        env,
        "clCommandCopyBufferRectKHR",
        Common { head: &head, properties: &properties, waits: &waits, sync_point: &sync_point },
        |it| {
            let (from, to) = (
                (from, &from_origin, [from_row_pitch, from_slice_pitch]),
                (to, &to_origin, [to_row_pitch, to_slice_pitch]),
            );
            let copy = RectCopy::new(it.java, it.queue(), from, to, &region)?;
            if !copy.needs_detour {
                return record_rect_copy(it, &copy);
            }
            let [there, back] = in_two_steps(copy)?;
            let (first, mut keeps) = record_rect_copy(it, &there)?;
            let then = Recording { waits: vec![first as i32], ..it.clone() };
            let (second, more) = record_rect_copy(&then, &back)?;
            keeps.extend(more);
            Ok((second, keeps))
        },
    )
}

fn record_rect_copy(it: &Recording, copy: &RectCopy) -> Result<(u32, Keeps)> {
    let RectCopy { from, to, region, .. } = copy;
    // SAFETY: both rectangles lie within their buffers, which the command buffer keeps.
    let point = unsafe {
        record!(it, clCommandCopyBufferRectKHR: clCommandCopyBufferRectKHR_t(
            from.buffer.raw(), to.buffer.raw(), from.origin.as_ptr(), to.origin.as_ptr(), region.as_ptr(),
            from.layout.row_pitch(), from.layout.slice_pitch(), to.layout.row_pitch(), to.layout.slice_pitch()
        ))
    };
    using(point, [&from.buffer, &to.buffer])
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_recordCopyImage(
    env: EnvUnowned,
    _: JClass,
    head: JLongArray,
    properties: JLongArray,
    waits: JIntArray,
    sync_point: JIntArray,
    from: jlong,
    to: jlong,
    from_origin: JLongArray,
    to_origin: JLongArray,
    region: JLongArray,
) -> jint {
    record(
        env,
        "clCommandCopyImageKHR",
        Common { head: &head, properties: &properties, waits: &waits, sync_point: &sync_point },
        |it| {
            let ImageCopy { from, to } =
                ImageCopy::new(it.java, it.queue(), (from, &from_origin), (to, &to_origin), &region)?;
            let (from_origin, to_origin, region) = (from.origin.as_ptr(), to.origin.as_ptr(), from.region.as_ptr());
            // SAFETY: both boxes lie within their images, which the command buffer keeps.
            let point = unsafe {
                record!(it, clCommandCopyImageKHR: clCommandCopyImageKHR_t(from.mem.raw(), to.mem.raw(), from_origin, to_origin, region))
            };
            using(point, [&from.mem, &to.mem])
        },
    )
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_recordCopyImageAndBuffer(
    env: EnvUnowned,
    _: JClass,
    to_image: jboolean,
    head: JLongArray,
    properties: JLongArray,
    waits: JIntArray,
    sync_point: JIntArray,
    image: jlong,
    buffer: jlong,
    origin: JLongArray,
    region: JLongArray,
    offset: jlong,
) -> jint {
    record(
        env,
        if to_image { "clCommandCopyBufferToImageKHR" } else { "clCommandCopyImageToBufferKHR" },
        Common { head: &head, properties: &properties, waits: &waits, sync_point: &sync_point },
        |it| {
            let ImageBufferCopy { pixels, buffer, offset } =
                ImageBufferCopy::new(it.java, it.queue(), to_image, (image, &origin), &region, (buffer, offset))?;
            let (image, bytes, origin, region) =
                (pixels.mem.raw(), buffer.raw(), pixels.origin.as_ptr(), pixels.region.as_ptr());
            // SAFETY: the box lies within the image and its bytes within the buffer; the command buffer keeps both.
            let point = unsafe {
                if to_image {
                    record!(it, clCommandCopyBufferToImageKHR: clCommandCopyBufferToImageKHR_t(bytes, image, offset, origin, region))
                } else {
                    record!(it, clCommandCopyImageToBufferKHR: clCommandCopyImageToBufferKHR_t(image, bytes, origin, region, offset))
                }
            };
            using(point, [&pixels.mem, &buffer])
        },
    )
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_recordFillBuffer(
    env: EnvUnowned,
    _: JClass,
    head: JLongArray,
    properties: JLongArray,
    waits: JIntArray,
    sync_point: JIntArray,
    buffer: jlong,
    pattern: JObject,
    pattern_offset: jlong,
    pattern_extent: jlong,
    pattern_size: jlong,
    offset: jlong,
    size: jlong,
) -> jint {
    record(
        env,
        "clCommandFillBufferKHR",
        Common { head: &head, properties: &properties, waits: &waits, sync_point: &sync_point },
        |it| {
            let java = it.java;
            let fill = BufferFill::new(
                it.queue(),
                buffer,
                (Host::new(java, "pattern", pattern.as_raw(), pattern_offset, pattern_extent), pattern_size),
                offset,
                size,
            )?;
            let (buffer, pattern, range) =
                (fill.buffer.raw(), fill.pattern.as_ptr().cast::<std::ffi::c_void>(), &fill.range);
            // SAFETY: the range lies within the buffer, which the command buffer keeps; the driver copies the pattern.
            let point = unsafe {
                record!(it, clCommandFillBufferKHR: clCommandFillBufferKHR_t(buffer, pattern, fill.pattern_size, range.start, range.len()))
            };
            using(point, [&fill.buffer])
        },
    )
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_recordFillImage(
    env: EnvUnowned,
    _: JClass,
    head: JLongArray,
    properties: JLongArray,
    waits: JIntArray,
    sync_point: JIntArray,
    image: jlong,
    color: JObject,
    color_offset: jlong,
    color_extent: jlong,
    origin: JLongArray,
    region: JLongArray,
) -> jint {
    record(
        env,
        "clCommandFillImageKHR",
        Common { head: &head, properties: &properties, waits: &waits, sync_point: &sync_point },
        |it| {
            let java = it.java;
            let ImageFill { pixels, color } = ImageFill::new(
                java,
                it.queue(),
                (image, &origin),
                &region,
                Host::new(java, "fill_color", color.as_raw(), color_offset, color_extent),
            )?;
            let (color, origin, region) =
                (color.as_ptr().cast::<std::ffi::c_void>(), pixels.origin.as_ptr(), pixels.region.as_ptr());
            // SAFETY: the box lies within the image, which the command buffer keeps; the driver copies the color.
            let point = unsafe {
                record!(it, clCommandFillImageKHR: clCommandFillImageKHR_t(pixels.mem.raw(), color, origin, region))
            };
            using(point, [&pixels.mem])
        },
    )
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_recordNdRangeKernel(
    env: EnvUnowned,
    _: JClass,
    head: JLongArray,
    properties: JLongArray,
    waits: JIntArray,
    sync_point: JIntArray,
    kernel: jlong,
    work_dim: jint,
    offset: JLongArray,
    global: JLongArray,
    local: JLongArray,
) -> jint {
    record(
        env,
        "clCommandNDRangeKernelKHR",
        Common { head: &head, properties: &properties, waits: &waits, sync_point: &sync_point },
        |it| {
            let (kernel, device) = (Ref::<Kernel>::resolve("kernel", kernel)?, &it.queue().device);
            kernel.require_context("kernel", &it.queue().context, "command_buffer")?;
            let (size, arguments) =
                (WorkSize::read(it.java, work_dim, [&offset, &global, &local])?, kernel.arguments.lock());
            let mut in_use = kernel::InUse::default();
            kernel::ready_to_launch(&kernel, &arguments, device, &mut in_use)?;
            let kernel::InUse { pinned: held, mut keeps } = in_use;
            keeps.extend(held.into_iter().chain([kernel.pinned().clone()]).map(Keep::Object));
            let mut recorded = kernel.raw();
            if device.platform.has(Defect::MishandlesRecordedLaunches) {
                // It crashes on its way out of a launch that it rejects.
                let explain = diagnose::launch_fault(&kernel, &arguments, device.token(), size);
                for status in
                    [cl::CL_INVALID_KERNEL_ARGS, cl::CL_INVALID_GLOBAL_WORK_SIZE, cl::CL_INVALID_WORK_GROUP_SIZE]
                {
                    if let Some(cause) = explain(status) {
                        refuse!(status, "{cause}");
                    }
                }
                // It also reads the arguments at each replay, by when they may be others, or released.
                let clone = kernel::clone(&kernel, &arguments)?;
                recorded = clone.raw();
                keeps.push(Keep::Object(clone.pinned().clone()));
                handle::release(clone.into_pinned())?;
            }
            let [offset, global, local] = size.pointers();
            // SAFETY: the kernel is locked, the command buffer keeps it and its arguments, and each array has enough elements.
            let point = unsafe {
                record!(it, true, clCommandNDRangeKernelKHR: clCommandNDRangeKernelKHR_t(recorded, work_dim as u32, offset, global, local))
            };
            let point = point.diagnose(|| diagnose::launch(&kernel, &arguments, device.token(), size))?;
            sanitize::record_launch(it.java, &it.buffer, &kernel, &arguments, &size).map(|()| (point, keeps))
        },
    )
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_recordSvmMemcpy(
    env: EnvUnowned,
    _: JClass,
    head: JLongArray,
    properties: JLongArray,
    waits: JIntArray,
    sync_point: JIntArray,
    to: JObject,
    to_offset: jlong,
    to_extent: jlong,
    from: JObject,
    from_offset: jlong,
    from_extent: jlong,
    size: jlong,
) -> jint {
    record(
        env,
        "clCommandSVMMemcpyKHR",
        Common { head: &head, properties: &properties, waits: &waits, sync_point: &sync_point },
        |it| {
            it.require_svm()?;
            let (java, context) = (it.java, &it.queue().context);
            let (to, from) = copy_sides(
                context,
                Host::new(java, "dst_ptr", to.as_raw(), to_offset, to_extent),
                Host::new(java, "src_ptr", from.as_raw(), from_offset, from_extent),
                size,
            )?;
            if to.address().is_none() || from.address().is_none() {
                refuse!(
                    cl::CL_INVALID_VALUE,
                    "a recorded copy needs shared memory or direct buffers, which stay in one place"
                );
            }
            let (size, mut keeps) = (from.len(), Keeps::new());
            let to = to.lend(context, Direction::ToHost, &Layout::linear(size), &mut keeps)?.0;
            let from = from.lend(context, Direction::FromHost, &Layout::linear(size), &mut keeps)?.0.cast_const();
            // SAFETY: both addresses have `size` bytes, which the command buffer keeps.
            Ok((unsafe { record!(it, clCommandSVMMemcpyKHR: clCommandSVMMemcpyKHR_t(to, from, size)) }?, keeps))
        },
    )
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_recordSvmMemFill(
    env: EnvUnowned,
    _: JClass,
    head: JLongArray,
    properties: JLongArray,
    waits: JIntArray,
    sync_point: JIntArray,
    target: JObject,
    target_offset: jlong,
    target_extent: jlong,
    pattern: JObject,
    pattern_offset: jlong,
    pattern_extent: jlong,
    pattern_size: jlong,
    size: jlong,
) -> jint {
    record(
        env,
        "clCommandSVMMemFillKHR",
        Common { head: &head, properties: &properties, waits: &waits, sync_point: &sync_point },
        |it| {
            it.require_svm()?;
            let java = it.java;
            let (fill, keeps) = Fill::new(
                &it.queue().context,
                (Host::new(java, "svm_ptr", target.as_raw(), target_offset, target_extent), size),
                (Host::new(java, "pattern", pattern.as_raw(), pattern_offset, pattern_extent), pattern_size),
            )?;
            let pattern = fill.pattern.as_ptr().cast::<std::ffi::c_void>();
            // SAFETY: the command buffer keeps the range, and the driver copies the pattern.
            Ok((
                unsafe {
                    record!(it, clCommandSVMMemFillKHR: clCommandSVMMemFillKHR_t(fill.address, pattern, fill.pattern_size, fill.size))
                }?,
                keeps,
            ))
        },
    )
}
