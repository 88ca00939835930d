//! Which checks are on. That is set once, before the first call.

use crate::driver::simulator;
use crate::protocol::Checks;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

static MODE: AtomicU8 = AtomicU8::new(Checks::Off as u8);

pub fn configure(checks: Checks) {
    MODE.store(checks as u8, Relaxed);
    if checks == Checks::Simulated {
        simulator::choose();
    }
}

#[inline(always)]
pub fn is_on() -> bool {
    MODE.load(Relaxed) != Checks::Off as u8
}

/// Whether memory gets guards. A simulator sees strays by itself, and would take guard zones for part of a buffer.
pub fn wants_guards() -> bool {
    MODE.load(Relaxed) == Checks::On as u8
}
