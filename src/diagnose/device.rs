//! Devices that were not found or could not be divided, and contexts that could not be made.

use super::{Diagnosis, values};
use crate::check::Properties;
use crate::driver::{Info, Raw, Subject, cl, enumerate};
use crate::handle::{Device, Platform, Ref, Token};
use crate::names;
use std::ptr::null_mut;

fn type_names(device_type: u64) -> String {
    names::bits("cl_device_type", device_type)
}

fn missing_type(platform: Token, wanted: u64) -> Option<String> {
    // Token 0 stands for the loader's default platform.
    let named = if platform == 0 { None } else { Some(Ref::<Platform>::find(platform)?) };
    let raw = named.as_ref().map_or(null_mut(), Ref::raw);
    let subject = named.map_or("the default platform".to_owned(), |platform| format!("platform \"{}\"", platform.name));
    // SAFETY: a platform is valid for ever, and `enumerate` passes room for `count` handles.
    let found = enumerate(null_mut(), |count, list, found| unsafe {
        call!(clGetDeviceIDs(raw, cl::CL_DEVICE_TYPE_ALL, count, list, found))
    });
    let devices = match found {
        Err(error) if error.status() == Some(cl::CL_DEVICE_NOT_FOUND) => {
            return Some(format!("{subject} has no devices at all; run `java -jar ochre.jar doctor` to see why"));
        }
        other => other.ok()?,
    };
    let describe = |device: Raw| {
        // SAFETY: a root device is valid for ever.
        let info = unsafe { Info::new(Subject::Device(device)) };
        let own = info.value::<u64>(cl::CL_DEVICE_TYPE).ok().filter(|own| own & wanted == 0)?;
        Some(format!("\"{}\" ({})", info.text(cl::CL_DEVICE_NAME).ok()?, type_names(own & !cl::CL_DEVICE_TYPE_DEFAULT)))
    };
    let listed = devices.into_iter().map(describe).collect::<Option<Vec<_>>>()?;
    Some(format!("{subject} has no {}; it has: {}", type_names(wanted), listed.join(", ")))
}

/// For a search of `platform`, which is 0 where none was named.
pub fn device_type(platform: Token, wanted: u64) -> impl Diagnosis {
    move |status| {
        let malformed = || match wanted {
            cl::CL_DEVICE_TYPE_ALL => None,
            0 => Some("device_type is 0".to_owned()),
            _ => values::unknown_bits("device_type", "cl_device_type", wanted),
        };
        match status {
            cl::CL_INVALID_DEVICE_TYPE | cl::CL_DEVICE_NOT_FOUND => {
                malformed().or_else(|| missing_type(platform, wanted))
            }
            _ => None,
        }
    }
}

/// `search` is the platform and the device type, for a context that is made from a type.
pub fn context(properties: &Properties, search: Option<(Token, u64)>) -> impl Diagnosis + use<> {
    let pairs = properties.pairs();
    move |status| match status {
        // The other causes of the second are refused before the driver sees them.
        cl::CL_INVALID_PROPERTY | cl::CL_INVALID_VALUE => {
            // The platform has been checked already.
            let others: Vec<_> =
                pairs.iter().copied().filter(|&(key, _)| key != cl::CL_CONTEXT_PLATFORM as u64).collect();
            values::rejected_properties(&["cl_context_properties"], &others)
        }
        _ => search.and_then(|(platform, wanted)| device_type(platform, wanted)(status)),
    }
}

fn bad_partition(device: &Ref<Device>, words: &[u64]) -> Option<String> {
    const GROUP: &str = "cl_device_partition_property";
    let (info, (&scheme, numbers)) = (device.info(), words.split_first()?);
    let mut offered = info.list::<u64>(cl::CL_DEVICE_PARTITION_PROPERTIES).ok()?;
    offered.retain(|&scheme| scheme != 0);
    if offered.is_empty() {
        return Some(format!("device \"{}\" cannot be partitioned", device.facts.name));
    }
    if !offered.contains(&scheme) {
        let offered: Vec<_> = offered.into_iter().map(|scheme| names::value(GROUP, scheme)).collect();
        return Some(format!(
            "the device has no partition {}; it has: {}",
            names::value(GROUP, scheme),
            offered.join(", ")
        ));
    }
    let units = i128::from(info.value::<u32>(cl::CL_DEVICE_MAX_COMPUTE_UNITS).ok()?);
    let first = *numbers.first()?;
    match scheme as cl::cl_device_partition_property {
        cl::CL_DEVICE_PARTITION_EQUALLY => (!(1..=units).contains(&first.into())).then(|| {
            format!("each part is to have {} compute units, but the device allows 1 to {units}", first as i64)
        }),
        cl::CL_DEVICE_PARTITION_BY_COUNTS => {
            let counts: Vec<_> = numbers.iter().take_while(|&&count| count != 0).map(|&count| count as i64).collect();
            let most = info.value::<u32>(cl::CL_DEVICE_PARTITION_MAX_SUB_DEVICES).ok()? as usize;
            let total: i128 = counts.iter().copied().map(i128::from).sum();
            (counts.is_empty() || counts.len() > most || total > units || counts.iter().any(|&count| count < 0)).then(|| {
                format!("the counts are {counts:?}, but the device has {units} compute units, for 1 to {most} sub-devices")
            })
        }
        cl::CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN => {
            let domains = info.value::<u64>(cl::CL_DEVICE_PARTITION_AFFINITY_DOMAIN).ok()?;
            let name = |bits| names::bits("cl_device_affinity_domain", bits);
            (first.count_ones() != 1 || domains & first == 0)
                .then(|| format!("the affinity domain is {}, but the device has {}", name(first), name(domains)))
        }
        _ => None,
    }
}

pub fn partition(device: Token, properties: &Properties) -> impl Diagnosis + use<> {
    let words = properties.words().to_vec();
    move |status| match status {
        cl::CL_INVALID_VALUE | cl::CL_DEVICE_PARTITION_FAILED | cl::CL_INVALID_DEVICE_PARTITION_COUNT => {
            bad_partition(&Ref::find(device)?, &words)
        }
        _ => None,
    }
}
