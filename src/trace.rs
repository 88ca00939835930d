//! Times commands for `-Dochre.trace`. Their events wait here until Java's trace thread drains them.

use crate::driver::{Info, OwnedEvent, Subject, cl};
use crate::handle::{Kernel, Queue, Ref, Token, Track};
use parking_lot::Mutex;
use std::collections::{BTreeMap, HashSet};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};
use std::time::Instant;

/// The most events that are held. Commands beyond that are only counted.
const MAX_HELD: usize = 100_000;

static ON: AtomicBool = AtomicBool::new(false);
static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);
static QUEUES: AtomicU64 = AtomicU64::new(0);
static HELD: AtomicUsize = AtomicUsize::new(0);
static UNTIMED: AtomicU64 = AtomicU64::new(0);
/// Apart from the backlog, so that an enqueue never waits for a drain.
static ARRIVED: Mutex<Vec<Traced>> = Mutex::new(Vec::new());
static BACKLOG: Mutex<Backlog> = Mutex::new(Backlog { commands: Vec::new(), clock_offsets: BTreeMap::new() });

/// What a command does, beyond its function's name.
#[derive(Clone, Copy, Default)]
pub enum Work {
    #[default]
    Unknown,
    /// A launch, and whether its range leaves the driver only tiny work-groups.
    Kernel(Token, bool),
    Bytes(usize),
}

struct Traced {
    event: OwnedEvent,
    track: Arc<Track>,
    function: &'static str,
    kernel: Option<String>,
    has_tiny_groups: bool,
    bytes: usize,
    enqueued: i64,
}

struct Backlog {
    commands: Vec<Traced>,
    /// By device, what turns its clock into the trace's.
    clock_offsets: BTreeMap<usize, i64>,
}

#[inline]
pub fn is_on() -> bool {
    ON.load(Relaxed)
}

pub fn enable(on: bool) {
    LazyLock::force(&EPOCH);
    ON.store(on, Relaxed);
}

/// The commands that failed, never ended, or came while too many others were held.
pub fn untimed() -> u64 {
    UNTIMED.load(Relaxed)
}

/// The flags to give the driver for a queue that the user wants with `flags`.
pub fn queue_flags(flags: u64) -> u64 {
    if is_on() && flags & cl::CL_QUEUE_ON_DEVICE == 0 { flags | cl::CL_QUEUE_PROFILING_ENABLE } else { flags }
}

/// Nanoseconds since tracing began.
pub fn now() -> i64 {
    EPOCH.elapsed().as_nanos() as i64
}

/// Whether a range is large, yet no work-group of a useful size divides it.
#[cold]
pub fn forces_tiny_groups(global: &[usize]) -> bool {
    const USEFUL: usize = 16;
    const LARGEST: usize = 1024;
    let best_along = |&items: &usize| {
        (USEFUL..=LARGEST).chain((1..USEFUL).rev()).find(|&size| items.is_multiple_of(size)).unwrap_or(1)
    };
    global.iter().fold(1, |all: usize, &items| all.saturating_mul(items)) > LARGEST
        && global.iter().map(best_along).product::<usize>() < USEFUL
}

/// Notes a command whose enqueue began at `enqueued`.
#[cold]
pub fn record(queue: &Queue, function: &'static str, work: Work, enqueued: i64, event: &OwnedEvent) {
    if function.contains("Marker") || function.contains("Barrier") {
        return;
    }
    let has_room = HELD.fetch_add(1, Relaxed) < MAX_HELD;
    let Some(Ok(event)) = has_room.then(|| event.try_clone()) else {
        HELD.fetch_sub(1, Relaxed);
        UNTIMED.fetch_add(1, Relaxed);
        return;
    };
    let track = queue.track.get_or_init(|| {
        let (device, device_name) = (queue.device.raw() as usize, queue.device.facts.name.clone());
        Arc::new(Track { number: QUEUES.fetch_add(1, Relaxed) + 1, device, device_name })
    });
    let (kernel, bytes) = match work {
        Work::Kernel(token, _) => (Ref::<Kernel>::resolve("kernel", token).ok().map(|it| it.signature.name.clone()), 0),
        Work::Bytes(bytes) => (None, bytes),
        Work::Unknown => (None, 0),
    };
    let has_tiny_groups = matches!(work, Work::Kernel(_, true));
    let traced = Traced { event, track: track.clone(), function, kernel, has_tiny_groups, bytes, enqueued };
    ARRIVED.lock().push(traced);
}

/// Takes the commands that have ended, in each queue's order; if `is_last`, it gives up on the others.
///
/// A record is big-endian: the name, a byte that is 1 for a kernel, one that is 1 for tiny work-groups, the device's
/// name, then 64 bits each for the queue's number, the bytes moved, the start and the end.
/// A text has 32 bits of length first.
pub fn drain(is_last: bool) -> Vec<u8> {
    let Backlog { commands, clock_offsets } = &mut *BACKLOG.lock();
    commands.extend(std::mem::take(&mut *ARRIVED.lock()));
    let (held, mut records, mut busy_queues) = (commands.len(), Vec::new(), HashSet::new());
    commands.retain(|command| {
        let is_running = || command.event.status().is_ok_and(|status| status > cl::CL_COMPLETE);
        if !is_last && (busy_queues.contains(&command.track.number) || is_running()) {
            busy_queues.insert(command.track.number);
            return true;
        }
        if command.write(clock_offsets, &mut records).is_none() {
            UNTIMED.fetch_add(1, Relaxed);
        }
        false
    });
    HELD.fetch_sub(held - commands.len(), Relaxed);
    records
}

impl Traced {
    /// `None` if the driver has no times for the command.
    fn write(&self, clock_offsets: &mut BTreeMap<usize, i64>, records: &mut Vec<u8>) -> Option<()> {
        self.event.status().ok().filter(|&status| status == cl::CL_COMPLETE)?;
        // SAFETY: `self` holds a reference to the event.
        let profile = unsafe { Info::new(Subject::Profiling(self.event.raw())) };
        let time = |name| profile.value::<u64>(name).ok().map(|time| time as i64);
        let queued = time(cl::CL_PROFILING_COMMAND_QUEUED)?;
        let start = time(cl::CL_PROFILING_COMMAND_START)?;
        let duration = time(cl::CL_PROFILING_COMMAND_END)?.wrapping_sub(start).max(0);
        // One offset for each device keeps its commands in their true order.
        let offset = *clock_offsets.entry(self.track.device).or_insert(self.enqueued.wrapping_sub(queued));
        let start = start.wrapping_add(offset);

        write_text(records, self.kernel.as_deref().unwrap_or(self.function));
        records.extend([self.kernel.is_some(), self.has_tiny_groups].map(u8::from));
        write_text(records, &self.track.device_name);
        for number in [self.track.number as i64, self.bytes as i64, start, start.wrapping_add(duration)] {
            records.extend(number.to_be_bytes());
        }
        Some(())
    }
}

fn write_text(records: &mut Vec<u8>, text: &str) {
    records.extend((text.len() as u32).to_be_bytes());
    records.extend(text.as_bytes());
}
