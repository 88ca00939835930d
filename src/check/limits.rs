//! The limits of a context's devices.

use crate::driver::{Plain, cl};
use crate::handle::{Context, Ref, Token};

/// The answers of the context's devices to a query of up to 64 bits.
pub fn answers<T: Plain>(context: Token, query: u32) -> Option<Vec<T>> {
    Ref::<Context>::find(context)?.devices.iter().map(|device| device.info().value(query).ok()).collect()
}

pub fn too_large(context: Token, what: &str, size: usize) -> Option<String> {
    let limit: u64 = answers(context, cl::CL_DEVICE_MAX_MEM_ALLOC_SIZE)?.into_iter().max()?;
    (size as u64 > limit)
        .then(|| format!("{what} {size} bytes, but the device allows at most {limit} (CL_DEVICE_MAX_MEM_ALLOC_SIZE)"))
}
