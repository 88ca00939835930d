//! Every way in which a call can fail.
//!
//! Programs probe with failing calls, so words are put together only when someone reads them.

use crate::status;
use std::fmt;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Ochre stopped the call before the driver saw it.
    #[error("{}", .cause.words(*.status))]
    Refused { status: i32, cause: Cause },
    #[error("{}", .cause.words(*.status))]
    Driver { status: i32, cause: Cause },
    #[error("{}", status::meaning(*.status))]
    Build { status: i32, logs: Vec<BuildLog>, cause: Cause },
    /// A mistake that `-Dochre.check` found in a call that was carried out. It has its Java exception already.
    #[error("{message}")]
    Found { status: i32, message: String, exception: Box<dyn std::any::Any + Send> },

    // These are thrown whatever the exceptions switch says.
    #[error("The function {0} is not supported")]
    Unsupported(&'static str),
    #[error("{0}")]
    NoLibrary(&'static str),
    #[error("{0}")]
    IllegalArgument(&'static str),
    #[error("{0}")]
    NullPointer(&'static str),
    #[error("{0}; this is a bug in Ochre")]
    Panic(String),
    #[error("a Java exception is pending")]
    JavaException,
}

#[derive(Debug)]
pub struct BuildLog {
    pub device: String,
    pub text: String,
}

type Explain = dyn Fn(i32) -> Option<String> + Send;

/// Works out, on demand, why a status came about.
pub struct Cause(Option<Box<Explain>>);

impl Cause {
    pub const UNKNOWN: Self = Self(None);

    pub fn find(&self, status: i32) -> Option<String> {
        self.0.as_ref().and_then(|explain| explain(status))
    }

    fn words(&self, status: i32) -> String {
        self.find(status).unwrap_or_else(|| status::meaning(status).to_owned())
    }
}

impl fmt::Debug for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Cause")
    }
}

impl Error {
    #[cold]
    pub fn refused(status: i32, words: impl Fn() -> String + Send + 'static) -> Self {
        Self::Refused { status, cause: Cause(Some(Box::new(move |_| Some(words())))) }
    }

    pub fn driver(status: i32) -> Self {
        Self::Driver { status, cause: Cause(None) }
    }

    /// The status, for the failures that obey the exceptions switch.
    pub fn status(&self) -> Option<i32> {
        match self {
            Self::Refused { status, .. }
            | Self::Driver { status, .. }
            | Self::Build { status, .. }
            | Self::Found { status, .. } => Some(*status),
            _ => None,
        }
    }

    /// Gives a refusal the status that the calling function has for that kind of mistake.
    pub fn with_status(self, status: i32) -> Self {
        match self {
            Self::Refused { cause, .. } => Self::Refused { status, cause },
            other => other,
        }
    }
}

impl From<jni::errors::Error> for Error {
    fn from(error: jni::errors::Error) -> Self {
        match error {
            jni::errors::Error::JavaException => Self::JavaException,
            other => Self::Panic(other.to_string()),
        }
    }
}

pub trait Diagnose {
    /// Attaches a diagnosis to a failure of the driver that has none yet.
    ///
    /// `note` runs at once, after a failure only, and must be quick. The function that it returns
    /// runs when the message is read, which may be much later: it keeps tokens, never objects.
    fn diagnose<F>(self, note: impl FnOnce() -> F) -> Self
    where
        F: Fn(i32) -> Option<String> + Send + 'static;
}

impl<T> Diagnose for Result<T> {
    #[inline]
    fn diagnose<F>(self, note: impl FnOnce() -> F) -> Self
    where
        F: Fn(i32) -> Option<String> + Send + 'static,
    {
        match self {
            Err(Error::Driver { status, cause: Cause(None) }) => {
                Err(Error::Driver { status, cause: Cause(Some(Box::new(note()))) })
            }
            Err(Error::Build { status, logs, cause: Cause(None) }) => {
                Err(Error::Build { status, logs, cause: Cause(Some(Box::new(note()))) })
            }
            other => other,
        }
    }
}

/// A refusal with a status and a `format!` text, whose values are captured by move.
macro_rules! refusal {
    ($status:expr, $($words:tt)+) => {
        $crate::error::Error::refused($status, move || format!($($words)+))
    };
}

macro_rules! refuse {
    ($($refusal:tt)+) => {
        return Err(refusal!($($refusal)+))
    };
}
