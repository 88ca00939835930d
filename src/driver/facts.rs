//! What checks need to know of a device, asked once.

use super::{Info, cl, info::text_of};
use crate::error::Result;
use std::fmt;

/// A version or an extension's revision, as major, minor and patch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(pub u32, pub u32, pub u32);

impl Version {
    pub const V1_1: Self = Self(1, 1, 0);
    pub const V1_2: Self = Self(1, 2, 0);
    pub const V2_0: Self = Self(2, 0, 0);
    pub const V2_1: Self = Self(2, 1, 0);
    pub const V2_2: Self = Self(2, 2, 0);
    pub const V3_0: Self = Self(3, 0, 0);
    pub const V3_1: Self = Self(3, 1, 0);

    /// Reads `OpenCL <major>.<minor> <anything>`. Other text counts as 1.0.
    pub fn parse(text: &str) -> Self {
        let parsed = || {
            let (major, minor) = text.split_whitespace().nth(1)?.split_once('.')?;
            Some(Self(major.parse().ok()?, minor.parse().ok()?, 0))
        };
        parsed().unwrap_or(Self(1, 0, 0))
    }

    fn unpack(packed: u32) -> Self {
        Self(packed >> 22, (packed >> 12) & 0x3ff, packed & 0xfff)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.0, self.1)?;
        if self.2 > 0 { write!(f, ".{}", self.2) } else { Ok(()) }
    }
}

pub struct DeviceFacts {
    pub name: String,
    pub is_cpu: bool,
    pub shares_host_memory: bool,
    pub has_images: bool,
    pub has_pipes: bool,
    pub has_native_kernels: bool,
    pub svm: u64,
    pub local_memory: u64,
    pub global_memory: u64,
    extensions: Vec<(String, Version)>,
}

/// Takes the default for a query that the device's version does not know.
fn optional<T: Default>(answer: Result<T>) -> Result<T> {
    match answer {
        Err(error) if matches!(error.status(), Some(cl::CL_INVALID_VALUE | cl::CL_INVALID_OPERATION)) => {
            Ok(T::default())
        }
        other => other,
    }
}

impl DeviceFacts {
    pub fn ask(device: Info) -> Result<Self> {
        let version = Version::parse(&device.text(cl::CL_DEVICE_VERSION)?);
        let flag = |name| optional(device.value::<u32>(name)).map(|value| value != 0);
        let is_cpu = device.value::<u64>(cl::CL_DEVICE_TYPE)? & cl::CL_DEVICE_TYPE_CPU != 0;

        let mut extensions = Vec::new();
        if version >= Version::V3_0 {
            let listed: Vec<u8> = optional(device.list(cl::CL_DEVICE_EXTENSIONS_WITH_VERSION))?;
            for entry in listed.chunks_exact(size_of::<cl::cl_name_version>()) {
                let (packed, name) = entry.split_first_chunk().expect("an entry starts with its version");
                extensions.push((text_of(name), Version::unpack(u32::from_ne_bytes(*packed))));
            }
        }
        // These come second, so a known revision is found first.
        let names = device.text(cl::CL_DEVICE_EXTENSIONS)?;
        extensions.extend(names.split_whitespace().map(|name| (name.to_owned(), Version(0, 0, 0))));

        Ok(Self {
            name: device.text(cl::CL_DEVICE_NAME)?,
            is_cpu,
            shares_host_memory: is_cpu || flag(cl::CL_DEVICE_HOST_UNIFIED_MEMORY)?,
            has_images: flag(cl::CL_DEVICE_IMAGE_SUPPORT)?,
            has_pipes: if version >= Version::V3_0 {
                flag(cl::CL_DEVICE_PIPE_SUPPORT)?
            } else {
                version >= Version::V2_0
            },
            has_native_kernels: device.value::<u64>(cl::CL_DEVICE_EXECUTION_CAPABILITIES)? & cl::CL_EXEC_NATIVE_KERNEL
                != 0,
            svm: if version >= Version::V2_0 { optional(device.value(cl::CL_DEVICE_SVM_CAPABILITIES))? } else { 0 },
            local_memory: device.value(cl::CL_DEVICE_LOCAL_MEM_SIZE)?,
            global_memory: device.value(cl::CL_DEVICE_GLOBAL_MEM_SIZE)?,
            extensions,
        })
    }

    /// The extension's revision, which is 0.0 where the device does not tell it.
    pub fn extension(&self, name: &str) -> Option<Version> {
        self.extensions.iter().find(|(listed, _)| listed == name).map(|&(_, revision)| revision)
    }
}
