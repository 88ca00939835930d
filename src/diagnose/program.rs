//! Failed builds, and kernels that a program does not have.

use crate::driver::{Info, Raw, Subject, cl};
use crate::error::{BuildLog, Error, Result};
use crate::handle::{Device, Program, Ref, Token};

fn logs(program: &Ref<Program>) -> Result<Vec<BuildLog>> {
    let devices = program.info().list::<usize>(cl::CL_PROGRAM_DEVICES)?;
    let log = |device: Ref<Device>| {
        // SAFETY: both handles are pinned.
        let build = unsafe { Info::new(Subject::Build { program: program.raw(), device: device.raw() }) };
        BuildLog { device: device.facts.name.clone(), text: build.text(cl::CL_PROGRAM_BUILD_LOG).unwrap_or_default() }
    };
    Ok(devices.into_iter().filter_map(|address| Ref::at(address as Raw)).map(log).collect())
}

/// Adds the logs to a failed build, compile or link. They are read at once, before the program is released.
pub fn with_logs(error: Error, program: Option<&Ref<Program>>) -> Error {
    match error {
        Error::Driver {
            status:
                status @ (cl::CL_BUILD_PROGRAM_FAILURE | cl::CL_COMPILE_PROGRAM_FAILURE | cl::CL_LINK_PROGRAM_FAILURE),
            ..
        } => Error::Build { status, logs: program.and_then(|program| logs(program).ok()).unwrap_or_default() },
        other => other,
    }
}

pub fn kernel_name(program: Token, name: String) -> impl Fn(i32) -> Option<String> {
    move |status| {
        let program = Ref::<Program>::find(program).filter(|_| status == cl::CL_INVALID_KERNEL_NAME)?;
        Some(match program.info().text(cl::CL_PROGRAM_KERNEL_NAMES).ok()?.as_str() {
            "" => format!("no kernel \"{name}\"; the program has no kernels"),
            names => format!("no kernel \"{name}\"; the program has: {}", names.replace(';', ", ")),
        })
    }
}
