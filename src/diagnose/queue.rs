//! Command queues that the driver would not make.

use super::Diagnosis;
use super::values::{self, Pairs};
use crate::driver::cl;
use crate::handle::{Device, Ref, Token};
use crate::names;

const FLAGS: &str = "cl_command_queue_properties";

fn contradiction(flags: u64) -> Option<String> {
    [
        (cl::CL_QUEUE_ON_DEVICE_DEFAULT, cl::CL_QUEUE_ON_DEVICE),
        (cl::CL_QUEUE_ON_DEVICE, cl::CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE),
    ]
    .into_iter()
    .find(|(flag, needed)| flags & flag != 0 && flags & needed == 0)
    .map(|(flag, needed)| format!("{} needs {}", names::bits(FLAGS, flag), names::bits(FLAGS, needed)))
}

fn beyond_device(device: Token, flags: u64, pairs: &Pairs) -> Option<String> {
    let device = Ref::<Device>::find(device)?;
    let is_on_device = flags & cl::CL_QUEUE_ON_DEVICE != 0;
    if let Some(&(_, size)) = pairs.iter().find(|&&(key, _)| key == u64::from(cl::CL_QUEUE_SIZE)) {
        if !is_on_device {
            return Some("CL_QUEUE_SIZE needs CL_QUEUE_ON_DEVICE".to_owned());
        }
        let limit = device.info().value::<u32>(cl::CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE).ok()?;
        if size > limit.into() {
            return Some(format!("CL_QUEUE_SIZE is {size}, but the device allows at most {limit}"));
        }
    }
    let query =
        if is_on_device { cl::CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES } else { cl::CL_DEVICE_QUEUE_ON_HOST_PROPERTIES };
    let supported = device.info().value::<u64>(query).ok()? | cl::CL_QUEUE_ON_DEVICE | cl::CL_QUEUE_ON_DEVICE_DEFAULT;
    (flags & !supported != 0).then(|| {
        format!("device \"{}\" does not support {}", device.facts.name, names::bits(FLAGS, flags & !supported))
    })
}

/// `pairs` is empty for the function that takes flags alone.
pub fn queue(device: Token, flags: u64, pairs: Pairs) -> impl Diagnosis {
    move |status| {
        matches!(status, cl::CL_INVALID_VALUE | cl::CL_INVALID_QUEUE_PROPERTIES | cl::CL_INVALID_PROPERTY)
            .then_some(())?;
        values::unknown_bits("properties", FLAGS, flags)
            .or_else(|| contradiction(flags))
            .or_else(|| beyond_device(device, flags, &pairs))
            .or_else(|| values::rejected_properties(&["cl_queue_properties", "cl_command_queue_info"], &pairs))
    }
}
