//! Names and meanings of statuses, from `data/statuses.tsv`.

use std::borrow::Cow;

/// JOCL's status for a failure that is the binding's own.
pub const INTERNAL_ERROR: i32 = -16384;

pub const STRAY_WRITE: i32 = code("CL_STRAY_WRITE_OCHRE");
pub const STRAY_READ: i32 = code("CL_STRAY_READ_OCHRE");
pub const UNWRITTEN_MEMORY: i32 = code("CL_UNWRITTEN_MEMORY_OCHRE");
pub const MISSING_WAIT: i32 = code("CL_MISSING_WAIT_OCHRE");
pub const MAPPED_ARGUMENT: i32 = code("CL_MAPPED_ARGUMENT_OCHRE");
pub const KERNEL_FAILURE: i32 = code("CL_KERNEL_FAILURE_OCHRE");
pub const DATA_RACE: i32 = code("CL_DATA_RACE_OCHRE");
pub const BARRIER_DIVERGENCE: i32 = code("CL_BARRIER_DIVERGENCE_OCHRE");
pub const UNDEFINED_OPERATION: i32 = code("CL_UNDEFINED_OPERATION_OCHRE");

const STATUSES: &[(i32, &str, &str)] = include!(concat!(env!("OUT_DIR"), "/statuses.rs"));

/// A name that the table lacks fails the build.
const fn code(name: &str) -> i32 {
    let (wanted, mut row, mut same) = (name.as_bytes(), 0, 0);
    while same < wanted.len() {
        let listed = STATUSES[row].1.as_bytes();
        (row, same) =
            if listed.len() == wanted.len() && listed[same] == wanted[same] { (row, same + 1) } else { (row + 1, 0) };
    }
    STATUSES[row].0
}

/// Whether a driver gives this status, from any call, only for a kernel that has failed before it.
pub fn is_always_late(status: i32) -> bool {
    status == const { code("CL_KERNEL_FAULT_NV") }
}

/// Whether a driver gives this status, from a wait on a valid queue, for a kernel that has failed.
pub fn may_be_late(status: i32) -> bool {
    is_always_late(status)
        || [const { code("CL_INVALID_COMMAND_QUEUE") }, const { code("CL_OUT_OF_RESOURCES") }].contains(&status)
}

fn find(status: i32) -> Option<&'static (i32, &'static str, &'static str)> {
    STATUSES.iter().find(|row| row.0 == status)
}

pub fn name(status: i32) -> Cow<'static, str> {
    match find(status) {
        Some(&(_, name, _)) if !name.is_empty() => name.into(),
        _ => format!("OpenCL status {status}").into(),
    }
}

pub fn meaning(status: i32) -> &'static str {
    find(status).map_or("the driver returned a status that no specification defines", |row| row.2)
}
