//! What can be seen only of a launch that runs while its call waits: what it changed, and its reads just past an end.

use super::area::Claim;
use super::changes::Snapshot;
use super::contents::Contents;
use super::finding::Finding;
use super::launch::{Launch, Pointer};
use super::pieces::Pieces;
use super::side::Side;
use super::stepping::{Allowances, Stepping};
use super::strays::Stray;
use crate::handle::Token;
use crate::host::Reservation;
use parking_lot::Mutex;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

/// How far to each side of a sub-buffer its neighbours are compared.
const NEIGHBOURHOOD: usize = 256 << 10;
const LARGEST_SNAPSHOT: usize = 512 << 20;

#[derive(Default)]
pub struct Vigil {
    /// By the place of the pointer.
    arguments: Vec<(usize, Snapshot)>,
    neighbours: Vec<(Token, Snapshot)>,
    stepping: Vec<Stepping>,
}

/// What a vigil saw.
#[derive(Default)]
pub struct Seen {
    pub findings: Vec<Finding>,
    /// By the place of the pointer.
    pub changes: HashMap<usize, Pieces>,
}

/// The ranges of an owner that are near the launch's parts of it, and in none of them.
fn neighbourhood(launch: &Launch, owner: Token, size: usize) -> Vec<Range<usize>> {
    let mut parts: Vec<_> = launch.pointers_into(owner).map(|pointer| pointer.part.range.clone()).collect();
    parts.sort_by_key(|part| part.start);
    let (mut near, mut covered) = (Vec::new(), 0);
    for part in parts.into_iter().chain(std::iter::once(size..size)) {
        if covered < part.start {
            let above_last = if covered == 0 { 0 } else { part.start.min(covered + NEIGHBOURHOOD) };
            near.push(covered..above_last);
            if !part.is_empty() {
                near.push(above_last.max(part.start.saturating_sub(NEIGHBOURHOOD))..part.start);
            }
        }
        covered = covered.max(part.end);
    }
    near.retain(|range| !range.is_empty());
    near
}

fn is_alone(claims: &[Claim], pointer: &Pointer) -> bool {
    claims.iter().any(|claim| claim.area.id() == pointer.part.area.id() && claim.is_alone())
}

impl Vigil {
    pub fn begin(
        launch: &Launch,
        claims: &[Claim],
        side: Side,
        allowances: &Arc<Mutex<Allowances>>,
        wants_changes: bool,
    ) -> Self {
        let mut vigil = Self::default();
        for first in launch.owners().filter(|first| is_alone(claims, first)) {
            let (owner, area) = (first.part.owner, &first.part.area);
            let Some(contents) = Contents::of(owner, side) else { continue };
            if !area.is_aliased() {
                let near = neighbourhood(launch, owner, contents.memory.size).into_iter();
                vigil.neighbours.extend(near.filter_map(|range| Some((owner, Snapshot::take(&contents, range)?))));
            }
            for (place, pointer) in launch.pointers.iter().enumerate().filter(|(_, it)| it.part.owner == owner) {
                if wants_changes && pointer.may_write && pointer.part.range.len() <= LARGEST_SNAPSHOT {
                    vigil.arguments.extend(Snapshot::take(&contents, pointer.part.range.clone()).map(|it| (place, it)));
                }
            }
            let usage = (launch.origin.name(), first.argument, contents.memory.size);
            vigil.stepping.extend(Stepping::begin(&contents.memory, area, usage, allowances));
            // What is there already came from a stray that went further than another buffer's guard pages.
            contents.memory.guard().map(Reservation::take_strays);
        }
        vigil
    }

    /// For a launch that has completed.
    pub fn end(self, launch: &Launch, claims: &[Claim], side: Side) -> Seen {
        drop(self.stepping);
        let contents = |pointer: &Pointer| Contents::of(pointer.part.owner, side).filter(|_| is_alone(claims, pointer));
        let mut seen = Seen::default();
        for first in launch.owners() {
            let (owner, Some(contents)) = (first.part.owner, contents(first)) else { continue };
            let near = self.neighbours.iter().filter(|(of, _)| *of == owner);
            let changed = near.filter_map(|(_, snapshot)| snapshot.extremes(&contents)).flatten();
            let distance = |&at: &usize| launch.pointers_into(owner).map(|it| it.distance_to(at as isize)).min();
            let stray = changed.min_by_key(distance).map(|at| Stray { position: at as isize, is_write: true });
            seen.findings
                .extend(stray.filter(|_| is_alone(claims, first)).and_then(|stray| launch.stray_in(owner, stray)));
        }
        for (place, snapshot) in &self.arguments {
            let pointer = &launch.pointers[*place];
            let parameter = launch.parameter(pointer);
            let scalar = parameter.and_then(|it| Some(it.element_bytes()? / it.built_in?.width.next_power_of_two()));
            let runs = contents(pointer).and_then(|contents| snapshot.runs(&contents, scalar.unwrap_or(1).max(1)));
            seen.changes.extend(runs.filter(|_| is_alone(claims, pointer)).map(|runs| (*place, runs)));
        }
        seen
    }
}
