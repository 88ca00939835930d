//! Finds and opens the OpenCL library, on the first call that needs it.

use super::{Raw, table::Table};
use crate::error::{Error, Result};
use dlopen2::raw::{AddressInfoObtainer, Library};
use std::{env, fmt::Write, sync::OnceLock};

#[cfg(target_os = "windows")]
const SYSTEM: (&[&str], &str) = (&["OpenCL.dll"], "Install your graphics card's driver or Intel's CPU runtime");
#[cfg(target_os = "macos")]
const SYSTEM: (&[&str], &str) =
    (&["/System/Library/Frameworks/OpenCL.framework/OpenCL"], "Install an OpenCL loader and a driver such as PoCL");
#[cfg(not(any(target_os = "windows", target_os = "macos")))]
const SYSTEM: (&[&str], &str) = (
    &["libOpenCL.so.1", "libOpenCL.so"],
    "Install an OpenCL loader and a driver (Debian and Ubuntu: apt install ocl-icd-libopencl1 pocl-opencl-icd; \
     Fedora: dnf install ocl-icd pocl)",
);

struct Opened {
    table: Table,
    library: Library,
}

/// The one library to open, or what to say in its place.
static NAMED: OnceLock<std::result::Result<String, &str>> = OnceLock::new();
static OPENED: OnceLock<std::result::Result<Opened, String>> = OnceLock::new();

/// Names the one library to open. It has no effect once OpenCL is open.
pub fn name_library(path: String) {
    name_only_library(Ok(path));
}

pub(super) fn name_only_library(path: std::result::Result<String, &'static str>) {
    NAMED.get_or_init(|| path);
}

fn candidates() -> std::result::Result<Vec<String>, String> {
    if let Some(named) = NAMED.get() {
        return Ok(vec![named.clone()?]);
    }
    let listed = env::var("OPENCL_DYLIB_PATH").unwrap_or_default();
    let listed = listed.split(';').filter(|path| !path.is_empty());
    Ok(listed.chain(SYSTEM.0.iter().copied()).map(str::to_owned).collect())
}

#[cold]
fn open() -> std::result::Result<Opened, String> {
    let mut report = String::from("No OpenCL library could be opened. Tried:");
    for path in candidates()? {
        let reason = match Library::open(&path) {
            Ok(library) => {
                // SAFETY: a library that exports OpenCL's names gives them OpenCL's signatures, and
                // `Opened` keeps the two together.
                let table = unsafe { Table::of(&library) };
                if table.clGetPlatformIDs.is_some() {
                    return Ok(Opened { table, library });
                }
                "it does not export clGetPlatformIDs".to_owned()
            }
            Err(error) => error.to_string(),
        };
        let _ = write!(report, "\n  {path}: {reason}");
    }
    Err(format!("{report}\n{}, or name the library with -Dochre.opencl.library=<path>.", SYSTEM.1))
}

#[inline]
fn opened() -> Result<&'static Opened> {
    OPENED.get_or_init(open).as_ref().map_err(|report| Error::NoLibrary(report))
}

#[inline]
pub fn table() -> Result<&'static Table> {
    opened().map(|opened| &opened.table)
}

/// The address of a function that the Khronos headers do not have.
pub fn symbol(name: &'static str) -> Result<Raw> {
    // SAFETY: only the address is taken, and the library stays loaded.
    let address = unsafe { opened()?.library.symbol::<Raw>(name) };
    address.ok().filter(|address| !address.is_null()).ok_or(Error::Unsupported(name))
}

/// The dynamic linker's reason for not opening a library, if it has one.
pub fn try_library(path: &str) -> Option<String> {
    // Drivers start threads when they load, so one that opened is never closed.
    Library::open(path).map(std::mem::forget).err().map(|error| error.to_string())
}

/// Keeps this library mapped after its class loader is gone: drivers hold its callbacks' addresses.
pub fn pin_own_library() {
    // SAFETY: the address is of a function in this library.
    if let Ok(own) = unsafe { AddressInfoObtainer::new().obtain(pin_own_library as *const ()) } {
        try_library(&own.dll_path);
    }
}
