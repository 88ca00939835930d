//! Creating buffers, sub-buffers, images and pipes, and migrating them.

use super::listing::Listing;
use super::prelude::*;
use crate::callback;
use crate::check::{ImageDescription, Pixels, Properties};
use crate::driver::{Defect, OwnedBuffer};
use crate::handle::{Keep, Mem, Shape};
use crate::protocol::ImageForm;
use crate::transfer::{Contents, NewMemory, migrate, move_to_device};
use std::sync::Arc;

/// The memory that `flags` ask for, which must have `length` bytes.
fn host_memory<'a>(flags: u64, host: Host<'a>, length: usize) -> Result<Contents<'a>> {
    if flags & cl::CL_MEM_USE_HOST_PTR != 0 && flags & (cl::CL_MEM_COPY_HOST_PTR | cl::CL_MEM_ALLOC_HOST_PTR) != 0 {
        refuse!(
            cl::CL_INVALID_VALUE,
            "flags has CL_MEM_USE_HOST_PTR, which excludes CL_MEM_COPY_HOST_PTR and CL_MEM_ALLOC_HOST_PTR"
        );
    }
    match (flags & (cl::CL_MEM_USE_HOST_PTR | cl::CL_MEM_COPY_HOST_PTR) != 0, host.is_null()) {
        (false, true) => Ok(Contents::Undefined),
        (false, false) => refuse!(
            cl::CL_INVALID_HOST_PTR,
            "host_ptr is given, but flags has neither CL_MEM_USE_HOST_PTR nor CL_MEM_COPY_HOST_PTR"
        ),
        (true, true) => refuse!(
            cl::CL_INVALID_HOST_PTR,
            "flags has CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR, but host_ptr is null"
        ),
        (true, false) => {
            let span = host
                .span(Direction::FromHost, length, "the new object")
                .map_err(|error| error.with_status(cl::CL_INVALID_HOST_PTR))?;
            if flags & cl::CL_MEM_USE_HOST_PTR != 0 {
                Ok(Contents::Used { span, is_read_only: host.is_read_only() })
            } else {
                Ok(Contents::Copied(span))
            }
        }
    }
}

/// Enters a new memory object, after `adjust` has added what the driver does not know.
///
/// # Safety
/// `raw` must be a new memory object of `context`, with a reference that the caller gives up.
pub unsafe fn enter(
    raw: Raw,
    context: &Ref<Context>,
    parent: Option<&Ref<Mem>>,
    adjust: impl FnOnce(&mut Mem) -> Result<()>,
) -> Result<Ref<Mem>> {
    // SAFETY: passed on to the caller.
    unsafe {
        let state = Mem::ask(raw, Parent::new(context), parent.map(Parent::new));
        Ref::register(raw, state.and_then(|mut state| adjust(&mut state).map(|()| state)))
    }
}

/// Enters an object for which the user gave `flags`.
///
/// # Safety
/// As for [`enter`], and the object must have been made with `memory`'s flags and address.
unsafe fn enter_with(
    java: Java,
    (raw, padded): (Raw, Option<OwnedBuffer>),
    context: &Ref<Context>,
    parent: Option<&Ref<Mem>>,
    (flags, is_external): (u64, bool),
    memory: NewMemory,
) -> Result<Token> {
    // SAFETY: passed on to the caller. If the object cannot be entered it is released while `memory` still lives.
    unsafe {
        let mem = enter(raw, context, parent, |state| {
            if parent.is_none() {
                state.flags = Mem::with_host_flags(state.flags, flags);
            }
            if let Some(backing) = &memory.backing {
                backing.outlive(padded.as_ref().map_or(raw, OwnedBuffer::raw))?;
                state.backing = Some(backing.clone());
            }
            state.padded = padded.map(Arc::new);
            Ok(())
        })?;
        let is_blank = flags & (cl::CL_MEM_USE_HOST_PTR | cl::CL_MEM_COPY_HOST_PTR) == 0 && !is_external;
        sanitize::new_memory(java, &mem, is_blank)
            .and_then(|()| memory.complete(&mem))
            .inspect_err(|_| mem.abandon())
            .map(|()| mem.token())
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_createBuffer(
    env: EnvUnowned,
    _: JClass,
    with_properties: jboolean,
    context: jlong,
    properties: JLongArray,
    flags: jlong,
    size: jlong,
    host: JObject,
    host_offset: jlong,
    host_extent: jlong,
    errcode_ret: JIntArray,
) -> jlong {
    guard_create(
        env,
        if with_properties { "clCreateBufferWithProperties" } else { "clCreateBuffer" },
        &errcode_ret,
        |java| {
            let (context, flags) = (Ref::<Context>::resolve("context", context)?, flags as u64);
            if size <= 0 {
                refuse!(cl::CL_INVALID_BUFFER_SIZE, "size is {size}");
            }
            let (properties, size) = (Properties::read_nested(java, &properties)?, size as usize);
            if context.platform().has(Defect::CrashesOnOversizedObjects)
                && let Some(cause) = check::too_large(context.token(), "size is", size)
            {
                refuse!(cl::CL_INVALID_BUFFER_SIZE, "{cause}");
            }
            // Without properties it is the older function.
            let with_properties = with_properties
                && (!properties.is_empty() || offers!(context.platform(), V3_0, clCreateBufferWithProperties));
            if with_properties {
                context.platform().require(Version::V3_0)?;
            }
            let host = Host::new(java, "host_ptr", host.as_raw(), host_offset, host_extent);
            let contents = host_memory(flags, host, size)?;
            // A property may say where the memory is.
            let own_way = if properties.is_empty() {
                NewMemory::on_host(java, &context, flags, &contents, size)
                    .or_else(|| NewMemory::filled_later(&context, flags, &contents))
            } else {
                None
            };
            let memory = own_way.map_or_else(|| NewMemory::as_given(java, &context, flags, &contents), Ok)?;
            let (raw, list) = (context.raw(), properties.as_ptr());
            // SAFETY: the context is pinned, the list is terminated, and the address is NULL or has `size` bytes.
            unsafe {
                let made = if with_properties {
                    create!(clCreateBufferWithProperties(raw, list, memory.flags, size, memory.address))
                } else {
                    create!(clCreateBuffer(raw, memory.flags, size, memory.address))
                };
                let made = made.diagnose(|| diagnose::buffer(context.token(), flags, size, &properties))?;
                let housing = memory.backing.as_ref().and_then(|backing| backing.housing());
                let made = if properties.is_empty() {
                    sanitize::pad(java, &context, (made, memory.flags, size), housing)
                } else {
                    (made, None)
                };
                enter_with(java, made, &context, None, (flags, !properties.is_empty()), memory)
            }
        },
    )
}

/// The pointer is to a `cl_buffer_region`.
#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_createSubBuffer(
    env: EnvUnowned,
    _: JClass,
    buffer: jlong,
    flags: jlong,
    create_type: jint,
    region: JObject,
    region_offset: jlong,
    region_extent: jlong,
    errcode_ret: JIntArray,
) -> jlong {
    guard_create(env, "clCreateSubBuffer", &errcode_ret, |java| {
        let buffer = Ref::<Mem>::resolve("buffer", buffer)?;
        buffer.context.platform().require(Version::V1_1)?;
        if !matches!(buffer.shape, Shape::Buffer) || buffer.parent.is_some() {
            let noun = if buffer.parent.is_some() { "made from another buffer" } else { buffer.shape.noun() };
            refuse!(cl::CL_INVALID_MEM_OBJECT, "buffer is {noun}, so it cannot have sub-buffers");
        }
        if create_type as u32 != cl::CL_BUFFER_CREATE_TYPE_REGION {
            refuse!(cl::CL_INVALID_VALUE, "buffer_create_type is {create_type:#x}, not CL_BUFFER_CREATE_TYPE_REGION");
        }
        let region = Host::new(java, "buffer_create_info", region.as_raw(), region_offset, region_extent)
            .span(Direction::FromHost, 16, "a cl_buffer_region")?
            .read_words()?;
        let (origin, size) = (check::size("origin", region[0] as i64)?, check::size("size", region[1] as i64)?);
        if check::buffer_range("buffer", &buffer, origin, size)?.is_empty() {
            refuse!(cl::CL_INVALID_BUFFER_SIZE, "size is 0");
        }
        let (whole, region) =
            (buffer.padded.as_deref().map_or(buffer.raw(), OwnedBuffer::raw), [buffer.padding() + origin, size]);
        // SAFETY: the buffer is pinned, the region lies within it, and the new object's reference is ours.
        let create = || unsafe {
            let raw = create!(clCreateSubBuffer(
                whole,
                flags as u64,
                cl::CL_BUFFER_CREATE_TYPE_REGION,
                region.as_ptr().cast()
            ))
            .diagnose(|| diagnose::sub_buffer(&buffer, flags as u64, origin))?;
            Result::Ok((raw, enter(raw, &buffer.context, Some(&buffer), |_| Ok(()))?))
        };
        let platform = buffer.context.platform();
        let mem = if platform.has(Defect::CrashesOnOverlappingSubBuffers) || platform.has(Defect::LosesSubBufferWrites)
        {
            let siblings = buffer.sub_buffers.get_or_init(Box::default);
            // A callback must not wait for a command, and the driver may put this one behind one that is held up.
            let may_wait = || !callback::is_running() && !buffer.context.has_open_gates();
            let pending = &buffer.context.pending;
            siblings.thin_out(|| pending.wait_for_holders(|keep| keep.is_part_of(&buffer), may_wait));
            siblings.ensure_on_device(|| {
                if may_wait() {
                    // A pending migration could take it to the host again.
                    pending.wait_for_holders(|keep| keep.is_for(buffer.pinned()), may_wait);
                }
                // SAFETY: `buffer` keeps `whole` valid.
                may_wait() && unsafe { move_to_device(&buffer.context, whole) }.is_ok()
            });
            siblings.add(origin..origin + size, create)?
        } else {
            create()?.1
        };
        sanitize::new_memory(java, &mem, false).inspect_err(|_| mem.abandon()).map(|()| mem.token())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_createImage(
    env: EnvUnowned,
    _: JClass,
    form: jint,
    context: jlong,
    properties: JLongArray,
    flags: jlong,
    format: JIntArray,
    description: JLongArray,
    host: JObject,
    host_offset: jlong,
    host_extent: jlong,
    errcode_ret: JIntArray,
) -> jlong {
    let form = ImageForm::from_java(form);
    let function = match form {
        ImageForm::Plain => "clCreateImage",
        ImageForm::WithProperties => "clCreateImageWithProperties",
        ImageForm::Old2d => "clCreateImage2D",
        ImageForm::Old3d => "clCreateImage3D",
    };
    guard_create(env, function, &errcode_ret, |java| {
        let (context, flags) = (Ref::<Context>::resolve("context", context)?, flags as u64);
        let properties = Properties::read_nested(java, &properties)?;
        let host = Host::new(java, "host_ptr", host.as_raw(), host_offset, host_extent);
        let form = match form {
            // Without properties it is the older function.
            ImageForm::WithProperties
                if properties.is_empty() && !offers!(context.platform(), V3_0, clCreateImageWithProperties) =>
            {
                ImageForm::Plain
            }
            other => other,
        };
        match form {
            ImageForm::Plain => context.platform().require(Version::V1_2)?,
            ImageForm::WithProperties => context.platform().require(Version::V3_0)?,
            _ => {}
        }
        let pixels = if !host.is_null() {
            Pixels::Host
        } else if properties.is_empty() {
            Pixels::None
        } else {
            Pixels::External
        };
        let image = ImageDescription::new(java, &context, &format, &description, pixels);
        // The old functions have no descriptor to blame.
        let image = image.map_err(|error| match error.status() {
            Some(cl::CL_INVALID_IMAGE_DESCRIPTOR) if matches!(form, ImageForm::Old2d | ImageForm::Old3d) => {
                error.with_status(cl::CL_INVALID_IMAGE_SIZE)
            }
            _ => error,
        })?;
        let contents = host_memory(flags, host, image.host_size)?;
        let is_plain = properties.is_empty() && image.parent.is_none() && image.description.num_mip_levels == 0;
        let may_house = is_plain && !context.platform().has(Defect::ConfusesImageMappings);
        let own_way =
            if may_house { NewMemory::on_host(java, &context, flags, &contents, image.host_size) } else { None };
        let memory = own_way.map_or_else(|| NewMemory::as_given(java, &context, flags, &contents), Ok)?;
        let (raw, format, it) = (context.raw(), &image.format, &image.description);
        let (told, address) = (memory.flags, memory.address);
        // SAFETY: the handles are pinned, the list is terminated, and the image takes `host_size` bytes.
        unsafe {
            let made = match form {
                ImageForm::Plain => create!(clCreateImage(raw, told, format, it, address)),
                ImageForm::WithProperties => {
                    create!(clCreateImageWithProperties(raw, properties.as_ptr(), told, format, it, address))
                }
                ImageForm::Old2d => create!(clCreateImage2D(
                    raw,
                    told,
                    format,
                    it.image_width,
                    it.image_height,
                    it.image_row_pitch,
                    address
                )),
                ImageForm::Old3d => create!(clCreateImage3D(
                    raw,
                    told,
                    format,
                    it.image_width,
                    it.image_height,
                    it.image_depth,
                    it.image_row_pitch,
                    it.image_slice_pitch,
                    address
                )),
            };
            let made = made.diagnose(|| diagnose::image(context.token(), flags, &image, &properties))?;
            enter_with(java, (made, None), &context, image.parent.as_ref(), (flags, !properties.is_empty()), memory)
        }
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_createPipe(
    env: EnvUnowned,
    _: JClass,
    context: jlong,
    flags: jlong,
    packet_size: jint,
    max_packets: jint,
    properties: JLongArray,
    errcode_ret: JIntArray,
) -> jlong {
    guard_create(env, "clCreatePipe", &errcode_ret, |java| {
        let context = Ref::<Context>::resolve("context", context)?;
        context.platform().require(Version::V2_0)?;
        context.device_with("pipes", |facts| facts.has_pipes)?;
        if packet_size <= 0 || max_packets <= 0 {
            refuse!(
                cl::CL_INVALID_PIPE_SIZE,
                "pipe_packet_size ({packet_size}) and pipe_max_packets ({max_packets}) must be positive"
            );
        }
        let properties = Properties::read(java, &properties)?;
        // The specification allows NULL alone, so that is what an empty list becomes.
        let list = if properties.is_empty() { std::ptr::null() } else { properties.as_ptr() };
        // SAFETY: the context is pinned, the list is terminated, and the new object's reference is ours.
        unsafe {
            let raw = create!(clCreatePipe(context.raw(), flags as u64, packet_size as u32, max_packets as u32, list))
                .diagnose(|| diagnose::pipe(context.token(), flags as u64, packet_size as u32, !list.is_null()))?;
            enter(raw, &context, None, |_| Ok(())).map(|mem| mem.token())
        }
    })
}

/// Each format is a word, with the channel order in its low half.
#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_getSupportedImageFormats(
    env: EnvUnowned,
    _: JClass,
    context: jlong,
    flags: jlong,
    image_type: jint,
    entries: jint,
    formats: JLongArray,
    count_ret: JIntArray,
) -> jint {
    guard(env, "clGetSupportedImageFormats", |java| {
        let context = Ref::<Context>::resolve("context", context)?;
        let found = check::supported_formats(&context, flags as u64, image_type as u32)
            .diagnose(|| diagnose::image_formats(flags as u64))?;
        let found: Vec<_> =
            found.into_iter().map(|[order, data_type]| jlong::from(data_type) << 32 | jlong::from(order)).collect();
        if formats.is_null() && count_ret.is_null() {
            return Ok(());
        }
        Listing { java, name: "image_formats", entries, list: &formats, count_ret: &count_ret }.store(&found)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_enqueueMigrateMemObjects(
    env: EnvUnowned,
    _: JClass,
    queue: jlong,
    count: jint,
    objects: JLongArray,
    flags: jlong,
    wait_count: jint,
    wait_list: JLongArray,
    wants_event: jboolean,
) -> jlong {
    command(
        env,
        "clEnqueueMigrateMemObjects",
        queue,
        Tail { wait_count, wait_list: &wait_list, wants_event },
        |command| {
            command.queue.context.platform().require(Version::V1_2)?;
            let objects = command.objects::<Mem>("mem_objects", count, &objects)?;
            if objects.is_empty() {
                refuse!(cl::CL_INVALID_VALUE, "the count of mem_objects is 0");
            }
            command.uses(objects.iter());
            // So that a buffer's first sub-buffer can wait for the command.
            let is_awaited = flags as u64 & cl::CL_MIGRATE_MEM_OBJECT_HOST != 0
                && command.queue.context.platform().has(Defect::CrashesMigratingToHost);
            let keeps = objects.iter().filter(|_| is_awaited).map(|mem| Keep::Object(mem.pinned().clone())).collect();
            // SAFETY: the objects belong to the queue's context.
            command
                .submit_keeping(keeps, |at| unsafe { migrate(at, &command.queue.context, &objects, flags as u64) })
                .diagnose(|| diagnose::migration(flags as u64))
        },
    )
}
