//! The state that a call needs a program to be in, and the devices that it was built for.

use crate::driver::{Defect, Info, Raw, Subject, cl};
use crate::error::{Error, Result};
use crate::handle::{Device, Kernel, Program, Ref};
use std::ffi::CStr;
use std::sync::atomic::Ordering::Relaxed;

/// What a program holds for one device.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Code {
    Nothing,
    Building,
    /// A compiled object or a library.
    Linkable,
    Executable,
    /// The driver does not say.
    Unknown,
}

/// `None` for a query that the driver's version lacks, or a device that is not the program's.
fn if_answered<T>(answer: Result<T>) -> Result<Option<T>> {
    match answer {
        Err(error) if matches!(error.status(), Some(cl::CL_INVALID_VALUE | cl::CL_INVALID_DEVICE)) => Ok(None),
        other => other.map(Some),
    }
}

fn code_for(program: &Ref<Program>, device: &Ref<Device>) -> Result<Code> {
    // SAFETY: both handles are pinned.
    let build = unsafe { Info::new(Subject::Build { program: program.raw(), device: device.raw() }) };
    match if_answered(build.value::<i32>(cl::CL_PROGRAM_BUILD_STATUS))? {
        Some(cl::CL_BUILD_ERROR) => return Ok(Code::Nothing),
        Some(cl::CL_BUILD_NONE) if program.is_from_source => return Ok(Code::Nothing),
        Some(cl::CL_BUILD_IN_PROGRESS) => return Ok(Code::Building),
        _ => {}
    }
    Ok(match if_answered(build.value::<u32>(cl::CL_PROGRAM_BINARY_TYPE))? {
        Some(cl::CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT | cl::CL_PROGRAM_BINARY_TYPE_LIBRARY) => Code::Linkable,
        Some(cl::CL_PROGRAM_BINARY_TYPE_EXECUTABLE) => Code::Executable,
        _ => Code::Unknown,
    })
}

fn code_by_device(program: &Ref<Program>) -> Result<Vec<Code>> {
    program.context.devices.iter().map(|device| code_for(program, device)).collect()
}

/// As a driver should fail, so that it gets the same diagnosis.
fn no_executable() -> Error {
    Error::driver(cl::CL_INVALID_PROGRAM_EXECUTABLE)
}

/// Refuses a program that is known to have an executable for none of its devices.
pub fn executable(program: &Ref<Program>) -> Result<()> {
    if code_by_device(program)?.iter().all(|code| matches!(code, Code::Nothing | Code::Linkable)) {
        return Err(no_executable());
    }
    Ok(())
}

/// Refuses a program whose kernels cannot be listed.
pub fn kernel_list(program: &Ref<Program>) -> Result<()> {
    if !program.context.platform().has(Defect::CrashesListingUnbuiltKernels) {
        return executable(program);
    }
    if program.is_unbuilt_binary.load(Relaxed) || !code_by_device(program)?.contains(&Code::Executable) {
        return Err(no_executable());
    }
    Ok(())
}

/// Whether a program that has been built has no kernel. Drivers then crash on the list of names, or call it unbuilt.
pub fn has_no_kernels(program: &Ref<Program>) -> Result<bool> {
    match program.info().value::<usize>(cl::CL_PROGRAM_NUM_KERNELS) {
        Err(error) if error.status() == Some(cl::CL_INVALID_PROGRAM_EXECUTABLE) => {
            Ok(program.is_from_source && code_by_device(program)?.contains(&Code::Executable))
        }
        count => Ok(count? == 0),
    }
}

/// Refuses an input that is a compiled object or a library for none of its devices.
pub fn link_inputs(inputs: &[Ref<Program>]) -> Result<()> {
    for (index, input) in inputs.iter().enumerate() {
        if input.context.platform().has(Defect::HangsOnRepeatedLinkInputs)
            && inputs[..index].iter().any(|earlier| earlier.raw() == input.raw())
        {
            refuse!(cl::CL_INVALID_OPERATION, "input_programs[{index}] is in the list twice");
        }
        let codes = code_by_device(input)?;
        if codes.iter().all(|code| matches!(code, Code::Nothing | Code::Executable)) {
            let problem = if codes.contains(&Code::Executable) {
                "is an executable; make it with clCompileProgram, not clBuildProgram"
            } else {
                "has not been compiled; call clCompileProgram first"
            };
            refuse!(cl::CL_INVALID_OPERATION, "input_programs[{index}] {problem}");
        }
    }
    Ok(())
}

/// Why the specification forbids a build now, if it does.
pub fn attached_kernels(program: &Program) -> Option<String> {
    let names: Vec<_> = program.kernels.lock().keys().cloned().collect();
    (!names.is_empty()).then(|| format!("the program still has kernels; release them first: {}", names.join(", ")))
}

/// Other drivers are left to judge, so that a program keeps working on one that allows it.
fn require_no_kernels(program: &Ref<Program>, compiles: bool) -> Result<()> {
    let has = |defect| program.context.platform().has(defect);
    // A build that the driver refused would be noted for its devices all the same.
    let would_mislead = has(Defect::CrashesOnUnbuiltDevice) && program.context.devices.len() > 1;
    if (has(Defect::CrashesOnKernelsOfEarlierBuilds) || would_mislead || compiles && has(Defect::CompilesUnderKernels))
        && let Some(cause) = attached_kernels(program)
    {
        refuse!(cl::CL_INVALID_OPERATION, "{cause}");
    }
    Ok(())
}

/// Only the driver knows what another library made a program from. An empty source may count its NUL.
fn has_source_or_il(program: &Ref<Program>) -> bool {
    let has = |name| program.info().ask::<u8>(name, None).is_ok_and(|size| size > 1);
    program.is_from_source || has(cl::CL_PROGRAM_SOURCE) || has(cl::CL_PROGRAM_IL)
}

pub fn buildable(program: &Ref<Program>) -> Result<()> {
    require_no_kernels(program, false)?;
    if program.built_for.lock().is_empty() || has_source_or_il(program) {
        return Ok(());
    }
    // It is a binary that has been given to a build, or the result of a link, which the specification lets no one build.
    if program.context.platform().has(Defect::CrashesRebuildingBinaries) {
        refuse!(cl::CL_INVALID_OPERATION, "this driver cannot build a binary a second time; create the program anew");
    }
    let is_empty = || {
        program.info().list::<usize>(cl::CL_PROGRAM_BINARY_SIZES).is_ok_and(|sizes| sizes.iter().all(|&size| size == 0))
    };
    if code_by_device(program)?.iter().all(|&code| code == Code::Nothing) && is_empty() {
        refuse!(cl::CL_INVALID_OPERATION, "the program has neither source nor a binary; create the program anew");
    }
    Ok(())
}

pub fn compilable(program: &Ref<Program>, options: Option<&CStr>) -> Result<()> {
    // cl_khr_spir takes its modules as binaries, with the option `-x spir`.
    let is_spir = options.is_some_and(|options| options.to_string_lossy().contains("spir"));
    if !is_spir && !has_source_or_il(program) {
        refuse!(cl::CL_INVALID_OPERATION, "the program was not created from source or an intermediate language");
    }
    require_no_kernels(program, true)
}

/// Drivers share code between a device and its sub-devices.
fn root(device: &Ref<Device>) -> usize {
    device.parent.as_deref().map_or(device.raw() as usize, root)
}

/// Notes a build or a link for `devices`, or for all of the context's if there are none.
pub fn note_build(program: &Program, devices: &[Ref<Device>]) {
    let mut built_for = program.built_for.lock();
    built_for.extend(devices.iter().map(root));
    if devices.is_empty() {
        built_for.extend(program.context.devices.iter().map(|device| root(device)));
    }
    built_for.sort_unstable();
    built_for.dedup();
}

/// The driver is not asked, because of [`Defect::CrashesOnUnbuiltDevice`].
pub fn require_executable(kernel: &Kernel, device: &Ref<Device>) -> Result<()> {
    let (program, wanted) = (&kernel.program, root(device));
    if program.context.devices.len() == 1 {
        return Ok(());
    }
    // Another library built the program if Ochre knows of no build.
    let was_built = {
        let roots = program.built_for.lock();
        roots.is_empty() || roots.contains(&wanted)
    };
    // A program made from binaries has only their devices.
    let is_listed = |address: usize| Ref::<Device>::at(address as Raw).is_none_or(|listed| root(&listed) == wanted);
    if !was_built || !program.info().list(cl::CL_PROGRAM_DEVICES)?.into_iter().any(is_listed) {
        let (signature, device) = (kernel.signature.clone(), device.facts.name.clone());
        refuse!(
            cl::CL_INVALID_PROGRAM_EXECUTABLE,
            "kernel \"{}\": its program was not built for the queue's device (\"{device}\")",
            signature.name
        );
    }
    Ok(())
}
