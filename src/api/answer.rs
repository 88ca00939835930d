//! Copies a query's answer to Java. The driver answers into Ochre's memory, and only the answer is copied.

use super::prelude::*;
use crate::handle::{self, DEAD, Kind, MARK, Pinned};

const SMALL_ANSWER: usize = 64;

/// Copies a query's answer to `host`, and gives its marked size.
///
/// `ask` is called as a `clGet…Info` function is, with a size, room for that many bytes or NULL, and
/// a place for the answer's size. `handles` is the kind of handle that the answer holds, if any.
#[inline]
pub fn answer(
    size: jlong,
    host: Host,
    handles: Option<Kind>,
    ask: impl Fn(usize, Raw, &mut usize) -> Result<()>,
) -> Result<jlong> {
    let mut length = 0;
    if host.is_null() {
        return ask(0, null_mut(), &mut length).map(|()| MARK | length as jlong);
    }
    let mut size = check::size("param_value_size", size)?;
    let (mut small, mut large) = ([0u64; SMALL_ANSWER / 8], Vec::new());
    if size > SMALL_ANSWER {
        ask(0, null_mut(), &mut length)?;
        // A spare word keeps the size above 0 for an empty answer.
        size = size.min(length + 8);
        large.resize(size.div_ceil(8), 0);
    }
    let words = if large.is_empty() { &mut small[..] } else { &mut large[..] };
    ask(size, words.as_mut_ptr().cast(), &mut length)?;
    if length > size {
        refuse!(cl::CL_INVALID_VALUE, "param_value_size is {size}, but the answer has {length} bytes");
    }
    if let Some(kind) = handles.filter(|_| host.is_over_handles()) {
        store_handles(host, kind, &words[..length / 8])?;
    } else {
        // SAFETY: any words are valid bytes.
        host.store_answer(&unsafe { words.align_to() }.1[..length])?;
    }
    Ok(MARK | length as jlong)
}

/// An address that Ochre has no object for gets a token that never resolves, so it is never adopted.
#[cold]
fn store_handles(host: Host, kind: Kind, addresses: &[u64]) -> Result<()> {
    let token = |address: u64| match handle::token_at(address as Raw).and_then(Pinned::resolve) {
        Some(object) if object.kind() == kind => object.token(),
        _ if address == 0 => 0,
        _ => DEAD,
    };
    host.store_handles(&addresses.iter().map(|&address| (address as usize, token(address))).collect::<Vec<_>>())
}
