//! A kernel's state: its signature, and what each argument was last set to.

use super::slot::Lane;
use super::{Class, Keep, Object, Parent, Program, Signature, Token, table};
use crate::driver::{Raw, cl};
use crate::error::Result;
use parking_lot::ReentrantMutex;
use std::cell::{Cell, RefCell};
use std::sync::Arc;

/// A kernel does not keep its arguments alive, as in OpenCL. A launch checks that they still are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Argument {
    Unset,
    /// Up to 16 bytes, remembered so that setting them again can be skipped.
    Small {
        size: u8,
        words: [u64; 2],
    },
    /// A pointer to no buffer.
    Null,
    /// The driver has a value from a launch that was refused, and the earlier one could not be put back.
    Lost,
    /// Anything else that refers to no object.
    Other,
    Local(usize),
    /// A memory object or a queue, which the driver keeps for a command.
    Object(Token),
    /// A sampler, which Ochre keeps for a command.
    Kept(Token),
    /// A place in a shared block, which is kept likewise.
    Shared {
        block: Token,
        offset: usize,
    },
}

#[derive(Clone)]
pub struct Arguments {
    values: Box<[Cell<Argument>]>,
    /// Whether another library made the kernel, and so may have set what reads as unset.
    pub is_foreign: bool,
    /// The device whose local memory the arguments are known to fit.
    pub fits_device: Cell<usize>,
    /// Host memory used through system SVM, by argument.
    pub host_memory: RefCell<Vec<(usize, Arc<Keep>)>>,
    /// Blocks named through `clSetKernelExecInfo`, by parameter name.
    pub indirect: RefCell<Vec<(u32, Token)>>,
}

impl Arguments {
    #[inline]
    pub fn get(&self, index: usize) -> Argument {
        self.values[index].get()
    }

    #[inline(always)]
    pub fn set(&self, index: usize, argument: Argument) {
        let place = &self.values[index];
        if matches!(argument, Argument::Local(_)) && place.get() != argument {
            self.fits_device.set(0);
        } else if matches!(place.get(), Argument::Other) {
            self.forget_host_memory(index);
        }
        place.set(argument);
    }

    #[cold]
    fn forget_host_memory(&self, index: usize) {
        self.host_memory.borrow_mut().retain(|&(user, _)| user != index);
    }

    /// The local memory that the arguments ask for.
    pub fn local_bytes(&self) -> u64 {
        let sizes = self.iter().map(|argument| if let Argument::Local(size) = argument { size as u64 } else { 0 });
        sizes.fold(0, u64::saturating_add)
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = Argument> {
        self.values.iter().map(Cell::get)
    }
}

pub struct Kernel {
    pub program: Parent<Program>,
    pub signature: Arc<Signature>,
    /// Also serialises the driver's calls on the kernel, which are not thread-safe. It is reentrant
    /// because a driver may run a callback inside a launch.
    pub arguments: ReentrantMutex<Arguments>,
    pub lane: &'static Lane,
}

impl Kernel {
    /// # Safety
    /// `raw` must be a valid kernel of `program`.
    pub unsafe fn ask(raw: Raw, program: Parent<Program>) -> Result<Self> {
        // SAFETY: passed on to the caller.
        let signature = unsafe { Signature::ask(raw, &program) }?;
        let arguments = Arguments {
            values: signature.parameters.iter().map(|_| Cell::new(Argument::Unset)).collect(),
            is_foreign: false,
            fits_device: Cell::new(0),
            host_memory: RefCell::default(),
            indirect: RefCell::default(),
        };
        Ok(Self::new(program, Arc::new(signature), arguments))
    }

    #[inline]
    pub fn parameter(&self, index: i32) -> Result<(usize, Class)> {
        self.signature.parameters.get(index as usize).map(|parameter| (index as usize, parameter.class)).ok_or_else(
            || {
                let signature = self.signature.clone();
                refusal!(
                    cl::CL_INVALID_ARG_INDEX,
                    "kernel \"{}\" has {} arguments, so there is no index {index}",
                    signature.name,
                    signature.parameters.len()
                )
            },
        )
    }

    #[inline]
    pub fn shares_context(&self, object: &Object) -> bool {
        object.context().is_some_and(|context| context.is(&self.program.context))
    }

    pub fn new(program: Parent<Program>, signature: Arc<Signature>, arguments: Arguments) -> Self {
        *program.kernels.lock().entry(signature.name.clone()).or_default() += 1;
        Self { program, signature, arguments: ReentrantMutex::new(arguments), lane: table::next_lane() }
    }
}

impl Drop for Kernel {
    fn drop(&mut self) {
        let (mut kernels, name) = (self.program.kernels.lock(), &self.signature.name);
        match kernels.get_mut(name) {
            Some(count @ 2..) => *count -= 1,
            _ => drop(kernels.remove(name)),
        }
    }
}
