//! Creating programs.

use super::prelude::*;
use crate::handle::{List, Program, mentions_includes};
use std::sync::atomic::Ordering::Relaxed;

const IL_PROGRAM: &str = "cl_khr_il_program";
const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// # Safety
/// `raw` must be a new program of `context`, with a reference that the caller gives up.
pub unsafe fn enter(raw: Raw, context: &Ref<Context>, is_from_source: bool) -> Result<Ref<Program>> {
    // SAFETY: passed on to the caller.
    unsafe { Ref::register(raw, Ok(Program::new(Parent::new(context), is_from_source))) }
}

pub fn devices_of<'a>(java: Java<'a>, context: &Context, count: jint, tokens: &JLongArray<'a>) -> Result<List<Device>> {
    let devices = java.handles("device_list", count, tokens)?;
    devices.iter().try_for_each(|device| context.require_device("an element of device_list", device))?;
    Ok(devices)
}

/// Cuts `item`, which is `name[index]`, to its length.
fn cut(name: &'static str, index: usize, item: &mut Vec<u8>, length: i64) -> Result<()> {
    let available = item.len();
    if !(1..=available as i64).contains(&length) {
        refuse!(cl::CL_INVALID_VALUE, "lengths[{index}] is {length}, but {name}[{index}] has {available} bytes");
    }
    item.truncate(length as usize);
    Ok(())
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_createProgramWithSource(
    env: EnvUnowned,
    _: JClass,
    context: jlong,
    count: jint,
    strings: JObjectArray,
    lengths: JLongArray,
    errcode_ret: JIntArray,
) -> jlong {
    guard_create(env, "clCreateProgramWithSource", &errcode_ret, |java| {
        let context = Ref::<Context>::resolve("context", context)?;
        if count <= 0 {
            refuse!(cl::CL_INVALID_VALUE, "count is {count}, but a program needs at least one string");
        }
        let mut sources = java.byte_arrays("strings", &strings, count as usize)?;
        if !lengths.is_null() {
            for (index, length) in java.longs("lengths", &lengths, sources.len())?.into_iter().enumerate() {
                // 0 means the whole string, and so does a length that counts the NUL that C has after it.
                if length != 0 && length != sources[index].len() as i64 + 1 {
                    cut("strings", index, &mut sources[index], length)?;
                }
            }
        }
        // Compilers accept the mark at the start of a file only, and not all of them there.
        sources
            .iter_mut()
            .filter(|source| source.starts_with(BYTE_ORDER_MARK))
            .for_each(|source| drop(source.drain(..BYTE_ORDER_MARK.len())));
        let has_includes = sources.iter().any(|source| mentions_includes(source));
        let sources = Java::c_strings(sources);
        let pointers: Vec<_> = sources.iter().map(|source| source.as_ptr()).collect();
        // SAFETY: the context is pinned, there are `count` C strings, and the new program's reference is ours.
        unsafe {
            enter(
                create!(clCreateProgramWithSource(
                    context.raw(),
                    count as u32,
                    pointers.as_ptr().cast_mut(),
                    std::ptr::null()
                ))?,
                &context,
                true,
            )
        }
        .inspect(|program| program.has_includes.store(has_includes, Relaxed))
        .map(|program| program.token())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_createProgramWithBinary(
    env: EnvUnowned,
    _: JClass,
    context: jlong,
    count: jint,
    devices: JLongArray,
    lengths: JLongArray,
    binaries: JObjectArray,
    binary_status: JIntArray,
    errcode_ret: JIntArray,
) -> jlong {
    guard_create(env, "clCreateProgramWithBinary", &errcode_ret, |java| {
        let context = Ref::<Context>::resolve("context", context)?;
        let devices = devices_of(java, &context, count, &devices)?;
        if devices.is_empty() {
            refuse!(cl::CL_INVALID_VALUE, "the count of device_list is 0");
        }
        if !binary_status.is_null() {
            java.require_length("binary_status", &binary_status, java.int_count(&binary_status), devices.len())?;
        }
        let mut binaries = java.byte_arrays("binaries", &binaries, devices.len())?;
        for (index, length) in java.longs("lengths", &lengths, binaries.len())?.into_iter().enumerate() {
            cut("binaries", index, &mut binaries[index], length)?;
        }
        let lengths: Vec<_> = binaries.iter().map(Vec::len).collect();
        // Drivers read a header before they look at the length.
        binaries.iter_mut().for_each(|binary| binary.extend([0; 256]));
        let pointers: Vec<_> = binaries.iter().map(|binary| binary.as_ptr()).collect();
        let mut statuses = vec![cl::CL_SUCCESS; devices.len()];
        // SAFETY: the handles are pinned, and every array has an element for each device.
        let made = unsafe {
            create!(clCreateProgramWithBinary(
                context.raw(),
                devices.count(),
                devices.as_ptr(),
                lengths.as_ptr(),
                pointers.as_ptr().cast_mut(),
                statuses.as_mut_ptr()
            ))
        };
        let made = made.diagnose(|| diagnose::binaries(&devices, &lengths, &statuses));
        java.store_ints(&binary_status, &statuses);
        // SAFETY: the program is new, and its reference is ours.
        unsafe { enter(made?, &context, false) }
            .inspect(|program| program.is_unbuilt_binary.store(true, Relaxed))
            .map(|program| program.token())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_createProgramWithBuiltInKernels(
    env: EnvUnowned,
    _: JClass,
    context: jlong,
    count: jint,
    devices: JLongArray,
    names: JByteArray,
    errcode_ret: JIntArray,
) -> jlong {
    guard_create(env, "clCreateProgramWithBuiltInKernels", &errcode_ret, |java| {
        let context = Ref::<Context>::resolve("context", context)?;
        context.platform().require(Version::V1_2)?;
        let devices = devices_of(java, &context, count, &devices)?;
        let Some(names) = java.c_string(&names).filter(|_| !devices.is_empty()) else {
            refuse!(cl::CL_INVALID_VALUE, "kernel_names is null, or device_list is empty");
        };
        let offered = devices
            .iter()
            .map(|device| device.info().text(cl::CL_DEVICE_BUILT_IN_KERNELS))
            .collect::<Result<Vec<_>>>()?
            .join(";");
        let wanted = names.to_string_lossy().into_owned();
        if !wanted
            .split(';')
            .all(|name| !name.trim().is_empty() && offered.split(';').any(|offered| offered.trim() == name.trim()))
        {
            refuse!(
                cl::CL_INVALID_VALUE,
                "kernel_names is \"{wanted}\", but the devices' built-in kernels are \"{offered}\""
            );
        }
        // SAFETY: the handles are pinned, the names are a C string, and the new program's reference is ours.
        unsafe {
            enter(
                create!(clCreateProgramWithBuiltInKernels(
                    context.raw(),
                    devices.count(),
                    devices.as_ptr(),
                    names.as_ptr()
                ))?,
                &context,
                false,
            )
        }
        .map(|program| program.token())
    })
}

fn require_il(context: &Context) -> Result<()> {
    let has = |device: &Ref<Device>| {
        device.info().text(cl::CL_DEVICE_IL_VERSION).is_ok_and(|versions| !versions.trim().is_empty())
    };
    context.devices[0]
        .require(context.devices.iter().any(|device| has(device)), "intermediate languages such as SPIR-V")
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_createProgramWithIl(
    env: EnvUnowned,
    _: JClass,
    khr: jboolean,
    context: jlong,
    il: JByteArray,
    length: jlong,
    errcode_ret: JIntArray,
) -> jlong {
    guard_create(env, if khr { "clCreateProgramWithILKHR" } else { "clCreateProgramWithIL" }, &errcode_ret, |java| {
        let context = Ref::<Context>::resolve("context", context)?;
        let has_extension = context.devices.iter().any(|device| device.facts.extension(IL_PROGRAM).is_some());
        let khr = khr || has_extension && !offers!(context.platform(), V2_1, clCreateProgramWithIL);
        let create = khr
            .then(|| extension!(context, IL_PROGRAM, clCreateProgramWithILKHR: clCreateProgramWithILKHR_t))
            .transpose()?;
        if !khr {
            context.platform().require(Version::V2_1)?;
        }
        require_il(&context)?;
        let il = java.bytes(&il).unwrap_or_default();
        let available = il.len();
        // Even the header of a SPIR-V module has 20 bytes.
        if !(20..=available as i64).contains(&length) {
            refuse!(cl::CL_INVALID_VALUE, "length is {length}, but il has {available} bytes and a module at least 20");
        }
        // SAFETY: the context is pinned, `il` has `length` bytes, and the new program's reference is ours.
        unsafe {
            let raw = match create {
                Some(create) => create!(create => (context.raw(), il.as_ptr().cast(), length as usize)),
                None => create!(clCreateProgramWithIL(context.raw(), il.as_ptr().cast(), length as usize)),
            };
            enter(raw.diagnose(|| diagnose::il(context.token(), &il))?, &context, false).map(|program| program.token())
        }
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_setProgramSpecializationConstant(
    env: EnvUnowned,
    _: JClass,
    program: jlong,
    id: jint,
    size: jlong,
    value: JObject,
    value_offset: jlong,
    value_extent: jlong,
) -> jint {
    guard(env, "clSetProgramSpecializationConstant", |java| {
        let program = Ref::<Program>::resolve("program", program)?;
        program.context.platform().require(Version::V2_2)?;
        require_il(&program.context)?;
        let size = check::size("spec_size", size)?;
        let value = Host::new(java, "spec_value", value.as_raw(), value_offset, value_extent)
            .span(Direction::FromHost, size, "the constant")?
            .read_words()?;
        // SAFETY: the program is pinned, and `value` has `size` bytes.
        unsafe { call!(clSetProgramSpecializationConstant(program.raw(), id as u32, size, value.as_ptr().cast())) }
            .diagnose(|| diagnose::specialization(&program, id as u32, size))
    })
}
