//! Every interleaving of two threads on a slot of the handle table, and many of three, under loom.
//!
//! Loom itself fails a test in which the value is read while it is written or taken.

#[allow(dead_code)]
#[path = "../src/handle/slot.rs"]
mod slot;

mod sync {
    pub use loom::cell::UnsafeCell;
    pub use loom::sync::atomic::AtomicU64;
    pub use loom::thread::yield_now;

    pub fn store_load_barrier() {
        loom::sync::atomic::fence(std::sync::atomic::Ordering::SeqCst);
    }
}

use loom::sync::Arc;
use loom::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use loom::thread;
use slot::{Lane, Left, Owner, Slot};

const FIRST: u32 = 7;
const TOKEN: u64 = 1;

/// A slot, used as `table.rs` uses it, with the user's one reference to its first value.
#[derive(Default)]
struct Table {
    slot: Slot<u32>,
    lane: Lane,
    destroyed: AtomicUsize,
}

impl Table {
    fn new() -> Arc<Self> {
        let table = Arc::new(Self::default());
        table.fill(FIRST);
        table
    }

    fn fill(&self, value: u32) {
        // SAFETY: the tests fill the slot only when it is empty, from one thread.
        unsafe { self.slot.fill(value, Owner::User) };
        self.unpin();
    }

    /// Tells whether this destroyed the value.
    fn unpin(&self) -> bool {
        // SAFETY: each caller has a pin, and only the last one empties the slot.
        let is_last = unsafe { self.slot.unpin() && self.slot.empty().is_some() };
        self.destroyed.fetch_add(is_last.into(), SeqCst);
        is_last
    }

    fn with_pin<R>(&self, body: impl FnOnce() -> R) -> Option<R> {
        let result = self.slot.pin(0).then(body)?;
        self.unpin();
        Some(result)
    }

    fn read(&self) -> Option<u32> {
        // SAFETY: it is read under a pin.
        self.with_pin(|| unsafe { *self.slot.value() })
    }

    fn glance(&self) -> Option<u32> {
        if !self.lane.enter(TOKEN) {
            return self.read();
        }
        // SAFETY: the slot was alive after the lane was entered.
        let value = self.slot.is_alive(0).then(|| unsafe { *self.slot.value() });
        if self.lane.leave() {
            self.unpin();
        }
        value
    }

    fn read_alone(&self) -> Option<u32> {
        // SAFETY: the value is read while it is taken, and then put back.
        self.slot.take_alone(0).then(|| unsafe {
            let value = *self.slot.value();
            self.slot.put_back(0);
            value
        })
    }

    fn settle(&self, left: Left) -> Left {
        if left == Left::Nobody {
            self.lane.hand_pin(TOKEN, &self.slot);
        }
        left
    }

    fn release(&self) -> Option<Left> {
        self.with_pin(|| self.slot.remove_user().map(|left| self.settle(left))).flatten()
    }

    fn retain(&self) -> bool {
        self.with_pin(|| self.slot.add_user()).flatten().is_some()
    }

    fn assert_destroyed(&self, times: usize) {
        assert_eq!(self.destroyed.load(SeqCst), times);
    }
}

fn spawn<R: 'static>(table: &Arc<Table>, body: fn(&Table) -> R) -> thread::JoinHandle<R> {
    let table = table.clone();
    thread::spawn(move || body(&table))
}

fn race_release_with(readers: &'static [fn(&Table) -> Option<u32>]) {
    let mut model = loom::model::Builder::new();
    // Three threads have too many schedules, so they get those with up to two preemptions.
    model.preemption_bound = (readers.len() > 1).then_some(2);
    model.check(move || {
        let table = Table::new();
        let readers: Vec<_> = readers.iter().map(|&read| spawn(&table, read)).collect();
        assert_eq!(table.release(), Some(Left::Nobody));
        for reader in readers {
            assert!(matches!(reader.join().unwrap(), None | Some(FIRST)));
        }
        table.assert_destroyed(1);
        assert_eq!(table.read(), None);
    });
}

#[test]
fn release_racing_a_call_destroys_once_after_it() {
    race_release_with(&[Table::read]);
}

#[test]
fn release_racing_a_lone_user_destroys_once_after_it() {
    race_release_with(&[Table::read_alone]);
}

#[test]
fn a_lone_user_excludes_pins_and_other_lone_users() {
    for other_is_alone in [false, true] {
        loom::model(move || {
            let (table, guarded) = (Table::new(), Arc::new(sync::UnsafeCell::new(0)));
            let count = |table: &Table, guarded: &sync::UnsafeCell<u32>, is_alone: bool| {
                // SAFETY: loom checks that the two writes are ordered; the value is put back by its taker.
                unsafe {
                    let add = || guarded.with_mut(|count| *count += 1);
                    if is_alone {
                        table.slot.take_alone(0).then(add).map(|()| table.slot.put_back(0)).is_some()
                    } else {
                        table.with_pin(add).is_some()
                    }
                }
            };
            let shared = (table.clone(), guarded.clone());
            let other = thread::spawn(move || count(&shared.0, &shared.1, other_is_alone));
            let counted = u32::from(count(&table, &guarded, true)) + u32::from(other.join().unwrap());
            // SAFETY: both threads are done.
            assert_eq!(guarded.with(|count| unsafe { *count }), counted);
            assert!(counted > 0);
        });
    }
}

#[test]
fn release_racing_two_calls_destroys_once_after_both() {
    race_release_with(&[Table::read, Table::read]);
}

#[test]
fn release_racing_a_glance_destroys_once_after_it() {
    race_release_with(&[Table::glance]);
}

#[test]
fn release_racing_two_glances_on_one_lane_destroys_once() {
    race_release_with(&[Table::glance, Table::glance]);
}

#[test]
fn of_two_releases_of_one_reference_one_is_refused() {
    loom::model(|| {
        let table = Table::new();
        let other = spawn(&table, Table::release);
        assert_ne!(table.release().is_some(), other.join().unwrap().is_some());
        table.assert_destroyed(1);
    });
}

#[test]
fn retain_racing_the_last_release_keeps_the_object_or_is_refused() {
    loom::model(|| {
        let table = Table::new();
        let retained = spawn(&table, Table::retain);
        table.release().unwrap();
        let retained = retained.join().unwrap();
        assert_eq!(table.read().is_some(), retained);
        table.assert_destroyed(usize::from(!retained));
    });
}

#[test]
fn a_child_keeps_the_token_alive_but_not_releasable() {
    loom::model(|| {
        let table = Table::new();
        assert!(table.slot.pin(0) && table.slot.add_child());
        let releases = [spawn(&table, Table::release), spawn(&table, Table::release)];
        assert_eq!(
            releases.into_iter().filter_map(|release| release.join().unwrap()).collect::<Vec<_>>(),
            [Left::OnlyChildren]
        );
        assert_eq!(table.read(), Some(FIRST));
        assert_eq!(table.settle(table.slot.remove_child()), Left::Nobody);
        assert!(table.unpin());
    });
}

#[test]
fn the_last_child_and_the_last_user_kill_the_slot_once() {
    loom::model(|| {
        let table = Table::new();
        assert!(table.slot.pin(0) && table.slot.add_child());
        let user = spawn(&table, Table::release);
        let child = table.settle(table.slot.remove_child());
        table.unpin();
        assert_ne!(child == Left::Nobody, user.join().unwrap() == Some(Left::Nobody));
        table.assert_destroyed(1);
    });
}

#[test]
fn a_stale_token_never_reaches_the_next_object() {
    for read in [Table::read, Table::glance, Table::read_alone] {
        loom::model(move || {
            let table = Table::new();
            let stale = spawn(&table, read);
            assert!(table.slot.pin(0));
            table.settle(table.slot.remove_user().unwrap());
            if table.unpin() {
                table.fill(FIRST + 1);
                assert!(table.slot.is_alive(1));
            }
            assert!(matches!(stale.join().unwrap(), None | Some(FIRST)));
            table.assert_destroyed(1);
        });
    }
}
