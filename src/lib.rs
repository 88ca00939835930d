//! Ochre's native core: `org.jocl.CL` over JNI. `docs/architecture.md` explains the layers.

#[cfg(not(all(target_pointer_width = "64", target_endian = "little")))]
compile_error!("Ochre passes handles and sizes as little-endian 64-bit words");

#[macro_use]
mod error;
#[macro_use]
mod driver;
#[macro_use]
mod bridge;

mod allocations;
mod api;
mod callback;
mod check;
mod command;
mod diagnose;
mod handle;
mod host;
mod kernel;
mod names;
mod pointer;
mod pool;
mod program;
mod protocol;
mod range;
mod sanitize;
mod status;
mod trace;
mod transfer;
