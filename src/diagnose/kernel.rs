//! Arguments and launches that the driver rejected.

use super::{Diagnosis, memory, query, values};
use crate::check::WorkSize;
use crate::driver::{Info, Subject, cl};
use crate::error::Error;
use crate::handle::{Argument, Arguments, Device, Kernel, Mem, Object, Ref, Token};
use crate::{names, status};

pub fn argument(kernel: &Kernel, index: usize, size: usize) -> impl Diagnosis + use<> {
    let signature = kernel.signature.clone();
    move |status| match status {
        cl::CL_INVALID_ARG_SIZE => Some(format!("{} does not take {size} bytes", signature.describe(index))),
        _ => Some(format!("{}: {}", signature.describe(index), status::meaning(status))),
    }
}

/// Improves on [`argument`] for an image whose flags rule out the access that the kernel declares.
#[cold]
pub fn image_argument(error: Error, kernel: &Ref<Kernel>, index: usize, given: &Object) -> Error {
    let Some(image) = given.state::<Mem>().filter(|_| error.status() == Some(cl::CL_INVALID_ARG_VALUE)) else {
        return error;
    };
    // SAFETY: the kernel is pinned.
    let declared = unsafe { Info::new(Subject::Argument { kernel: kernel.raw(), index: index as u32 }) };
    let (access, forbidden) = match declared.value(cl::CL_KERNEL_ARG_ACCESS_QUALIFIER) {
        Ok(cl::CL_KERNEL_ARG_ACCESS_READ_ONLY) => ("read_only", cl::CL_MEM_WRITE_ONLY),
        Ok(cl::CL_KERNEL_ARG_ACCESS_WRITE_ONLY) => ("write_only", cl::CL_MEM_READ_ONLY),
        Ok(cl::CL_KERNEL_ARG_ACCESS_READ_WRITE) => ("read_write", cl::CL_MEM_READ_ONLY | cl::CL_MEM_WRITE_ONLY),
        _ => return error,
    };
    let (signature, clash) = (kernel.signature.clone(), image.flags & forbidden);
    if clash == 0 {
        return error;
    }
    refusal!(
        cl::CL_INVALID_ARG_VALUE,
        "{} is {access}, but the image was created with {}",
        signature.describe(index),
        memory::flag_names(clash)
    )
}

/// `system_pointer` is the index of the first listed pointer that is in no block.
pub fn exec_info(kernel: &Kernel, name: u32, system_pointer: Option<usize>) -> impl Diagnosis + use<> {
    let devices = &kernel.program.context.devices;
    let shares_all = devices.iter().any(|device| device.facts.svm & cl::CL_DEVICE_SVM_FINE_GRAIN_SYSTEM != 0);
    move |status| match status {
        cl::CL_INVALID_OPERATION if name == cl::CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM && !shares_all => {
            Some("no device of the context has CL_DEVICE_SVM_FINE_GRAIN_SYSTEM".to_owned())
        }
        cl::CL_INVALID_VALUE => match system_pointer {
            Some(index) => Some(format!("pointer {index} of param_value is not shared memory of this context")),
            None => values::unknown_value("param_name", "cl_kernel_exec_info", name.into()),
        },
        _ => None,
    }
}

pub fn sub_group_query(name: u32, input_size: usize, size: i64) -> impl Diagnosis {
    const GROUP: &str = "cl_kernel_sub_group_info";
    const WORD: usize = size_of::<usize>();
    move |status| {
        (status == cl::CL_INVALID_VALUE).then_some(())?;
        let (fits, needed) = match name {
            cl::CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE | cl::CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE => {
                ([WORD, 2 * WORD, 3 * WORD].contains(&input_size), "a local size of 8, 16 or 24 bytes")
            }
            cl::CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT => (input_size == WORD, "a count of 8 bytes"),
            _ if !names::is_known(GROUP, name) => return Some(query::unknown_query(GROUP, name)),
            _ => (true, ""),
        };
        if !fits {
            return Some(format!("input_value_size is {input_size}, but {} takes {needed}", names::value(GROUP, name)));
        }
        (1..WORD as i64).contains(&size).then(|| format!("param_value_size is {size}, but the answer has {WORD} bytes"))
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

pub fn launch(kernel: &Ref<Kernel>, arguments: &Arguments, device: Token, size: WorkSize) -> impl Diagnosis + use<> {
    let (signature, fault) = (kernel.signature.clone(), launch_fault(kernel, arguments, device, size));
    move |status| fault(status).or_else(|| Some(format!("kernel \"{}\": {}", signature.name, status::meaning(status))))
}

/// Gives words only if the launch has the fault that the status stands for.
pub fn launch_fault(
    kernel: &Ref<Kernel>,
    arguments: &Arguments,
    device: Token,
    size: WorkSize,
) -> impl Diagnosis + use<> {
    let (signature, token) = (kernel.signature.clone(), kernel.token());
    let unset = arguments.iter().position(|argument| argument == Argument::Unset);
    move |status| {
        if let Some(index) = unset.filter(|_| status == cl::CL_INVALID_KERNEL_ARGS) {
            return Some(format!("{} was never set", signature.describe(index)));
        }
        let cause = match status {
            cl::CL_INVALID_WORK_GROUP_SIZE | cl::CL_INVALID_WORK_ITEM_SIZE => work_group(token, device, size),
            cl::CL_INVALID_GLOBAL_WORK_SIZE => (size.global[..size.dimensions].iter().position(|&size| size == 0))
                .map(|axis| format!("global size is 0 in dimension {axis}")),
            _ => None,
        };
        cause.map(|cause| format!("kernel \"{}\": {cause}", signature.name))
    }
}
