//! The `clGet…Info` family behind one interface.

use super::{Raw, cl};
use crate::error::Result;
use std::{marker::PhantomData, ptr::null_mut};

/// What a query is about, which also selects its function.
#[derive(Clone, Copy)]
pub enum Subject {
    Platform(Raw),
    Device(Raw),
    Context(Raw),
    Queue(Raw),
    Mem(Raw),
    Image(Raw),
    Pipe(Raw),
    GlTexture(Raw),
    Sampler(Raw),
    Program(Raw),
    Build {
        program: Raw,
        device: Raw,
    },
    Kernel(Raw),
    Argument {
        kernel: Raw,
        index: u32,
    },
    WorkGroup {
        kernel: Raw,
        device: Raw,
    },
    Event(Raw),
    Profiling(Raw),
    /// An extension's query of the usual five-parameter shape.
    Extension(unsafe extern "C" fn(Raw, u32, usize, Raw, *mut usize) -> i32, Raw),
}

/// A subject whose handles are valid for `'a`.
#[derive(Clone, Copy)]
pub struct Info<'a>(Subject, PhantomData<&'a ()>);

/// Types for which every bit pattern is a value.
pub trait Plain: Copy + Default {}
impl Plain for u8 {}
impl Plain for i32 {}
impl Plain for u32 {}
impl Plain for u64 {}
impl Plain for usize {}

impl Info<'_> {
    /// # Safety
    /// The subject's handles must be valid, or NULL where OpenCL allows it, while the result lives.
    pub unsafe fn new(subject: Subject) -> Self {
        Self(subject, PhantomData)
    }

    /// Asks for `name`, into `answer` if there is one, and gives the answer's size in bytes.
    ///
    /// It must not be used to fetch `CL_PROGRAM_BINARIES`, whose answer is read as addresses.
    #[inline(always)]
    pub fn ask<T: Plain>(self, name: u32, answer: Option<&mut [T]>) -> Result<usize> {
        let (size, value) = answer.map_or((0, null_mut()), |answer| (size_of_val(answer), answer.as_mut_ptr().cast()));
        assert!(size == 0 || name != cl::CL_PROGRAM_BINARIES || !matches!(self.0, Subject::Program(_)));
        let mut written = 0;
        let ret = &raw mut written;
        // SAFETY: `new` vouches for the handles, and `value` has `size` writable bytes.
        unsafe {
            match self.0 {
                Subject::Platform(it) => call!(clGetPlatformInfo(it, name, size, value, ret)),
                Subject::Device(it) => call!(clGetDeviceInfo(it, name, size, value, ret)),
                Subject::Context(it) => call!(clGetContextInfo(it, name, size, value, ret)),
                Subject::Queue(it) => call!(clGetCommandQueueInfo(it, name, size, value, ret)),
                Subject::Mem(it) => call!(clGetMemObjectInfo(it, name, size, value, ret)),
                Subject::Image(it) => call!(clGetImageInfo(it, name, size, value, ret)),
                Subject::Pipe(it) => call!(clGetPipeInfo(it, name, size, value, ret)),
                Subject::GlTexture(it) => call!(clGetGLTextureInfo(it, name, size, value, ret)),
                Subject::Sampler(it) => call!(clGetSamplerInfo(it, name, size, value, ret)),
                Subject::Program(it) => call!(clGetProgramInfo(it, name, size, value, ret)),
                Subject::Build { program, device } => {
                    call!(clGetProgramBuildInfo(program, device, name, size, value, ret))
                }
                Subject::Kernel(it) => call!(clGetKernelInfo(it, name, size, value, ret)),
                Subject::Argument { kernel, index } => call!(clGetKernelArgInfo(kernel, index, name, size, value, ret)),
                Subject::WorkGroup { kernel, device } => {
                    call!(clGetKernelWorkGroupInfo(kernel, device, name, size, value, ret))
                }
                Subject::Event(it) => call!(clGetEventInfo(it, name, size, value, ret)),
                Subject::Profiling(it) => call!(clGetEventProfilingInfo(it, name, size, value, ret)),
                Subject::Extension(function, it) => call!(function => (it, name, size, value, ret)),
            }
        }?;
        Ok(written)
    }

    pub fn value<T: Plain>(self, name: u32) -> Result<T> {
        let mut value = [T::default()];
        self.ask(name, Some(&mut value))?;
        Ok(value[0])
    }

    pub fn handle(self, name: u32) -> Result<Raw> {
        self.value::<usize>(name).map(|address| address as Raw)
    }

    pub fn list<T: Plain>(self, name: u32) -> Result<Vec<T>> {
        let mut items = vec![T::default(); self.ask::<T>(name, None)? / size_of::<T>()];
        if !items.is_empty() {
            self.ask(name, Some(&mut items))?;
        }
        Ok(items)
    }

    pub fn text(self, name: u32) -> Result<String> {
        self.list(name).map(|bytes| text_of(&bytes))
    }
}

/// The text of a C string.
pub(super) fn text_of(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).into_owned()
}
