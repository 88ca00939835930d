//! `memcpy` on several threads. One thread cannot keep a GPU's link busy.
//!
//! The copies of a pipelined transfer are some 100 µs apart, so helpers spin briefly between them
//! before they sleep. A general thread pool's wake-ups would cost as much as the copies.

use parking_lot::{Condvar, Mutex};
use std::sync::LazyLock;
use std::sync::atomic::{
    AtomicBool, AtomicPtr, AtomicUsize,
    Ordering::{AcqRel, Acquire, Relaxed, Release},
};
use std::time::{Duration, Instant};
use std::{ptr, thread};

const MIN_SHARED_BULK_COPY: usize = 256 << 10;
/// A CPU device's own threads need the cores too, so helpers pay later there.
const MIN_SHARED_COPY: usize = 4 << 20;
/// From here, a copy would push everything else out of the caches.
const MIN_STREAMED_COPY: usize = 32 << 20;
const MAX_THREADS: usize = 8;
const SPIN: Duration = Duration::from_micros(300);
const IDLE: Duration = Duration::from_secs(5);

/// The one copy in progress. Its addresses are valid for whoever has claimed a piece.
struct Job {
    from: AtomicPtr<u8>,
    to: AtomicPtr<u8>,
    length: AtomicUsize,
    streams: AtomicBool,
    unclaimed: AtomicUsize,
    unfinished: AtomicUsize,
}

static JOB: Job = Job {
    from: AtomicPtr::new(ptr::null_mut()),
    to: AtomicPtr::new(ptr::null_mut()),
    length: AtomicUsize::new(0),
    streams: AtomicBool::new(false),
    unclaimed: AtomicUsize::new(0),
    unfinished: AtomicUsize::new(0),
};
static JOB_OWNER: Mutex<()> = Mutex::new(());
static HELPERS: Mutex<usize> = Mutex::new(0);
static WAKE: Condvar = Condvar::new();
static MAX_HELPERS: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS) - 1);

fn piece_size(length: usize) -> usize {
    (length / (4 * MAX_THREADS)).next_power_of_two().clamp(32 << 10, 128 << 10)
}

/// Copies with stores that bypass the caches, and so need not read the destination first.
///
/// # Safety
/// As for [`ptr::copy_nonoverlapping`].
#[cfg(target_arch = "x86_64")]
unsafe fn stream(from: *const u8, to: *mut u8, length: usize) {
    use std::arch::x86_64::{__m128i, _MM_HINT_T1, _mm_loadu_si128, _mm_prefetch, _mm_sfence, _mm_stream_si128};
    const LINE: usize = 64;
    // The processor's own prefetcher stops at the end of each page.
    const AHEAD: usize = 4096;

    let head = to.align_offset(LINE).min(length);
    let tail = length - (length - head) % LINE;
    // SAFETY: SSE2 is part of x86-64, the three parts make up the range, each streaming store is
    // aligned, and the fence orders them before whatever publishes the copy. A prefetch never faults.
    unsafe {
        ptr::copy_nonoverlapping(from, to, head);
        for at in (head..tail).step_by(LINE) {
            _mm_prefetch::<_MM_HINT_T1>(from.wrapping_add(at + AHEAD).cast());
            let (from, to) = (from.add(at).cast::<__m128i>(), to.add(at).cast::<__m128i>());
            // All loads come first. One that matches the last store in its place in a page would flush the unfinished
            // line, which takes 20 times as long, and a large array is 16 bytes into its page.
            let line = [0, 1, 2, 3].map(|part| _mm_loadu_si128(from.add(part)));
            line.into_iter().enumerate().for_each(|(part, bytes)| _mm_stream_si128(to.add(part), bytes));
        }
        _mm_sfence();
        ptr::copy_nonoverlapping(from.add(tail), to.add(tail), length - tail);
    }
}

#[cfg(not(target_arch = "x86_64"))]
use ptr::copy_nonoverlapping as stream;

/// # Safety
/// As for [`ptr::copy_nonoverlapping`].
#[inline]
unsafe fn alone(from: *const u8, to: *mut u8, length: usize, streams: bool) {
    // SAFETY: passed on to the caller.
    unsafe { if streams { stream(from, to, length) } else { ptr::copy_nonoverlapping(from, to, length) } }
}

/// Copies pieces until none is left, and tells whether there were any.
fn work() -> bool {
    let mut worked = false;
    while let Ok(left) = JOB.unclaimed.fetch_update(AcqRel, Acquire, |left| left.checked_sub(1)) {
        let (from, to, length) = (JOB.from.load(Relaxed), JOB.to.load(Relaxed), JOB.length.load(Relaxed));
        let piece = piece_size(length);
        let start = (length.div_ceil(piece) - left) * piece;
        // SAFETY: the piece is ours alone, and the job's owner waits until it is finished.
        unsafe { alone(from.add(start), to.add(start), piece.min(length - start), JOB.streams.load(Relaxed)) };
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

/// `is_bulk` says that the bytes are on their way to or from a GPU, and so are of no use in a cache.
///
/// # Safety
/// As for [`ptr::copy_nonoverlapping`].
#[inline]
pub unsafe fn bytes(from: *mut u8, to: *mut u8, length: usize, is_bulk: bool) {
    let streams = length >= if is_bulk { MIN_SHARED_BULK_COPY } else { MIN_STREAMED_COPY };
    let is_shared = length >= if is_bulk { MIN_SHARED_BULK_COPY } else { MIN_SHARED_COPY };
    let owner = if is_shared && *MAX_HELPERS > 0 { JOB_OWNER.try_lock() } else { None };
    if owner.is_none() {
        // SAFETY: passed on to the caller.
        return unsafe { alone(from, to, length, streams) };
    }
    let pieces = length.div_ceil(piece_size(length));
    JOB.streams.store(streams, Relaxed);
    JOB.from.store(from, Relaxed);
    JOB.to.store(to, Relaxed);
    JOB.length.store(length, Relaxed);
    JOB.unfinished.store(pieces, Relaxed);
    JOB.unclaimed.store(pieces, Release);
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
