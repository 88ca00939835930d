//! The signal handlers. A fault in a reservation is noted and its page opened; any other goes to the JVM.
//!
//! The end of the memory is seldom the end of a page. To see a read just past it, the last page is closed as well,
//! and opened for one instruction at a time.

use super::processor;
use super::slot::{OPEN, PAGE, SLOTS};
use crate::driver::{Displaced, intercept};
use libc::{PROT_NONE, SIGSEGV, SIGTRAP, c_int, c_void, siginfo_t, ucontext_t};
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Once, OnceLock};

static OTHER_FAULTS: OnceLock<Displaced> = OnceLock::new();
static OTHER_TRAPS: OnceLock<Displaced> = OnceLock::new();
/// For each step under way, the thread's id in the high half and the slot in the low. A handler cannot use
/// thread-local storage, which may allocate.
static STEPS: [AtomicU64; 256] = [const { AtomicU64::new(0) }; 256];

pub fn install() {
    static INSTALLED: Once = Once::new();
    // SAFETY: the query has no preconditions, and both handlers pass on what is not theirs.
    INSTALLED.call_once(|| unsafe {
        PAGE.store(libc::sysconf(libc::_SC_PAGESIZE) as usize, SeqCst);
        intercept(SIGSEGV, on_fault, &OTHER_FAULTS);
        if processor::CAN_STEP {
            intercept(SIGTRAP, on_trap, &OTHER_TRAPS);
        }
    });
}

fn thread_id() -> u64 {
    // SAFETY: the call has no arguments.
    unsafe { libc::syscall(libc::SYS_gettid) as u64 }
}

/// Runs `handle`, and if that declines, the handler that Ochre displaced.
fn handle_or_pass_on(
    (signal, info, context): (c_int, *mut siginfo_t, *mut c_void),
    others: &OnceLock<Displaced>,
    handle: impl FnOnce(&siginfo_t, &mut ucontext_t) -> bool,
) {
    // SAFETY: the system passes these to a handler that has `SA_SIGINFO`, and `errno` is this thread's.
    unsafe {
        let errno = *libc::__errno_location();
        let is_handled = handle(&*info, &mut *context.cast());
        *libc::__errno_location() = errno;
        if !is_handled && let Some(others) = others.get() {
            others.handle(signal, info, context);
        }
    }
}

extern "C" fn on_fault(signal: c_int, info: *mut siginfo_t, context: *mut c_void) {
    handle_or_pass_on((signal, info, context), &OTHER_FAULTS, |info, context| {
        // SAFETY: the field is plain data. It is an address if the code is positive, which a fault's is.
        let address = unsafe { info.si_addr() } as usize;
        info.si_code > 0 && (0..SLOTS.len()).any(|slot| survive(slot, address, context))
    });
}

fn survive(index: usize, address: usize, context: &mut ucontext_t) -> bool {
    let slot = &SLOTS[index];
    if !slot.covers(slot.start.load(SeqCst), address) {
        return false;
    }
    let survived = slot.visit(|start| {
        slot.covers(start, address).then_some(())?;
        let is_write = processor::is_write(context);
        slot.note(start, address, is_write);
        if !(start..start + slot.paged_size()).contains(&address) {
            return Some(slot.open_in_margin(start, address, is_write));
        }
        if slot.steps_left.fetch_update(SeqCst, SeqCst, |left| left.checked_sub(1)).is_ok() {
            begin_step(index, context);
        }
        Some(slot.protect_last_page(start, OPEN))
    });
    survived == Some(true)
}

fn begin_step(slot: usize, context: &mut ucontext_t) {
    let step = thread_id() << 32 | slot as u64;
    // A trap that the thread has blocked would end the process.
    // SAFETY: the set is initialised.
    let may_trap = unsafe { libc::sigismember(&context.uc_sigmask, SIGTRAP) } == 0;
    if may_trap
        && STEPS.iter().any(|place| place.load(SeqCst) == 0 && place.compare_exchange(0, step, SeqCst, SeqCst).is_ok())
    {
        processor::set_stepping(context, true);
    }
}

extern "C" fn on_trap(signal: c_int, info: *mut siginfo_t, context: *mut c_void) {
    handle_or_pass_on((signal, info, context), &OTHER_TRAPS, |_, context| {
        let (thread, mut was_step) = (thread_id(), false);
        for place in STEPS.iter().filter(|place| place.load(SeqCst) >> 32 == thread) {
            let slot = &SLOTS[place.swap(0, SeqCst) as u32 as usize];
            slot.visit(|start| (slot.steps_left.load(SeqCst) > 0).then(|| slot.protect_last_page(start, PROT_NONE)));
            processor::set_stepping(context, false);
            was_step = true;
        }
        was_step
    });
}
