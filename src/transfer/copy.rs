//! `memcpy` on several threads. One thread cannot keep a GPU's link busy.
//!
//! The copies of a pipelined transfer are some 100 µs apart, so helpers spin briefly between them
//! before they sleep. A general thread pool's wake-ups would cost as much as the copies.

use parking_lot::{Condvar, Mutex};
use std::sync::LazyLock;
use std::sync::atomic::{
    AtomicPtr, AtomicUsize,
    Ordering::{AcqRel, Acquire, Relaxed, Release},
};
use std::time::{Duration, Instant};
use std::{ptr, thread};

const MIN_SHARED_COPY: usize = 512 << 10;
const PIECE: usize = 128 << 10;
const MAX_THREADS: usize = 8;
const SPIN: Duration = Duration::from_micros(300);
const IDLE: Duration = Duration::from_secs(5);

/// The one copy in progress. Its addresses are valid for whoever has claimed a piece.
struct Job {
    from: AtomicPtr<u8>,
    to: AtomicPtr<u8>,
    length: AtomicUsize,
    unclaimed: AtomicUsize,
    unfinished: AtomicUsize,
}

static JOB: Job = Job {
    from: AtomicPtr::new(ptr::null_mut()),
    to: AtomicPtr::new(ptr::null_mut()),
    length: AtomicUsize::new(0),
    unclaimed: AtomicUsize::new(0),
    unfinished: AtomicUsize::new(0),
};
static JOB_OWNER: Mutex<()> = Mutex::new(());
static HELPERS: Mutex<usize> = Mutex::new(0);
static WAKE: Condvar = Condvar::new();
static MAX_HELPERS: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS) - 1);

/// Copies pieces until none is left, and tells whether there were any.
fn work() -> bool {
    let mut worked = false;
    while let Ok(left) = JOB.unclaimed.fetch_update(AcqRel, Acquire, |left| left.checked_sub(1)) {
        let length = JOB.length.load(Relaxed);
        let start = (length.div_ceil(PIECE) - left) * PIECE;
        // SAFETY: the piece is ours alone, and the job's owner waits until it is finished.
        unsafe {
            ptr::copy_nonoverlapping(
                JOB.from.load(Relaxed).add(start),
                JOB.to.load(Relaxed).add(start),
                PIECE.min(length - start),
            )
        };
        JOB.unfinished.fetch_sub(1, Release);
        worked = true;
    }
    worked
}

fn help() {
    let mut last_worked = Instant::now();
    loop {
        if work() {
            last_worked = Instant::now();
        } else if last_worked.elapsed() < SPIN {
            (0..32).for_each(|_| std::hint::spin_loop());
        } else {
            let mut helpers = HELPERS.lock();
            if JOB.unclaimed.load(Acquire) == 0 && WAKE.wait_for(&mut helpers, IDLE).timed_out() {
                *helpers -= 1;
                return;
            }
            last_worked = Instant::now();
        }
    }
}

/// # Safety
/// As for [`ptr::copy_nonoverlapping`].
#[inline]
pub unsafe fn bytes(from: *mut u8, to: *mut u8, length: usize) {
    let owner = if length >= MIN_SHARED_COPY && *MAX_HELPERS > 0 { JOB_OWNER.try_lock() } else { None };
    if owner.is_none() {
        // SAFETY: passed on to the caller.
        return unsafe { ptr::copy_nonoverlapping(from, to, length) };
    }
    JOB.from.store(from, Relaxed);
    JOB.to.store(to, Relaxed);
    JOB.length.store(length, Relaxed);
    JOB.unfinished.store(length.div_ceil(PIECE), Relaxed);
    JOB.unclaimed.store(length.div_ceil(PIECE), Release);
    {
        let mut helpers = HELPERS.lock();
        while *helpers < *MAX_HELPERS && thread::Builder::new().name("ochre-copy".into()).spawn(help).is_ok() {
            *helpers += 1;
        }
    }
    WAKE.notify_all();
    work();
    let waiting = Instant::now();
    while JOB.unfinished.load(Acquire) != 0 {
        // A helper that takes longer has lost its core.
        if waiting.elapsed() < SPIN { std::hint::spin_loop() } else { thread::yield_now() }
    }
}
