//! Picks the way that a transfer takes. No way calls the driver while an array is pinned.

use super::large::Job;
use super::staging::{self, Lease, Staging};
use super::{Direction, Host, Keep, Keeps, Span};
use crate::command::{At, Command};
use crate::driver::{Raw, cl};
use crate::error::{Error, Result};
use crate::handle::{Context, Mem, Ref, Token};
use crate::range::Layout;
use crate::trace::Work;
use std::mem::MaybeUninit;

/// Up to here, an array is staged on the stack.
const MAX_ON_STACK: usize = 16 << 10;
/// From here, a GPU is read more quickly into page-locked memory. Small writes go with their command.
const MIN_LOCKED_READ: usize = 2 << 10;
/// From here, a mapping's extra commands cost less than a second copy.
const MIN_MAPPED: usize = 256 << 10;
/// From here, a pipeline's extra commands pay.
const MIN_PIPELINED: usize = 2 << 20;

fn is_pipelined(length: usize) -> bool {
    length >= if staging::is_forced() { 1 } else { MIN_PIPELINED }
}

impl<'a> Host<'a> {
    /// JOCL's rule for reads and writes, which comes before the checks of their ranges.
    #[inline]
    pub fn require_fit_for(&self, blocking: bool) -> Result<()> {
        if !blocking && self.is_null() {
            return Err(Error::NullPointer("A non-blocking transfer needs a pointer, not null"));
        }
        if !blocking && self.is_on_heap() {
            return Err(Error::IllegalArgument("A non-blocking transfer needs a pointer to a direct buffer"));
        }
        Ok(())
    }

    /// The memory that a transfer with this layout touches.
    #[inline]
    pub fn for_transfer(&self, direction: Direction, layout: &Layout) -> Result<Span<'a>> {
        let purpose = if direction == Direction::ToHost { "the read" } else { "the write" };
        self.span_at(direction, layout.start(), layout.extent(), purpose)
    }
}

impl Span<'_> {
    /// An address at which a command may use the span's rows until it ends, and their layout there.
    #[inline]
    pub fn lend(
        &self,
        context: &Context,
        direction: Direction,
        layout: &Layout,
        keeps: &mut Keeps,
    ) -> Result<(Raw, Layout)> {
        if let Some(address) = self.address() {
            keeps.push(self.keep()?);
            // A view of a GPU's mapping or block does not keep that memory by itself.
            keeps.extend(context.regions.owner_of(address).map(Keep::Object));
            return Ok((address, *layout));
        }
        if direction == Direction::ToHost {
            refuse!(
                cl::CL_INVALID_VALUE,
                "a non-blocking command cannot store into memory that may move or be closed; block, or use a direct buffer"
            );
        }
        let mut bytes = staging::reserve(layout.packed_size())?;
        let address = bytes.as_mut_ptr();
        // SAFETY: `bytes` has room for the rows.
        unsafe { self.copy_rows(direction, layout, address) }?;
        keeps.push(Keep::Bytes(bytes));
        Ok((address.cast(), layout.packed()))
    }
}

/// Makes a transfer with a single command. `enqueue` is given an address, which stays valid for as
/// long as the command needs it, and the layout of the rows that start there.
#[inline]
pub fn transfer(
    command: &Command,
    direction: Direction,
    blocking: bool,
    span: &Span,
    layout: &Layout,
    enqueue: impl FnOnce(At, Raw, &Layout) -> Result<()>,
) -> Result<Token> {
    command.work.set(Work::Bytes(layout.packed_size()));
    if !blocking {
        let mut keeps = Keeps::new();
        let (address, layout) = span.lend(&command.queue.context, direction, layout, &mut keeps)?;
        return command.submit_keeping(keeps, |at| enqueue(at, address, &layout));
    }
    match span.address() {
        Some(address) => command.submit_blocking(|at| enqueue(at, address, layout)),
        None => transfer_copy(command, direction, span, layout, enqueue),
    }
}

/// A blocking transfer through a packed copy. It is not inlined, because of its large stack frame.
#[inline(never)]
fn transfer_copy(
    command: &Command,
    direction: Direction,
    span: &Span,
    layout: &Layout,
    enqueue: impl FnOnce(At, Raw, &Layout) -> Result<()>,
) -> Result<Token> {
    let (context, device, size) = (&command.queue.context, &command.queue.device, layout.packed_size());
    let span = span.clone().bulk(staging::is_discrete(device));
    let wants_locked = staging::is_discrete(device) && direction == Direction::ToHost && size >= MIN_LOCKED_READ;
    let mut on_stack = MaybeUninit::<[u128; MAX_ON_STACK / 16]>::uninit();
    let mut lease;
    let staged: *mut u8 = if size <= MAX_ON_STACK && !wants_locked {
        on_stack.as_mut_ptr().cast()
    } else {
        lease = Staging::lease(context, device, size).map_or_else(|| Lease::temporary(size), Ok)?;
        lease.address()
    };
    if direction == Direction::FromHost {
        // SAFETY: `staged` has room for the rows.
        unsafe { span.copy_rows(direction, layout, staged) }?;
    }
    let event = command.run_blocking(|at| enqueue(at, staged.cast(), &layout.packed()))?;
    if direction == Direction::ToHost {
        // SAFETY: the command has filled `staged` with the rows.
        unsafe { span.copy_rows(direction, layout, staged) }?;
    }
    command.hand_over(event)
}

/// # Safety
/// The range must lie within the valid `buffer`, and `address` must have `length` bytes until the command ends.
pub(super) unsafe fn enqueue_linear(
    at: At,
    direction: Direction,
    buffer: Raw,
    blocking: bool,
    offset: usize,
    length: usize,
    address: Raw,
) -> Result<()> {
    // SAFETY: passed on to the caller.
    unsafe {
        match direction {
            Direction::ToHost => enqueue!(at, clEnqueueReadBuffer(buffer, blocking.into(), offset, length, address)),
            Direction::FromHost => enqueue!(at, clEnqueueWriteBuffer(buffer, blocking.into(), offset, length, address)),
        }
    }
}

/// Whether the driver can already move the memory at full speed.
fn is_page_locked(context: &Context, span: &Span) -> bool {
    span.block().is_some() || span.address().is_some_and(|address| context.regions.owner_of(address).is_some())
}

/// Reads or writes the range of `buffer` at `offset`, which the caller has checked.
#[inline]
pub fn transfer_buffer(
    command: &Command,
    direction: Direction,
    blocking: bool,
    buffer: &Ref<Mem>,
    offset: usize,
    span: &Span,
) -> Result<Token> {
    let (device, length) = (&command.queue.device, span.len());
    if blocking && !command.is_observed() {
        let job = Job { direction, buffer: buffer.raw(), offset, span };
        let done = if staging::is_discrete(device) {
            is_pipelined(length)
                && !is_page_locked(&command.queue.context, span)
                && command.explained(job.pipelined(command))?
        } else {
            length >= MIN_MAPPED && span.address().is_none() && command.explained(job.mapped(command))?
        };
        if done {
            return Ok(0);
        }
    }
    transfer(command, direction, blocking, span, &Layout::linear(length), |at, address, _| {
        // SAFETY: the range was checked, and `transfer` vouches for the address.
        unsafe { enqueue_linear(at, direction, buffer.raw(), blocking, offset, length, address) }
    })
}

/// Whether a `CL_MEM_COPY_HOST_PTR` buffer is better made empty and then filled by [`fill_new_buffer`].
pub fn wants_own_fill(context: &Context, flags: u64, span: &Span) -> bool {
    let unwritable = cl::CL_MEM_HOST_READ_ONLY | cl::CL_MEM_HOST_NO_ACCESS | cl::CL_MEM_IMMUTABLE_EXT;
    let [device] = &context.devices[..] else { return false };
    let gains = span.address().is_none()
        || staging::is_discrete(device) && staging::budget() > 0 && !is_page_locked(context, span);
    gains && flags & unwritable == 0 && is_pipelined(span.len())
}

/// Fills a buffer that no command uses yet, and that is as long as `span`.
pub fn fill_new_buffer(buffer: &Ref<Mem>, span: &Span) -> Result<()> {
    let (context, device) = (&buffer.context, &buffer.context.devices[0]);
    let at = At::bare(context.staging.queue(context, device)?);
    let job = Job { direction: Direction::FromHost, buffer: buffer.raw(), offset: 0, span };
    if !staging::is_discrete(device) {
        return job.through_mapping(at);
    }
    match (job.lease(context, device)?, span.address()) {
        (Some(lease), _) => job.pipeline(at, lease),
        // SAFETY: the write blocks, and covers the buffer exactly.
        (None, Some(address)) => unsafe { enqueue_linear(at, job.direction, job.buffer, true, 0, span.len(), address) },
        (None, None) => unreachable!("memory without an address always gets a lease"),
    }
}
