//! A failed call as a message and as a Java exception.

use super::{Java, Kept};
use crate::driver::cl;
use crate::error::{BuildLog, Error, Result};
use crate::status;
use jni::sys::{jobject, jvalue};
use std::cell::Cell;
use std::fmt::Write;

const MAX_LOG_IN_MESSAGE: usize = 64 * 1024;

pub struct Failure {
    pub function: &'static str,
    pub error: Error,
}

thread_local!(static LAST: Cell<Option<Failure>> = const { Cell::new(None) });

pub fn take_last_failure() -> Option<Failure> {
    LAST.try_with(Cell::take).ok().flatten()
}

pub fn with_last_failure<R>(look: impl FnOnce(&Failure) -> R) -> Option<R> {
    let failure = take_last_failure()?;
    let result = look(&failure);
    failure.remember();
    Some(result)
}

/// JOCL's form, with the logs cut to a size that a message can carry.
fn build_message(status: i32, logs: &[BuildLog]) -> String {
    let mut message = format!("{}\n", status::name(status));
    let share = MAX_LOG_IN_MESSAGE / logs.len().max(1);
    for (index, BuildLog { text, .. }) in logs.iter().enumerate() {
        let end = (0..=share.min(text.len())).rfind(|&end| text.is_char_boundary(end)).unwrap_or(0);
        let _ = writeln!(message, "Build log for device {index}:\n{}", &text[..end]);
        if end < text.len() {
            let _ = writeln!(message, "[{} more bytes; getLogs() has the whole log]", text.len() - end);
        }
    }
    message
}

/// Whether the function can wait for kernels, and so be the first to hear that one has failed.
fn is_wait(function: &str) -> bool {
    ["clFinish", "clFlush", "clWaitForEvents", "clEnqueueRead", "clEnqueueWrite", "clEnqueueMap", "clEnqueueSVMM"]
        .iter()
        .any(|start| function.starts_with(start))
}

impl Failure {
    pub(super) fn remember(self) {
        let _ = LAST.try_with(|last| last.set(Some(self)));
    }

    pub(super) fn message(&self) -> String {
        let Self { function, error } = self;
        match (error, error.status()) {
            (Error::Build { status, logs, cause }, _) => match cause.find(*status) {
                Some(cause) => format!("{} in {function}: {cause}", status::name(*status)),
                None => build_message(*status, logs),
            },
            // It has no status of its own, and JOCL's -1 would read as CL_DEVICE_NOT_FOUND.
            (_, Some(-1)) if *function == "clSVMAlloc" => format!("Could not allocate SVM pointer: {error}"),
            (_, Some(status @ cl::CL_PLATFORM_NOT_FOUND_KHR)) => {
                format!("{} in {function}: {error}; run `java -jar ochre.jar doctor` to see why", status::name(status))
            }
            (Error::Found { message, .. }, _) => message.clone(),
            (Error::Driver { .. }, Some(status))
                if status::is_always_late(status) || status::may_be_late(status) && is_wait(function) =>
            {
                format!(
                    "{} in {function}: {error}. An earlier kernel may have failed; run with -Dochre.check=true to learn which, and why",
                    status::name(status)
                )
            }
            (_, Some(status)) => format!("{} in {function}: {error}", status::name(status)),
            (Error::Panic(_), _) => format!("Internal error in {function}: {error}"),
            _ => error.to_string(),
        }
    }

    /// A local reference to the exception that stands for this failure.
    pub fn to_exception(&self, java: Java) -> Result<jobject> {
        let message = jvalue { l: java.new_string(&self.message())? };
        let class = match &self.error {
            Error::Refused { status, .. } | Error::Driver { status, .. } => {
                return self.typed(java, *status, message, &[]);
            }
            Error::Build { status, logs, .. } => return self.typed(java, *status, message, logs),
            Error::Found { exception, .. } => {
                let exception = exception.downcast_ref::<Kept>().expect("a finding keeps its exception").get(java);
                // It may have been made in an earlier call.
                // SAFETY: the exception is a valid `Throwable`, and the method is looked up with its signature.
                let thrown = unsafe {
                    let here = java.method(exception, c"fillInStackTrace", c"()Ljava/lang/Throwable;")?;
                    jni!(java.env, CallObjectMethodA(exception, here, std::ptr::null()))
                };
                return java.check().map(|()| thrown);
            }
            Error::Unsupported(_) => c"java/lang/UnsupportedOperationException",
            Error::NoLibrary(_) => c"java/lang/UnsatisfiedLinkError",
            Error::IllegalArgument(_) => c"java/lang/IllegalArgumentException",
            Error::NullPointer(_) => c"java/lang/NullPointerException",
            Error::Panic(_) => c"java/lang/IllegalStateException",
            Error::JavaException => c"java/lang/OutOfMemoryError",
        };
        let class = java.class(class)?;
        // SAFETY: the constructor is looked up with the signature of the argument given.
        unsafe {
            let constructor =
                java.made(jni!(java.env, GetMethodID(class, c"<init>".as_ptr(), c"(Ljava/lang/String;)V".as_ptr())))?;
            java.made(jni!(java.env, NewObjectA(class, constructor, &message)))
        }
    }

    fn typed(&self, java: Java, status: i32, message: jvalue, logs: &[BuildLog]) -> Result<jobject> {
        let arguments = [
            jvalue { i: status },
            message,
            jvalue { l: java.new_string(self.function)? },
            jvalue { l: java.new_strings(logs.iter().map(|log| log.device.as_str()))? },
            jvalue { l: java.new_strings(logs.iter().map(|log| log.text.as_str()))? },
        ];
        let class = java.class(c"dev/ochre/internal/Exceptions")?;
        let signature =
            c"(ILjava/lang/String;Ljava/lang/String;[Ljava/lang/String;[Ljava/lang/String;)Lorg/jocl/CLException;";
        // SAFETY: the method is looked up with the signature of the arguments given.
        let exception = unsafe {
            let create = java.made(jni!(java.env, GetStaticMethodID(class, c"create".as_ptr(), signature.as_ptr())))?;
            jni!(java.env, CallStaticObjectMethodA(class, create, arguments.as_ptr()))
        };
        java.check().map(|()| exception)
    }
}
