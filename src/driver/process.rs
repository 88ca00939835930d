//! What is done to the whole process for a driver's sake. `-Dochre.process.guards=false` turns it off.

use super::{Defect, Defects};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

static IS_GUARDED: AtomicBool = AtomicBool::new(true);
static EXIT_MAY_HANG: AtomicBool = AtomicBool::new(false);
static EXIT_WOULD_CRASH: AtomicBool = AtomicBool::new(false);

pub fn set_guarded(is_guarded: bool) {
    IS_GUARDED.store(is_guarded, SeqCst);
}

pub fn is_guarded() -> bool {
    IS_GUARDED.load(SeqCst)
}

/// Whether a driver in use would wait for ever, at exit, for a callback that cannot return.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub fn exit_may_hang() -> bool {
    EXIT_MAY_HANG.load(SeqCst)
}

/// Notes that the driver is left with an object that its exit handler would crash on.
pub fn note_fatal_leak() {
    EXIT_WOULD_CRASH.fetch_or(is_guarded(), SeqCst);
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub fn exit_would_crash() -> bool {
    EXIT_WOULD_CRASH.load(SeqCst)
}

/// Precedes the making of a context on a platform with these defects.
pub fn prepare_for(defects: Defects) {
    if !is_guarded() {
        return;
    }
    EXIT_MAY_HANG.fetch_or(defects.has(Defect::HangsAtExit), SeqCst);
    #[cfg(target_os = "linux")]
    if defects.has(Defect::InstallsFatalHandlers) {
        static SET: std::sync::Once = std::sync::Once::new();
        // SAFETY: both are C strings. The driver sets variables as it starts, so this adds no new race.
        SET.call_once(|| unsafe {
            libc::setenv(c"CL_DISABLE_STACK_TRACE".as_ptr(), c"1".as_ptr(), 0);
        });
    }
}
