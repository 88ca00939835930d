//! Which of a context's latest commands are ordered before which, and the collisions between those that are not.

use super::finding::{Finding, Origin};
use super::footprint::Touch;
use crate::handle::Token;
use crate::status;
use std::collections::{HashMap, VecDeque};

const WINDOW: usize = 1024;
const WORDS: usize = WINDOW / 64;

/// A set of commands, by serial number. Those that are more than a window older than its newest count as in it.
#[derive(Clone, Copy, Default)]
struct Past {
    newest: u64,
    /// Bit `n` stands for the command `newest - n`.
    bits: [u64; WORDS],
}

impl Past {
    fn only(serial: u64) -> Self {
        Self { newest: serial, bits: std::array::from_fn(|word| u64::from(word == 0)) }
    }

    fn has(&self, serial: u64) -> bool {
        let Some(age) = self.newest.checked_sub(serial) else { return false };
        self.bits.get(age as usize / 64).is_none_or(|word| word >> (age % 64) & 1 != 0)
    }

    fn bits_from(&self, newest: u64) -> [u64; WORDS] {
        let shift = (newest - self.newest) as usize;
        let word = |index: usize, back| index.checked_sub(shift / 64 + back).map_or(0, |index| self.bits[index]);
        std::array::from_fn(|index| {
            word(index, 0) << (shift % 64) | word(index, 1).unbounded_shr(64 - shift as u32 % 64)
        })
    }

    fn include(&mut self, other: &Self) {
        let newest = self.newest.max(other.newest);
        let (mine, theirs) = (self.bits_from(newest), other.bits_from(newest));
        *self = Self { newest, bits: std::array::from_fn(|index| mine[index] | theirs[index]) };
    }
}

#[derive(Clone, Copy, Default)]
struct Ancestry {
    /// What it comes after, for any reason.
    past: Past,
    /// What it comes after through queues and events alone. A wait for it delivers their findings.
    causes: Past,
}

impl Ancestry {
    fn include(&mut self, other: &Self) {
        self.past.include(&other.past);
        self.causes.include(&other.causes);
    }
}

/// The commands that a wait was for.
#[derive(Default)]
pub struct Awaited {
    causes: Past,
    queues: Vec<Token>,
}

#[derive(Default)]
struct Lane {
    all: Ancestry,
    /// What the queue's next command comes after.
    floor: Ancestry,
}

struct Entry {
    serial: u64,
    ancestry: Ancestry,
    queue: Token,
    event: usize,
    origin: Origin,
    follows_queue: bool,
    touches: Vec<Touch>,
    was_held: bool,
}

/// A command's event, as its address and its queue.
pub type EventKey = (usize, Token);

/// What orders a new command.
pub struct Placement<'p> {
    pub queue: Token,
    pub waits: &'p [EventKey],
    pub follows_queue: bool,
    pub holds_queue: bool,
    /// For a blocking call, the latest command when it began.
    pub blocked_since: Option<u64>,
}

#[derive(Default)]
pub struct Order {
    latest: u64,
    entries: VecDeque<Entry>,
    lanes: HashMap<Token, Lane>,
    /// What the host knows to have ended, on any of its threads.
    seen: Past,
    /// The same, at the last time that the host let a held command go.
    seen_at_opening: Past,
}

impl Order {
    fn index_of(&self, serial: u64) -> Option<usize> {
        self.entries.len().checked_sub((self.latest - serial) as usize + 1)
    }

    /// An event that is not in the window may be another library's, so all of its queue counts.
    fn ancestry_of(&self, (event, queue): EventKey) -> Ancestry {
        let known = self.entries.iter().rev().find(|entry| entry.event == event).map(|entry| entry.ancestry);
        known.or_else(|| self.lanes.get(&queue).map(|lane| lane.all)).unwrap_or_default()
    }

    pub fn latest(&self) -> u64 {
        self.latest
    }

    /// A blocking command is entered only when it has ended. These came meanwhile, and may have waited for it.
    fn overtakers(&self, queue: Token, since: u64) -> impl Iterator<Item = u64> {
        let meanwhile = self.entries.iter().rev().take_while(move |entry| entry.serial > since);
        let first = meanwhile.clone().filter(|entry| entry.queue == queue && entry.follows_queue).last();
        meanwhile.filter(move |it| first.is_some_and(|first| it.ancestry.past.has(first.serial))).map(|it| it.serial)
    }

    /// Gives the new command's serial number.
    pub fn enter(&mut self, placement: &Placement, event: usize, origin: &Origin) -> u64 {
        self.latest += 1;
        let (serial, &Placement { queue, follows_queue, .. }) = (self.latest, placement);
        let mut ancestry = Ancestry { past: Past::only(serial), causes: Past::only(serial) };
        ancestry.past.include(&self.seen);
        placement.waits.iter().for_each(|&wait| ancestry.include(&self.ancestry_of(wait)));
        if let Some(since) = placement.blocked_since {
            self.overtakers(queue, since).for_each(|overtaker| ancestry.past.include(&Past::only(overtaker)));
        }
        let lane = self.lanes.entry(queue).or_default();
        ancestry.include(if follows_queue { &lane.all } else { &lane.floor });
        lane.all.include(&ancestry);
        if placement.holds_queue {
            lane.floor.include(&ancestry);
        }
        if self.entries.len() == WINDOW {
            self.entries.pop_front();
        }
        let (origin, touches) = (origin.clone(), Vec::new());
        self.entries.push_back(Entry {
            serial,
            ancestry,
            queue,
            event,
            origin,
            follows_queue,
            touches,
            was_held: false,
        });
        if serial.is_multiple_of(WINDOW as u64) {
            self.lanes.retain(|_, lane| serial - lane.all.past.newest < WINDOW as u64);
        }
        serial
    }

    /// Whatever follows the queue's commands from now on follows the event too.
    pub fn follow(&mut self, queue: Token, event: EventKey) {
        let ancestry = self.ancestry_of(event);
        self.lanes.entry(queue).or_default().all.include(&ancestry);
    }

    fn see(&mut self, ancestry: Ancestry, queue: Token, awaited: &mut Awaited) {
        self.seen.include(&ancestry.past);
        awaited.causes.include(&ancestry.causes);
        awaited.queues.push(queue);
    }

    pub fn see_command(&mut self, serial: u64, awaited: &mut Awaited) {
        if let Some(index) = self.index_of(serial) {
            self.see(self.entries[index].ancestry, self.entries[index].queue, awaited);
        }
    }

    pub fn see_event(&mut self, event: EventKey, awaited: &mut Awaited) {
        self.see(self.ancestry_of(event), event.1, awaited);
    }

    pub fn see_queue(&mut self, queue: Token, awaited: &mut Awaited) {
        self.see(self.lanes.get(&queue).map(|lane| lane.all).unwrap_or_default(), queue, awaited);
    }

    /// A driver gives the address of a released event to a new one.
    pub fn is_latest_with(&self, event: usize, serial: u64) -> bool {
        self.entries.iter().rev().find(|entry| entry.event == event).is_none_or(|entry| entry.serial == serial)
    }

    /// Of a command that has left the window, only its queue is known.
    pub fn covers(&self, awaited: &Awaited, serial: u64, queue: Token) -> bool {
        if self.index_of(serial).is_some() { awaited.causes.has(serial) } else { awaited.queues.contains(&queue) }
    }

    pub fn gate_opens(&mut self) {
        self.seen_at_opening = self.seen;
    }

    /// Notes what a command that has ended touched, and gives its first collision.
    pub fn settle(&mut self, serial: u64, touches: Vec<Touch>, was_held: bool) -> Option<Finding> {
        let index = self.index_of(serial).filter(|_| !touches.is_empty())?;
        (self.entries[index].touches, self.entries[index].was_held) = (touches, was_held);
        let this = &self.entries[index];
        let follows = |later: &Entry, earlier: &Entry| {
            later.ancestry.past.has(earlier.serial) || later.was_held && self.seen_at_opening.has(earlier.serial)
        };
        let mut others = self.entries.iter().rev().filter(|other| !follows(this, other) && !follows(other, this));
        others.find_map(|other| missing_wait(this, other))
    }
}

fn missing_wait(this: &Entry, other: &Entry) -> Option<Finding> {
    let mut pairs = this.touches.iter().flat_map(|mine| other.touches.iter().map(move |theirs| (mine, theirs)));
    let (mine, theirs, bytes) = pairs.find_map(|(mine, theirs)| Some((mine, theirs, mine.collision(theirs)?)))?;
    let message = format!(
        "{} {} bytes {} to {} of {}, and {} {} them{}, but nothing orders the two commands",
        this.origin.name(),
        mine.verb(),
        bytes.start - mine.origin,
        bytes.end - 1 - mine.origin,
        mine.argument.map_or(mine.noun.to_owned(), |index| this.origin.argument(index)),
        other.origin.name(),
        theirs.verb(),
        theirs.argument.map_or(String::new(), |index| format!(" through {}", other.origin.argument(index))),
    );
    Some(Finding {
        argument: mine.argument,
        made: mine.made.clone(),
        other: Some(other.origin.stack.clone()),
        ..Finding::new(status::MISSING_WAIT, &this.origin, message)
    })
}
