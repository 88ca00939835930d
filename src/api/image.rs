//! Commands on images.

use super::buffer::direction;
use super::prelude::*;
use crate::check::{ImageBox, ImageBufferCopy, ImageCopy, ImageFill};
use crate::driver::At;
use crate::transfer::{StandIn, image_to_buffer, transfer, try_detour_of_box};

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_enqueueTransferImage(
    env: EnvUnowned,
    _: JClass,
    reads: jboolean,
    queue: jlong,
    image: jlong,
    blocking: jboolean,
    origin: JLongArray,
    region: JLongArray,
    row_pitch: jlong,
    slice_pitch: jlong,
    host: JObject,
    host_offset: jlong,
    host_extent: jlong,
    wait_count: jint,
    wait_list: JLongArray,
    wants_event: jboolean,
) -> jlong {
    let function = if reads { "clEnqueueReadImage" } else { "clEnqueueWriteImage" };
    command(env, function, queue, Tail { wait_count, wait_list: &wait_list, wants_event }, |command| {
        let java = command.java;
        let (direction, host) = (direction(reads), Host::new(java, "ptr", host.as_raw(), host_offset, host_extent));
        host.require_fit_for(blocking)?;
        let pixels = ImageBox::new(java, &command.queue, ["image", "origin"], (image, &origin), &region)?;
        check::host_access("image", &pixels.mem, direction)?;
        let layout = pixels.host_layout(if reads { "" } else { "input_" }, [row_pitch, slice_pitch])?;
        command.uses([&pixels.mem]);
        command.plan(|plan| plan.transfers(Region::of_pixels(&pixels), reads));
        let span = host.for_transfer(direction, &layout)?;
        // SAFETY: the box lies within the image, and its bytes within the scratch buffer.
        let copy = |at: At, scratch| unsafe {
            let (image, origin, region) = (pixels.mem.raw(), pixels.origin.as_ptr(), pixels.region.as_ptr());
            if reads {
                enqueue!(at, clEnqueueCopyImageToBuffer(image, scratch, origin, region, 0))
            } else {
                enqueue!(at, clEnqueueCopyBufferToImage(scratch, image, 0, origin, region))
            }
        };
        let command_type = if reads { cl::CL_COMMAND_READ_IMAGE } else { cl::CL_COMMAND_WRITE_IMAGE };
        let stand_in = StandIn { command_type, copy: &copy };
        if blocking
            && let Some(event) = try_detour_of_box(command, direction, &pixels.mem, (&span, &layout), &stand_in)?
        {
            return Ok(event);
        }
        transfer(command, direction, blocking, &span, &layout, |at, address, rows| {
            let (image, origin, region, [row, slice]) =
                (pixels.mem.raw(), pixels.origin.as_ptr(), pixels.region.as_ptr(), pixels.pitches(rows));
            // SAFETY: the box lies within the image, and `transfer` vouches for the rows at `address`.
            unsafe {
                if reads {
                    enqueue!(at, clEnqueueReadImage(image, at.blocks.into(), origin, region, row, slice, address))
                } else {
                    enqueue!(at, clEnqueueWriteImage(image, at.blocks.into(), origin, region, row, slice, address))
                }
            }
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_enqueueCopyImage(
    env: EnvUnowned,
    _: JClass,
    queue: jlong,
    from: jlong,
    to: jlong,
    from_origin: JLongArray,
    to_origin: JLongArray,
    region: JLongArray,
    wait_count: jint,
    wait_list: JLongArray,
    wants_event: jboolean,
) -> jlong {
    command(env, "clEnqueueCopyImage", queue, Tail { wait_count, wait_list: &wait_list, wants_event }, |command| {
        let ImageCopy { from, to } =
            ImageCopy::new(command.java, &command.queue, (from, &from_origin), (to, &to_origin), &region)?;
        command.uses([&from.mem, &to.mem]);
        command.plan(|plan| {
            plan.reads(Region::of_pixels(&from));
            plan.writes(Region::of_pixels(&to));
        });
        // SAFETY: both boxes lie within their pinned images.
        command.submit(|at| unsafe {
            enqueue!(
                at,
                clEnqueueCopyImage(
                    from.mem.raw(),
                    to.mem.raw(),
                    from.origin.as_ptr(),
                    to.origin.as_ptr(),
                    from.region.as_ptr()
                )
            )
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_enqueueCopyImageAndBuffer(
    env: EnvUnowned,
    _: JClass,
    to_image: jboolean,
    queue: jlong,
    image: jlong,
    buffer: jlong,
    origin: JLongArray,
    region: JLongArray,
    offset: jlong,
    wait_count: jint,
    wait_list: JLongArray,
    wants_event: jboolean,
) -> jlong {
    let function = if to_image { "clEnqueueCopyBufferToImage" } else { "clEnqueueCopyImageToBuffer" };
    command(env, function, queue, Tail { wait_count, wait_list: &wait_list, wants_event }, |command| {
        let copy =
            ImageBufferCopy::new(command.java, &command.queue, to_image, (image, &origin), &region, (buffer, offset))?;
        let (image, origin, region) = (copy.pixels.mem.raw(), copy.pixels.origin.as_ptr(), copy.pixels.region.as_ptr());
        command.uses([&copy.pixels.mem, &copy.buffer]);
        command.plan(|plan| {
            let (pixels, bytes) = (
                Region::of_pixels(&copy.pixels),
                Region::of_bytes(&copy.buffer, copy.offset, copy.pixels.packed_size()),
            );
            let (from, to) = if to_image { (bytes, pixels) } else { (pixels, bytes) };
            plan.reads(from);
            plan.writes(to);
        });
        // SAFETY: the box lies within the pinned image, and its bytes within the pinned buffer.
        command.submit(|at| unsafe {
            if to_image {
                enqueue!(at, clEnqueueCopyBufferToImage(copy.buffer.raw(), image, copy.offset, origin, region))
            } else {
                image_to_buffer(at, &copy)
            }
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_enqueueFillImage(
    env: EnvUnowned,
    _: JClass,
    queue: jlong,
    image: jlong,
    color: JObject,
    color_offset: jlong,
    color_extent: jlong,
    origin: JLongArray,
    region: JLongArray,
    wait_count: jint,
    wait_list: JLongArray,
    wants_event: jboolean,
) -> jlong {
    command(env, "clEnqueueFillImage", queue, Tail { wait_count, wait_list: &wait_list, wants_event }, |command| {
        let java = command.java;
        let ImageFill { pixels, color } = ImageFill::new(
            java,
            &command.queue,
            (image, &origin),
            &region,
            Host::new(java, "fill_color", color.as_raw(), color_offset, color_extent),
        )?;
        command.uses([&pixels.mem]);
        command.plan(|plan| plan.writes(Region::of_pixels(&pixels)));
        // SAFETY: the box lies within the pinned image, and the driver copies the 16 bytes of color during the call.
        command.submit(|at| unsafe {
            enqueue!(
                at,
                clEnqueueFillImage(
                    pixels.mem.raw(),
                    color.as_ptr().cast(),
                    pixels.origin.as_ptr(),
                    pixels.region.as_ptr()
                )
            )
        })
    })
}
