//! What the typedefs and structs in a program's signatures are. Only a program that has some is compiled again for it.
//!
//! Nothing here fails a call: a type that the compiler does not explain stays unchecked.

use super::{Declaration, Program, Ref, Signature};
use crate::driver::question::{Answer, Compilation, Question};
use crate::driver::{self, Info, Raw, Subject, cl};
use crate::error::Result;
use std::collections::{BTreeSet, HashMap};
use std::ptr::null_mut;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

/// By the names that the driver gives them.
pub type Types = Arc<HashMap<String, Answer>>;

/// Whether a source, or options, may make the compiler read files.
pub fn mentions_includes(text: &[u8]) -> bool {
    text.windows(b"include".len()).any(|word| word == b"include")
}

fn without_nul(mut text: Vec<u8>) -> Vec<u8> {
    text.truncate(text.iter().position(|&byte| byte == 0).unwrap_or(text.len()));
    text
}

impl Ref<Program> {
    /// Whether compiling it again later could give another program.
    pub fn may_read_files(&self, options: &[u8]) -> bool {
        self.has_includes.load(Relaxed) || mentions_includes(options)
    }

    /// Whether it was compiled from a source that needs no other file.
    pub fn is_self_contained(&self) -> bool {
        matches!(self.compilation(), Ok(Some(compilation)) if !self.may_read_files(&compilation.options))
    }

    /// How it was compiled, if that was from source and alike for all of its devices.
    pub fn compilation(&self) -> Result<Option<Compilation>> {
        if !self.is_from_source {
            return Ok(None);
        }
        let (mut devices, mut options) = (Vec::new(), BTreeSet::new());
        for device in self.info().list::<usize>(cl::CL_PROGRAM_DEVICES)? {
            // SAFETY: the program is pinned, and it keeps its devices.
            let build = unsafe { Info::new(Subject::Build { program: self.raw(), device: device as Raw }) };
            if build.value::<i32>(cl::CL_PROGRAM_BUILD_STATUS)? == cl::CL_BUILD_SUCCESS {
                devices.push(device as Raw);
                options.insert(without_nul(build.list(cl::CL_PROGRAM_BUILD_OPTIONS)?));
            }
        }
        let Some(options) = options.pop_first().filter(|_| options.is_empty()) else { return Ok(None) };
        let source = without_nul(self.info().list(cl::CL_PROGRAM_SOURCE)?);
        Ok(Some(Compilation { context: self.context.raw(), devices, source, options }))
    }

    /// The types of a program that is built, which are asked for on the first call.
    pub fn types(&self) -> Types {
        let known = self.known_types.lock().clone();
        known.unwrap_or_else(|| self.learn_types(self))
    }

    /// Asks about the types of this program's kernels, in the source of `origin`.
    pub fn learn_types(&self, origin: &Self) -> Types {
        // No lock is held meanwhile, since a compiler may call the context's callback.
        let types = Arc::new(self.ask_types(origin).unwrap_or_default());
        self.known_types.lock().get_or_insert(types).clone()
    }

    fn ask_types(&self, origin: &Self) -> Result<HashMap<String, Answer>> {
        let names = if origin.is_from_source { self.unknown_type_names()? } else { BTreeSet::new() };
        if names.is_empty() {
            return Ok(HashMap::new());
        }
        let Some(compilation) = origin.compilation()? else { return Ok(HashMap::new()) };
        let questions: Vec<_> = names.iter().map(|type_name| Question { type_name, member: None }).collect();
        // SAFETY: `origin` is pinned, and with it its context and devices.
        let answers = unsafe { compilation.ask(&questions) }?;
        Ok(names.into_iter().zip(answers).filter_map(|(name, answer)| Some((name, answer?))).collect())
    }

    fn unknown_type_names(&self) -> Result<BTreeSet<String>> {
        if self.info().value::<usize>(cl::CL_PROGRAM_NUM_KERNELS)? == 0 {
            return Ok(BTreeSet::new());
        }
        // SAFETY: the program is pinned and built, and `enumerate` gives room for `count` kernels.
        let kernels = driver::enumerate(null_mut(), |count, list, made| unsafe {
            call!(clCreateKernelsInProgram(self.raw(), count, list, made))
        })?;
        let mut names = BTreeSet::new();
        for kernel in kernels {
            // SAFETY: the kernel is one of this program's, and ours until its release.
            unsafe {
                let declarations = Signature::declarations(kernel, self).unwrap_or_default();
                names.extend(declarations.iter().flatten().filter_map(Declaration::unknown_type));
                call!(clReleaseKernel(kernel)).ok();
            }
        }
        Ok(names)
    }
}
