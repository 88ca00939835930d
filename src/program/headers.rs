//! A compile's header programs as files, so that a build, which takes none, can include them.

use crate::driver::cl;
use crate::handle::{Program, Ref};
use std::ffi::CString;
use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::path::{Component, Path, PathBuf};

/// Header programs, and as many names.
#[derive(Clone, Copy, Default)]
pub struct Headers<'h> {
    pub programs: &'h [Ref<Program>],
    pub names: &'h [CString],
}

/// The headers lie this deep, so that an `#include "../a.h"` finds no stranger's file in the system's folder.
const DEPTH: usize = 16;

/// A temporary folder, which is deleted with this.
pub struct HeaderFolder(PathBuf);

impl HeaderFolder {
    /// `None` if a name would lead out of the folder or to another file, or a file cannot be written.
    pub fn of(headers: Headers) -> Option<Self> {
        let path = std::env::temp_dir().join(format!("ochre-headers-{:x}", RandomState::new().hash_one(())));
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.create(&path).ok()?;
        let folder = Self(path);
        // Of two with one name, the first counts.
        for (program, name) in headers.programs.iter().zip(headers.names).rev() {
            let name = within_a_folder(name.to_str().ok()?)?;
            let mut source = program.info().list::<u8>(cl::CL_PROGRAM_SOURCE).ok()?;
            source.pop_if(|last| *last == 0);
            // A driver may search the working directory first, and a wrong signature is worse than none.
            if fs::read(name).is_ok_and(|namesake| namesake != source) {
                return None;
            }
            let file = folder.searched().join(name);
            fs::create_dir_all(file.parent()?).ok()?;
            fs::write(file, source).ok()?;
        }
        Some(folder)
    }

    fn searched(&self) -> PathBuf {
        self.0.join(PathBuf::from_iter(["_"; DEPTH]))
    }

    /// The build option that has it searched.
    pub fn option(&self) -> Option<String> {
        self.searched().to_str().filter(|path| needs_no_quotes(path)).map(|path| format!("-I {path} "))
    }
}

/// Drivers differ on quotes, and one that misreads the option would take a namesake from the user's folders.
fn needs_no_quotes(path: &str) -> bool {
    !path.contains(|c: char| c.is_whitespace() || c == '"' || c == '\'' || c == '\\' && !std::path::is_separator(c))
}

impl Drop for HeaderFolder {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.0);
    }
}

fn within_a_folder(name: &str) -> Option<&Path> {
    let goes_down = |part| matches!(part, Component::Normal(_) | Component::CurDir);
    Some(Path::new(name)).filter(|path| path.components().all(goes_down))
}

#[cfg(test)]
mod tests {
    use super::{needs_no_quotes, within_a_folder};

    #[test]
    fn only_a_plain_path_becomes_an_option() {
        assert!(needs_no_quotes("/tmp/größe/job@tmp/a=b,c/ochre-headers-1f/_"));
        for path in ["/tmp/a b", "/tmp/a\tb", "/tmp/a\"b", "/tmp/a'b"] {
            assert!(!needs_no_quotes(path), "{path}");
        }
    }

    #[test]
    fn no_name_leads_out_of_the_folder() {
        for name in ["a.h", "./a.h", "lib/größe.h", "a..h"] {
            assert!(within_a_folder(name).is_some(), "{name}");
        }
        for name in ["../a.h", "lib/../../a.h", "/a.h"] {
            assert!(within_a_folder(name).is_none(), "{name}");
        }
    }
}
