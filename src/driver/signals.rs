//! Keeps the JVM's signal handlers in place.
//!
//! The JVM runs null checks, divisions and safepoints on faults. Drivers that embed LLVM install its
//! crash handlers when they start up, and the JVM's next harmless fault then ends the process.

#[cfg(not(target_os = "linux"))]
pub fn keeping_handlers<R>(start_up: impl FnOnce() -> R) -> R {
    start_up()
}

#[cfg(target_os = "linux")]
pub use linux::keeping_handlers;

#[cfg(target_os = "linux")]
mod linux {
    use libc::{SIGFPE, c_int, c_void, sigaction, siginfo_t};
    use parking_lot::Mutex;
    use std::ptr::{null, null_mut};
    use std::sync::Once;
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

    /// The calls in progress, and the handlers from before the first of them, by signal less one.
    static BEFORE: Mutex<(usize, Vec<sigaction>)> = Mutex::new((0, Vec::new()));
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

    /// PoCL's handler is what lets a kernel divide by zero, so it gets the faults that are not Java's.
    extern "C" fn on_division(signal: c_int, info: *mut siginfo_t, context: *mut c_void) {
        type Jvm = extern "C" fn(c_int, *mut siginfo_t, *mut c_void, c_int) -> c_int;
        type Driver = extern "C" fn(c_int, *mut siginfo_t, *mut c_void);
        // SAFETY: both addresses were stored before this was installed. HotSpot exports the first with
        // this type, for such chaining; the second was installed with `SA_SIGINFO`.
        let (jvm, driver) = unsafe {
            (
                std::mem::transmute::<usize, Jvm>(JVM_HANDLER.load(SeqCst)),
                std::mem::transmute::<usize, Driver>(DRIVER_HANDLER.load(SeqCst)),
            )
        };
        if jvm(signal, info, context, 0) == 0 {
            driver(signal, info, context);
        }
    }

    /// The action that serves both the JVM and the driver.
    fn shared_division(jvms: sigaction, drivers: sigaction) -> sigaction {
        // With libjsig, the JVM's handler is hidden and already calls the driver's.
        if jvms.sa_sigaction == libc::SIG_DFL {
            return drivers;
        }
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

    /// Runs a call in which a driver may start up, and then undoes what it did to the handlers.
    pub fn keeping_handlers<R>(start_up: impl FnOnce() -> R) -> R {
        static ASKED: Once = Once::new();
        // Intel's handler is fatal even in the moment before it is removed, and this leaves it out.
        // SAFETY: both are C strings. Drivers set variables during the same calls, so this adds no new race.
        ASKED.call_once(|| unsafe {
            libc::setenv(c"CL_DISABLE_STACK_TRACE".as_ptr(), c"1".as_ptr(), 0);
        });
        {
            let (calls, actions) = &mut *BEFORE.lock();
            if *calls == 0 {
                *actions = (1..=libc::SIGSYS).map(action_of).collect();
            }
            *calls += 1;
        }
        let result = start_up();
        let (calls, actions) = &mut *BEFORE.lock();
        *calls -= 1;
        for (signal, before) in (1..).zip(actions) {
            let now = action_of(signal);
            if now.sa_sigaction == before.sa_sigaction {
                continue;
            }
            if signal == SIGFPE {
                *before = shared_division(*before, now);
            }
            // SAFETY: the action was installed before, or is `on_division`, and this library is never unloaded.
            unsafe { sigaction(signal, before, null_mut()) };
        }
        result
    }
}
