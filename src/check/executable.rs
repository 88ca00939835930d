//! The devices that a program was built for. PoCL reports a build for one device as a build for
//! all, and then crashes in a launch on another.

use crate::driver::{Raw, cl};
use crate::error::Result;
use crate::handle::{Device, Kernel, Program, Ref};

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

pub(super) fn require_executable(kernel: &Kernel, device: &Ref<Device>) -> Result<()> {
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
