//! Reaches the JVM from any thread, and stops doing so when the process exits.

use super::Java;
use jni::sys::{JNI_EDETACHED, JNI_OK, JNI_VERSION_1_8, JavaVM, JavaVMAttachArgs};
use parking_lot::RwLock;
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::null_mut;
use std::sync::Once;
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

const EXIT_PATIENCE: Duration = Duration::from_millis(200);

static VM: AtomicPtr<JavaVM> = AtomicPtr::new(null_mut());
static VISITS: AtomicUsize = AtomicUsize::new(0);
static EXITING: AtomicBool = AtomicBool::new(false);
static BACKGROUND_WORK: RwLock<()> = RwLock::new(());

/// Set on threads that Ochre attached, and detaches them when they end.
struct Attachment(Cell<bool>);

thread_local!(static ATTACHMENT: Attachment = const { Attachment(Cell::new(false)) });

impl Drop for Attachment {
    fn drop(&mut self) {
        // A JVM that has exited blocks a detaching thread for ever, and a driver may be joining it.
        if self.0.get() && !EXITING.load(SeqCst) {
            // SAFETY: Ochre attached this thread, which is ending and so has no Java frames.
            unsafe { jni!(VM.load(SeqCst), DetachCurrentThread()) };
        }
    }
}

pub fn remember(java: Java) {
    let mut vm = null_mut();
    // SAFETY: `env` is this thread's.
    unsafe { jni!(java.env, GetJavaVM(&mut vm)) };
    VM.store(vm, SeqCst);
}

/// Exit handlers run in reverse, so one added this late runs before those of the drivers.
pub fn watch_for_exit() {
    static ADDED: Once = Once::new();
    ADDED.call_once(add_exit_handler);
}

extern "C" fn exiting() {
    EXITING.store(true, SeqCst);
    // The work may be stuck in the JVM, which no longer runs, so the wait is bounded.
    drop(BACKGROUND_WORK.try_write_for(EXIT_PATIENCE));
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn add_exit_handler() {
    // SAFETY: this library is never unloaded, so the handler stays valid.
    unsafe { libc::atexit(exiting) };
}

/// A callback that was running when the JVM stopped never returns, and some drivers' exit handlers would
/// wait for it for ever. Only then, or where they would crash, the process ends without the remaining handlers.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn add_exit_handler() {
    use crate::driver::process;
    use libc::{c_int, c_void};
    unsafe extern "C" {
        fn on_exit(handler: extern "C" fn(c_int, *mut c_void), data: *mut c_void) -> c_int;
    }
    extern "C" fn exiting_with(status: c_int, _: *mut c_void) {
        exiting();
        let start = std::time::Instant::now();
        let may_hang = || process::exit_may_hang() && VISITS.load(SeqCst) != 0;
        while may_hang() && start.elapsed() < EXIT_PATIENCE {
            std::thread::yield_now();
        }
        if may_hang() || process::exit_would_crash() {
            // SAFETY: NULL flushes every stream, and the process is ending with this status anyway.
            unsafe {
                libc::fflush(null_mut());
                libc::_exit(status);
            }
        }
    }
    // SAFETY: this is glibc's signature, and this library is never unloaded, so the handler stays valid.
    unsafe { on_exit(exiting_with, null_mut()) };
}

/// Runs work for a driver, which may enter the JVM. The panic hook reports a panic, and the driver can do
/// nothing about one.
pub fn contained(work: impl FnOnce()) {
    VISITS.fetch_add(1, SeqCst);
    drop(catch_unwind(AssertUnwindSafe(work)));
    VISITS.fetch_sub(1, SeqCst);
}

/// Runs work of Ochre's own threads, unless the drivers are about to be torn down.
pub fn unless_exiting<R>(work: impl FnOnce() -> R) -> Option<R> {
    watch_for_exit();
    let _working = BACKGROUND_WORK.read();
    (!EXITING.load(SeqCst)).then(work)
}

/// Whether this thread is a driver's or Ochre's, and so has no Java caller to throw to.
pub fn is_foreign_thread() -> bool {
    ATTACHMENT.try_with(|attachment| attachment.0.get()).unwrap_or(true)
}

fn current() -> Option<Java<'static>> {
    let vm = VM.load(SeqCst);
    if vm.is_null() || EXITING.load(SeqCst) {
        return None;
    }
    let mut env = null_mut();
    // SAFETY: `vm` is the process's JVM. A thread stays attached until it ends.
    unsafe {
        let mut status = jni!(vm, v1_2.GetEnv(&mut env, JNI_VERSION_1_8));
        if status == JNI_EDETACHED {
            ATTACHMENT.try_with(|_| watch_for_exit()).ok()?;
            // As a daemon, or the driver's threads would keep the JVM from exiting.
            let mut how = JavaVMAttachArgs {
                version: JNI_VERSION_1_8,
                name: c"ochre-native".as_ptr().cast_mut(),
                group: null_mut(),
            };
            status = jni!(vm, v1_4.AttachCurrentThreadAsDaemon(&mut env, (&raw mut how).cast()));
            ATTACHMENT.with(|attachment| attachment.0.set(status == JNI_OK));
        }
        (status == JNI_OK).then(|| Java::from_raw(env.cast()))
    }
}

/// Runs `body` with the JVM, unless that is gone. An exception that was pending is kept for afterwards.
pub fn with_java<R>(body: impl FnOnce(Java) -> R) -> Option<R> {
    let java = current()?;
    if java.check().is_ok() {
        return Some(body(java));
    }
    // SAFETY: `env` is this thread's, and `pending` is the exception that was found.
    unsafe {
        let pending = jni!(java.env, ExceptionOccurred());
        jni!(java.env, ExceptionClear());
        let result = body(java);
        jni!(java.env, ExceptionClear());
        jni!(java.env, Throw(pending));
        jni!(java.env, DeleteLocalRef(pending));
        Some(result)
    }
}
