//! Platforms, devices and sub-devices.

use super::listing::Listing;
use super::prelude::*;
use crate::check::Properties;
use crate::driver::{enumerate, keeping_handlers};
use crate::handle::{Adopt, Platform};

pub fn platforms() -> Result<Vec<Ref<Platform>>> {
    // SAFETY: `enumerate` passes room for `count` handles, and the driver names valid platforms.
    unsafe {
        let handles = enumerate(null_mut(), |count, list, found| {
            keeping_handlers(|| call!(clGetPlatformIDs(count, list, found)))
        })?;
        handles.into_iter().map(|raw| Platform::parent(raw).map(|platform| platform.clone())).collect()
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_getPlatformIds(
    env: EnvUnowned,
    _: JClass,
    entries: jint,
    tokens: JLongArray,
    count_ret: JIntArray,
) -> jint {
    guard(env, "clGetPlatformIDs", |java| {
        Listing { java, name: "platforms", entries, list: &tokens, count_ret: &count_ret }.store_found(platforms())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_getDeviceIds(
    env: EnvUnowned,
    _: JClass,
    platform: jlong,
    device_type: jlong,
    entries: jint,
    tokens: JLongArray,
    count_ret: JIntArray,
) -> jint {
    guard(env, "clGetDeviceIDs", |java| {
        let raw = Ref::<Platform>::optional("platform", platform)?.map_or(null_mut(), |platform| platform.raw());
        // SAFETY: a platform is valid for ever, `enumerate` passes room for `count` handles, and they are root devices.
        let devices = unsafe {
            enumerate(null_mut(), |count, list, found| {
                keeping_handlers(|| call!(clGetDeviceIDs(raw, driver_type(device_type), count, list, found)))
            })
            .and_then(|handles| {
                handles.into_iter().map(|raw| Device::parent(raw).map(|device| device.clone())).collect()
            })
        };
        let devices = devices.diagnose(|| diagnose::device_type(platform, driver_type(device_type)));
        Listing { java, name: "devices", entries, list: &tokens, count_ret: &count_ret }.store_found(devices)
    })
}

/// JOCL's `CL_DEVICE_TYPE_ALL` has 64 bits set, where OpenCL's has 32.
pub fn driver_type(device_type: jlong) -> u64 {
    if device_type == -1 { cl::CL_DEVICE_TYPE_ALL } else { device_type as u64 }
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_createSubDevices(
    env: EnvUnowned,
    _: JClass,
    device: jlong,
    properties: JLongArray,
    entries: jint,
    tokens: JLongArray,
    count_ret: JIntArray,
) -> jint {
    guard(env, "clCreateSubDevices", |java| {
        let device = Ref::<Device>::resolve("in_device", device)?;
        device.platform.require(Version::V1_2)?;
        let properties = Properties::read_partition(java, &properties)?;
        // SAFETY: the device is pinned, the list is terminated, and what is made are its sub-devices.
        unsafe {
            Listing { java, name: "out_devices", entries, list: &tokens, count_ret: &count_ret }
                .create(
                    |count, list, made| call!(clCreateSubDevices(device.raw(), properties.as_ptr(), count, list, made)),
                    |raw| Ok(Device { parent: Some(Parent::new(&device)), ..Device::ask_driver(raw)? }),
                )
                .diagnose(|| diagnose::partition(device.token(), &properties))
        }
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_getTimer(
    env: EnvUnowned,
    _: JClass,
    device: jlong,
    with_device: jboolean,
    device_timestamp: JLongArray,
    host_timestamp: JLongArray,
) -> jint {
    guard(env, if with_device { "clGetDeviceAndHostTimer" } else { "clGetHostTimer" }, |java| {
        let device = Ref::<Device>::resolve("device", device)?;
        device.platform.require(Version::V2_1)?;
        device
            .require(device.platform.info().value::<u64>(cl::CL_PLATFORM_HOST_TIMER_RESOLUTION)? != 0, "host timers")?;
        java.require_length(
            "device_timestamp",
            &device_timestamp,
            java.long_count(&device_timestamp),
            with_device.into(),
        )?;
        java.require_length("host_timestamp", &host_timestamp, java.long_count(&host_timestamp), 1)?;
        let (mut on_device, mut on_host) = (0, 0);
        // SAFETY: the device is pinned, and both results are ours.
        unsafe {
            if with_device {
                call!(clGetDeviceAndHostTimer(device.raw(), &mut on_device, &mut on_host))
            } else {
                call!(clGetHostTimer(device.raw(), &mut on_host))
            }
        }?;
        java.store_longs(&device_timestamp, &[on_device as jlong]);
        java.store_longs(&host_timestamp, &[on_host as jlong]);
        Ok(())
    })
}

/// Looks a function up for another library to call. Ochre's own calls never use what this finds.
#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_getFunctionAddress(
    env: EnvUnowned,
    _: JClass,
    for_platform: jboolean,
    platform: jlong,
    name: JByteArray,
    address: JLongArray,
) -> jint {
    let function =
        if for_platform { "clGetExtensionFunctionAddressForPlatform" } else { "clGetExtensionFunctionAddress" };
    guard(env, function, |java| {
        let platform = for_platform.then(|| Ref::<Platform>::resolve("platform", platform)).transpose()?;
        let Some(name) = java.c_string(&name) else { refuse!(cl::CL_INVALID_VALUE, "func_name is null") };
        let found = if let Some(platform) = platform {
            platform.require(Version::V1_2)?;
            // SAFETY: the platform is valid for ever, and the name is a C string.
            unsafe { invoke!(clGetExtensionFunctionAddressForPlatform(platform.raw(), name.as_ptr())) }?
        } else {
            // SAFETY: the name is a C string.
            unsafe { invoke!(clGetExtensionFunctionAddress(name.as_ptr())) }?
        };
        java.store_longs(&address, &[found as jlong]);
        Ok(())
    })
}
