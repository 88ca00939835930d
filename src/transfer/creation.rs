//! The host memory that a new memory object uses or copies.

use super::pipeline::Pipeline;
use super::route::{is_page_locked, is_pipelined};
use crate::bridge::{Java, Kept};
use crate::callback;
use crate::driver::{Defect, Direction, Raw, Version, cl};
use crate::error::Result;
use crate::handle::{Context, Mem, Ref};
use crate::host::{Backing, Housing, Original, Pages};
use crate::pointer::Span;
use crate::sanitize;
use std::ptr::null_mut;
use std::sync::Arc;

/// What the user's flags ask for.
pub enum Contents<'a> {
    Undefined,
    Copied(Span<'a>),
    Used { span: Span<'a>, is_read_only: bool },
}

/// What the driver is told, and what must be done once it has made the object.
pub struct NewMemory<'s, 'a> {
    pub flags: u64,
    pub address: Raw,
    pub backing: Option<Arc<Backing>>,
    /// The copy at `address`, for the length of the call.
    _copy: Option<Pages>,
    filling: Option<Pipeline<'s, 'a>>,
}

fn copy_of(span: &Span) -> Result<Pages> {
    let copy = Pages::for_copy(span.len())?;
    // SAFETY: `copy` is as long as the span.
    unsafe { span.copy(Direction::FromHost, copy.address()) }.map(|()| copy)
}

/// Memory of Ochre's own for an object, with a copy of `contents` if there are any.
fn house(java: Java, context: &Context, size: usize, contents: Option<&Span>) -> Result<Housing> {
    match (sanitize::housing(java, context, size)?, contents) {
        // SAFETY: the housing has `size` bytes, which callers make the span's length.
        (Some(housing), Some(span)) => unsafe { span.copy(Direction::FromHost, housing.address()) }.map(|()| housing),
        (Some(housing), None) => Ok(housing),
        (None, _) => contents.map_or_else(|| Pages::new(size), copy_of).map(Housing::Plain),
    }
}

/// An array moves, and commands may write to read-only memory, so the driver gets a copy of those.
fn users_backing(java: Java, context: &Context, span: &Span, is_read_only: bool) -> Result<Arc<Backing>> {
    if span.address().is_none() && span.array().is_none() {
        refuse!(
            cl::CL_INVALID_HOST_PTR,
            "CL_MEM_USE_HOST_PTR needs memory that cannot be closed; use an automatic or the global arena"
        );
    }
    if let (Some(address), false) = (span.address(), is_read_only) {
        return Ok(match span.block() {
            Some(block) => Backing::of_block(address, span.len(), Arc::new(block.pinned().clone())),
            None => Backing::of_java(address, span.len(), span.keep_owner()?),
        });
    }
    let original = match span.array() {
        Some((array, element, start)) if !is_read_only => {
            // SAFETY: the span's array is valid.
            Some(Original { array: unsafe { Kept::new(java, array) }?, element, start })
        }
        _ => None,
    };
    Ok(Backing::own(house(java, context, span.len(), Some(span))?, span.len(), original))
}

impl<'s, 'a> NewMemory<'s, 'a> {
    fn at(flags: u64, address: Raw) -> Self {
        Self { flags, address, backing: None, _copy: None, filling: None }
    }

    fn backed(flags: u64, backing: Arc<Backing>) -> Self {
        // Drivers spell out the default access only where there is no other flag.
        let flags = if flags == 0 { cl::CL_MEM_READ_WRITE } else { flags };
        let flags = flags & !(cl::CL_MEM_COPY_HOST_PTR | cl::CL_MEM_ALLOC_HOST_PTR) | cl::CL_MEM_USE_HOST_PTR;
        Self { backing: Some(backing.clone()), ..Self::at(flags, backing.address()) }
    }

    /// As the user asked, with copies where the driver cannot be given the memory itself.
    pub fn as_given(java: Java, context: &Context, flags: u64, contents: &Contents) -> Result<Self> {
        match contents {
            Contents::Undefined => Ok(Self::at(flags, null_mut())),
            Contents::Used { span, is_read_only } => {
                context.platform().require(Version::V1_1)?;
                Ok(Self::backed(flags, users_backing(java, context, span, *is_read_only)?))
            }
            Contents::Copied(span) => match span.address() {
                Some(address) => Ok(Self::at(flags, address)),
                None => {
                    let copy = copy_of(span)?;
                    let address = copy.address().cast();
                    Ok(Self { _copy: Some(copy), ..Self::at(flags, address) })
                }
            },
        }
    }

    /// On a CPU, an object of `size` bytes lives in Ochre's memory, which can outlast it for the sake of views.
    pub fn on_host(java: Java, context: &Context, flags: u64, contents: &Contents, size: usize) -> Option<Self> {
        let platform = context.platform();
        if !context.is_on_host()
            || platform.version < Version::V1_1
            || platform.has(Defect::DistrustsHostMemory)
            || size == 0
        {
            return None;
        }
        let pages = match contents {
            Contents::Undefined => house(java, context, size, None),
            Contents::Copied(span) => house(java, context, span.len(), Some(span)),
            Contents::Used { .. } => return None,
        };
        // If that failed, the driver will say what is wrong.
        pages.ok().map(|pages| Self::backed(flags, Backing::own(pages, size, None)))
    }

    /// A large buffer is made empty and then filled, before the user has its handle.
    pub fn filled_later(context: &'s Ref<Context>, flags: u64, contents: &'s Contents<'a>) -> Option<Self> {
        const UNWRITABLE: u64 = cl::CL_MEM_HOST_READ_ONLY | cl::CL_MEM_HOST_NO_ACCESS | cl::CL_MEM_IMMUTABLE_EXT;
        let (Contents::Copied(span), [device]) = (contents, &context.devices[..]) else { return None };
        let stage = context.stage(device);
        let gains = span.address().is_none() || stage.is_discrete() && !is_page_locked(context, span);
        // Filling waits for commands, which a callback must not.
        if !gains || callback::is_running() || flags & UNWRITABLE != 0 || !is_pipelined(span.len()) {
            return None;
        }
        let filling = Pipeline::new(stage, Direction::FromHost, span).ok()??;
        Some(Self { filling: Some(filling), ..Self::at(flags & !cl::CL_MEM_COPY_HOST_PTR, null_mut()) })
    }

    /// # Safety
    /// `mem` must have been made with these flags and this address, and the user must not have it yet.
    pub unsafe fn complete(self, mem: &Ref<Mem>) -> Result<()> {
        // SAFETY: the buffer is as long as the span, and no command uses it.
        self.filling.map_or(Ok(()), |pipeline| unsafe { pipeline.run(mem.raw()) })
    }
}
