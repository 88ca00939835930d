//! Learns kernels' parameters from a program's binary, for [`Defect::ArgumentInfoBreaksBuilds`].
//!
//! Nothing here fails a build: without declarations, a kernel's parameters are told apart by trial.
//!
//! [`Defect::ArgumentInfoBreaksBuilds`]: crate::driver::Defect::ArgumentInfoBreaksBuilds

use crate::driver::{Info, Raw, Subject, cl, ptx};
use crate::error::Result;
use crate::handle::{Declaration, Program, Ref};
use std::collections::HashMap;
use std::ptr::{null, null_mut};

pub type Declarations = HashMap<String, Vec<Declaration>>;

/// A program's code for one of its devices.
struct Binary {
    device: Raw,
    bytes: Vec<u8>,
}

/// # Safety
/// `program` must be valid.
unsafe fn first_binary(program: Raw) -> Result<Option<Binary>> {
    // SAFETY: passed on to the caller.
    let info = unsafe { Info::new(Subject::Program(program)) };
    let devices = info.list::<usize>(cl::CL_PROGRAM_DEVICES)?;
    let mut binaries: Vec<_> =
        info.list(cl::CL_PROGRAM_BINARY_SIZES)?.into_iter().map(|size| vec![0u8; size]).collect();
    let mut targets: Vec<_> = binaries.iter_mut().map(Vec::as_mut_ptr).collect();
    let (size, value) = (size_of_val(&targets[..]), targets.as_mut_ptr().cast());
    // SAFETY: each target has room for its device's binary.
    unsafe { call!(clGetProgramInfo(program, cl::CL_PROGRAM_BINARIES, size, value, null_mut())) }?;
    let mut all = devices.into_iter().zip(binaries).map(|(device, bytes)| Binary { device: device as Raw, bytes });
    Ok(all.find(|binary| !binary.bytes.is_empty()))
}

fn declaration(parameter: &ptx::Parameter) -> Declaration {
    let space = match parameter.space {
        "global" => cl::CL_KERNEL_ARG_ADDRESS_GLOBAL,
        "constant" => cl::CL_KERNEL_ARG_ADDRESS_CONSTANT,
        "local" => cl::CL_KERNEL_ARG_ADDRESS_LOCAL,
        _ => cl::CL_KERNEL_ARG_ADDRESS_PRIVATE,
    };
    Declaration {
        space,
        has_access: Some(parameter.access != "none"),
        type_name: Declaration::type_name(parameter.type_name, parameter.qualifiers.contains("pipe")),
        name: parameter.name.to_owned(),
    }
}

/// # Safety
/// `program` must be valid.
unsafe fn read(program: Raw) -> Result<Declarations> {
    // SAFETY: passed on to the caller.
    let bytes = unsafe { first_binary(program) }?.map(|binary| binary.bytes).unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    let kernels = ptx::kernels(&text).into_iter();
    Ok(kernels.map(|(name, parameters)| (name.to_owned(), parameters.iter().map(declaration).collect())).collect())
}

/// For a program whose build with argument info has failed in the assembler.
pub fn of_failed_build(program: &Ref<Program>) -> Declarations {
    // SAFETY: the program is pinned.
    unsafe { read(program.raw()) }.unwrap_or_default()
}

fn build_aside(program: &Ref<Program>) -> Result<Declarations> {
    // SAFETY: the program is pinned, and with it its context and devices. The copy is ours until its release.
    unsafe {
        let Some(Binary { device, bytes }) = first_binary(program.raw())? else { return Ok(Declarations::new()) };
        let (context, length, mut start) = (program.context.raw(), bytes.len(), bytes.as_ptr());
        let copy = create!(clCreateProgramWithBinary(context, 1, &device, &length, &raw mut start, null_mut()))?;
        // It fails where the object needs another, or has a kernel without parameters, and has its text even then.
        call!(clBuildProgram(copy, 0, null(), c"-cl-kernel-arg-info".as_ptr(), None, null_mut())).ok();
        let declarations = read(copy);
        call!(clReleaseProgram(copy)).and(declarations)
    }
}

/// For a program that has been compiled with argument info.
pub fn of_object(program: &Ref<Program>) -> Declarations {
    build_aside(program).unwrap_or_default()
}
