//! Learns kernels' parameters from a program's binary, for [`Defect::ArgumentInfoBreaksBuilds`].
//!
//! Nothing here fails a build: without declarations, a kernel's parameters are told apart by trial.
//!
//! [`Defect::ArgumentInfoBreaksBuilds`]: crate::driver::Defect::ArgumentInfoBreaksBuilds

use super::headers::HeaderFolder;
use super::{Headers, Options};
use crate::driver::{Info, Raw, Subject, cl, ptx};
use crate::error::Result;
use crate::handle::{Declaration, Program, Ref};
use std::collections::HashMap;
use std::ptr::{null, null_mut};

pub type Declarations = HashMap<String, Vec<Declaration>>;

/// The code for the first device that has any.
///
/// # Safety
/// `program` must be valid.
unsafe fn first_binary(program: Raw) -> Result<Vec<u8>> {
    // SAFETY: passed on to the caller.
    let sizes = unsafe { Info::new(Subject::Program(program)) }.list(cl::CL_PROGRAM_BINARY_SIZES)?;
    let mut binaries: Vec<_> = sizes.into_iter().map(|size| vec![0u8; size]).collect();
    let mut targets: Vec<_> = binaries.iter_mut().map(Vec::as_mut_ptr).collect();
    let (size, value) = (size_of_val(&targets[..]), targets.as_mut_ptr().cast());
    // SAFETY: each target has room for its device's binary.
    unsafe { call!(clGetProgramInfo(program, cl::CL_PROGRAM_BINARIES, size, value, null_mut())) }?;
    Ok(binaries.into_iter().find(|binary| !binary.is_empty()).unwrap_or_default())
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
    let bytes = unsafe { first_binary(program) }?;
    let text = String::from_utf8_lossy(&bytes);
    let kernels = ptx::kernels(&text).into_iter();
    Ok(kernels.map(|(name, parameters)| (name.to_owned(), parameters.iter().map(declaration).collect())).collect())
}

/// For a program whose build with argument info has failed in the assembler.
pub fn of_failed_build(program: &Ref<Program>) -> Declarations {
    // SAFETY: the program is pinned.
    unsafe { read(program.raw()) }.unwrap_or_default()
}

fn build_copy(program: &Ref<Program>, options: &Options) -> Result<Declarations> {
    let source = program.info().list::<u8>(cl::CL_PROGRAM_SOURCE)?;
    let (mut start, length) = (source.as_ptr().cast(), source.len().saturating_sub(1));
    // SAFETY: the program is pinned, and with it its context. The copy is ours until its release.
    unsafe {
        let copy = create!(clCreateProgramWithSource(program.context.raw(), 1, &raw mut start, &length))?;
        // The assembler fails where the source needs another, or has a kernel without parameters.
        call!(clBuildProgram(copy, 0, null(), options.with_argument_info().as_ptr(), None, null_mut())).ok();
        let declarations = read(copy);
        call!(clReleaseProgram(copy)).and(declarations)
    }
}

/// For a program that has been compiled with `options`. An object has no text, so a copy of its source is built.
pub fn of_object(program: &Ref<Program>, options: &Options, headers: Headers) -> Declarations {
    if headers.programs.is_empty() {
        return build_copy(program, options).unwrap_or_default();
    }
    let with_files = |folder: HeaderFolder| build_copy(program, &options.after(folder.option()?.as_bytes())).ok();
    HeaderFolder::of(headers).and_then(with_files).unwrap_or_default()
}
