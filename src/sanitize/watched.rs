//! A command that has been enqueued, and its examination once it has completed.

use super::area::{Claim, Part};
use super::contents::Contents;
use super::finding::{Finding, Origin};
use super::footprint::Touch;
use super::launch::Launch;
use super::memory::Memory;
use super::side::Side;
use super::strays;
use super::vigil::Seen;
use crate::driver::OwnedEvent;
use crate::handle::Token;
use crate::status;

pub struct Watched {
    pub serial: u64,
    pub queue: Token,
    pub origin: Origin,
    pub event: OwnedEvent,
    /// The program may hold it up in a way that Ochre cannot see, so nothing is known of its order.
    pub is_opaque: bool,
    pub claims: Vec<Claim>,
    pub touches: Vec<Touch>,
    /// What it gives to the host, and from which position on.
    pub read_back: Option<(Part, usize)>,
    /// Several, for a command buffer.
    pub launches: Vec<Launch>,
}

impl Watched {
    fn strays(&self, side: Side) -> Vec<Finding> {
        let mut found = Vec::new();
        for (place, launch) in self.launches.iter().enumerate() {
            for first in launch.owners() {
                let (owner, area) = (first.part.owner, &first.part.area);
                let stray = first
                    .memory
                    .clone()
                    .or_else(|| Memory::of(owner))
                    .and_then(|memory| strays::take(&Contents::new(memory, side), area).ok()?);
                let Some(mut finding) = stray.and_then(|stray| launch.stray_in(owner, stray)) else { continue };
                if area.has_rival_launches()
                    || self.launches[place + 1..].iter().any(|later| later.pointers_into(owner).next().is_some())
                {
                    finding.message +=
                        " (or another launch did, which had the same memory before it could be examined)";
                }
                found.push(finding);
            }
        }
        found
    }

    fn unwritten(&self, side: Side) -> Option<Finding> {
        let (part, start) = self.read_back.as_ref()?;
        Contents::of(part.owner, side)?.is_blank(&part.area, *start).ok().filter(|&is_blank| is_blank)?;
        // A pool that renews memory in a callback may not have had its reads examined first.
        self.touches.iter().find(|touch| touch.area == part.area.id())?;
        let message =
            format!("{} read from a buffer of {} bytes that nothing has written", self.origin.name(), part.range.len());
        Some(Finding { made: part.made.clone(), ..Finding::new(status::UNWRITTEN_MEMORY, &self.origin, message) })
    }

    /// The findings that need no other command, and all that the command touched.
    pub fn examine(&self, side: Side, mut seen: Seen) -> (Vec<Finding>, Vec<Touch>) {
        let mut findings = self.strays(side);
        findings.append(&mut seen.findings);
        findings.extend(self.unwritten(side));
        let mut touches = self.touches.clone();
        let pointers = self.launches.iter().flat_map(|launch| launch.pointers.iter().enumerate());
        touches.extend(
            pointers.filter_map(|(place, pointer)| pointer.touch(seen.changes.remove(&place).unwrap_or_default())),
        );
        (findings, touches)
    }
}
