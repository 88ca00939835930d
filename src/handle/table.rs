//! The table of live objects, and the two ways into it: by token and by address.

use super::object::Object;
use super::slot::{GENERATION_BITS, Lane, Left, Owner, Slot};
use crate::driver::{Raw, cl};
use crate::error::Result;
use crate::pool::{Home, Padded, Pool};
use crate::protocol::word::MARK;
use parking_lot::Mutex;
use std::collections::HashMap;
use std::hash::{BuildHasherDefault, DefaultHasher};
use std::ops::Deref;
use std::sync::LazyLock;
use std::sync::atomic::{
    AtomicPtr, AtomicUsize,
    Ordering::{Acquire, Relaxed, Release},
};

/// What a Java handle holds: a mark, a generation and a slot's index. 0 stands for NULL.
pub type Token = i64;

const INDEX_BITS: u32 = crate::protocol::word::SLOT_MASK.count_ones();
const _: () = assert!(MARK == 1 << (INDEX_BITS + GENERATION_BITS));

const CHUNK: usize = 256;
const CHUNKS: usize = (1 << INDEX_BITS) / CHUNK;
const LANES: usize = 32;
const ADDRESS_SHARDS: usize = 64;

struct Entry {
    token: Token,
    home: Home,
    object: Object,
}

type Chunk = [Padded<Slot<Entry>>; CHUNK];
type Addresses = HashMap<usize, Token, BuildHasherDefault<DefaultHasher>>;

/// Chunks are never freed, so a slot is always safe to look at.
static DIRECTORY: [AtomicPtr<Chunk>; CHUNKS] = [const { AtomicPtr::new(std::ptr::null_mut()) }; CHUNKS];
static CHUNKS_MADE: AtomicUsize = AtomicUsize::new(0);
static FREE: Pool<u32> = Pool::new();
static READERS: LazyLock<[Lane; LANES]> = LazyLock::new(Default::default);
static BY_ADDRESS: [Padded<Mutex<Addresses>>; ADDRESS_SHARDS] =
    [const { Padded(Mutex::new(HashMap::with_hasher(BuildHasherDefault::new()))) }; ADDRESS_SHARDS];

#[inline]
fn index_of(token: Token) -> usize {
    token as usize % (1 << INDEX_BITS)
}

/// A token without the mark gets a generation that no slot has.
#[inline]
fn generation_of(token: Token) -> u64 {
    (token ^ MARK) as u64 >> INDEX_BITS
}

#[inline]
fn slot_at(index: usize) -> Option<&'static Slot<Entry>> {
    // SAFETY: an entry is null or points to a leaked chunk.
    unsafe { DIRECTORY[index / CHUNK].load(Acquire).as_ref() }.map(|chunk| &chunk[index % CHUNK].0)
}

fn addresses(address: usize) -> &'static Mutex<Addresses> {
    // Fibonacci hashing, since allocators hand out addresses in strides.
    &BY_ADDRESS[address.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (usize::BITS - ADDRESS_SHARDS.ilog2())].0
}

fn grow() -> Option<Vec<u32>> {
    let number = CHUNKS_MADE.fetch_update(Relaxed, Relaxed, |made| (made < CHUNKS).then_some(made + 1)).ok()?;
    let slots: Box<[Padded<Slot<Entry>>]> = (0..CHUNK).map(|_| Padded(Slot::default())).collect();
    DIRECTORY[number].store(Box::leak(slots).as_mut_ptr().cast(), Release);
    Some((number * CHUNK..(number + 1) * CHUNK).rev().map(|index| index as u32).collect())
}

pub fn slot_count() -> usize {
    CHUNKS_MADE.load(Relaxed) * CHUNK
}

/// Every object whose token resolves.
pub fn live() -> impl Iterator<Item = Pinned> {
    (0..slot_count()).filter_map(slot_at).filter(|slot| slot.pin(slot.generation())).map(Pinned)
}

#[inline]
pub fn is_alive(token: Token) -> bool {
    slot_at(index_of(token)).is_some_and(|slot| slot.is_alive(generation_of(token)))
}

/// The token of the object that has this address now.
pub fn token_at(address: Raw) -> Option<Token> {
    addresses(address as usize).lock().get(&(address as usize)).copied()
}

/// A lane for one user of [`glance`], shared with as few others as possible.
pub fn next_lane() -> &'static Lane {
    static TAKEN: AtomicUsize = AtomicUsize::new(0);
    &READERS[TAKEN.fetch_add(1, Relaxed) % LANES]
}

/// Looks at an object like [`Pinned::resolve`], but without writing to its slot.
#[inline(always)]
#[allow(clippy::redundant_locals)]
pub fn glance<R>(lane: &Lane, token: Token, look: impl FnOnce(&Object) -> R) -> Option<R> {
    struct Entered<'a>(&'a Lane, &'static Slot<Entry>);
    impl Drop for Entered<'_> {
        #[inline(always)]
        fn drop(&mut self) {
            if self.0.leave() {
                drop(Pinned(self.1));
            }
        }
    }

    let slot = slot_at(index_of(token))?;
    let entered = lane.enter(token as u64).then(|| Entered(lane, slot));
    // Declared after the lane, so that what it owns goes before a release that leaving may run.
    let look = look;
    let _pinned = if entered.is_some() {
        slot.is_alive(generation_of(token)).then_some(None)?
    } else {
        Some(Pinned::resolve(token)?)
    };
    // SAFETY: either we have a pin, or the slot was alive after the lane was entered, so that whoever
    // kills it leaves us one.
    Some(look(&unsafe { slot.value() }.object))
}

/// An object that no other call is using or can start to use. It must not be held across anything that
/// may block or run a callback.
pub struct Alone(&'static Slot<Entry>, u64);

impl Alone {
    #[inline(always)]
    pub fn take(token: Token) -> Option<Self> {
        let (slot, generation) = (slot_at(index_of(token))?, generation_of(token));
        slot.take_alone(generation).then(|| Self(slot, generation))
    }
}

impl Deref for Alone {
    type Target = Object;

    #[inline(always)]
    fn deref(&self) -> &Object {
        // SAFETY: `self` has the value.
        &unsafe { self.0.value() }.object
    }
}

impl Drop for Alone {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: `self` took the value with this generation, and is gone after this.
        unsafe { self.0.put_back(self.1) };
    }
}

/// Keeps an object, and the driver's reference to it, in place.
pub struct Pinned(&'static Slot<Entry>);

impl Pinned {
    #[inline]
    pub fn resolve(token: Token) -> Option<Self> {
        let slot = slot_at(index_of(token))?;
        slot.pin(generation_of(token)).then(|| Self(slot))
    }

    pub(super) fn insert(object: Object, owner: Owner) -> Result<Self> {
        let Some((index, home)) = FREE.take(grow) else {
            refuse!(cl::CL_OUT_OF_HOST_MEMORY, "{} OpenCL objects are alive; release some", CHUNK * CHUNKS);
        };
        let slot = slot_at(index as usize).expect("a free index has a slot");
        let token = MARK | (slot.generation() << INDEX_BITS) as Token | Token::from(index);
        let address = object.raw() as usize;
        // SAFETY: the free list gave this empty slot to us alone.
        unsafe { slot.fill(Entry { token, home, object }, owner) };
        let replaced = addresses(address).lock().insert(address, token);
        // Another library freed that object behind our back, and the driver has reused its address.
        if let Some(gone) = replaced.and_then(Self::resolve) {
            gone.disown();
            gone.settle(gone.0.remove_all_users());
        }
        Ok(Self(slot))
    }

    #[inline]
    fn entry(&self) -> &Entry {
        // SAFETY: `self` is a pin.
        unsafe { self.0.value() }
    }

    #[inline]
    pub fn token(&self) -> Token {
        self.entry().token
    }

    #[inline]
    pub fn is(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }

    pub fn is_permanent(&self) -> bool {
        self.0.is_permanent()
    }

    /// The number of references that the user has.
    pub fn users(&self) -> u64 {
        self.0.users()
    }

    pub(super) fn add_user(&self) -> Option<u64> {
        self.0.add_user()
    }

    pub(super) fn remove_user(&self) -> Option<Left> {
        self.0.remove_user().map(|left| self.settle(left))
    }

    pub(super) fn add_child(&self) -> bool {
        self.0.add_child()
    }

    pub(super) fn remove_child(&self) {
        self.settle(self.0.remove_child());
    }

    fn settle(&self, left: Left) -> Left {
        if left == Left::Nobody && self.can_be_argument() {
            READERS.iter().for_each(|lane| lane.hand_pin(self.token() as u64, self.0));
        }
        left
    }

    /// Gives up the pin, and reports how the driver took the release if this was the last one.
    pub fn unpin(self) -> Result<()> {
        let this = std::mem::ManuallyDrop::new(self);
        // SAFETY: `this` is a pin, and is neither used nor dropped afterwards.
        unsafe { if this.0.unpin() { destroy(this.0) } else { Ok(()) } }
    }
}

/// # Safety
/// As for [`Slot::empty`].
#[inline(never)]
unsafe fn destroy(slot: &Slot<Entry>) -> Result<()> {
    // SAFETY: passed on to the caller.
    let Entry { token, home, object } = unsafe { slot.empty() }.expect("a pinned slot is full");
    let address = object.raw() as usize;
    {
        let mut addresses = addresses(address).lock();
        if addresses.get(&address) == Some(&token) {
            addresses.remove(&address);
        }
    }
    // A slot whose generations are used up is retired, so that no token is ever valid twice.
    if slot.generation() != 0 {
        FREE.give_back(index_of(token) as u32, home);
    }
    object.destroy()
}

impl Deref for Pinned {
    type Target = Object;

    #[inline]
    fn deref(&self) -> &Object {
        &self.entry().object
    }
}

impl Clone for Pinned {
    fn clone(&self) -> Self {
        self.0.pin_again();
        Self(self.0)
    }
}

impl Drop for Pinned {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: `self` is a pin, and is gone after this.
        unsafe {
            if self.0.unpin() {
                // The release that asked for this has returned, so a failure has no one to go to.
                let _ = destroy(self.0);
            }
        }
    }
}
