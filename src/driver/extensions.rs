//! The names of the extensions that several topics call into.

pub const COMMAND_BUFFER: &str = "cl_khr_command_buffer";
pub const SEMAPHORE: &str = "cl_khr_semaphore";
pub const USM: &str = "cl_intel_unified_shared_memory";
