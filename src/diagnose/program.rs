//! Programs that could not be made or built, and kernels that a program does not have.

use super::Diagnosis;
use crate::check;
use crate::driver::{Info, Raw, Subject, cl};
use crate::error::{BuildLog, Cause, Error, Result};
use crate::handle::{Context, Device, Program, Ref, Token};
use std::ffi::CStr;
use std::sync::atomic::Ordering::Relaxed;

const SPIRV_MAGIC: u32 = 0x0723_0203;
/// A log that explains an option is a line or two.
const MAX_LOG_IN_CAUSE: usize = 1000;

fn build_info<'a>(program: &'a Ref<Program>, device: &'a Ref<Device>) -> Info<'a> {
    // SAFETY: both handles are pinned while the result lives.
    unsafe { Info::new(Subject::Build { program: program.raw(), device: device.raw() }) }
}

fn devices(program: &Ref<Program>) -> Result<Vec<Ref<Device>>> {
    let addresses = program.info().list::<usize>(cl::CL_PROGRAM_DEVICES)?;
    Ok(addresses.into_iter().filter_map(|address| Ref::at(address as Raw)).collect())
}

fn logs(program: &Ref<Program>) -> Result<Vec<BuildLog>> {
    let log = |device: Ref<Device>| BuildLog {
        device: device.facts.name.clone(),
        text: build_info(program, &device).text(cl::CL_PROGRAM_BUILD_LOG).unwrap_or_default(),
    };
    Ok(devices(program)?.into_iter().map(log).collect())
}

fn logs_if_any(program: Option<&Ref<Program>>) -> Vec<BuildLog> {
    program.and_then(|program| logs(program).ok()).unwrap_or_default()
}

/// Adds the logs to a failed build, compile or link. They are read at once, before the program is released.
pub fn with_logs(error: Error, program: Option<&Ref<Program>>) -> Error {
    match error {
        Error::Driver {
            status:
                status @ (cl::CL_BUILD_PROGRAM_FAILURE | cl::CL_COMPILE_PROGRAM_FAILURE | cl::CL_LINK_PROGRAM_FAILURE),
            ..
        } => Error::Build { status, logs: logs_if_any(program), cause: Cause::UNKNOWN },
        other => other,
    }
}

/// What stands between the program and an executable for the device, if anything does.
fn missing_step(program: &Ref<Program>, device: &Ref<Device>) -> Option<&'static str> {
    const NOT_BUILT: &str = "has not been built; call clBuildProgram first";
    let info = build_info(program, device);
    match (info.value::<i32>(cl::CL_PROGRAM_BUILD_STATUS).ok()?, info.value::<u32>(cl::CL_PROGRAM_BINARY_TYPE).ok()) {
        (cl::CL_BUILD_ERROR, _) => Some("failed to build; its build log says why"),
        (cl::CL_BUILD_IN_PROGRESS, _) => Some("is still being built"),
        // Source alone has no binary, whatever type a driver reports for it.
        (cl::CL_BUILD_NONE, _) if program.is_from_source => Some(NOT_BUILT),
        (_, Some(cl::CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT)) => Some("is compiled but not linked; call clLinkProgram"),
        (_, Some(cl::CL_PROGRAM_BINARY_TYPE_LIBRARY)) => Some("is a library; link it with clLinkProgram"),
        (cl::CL_BUILD_NONE, _) => Some(NOT_BUILT),
        _ => program.is_unbuilt_binary.load(Relaxed).then_some(NOT_BUILT),
    }
}

pub fn not_built(program: Token) -> impl Diagnosis {
    move |status| {
        matches!(status, cl::CL_INVALID_PROGRAM_EXECUTABLE | cl::CL_INVALID_PROGRAM).then_some(())?;
        let program = Ref::<Program>::find(program)?;
        let step = devices(&program).ok()?.iter().find_map(|device| missing_step(&program, device))?;
        Some(format!("the program {step}"))
    }
}

pub fn kernel_name(program: Token, name: String) -> impl Diagnosis {
    move |status| {
        // Drivers give either status for a program that is not ready, and for one that has no kernels.
        matches!(status, cl::CL_INVALID_KERNEL_NAME | cl::CL_INVALID_PROGRAM_EXECUTABLE).then_some(())?;
        let found = Ref::<Program>::find(program)?;
        let not_ready = || not_built(program)(cl::CL_INVALID_PROGRAM_EXECUTABLE);
        if check::kernel_list(&found).and_then(|()| check::has_no_kernels(&found)).unwrap_or(false) {
            return not_ready().or_else(|| Some(format!("no kernel \"{name}\"; the program has no kernels")));
        }
        if status != cl::CL_INVALID_KERNEL_NAME {
            return not_ready();
        }
        let names = found.info().text(cl::CL_PROGRAM_KERNEL_NAMES).ok().filter(|names| !names.is_empty());
        names
            .map(|names| format!("no kernel \"{name}\"; the program has: {}", names.replace(';', ", ")))
            .or_else(not_ready)
    }
}

fn options_text(options: Option<&CStr>) -> String {
    options.unwrap_or_default().to_string_lossy().into_owned()
}

fn option_words(options: &str) -> impl Iterator<Item = &str> {
    options.split_whitespace().filter(|word| word.starts_with('-'))
}

fn rejected_options(options: &str, logs: &[BuildLog]) -> String {
    // Drivers put the culprit in a line of the log, among lines about their progress.
    let names_one = |line: &&str| option_words(options).any(|word| line.contains(word));
    match logs.iter().flat_map(|log| log.text.lines()).find(names_one).filter(|line| line.len() <= MAX_LOG_IN_CAUSE) {
        Some(line) => format!("the driver rejected the options \"{options}\": {}", line.trim()),
        None => format!("the driver rejected the options \"{options}\""),
    }
}

/// Whether a line of a log is an error that, unlike those in the source, has no `:line:column`.
fn is_unplaced_error(line: &str) -> bool {
    let is_error = line.get(.."error".len()).is_some_and(|start| start.eq_ignore_ascii_case("error"));
    is_error && !line.split(':').any(|part| part.parse::<u32>().is_ok())
}

/// Some drivers report a bad option as a failed build. Then an error that has no place in the source quotes it.
fn options_behind_failure(options: &str, logs: &[BuildLog]) -> Option<String> {
    let quotes_one = |line: &str| line.split(['"', '\'']).any(|part| option_words(options).any(|word| word == part));
    let mut lines = logs.iter().flat_map(|log| log.text.lines());
    lines.any(|line| is_unplaced_error(line) && quotes_one(line)).then(|| rejected_options(options, logs))
}

/// For a build or a compile with the user's `options`.
pub fn build(program: Token, options: Option<&CStr>) -> impl Diagnosis + use<> {
    let options = options_text(options);
    move |status| match status {
        cl::CL_INVALID_BUILD_OPTIONS | cl::CL_INVALID_COMPILER_OPTIONS => {
            Some(rejected_options(&options, &logs_if_any(Ref::find(program).as_ref())))
        }
        cl::CL_BUILD_PROGRAM_FAILURE | cl::CL_COMPILE_PROGRAM_FAILURE => {
            options_behind_failure(&options, &logs_if_any(Ref::find(program).as_ref()))
        }
        cl::CL_INVALID_OPERATION => check::attached_kernels(&*Ref::<Program>::find(program)?),
        _ => None,
    }
}

/// For a driver that gives no program for a failed link, and so no log.
fn unknown_link_option(options: &str) -> Option<String> {
    let is_known = |word: &str| word.starts_with("-cl-") || matches!(word, "-create-library" | "-enable-link-options");
    let word = option_words(options).find(|word| !is_known(word))?;
    Some(format!(
        "{}, unless the code is at fault: it gave no log, and OpenCL has no {word} for a link",
        rejected_options(options, &[])
    ))
}

/// `program` is what the failed link gave. It may be gone by the time that the message is read.
pub fn link(program: Option<&Ref<Program>>, options: Option<&CStr>) -> impl Diagnosis + use<> {
    let (options, logs) = (options_text(options), logs_if_any(program));
    move |status| match status {
        cl::CL_INVALID_LINKER_OPTIONS => Some(rejected_options(&options, &logs)),
        cl::CL_LINK_PROGRAM_FAILURE if logs.is_empty() => unknown_link_option(&options),
        cl::CL_LINK_PROGRAM_FAILURE => options_behind_failure(&options, &logs),
        _ => None,
    }
}

/// Each device has a binary's length, and the status that the driver gave it.
pub fn binaries(devices: &[Ref<Device>], lengths: &[usize], statuses: &[i32]) -> impl Diagnosis + use<> {
    let blamed = statuses.iter().position(|&status| status != cl::CL_SUCCESS).or((devices.len() == 1).then_some(0));
    let blamed = blamed.map(|index| (index, lengths[index], devices[index].token()));
    move |status| {
        let (index, length, device) = blamed.filter(|_| status == cl::CL_INVALID_BINARY)?;
        let device = Ref::<Device>::find(device)?;
        Some(format!(
            "binaries[{index}] ({length} bytes) is not a program for device \"{}\" and this driver",
            device.facts.name
        ))
    }
}

pub fn il(context: Token, module: &[u8]) -> impl Diagnosis + use<> {
    let word = |at: usize| module.get(at..).and_then(<[u8]>::first_chunk).map_or(0, |bytes| u32::from_ne_bytes(*bytes));
    let (magic, [_, major, minor, _]) = (word(0), word(4).to_be_bytes());
    move |status| {
        matches!(status, cl::CL_INVALID_VALUE | cl::CL_INVALID_BINARY).then_some(())?;
        let offered = Ref::<Context>::find(context)?.devices[0].info().text(cl::CL_DEVICE_IL_VERSION).ok()?;
        if magic != SPIRV_MAGIC {
            return Some(format!("il starts with {magic:#010x}, not with SPIR-V's {SPIRV_MAGIC:#010x}"));
        }
        let version = format!("SPIR-V_{major}.{minor}");
        (!offered.split_whitespace().any(|offered| offered == version))
            .then(|| format!("il is {version}, but the device has: {}", offered.trim()))
    }
}

pub fn specialization(program: &Program, id: u32, size: usize) -> impl Diagnosis + use<> {
    let is_from_source = program.is_from_source;
    move |status| match status {
        cl::CL_INVALID_PROGRAM if is_from_source => {
            Some("the program was created from source, not from SPIR-V".to_owned())
        }
        cl::CL_INVALID_SPEC_ID => Some(format!("the module has no specialization constant {id}")),
        cl::CL_INVALID_VALUE => Some(format!("specialization constant {id} does not have {size} bytes")),
        _ => None,
    }
}
