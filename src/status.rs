//! Names and meanings of statuses, from `data/statuses.tsv`.

use std::borrow::Cow;

/// JOCL's status for a failure that is the binding's own.
pub const INTERNAL_ERROR: i32 = -16384;

const STATUSES: &[(i32, &str, &str)] = include!(concat!(env!("OUT_DIR"), "/statuses.rs"));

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
