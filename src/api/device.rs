//! Platforms, devices and sub-devices.

use super::prelude::*;
use crate::check::Properties;
use crate::driver::{enumerate, keeping_handlers};
use crate::handle::{Adopt, Platform, State};

pub fn platforms() -> Result<Vec<Ref<Platform>>> {
    // SAFETY: `enumerate` passes room for `count` handles, and the driver names valid platforms.
    unsafe {
        let handles = enumerate(null_mut(), |count, list, found| {
            keeping_handlers(|| call!(clGetPlatformIDs(count, list, found)))
        })?;
        handles.into_iter().map(|raw| Platform::parent(raw).map(|platform| platform.clone())).collect()
    }
}

/// The parameters with which a function returns a list: its room, the list and its length.
pub struct Listing<'l, 'a> {
    pub java: Java<'a>,
    pub name: &'static str,
    pub entries: jint,
    pub list: &'l JLongArray<'a>,
    pub count_ret: &'l JIntArray<'a>,
}

impl Listing<'_, '_> {
    /// How many of `found` items to store.
    pub fn room_for(&self, found: usize) -> Result<usize> {
        let (name, entries) = (self.name, check::count("the number of entries", self.entries)?);
        if self.list.is_null() {
            if self.count_ret.is_null() {
                refuse!(cl::CL_INVALID_VALUE, "{name} and the array for their number are both null");
            }
            return Ok(0);
        }
        if entries == 0 {
            refuse!(cl::CL_INVALID_VALUE, "{name} is given, but the number of entries is 0");
        }
        let count = entries.min(found);
        self.java.require_length(name, self.list, self.java.long_count(self.list), count).map(|()| count)
    }

    pub fn store(&self, items: &[jlong]) -> Result<()> {
        self.java.store_longs(self.list, &items[..self.room_for(items.len())?]);
        self.java.store_ints(self.count_ret, &[items.len() as jint]);
        Ok(())
    }

    /// Lists platforms or devices, of which there may be none.
    fn store_found<S: State>(&self, found: Result<Vec<Ref<S>>>) -> Result<()> {
        if let Err(error) = &found
            && matches!(error.status(), Some(cl::CL_DEVICE_NOT_FOUND | cl::CL_PLATFORM_NOT_FOUND_KHR))
        {
            self.java.store_ints(self.count_ret, &[0]);
        }
        self.store(&found?.iter().map(Ref::token).collect::<Vec<_>>())
    }

    /// Runs a function that creates all of its objects or none, and enters them for the user.
    ///
    /// # Safety
    /// `create` must behave as `clCreateKernelsInProgram` does, and give objects of the kind `S`.
    pub unsafe fn create<S: State>(
        &self,
        create: impl Fn(u32, *mut Raw, *mut u32) -> Result<()>,
        state: impl Fn(Raw) -> Result<S>,
    ) -> Result<()> {
        let (name, entries, mut count) = (self.name, self.entries, 0);
        create(0, null_mut(), &mut count)?;
        if !self.list.is_null() && count > 0 {
            if self.room_for(count as usize)? < count as usize {
                refuse!(
                    cl::CL_INVALID_VALUE,
                    "the call makes {count} objects, but {name} is given with room for {entries}"
                );
            }
            let mut handles = vec![null_mut(); count as usize];
            create(count, handles.as_mut_ptr(), null_mut())?;
            // SAFETY: each is a new object with a reference for us.
            let entered: Vec<_> = handles.into_iter().map(|raw| unsafe { Ref::register(raw, state(raw)) }).collect();
            if entered.iter().any(Result::is_err) {
                entered.iter().flatten().for_each(Ref::abandon);
            }
            self.java.store_longs(
                self.list,
                &entered.into_iter().map(|object| Ok(object?.token())).collect::<Result<Vec<_>>>()?,
            );
        }
        self.java.store_ints(self.count_ret, &[count as jint]);
        Ok(())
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
