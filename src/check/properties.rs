//! Property lists: always terminated, and with no handle in them that the driver could not follow.

use crate::bridge::{Java, types::JLongArray};
use crate::driver::{Raw, array_or_null, cl};
use crate::error::Result;
use crate::handle::{Device, Platform, Ref};

const PARTITION_BY_NAMES_INTEL: u64 = 0x4052;

fn lists_devices(key: u64) -> bool {
    [cl::CL_MEM_DEVICE_HANDLE_LIST_KHR, cl::CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR.into()].contains(&key)
}

fn starts_list(key: u64) -> bool {
    lists_devices(key) || key == cl::CL_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR
}

/// A list with its terminators, or empty for NULL.
#[derive(Clone)]
pub struct Properties {
    words: Vec<u64>,
    /// Pins the devices in the list.
    devices: Vec<Ref<Device>>,
}

impl Properties {
    pub fn read<'a>(java: Java<'a>, list: &JLongArray<'a>) -> Result<Self> {
        let mut words: Vec<_> =
            java.longs("properties", list, java.long_count(list))?.iter().map(|&word| word as u64).collect();
        if !list.is_null() {
            // Enough to end a pair, a nested list and the list itself, however the user's words stop.
            words.extend([0; 3]);
        }
        Ok(Self { words, devices: Vec::new() })
    }

    /// Reads a list of memory or semaphore properties, which may have lists in it.
    pub fn read_nested<'a>(java: Java<'a>, list: &JLongArray<'a>) -> Result<Self> {
        let mut properties = Self::read(java, list)?;
        let mut words = properties.words.iter().copied();
        while let Some(key) = words.next().filter(|&key| key != 0) {
            if !starts_list(key) {
                words.next();
                continue;
            }
            for address in words.by_ref().take_while(|&word| word != 0).filter(|_| lists_devices(key)) {
                let device = Ref::at(address as Raw).ok_or_else(|| {
                    refusal!(cl::CL_INVALID_DEVICE, "properties lists {address:#x}, which is not a live device")
                })?;
                properties.devices.push(device);
            }
        }
        Ok(properties)
    }

    pub fn read_partition<'a>(java: Java<'a>, list: &JLongArray<'a>) -> Result<Self> {
        let properties = Self::read(java, list)?;
        if properties.is_empty() {
            refuse!(cl::CL_INVALID_VALUE, "properties names no way to partition");
        }
        if properties.words[0] == PARTITION_BY_NAMES_INTEL && !properties.words.contains(&u64::MAX) {
            refuse!(cl::CL_INVALID_VALUE, "the list of compute units does not end with -1");
        }
        Ok(properties)
    }

    pub fn is_empty(&self) -> bool {
        self.words.first().is_none_or(|&key| key == 0)
    }

    pub fn words(&self) -> &[u64] {
        &self.words
    }

    /// The keys and values, as far as the list is made of pairs.
    pub fn pairs(&self) -> Vec<(u64, u64)> {
        let pairs = self.words.chunks_exact(2).take_while(|pair| pair[0] != 0).map(|pair| (pair[0], pair[1]));
        pairs.take_while(|&(key, _)| !starts_list(key)).collect()
    }

    /// Refuses a list that has more than `keys`, once each, which are all that an older function takes.
    pub fn require_only(&self, keys: &[u32]) -> Result<()> {
        for key in self.words.iter().step_by(2).copied().take_while(|&key| key != 0) {
            if !keys.iter().any(|&known| u64::from(known) == key) {
                refuse!(cl::CL_INVALID_VALUE, "properties has the key {key:#x}, which needs a newer OpenCL");
            }
            if self.values(key).count() > 1 {
                refuse!(cl::CL_INVALID_VALUE, "properties has the key {key:#x} twice");
            }
        }
        Ok(())
    }

    /// Every value that a list of pairs has for `key`.
    pub fn values(&self, key: u64) -> impl Iterator<Item = u64> {
        self.words
            .chunks_exact(2)
            .take_while(|pair| pair[0] != 0)
            .filter(move |pair| pair[0] == key)
            .map(|pair| pair[1])
    }

    /// A list of pairs with its one terminator, as OpenCL gives it back. Empty for NULL.
    pub fn terminated(&self) -> Vec<u64> {
        let end = self.words.iter().step_by(2).position(|&key| key == 0);
        end.map_or_else(Vec::new, |pairs| self.words[..=2 * pairs].to_vec())
    }

    /// A list of pairs with `key` set to `value`.
    pub fn with(mut self, key: u64, value: u64) -> Self {
        match self.pairs().iter().position(|&(listed, _)| listed == key) {
            Some(pair) => self.words[2 * pair + 1] = value,
            None => self.words = [&[key, value], &self.words[..], &[0]].concat(),
        }
        self
    }

    /// The platform in a context's list. `platforms` makes all platforms known.
    pub fn platform(&self, platforms: impl Fn() -> Result<Vec<Ref<Platform>>>) -> Result<Option<Ref<Platform>>> {
        let mut named = self.values(cl::CL_CONTEXT_PLATFORM as u64);
        let Some(address) = named.next() else { return Ok(None) };
        if named.next().is_some() {
            refuse!(cl::CL_INVALID_PROPERTY, "properties has CL_CONTEXT_PLATFORM twice");
        }
        let platform = platforms()?.into_iter().find(|platform| platform.raw() == address as Raw);
        platform.map(Some).ok_or_else(|| {
            refusal!(cl::CL_INVALID_PLATFORM, "CL_CONTEXT_PLATFORM is {address:#x}, which is not a platform")
        })
    }

    /// `T` is one of OpenCL's 64-bit property types.
    pub fn as_ptr<T>(&self) -> *const T {
        const { assert!(size_of::<T>() == size_of::<u64>()) };
        array_or_null(&self.words).cast()
    }
}
