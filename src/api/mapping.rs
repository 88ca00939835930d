//! Mapping and unmapping. `results` receives the event's token and the view's number.

use super::prelude::*;
use crate::check::ImageBox;
use crate::error::Error;
use crate::handle::Mem;
use crate::handle::{Mapped, Mappings, View};
use crate::protocol::map_result;
use crate::range::Layout;
use crate::{bridge, transfer};

/// A mapping's buffer, and what the checks found.
type Opened = (jobject, Option<Error>);

fn buffer_length(length: usize) -> Result<i32> {
    i32::try_from(length).map_err(|_| {
        refusal!(cl::CL_INVALID_VALUE, "a ByteBuffer cannot hold {length} bytes; map at most {} at a time", i32::MAX)
    })
}

/// # Safety
/// `map` must enqueue a map of `mem`, and give its address and layout.
unsafe fn open(
    command: &Command,
    (name, mem): (&'static str, &Ref<Mem>),
    (blocking, flags): (bool, u64),
    (results, region): (&JLongArray, impl FnOnce() -> Option<Region>),
    map: impl FnOnce(At) -> Result<(Raw, Layout)>,
) -> Result<Opened> {
    let writes = check::map_access(Some((name, mem)), flags)?;
    command.uses([mem]);
    command.plan(|plan| plan.maps(region(), writes));
    let mut enqueued = None;
    let event = transfer::map(command, mem, blocking, |at| Ok(enqueued.insert(map(at)?).0));
    command.plan(|plan| enqueued.map(|(address, _)| plan.mapped_at(address)));
    let mut unreported = None;
    let opened = command.conclude(event).and_then(|(event, finding)| {
        match finding {
            Some(found @ Error::Found { .. }) if !bridge::throws() => unreported = Some(found),
            Some(error) => return Err(error),
            None => {}
        }
        let (address, layout) = enqueued.expect("the map was enqueued");
        buffer_length(layout.extent())?;
        let unfinished = match &event {
            Some(event) if !blocking => Some((event.try_clone()?, command.line(event))),
            _ => None,
        };
        let mapped = Mapped { address, layout, writes, unfinished };
        // SAFETY: passed on to the caller.
        Ok((unsafe { Mappings::open(command.java, mem, mapped) }?, event))
    });
    // A map whose wait list failed mapped nothing, and an unmap would end another mapping at its address.
    let was_mapped = |error: &Error| error.status() != Some(cl::CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    if let Some((address, _)) = enqueued.filter(|_| opened.as_ref().is_err_and(was_mapped)) {
        // SAFETY: the address is a mapping of `mem` that no one else knows of.
        let _ = unsafe { transfer::unmap(command, mem, address, false) };
        sanitize::undo_map(mem, address);
    }
    let ((buffer, view), event) = opened?;
    let mut words = [0; map_result::COUNT];
    words[map_result::EVENT] = command.hand_over(event)?;
    words[map_result::VIEW] = view.map_or(0, View::into_java);
    command.java.store_longs(results, &words);
    Ok((buffer, unreported))
}

/// A program that ignores a finding's status gets its mapping all the same.
fn guard_map<'a>(
    env: EnvUnowned<'a>,
    function: &'static str,
    errcode_ret: &JIntArray,
    body: impl FnOnce(Java<'a>) -> Result<Opened>,
) -> jobject {
    let java = Java::of(&env);
    let (buffer, finding) = guard_create(env, function, errcode_ret, body);
    if let Some(finding) = finding {
        bridge::fail_with_result(java, function, errcode_ret, finding);
    }
    buffer
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_enqueueMapBuffer(
    env: EnvUnowned,
    _: JClass,
    queue: jlong,
    buffer: jlong,
    blocking: jboolean,
    flags: jlong,
    offset: jlong,
    size: jlong,
    wait_count: jint,
    wait_list: JLongArray,
    wants_event: jboolean,
    results: JLongArray,
    errcode_ret: JIntArray,
) -> jobject {
    guard_map(env, "clEnqueueMapBuffer", &errcode_ret, |java| {
        let mut command = Command::on(java, "clEnqueueMapBuffer", Ref::resolve("command_queue", queue)?)?;
        command.take(Tail { wait_count, wait_list: &wait_list, wants_event })?;
        let (buffer, size) = (check::buffer(&command.queue, "buffer", buffer)?, check::size("cb", size)?);
        if buffer_length(size)? == 0 {
            refuse!(cl::CL_INVALID_VALUE, "cb is 0");
        }
        let offset = check::buffer_range("buffer", &buffer, check::size("offset", offset)?, size)?.start;
        // SAFETY: the range lies within the pinned buffer.
        unsafe {
            open(
                &command,
                ("buffer", &buffer),
                (blocking, flags as u64),
                (&results, || Region::of_bytes(&buffer, offset, size)),
                |at| {
                    Ok((
                        create!(clEnqueueMapBuffer(
                            at.queue,
                            buffer.raw(),
                            at.blocks.into(),
                            flags as u64,
                            offset,
                            size,
                            at.count,
                            at.waits,
                            at.event
                        ))?,
                        Layout::linear(size),
                    ))
                },
            )
        }
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_enqueueMapImage(
    env: EnvUnowned,
    _: JClass,
    queue: jlong,
    image: jlong,
    blocking: jboolean,
    flags: jlong,
    origin: JLongArray,
    region: JLongArray,
    row_pitch: JLongArray,
    slice_pitch: JLongArray,
    wait_count: jint,
    wait_list: JLongArray,
    wants_event: jboolean,
    results: JLongArray,
    errcode_ret: JIntArray,
) -> jobject {
    guard_map(env, "clEnqueueMapImage", &errcode_ret, |java| {
        let mut command = Command::on(java, "clEnqueueMapImage", Ref::resolve("command_queue", queue)?)?;
        command.take(Tail { wait_count, wait_list: &wait_list, wants_event })?;
        let pixels = ImageBox::new(java, &command.queue, ["image", "origin"], (image, &origin), &region)?;
        buffer_length(pixels.packed_size())?;
        let (raw, origin, region, mut row, mut slice) =
            (pixels.mem.raw(), pixels.origin.as_ptr(), pixels.region.as_ptr(), 0, 0);
        // SAFETY: the box lies within the pinned image, and the driver's pitches give the mapping's length.
        let buffer = unsafe {
            open(
                &command,
                ("image", &pixels.mem),
                (blocking, flags as u64),
                (&results, || Region::of_pixels(&pixels)),
                |at| {
                    let address = create!(clEnqueueMapImage(
                        at.queue,
                        raw,
                        at.blocks.into(),
                        flags as u64,
                        origin,
                        region,
                        &mut row,
                        &mut slice,
                        at.count,
                        at.waits,
                        at.event
                    ))?;
                    Ok((address, pixels.mapped_layout([row, slice])))
                },
            )
        }?;
        java.store_longs(&row_pitch, &[row as jlong]);
        java.store_longs(&slice_pitch, &[slice as jlong]);
        Ok(buffer)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_enqueueUnmap(
    env: EnvUnowned,
    _: JClass,
    queue: jlong,
    mem: jlong,
    buffer: JObject,
    wait_count: jint,
    wait_list: JLongArray,
    wants_event: jboolean,
) -> jlong {
    command(env, "clEnqueueUnmapMemObject", queue, Tail { wait_count, wait_list: &wait_list, wants_event }, |command| {
        let mem = command.object::<Mem>("memobj", mem)?;
        command.uses([&mem]);
        // Only then can the program know that the unmap has yet to run, and so go on using the mapping.
        let may_be_held_up = mem.context.has_open_gates();
        // SAFETY: Java passes a `ByteBuffer` or null, and the address is an open mapping of the pinned object.
        let (mapping, event) = unsafe {
            Mappings::unmap(command.java, &mem, buffer.as_raw(), |mapping| {
                command.plan(|plan| plan.unmaps(Region::of_bytes(&mem, 0, 1), mapping.address()));
                transfer::unmap(command, &mem, mapping.address(), may_be_held_up && mapping.outlasts_enqueue())
            })
        }?;
        if let Some(event) = event.as_ref().filter(|_| may_be_held_up && mapping.outlasts_enqueue()) {
            command.keep_until(event.try_clone()?, mapping.until(mem.context.raw(), event)?);
        }
        command.hand_over(event)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_dropView(env: EnvUnowned, _: JClass, view: jlong) {
    guard_quiet(env, "dropView", |_| {
        // SAFETY: Java passes each view's number here once.
        unsafe { View::give_back(view) };
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_heldBackBytes(env: EnvUnowned, _: JClass) -> jlong {
    guard_quiet(env, "heldBackBytes", |_| Ok(crate::host::held_back_bytes() as jlong))
}
