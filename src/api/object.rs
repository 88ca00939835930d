//! What all kinds of object share: retain, release, adoption, destructor callbacks and the census.

use super::prelude::*;
use crate::callback::{self, Registration, entry};
use crate::handle::{self, Kind, MARK, Pinned, Semaphore};
use crate::protocol::census_word;
use std::sync::atomic::Ordering::Relaxed;

/// The retain function, the release function and their parameter.
fn names(kind: Kind) -> [&'static str; 3] {
    match kind {
        Kind::Device => ["clRetainDevice", "clReleaseDevice", "device"],
        Kind::Context => ["clRetainContext", "clReleaseContext", "context"],
        Kind::Queue => ["clRetainCommandQueue", "clReleaseCommandQueue", "command_queue"],
        Kind::Mem => ["clRetainMemObject", "clReleaseMemObject", "memobj"],
        Kind::Sampler => ["clRetainSampler", "clReleaseSampler", "sampler"],
        Kind::Program => ["clRetainProgram", "clReleaseProgram", "program"],
        Kind::Kernel => ["clRetainKernel", "clReleaseKernel", "kernel"],
        Kind::Event => ["clRetainEvent", "clReleaseEvent", "event"],
        Kind::Semaphore => ["clRetainSemaphoreKHR", "clReleaseSemaphoreKHR", "sema_object"],
        Kind::CommandBuffer => ["clRetainCommandBufferKHR", "clReleaseCommandBufferKHR", "command_buffer"],
        Kind::Platform | Kind::Shared => ["retain", "release", "the object"],
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_retain(env: EnvUnowned, _: JClass, kind: jint, token: jlong) -> jint {
    let kind = Kind::from_java(kind);
    let [function, _, name] = names(kind);
    guard(env, function, |_| handle::retain(&handle::resolve_kind(kind, name, token)?))
}

/// Gives a marked value if the token is now dead, else a status.
#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_release(
    env: EnvUnowned,
    _: JClass,
    kind: jint,
    token: jlong,
) -> jlong {
    let kind = Kind::from_java(kind);
    let [_, function, name] = names(kind);
    guard_value(env, function, |_| {
        let object = handle::resolve_kind(kind, name, token)?;
        // Else the housekeeping thread would delete it later, beside whatever the program then allocates.
        if let Some(Semaphore { context, .. }) = object.state()
            && context.platform().has(Defect::FreesSemaphoresTwice)
            && object.users() == 1
            && !callback::is_running()
        {
            context.pending.wait_for_holders(|keep| keep.is_for(&object), || false);
        }
        Ok(if handle::release(object)? { MARK } else { 0 })
    })
}

/// The driver's handle for a token, or 0.
#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_address(env: EnvUnowned, _: JClass, token: jlong) -> jlong {
    guard_quiet(env, "address", |_| Ok(Pinned::resolve(token).map_or(0, |object| object.raw() as jlong)))
}

/// Gives a token for another library's handle, or a status.
#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_adopt(
    env: EnvUnowned,
    _: JClass,
    kind: jint,
    address: jlong,
    shares: jboolean,
) -> jlong {
    guard_value(env, "Interop.wrap", |_| {
        let kind = Kind::from_java(kind);
        let known = handle::token_at(address as Raw).and_then(Pinned::resolve).map(|object| object.kind());
        if address == 0 || known.is_some_and(|known| known != kind) {
            refuse!(kind.invalid(), "the address {}", handle::explain_missing(kind, 0, known));
        }
        // SAFETY: the user vouches for an address from outside; the safety promise says so.
        unsafe { handle::adopt(kind, address as Raw, shares) }.map(|object| object.token())
    })
}

/// The number of slots, then the [`census_word`]s of each object that the user holds.
#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_liveObjects(env: EnvUnowned, _: JClass) -> jobject {
    guard_quiet(env, "liveObjects", |java| {
        let mut words = vec![handle::slot_count() as jlong];
        for object in handle::live().filter(|object| object.users() > 0 && !object.is_permanent()) {
            let mut entry = [0; census_word::COUNT];
            entry[census_word::TOKEN] = object.token();
            entry[census_word::KIND] = object.kind() as jlong;
            entry[census_word::ADDRESS] = object.raw() as jlong;
            entry[census_word::BYTES] = object.bytes() as jlong;
            words.extend(entry);
        }
        java.new_longs(&words)
    })
}

/// For a memory object, a context or a program.
#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_setDestructorCallback(
    env: EnvUnowned,
    _: JClass,
    kind: jint,
    token: jlong,
    upcall: JObject,
) -> jint {
    let kind = Kind::from_java(kind);
    let (function, since) = match kind {
        Kind::Mem => ("clSetMemObjectDestructorCallback", Version::V1_1),
        Kind::Context => ("clSetContextDestructorCallback", Version::V3_0),
        _ => ("clSetProgramReleaseCallback", Version::V2_2),
    };
    guard(env, function, |java| {
        let object = handle::resolve_kind(kind, names(kind)[2], token)?;
        let context = object.state::<Context>().or_else(|| object.context().map(|context| &**context));
        context.expect("these kinds have a context").platform().require(since)?;
        let callback = Registration::required(java, "pfn_notify", &upcall, || object.about_gone())?;
        // SAFETY: the object is pinned and of the function's kind; `entry::object` takes any user data.
        unsafe {
            match kind {
                Kind::Mem => {
                    call!(clSetMemObjectDestructorCallback(object.raw(), Some(entry::object), callback.user_data()))
                }
                Kind::Context => {
                    call!(clSetContextDestructorCallback(object.raw(), Some(entry::object), callback.user_data()))
                }
                _ => call!(clSetProgramReleaseCallback(object.raw(), Some(entry::object), callback.user_data())),
            }
        }?;
        callback.leave();
        if let Some(context) = object.state::<Context>() {
            context.has_destructor.store(true, Relaxed);
        }
        Ok(())
    })
}
