//! What the fault handler knows of each reservation. Everything here may run in a signal handler.

use libc::{MAP_ANONYMOUS, MAP_FIXED, MAP_NORESERVE, MAP_PRIVATE, PROT_NONE, PROT_READ, PROT_WRITE, c_int};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

/// Counts of slots, and their margins. These reach as far as any `int` index into `long16`, into `float4` and into
/// `float`. Together they take 80 of the 128 TiB in a 47-bit address space.
const TIERS: [(usize, usize); 3] = [(64, 256 << 30), (512, 32 << 30), (1024, 8 << 30)];
const COUNT: usize = TIERS[0].0 + TIERS[1].0 + TIERS[2].0;
/// Each opened page is a mapping of its own, and a process may have only so many.
const MOST_OPEN_PAGES: usize = 1024;
const NO_STRAY: usize = usize::MAX;

pub const RESERVED: c_int = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
pub const OPEN: c_int = PROT_READ | PROT_WRITE;

pub static PAGE: AtomicUsize = AtomicUsize::new(0);
pub static SLOTS: [Slot; COUNT] = [const { Slot::free() }; COUNT];

/// The margins that a slot may have, the widest first.
pub fn margins_of(slot: usize) -> impl Iterator<Item = usize> {
    TIERS[usize::from(slot >= TIERS[0].0) + usize::from(slot >= TIERS[0].0 + TIERS[1].0)..].iter().map(|tier| tier.1)
}

pub struct Slot {
    pub is_taken: AtomicBool,
    /// The address of the memory's first byte, or 0 while faults are not this slot's.
    pub start: AtomicUsize,
    pub size: AtomicUsize,
    pub margin: AtomicUsize,
    /// How many more accesses to the last page may be looked at one by one.
    pub steps_left: AtomicUsize,
    visitors: AtomicUsize,
    open_pages: AtomicUsize,
    /// For reads and for writes: twice the distance of the nearest stray, plus 1 if it is below the start.
    nearest: [AtomicUsize; 2],
}

impl Slot {
    const fn free() -> Self {
        Self {
            is_taken: AtomicBool::new(false),
            start: AtomicUsize::new(0),
            size: AtomicUsize::new(0),
            margin: AtomicUsize::new(0),
            steps_left: AtomicUsize::new(0),
            visitors: AtomicUsize::new(0),
            open_pages: AtomicUsize::new(0),
            nearest: [const { AtomicUsize::new(NO_STRAY) }; 2],
        }
    }

    pub fn paged_size(&self) -> usize {
        self.size.load(SeqCst).next_multiple_of(PAGE.load(SeqCst))
    }

    pub fn covers(&self, start: usize, address: usize) -> bool {
        let margin = self.margin.load(SeqCst);
        address.wrapping_sub(start.wrapping_sub(margin)) < self.paged_size() + 2 * margin
    }

    /// Runs `body` with the start, which stays this slot's meanwhile.
    pub fn visit<R>(&self, body: impl FnOnce(usize) -> Option<R>) -> Option<R> {
        self.visitors.fetch_add(1, SeqCst);
        let result = Some(self.start.load(SeqCst)).filter(|&start| start != 0).and_then(body);
        self.visitors.fetch_sub(1, SeqCst);
        result
    }

    pub fn await_visitors(&self) {
        while self.visitors.load(SeqCst) != 0 {
            std::thread::yield_now();
        }
    }

    pub fn note(&self, start: usize, address: usize, is_write: bool) {
        let key = match address.checked_sub(start + self.size.load(SeqCst)) {
            Some(distance) => 2 * distance,
            None if address < start => 2 * (start - 1 - address) + 1,
            None => return,
        };
        self.nearest[usize::from(is_write)].fetch_min(key, SeqCst);
    }

    pub fn has_strays(&self) -> bool {
        self.nearest.iter().any(|nearest| nearest.load(SeqCst) != NO_STRAY)
    }

    /// The nearest stray read and write, counted in bytes from the start.
    pub fn take_strays(&self) -> [Option<isize>; 2] {
        let size = self.size.load(SeqCst) as isize;
        self.nearest.each_ref().map(|nearest| {
            let key = nearest.swap(NO_STRAY, SeqCst);
            let distance = (key / 2) as isize;
            (key != NO_STRAY).then_some(if key.is_multiple_of(2) { size + distance } else { -1 - distance })
        })
    }

    /// Lets an access to a margin go ahead. A page that was read faults again when it is written.
    pub fn open_in_margin(&self, start: usize, address: usize, is_write: bool) -> bool {
        let open = || protect_page(address, if is_write { OPEN } else { PROT_READ });
        if self.open_pages.fetch_add(1, SeqCst) < MOST_OPEN_PAGES && open() {
            return true;
        }
        self.close_margins(start);
        self.open_pages.fetch_add(1, SeqCst);
        open()
    }

    pub fn margins(&self, start: usize) -> [(*mut libc::c_void, usize); 2] {
        let margin = self.margin.load(SeqCst);
        [start - margin, start + self.paged_size()].map(|address| (address as *mut _, margin))
    }

    pub fn close_margins(&self, start: usize) {
        if self.open_pages.swap(0, SeqCst) == 0 {
            return;
        }
        for (address, length) in self.margins(start) {
            // SAFETY: the margins are this slot's during a visit, and hold nothing but what strays wrote.
            unsafe { libc::mmap(address, length, PROT_NONE, RESERVED | MAP_FIXED, -1, 0) };
        }
    }

    pub fn protect_last_page(&self, start: usize, access: c_int) -> bool {
        protect_page(start + self.paged_size() - 1, access)
    }
}

fn protect_page(address: usize, access: c_int) -> bool {
    let page = PAGE.load(SeqCst);
    // SAFETY: callers name a page of a reservation, where the handler opens whatever is found closed.
    unsafe { libc::mprotect((address / page * page) as *mut _, page, access) == 0 }
}
