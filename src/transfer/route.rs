//! Picks the way that a transfer takes.
//!
//! Each way puts exactly one command into the user's queue, with the user's wait list, and none calls
//! the driver while an array is pinned.

use super::pipeline::Pipeline;
use crate::command::Command;
use crate::driver::{At, Direction, Raw, cl};
use crate::error::{Error, Result};
use crate::handle::{Context, Keep, Keeps, Mem, Reach, Ref, Token};
use crate::host::{self, Bytes, Pages, Retake, staging};
use crate::pointer::{Host, Span};
use crate::range::Layout;
use crate::trace::Work;
use std::mem::MaybeUninit;

/// Up to here, an array is staged on the stack.
const MAX_ON_STACK: usize = 16 << 10;
/// From here, a GPU is read more quickly into page-locked memory. Small writes go with their command.
const MIN_LOCKED_READ: usize = 2 << 10;
/// From here, a pipeline's extra commands pay.
const MIN_PIPELINED: usize = 2 << 20;

pub(super) fn is_pipelined(length: usize) -> bool {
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
        let copy = Pages::for_copy(layout.packed_size())?;
        let address = copy.address();
        // SAFETY: `copy` has room for the rows.
        unsafe { self.copy_rows(direction, layout, address) }?;
        keeps.push(Keep::Pages(copy));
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
    if let Some(address) = span.address() {
        return command.submit_blocking(|at| enqueue(at, address, layout));
    }
    // The write may come after a map that has yet to fill its array.
    if direction == Direction::FromHost
        && host::has_unfinished_maps()
        && let Some((address, _mapping)) = host::awaited_copy_of(command.java, span)
    {
        return command.submit_blocking(|at| enqueue(at, address, layout));
    }
    transfer_copy(command, direction, span, layout, enqueue)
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
    let (stage, size) = (command.queue.stage(), layout.packed_size());
    let span = Bytes::clone(span).bulk(stage.is_discrete());
    let wants_locked = stage.is_discrete() && direction == Direction::ToHost && size >= MIN_LOCKED_READ;
    let mut on_stack = MaybeUninit::<[u128; MAX_ON_STACK / 16]>::uninit();
    let area;
    let staged: *mut u8 = if size <= MAX_ON_STACK && !wants_locked {
        on_stack.as_mut_ptr().cast()
    } else {
        area = stage.area(size)?;
        area.address()
    };
    let (context, mut retake) = (&command.queue.context, None);
    if direction == Direction::FromHost {
        // SAFETY: `staged` has room for the rows, and outlives `retake`.
        unsafe {
            if context.has_open_gates() {
                retake = Retake::new(context.raw(), &span, layout, staged)?;
            }
            if retake.is_none() {
                span.copy_rows(direction, layout, staged)?;
            }
        }
    }
    let event = command.run_blocking(|at| enqueue(at, staged.cast(), &layout.packed()))?;
    drop(retake);
    if direction == Direction::ToHost {
        // SAFETY: the command has filled `staged` with the rows.
        unsafe { span.copy_rows(direction, layout, staged) }?;
    }
    command.hand_over(event)
}

/// Whether the driver can already move the memory at full speed.
pub(super) fn is_page_locked(context: &Context, span: &Span) -> bool {
    span.block().is_some() || span.address().is_some_and(|address| context.regions.owner_of(address).is_some())
}

/// The command that takes a transfer's place in a [`detour`].
pub struct StandIn<'a> {
    /// That of the transfer, which its event reports.
    pub command_type: u32,
    /// Enqueues a copy between the user's object and the given buffer, which has room for the packed rows.
    pub copy: &'a dyn Fn(At, Raw) -> Result<()>,
}

/// Whether a blocking transfer gains by a detour through a scratch buffer, and no program could tell.
fn may_detour(command: &Command, direction: Direction, buffer: &Mem, span: &Span) -> bool {
    let (queue, context) = (&command.queue, &command.queue.context);
    // An event's times would be a copy's. A buffer over the user's memory may be the very memory of the transfer.
    if !is_pipelined(span.len()) || !queue.stage().is_discrete() || command.is_measured() || buffer.uses_host_ptr() {
        return false;
    }
    if span.address().is_none() {
        // An array is taken before the command's turn, by which a map or the thread that holds it up may fill it.
        return direction == Direction::ToHost || !context.has_open_gates() && !host::has_unfinished_maps();
    }
    // Memory with an address is touched before or after the command's turn, so no other command, and no
    // thread that holds one up, may be about to touch it.
    context.pending.let_go(&queue.pending, Reach::Nearby);
    !is_page_locked(context, span) && !context.pending.may_use_host_memory() && !context.has_open_gates()
}

/// Pipelines between the host and a scratch buffer, on a queue of Ochre's own. The user's queue gets one copy
/// between that and the user's object. `None` if nothing was enqueued there, so that the plain way is still open.
#[inline(never)]
fn detour(command: &Command, direction: Direction, span: &Span, stand_in: &StandIn) -> Result<Option<Token>> {
    let (stage, length) = (command.queue.stage(), span.len());
    let Some(scratch) = stage.scratch(length) else { return Ok(None) };
    let Ok(Some(pipeline)) = Pipeline::new(stage, direction, span) else { return Ok(None) };
    let reading = match direction {
        Direction::ToHost => Some(pipeline),
        // SAFETY: the lease makes the scratch buffer ours alone, and it has `length` bytes.
        Direction::FromHost => match unsafe { pipeline.run(scratch.raw()) } {
            Ok(()) => None,
            Err(Error::Driver { .. }) => return Ok(None),
            Err(error) => return Err(error),
        },
    };
    let Ok(copied) = command.run_with_event(|at| (stand_in.copy)(at, scratch.raw())) else { return Ok(None) };
    if let Err(error) = command.wait(&copied) {
        scratch.forfeit();
        return Err(error);
    }
    // SAFETY: as above, now that the copy has ended.
    reading.map_or(Ok(()), |pipeline| unsafe { pipeline.run(scratch.raw()) })?;
    command.stands_in_for.set(Some(stand_in.command_type));
    command.hand_over(Some(copied)).map(Some)
}

/// Makes a blocking transfer of a rectangle or an image by a [`detour`], if that can be done unseen.
pub fn try_detour_of_box(
    command: &Command,
    direction: Direction,
    mem: &Mem,
    (span, layout): (&Span, &Layout),
    stand_in: &StandIn,
) -> Result<Option<Token>> {
    // The pipeline moves one run of bytes. Several drivers mishandle a sub-buffer in such a copy.
    let is_plain = layout.extent() == layout.packed_size() && mem.parent.is_none();
    if is_plain && may_detour(command, direction, mem, span) {
        detour(command, direction, span, stand_in)
    } else {
        Ok(None)
    }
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
    let copy = |at: At, scratch| {
        let ((from, from_offset), (to, to_offset)) = direction.order((scratch, 0), (buffer.raw(), offset));
        // SAFETY: both ranges lie within their buffers.
        unsafe { enqueue!(at, clEnqueueCopyBuffer(from, to, from_offset, to_offset, span.len())) }
    };
    let command_type =
        if direction == Direction::ToHost { cl::CL_COMMAND_READ_BUFFER } else { cl::CL_COMMAND_WRITE_BUFFER };
    if blocking
        && may_detour(command, direction, buffer, span)
        && let Some(event) = detour(command, direction, span, &StandIn { command_type, copy: &copy })?
    {
        return Ok(event);
    }
    transfer(command, direction, blocking, span, &Layout::linear(span.len()), |at, address, _| {
        // SAFETY: the range was checked, and `transfer` vouches for the address.
        unsafe { at.transfer(direction, buffer.raw(), offset, span.len(), address) }
    })
}
