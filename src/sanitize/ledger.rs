//! What the checks remember of a context: its commands' order, the held commands, and findings that await a wait.

use super::finding::{Finding, Origin, Report};
use super::memory::works_in_place;
use super::mode::is_on;
use super::order::{Awaited, EventKey, Order};
use super::side::{PATIENCE, Side, SideQueues};
use super::simulated;
use super::stepping::Allowances;
use super::vigil::Seen;
use super::watched::Watched;
use crate::bridge::Java;
use crate::driver::cl;
use crate::driver::simulator::Log;
use crate::error::Result;
use crate::handle::{Context, Device, Queue, Ref, Token, is_alive};
use crate::{callback, status};
use parking_lot::{Condvar, Mutex};
use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

/// Older findings that no wait has taken are printed, but never thrown.
const MOST_PARKED: usize = 256;
/// A callback cannot examine a GPU's commands. With this many waiting, it lets go of those that have ended.
const MOST_LEFT_BY_CALLBACKS: usize = 1024;

/// A command and its status.
type Ended = (Arc<Watched>, i32);

/// The commands of a queue that may be waiting for the program.
pub struct Held {
    device: Token,
    is_in_order: bool,
    commands: VecDeque<Arc<Watched>>,
    /// The length at which an enqueue looks at all of them, and not only at the first.
    sweep_at: usize,
}

struct Parked {
    serial: u64,
    event: EventKey,
    report: Report,
}

/// No driver call is made under its lock, since a driver may run a callback that needs it.
#[derive(Default)]
pub struct Book {
    pub order: Order,
    pub held: HashMap<Token, Held>,
    /// The queue of each enqueue that is under way.
    pub entering: Vec<Token>,
    pub last_launch: Option<Origin>,
    /// The areas of the launches that their calls are waiting for.
    pub running: Vec<u64>,
    parked: Vec<Parked>,
    /// The program's queues, and whether each is in order.
    queues: Vec<(Token, bool)>,
}

#[derive(Default)]
pub struct Ledger {
    pub book: Mutex<Book>,
    pub allowances: Arc<Mutex<Allowances>>,
    /// Told when a running launch has been examined.
    pub turn: Condvar,
    settling: Mutex<()>,
    side_queues: SideQueues,
    log: Mutex<Option<Log>>,
}

impl Book {
    /// Whether two of the program's commands can be under way at once.
    pub fn is_concurrent(&mut self) -> bool {
        self.queues.retain(|&(queue, _)| is_alive(queue));
        !matches!(self.queues[..], [] | [(_, true)])
    }

    /// Whether a command that is entering the queue may find itself behind one that waits for the program.
    pub fn may_hold_up(&self, queue: &Ref<Queue>) -> bool {
        let has_rival = || self.entering.iter().filter(|&&entering| entering == queue.token()).count() > 1;
        self.held.contains_key(&queue.token())
            || (queue.context.has_open_gates() || !self.held.is_empty()) && has_rival()
    }

    pub fn hold(&mut self, queue: &Ref<Queue>, command: Watched) {
        let new = || Held {
            device: queue.device.token(),
            is_in_order: queue.is_in_order(),
            commands: VecDeque::new(),
            sweep_at: 0,
        };
        self.held.entry(queue.token()).or_insert_with(new).commands.push_back(Arc::new(command));
    }

    fn park(&mut self, command: &Watched, reports: Vec<Report>) {
        let (serial, event) = (command.serial, (command.event.raw() as usize, command.queue));
        self.parked.extend(reports.into_iter().map(|report| Parked { serial, event, report }));
        self.parked.drain(..self.parked.len().saturating_sub(MOST_PARKED));
    }

    /// The parked findings of the commands that a wait was for.
    pub fn take_due(&mut self, awaited: &Awaited) -> Vec<Report> {
        let due = self.parked.extract_if(.., |parked| self.order.covers(awaited, parked.serial, parked.event.1));
        due.map(|parked| parked.report).collect()
    }

    pub fn take_own(&mut self, event: EventKey) -> Vec<Report> {
        let is_own = |parked: &mut Parked| parked.event == event && self.order.is_latest_with(event.0, parked.serial);
        self.parked.extract_if(.., is_own).map(|parked| parked.report).collect()
    }

    /// The launch that a failure of the device is most likely due to.
    pub fn suspect(&self, may_have_completed: bool) -> Option<Origin> {
        let held = self.held.values().flat_map(|held| &held.commands).filter(|command| command.origin.kernel.is_some());
        held.min_by_key(|command| command.serial)
            .map(|command| command.origin.clone())
            .or(self.last_launch.clone().filter(|_| may_have_completed))
    }
}

pub fn device_failure(launch: &Origin, status: i32, function: &str) -> Finding {
    let message = format!(
        "{} failed on the device: {function} gave {} ({status}). The usual cause is an access far outside a buffer, \
         which a run with these checks on a CPU device names",
        launch.name(),
        status::name(status)
    );
    Finding::new(status::KERNEL_FAILURE, launch, message)
}

impl Ledger {
    pub fn of(context: &Context) -> Arc<Self> {
        context.note.get_or_init(Self::default)
    }

    pub fn side<'s>(&'s self, context: &'s Ref<Context>, device: &'s Ref<Device>) -> Side<'s> {
        Side { queues: &self.side_queues, context, device }
    }

    /// Examines a command that has ended with `status`. `seen` is `None` for one that was held.
    pub fn examine(
        &self,
        java: Java,
        side: Side,
        command: &Watched,
        status: i32,
        seen: Option<Seen>,
    ) -> Result<Vec<Report>> {
        let mut findings = Vec::new();
        if status == cl::CL_COMPLETE {
            let was_held = seen.is_none();
            let (own, touches) = command.examine(side, seen.unwrap_or_default());
            for launch in &command.launches {
                let kernel = launch.origin.kernel.as_ref().map_or("", |kernel| &kernel.name);
                let complaints = self.log.lock().as_mut().map(|log| log.take(kernel)).unwrap_or_default();
                findings.extend(simulated::findings(launch, complaints, side));
            }
            findings.extend(own);
            findings.sort_by_key(|finding| finding.status != status::STRAY_WRITE);
            if command.origin.kernel.is_none() {
                // The device has worked since.
                self.book.lock().last_launch = None;
            }
            if !command.is_opaque {
                findings.extend(self.book.lock().order.settle(command.serial, touches, was_held));
            }
        } else if command.origin.kernel.is_some() && !side.context.has_failed_events() {
            findings.push(device_failure(&command.origin, status, "its event"));
        }
        findings.into_iter().map(|finding| finding.report(java)).collect()
    }

    /// Takes a queue's held commands that have ended, and gives them with its device.
    fn take_ended(&self, queue: Token, is_thorough: bool) -> Option<(Token, Vec<Ended>)> {
        let at = |place: usize| self.book.lock().held.get(&queue)?.commands.get(place).cloned();
        let (device, sweeps) =
            self.book.lock().held.get(&queue).map(|held| {
                (held.device, !held.is_in_order && (is_thorough || held.commands.len() >= held.sweep_at))
            })?;
        let (mut ended, mut place) = (Vec::new(), 0);
        while let Some(command) = at(place) {
            match command.event.status() {
                Ok(status @ ..=cl::CL_COMPLETE) => ended.push((command, status)),
                _ if sweeps => {}
                _ => break,
            }
            place += 1;
        }
        let mut book = self.book.lock();
        let held = book.held.get_mut(&queue)?;
        if sweeps {
            let mut gone = ended.iter().peekable();
            held.commands.retain(|command| gone.next_if(|(ended, _)| Arc::ptr_eq(ended, command)).is_none());
            held.sweep_at = 2 * held.commands.len();
        } else {
            held.commands.drain(..ended.len());
        }
        if held.commands.is_empty() {
            book.held.remove(&queue);
        }
        Some((device, ended))
    }

    /// Examines the held commands that have ended, and parks their findings.
    pub fn settle(&self, java: Java, context: &Ref<Context>, is_thorough: bool) -> Result<()> {
        let are_few =
            || self.book.lock().held.values().map(|held| held.commands.len()).sum::<usize>() < MOST_LEFT_BY_CALLBACKS;
        if callback::is_running() && !works_in_place(context) && are_few() {
            return Ok(());
        }
        // A wait must not return while another thread is still examining what it waited for.
        let Some(_settling) = (if is_thorough && !callback::is_running() {
            self.settling.try_lock_for(PATIENCE)
        } else {
            self.settling.try_lock()
        }) else {
            return Ok(());
        };
        let queues: Vec<_> = self.book.lock().held.keys().copied().collect();
        let mut ended = Vec::new();
        for (device, commands) in queues.into_iter().filter_map(|queue| self.take_ended(queue, is_thorough)) {
            ended.extend(commands.into_iter().map(|(command, status)| (device, command, status)));
        }
        ended.sort_by_key(|(_, command, _)| command.serial);
        if ended.iter().any(|(_, command, _)| command.is_opaque) {
            self.book.lock().order.gate_opens();
        }
        for (device, command, status) in ended {
            let device = Ref::<Device>::find(device);
            let side = self.side(context, device.as_ref().unwrap_or(&context.devices[0]));
            let reports = self.examine(java, side, &command, status, None)?;
            self.book.lock().park(&command, reports);
        }
        Ok(())
    }
}

pub fn new_context(context: &Context, log: Option<Log>) {
    if log.is_some() {
        *Ledger::of(context).log.lock() = log;
    }
}

pub fn new_queue(queue: &Ref<Queue>) {
    if is_on() && !queue.is_on_device() {
        let ledger = Ledger::of(&queue.context);
        let mut book = ledger.book.lock();
        book.queues.retain(|&(queue, _)| is_alive(queue));
        book.queues.push((queue.token(), queue.is_in_order()));
    }
}

/// Says that the object API made the queue for itself, so that the program need not pay for it.
pub fn own_queue(queue: &Ref<Queue>) {
    Ledger::of(&queue.context).book.lock().queues.retain(|&(listed, _)| listed != queue.token());
}
