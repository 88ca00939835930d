//! Shared virtual memory.

use super::prelude::*;
use super::shared::{self, Api};
use crate::callback::{Registration, entry};
use crate::handle::{Flavor, Shared};
use crate::handle::{Keep, Keeps};
use smallvec::smallvec;
use std::collections::HashSet;

/// What JOCL throws for a failed allocation.
const ALLOCATION_FAILED: i32 = -1;

/// `None` for host memory that is shared system-wide.
fn block_of(keep: &Keep) -> Option<Ref<Shared>> {
    if let Keep::Object(block) = keep { Ref::cast(block.clone()) } else { None }
}

fn allocate(java: Java, context: Token, flags: u64, size: jlong, alignment: jint) -> Result<Token> {
    let context = Ref::<Context>::resolve("context", context)?;
    check::svm_in(&context)?;
    let (size, alignment) = (check::size("size", size)?, check::count("alignment", alignment)?);
    if size == 0 || alignment != 0 && !alignment.is_power_of_two() {
        refuse!(ALLOCATION_FAILED, "size ({size}) must be positive, and alignment ({alignment}) 0 or a power of two");
    }
    // SAFETY: the context is pinned.
    let address = unsafe { crate::driver::svm::allocate(context.raw(), flags, size, alignment) }?;
    if address.is_null() {
        let context = context.token();
        refuse!(ALLOCATION_FAILED, "{}", diagnose::svm_allocation(context, flags, size, alignment));
    }
    // SAFETY: the block is new, and has `size` bytes.
    unsafe {
        let placed = sanitize::pad_block(&context, address, (flags, size, alignment));
        shared::enter(java, &context, (placed, size), (Flavor::Svm, flags))
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_svmAlloc(
    env: EnvUnowned,
    _: JClass,
    context: jlong,
    flags: jlong,
    size: jlong,
    alignment: jint,
) -> jlong {
    guard_quiet(env, "clSVMAlloc", |java| {
        allocate(java, context, flags as u64, size, alignment).map_err(|error| error.with_status(ALLOCATION_FAILED))
    })
}

/// Runs `body` on each of the first `count` pointers, given as objects and as pairs of an offset and an extent.
fn for_each_pointer<'a, T>(
    java: Java<'a>,
    count: jint,
    (bases, shapes): (&JObjectArray<'a>, &JLongArray<'a>),
    mut body: impl FnMut(usize, Host<'a>) -> Result<T>,
) -> Result<Vec<T>> {
    let count = check::count("num_svm_pointers", count)?;
    java.require_length("svm_pointers", bases, java.object_count(bases), count)?;
    let shapes = java.longs("svm_pointers", shapes, 2 * count)?;
    let each = |index| {
        java.with_element(bases, index, |base| {
            body(index, Host::new(java, "an element of svm_pointers", base, shapes[2 * index], shapes[2 * index + 1]))
        })
    };
    (0..count).map(each).collect()
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_enqueueSvmFree(
    env: EnvUnowned,
    _: JClass,
    queue: jlong,
    count: jint,
    bases: JObjectArray,
    shapes: JLongArray,
    upcall: JObject,
    wait_count: jint,
    wait_list: JLongArray,
    wants_event: jboolean,
) -> jlong {
    command(env, "clEnqueueSVMFree", queue, Tail { wait_count, wait_list: &wait_list, wants_event }, |command| {
        check::svm_on(&command.queue.device)?;
        let (context, frees) = (&command.queue.context, upcall.is_null());
        let locate = |_, host: Host| {
            if host.is_null() {
                return Ok(None);
            }
            if !frees {
                // The user's function does the freeing, so it may also be given system memory.
                return check::shared_memory(context, host, Direction::FromHost, 0).map(Some);
            }
            let block = check::shared_block(context, host)?;
            Api::Svm.require_own(host.name, &block)?;
            Ok(Some((block.raw(), Keep::Object(block.into_pinned()))))
        };
        let (mut addresses, mut keeps): (Vec<_>, Keeps) =
            for_each_pointer(command.java, count, (&bases, &shapes), locate)?.into_iter().flatten().unzip();
        if frees && addresses.iter().collect::<HashSet<_>>().len() < addresses.len() {
            refuse!(cl::CL_INVALID_VALUE, "svm_pointers has one block twice");
        }
        let mut freed: Vec<_> = keeps.iter().filter(|_| frees).filter_map(block_of).collect();
        if context.has_open_gates() {
            // The program can know that the command has yet to run, and go on using the blocks.
            keeps.extend(freed.drain(..).map(|block| Keep::Freed(block.into_pinned())));
        }
        let callback = Registration::new(command.java, &upcall, || command.queue.pinned().about_live())?;
        let data = callback.as_ref().map_or(null_mut(), Registration::user_data);
        keeps.extend(callback.map(Keep::Callback));
        if !frees {
            command.plan(sanitize::Plan::signals);
        }
        let list = if addresses.is_empty() { null_mut() } else { addresses.as_mut_ptr() };
        // Given a function, the driver frees nothing. Ochre does, once no command or view needs the block.
        // SAFETY: the list has that many addresses, which are kept, and `entry::svm_free` takes any user data.
        let event = command.submit_keeping(keeps, |at| unsafe {
            enqueue!(at, clEnqueueSVMFree(addresses.len() as u32, list.cast(), Some(entry::svm_free), data))
        })?;
        freed.iter().for_each(Ref::abandon);
        Ok(event)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_enqueueSvmMap(
    env: EnvUnowned,
    _: JClass,
    queue: jlong,
    blocking: jboolean,
    flags: jlong,
    pointer: JObject,
    pointer_offset: jlong,
    pointer_extent: jlong,
    size: jlong,
    wait_count: jint,
    wait_list: JLongArray,
    wants_event: jboolean,
) -> jlong {
    command(env, "clEnqueueSVMMap", queue, Tail { wait_count, wait_list: &wait_list, wants_event }, |command| {
        check::svm_on(&command.queue.device)?;
        let (java, size) = (command.java, check::size("size", size)?);
        let writes = check::map_access(None, flags as u64)?;
        let (address, keep) = check::shared_memory(
            &command.queue.context,
            Host::new(java, "svm_ptr", pointer.as_raw(), pointer_offset, pointer_extent),
            Direction::FromHost,
            size,
        )?;
        if size == 0 {
            refuse!(cl::CL_INVALID_VALUE, "size is 0");
        }
        command.plan(|plan| {
            plan.maps(Region::of_shared(&command.queue, address, size), writes);
            plan.mapped_at(address);
        });
        // SAFETY: the range is shared memory, kept until the command has ended.
        let enqueue = |at: At| unsafe { enqueue!(at, clEnqueueSVMMap(at.blocks.into(), flags as u64, address, size)) };
        let block = block_of(&keep).filter(|_| command.queue.device.platform.has(Defect::CrashesOnUnmappedSvm));
        let event =
            if blocking { command.submit_blocking(enqueue) } else { command.submit_keeping(smallvec![keep], enqueue) }?;
        block.inspect(|block| block.mapped.lock().push(address as usize));
        Ok(event)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_enqueueSvmUnmap(
    env: EnvUnowned,
    _: JClass,
    queue: jlong,
    pointer: JObject,
    pointer_offset: jlong,
    pointer_extent: jlong,
    wait_count: jint,
    wait_list: JLongArray,
    wants_event: jboolean,
) -> jlong {
    command(env, "clEnqueueSVMUnmap", queue, Tail { wait_count, wait_list: &wait_list, wants_event }, |command| {
        check::svm_on(&command.queue.device)?;
        let java = command.java;
        let (address, keep) = check::shared_memory(
            &command.queue.context,
            Host::new(java, "svm_ptr", pointer.as_raw(), pointer_offset, pointer_extent),
            Direction::FromHost,
            1,
        )?;
        let block = block_of(&keep).filter(|_| command.queue.device.platform.has(Defect::CrashesOnUnmappedSvm));
        if let Some(block) = &block {
            let mut mapped = block.mapped.lock();
            let Some(index) = mapped.iter().rposition(|&open| open == address as usize) else {
                refuse!(cl::CL_INVALID_VALUE, "svm_ptr is not the start of an open mapping");
            };
            mapped.swap_remove(index);
        }
        command.plan(|plan| plan.unmaps(Region::of_shared(&command.queue, address, 1), address));
        // SAFETY: the address is shared memory, kept until the command has ended.
        command
            .submit_keeping(smallvec![keep], |at| unsafe { enqueue!(at, clEnqueueSVMUnmap(address)) })
            .inspect_err(|_| block.iter().for_each(|block| block.mapped.lock().push(address as usize)))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_enqueueSvmMigrateMem(
    env: EnvUnowned,
    _: JClass,
    queue: jlong,
    count: jint,
    bases: JObjectArray,
    shapes: JLongArray,
    sizes: JLongArray,
    flags: jlong,
    wait_count: jint,
    wait_list: JLongArray,
    wants_event: jboolean,
) -> jlong {
    command(env, "clEnqueueSVMMigrateMem", queue, Tail { wait_count, wait_list: &wait_list, wants_event }, |command| {
        let (java, context) = (command.java, &command.queue.context);
        context.platform().require(Version::V2_1)?;
        check::svm_on(&command.queue.device)?;
        if count <= 0 {
            refuse!(cl::CL_INVALID_VALUE, "num_svm_pointers is {count}");
        }
        let sizes = if sizes.is_null() { Default::default() } else { java.longs("sizes", &sizes, count as usize)? };
        let sizes =
            sizes.into_iter().map(|size| check::size("an element of sizes", size)).collect::<Result<Vec<_>>>()?;
        let range = |index, host| {
            check::shared_memory(context, host, Direction::FromHost, sizes.get(index).copied().unwrap_or(0).max(1))
        };
        let (addresses, keeps): (Vec<_>, Keeps) =
            for_each_pointer(java, count, (&bases, &shapes), range)?.into_iter().unzip();
        // SAFETY: both arrays have `count` elements, and the ranges are kept until the command has ended.
        command
            .submit_keeping(keeps, |at| unsafe {
                enqueue!(
                    at,
                    clEnqueueSVMMigrateMem(
                        count as u32,
                        addresses.as_ptr().cast_mut().cast(),
                        crate::driver::array_or_null(&sizes),
                        flags as u64
                    )
                )
            })
            .diagnose(|| diagnose::migration(flags as u64))
    })
}
