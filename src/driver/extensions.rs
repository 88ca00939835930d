//! The names of the extensions that several topics call into.

pub const COMMAND_BUFFER: &str = "cl_khr_command_buffer";
pub const SEMAPHORE: &str = "cl_khr_semaphore";
pub const USM: &str = "cl_intel_unified_shared_memory";

/// Whether a function's name marks it as an extension's.
pub fn has_suffix(function: &str) -> bool {
    function.ends_with("KHR") || function.ends_with("INTEL")
}

/// The type of the keys in the property list of a unified allocation.
pub const USM_PROPERTIES: &str = "cl_mem_properties_intel";
