//! The checks' side of one enqueue, from before the driver is called to the examination.

use super::area::Claim;
use super::finding::{Finding, Origin, Report, Stack, deliver};
use super::launch::Launch;
use super::ledger::Ledger;
use super::order::{Awaited, Placement};
use super::plan::Plan;
use super::side::{PATIENCE, await_end};
use super::vigil::Vigil;
use super::waits::{blame, key_of};
use super::watched::Watched;
use crate::bridge::Java;
use crate::driver::OwnedEvent;
use crate::error::{Error, Result};
use crate::handle::{Event, Queue, Ref, Token};
use crate::{callback, status};
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

/// A command's place, from just before it is enqueued.
struct Entering {
    ledger: Arc<Ledger>,
    queue: Token,
    /// The context's latest command at that time.
    since: u64,
    is_held: bool,
    /// The areas that other launches must leave alone meanwhile, so that each stray has one author.
    running: Vec<u64>,
    claims: Vec<Claim>,
    vigil: Option<Vigil>,
    findings: Vec<Finding>,
}

fn remove_one<T: PartialEq>(items: &mut Vec<T>, item: &T) {
    if let Some(place) = items.iter().position(|listed| listed == item) {
        items.swap_remove(place);
    }
}

impl Drop for Entering {
    fn drop(&mut self) {
        // The next launch must find no trace of this one.
        (self.vigil, self.claims) = (None, Vec::new());
        let mut book = self.ledger.book.lock();
        remove_one(&mut book.entering, &self.queue);
        self.running.iter().for_each(|area| remove_one(&mut book.running, area));
        self.ledger.turn.notify_all();
    }
}

/// The command that a watch is about.
#[derive(Clone, Copy)]
pub struct Subject<'s> {
    pub java: Java<'s>,
    pub function: &'static str,
    pub queue: &'s Ref<Queue>,
    pub waits: &'s [Ref<Event>],
}

#[derive(Default)]
pub struct Watch {
    pub plan: Plan,
    is_blocking: bool,
    entering: Option<Entering>,
    event: Option<OwnedEvent>,
}

impl Watch {
    pub fn blocks(&mut self) {
        self.is_blocking = true;
    }

    pub fn is_enqueued_as(&mut self, event: &OwnedEvent) {
        self.event = event.try_clone().ok();
    }

    /// Precedes the enqueue.
    pub fn begin(&mut self, Subject { java, queue, waits, .. }: Subject) -> Result<()> {
        if self.entering.is_some() {
            return Ok(());
        }
        let (context, ledger) = (&queue.context, Ledger::of(&queue.context));
        if !ledger.book.lock().held.is_empty() {
            ledger.settle(java, context, false)?;
        }
        let open: Vec<_> = waits.iter().filter(|event| !event.has_ended()).collect();
        self.plan.is_opaque |= callback::is_running() || open.iter().any(|event| matches!(***event, Event::Free(_)));
        let mut running: Vec<_> =
            self.plan.launches.iter().flat_map(Launch::owners).map(|it| it.part.area.id()).collect();
        let (since, is_held, wants_changes) = {
            let (mut book, is_blocked) = (ledger.book.lock(), self.plan.is_opaque || !open.is_empty());
            if !is_blocked && !book.held.contains_key(&queue.token()) {
                ledger.turn.wait_while_for(
                    &mut book,
                    |book| running.iter().any(|area| book.running.contains(area)),
                    PATIENCE,
                );
            }
            book.entering.push(queue.token());
            let is_held = is_blocked || book.may_hold_up(queue);
            running.retain(|_| !is_held);
            book.running.extend(&running);
            (book.order.latest(), is_held, book.is_concurrent())
        };
        let mut claims: Vec<Claim> = Vec::new();
        let launched =
            self.plan.launches.iter().flat_map(|launch| &launch.pointers).map(|pointer| (&pointer.part, true));
        for (part, is_launch) in launched.chain(self.plan.written.iter().map(|part| (part, false))) {
            if claims.iter().all(|claim| claim.area.id() != part.area.id()) {
                claims.push(Claim::new(&part.area, is_launch));
            }
        }
        let (mut vigil, mut findings) = (None, Vec::new());
        if let ([launch], [], false) = (&self.plan.launches[..], &self.plan.written[..], is_held) {
            findings.extend(launch.mapped_arguments());
            vigil = Some(Vigil::begin(
                launch,
                &claims,
                ledger.side(context, &queue.device),
                &ledger.allowances,
                wants_changes,
            ));
        }
        self.entering =
            Some(Entering { ledger, queue: queue.token(), since, is_held, running, claims, vigil, findings });
        Ok(())
    }

    /// Follows a call that failed.
    pub fn explain(&self, it: Subject, error: Error) -> Error {
        let is_late = self.is_blocking || error.status().is_some_and(status::is_always_late);
        if is_late { blame(it.java, &it.queue.context, it.function, error) } else { error }
    }

    /// Follows a call that succeeded, and fails with its findings.
    pub fn conclude(mut self, Subject { java, function, queue, waits }: Subject) -> Result<()> {
        let Some(mut entering) = self.entering.take() else { return Ok(()) };
        let (context, ledger) = (&queue.context, entering.ledger.clone());
        let origin = match &self.plan.launches[..] {
            [launch] => launch.origin.clone(),
            _ => Origin { function, kernel: None, stack: Stack::here(java)? },
        };
        self.plan.change_maps(Some(&origin.stack).filter(|_| !entering.is_held || self.is_blocking));
        if self.plan.launches.is_empty() {
            self.plan.written.iter().for_each(|part| part.area.is_blank.store(false, SeqCst));
        }
        let keys: Vec<_> = waits.iter().filter_map(key_of).collect();
        let placement = Placement {
            queue: queue.token(),
            waits: &keys,
            follows_queue: queue.is_in_order() || self.plan.is_marker && waits.is_empty(),
            holds_queue: self.plan.is_barrier,
            blocked_since: self.is_blocking.then_some(entering.since),
        };
        let mut awaited = Awaited::default();
        let serial = {
            let mut book = ledger.book.lock();
            let serial =
                book.order.enter(&placement, self.event.as_ref().map_or(0, |event| event.raw() as usize), &origin);
            if self.is_blocking || self.plan.reaches_host {
                book.order.see_command(serial, &mut awaited);
            }
            if origin.kernel.is_some() {
                book.last_launch = Some(origin.clone());
            }
            serial
        };
        let Some(event) = self.event else { return Ok(()) };
        let (claims, Plan { is_opaque, touches, read_back, launches, .. }) =
            (std::mem::take(&mut entering.claims), self.plan);
        let mut command =
            Watched { serial, queue: queue.token(), origin, event, is_opaque, claims, touches, read_back, launches };
        let findings = std::mem::take(&mut entering.findings).into_iter();
        let mut reports: Vec<Report> = findings.map(|finding| finding.report(java)).collect::<Result<_>>()?;

        // SAFETY: the queue is the event's, and pinned.
        let end = || unsafe { await_end(queue.raw(), &command.event, || ledger.book.lock().may_hold_up(queue)) };
        match if entering.is_held { None } else { end().map_err(|error| blame(java, context, "clFlush", error))? } {
            Some(status) => {
                let side = ledger.side(context, &queue.device);
                let seen = entering.vigil.take().map(|vigil| vigil.end(&command.launches[0], &command.claims, side));
                reports.extend(ledger.examine(java, side, &command, status, Some(seen.unwrap_or_default()))?);
                drop(command);
            }
            None => {
                command.is_opaque |= !entering.is_held;
                ledger.book.lock().hold(queue, command);
            }
        }
        drop(entering);
        if self.is_blocking {
            ledger.settle(java, context, true)?;
            reports.splice(..0, ledger.book.lock().take_due(&awaited));
        }
        deliver(java, reports)
    }
}
