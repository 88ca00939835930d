//! A mistake that was found, on its way to standard error and to the program.

use crate::bridge::{Java, Kept};
use crate::error::{Error, Result};
use crate::handle::Signature;
use jni::sys::{jobject, jvalue};
use std::ffi::CStr;
use std::ptr::null_mut;
use std::sync::Arc;

/// # Safety
/// `signature` must be that of a static method of `Findings` which gives an object, and must fit `arguments`.
unsafe fn call_java(java: Java, name: &CStr, signature: &CStr, arguments: &[jvalue]) -> Result<jobject> {
    let class = java.class(c"dev/ochre/internal/Findings")?;
    // SAFETY: passed on to the caller.
    let result = unsafe {
        let method = java.made(jni!(java.env, GetStaticMethodID(class, name.as_ptr(), signature.as_ptr())))?;
        jni!(java.env, CallStaticObjectMethodA(class, method, arguments.as_ptr()))
    };
    java.check().map(|()| result)
}

/// Where the program was at some call.
#[derive(Clone)]
pub struct Stack(Arc<Kept>);

impl Stack {
    pub fn here(java: Java) -> Result<Self> {
        // SAFETY: the method takes nothing, and its result is a valid reference.
        java.frame(|| unsafe { Kept::new(java, call_java(java, c"stack", c"()Ljava/lang/Object;", &[])?) })
            .map(|stack| Self(Arc::new(stack)))
    }
}

/// Tells the user, once, of something that the checks cannot do.
pub fn notice(java: Java, text: &str) -> Result<()> {
    java.frame(|| {
        let text = [jvalue { l: java.new_string(text)? }];
        // SAFETY: the method takes a string.
        unsafe { call_java(java, c"notice", c"(Ljava/lang/String;)Ljava/lang/Object;", &text) }.map(drop)
    })
}

/// A command, as a finding names it.
#[derive(Clone)]
pub struct Origin {
    pub function: &'static str,
    pub kernel: Option<Arc<Signature>>,
    pub stack: Stack,
}

impl Origin {
    pub fn name(&self) -> String {
        self.kernel.as_ref().map_or(self.function.to_owned(), |kernel| format!("kernel \"{}\"", kernel.name))
    }

    /// Such as `argument 1 (global float* out)`.
    pub fn argument(&self, index: usize) -> String {
        let text = self.kernel.as_ref().and_then(|kernel| Some(kernel.parameters.get(index)?.text()));
        text.filter(|text| !text.is_empty())
            .map_or(format!("argument {index}"), |text| format!("argument {index} ({text})"))
    }
}

pub struct Finding {
    pub status: i32,
    pub message: String,
    pub origin: Origin,
    pub argument: Option<usize>,
    pub index: Option<i64>,
    /// Where the memory was made.
    pub made: Option<Stack>,
    /// Where the other of two commands was enqueued.
    pub other: Option<Stack>,
    pub file: Option<String>,
    pub line: Option<u32>,
}

/// A finding that has been printed, with its exception.
pub struct Report {
    status: i32,
    message: String,
    exception: Kept,
}

impl Finding {
    pub fn new(status: i32, origin: &Origin, message: String) -> Self {
        let origin = origin.clone();
        Self { status, message, origin, argument: None, index: None, made: None, other: None, file: None, line: None }
    }

    pub fn report(self, java: Java) -> Result<Report> {
        let text = |text: Option<&str>| text.map_or(Ok(null_mut()), |text| java.new_string(text)).map(|l| jvalue { l });
        let stack = |stack: Option<&Stack>| jvalue { l: stack.map_or(null_mut(), |stack| stack.0.get(java)) };
        let exception = java.frame(|| {
            let numbers = [self.argument.map(|index| index as i64), self.index, self.line.map(i64::from)];
            let arguments = [
                jvalue { i: self.status },
                text(Some(&self.message))?,
                text(Some(self.origin.function))?,
                text(self.origin.kernel.as_ref().map(|kernel| &*kernel.name))?,
                text(self.file.as_deref())?,
                jvalue { l: java.new_longs(&numbers.map(|number| number.unwrap_or(i64::MIN)))? },
                stack(Some(&self.origin.stack)),
                stack(self.made.as_ref()),
                stack(self.other.as_ref()),
            ];
            let signature = c"(ILjava/lang/String;Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;[J\
                Ljava/lang/Throwable;Ljava/lang/Throwable;Ljava/lang/Throwable;)Ljava/lang/Object;";
            // SAFETY: the signature fits the arguments, and the result is a valid reference.
            unsafe { Kept::new(java, call_java(java, c"report", signature, &arguments)?) }
        })?;
        Ok(Report { status: self.status, message: self.message, exception })
    }
}

/// Fails with the first report, which takes the others along.
pub fn deliver(java: Java, reports: Vec<Report>) -> Result<()> {
    let mut reports = reports.into_iter();
    let Some(Report { status, message, exception }) = reports.next() else { return Ok(()) };
    for other in reports {
        java.frame(|| {
            let both = [&exception, &other.exception].map(|kept| jvalue { l: kept.get(java) });
            // SAFETY: the method takes two exceptions.
            unsafe {
                call_java(java, c"join", c"(Ljava/lang/Throwable;Ljava/lang/Throwable;)Ljava/lang/Object;", &both)
            }
            .map(drop)
        })?;
    }
    Err(Error::Found { status, message, exception: Box::new(exception) })
}
