//! Building, compiling and linking programs.

use super::prelude::*;
use super::program::{devices_of, enter};
use crate::callback::{self, Registration};
use crate::driver::{self, array_or_null};
use crate::handle::{Platform, Program};
use crate::program::{Build, Headers, Options, Start, Step};
use std::ffi::CString;
use std::sync::atomic::Ordering::Relaxed;

/// For [`Defect::OverrunsBuildText`]: the name goes after a folder, in a buffer of fixed size.
const MAX_HEADER_NAME: usize = 512;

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
        check::buildable(&program)?;
        let build = Build::new(&program, Step::Build, java.c_string(&options))?;
        // Beforehand, since the callback may launch a kernel.
        check::note_build(&program, &devices);
        let callback = Registration::new(java, &upcall, || program.pinned().about_live())?;
        // SAFETY: the handles are pinned, and `run` vouches for the rest.
        build.run(callback, |Start { options, notify, data }| unsafe {
            call!(clBuildProgram(program.raw(), devices.count(), devices.as_ptr(), options, notify, data))
        })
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
        let name_pointers: Vec<_> = names.iter().map(|name| name.as_ptr()).collect();
        let options = java.c_string(&options);
        check::compilable(&program, options.as_deref())?;
        let mut build = Build::new(&program, Step::Compile, options)?;
        build.headers = Headers { programs: &headers, names: &names };
        let callback = Registration::new(java, &upcall, || program.pinned().about_live())?;
        // SAFETY: the handles are pinned, each header has a C string, and `run` vouches for the rest.
        build.run(callback, |Start { options, notify, data }| unsafe {
            call!(clCompileProgram(
                program.raw(),
                devices.count(),
                devices.as_ptr(),
                options,
                headers.count(),
                headers.as_ptr(),
                array_or_null(&name_pointers).cast_mut(),
                notify,
                data
            ))
        })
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
        let given = Options::new(context.platform(), Step::Link, java.c_string(&options))?;
        let passed = if asks_for_info { given.with_argument_info() } else { given.clone() };
        let inputs = java.some_handles::<Program>("input_programs", input_count, &inputs)?;
        inputs.require_context("input_programs", &context, "context")?;
        check::link_inputs(&inputs)?;
        let (text, mut status) = (passed.as_ptr(), 0);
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
            .diagnose(|| diagnose::link(program.as_ref(), given.text()));
        let Some(program) = program else { return linked.map(drop) };
        let program = made.insert(program);
        check::note_build(program, &devices);
        for input in inputs.iter() {
            let declared = input.declared.lock().clone();
            program.declared.lock().extend(declared);
        }
        program.has_added_option.store(passed.has_added_option, Relaxed);
        program.has_kept_added_option.store(passed.has_added_option, Relaxed);
        // With several inputs, a name could stand for a different type in each.
        if let [input] = &inputs[..]
            && linked.is_ok()
            && input.is_self_contained()
            && check::kernel_list(program).is_ok()
        {
            program.learn_types(input);
        }
        if let Some(callback) = Registration::new(java, &upcall, || program.pinned().about_live())? {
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
