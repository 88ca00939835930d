//! What shared virtual memory and unified shared memory have in common.

use super::prelude::*;
use crate::error::Error;
use crate::handle::{self, Flavor, Shared, UnifiedFree};
use crate::handle::{Keeps, View};
use crate::pointer::Span;
use crate::protocol::FreeForm;
use crate::range::{self, Layout};
use crate::transfer::transfer;
use smallvec::smallvec;
use std::sync::atomic::Ordering::SeqCst;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Api {
    Svm,
    Usm,
}

impl Api {
    pub fn of(usm: bool) -> Self {
        if usm { Self::Usm } else { Self::Svm }
    }

    /// Refuses a block that the other family of functions allocated.
    pub fn require_own(self, name: &'static str, block: &Shared) -> Result<()> {
        if (block.flavor == Flavor::Svm) != (self == Self::Svm) {
            refuse!(
                cl::CL_INVALID_VALUE,
                "{name} was not allocated as {}",
                if self == Self::Svm { "SVM" } else { "unified shared memory" }
            );
        }
        Ok(())
    }
}

/// Enters a block that the driver has just allocated.
///
/// # Safety
/// `address` must be `padding` bytes into a new allocation with `size` bytes there, in `context`, of this flavor and with these SVM flags.
pub unsafe fn enter(
    java: Java,
    context: &Ref<Context>,
    ((address, padding), size): ((Raw, usize), usize),
    (flavor, flags): (Flavor, u64),
) -> Result<Token> {
    let block = Shared {
        context: Parent::new(context),
        address: address as usize,
        size,
        flavor,
        free: Default::default(),
        keeper: Default::default(),
        mapped: Default::default(),
        padding,
        note: Default::default(),
    };
    // SAFETY: passed on to the caller.
    let block = unsafe { Ref::register(address, Ok(block)) }?;
    context.regions.insert(address as usize, size, block.token());
    sanitize::new_shared(java, &block, flags).inspect_err(|_| block.abandon()).map(|()| block.token())
}

/// The block's token dies now. Its memory goes when the commands that use it have ended.
#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_freeShared(
    env: EnvUnowned,
    _: JClass,
    form: jint,
    context: jlong,
    pointer: JObject,
    pointer_offset: jlong,
    pointer_extent: jlong,
) -> jint {
    let form = FreeForm::from_java(form);
    let (function, name, api) = match form {
        FreeForm::Svm => ("clSVMFree", "svm_pointer", Api::Svm),
        FreeForm::Usm => ("clMemFreeINTEL", "ptr", Api::Usm),
        FreeForm::UsmBlocking => ("clMemBlockingFreeINTEL", "ptr", Api::Usm),
    };
    guard(env, function, |java| {
        let context = Ref::<Context>::resolve("context", context)?;
        let pointer = Host::new(java, name, pointer.as_raw(), pointer_offset, pointer_extent);
        // Ochre waits for the commands that it knows to use the block. Only the driver can wait for others.
        let waits = form == FreeForm::UsmBlocking && context.has_indirect_access.load(SeqCst);
        let function = match form {
            FreeForm::Svm => None,
            _ if waits => Some(extension!(context, extensions::USM, clMemBlockingFreeINTEL: clMemBlockingFreeINTEL_t)?),
            _ => Some(extension!(context, extensions::USM, clMemFreeINTEL: clMemFreeINTEL_t)?),
        };
        if pointer.is_null() {
            return Ok(());
        }
        let block = check::shared_block(&context, pointer)?;
        api.require_own(name, &block)?;
        if let Some(function) = function {
            block.free.get_or_init(|| UnifiedFree { function, waits });
        }
        if form == FreeForm::UsmBlocking {
            context.pending.wait_until_unused(block.pinned());
        }
        handle::release(block.into_pinned()).map(drop)
    })
}

/// A buffer over part of a block, or null for device memory. `view` receives its view's number.
#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_sharedWindow(
    env: EnvUnowned,
    _: JClass,
    token: jlong,
    offset: jlong,
    length: jint,
    view: JLongArray,
) -> jobject {
    guard_quiet(env, "getByteBuffer", |java| {
        let block = Ref::<Shared>::find(token).ok_or(Error::IllegalArgument("The memory was freed"))?;
        let range = range::within(offset, 0, length as usize, block.size)
            .ok_or(Error::IllegalArgument("The range reaches outside the memory"))?;
        if block.flavor == Flavor::DeviceOnly {
            return Ok(null_mut());
        }
        // SAFETY: the range lies within the block. In host memory, the view keeps the block valid;
        // elsewhere the safety promise ends when the block is freed.
        let buffer = unsafe { java.new_direct_buffer((block.address + range.start) as Raw, length) }?;
        if block.context.is_on_host() {
            java.store_longs(&view, &[View(block.keeper.clone()).into_java()]);
        }
        Ok(buffer)
    })
}

/// The two sides of a copy, each of `size` bytes.
pub fn copy_sides<'a>(
    context: &Ref<Context>,
    to: Host<'a>,
    from: Host<'a>,
    size: jlong,
) -> Result<(Span<'a>, Span<'a>)> {
    let size = check::size("size", size)?;
    let side = |host: Host<'a>, direction| {
        let span = host.device_span(direction, 0, size, "the copy")?;
        span.block().map_or(Ok(()), |block| block.require_context(host.name, context, "command_queue")).map(|()| span)
    };
    let (to, from) = (side(to, Direction::ToHost)?, side(from, Direction::FromHost)?);
    if let (Some(to), Some(from)) = (to.address().map(|to| to as usize), from.address().map(|from| from as usize))
        && range::overlap(&(to..to + size), &(from..from + size))
    {
        refuse!(
            cl::CL_MEM_COPY_OVERLAP,
            "dst_ptr and src_ptr are {} bytes apart, so {size} bytes overlap",
            to.abs_diff(from)
        );
    }
    Ok((to, from))
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_enqueueCopyShared(
    env: EnvUnowned,
    _: JClass,
    usm: jboolean,
    queue: jlong,
    blocking: jboolean,
    to: JObject,
    to_offset: jlong,
    to_extent: jlong,
    from: JObject,
    from_offset: jlong,
    from_extent: jlong,
    size: jlong,
    wait_count: jint,
    wait_list: JLongArray,
    wants_event: jboolean,
) -> jlong {
    command(
        env,
        if usm { "clEnqueueMemcpyINTEL" } else { "clEnqueueSVMMemcpy" },
        queue,
        Tail { wait_count, wait_list: &wait_list, wants_event },
        |command| {
            let (java, context) = (command.java, &command.queue.context);
            let copy = match Api::of(usm) {
                Api::Usm => Some(
                    extension!(command.queue.device, extensions::USM, clEnqueueMemcpyINTEL: clEnqueueMemcpyINTEL_t)?,
                ),
                Api::Svm => check::svm_on(&command.queue.device).map(|()| None)?,
            };
            let (to, from) = copy_sides(
                context,
                Host::new(java, "dst_ptr", to.as_raw(), to_offset, to_extent),
                Host::new(java, "src_ptr", from.as_raw(), from_offset, from_extent),
                size,
            )?;
            let (layout, mut keeps) = (Layout::linear(from.len()), Keeps::new());
            // SAFETY: both addresses have that many bytes until the command has ended.
            let enqueue = |at: At, to: Raw, from: Raw| unsafe {
                match copy {
                    Some(copy) => enqueue!(at, copy => (at.blocks.into(), to, from, layout.extent())),
                    None => enqueue!(at, clEnqueueSVMMemcpy(at.blocks.into(), to, from, layout.extent())),
                }
            };
            command.plan(|plan| {
                let [to, from] =
                    [&to, &from].map(|side| Region::of_shared(&command.queue, side.address()?, side.len()));
                if to.is_some() {
                    plan.reads(from)
                } else {
                    plan.reads_back(from)
                }
                plan.writes(to);
            });
            let (source, _) = from.lend(context, Direction::FromHost, &layout, &mut keeps)?;
            if blocking {
                return transfer(command, Direction::ToHost, true, &to, &layout, |at, target, _| {
                    enqueue(at, target, source)
                });
            }
            let (target, _) = to.lend(context, Direction::ToHost, &layout, &mut keeps)?;
            command.submit_keeping(keeps, |at| enqueue(at, target, source))
        },
    )
}

/// A checked fill of shared memory.
pub struct Fill {
    pub address: Raw,
    pub size: usize,
    pub pattern: smallvec::SmallVec<[u64; 16]>,
    pub pattern_size: usize,
}

impl Fill {
    pub fn new(
        context: &Ref<Context>,
        (target, size): (Host, jlong),
        (pattern, pattern_size): (Host, jlong),
    ) -> Result<(Self, Keeps)> {
        let size = check::size("size", size)?;
        let (address, keep) = check::shared_memory(context, target, Direction::ToHost, size)?;
        let (pattern, pattern_size) =
            check::pattern(pattern, pattern_size, [("the address", address as usize), ("size", size)])?;
        Ok((Self { address, size, pattern, pattern_size }, smallvec![keep]))
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_enqueueFillShared(
    env: EnvUnowned,
    _: JClass,
    usm: jboolean,
    queue: jlong,
    target: JObject,
    target_offset: jlong,
    target_extent: jlong,
    pattern: JObject,
    pattern_offset: jlong,
    pattern_extent: jlong,
    pattern_size: jlong,
    size: jlong,
    wait_count: jint,
    wait_list: JLongArray,
    wants_event: jboolean,
) -> jlong {
    command(
        env,
        if usm { "clEnqueueMemFillINTEL" } else { "clEnqueueSVMMemFill" },
        queue,
        Tail { wait_count, wait_list: &wait_list, wants_event },
        |command| {
            let java = command.java;
            let fill_usm = match Api::of(usm) {
                Api::Usm => Some(
                    extension!(command.queue.device, extensions::USM, clEnqueueMemFillINTEL: clEnqueueMemFillINTEL_t)?,
                ),
                Api::Svm => check::svm_on(&command.queue.device).map(|()| None)?,
            };
            let target =
                Host::new(java, if usm { "dst_ptr" } else { "svm_ptr" }, target.as_raw(), target_offset, target_extent);
            let (fill, keeps) = Fill::new(
                &command.queue.context,
                (target, size),
                (Host::new(java, "pattern", pattern.as_raw(), pattern_offset, pattern_extent), pattern_size),
            )?;
            command.plan(|plan| plan.writes(Region::of_shared(&command.queue, fill.address, fill.size)));
            // SAFETY: the range is kept until the command has ended, and the driver copies the pattern during the call.
            command.submit_keeping(keeps, |at| unsafe {
            match fill_usm {
                Some(fill_usm) => enqueue!(at, fill_usm => (fill.address, fill.pattern.as_ptr().cast(), fill.pattern_size, fill.size)),
                None => enqueue!(at, clEnqueueSVMMemFill(fill.address, fill.pattern.as_ptr().cast(), fill.pattern_size, fill.size)),
            }
        })
        },
    )
}
