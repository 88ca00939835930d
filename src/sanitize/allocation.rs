//! Gives new memory its guards and its pattern.

use super::area::{Area, Part};
use super::contents::{BLANK, Contents};
use super::finding::{Stack, notice};
use super::ledger::Ledger;
use super::memory::works_in_place;
use super::mode::{is_on, wants_guards};
use crate::bridge::Java;
use crate::callback;
use crate::driver::{OwnedBuffer, Raw, Version, cl, svm};
use crate::error::Result;
use crate::handle::{Context, Flavor, Mem, Ref, Shape, Shared, Token};
use crate::host::{Housing, Reservation, ZONE};
use std::ptr::null_mut;
use std::sync::atomic::Ordering::SeqCst;

/// Fewer bytes may hold the pattern by chance.
const LEAST_BLANK: usize = 4;

/// Fills came with OpenCL 1.2, and a callback must not wait for one.
fn may_run_commands(context: &Context) -> bool {
    context.platform().version >= Version::V1_2 && !callback::is_running()
}

fn guard_pages(java: Java, size: usize) -> Result<Option<Housing>> {
    match Reservation::new(size) {
        Ok(reservation) => Ok(Some(Housing::Guarded(reservation))),
        Err(reason) => {
            let text = format!(
                "some memory has no guard pages, because {reason}. It has guard zones of {} KiB, which find only stray writes",
                ZONE >> 10
            );
            notice(java, &text).map(|()| None)
        }
    }
}

/// Memory with guards for an object of `size` bytes, if the checks want that.
pub fn housing(java: Java, context: &Context, size: usize) -> Result<Option<Housing>> {
    if !wants_guards() {
        return Ok(None);
    }
    let guarded = if works_in_place(context) { guard_pages(java, size)? } else { None };
    guarded.map_or_else(|| Housing::zoned(size), Ok).map(Some)
}

/// Replaces the new buffer `made` with a sub-buffer in the middle of a larger one, and gives both. If that cannot be
/// done, `made` stays.
///
/// # Safety
/// `made` must be a new buffer of `size` bytes with the driver's `flags`, whose reference the caller owns. With
/// `CL_MEM_USE_HOST_PTR`, `housing` must be its memory if Ochre owns that.
pub unsafe fn pad(
    java: Java,
    context: &Ref<Context>,
    (made, flags, size): (Raw, u64, usize),
    housing: Option<&Housing>,
) -> (Raw, Option<OwnedBuffer>) {
    let zone_start = match housing {
        _ if !wants_guards() || works_in_place(context) || flags & cl::CL_MEM_IMMUTABLE_EXT != 0 => {
            return (made, None);
        }
        Some(zoned @ Housing::Zoned(_)) => zoned.address().wrapping_sub(ZONE),
        None if flags & cl::CL_MEM_USE_HOST_PTR == 0 => null_mut(),
        _ => return (made, None),
    };
    // SAFETY: the context is pinned, `zone_start` is NULL or has room for the zones, and the region lies between them.
    let padded = || unsafe {
        let whole =
            OwnedBuffer::over(context.raw(), flags & !cl::CL_MEM_COPY_HOST_PTR, size + 2 * ZONE, zone_start.cast())?;
        if flags & cl::CL_MEM_COPY_HOST_PTR != 0 {
            let ledger = Ledger::of(context);
            let side = ledger.side(context, &context.devices[0]);
            side.run(|at| enqueue!(at, clEnqueueCopyBuffer(made, whole.raw(), 0, ZONE, size)))?;
        }
        let region = [ZONE, size];
        let middle =
            create!(clCreateSubBuffer(whole.raw(), 0, cl::CL_BUFFER_CREATE_TYPE_REGION, region.as_ptr().cast()))?;
        let _ = call!(clReleaseMemObject(made));
        Result::Ok((middle, Some(whole)))
    };
    may_run_commands(context).then(padded).and_then(Result::ok).unwrap_or_else(|| {
        let _ = notice(java, "some buffers have no guard zones: there was no room, a callback made them, or the driver is older than OpenCL 1.2");
        (made, None)
    })
}

/// Replaces the new SVM block at `address` with one between guard zones, where there is room. Gives the block's
/// address, and the size of each zone.
///
/// # Safety
/// The block must have been allocated in `context` with these arguments, and must not be in use.
pub unsafe fn pad_block(
    context: &Ref<Context>,
    address: Raw,
    (flags, size, alignment): (u64, usize, usize),
) -> (Raw, usize) {
    if !wants_guards() || alignment > ZONE {
        return (address, 0);
    }
    // SAFETY: passed on to the caller.
    unsafe {
        match svm::allocate(context.raw(), flags, size + 2 * ZONE, alignment) {
            Ok(whole) if !whole.is_null() => {
                let _ = svm::free(context.platform().defects, context.raw(), address);
                (whole.wrapping_byte_add(ZONE), ZONE)
            }
            _ => (address, 0),
        }
    }
}

/// A fill that fails leaves the memory unchecked; the program's own commands will meet the cause.
fn prepare(context: &Ref<Context>, owner: Token, area: &Area, is_blank: bool) {
    let ledger = Ledger::of(context);
    let Some(contents) = Contents::of(owner, ledger.side(context, &context.devices[0])) else { return };
    if !works_in_place(context) && !may_run_commands(context) {
        return;
    }
    // A callback renews memory without waiting for another thread's examination, which needs the zones as they are.
    if !area.has_unexamined_launches() {
        let is_fenced = contents.zones().into_iter().all(|zone| contents.fill(zone, area.pattern).is_ok());
        area.is_fenced.store(is_fenced, SeqCst);
    }
    let is_blank = is_blank && contents.fill(0..contents.memory.size as isize, BLANK).is_ok();
    area.is_blank.store(is_blank && contents.memory.size >= LEAST_BLANK, SeqCst);
}

/// `is_blank` says that the program gave it no contents.
pub fn new_memory(java: Java, mem: &Ref<Mem>, is_blank: bool) -> Result<()> {
    if !is_on() {
        return Ok(());
    }
    let area = Area::of(&mem.note);
    *area.made.lock() = Some(Stack::here(java)?);
    match (mem.shape, &mem.parent) {
        (Shape::Buffer, None) => {
            area.has_alias.store(mem.backing.as_ref().is_some_and(|backing| backing.housing().is_none()), SeqCst);
            area.is_host_allocated.store(mem.flags & cl::CL_MEM_ALLOC_HOST_PTR != 0, SeqCst);
            prepare(&mem.context, mem.token(), &area, is_blank);
        }
        (Shape::Image(_), Some(parent)) => {
            Part::of_mem(parent).iter().for_each(|part| part.area.has_alias.store(true, SeqCst))
        }
        _ => {}
    }
    Ok(())
}

/// `flags` are those of SVM.
pub fn new_shared(java: Java, block: &Ref<Shared>, flags: u64) -> Result<()> {
    if is_on() {
        let area = Area::of(&block.note);
        *area.made.lock() = Some(Stack::here(java)?);
        let is_coarse = block.flavor == Flavor::Svm && flags & cl::CL_MEM_SVM_FINE_GRAIN_BUFFER == 0;
        area.is_fine_grained.store(!is_coarse, SeqCst);
        area.has_atomics.store(flags & cl::CL_MEM_SVM_ATOMICS != 0, SeqCst);
        prepare(&block.context, block.token(), &area, true);
    }
    Ok(())
}

/// Makes a buffer that no command uses count as new.
pub fn renew(java: Java, buffer: &Ref<Mem>) -> Result<()> {
    // Its last commands have ended, but held ones are judged by what it holds now.
    Ledger::of(&buffer.context).settle(java, &buffer.context, true)?;
    Area::of(&buffer.note).renew_id();
    new_memory(java, buffer, true)
}
