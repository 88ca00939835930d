//! Oclgrind, as `-Dochre.check=oclgrind` uses it: its library in the loader's place, and its log.

use super::library;
use crate::error::Result;
use parking_lot::Mutex;
use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{Read, Seek, SeekFrom};
use std::path::PathBuf;
use std::sync::OnceLock;
use std::{env, process};

const MISSING: &str = "-Dochre.check=oclgrind needs Oclgrind, and there is none on the PATH. Install it (Debian and \
    Ubuntu: apt install oclgrind; Fedora: dnf install oclgrind; macOS: brew install oclgrind), or name its \
    liboclgrind-rt with -Dochre.opencl.library=<path>.";
/// One mistake is reported for each work-item that makes it, so the start of a long log says enough.
const MOST_READ: u64 = 256 << 10;

/// Oclgrind opens this file anew for each context.
static LOG_PATH: OnceLock<Mutex<PathBuf>> = OnceLock::new();

fn installed_library() -> Option<String> {
    let program = format!("oclgrind{}", env::consts::EXE_SUFFIX);
    let program =
        env::split_paths(&env::var_os("PATH")?).find_map(|folder| folder.join(&program).canonicalize().ok())?;
    let (prefix, file) =
        (program.parent()?.parent()?, format!("{}oclgrind-rt{}", env::consts::DLL_PREFIX, env::consts::DLL_SUFFIX));
    let found = ["lib/oclgrind", "lib64", "lib"]
        .iter()
        .map(|folder| prefix.join(folder).join(&file))
        .find(|path| path.exists());
    found?.into_os_string().into_string().ok()
}

/// Makes Oclgrind the only OpenCL library, unless the user has named one.
pub fn choose() {
    library::name_only_library(installed_library().ok_or(MISSING));
    let path = env::temp_dir().join(format!("ochre-{:x}.log", RandomState::new().hash_one(process::id())));
    // SAFETY: Oclgrind can be told in no other way. It is not loaded yet, and the JVM works on a copy of the variables.
    unsafe {
        env::set_var("OCLGRIND_LOG", &path);
        env::set_var("OCLGRIND_DATA_RACES", "1");
        // The count is for the whole process, and after it Oclgrind falls silent.
        env::set_var("OCLGRIND_MAX_ERRORS", i32::MAX.to_string());
    }
    LOG_PATH.get_or_init(|| Mutex::new(path));
}

/// What Oclgrind says about one context.
pub struct Log {
    file: File,
    read: u64,
    unclaimed: Vec<Complaint>,
}

/// Runs the making of a context, and gives that context's log if Oclgrind was chosen.
pub fn with_log<T>(create: impl FnOnce() -> Result<T>) -> Result<(T, Option<Log>)> {
    let Some(path) = LOG_PATH.get().map(Mutex::lock) else { return create().map(|made| (made, None)) };
    let file = File::options().read(true).write(true).create_new(true).open(&*path).map_err(|error| {
        let path = path.clone();
        refusal!(super::cl::CL_OUT_OF_RESOURCES, "Oclgrind's log cannot be made at {}: {error}", path.display())
    })?;
    let made = create();
    let _ = fs::remove_file(&*path);
    made.map(|made| (made, Some(Log { file, read: 0, unclaimed: Vec::new() })))
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mistake {
    Read,
    Write,
    Race,
    Divergence,
    Other,
}

pub struct Complaint {
    pub mistake: Mistake,
    /// Oclgrind's own first line.
    pub words: String,
    kernel: String,
    /// The address, if it is one in global or constant memory.
    pub address: Option<u64>,
    /// The file, unless it is the program's own text, and the line.
    pub line: Option<(Option<String>, u32)>,
}

impl Complaint {
    /// The distance from the pointer `base` to the address, if the one came from the other.
    pub fn offset_from(&self, base: u64) -> Option<i64> {
        // A buffer's number is in the bits above 48.
        Some(self.address?.wrapping_sub(base) as i64).filter(|offset| offset.unsigned_abs() < 1 << 47)
    }

    fn parse(block: &str) -> Option<Self> {
        let words = block.lines().next().filter(|first| !first.starts_with('\t'))?;
        let after = |label| block.lines().find_map(|line| line.trim().strip_prefix(label));
        let mistake = match words {
            _ if words.starts_with("Invalid read of size") => Mistake::Read,
            _ if words.starts_with("Invalid write of size") => Mistake::Write,
            _ if words.contains("data race") => Mistake::Race,
            _ if words.contains("divergence") => Mistake::Divergence,
            _ => Mistake::Other,
        };
        let address =
            ["global", "constant"].iter().find_map(|space| words.split_once(&format!("{space} memory address 0x")));
        let line = after("At line ").and_then(|place| {
            let file = place.split_once(" of ")?.1.trim_end_matches(':');
            Some((
                (!["input.cl", "<source>"].contains(&file)).then(|| file.to_owned()),
                place.split(' ').next()?.parse().ok()?,
            ))
        });
        Some(Self {
            mistake,
            words: words.to_owned(),
            kernel: after("Kernel:")?.trim().to_owned(),
            address: address.and_then(|(_, digits)| u64::from_str_radix(digits.trim(), 16).ok()),
            line,
        })
    }
}

impl Log {
    /// What is new about a kernel, with one complaint for each kind of mistake on a line.
    pub fn take(&mut self, kernel: &str) -> Vec<Complaint> {
        self.catch_up();
        self.unclaimed.extract_if(.., |complaint| complaint.kernel == kernel).collect()
    }

    fn catch_up(&mut self) {
        let length = self.file.metadata().map_or(0, |metadata| metadata.len());
        if length <= self.read {
            return;
        }
        let mut bytes = Vec::new();
        let _ = self
            .file
            .seek(SeekFrom::Start(self.read))
            .and_then(|_| (&self.file).take(MOST_READ).read_to_end(&mut bytes));
        // Oclgrind goes on writing where it was, so what was read becomes a hole that takes no room.
        let _ = self.file.set_len(0);
        self.read = length;
        let text = String::from_utf8_lossy(&bytes).replace("\r\n", "\n");
        // The last piece is empty, or was cut off.
        let whole =
            text.rsplit_once("\n\n").filter(|_| bytes.len() as u64 == MOST_READ).map_or(&*text, |(whole, _)| whole);
        for new in whole.split("\n\n").filter_map(|block| Complaint::parse(block.trim_start_matches('\n'))) {
            if !self
                .unclaimed
                .iter()
                .any(|old| (old.mistake, &old.line, &old.kernel) == (new.mistake, &new.line, &new.kernel))
            {
                self.unclaimed.push(new);
            }
        }
    }
}
