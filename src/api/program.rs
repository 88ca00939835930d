//! Creating, building, compiling and linking programs.

use super::prelude::*;
use crate::callback::{self, About, Registration, entry};
use crate::driver::{self, array_or_null};
use crate::error::Error;
use crate::handle::{List, Platform, Program};
use std::ffi::{CString, c_char};
use std::sync::atomic::Ordering::Relaxed;

/// Added to the options of source programs, since arguments are checked against this information.
pub const ADDED_OPTION: &[u8] = b"-cl-kernel-arg-info ";
const IL_PROGRAM: &str = "cl_khr_il_program";
/// For [`Defect::OverrunsBuildText`]: the name goes after a folder, in a buffer of fixed size.
const MAX_HEADER_NAME: usize = 512;
const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// # Safety
/// `raw` must be a new program of `context`, with a reference that the caller gives up.
unsafe fn enter(raw: Raw, context: &Ref<Context>, is_from_source: bool) -> Result<Ref<Program>> {
    // SAFETY: passed on to the caller.
    unsafe { Ref::register(raw, Ok(Program::new(Parent::new(context), is_from_source))) }
}

fn devices_of<'a>(java: Java<'a>, context: &Context, count: jint, tokens: &JLongArray<'a>) -> Result<List<Device>> {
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

/// The options for the driver, and whether [`ADDED_OPTION`] was put in them. PoCL withholds argument
/// info from every program that has options without it, even from a binary or a linked one.
fn options_of(
    java: Java,
    platform: &Platform,
    options: &JByteArray,
    asks_for_info: bool,
    invalid: i32,
) -> Result<(Option<CString>, bool)> {
    let options = java.c_string(options);
    let given = options.as_deref().unwrap_or_default().to_bytes();
    let mut words = given.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
    if platform.has(Defect::OverrunsBuildText)
        && let Some(&[b'-', letter @ (b'D' | b'I')]) = words.clone().next_back()
    {
        refuse!(invalid, "the options end with -{}, which needs a value", char::from(letter));
    }
    // Oclgrind takes any other word for a second source file, and crashes when that is missing.
    let is_link = invalid == cl::CL_INVALID_LINKER_OPTIONS;
    if platform.has(Defect::CrashesOnStrayBuildText)
        && !is_link
        && given.iter().filter(|&&byte| byte == b'"').count() < 2
    {
        let takes_value = |word: &[u8]| matches!(word, b"-D" | b"-I" | b"-U" | b"-include");
        let mut pairs = std::iter::once(&b""[..]).chain(words.clone()).zip(words.clone());
        if let Some((_, word)) = pairs.find(|(before, word)| word[0] != b'-' && !takes_value(before)) {
            let word = String::from_utf8_lossy(word).into_owned();
            refuse!(invalid, "\"{word}\" is not an option");
        }
    }
    if !asks_for_info || words.any(|word| word == ADDED_OPTION.trim_ascii()) {
        return Ok((options, false));
    }
    // In front, where an unfinished option of the user's cannot swallow it.
    Ok((Some(CString::new([ADDED_OPTION, given].concat()).expect("neither has a NUL")), true))
}

type Notify = Option<unsafe extern "C" fn(Raw, Raw)>;

/// Runs a build or a compile, which `build` starts with the options and the callback that it is given.
fn run_build(
    java: Java,
    (program, links): (&Ref<Program>, bool),
    options: &JByteArray,
    (upcall, invalid_options): (&JObject, i32),
    build: impl Fn(*const c_char, Notify, Raw) -> Result<()>,
) -> Result<()> {
    let platform = program.context.platform();
    // With the added option, NVIDIA's compiler writes PTX that does not assemble for a kernel without
    // parameters. A build finds that out in time to do without; a compile would not.
    let is_fragile = platform.has(Defect::ArgumentInfoBreaksBuilds);
    let has_info =
        program.is_from_source && platform.version >= Version::V1_2 || platform.has(Defect::WithholdsArgumentInfo);
    let adds = has_info && (links || !is_fragile);
    let attempt = |adds: bool, notify, data| {
        let (passed, has_added) = options_of(java, platform, options, adds, invalid_options)?;
        let had_added = program.has_added_option.swap(has_added, Relaxed);
        // Before the build, whose callback may ask for the kernels.
        let was_unbuilt = program.is_unbuilt_binary.swap(false, Relaxed);
        let passed = passed.as_ref().map_or(std::ptr::null(), |options| options.as_ptr());
        let built = build(passed, notify, data).map_err(|error| diagnose::with_logs(error, Some(program)));
        if built.as_ref().is_err_and(|error| !matches!(error, Error::Build { .. })) {
            program.has_added_option.fetch_or(had_added, Relaxed);
            program.is_unbuilt_binary.fetch_or(was_unbuilt, Relaxed);
        }
        built.diagnose(|| diagnose::build(program.token(), java.c_string(options).as_deref()))
    };

    let callback = Registration::new(java, upcall, || About::live(program.pinned()))?;
    let built = match &callback {
        _ if adds && is_fragile => attempt(true, None, null_mut()).or_else(|error| match &error {
            Error::Build { logs, .. } if logs.iter().any(|log| log.text.contains("ptxas")) => {
                attempt(false, None, null_mut())
            }
            _ => Err(error),
        }),
        Some(waiting) => match attempt(adds, Some(entry::object), waiting.user_data()) {
            Ok(()) => {
                callback.map(Registration::leave);
                return Ok(());
            }
            failed => failed,
        },
        None => attempt(adds, None, null_mut()),
    };
    if let (Some(callback), Ok(()) | Err(Error::Build { .. })) = (&callback, &built) {
        // The build has ended, so its callback is due, whether or not the driver has called it.
        callback::fire(callback.id(), 0);
    }
    built
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_buildProgram(
    env: EnvUnowned,
    _: JClass,
    program: jlong,
    count: jint,
    devices: JLongArray,
    options: JByteArray,
    upcall: JObject,
) -> jint {
    guard(env, "clBuildProgram", |java| {
        let program = Ref::<Program>::resolve("program", program)?;
        let devices = devices_of(java, &program.context, count, &devices)?;
        // Beforehand, since the callback may launch a kernel.
        check::note_build(&program, &devices);
        // SAFETY: the handles are pinned, and `run_build` vouches for the rest.
        run_build(
            java,
            (&program, true),
            &options,
            (&upcall, cl::CL_INVALID_BUILD_OPTIONS),
            |options, notify, data| unsafe {
                call!(clBuildProgram(program.raw(), devices.count(), devices.as_ptr(), options, notify, data))
            },
        )
    })
}

fn require_header_names(platform: &Platform, names: &[CString]) -> Result<()> {
    for (index, name) in names.iter().enumerate() {
        if platform.has(Defect::CrashesOnStrayBuildText) && name.is_empty() {
            refuse!(cl::CL_INVALID_VALUE, "header_include_names[{index}] is empty");
        }
        if platform.has(Defect::OverrunsBuildText) && name.count_bytes() > MAX_HEADER_NAME {
            refuse!(cl::CL_INVALID_VALUE, "header_include_names[{index}] has more than {MAX_HEADER_NAME} bytes");
        }
    }
    Ok(())
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_compileProgram(
    env: EnvUnowned,
    _: JClass,
    program: jlong,
    count: jint,
    devices: JLongArray,
    options: JByteArray,
    header_count: jint,
    headers: JLongArray,
    header_names: JObjectArray,
    upcall: JObject,
) -> jint {
    guard(env, "clCompileProgram", |java| {
        let program = Ref::<Program>::resolve("program", program)?;
        program.context.platform().require(Version::V1_2)?;
        let devices = devices_of(java, &program.context, count, &devices)?;
        let headers = java.handles::<Program>("input_headers", header_count, &headers)?;
        headers.require_context("input_headers", &program.context, "program")?;
        if let Some(index) = headers.iter().position(|header| !header.is_from_source) {
            refuse!(cl::CL_INVALID_OPERATION, "input_headers[{index}] was not created from source");
        }
        let names = Java::c_strings(java.byte_arrays("header_include_names", &header_names, headers.len())?);
        require_header_names(program.context.platform(), &names)?;
        let names: Vec<_> = names.iter().map(|name| name.as_ptr()).collect();
        // SAFETY: the handles are pinned, each header has a C string, and `run_build` vouches for the rest.
        run_build(
            java,
            (&program, false),
            &options,
            (&upcall, cl::CL_INVALID_COMPILER_OPTIONS),
            |options, notify, data| unsafe {
                call!(clCompileProgram(
                    program.raw(),
                    devices.count(),
                    devices.as_ptr(),
                    options,
                    headers.count(),
                    headers.as_ptr(),
                    array_or_null(&names).cast_mut(),
                    notify,
                    data
                ))
            },
        )
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_linkProgram(
    env: EnvUnowned,
    _: JClass,
    context: jlong,
    count: jint,
    devices: JLongArray,
    options: JByteArray,
    input_count: jint,
    inputs: JLongArray,
    upcall: JObject,
    errcode_ret: JIntArray,
) -> jlong {
    let (java, mut made) = (Java::of(&env), None);
    guard_create(env, "clLinkProgram", &errcode_ret, |java| {
        let context = Ref::<Context>::resolve("context", context)?;
        context.platform().require(Version::V1_2)?;
        let devices = devices_of(java, &context, count, &devices)?;
        let asks_for_info = context.platform().has(Defect::WithholdsArgumentInfo) && !options.is_null();
        let own_options = java.c_string(&options);
        let (options, adds) =
            options_of(java, context.platform(), &options, asks_for_info, cl::CL_INVALID_LINKER_OPTIONS)?;
        let inputs = java.some_handles::<Program>("input_programs", input_count, &inputs)?;
        inputs.require_context("input_programs", &context, "context")?;
        check::link_inputs(&inputs)?;
        let (text, mut status) = (options.as_ref().map_or(std::ptr::null(), |options| options.as_ptr()), 0);
        // The link is made to block, as it may, so that the callback's program has a state.
        // SAFETY: the handles are pinned. Even a failed link may give a program, whose reference is ours.
        let program = unsafe {
            let raw = invoke!(clLinkProgram(
                context.raw(),
                devices.count(),
                devices.as_ptr(),
                text,
                inputs.count(),
                inputs.as_ptr(),
                None,
                null_mut(),
                &mut status
            ))?;
            (!raw.is_null()).then(|| enter(raw, &context, false)).transpose()?
        };
        let linked = driver::created(program.as_ref().map_or(null_mut(), Ref::raw), status)
            .map_err(|error| diagnose::with_logs(error, program.as_ref()))
            .diagnose(|| diagnose::link(own_options.as_deref()));
        let Some(program) = program else { return linked.map(drop) };
        let program = made.insert(program);
        check::note_build(program, &devices);
        program.has_added_option.store(adds, Relaxed);
        if let Some(callback) = Registration::new(java, &upcall, || About::live(program.pinned()))? {
            callback::fire(callback.id(), 0);
        }
        linked.map(drop)
    });
    // The user gets the program of a failed link too, for its log, unless an exception takes its place.
    match made {
        Some(program) if java.check().is_ok() => program.token(),
        Some(program) => {
            program.abandon();
            0
        }
        None => 0,
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_unloadCompiler(env: EnvUnowned, _: JClass) -> jint {
    // SAFETY: it takes no arguments.
    guard(env, "clUnloadCompiler", |_| unsafe { call!(clUnloadCompiler()) })
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_unloadPlatformCompiler(
    env: EnvUnowned,
    _: JClass,
    platform: jlong,
) -> jint {
    guard(env, "clUnloadPlatformCompiler", |_| {
        match Ref::<Platform>::optional("platform", platform)? {
            // SAFETY: a platform is valid for ever.
            Some(platform) if offers!(platform, V1_2, clUnloadPlatformCompiler) => unsafe {
                call!(clUnloadPlatformCompiler(platform.raw()))
            },
            // SAFETY: it takes no arguments.
            _ => unsafe { call!(clUnloadCompiler()) },
        }
    })
}
