//! A sampler's modes, which some drivers use as indexes without looking at them.

use super::Properties;
use crate::driver::cl;
use crate::error::Result;
use crate::names;

/// Modes that their enumerations have.
#[derive(Clone, Copy)]
pub struct SamplerModes {
    pub is_normalized: bool,
    pub addressing: u32,
    pub filter: u32,
}

fn mode(name: &'static str, group: &'static str, value: u64) -> Result<u32> {
    if !names::is_known(group, value) {
        refuse!(cl::CL_INVALID_VALUE, "{name} is {value:#x}, which is not a {group}");
    }
    Ok(value as u32)
}

fn addressing_mode(value: u64) -> Result<u32> {
    mode("the addressing mode", "cl_addressing_mode", value)
}

fn filter_mode(value: u64) -> Result<u32> {
    mode("the filter mode", "cl_filter_mode", value)
}

impl SamplerModes {
    pub fn new(is_normalized: bool, addressing: u32, filter: u32) -> Result<Self> {
        Ok(Self { is_normalized, addressing: addressing_mode(addressing.into())?, filter: filter_mode(filter.into())? })
    }

    /// With the specification's default for each mode that the list leaves out.
    pub fn listed_in(properties: &Properties) -> Result<Self> {
        let mut modes = Self { is_normalized: true, addressing: cl::CL_ADDRESS_CLAMP, filter: cl::CL_FILTER_NEAREST };
        for (key, value) in properties.pairs() {
            match u32::try_from(key) {
                Ok(cl::CL_SAMPLER_NORMALIZED_COORDS) => modes.is_normalized = value != 0,
                Ok(cl::CL_SAMPLER_ADDRESSING_MODE) => modes.addressing = addressing_mode(value)?,
                Ok(cl::CL_SAMPLER_FILTER_MODE) => modes.filter = filter_mode(value)?,
                Ok(cl::CL_SAMPLER_MIP_FILTER_MODE) => drop(filter_mode(value)?),
                _ => {}
            }
        }
        Ok(modes)
    }
}
