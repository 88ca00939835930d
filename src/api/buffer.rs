//! Commands on buffers.

use super::prelude::*;
use crate::check::{BufferCopy, BufferFill, BufferRect, RectCopy};
use crate::range::Layout;
use crate::transfer::{StandIn, in_two_steps, transfer, transfer_buffer, try_detour_of_box};

pub fn direction(reads: bool) -> Direction {
    if reads { Direction::ToHost } else { Direction::FromHost }
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_enqueueTransferBuffer(
    env: EnvUnowned,
    _: JClass,
    reads: jboolean,
    queue: jlong,
    buffer: jlong,
    blocking: jboolean,
    offset: jlong,
    size: jlong,
    host: JObject,
    host_offset: jlong,
    host_extent: jlong,
    wait_count: jint,
    wait_list: JLongArray,
    wants_event: jboolean,
) -> jlong {
    let function = if reads { "clEnqueueReadBuffer" } else { "clEnqueueWriteBuffer" };
    command(env, function, queue, Tail { wait_count, wait_list: &wait_list, wants_event }, |command| {
        let java = command.java;
        let (direction, host) = (direction(reads), Host::new(java, "ptr", host.as_raw(), host_offset, host_extent));
        host.require_fit_for(blocking)?;
        let buffer = check::buffer(&command.queue, "buffer", buffer)?;
        let range = check::buffer_range("buffer", &buffer, check::size("offset", offset)?, check::size("cb", size)?)?;
        check::host_access("buffer", &buffer, direction)?;
        command.uses([&buffer]);
        command.plan(|plan| plan.transfers(Region::of_bytes(&buffer, range.start, range.len()), reads));
        transfer_buffer(
            command,
            direction,
            blocking,
            &buffer,
            range.start,
            &host.for_transfer(direction, &Layout::linear(range.len()))?,
        )
        .diagnose(|| diagnose::empty_range(range.len()))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_enqueueTransferRect(
    env: EnvUnowned,
    _: JClass,
    reads: jboolean,
    queue: jlong,
    buffer: jlong,
    blocking: jboolean,
    buffer_origin: JLongArray,
    host_origin: JLongArray,
    region: JLongArray,
    buffer_row_pitch: jlong,
    buffer_slice_pitch: jlong,
    host_row_pitch: jlong,
    host_slice_pitch: jlong,
    host: JObject,
    host_offset: jlong,
    host_extent: jlong,
    wait_count: jint,
    wait_list: JLongArray,
    wants_event: jboolean,
) -> jlong {
    let function = if reads { "clEnqueueReadBufferRect" } else { "clEnqueueWriteBufferRect" };
    command(env, function, queue, Tail { wait_count, wait_list: &wait_list, wants_event }, |command| {
        let java = command.java;
        let (direction, host) = (direction(reads), Host::new(java, "ptr", host.as_raw(), host_offset, host_extent));
        host.require_fit_for(blocking)?;
        let (region, side) =
            (java.triple("region", &region)?, (buffer, &buffer_origin, [buffer_row_pitch, buffer_slice_pitch]));
        let rect = BufferRect::new(java, &command.queue, ["buffer", "buffer_offset", "buffer_"], side, region)?;
        check::host_access("buffer", &rect.buffer, direction)?;
        let layout = check::layout(
            "host_",
            java.triple("host_offset", &host_origin)?,
            region,
            [host_row_pitch, host_slice_pitch],
        )?;
        command.uses([&rect.buffer]);
        command.plan(|plan| plan.transfers(Region::of_rows(buffer, &rect.layout), reads));
        let span = host.for_transfer(direction, &layout)?;
        let copy = |at: At, scratch| {
            let packed = (scratch, [0; 3], [region[0], region[0] * region[1]]);
            let (from, to) = direction.order(packed, (rect.buffer.raw(), rect.origin, rect.pitches()));
            // SAFETY: the rectangle lies within the buffer, and its packed rows within the scratch buffer.
            unsafe { copy_rows(at, from, to, &region) }
        };
        let command_type = if reads { cl::CL_COMMAND_READ_BUFFER_RECT } else { cl::CL_COMMAND_WRITE_BUFFER_RECT };
        let stand_in = StandIn { command_type, copy: &copy };
        if blocking
            && let Some(event) = try_detour_of_box(command, direction, &rect.buffer, (&span, &layout), &stand_in)?
        {
            return Ok(event);
        }
        transfer(command, direction, blocking, &span, &layout, |at, address, rows| {
            check::whole_rows(&command.queue, "host_", rows, region[2] > 1)?;
            let (buffer, origin, zero, region) =
                (rect.buffer.raw(), rect.origin.as_ptr(), &[0usize; 3], region.as_ptr());
            let (row, slice) = (rect.layout.row_pitch(), rect.layout.slice_pitch());
            // SAFETY: the rectangle lies within the buffer, and `transfer` vouches for the rows at `address`.
            unsafe {
                if reads {
                    enqueue!(
                        at,
                        clEnqueueReadBufferRect(
                            buffer,
                            at.blocks.into(),
                            origin,
                            zero.as_ptr(),
                            region,
                            row,
                            slice,
                            rows.row_pitch(),
                            rows.slice_pitch(),
                            address
                        )
                    )
                } else {
                    enqueue!(
                        at,
                        clEnqueueWriteBufferRect(
                            buffer,
                            at.blocks.into(),
                            origin,
                            zero.as_ptr(),
                            region,
                            row,
                            slice,
                            rows.row_pitch(),
                            rows.slice_pitch(),
                            address
                        )
                    )
                }
            }
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_enqueueCopyBuffer(
    env: EnvUnowned,
    _: JClass,
    queue: jlong,
    from: jlong,
    to: jlong,
    from_offset: jlong,
    to_offset: jlong,
    size: jlong,
    wait_count: jint,
    wait_list: JLongArray,
    wants_event: jboolean,
) -> jlong {
    command(env, "clEnqueueCopyBuffer", queue, Tail { wait_count, wait_list: &wait_list, wants_event }, |command| {
        let copy = BufferCopy::new(&command.queue, (from, from_offset), (to, to_offset), size)?;
        command.work.set(Work::Bytes(copy.length));
        command.uses([&copy.from, &copy.to]);
        command.plan(|plan| {
            plan.reads(Region::of_bytes(&copy.from, copy.from_offset, copy.length));
            plan.writes(Region::of_bytes(&copy.to, copy.to_offset, copy.length));
        });
        // SAFETY: both ranges lie within their pinned buffers.
        command
            .submit(|at| unsafe {
                enqueue!(
                    at,
                    clEnqueueCopyBuffer(copy.from.raw(), copy.to.raw(), copy.from_offset, copy.to_offset, copy.length)
                )
            })
            .diagnose(|| diagnose::empty_range(copy.length))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_enqueueCopyBufferRect(
    env: EnvUnowned,
    _: JClass,
    queue: jlong,
    from: jlong,
    to: jlong,
    from_origin: JLongArray,
    to_origin: JLongArray,
    region: JLongArray,
    from_row_pitch: jlong,
    from_slice_pitch: jlong,
    to_row_pitch: jlong,
    to_slice_pitch: jlong,
    wait_count: jint,
    wait_list: JLongArray,
    wants_event: jboolean,
) -> jlong {
    command(env, "clEnqueueCopyBufferRect", queue, Tail { wait_count, wait_list: &wait_list, wants_event }, |command| {
        let (from, to) = (
            (from, &from_origin, [from_row_pitch, from_slice_pitch]),
            (to, &to_origin, [to_row_pitch, to_slice_pitch]),
        );
        let copy = RectCopy::new(command.java, &command.queue, from, to, &region)?;
        command.uses([&copy.from.buffer, &copy.to.buffer]);
        command.plan(|plan| {
            plan.reads(Region::of_rows(from.0, &copy.from.layout));
            plan.writes(Region::of_rows(to.0, &copy.to.layout));
        });
        if !copy.needs_detour {
            return command
                .submit(|at| enqueue_rect_copy(at, &copy))
                .diagnose(|| diagnose::rect_copy(&copy.from, &copy.to, copy.region));
        }
        let [there, back] = in_two_steps(copy)?;
        let first = command.run(true, |at| enqueue_rect_copy(at, &there))?.expect("an event was asked for");
        let waits = [first.raw()];
        command.submit(|at| enqueue_rect_copy(At { count: 1, waits: waits.as_ptr(), ..at }, &back))
    })
}

fn enqueue_rect_copy(at: At, copy: &RectCopy) -> Result<()> {
    let side = |rect: &BufferRect| (rect.buffer.raw(), rect.origin, rect.pitches());
    // SAFETY: both rectangles lie within their pinned buffers.
    unsafe { copy_rows(at, side(&copy.from), side(&copy.to), &copy.region) }
}

/// A buffer, an origin and two pitches.
type Side = (Raw, [usize; 3], [usize; 2]);

/// # Safety
/// On both sides, the rectangle must lie within a valid buffer.
unsafe fn copy_rows(at: At, from: Side, to: Side, region: &[usize; 3]) -> Result<()> {
    let ((from, from_origin, [from_row, from_slice]), (to, to_origin, [to_row, to_slice])) = (from, to);
    let (from_origin, to_origin, region) = (from_origin.as_ptr(), to_origin.as_ptr(), region.as_ptr());
    // SAFETY: passed on to the caller.
    unsafe {
        enqueue!(
            at,
            clEnqueueCopyBufferRect(from, to, from_origin, to_origin, region, from_row, from_slice, to_row, to_slice)
        )
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_enqueueFillBuffer(
    env: EnvUnowned,
    _: JClass,
    queue: jlong,
    buffer: jlong,
    pattern: JObject,
    pattern_offset: jlong,
    pattern_extent: jlong,
    pattern_size: jlong,
    offset: jlong,
    size: jlong,
    wait_count: jint,
    wait_list: JLongArray,
    wants_event: jboolean,
) -> jlong {
    command(env, "clEnqueueFillBuffer", queue, Tail { wait_count, wait_list: &wait_list, wants_event }, |command| {
        let java = command.java;
        let fill = BufferFill::new(
            &command.queue,
            buffer,
            (Host::new(java, "pattern", pattern.as_raw(), pattern_offset, pattern_extent), pattern_size),
            offset,
            size,
        )?;
        command.work.set(Work::Bytes(fill.range.len()));
        command.uses([&fill.buffer]);
        command.plan(|plan| plan.writes(Region::of_bytes(&fill.buffer, fill.range.start, fill.range.len())));
        // SAFETY: the range lies within the pinned buffer, and the driver copies the pattern during the call.
        command.submit(|at| unsafe {
            enqueue!(
                at,
                clEnqueueFillBuffer(
                    fill.buffer.raw(),
                    fill.pattern.as_ptr().cast(),
                    fill.pattern_size,
                    fill.range.start,
                    fill.range.len()
                )
            )
        })
    })
}
