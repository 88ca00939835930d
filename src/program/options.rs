//! The options of a build, compile or link.

use crate::driver::{Defect, cl};
use crate::error::Result;
use crate::handle::Platform;
use std::ffi::{CStr, CString, c_char};

/// It goes in front, where an unfinished option of the user's cannot swallow it.
const ADDED_OPTION: &[u8] = b"-cl-kernel-arg-info ";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Step {
    Build,
    Compile,
    Link,
}

impl Step {
    fn invalid_options(self) -> i32 {
        match self {
            Self::Build => cl::CL_INVALID_BUILD_OPTIONS,
            Self::Compile => cl::CL_INVALID_COMPILER_OPTIONS,
            Self::Link => cl::CL_INVALID_LINKER_OPTIONS,
        }
    }
}

#[derive(Clone)]
pub struct Options {
    text: Option<CString>,
    pub has_added_option: bool,
}

impl Options {
    /// The user's options, unless the driver would crash on them.
    pub fn new(platform: &Platform, step: Step, text: Option<CString>) -> Result<Self> {
        let options = Self { text, has_added_option: false };
        if platform.has(Defect::OverrunsBuildText)
            && let Some(&[b'-', letter @ (b'D' | b'I')]) = options.words().last()
        {
            refuse!(step.invalid_options(), "the options end with -{}, which needs a value", char::from(letter));
        }
        if (platform.has(Defect::CrashesOnStrayBuildText) || platform.has(Defect::CrashesOnStrayOptions))
            && step != Step::Link
            && let Some(word) = options.stray_word()
        {
            refuse!(step.invalid_options(), "\"{word}\" is not an option");
        }
        if platform.has(Defect::CrashesOnStrayOptions)
            && step != Step::Link
            && let Some(word) = options.words().take_while(|word| !word.starts_with(b"-I")).find(|word| word.len() == 1)
        {
            let word = char::from(word[0]);
            refuse!(step.invalid_options(), "this driver crashes on the short word \"{word}\"; join it to its option");
        }
        Ok(options)
    }

    pub fn text(&self) -> Option<&CStr> {
        self.text.as_deref()
    }

    pub fn as_ptr(&self) -> *const c_char {
        self.text().map_or(std::ptr::null(), CStr::as_ptr)
    }

    pub fn bytes(&self) -> &[u8] {
        self.text().unwrap_or_default().to_bytes()
    }

    fn words(&self) -> impl Iterator<Item = &[u8]> {
        self.bytes().split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
    }

    /// A word that is neither an option nor an option's value. Between quotes, words cannot be told apart.
    fn stray_word(&self) -> Option<String> {
        if self.bytes().iter().filter(|&&byte| byte == b'"').count() >= 2 {
            return None;
        }
        let mut is_value = false;
        for word in self.words() {
            if !is_value && !word.starts_with(b"-") {
                return Some(String::from_utf8_lossy(word).into_owned());
            }
            is_value = matches!(word, b"-D" | b"-I" | b"-U" | b"-include");
        }
        None
    }

    pub fn with_argument_info(&self) -> Self {
        if self.words().any(|word| word == ADDED_OPTION.trim_ascii()) {
            return self.clone();
        }
        Self { has_added_option: true, ..self.after(ADDED_OPTION) }
    }

    /// With `option`, which ends in a space, in front.
    pub fn after(&self, option: &[u8]) -> Self {
        let text = CString::new([option, self.bytes()].concat()).expect("neither has a NUL");
        Self { text: Some(text), has_added_option: self.has_added_option }
    }
}

/// The options that a driver reports, as the user gave them.
pub fn without_added_option(reported: &[u8]) -> &[u8] {
    reported.strip_prefix(ADDED_OPTION).or(reported.strip_prefix(ADDED_OPTION.trim_ascii())).unwrap_or(reported)
}
