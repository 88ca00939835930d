//! Pointers that must be shared virtual memory.

use crate::driver::Direction;
use crate::driver::{Raw, Version, cl};
use crate::error::Result;
use crate::handle::Keep;
use crate::handle::{Context, Device, Ref, Shared};
use crate::pointer::Host;

const FEATURE: &str = "shared virtual memory";

pub fn svm_in(context: &Context) -> Result<()> {
    context.platform().require(Version::V2_0)?;
    context.device_with(FEATURE, |facts| facts.svm != 0).map(drop)
}

pub fn svm_on(device: &Device) -> Result<()> {
    device.platform.require(Version::V2_0)?;
    device.require(device.facts.svm != 0, FEATURE)
}

/// The block that `host` points into, and the address.
fn locate(
    context: &Ref<Context>,
    host: Host,
    direction: Direction,
    length: usize,
) -> Result<(Option<Ref<Shared>>, Option<Raw>)> {
    let span = host.device_span(direction, 0, length, "the call")?;
    let block = span.block().cloned().or_else(|| Ref::cast(context.regions.owner_of(span.address()?)?));
    if let Some(block) = &block {
        block.require_context(host.name, context, "the call")?;
    }
    Ok((block, span.address()))
}

/// Whether the devices can use any host memory that stays in one place.
pub fn shares_system_memory(context: &Context) -> bool {
    context.devices.iter().all(|device| device.facts.svm & cl::CL_DEVICE_SVM_FINE_GRAIN_SYSTEM != 0)
}

/// The address of `length` bytes that the devices can use, and what keeps them valid.
pub fn shared_memory(context: &Ref<Context>, host: Host, direction: Direction, length: usize) -> Result<(Raw, Keep)> {
    match locate(context, host, direction, length)? {
        (Some(block), Some(address)) => Ok((address, Keep::Object(block.into_pinned()))),
        (None, Some(address)) if shares_system_memory(context) => {
            Ok((address, host.span(direction, length, "the call")?.keep()?))
        }
        _ => {
            let name = host.name;
            refuse!(cl::CL_INVALID_VALUE, "{name} is not shared memory of this context")
        }
    }
}

/// The block that starts at `host`, for freeing it.
pub fn shared_block(context: &Ref<Context>, host: Host) -> Result<Ref<Shared>> {
    let name = host.name;
    match locate(context, host, Direction::FromHost, 0)? {
        (Some(block), Some(address)) if block.address == address as usize => Ok(block),
        (Some(_), _) => refuse!(cl::CL_INVALID_VALUE, "{name} points into a block, not to its start"),
        (None, _) => refuse!(cl::CL_INVALID_VALUE, "{name} is not shared memory of this context"),
    }
}
