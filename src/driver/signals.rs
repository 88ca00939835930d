//! Keeps the JVM's signal handlers in place.
//!
//! The JVM runs null checks, divisions and safepoints on faults. Drivers that embed LLVM install its
//! crash handlers when they start up, and the JVM's next harmless fault then ends the process.

#[cfg(not(target_os = "linux"))]
pub fn keeping_handlers<R>(start_up: impl FnOnce() -> R) -> R {
    start_up()
}

#[cfg(target_os = "linux")]
pub use linux::*;

#[cfg(target_os = "linux")]
mod linux {
    use crate::driver::{defects::is_of_intrusive_driver, process};
    use libc::{SIG_DFL, SIGFPE, c_int, c_void, sigaction, siginfo_t};
    use parking_lot::Mutex;
    use std::ffi::CStr;
    use std::ptr::{null, null_mut};
    use std::sync::OnceLock;
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

    type Handler = extern "C" fn(c_int, *mut siginfo_t, *mut c_void);

    /// The last action seen for each signal, from 1 on, that was not a driver's.
    static RIGHTFUL: Mutex<Vec<sigaction>> = Mutex::new(Vec::new());
    static JVM_HANDLER: AtomicUsize = AtomicUsize::new(0);
    static DRIVER_HANDLER: AtomicUsize = AtomicUsize::new(0);

    fn action_of(signal: c_int) -> sigaction {
        // SAFETY: zeros are a valid `sigaction`, and the call only fills it in.
        unsafe {
            let mut action = std::mem::zeroed();
            sigaction(signal, null(), &mut action);
            action
        }
    }

    fn is_drivers(action: &sigaction) -> bool {
        // SAFETY: zeros are a valid `Dl_info`. `dladdr` only looks the address up, and names a loaded file.
        unsafe {
            let mut found: libc::Dl_info = std::mem::zeroed();
            libc::dladdr(action.sa_sigaction as *const c_void, &mut found) != 0
                && !found.dli_fname.is_null()
                && is_of_intrusive_driver(&CStr::from_ptr(found.dli_fname).to_string_lossy())
        }
    }

    /// PoCL's handler is what lets a kernel divide by zero, so it gets the faults that are not Java's.
    extern "C" fn on_division(signal: c_int, info: *mut siginfo_t, context: *mut c_void) {
        type Jvm = extern "C" fn(c_int, *mut siginfo_t, *mut c_void, c_int) -> c_int;
        // SAFETY: both addresses were stored before this was installed. HotSpot exports the first with
        // this type, for such chaining; the second was installed with `SA_SIGINFO`.
        let (jvm, driver) = unsafe {
            (
                std::mem::transmute::<usize, Jvm>(JVM_HANDLER.load(SeqCst)),
                std::mem::transmute::<usize, Handler>(DRIVER_HANDLER.load(SeqCst)),
            )
        };
        if jvm(signal, info, context, 0) == 0 {
            driver(signal, info, context);
        }
    }

    /// The action that serves both the JVM and the driver.
    fn shared_division(jvms: sigaction, drivers: sigaction) -> sigaction {
        // SAFETY: the name is a C string.
        let jvm = unsafe { libc::dlsym(libc::RTLD_DEFAULT, c"JVM_handle_linux_signal".as_ptr()) };
        // A later driver's handler may call the one that it replaced, which would be this one.
        if jvm.is_null() || drivers.sa_flags & libc::SA_SIGINFO == 0 || DRIVER_HANDLER.load(SeqCst) != 0 {
            return jvms;
        }
        JVM_HANDLER.store(jvm as usize, SeqCst);
        DRIVER_HANDLER.store(drivers.sa_sigaction, SeqCst);
        sigaction { sa_sigaction: on_division as *const () as usize, ..jvms }
    }

    /// Puts back each handler that a driver has replaced, and notes what anyone else has installed.
    fn review(rightful: &mut Vec<sigaction>) {
        if rightful.is_empty() {
            *rightful = (1..=libc::SIGSYS).map(action_of).collect();
        }
        for (signal, before) in (1..).zip(rightful.iter_mut()) {
            let now = action_of(signal);
            // A signal without a handler is no one's. With libjsig, the JVM's handlers look so too.
            if now.sa_sigaction == before.sa_sigaction || before.sa_sigaction == SIG_DFL || !is_drivers(&now) {
                *before = now;
                continue;
            }
            if signal == SIGFPE {
                *before = shared_division(*before, now);
            }
            // SAFETY: the action was installed before, or is `on_division`, and this library is never unloaded.
            unsafe { sigaction(signal, before, null_mut()) };
        }
    }

    /// The action that [`intercept`] replaced.
    pub struct Displaced(sigaction);

    impl Displaced {
        /// # Safety
        /// The arguments must be those of a running handler for the action's signal.
        pub unsafe fn handle(&self, signal: c_int, info: *mut siginfo_t, context: *mut c_void) {
            // SAFETY: the action's flags give its handler's type. A signal raised here is blocked until the return.
            unsafe {
                match self.0.sa_sigaction {
                    SIG_DFL | libc::SIG_IGN => {
                        sigaction(signal, &self.0, null_mut());
                        libc::raise(signal);
                    }
                    handler if self.0.sa_flags & libc::SA_SIGINFO != 0 => {
                        std::mem::transmute::<usize, Handler>(handler)(signal, info, context)
                    }
                    handler => std::mem::transmute::<usize, extern "C" fn(c_int)>(handler)(signal),
                }
            }
        }
    }

    /// Puts `handler` in front of the JVM's, or of whatever else is rightfully there.
    ///
    /// # Safety
    /// `handler` must give the signals that are not its own to `displaced`.
    pub unsafe fn intercept(signal: c_int, handler: Handler, displaced: &OnceLock<Displaced>) {
        let mut rightful = RIGHTFUL.lock();
        review(&mut rightful);
        let action = &mut rightful[signal as usize - 1];
        displaced.get_or_init(|| Displaced(*action));
        action.sa_sigaction = handler as usize;
        action.sa_flags = action.sa_flags & !libc::SA_RESETHAND | libc::SA_SIGINFO | libc::SA_RESTART;
        // SAFETY: the handler has the type that the flags say, and this library is never unloaded.
        unsafe { sigaction(signal, action, null_mut()) };
    }

    /// Runs a call in which a driver may start up, and then undoes what it did to the handlers.
    pub fn keeping_handlers<R>(start_up: impl FnOnce() -> R) -> R {
        if !process::is_guarded() {
            return start_up();
        }
        review(&mut RIGHTFUL.lock());
        let result = start_up();
        review(&mut RIGHTFUL.lock());
        result
    }
}
