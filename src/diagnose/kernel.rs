//! Arguments and launches that the driver rejected.

use crate::check::WorkSize;
use crate::driver::{Info, Subject, cl};
use crate::handle::{Argument, Arguments, Device, Kernel, Ref, Token};

pub fn argument(kernel: &Kernel, index: usize, size: usize) -> impl Fn(i32) -> Option<String> + use<> {
    let signature = kernel.signature.clone();
    move |status| match status {
        cl::CL_INVALID_ARG_SIZE => Some(format!("{} does not take {size} bytes", signature.describe(index))),
        _ => Some(format!("{}: {}", signature.describe(index), crate::status::meaning(status))),
    }
}

fn work_group(kernel: Token, device: Token, size: WorkSize) -> Option<String> {
    let (kernel, device) = (Ref::<Kernel>::find(kernel)?, Ref::<Device>::find(device)?);
    // SAFETY: both handles are pinned.
    let on_device = unsafe { Info::new(Subject::WorkGroup { kernel: kernel.raw(), device: device.raw() }) };
    let required = on_device
        .list::<usize>(cl::CL_KERNEL_COMPILE_WORK_GROUP_SIZE)
        .ok()
        .filter(|sizes| sizes.iter().any(|&size| size != 0));
    let Some(local) = size.local else {
        return required.map(|required| format!("the kernel requires the local size {required:?}, but none was given"));
    };
    let local = &local[..size.dimensions];
    if let Some(required) = required
        .filter(|required| required.iter().enumerate().any(|(axis, size)| size != local.get(axis).unwrap_or(&1)))
    {
        return Some(format!("the kernel requires the local size {required:?}, but {local:?} was given"));
    }
    let (items, most) =
        (local.iter().product::<usize>(), on_device.value::<usize>(cl::CL_KERNEL_WORK_GROUP_SIZE).ok()?);
    if items > most {
        return Some(format!(
            "local size {local:?} has {items} work-items, but the device runs at most {most} in a group of this kernel"
        ));
    }
    let limits = device.info().list::<usize>(cl::CL_DEVICE_MAX_WORK_ITEM_SIZES).ok()?;
    if let Some((axis, (local, limit))) =
        local.iter().zip(limits).enumerate().find(|(_, (local, limit))| *local > limit)
    {
        return Some(format!("local size {local} is over the device's limit of {limit} in dimension {axis}"));
    }
    let axis = (0..local.len()).find(|&axis| !size.global[axis].is_multiple_of(local[axis]))?;
    Some(format!(
        "global size {} is not a multiple of local size {} in dimension {axis}",
        size.global[axis], local[axis]
    ))
}

pub fn launch(
    kernel: &Ref<Kernel>,
    arguments: &Arguments,
    device: Token,
    size: WorkSize,
) -> impl Fn(i32) -> Option<String> + use<> {
    let (signature, token) = (kernel.signature.clone(), kernel.token());
    let unset = arguments.iter().position(|argument| argument == Argument::Unset);
    move |status| {
        let cause = match status {
            cl::CL_INVALID_KERNEL_ARGS => {
                return unset.map(|index| format!("{} was never set", signature.describe(index)));
            }
            cl::CL_INVALID_WORK_GROUP_SIZE | cl::CL_INVALID_WORK_ITEM_SIZE => work_group(token, device, size)?,
            cl::CL_INVALID_GLOBAL_WORK_SIZE => {
                format!(
                    "global size is 0 in dimension {}",
                    size.global[..size.dimensions].iter().position(|&size| size == 0)?
                )
            }
            _ => return None,
        };
        Some(format!("kernel \"{}\": {cause}", signature.name))
    }
}
