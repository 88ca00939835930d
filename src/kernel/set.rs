//! Sets one argument, after checking it against the signature.

use crate::diagnose;
use crate::driver::{Defect, Raw, Version, cl};
use crate::error::{Diagnose, Error, Result};
use crate::handle::{self, Argument, Arguments, Class, Kernel, Kind, Mem, Object, Ref, Token};
use std::ptr::null;

pub(super) const HANDLE_SIZE: usize = size_of::<Raw>();

#[derive(Clone, Copy)]
pub enum Value<'v> {
    Null,
    /// The argument's bytes, padded with zeros.
    Words(&'v [u64]),
    Handle(Token),
}

impl Value<'_> {
    /// What the kernel's state holds once this is set.
    #[inline]
    pub fn as_argument(self, size: usize) -> Argument {
        match self {
            Self::Words(&[low]) => Argument::Small { size: size as u8, words: [low, 0] },
            Self::Words(&[low, high]) => Argument::Small { size: size as u8, words: [low, high] },
            Self::Words(_) => Argument::Other,
            Self::Handle(token) => Argument::Object(token),
            Self::Null => Argument::Local(size),
        }
    }
}

/// A refusal whose words follow the argument's description.
macro_rules! refuse_argument {
    ($setting:expr, $status:expr, $($words:tt)+) => {
        return Err($setting.refusal($status, move || format!($($words)+)))
    };
}

/// One argument of a kernel whose lock is held.
#[derive(Clone, Copy)]
struct Setting<'k> {
    kernel: &'k Ref<Kernel>,
    index: usize,
    size: usize,
    class: Class,
}

impl Setting<'_> {
    #[cold]
    fn refusal(self, status: i32, words: impl Fn() -> String + Send + 'static) -> Error {
        let (signature, index) = (self.kernel.signature.clone(), self.index);
        refusal!(status, "{} {}", signature.describe(index), words())
    }

    /// # Safety
    /// `value` must be NULL or have `size` bytes, which are a valid handle if the parameter takes one.
    #[inline]
    unsafe fn pass(self, value: *const u64) -> Result<()> {
        // SAFETY: the kernel is pinned and locked; the rest is passed on to the caller.
        unsafe { call!(clSetKernelArg(self.kernel.raw(), self.index as u32, self.size, value.cast())) }
            .diagnose(|| diagnose::argument(self.kernel, self.index, self.size))
    }

    fn wanted_kind(self) -> (Kind, i32) {
        match self.class {
            Class::Sampler => (Kind::Sampler, cl::CL_INVALID_SAMPLER),
            Class::Queue => (Kind::Queue, cl::CL_INVALID_DEVICE_QUEUE),
            _ => (Kind::Mem, cl::CL_INVALID_MEM_OBJECT),
        }
    }

    /// Whether the driver would take an object for a buffer or a number.
    fn is_misread(self) -> bool {
        let declaration = self.kernel.signature.parameters[self.index].declaration.as_ref();
        self.kernel.program.context.platform().has(Defect::MisreadsTypedefObjects)
            && !matches!(self.class, Class::Pipe | Class::Queue)
            && declaration.is_some_and(|declaration| !declaration.names_object_type())
    }

    #[inline]
    fn set_object(self, token: Token) -> Result<Argument> {
        let set = |object: &Object| {
            if !self.class.takes(object) {
                let given = object.state::<Mem>().map_or(object.kind().type_name(), |mem| mem.shape.noun());
                let status =
                    if matches!(self.class, Class::Value(_)) { cl::CL_INVALID_ARG_VALUE } else { self.wanted_kind().1 };
                refuse_argument!(self, status, "cannot take what it was given: {given}");
            }
            if !self.kernel.shares_context(object) {
                refuse_argument!(self, self.wanted_kind().1, "was given an object of another context");
            }
            if self.class != Class::Buffer && self.is_misread() {
                refuse_argument!(
                    self,
                    cl::CL_INVALID_ARG_VALUE,
                    "is an image or a sampler behind a typedef, which this driver mishandles; write out its type"
                );
            }
            // SAFETY: the handle is valid during the glance, and of the kind that the parameter takes.
            unsafe { self.pass(&(object.raw() as u64)) }
                .map_err(|error| diagnose::image_argument(error, self.kernel, self.index, object))?;
            Ok(if object.kind() == Kind::Sampler { Argument::Kept(token) } else { Argument::Object(token) })
        };
        handle::glance(self.kernel.lane, token, set).unwrap_or_else(|| {
            let (kind, status) = self.wanted_kind();
            refuse_argument!(self, status, "{}", handle::explain_missing(kind, token, None))
        })
    }

    fn may_be_empty(self) -> bool {
        match self.class {
            Class::Buffer => true,
            Class::Local => self.kernel.program.context.platform().version >= Version::V3_1,
            _ => false,
        }
    }

    #[inline]
    fn set(self, value: Value) -> Result<Argument> {
        let size = self.size;
        let needed = match self.class {
            Class::Value(needed) => needed,
            Class::Local | Class::Opaque => None,
            Class::Buffer if matches!(value, Value::Null) => None,
            _ => Some(HANDLE_SIZE),
        };
        if let Some(needed) = needed.filter(|&needed| needed != size) {
            refuse_argument!(self, cl::CL_INVALID_ARG_SIZE, "has {needed} bytes, but arg_size is {size}");
        }
        if size == 0 && !self.may_be_empty() {
            refuse_argument!(self, cl::CL_INVALID_ARG_SIZE, "was given an arg_size of 0");
        }
        // SAFETY: each arm passes NULL, a NULL buffer, or `size` bytes to a parameter that takes plain bytes.
        unsafe {
            match (self.class, value) {
                (Class::Local, Value::Null) => self.pass(null()).map(|()| Argument::Local(size)),
                (Class::Local, _) => {
                    refuse_argument!(self, cl::CL_INVALID_ARG_VALUE, "is local memory, so arg_value must be null")
                }
                (Class::Buffer, Value::Null) => self.pass(null()).map(|()| Argument::Null),
                (Class::Buffer, Value::Handle(0) | Value::Words([0])) => self.pass(&0).map(|()| Argument::Null),
                (_, Value::Null) => refuse_argument!(self, cl::CL_INVALID_ARG_VALUE, "was given a null arg_value"),
                (_, Value::Handle(token)) => self.set_object(token),
                (Class::Value(_), Value::Words(words)) => self.pass(words.as_ptr()).map(|()| value.as_argument(size)),
                (class, Value::Words(words)) => {
                    match (handle::token_at(words[0] as Raw).filter(|_| size == HANDLE_SIZE), words[0]) {
                        (Some(token), _) => self.set_object(token),
                        (None, _) if class == Class::Opaque => {
                            self.pass(words.as_ptr()).map(|()| value.as_argument(size))
                        }
                        (None, address) => {
                            let (kind, status) = self.wanted_kind();
                            refuse_argument!(
                                self,
                                status,
                                "was given {address:#x}, which is not a live {}",
                                kind.type_name()
                            )
                        }
                    }
                }
            }
        }
    }
}

/// Sets an argument. `arguments` is the kernel's, locked; words must cover `size` bytes.
pub fn set_argument(kernel: &Ref<Kernel>, arguments: &Arguments, index: i32, size: usize, value: Value) -> Result<()> {
    assert!(match value {
        Value::Null => true,
        Value::Words(words) => words.len() == size.div_ceil(8),
        Value::Handle(_) => size == HANDLE_SIZE,
    });
    let (index, class) = kernel.parameter(index)?;
    arguments.set(index, Setting { kernel, index, size, class }.set(value)?);
    Ok(())
}
