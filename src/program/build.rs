//! A build or a compile of an existing program.

use super::{Headers, Options, Step, declarations};
use crate::callback::{self, Registration, entry};
use crate::diagnose;
use crate::driver::{Defect, Raw, Version, cl, ptx};
use crate::error::{Diagnose, Error, Result};
use crate::handle::{Program, Ref};
use std::ffi::{CString, c_char};
use std::ptr::null_mut;
use std::sync::atomic::Ordering::Relaxed;

/// The arguments that start a build in the driver. They are valid during the call that is given them.
#[derive(Clone, Copy)]
pub struct Start {
    pub options: *const c_char,
    pub notify: Option<unsafe extern "C" fn(Raw, Raw)>,
    pub data: Raw,
}

pub struct Build<'p> {
    program: &'p Ref<Program>,
    step: Step,
    /// As the user gave them.
    options: Options,
    pub headers: Headers<'p>,
}

impl<'p> Build<'p> {
    pub fn new(program: &'p Ref<Program>, step: Step, options: Option<CString>) -> Result<Self> {
        Ok(Self {
            program,
            step,
            options: Options::new(program.context.platform(), step, options)?,
            headers: Headers::default(),
        })
    }

    /// Runs the build, which `start` hands to the driver, and sees to it that the callback comes once.
    pub fn run(&self, callback: Option<Registration>, start: impl Fn(Start) -> Result<()>) -> Result<()> {
        let platform = self.program.context.platform();
        let can_have_info = self.program.is_from_source && platform.version >= Version::V1_2
            || platform.has(Defect::WithholdsArgumentInfo);
        let options = if can_have_info { self.options.with_argument_info() } else { self.options.clone() };
        // Headers may change or go once the user hears that the build is over, so their types are asked for before.
        let asks_at_once = can_have_info && self.step == Step::Build && self.reads_files();
        let outcome = if can_have_info && platform.has(Defect::ArgumentInfoBreaksBuilds) {
            self.run_cautiously(&start)
        } else if asks_at_once {
            self.attempt(&options, None, &start)
        } else {
            let outcome = self.attempt(&options, callback.as_ref(), &start);
            if outcome.is_ok() {
                // The build may still be running, and the driver will call back.
                callback.map(Registration::leave);
                return outcome;
            }
            outcome
        };
        if asks_at_once && outcome.is_ok() {
            self.program.types();
        }
        let has_run = matches!(outcome, Ok(()) | Err(Error::Build { .. }));
        if let Some(callback) = callback.filter(|_| has_run) {
            // Nothing happens if the driver has called it already.
            callback::fire(callback.id(), 0);
        }
        outcome
    }

    fn reads_files(&self) -> bool {
        !self.headers.programs.is_empty() || self.program.may_read_files(self.options.bytes())
    }

    /// Blocks. The program does without the added option where that breaks the build, or could break the link.
    fn run_cautiously(&self, start: &impl Fn(Start) -> Result<()>) -> Result<()> {
        let program = self.program;
        if self.step == Step::Compile {
            self.attempt(&self.options, None, start)?;
            let declared = declarations::of_object(program, &self.options, self.headers);
            *program.declared.lock() = declared;
            return Ok(());
        }
        match self.attempt(&self.options.with_argument_info(), None, start) {
            Err(Error::Build { logs, .. }) if logs.iter().any(|log| ptx::is_assembler_log(&log.text)) => {
                let declared = declarations::of_failed_build(program);
                *program.declared.lock() = declared;
                self.attempt(&self.options, None, start)
            }
            outcome => outcome,
        }
    }

    fn attempt(
        &self,
        options: &Options,
        callback: Option<&Registration>,
        start: &impl Fn(Start) -> Result<()>,
    ) -> Result<()> {
        let program = self.program;
        // Before the build, whose callback may ask for the options or the kernels.
        program.has_added_option.store(options.has_added_option, Relaxed);
        let was_unbuilt = program.is_unbuilt_binary.swap(false, Relaxed);
        let earlier_types = program.known_types.lock().take();
        let arguments = match callback {
            Some(callback) => {
                Start { options: options.as_ptr(), notify: Some(entry::object), data: callback.user_data() }
            }
            None => Start { options: options.as_ptr(), notify: None, data: null_mut() },
        };
        let outcome = start(arguments).map_err(|error| diagnose::with_logs(error, Some(program)));
        match &outcome {
            Ok(()) | Err(Error::Build { .. }) => program.has_kept_added_option.store(options.has_added_option, Relaxed),
            // The driver did not start, so the program is as it was.
            Err(error) => {
                program.is_unbuilt_binary.fetch_or(was_unbuilt, Relaxed);
                if earlier_types.is_some() {
                    *program.known_types.lock() = earlier_types;
                }
                // It may have taken the options if they were at fault.
                if error.status() != Some(cl::CL_INVALID_OPERATION) {
                    program.has_kept_added_option.fetch_or(options.has_added_option, Relaxed);
                }
            }
        }
        program.has_added_option.store(program.has_kept_added_option.load(Relaxed), Relaxed);
        outcome.diagnose(|| diagnose::build(program.token(), self.options.text()))
    }
}
