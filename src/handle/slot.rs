//! The life of one slot of the handle table. `tests/handle_loom.rs` checks its interleavings.
//!
//! Two counts govern it. *Owners* (the user's references, and children) keep the slot alive, which
//! means that its token resolves. *Pins* (calls in flight) keep its value in place. The last owner
//! kills the slot without waiting, and the last pin takes the value out.

use super::sync::{AtomicU64, UnsafeCell, store_load_barrier, yield_now};
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst};

pub const GENERATION_BITS: u32 = 30;

const PINS: u64 = (1 << 31) - 1;
/// One thread has the value to itself, for a moment.
const TAKEN: u64 = 1 << 31;
const PERMANENT: u64 = 1 << 32;
const ALIVE: u64 = 1 << 33;
const GENERATION_SHIFT: u32 = 64 - GENERATION_BITS;

const USER: u64 = 1;
const USERS: u64 = (1 << 32) - 1;
const CHILD: u64 = 1 << 32;

/// Who owns a new value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    User,
    Child,
    /// It never dies, so using it writes to no shared memory.
    Permanent,
}

/// What giving up an owner's share left behind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Left {
    Users,
    OnlyChildren,
    /// The slot is now dead.
    Nobody,
}

pub struct Slot<T> {
    word: AtomicU64,
    owners: AtomicU64,
    value: UnsafeCell<Option<T>>,
}

// SAFETY: the value is written only while no one has a pin, and the word's orderings publish it.
unsafe impl<T: Send + Sync> Sync for Slot<T> {}

impl<T> Default for Slot<T> {
    fn default() -> Self {
        Self { word: AtomicU64::new(0), owners: AtomicU64::new(0), value: UnsafeCell::new(None) }
    }
}

fn is_alive(word: u64, generation: u64) -> bool {
    word >> GENERATION_SHIFT == generation && word & ALIVE != 0
}

impl<T> Slot<T> {
    /// The generation of the present value or, when the slot is empty, of the next one.
    pub fn generation(&self) -> u64 {
        self.word.load(Acquire) >> GENERATION_SHIFT
    }

    /// Brings the slot to life, with one pin for the caller.
    ///
    /// # Safety
    /// The slot must be empty, and the caller the only one who may fill it.
    pub unsafe fn fill(&self, value: T, owner: Owner) {
        // SAFETY: an empty slot has no pins, so no one reads the value.
        self.value.with_mut(|place| unsafe { *place = Some(value) });
        self.owners.store(if owner == Owner::User { USER } else { CHILD }, Relaxed);
        let state = if owner == Owner::Permanent { PERMANENT } else { 1 };
        self.word.store(self.generation() << GENERATION_SHIFT | ALIVE | state, Release);
    }

    #[inline]
    pub fn is_alive(&self, generation: u64) -> bool {
        is_alive(self.word.load(SeqCst), generation)
    }

    #[inline]
    pub fn is_permanent(&self) -> bool {
        self.word.load(Relaxed) & PERMANENT != 0
    }

    #[inline]
    pub fn pin(&self, generation: u64) -> bool {
        let mut word = self.word.load(Acquire);
        while is_alive(word, generation) {
            if word & PERMANENT != 0 {
                return true;
            }
            if word & TAKEN != 0 {
                yield_now();
                word = self.word.load(Acquire);
                continue;
            }
            match self.word.compare_exchange_weak(word, word + 1, Acquire, Acquire) {
                Ok(_) => return true,
                Err(now) => word = now,
            }
        }
        false
    }

    /// Takes the value for the caller alone, if it has no pins. That is a pin and a lock for the price of
    /// one atomic operation. Others wait for [`put_back`](Self::put_back), so nothing may block meanwhile.
    #[inline]
    pub fn take_alone(&self, generation: u64) -> bool {
        let idle = generation << GENERATION_SHIFT | ALIVE;
        generation >> GENERATION_BITS == 0 && self.word.compare_exchange(idle, idle | TAKEN, Acquire, Relaxed).is_ok()
    }

    /// # Safety
    /// The caller must have taken the value with this generation, and must not use it afterwards.
    #[inline]
    pub unsafe fn put_back(&self, generation: u64) {
        // Every other change to the word needs a pin, so there has been none.
        self.word.store(generation << GENERATION_SHIFT | ALIVE, Release);
    }

    /// Adds a pin to the one that the caller has.
    pub fn pin_again(&self) {
        if !self.is_permanent() {
            self.word.fetch_add(1, Relaxed);
        }
    }

    /// Gives up a pin, and tells whether the caller must now [`empty`](Self::empty) the slot.
    ///
    /// # Safety
    /// The caller must have a pin, and must not use the value afterwards.
    #[inline]
    #[must_use]
    pub unsafe fn unpin(&self) -> bool {
        !self.is_permanent() && self.word.fetch_sub(1, AcqRel) & (ALIVE | PINS) == 1
    }

    /// Takes the value out and moves on to the next generation, which wraps to 0.
    ///
    /// # Safety
    /// Only the caller whose `unpin` returned true may call it, once.
    pub unsafe fn empty(&self) -> Option<T> {
        // SAFETY: the slot is dead and has no pins, so no one else can reach the value.
        let value = self.value.with_mut(|place| unsafe { (*place).take() });
        self.word.fetch_add(1 << GENERATION_SHIFT, Release);
        value
    }

    /// # Safety
    /// The caller must have a pin, a lane or the value alone for as long as it uses the result.
    #[inline]
    pub unsafe fn value(&self) -> &T {
        // SAFETY: a pinned slot is full, and no one writes to it.
        self.value.with(|place| unsafe { (*place).as_ref().unwrap_unchecked() })
    }

    // The methods below are for callers that have a pin.

    pub fn users(&self) -> u64 {
        self.owners.load(Relaxed) & USERS
    }

    /// Adds a user's reference and gives their number before it, unless the slot has died.
    pub fn add_user(&self) -> Option<u64> {
        let add = |owners| (owners != 0 && owners & USERS != USERS).then(|| owners + USER);
        self.owners.fetch_update(AcqRel, Acquire, add).ok().map(|owners| owners & USERS)
    }

    /// Removes a user's reference, unless the user has none.
    pub fn remove_user(&self) -> Option<Left> {
        let remove = |owners| (owners & USERS != 0).then(|| owners - USER);
        self.owners.fetch_update(AcqRel, Acquire, remove).ok().map(|owners| self.left(owners - USER))
    }

    /// Adds a child, unless the slot has died.
    pub fn add_child(&self) -> bool {
        self.is_permanent()
            || self.owners.fetch_update(AcqRel, Acquire, |owners| (owners != 0).then(|| owners + CHILD)).is_ok()
    }

    pub fn remove_child(&self) -> Left {
        if self.is_permanent() { Left::OnlyChildren } else { self.left(self.owners.fetch_sub(CHILD, AcqRel) - CHILD) }
    }

    /// Kills the slot by taking away all of the user's references, if they are its only owners.
    pub fn remove_all_users(&self) -> Left {
        self.left(self.owners.fetch_and(!USERS, AcqRel) & !USERS)
    }

    fn left(&self, owners: u64) -> Left {
        if owners == 0 {
            self.word.fetch_and(!ALIVE, SeqCst);
            store_load_barrier();
            Left::Nobody
        } else if owners & USERS == 0 {
            Left::OnlyChildren
        } else {
            Left::Users
        }
    }
}

/// Protects a value without writing to its slot, which many threads may be reading.
///
/// The reader announces a token here. Whoever kills a slot looks through the lanes, and leaves a
/// pin for each reader that it finds.
#[derive(Default)]
#[repr(align(64))]
pub struct Lane(AtomicU64);

const HANDED_PIN: u64 = 1 << 63;

impl Lane {
    /// Claims the lane. The value is protected if the slot is found alive after this.
    #[inline]
    pub fn enter(&self, token: u64) -> bool {
        let entered = self.0.compare_exchange(0, token, SeqCst, Relaxed).is_ok();
        store_load_barrier();
        entered
    }

    /// Frees the lane, and tells whether the reader was left a pin, which it must give up.
    #[inline]
    #[must_use]
    pub fn leave(&self) -> bool {
        self.0.swap(0, AcqRel) & HANDED_PIN != 0
    }

    /// Leaves a pin for a reader of `token`. The caller has killed `slot`, and has a pin on it.
    pub fn hand_pin<T>(&self, token: u64, slot: &Slot<T>) {
        if self.0.load(SeqCst) == token {
            slot.pin_again();
            if self.0.compare_exchange(token, token | HANDED_PIN, AcqRel, Acquire).is_err() {
                slot.word.fetch_sub(1, Relaxed);
            }
        }
    }
}
