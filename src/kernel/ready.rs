//! What a launch or a clone needs of the arguments that are set.

use crate::check;
use crate::driver::{Defect, Info, Subject, Version, cl};
use crate::error::Result;
use crate::handle::{Argument, Arguments, Device, Keep, Keeps, Kernel, Mem, Parent, Pinned, Ref};
use smallvec::SmallVec;

#[cold]
fn fit_local_memory(kernel: &Ref<Kernel>, arguments: &Arguments, device: &Ref<Device>) -> Result<()> {
    // SAFETY: both handles are pinned.
    let info = unsafe { Info::new(Subject::WorkGroup { kernel: kernel.raw(), device: device.raw() }) };
    // The driver's figure includes the kernel's own variables, but may have wrapped. If there is
    // none, the launch fails for the same reason, and says so better.
    let needed = arguments.local_bytes().max(info.value(cl::CL_KERNEL_LOCAL_MEM_SIZE).unwrap_or(0));
    let (signature, available) = (kernel.signature.clone(), device.facts.local_memory);
    if needed > available {
        refuse!(
            cl::CL_OUT_OF_RESOURCES,
            "kernel \"{}\" needs {needed} bytes of local memory, but the device has {available}",
            signature.name
        );
    }
    arguments.fits_device.set(device.raw() as usize);
    Ok(())
}

/// Other drivers are left to judge, since another library may have set an argument.
#[cold]
fn require_set(kernel: &Kernel, arguments: &Arguments) -> Result<()> {
    if kernel.program.context.platform().has(Defect::LaunchesWithUnsetArguments)
        && !arguments.is_foreign
        && let Some(index) = arguments.iter().position(|argument| argument == Argument::Unset)
    {
        let signature = kernel.signature.clone();
        refuse!(cl::CL_INVALID_KERNEL_ARGS, "{} was never set", signature.describe(index));
    }
    Ok(())
}

/// The objects to hold during a call that reads the arguments, and what to keep until a launch has ended.
#[derive(Default)]
pub struct InUse {
    pub pinned: SmallVec<[Pinned; 32]>,
    pub keeps: Keeps,
}

/// Checks that the arguments still exist.
#[inline]
fn hold_into(kernel: &Kernel, arguments: &Arguments, InUse { pinned, keeps }: &mut InUse) -> Result<()> {
    for (index, argument) in arguments.iter().enumerate() {
        let token = match argument {
            Argument::Object(token) | Argument::Kept(token) | Argument::Shared { block: token, .. } => token,
            Argument::Lost => {
                let signature = kernel.signature.clone();
                refuse!(
                    cl::CL_INVALID_KERNEL_ARGS,
                    "{} is not set: the launch that gave it was refused",
                    signature.describe(index)
                );
            }
            _ => continue,
        };
        let Some(object) = Pinned::resolve(token) else {
            let signature = kernel.signature.clone();
            refuse!(cl::CL_INVALID_KERNEL_ARGS, "{} was released after it was set", signature.describe(index));
        };
        let is_kept =
            !matches!(argument, Argument::Object(_)) || object.state().is_some_and(Mem::must_outlast_commands);
        if is_kept { keeps.push(Keep::Object(object)) } else { pinned.push(object) }
    }
    // A listed block is one that the kernel may use, so it may also be freed if the kernel does not.
    for &(_, token) in arguments.indirect.borrow().iter() {
        match Pinned::resolve(token) {
            Some(block) => keeps.push(Keep::Object(block)),
            None if kernel.program.context.platform().has(Defect::CrashesOnFreedListedBlocks) => {
                refuse!(cl::CL_INVALID_KERNEL_ARGS, "a block that was listed with clSetKernelExecInfo has been freed")
            }
            None => {}
        }
    }
    arguments.host_memory.borrow().iter().for_each(|(_, memory)| keeps.push(Keep::Shared(memory.clone())));
    Ok(())
}

pub fn hold_arguments(kernel: &Kernel, arguments: &Arguments) -> Result<InUse> {
    let mut in_use = InUse::default();
    hold_into(kernel, arguments, &mut in_use).map(|()| in_use)
}

/// Checks that the arguments fit the device and still exist.
#[inline]
pub fn ready_to_launch(
    kernel: &Ref<Kernel>,
    arguments: &Arguments,
    device: &Ref<Device>,
    in_use: &mut InUse,
) -> Result<()> {
    if arguments.fits_device.get() != device.raw() as usize {
        check::require_executable(kernel, device)?;
        require_set(kernel, arguments)?;
        fit_local_memory(kernel, arguments, device)?;
    }
    hold_into(kernel, arguments, in_use)
}

/// `arguments` is the kernel's, locked.
pub fn clone(kernel: &Ref<Kernel>, arguments: &Arguments) -> Result<Ref<Kernel>> {
    kernel.program.context.platform().require(Version::V2_1)?;
    let _held = hold_arguments(kernel, arguments)?;
    let state = Kernel::new(Parent::new(&kernel.program), kernel.signature.clone(), arguments.clone());
    // SAFETY: the kernel is pinned and locked, its arguments are held, and the clone's reference is ours.
    unsafe { Ref::register(create!(clCloneKernel(kernel.raw()))?, Ok(state)) }
}
