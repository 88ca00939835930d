//! The states of the simpler kinds of object.

use super::{Declaration, Keep, Note, Parent, Pending, PendingList, Reach, Ref, Regions, Types};
use crate::callback::Registration;
use crate::driver::{Defect, Defects, DeviceFacts, OwnedEvent, Raw, Version, cl};
use crate::error::Result;
use crate::host::{Stage, Staging, refresh_mapped_arrays};
use parking_lot::{Mutex, ReentrantMutex, ReentrantMutexGuard};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::atomic::{
    AtomicBool, AtomicUsize,
    Ordering::{Relaxed, SeqCst},
};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

pub struct Platform {
    pub name: String,
    pub version: Version,
    pub defects: Defects,
}

impl Platform {
    #[inline]
    pub fn has(&self, defect: Defect) -> bool {
        self.defects.has(defect)
    }

    /// Refuses a function that is newer than the platform, whose dispatch table would not have it.
    #[inline]
    pub fn require(&self, needed: Version) -> Result<()> {
        if self.version < needed {
            let (name, version) = (self.name.clone(), self.version);
            refuse!(
                cl::CL_INVALID_OPERATION,
                "the function needs OpenCL {needed}, but platform \"{name}\" has OpenCL {version}"
            );
        }
        Ok(())
    }
}

pub struct Device {
    pub platform: Parent<Platform>,
    pub parent: Option<Parent<Device>>,
    pub facts: DeviceFacts,
}

impl Device {
    /// Refuses unless `has`, naming what the device lacks.
    pub fn require(&self, has: bool, feature: &'static str) -> Result<()> {
        if !has {
            let name = self.facts.name.clone();
            refuse!(cl::CL_INVALID_OPERATION, "device \"{name}\" does not support {feature}");
        }
        Ok(())
    }

    /// The address of an extension's function. `name` ends with a NUL.
    pub fn function(&self, extension: &'static str, name: &'static str) -> Result<Raw> {
        // Drivers hand out addresses for extensions that a device lacks.
        self.require(self.facts.extension(extension).is_some(), extension)?;
        self.platform_function(name)
    }

    pub fn platform_function(&self, name: &'static str) -> Result<Raw> {
        self.platform.require(Version::V1_2)?;
        let bare = name.strip_suffix('\0').expect("the name ends with a NUL");
        // SAFETY: the platform is valid for ever, and `name` is a C string.
        let address =
            unsafe { invoke!(clGetExtensionFunctionAddressForPlatform(self.platform.raw(), name.as_ptr().cast())) }?;
        self.require(!address.is_null(), bare)?;
        Ok(address)
    }
}

pub struct Context {
    /// Never empty.
    pub devices: Vec<Parent<Device>>,
    pub shares_gl: bool,
    pub staging: Staging,
    pub regions: Regions,
    pub pending: Arc<Pending>,
    /// What can hold a command up until the program acts: user events without a status, and for ever, whatever
    /// Ochre cannot see into.
    pub open_gates: AtomicUsize,
    pub(super) failing: ReentrantMutex<()>,
    /// User events that were released without a status, where the driver would wait for them.
    pub abandoned: Mutex<Vec<OwnedEvent>>,
    pub has_destructor: AtomicBool,
    /// Whether a kernel may use unified memory that it was not given.
    pub has_indirect_access: AtomicBool,
    pub callback: Option<Registration>,
    pub note: Note,
}

impl Context {
    #[inline]
    pub fn platform(&self) -> &Ref<Platform> {
        &self.devices[0].platform
    }

    #[inline]
    pub fn has_open_gates(&self) -> bool {
        self.open_gates.load(SeqCst) != 0
    }

    /// Notes something that can hold commands up, and whose opening Ochre will not see.
    pub fn add_foreign_gate(&self) {
        self.open_gates.fetch_add(1, SeqCst);
    }

    #[inline]
    pub fn has_failed_events(&self) -> bool {
        self.pending.has_failures.load(SeqCst)
    }

    #[inline]
    pub fn may_fail_commands(&self) -> bool {
        self.has_open_gates() || self.has_failed_events()
    }

    /// Keeps enqueues and the failing of user events apart, where the driver needs that. The holder may be stuck
    /// in a user's callback, so the wait is bounded.
    pub fn exclude_failures(&self) -> Option<ReentrantMutexGuard<'_, ()>> {
        const PATIENCE: Duration = Duration::from_secs(2);
        if !self.has_open_gates() || !self.platform().has(Defect::CrashesOnFailureDuringEnqueue) {
            return None;
        }
        self.failing.try_lock_for(PATIENCE)
    }

    /// The first device that has a feature, else a refusal that names it.
    pub fn device_with(&self, feature: &'static str, has: impl Fn(&DeviceFacts) -> bool) -> Result<&Ref<Device>> {
        let device = self.devices.iter().find(|device| has(&device.facts)).unwrap_or(&self.devices[0]);
        device.require(has(&device.facts), feature)?;
        Ok(device)
    }

    /// As [`Device::function`], for any of the context's devices.
    pub fn function(&self, extension: &'static str, name: &'static str) -> Result<Raw> {
        self.device_with(extension, |facts| facts.extension(extension).is_some())?.platform_function(name)
    }

    /// Whether mappings and shared blocks are plain host memory.
    pub fn is_on_host(&self) -> bool {
        self.devices.iter().all(|device| device.facts.is_cpu)
    }

    /// Refuses a device that is not one of the context's, or a sub-device of one.
    pub fn require_device(&self, name: &'static str, device: &Ref<Device>) -> Result<()> {
        let mut lineage = std::iter::successors(Some(device), |device| device.parent.as_deref());
        if !lineage.any(|device| self.devices.iter().any(|own| own.raw() == device.raw())) {
            let device = device.facts.name.clone();
            refuse!(cl::CL_INVALID_DEVICE, "{name} (\"{device}\") is not one of the context's devices");
        }
        Ok(())
    }
}

impl Ref<Context> {
    pub fn stage<'a>(&'a self, device: &'a Ref<Device>) -> Stage<'a> {
        // SAFETY: both handles are pinned for as long as they are borrowed.
        unsafe { self.staging.on(self.raw(), device.raw(), &device.facts) }
    }
}

pub struct Track {
    pub number: u64,
    pub device: usize,
    pub device_name: String,
}

pub struct Queue {
    pub context: Parent<Context>,
    pub device: Parent<Device>,
    pub properties: u64,
    pub pending: Arc<PendingList>,
    /// Whether a command has waited for events while one of them could fail.
    pub was_gated: AtomicBool,
    /// The queue's line in a trace.
    pub track: OnceLock<Arc<Track>>,
    /// The property list as the user gave it, where the driver was given another.
    pub given_properties: OnceLock<Vec<u64>>,
}

impl Queue {
    pub fn new(context: Parent<Context>, device: Parent<Device>, properties: u64) -> Self {
        let pending = PendingList::new(properties & cl::CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE == 0);
        Self {
            context,
            device,
            properties,
            pending,
            was_gated: false.into(),
            track: OnceLock::new(),
            given_properties: OnceLock::new(),
        }
    }

    #[inline]
    pub fn stage(&self) -> Stage<'_> {
        self.context.stage(&self.device)
    }

    /// Follows every call that can show the user that one of the queue's commands has ended.
    #[inline]
    pub fn may_have_ended(&self, reach: Reach) {
        refresh_mapped_arrays();
        self.context.pending.let_go(&self.pending, reach);
    }

    /// Whether the driver would crash on the queue's last release.
    pub(super) fn must_leak(&self) -> bool {
        self.context.platform().has(Defect::CrashesReleasingFailedQueues)
            && !self.is_in_order()
            && self.was_gated.load(Relaxed)
            && self.context.has_failed_events()
    }

    pub fn is_in_order(&self) -> bool {
        self.properties & cl::CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE == 0
    }

    #[inline]
    pub fn is_on_device(&self) -> bool {
        self.properties & cl::CL_QUEUE_ON_DEVICE != 0
    }
}

pub struct Sampler {
    pub context: Parent<Context>,
}

pub struct Program {
    pub context: Parent<Context>,
    pub is_from_source: bool,
    /// Whether Ochre added `-cl-kernel-arg-info` to the last build's options.
    pub has_added_option: AtomicBool,
    /// The same of the last build that the driver did not refuse, which overlapping refused builds go back to.
    pub has_kept_added_option: AtomicBool,
    /// The addresses of the root devices that Ochre has built or linked it for.
    pub built_for: Mutex<Vec<usize>>,
    /// Some drivers report a binary as built from the start.
    pub is_unbuilt_binary: AtomicBool,
    /// By kernel, the parameters as another source gave them, for where the driver does not.
    pub declared: Mutex<HashMap<String, Vec<Declaration>>>,
    /// Whether the source has the word `include`.
    pub has_includes: AtomicBool,
    /// `None` until the compiler has been asked about the last build.
    pub known_types: Mutex<Option<Types>>,
    /// How many kernels it has of each name. A search of the table would pin other threads' kernels past their release.
    pub kernels: Mutex<BTreeMap<String, usize>>,
}

impl Program {
    pub fn new(context: Parent<Context>, is_from_source: bool) -> Self {
        Self {
            context,
            is_from_source,
            has_added_option: false.into(),
            has_kept_added_option: false.into(),
            built_for: Mutex::default(),
            is_unbuilt_binary: false.into(),
            declared: Mutex::default(),
            has_includes: false.into(),
            known_types: Mutex::default(),
            kernels: Mutex::default(),
        }
    }
}

type Counter = unsafe extern "C" fn(Raw) -> i32;

pub struct Semaphore {
    pub context: Parent<Context>,
    pub retain: Counter,
    pub release: Counter,
}

pub struct CommandBuffer {
    /// Never empty.
    pub queues: Vec<Parent<Queue>>,
    pub revision: Version,
    pub retain: Counter,
    pub release: Counter,
    /// What the recorded commands use. Recording happens under this lock.
    pub used: Mutex<Vec<Keep>>,
    pub sync_points: Mutex<HashSet<u32>>,
    pub is_finalized: AtomicBool,
    pub note: Note,
}

impl CommandBuffer {
    /// Call it under the lock of `used`.
    pub fn require_recording(&self) -> Result<()> {
        if self.is_finalized.load(Relaxed) {
            refuse!(cl::CL_INVALID_OPERATION, "the command buffer has been finalized already");
        }
        Ok(())
    }
}
