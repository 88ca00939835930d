//! Closes the last page of an argument during a launch, to see reads just past the end.

use super::area::Area;
use super::memory::Memory;
use parking_lot::Mutex;
use std::collections::HashMap;
use std::sync::Arc;

/// Each look at an access costs two signals, so a kernel gets this many for an argument of one size.
const STEPS: usize = 16_384;
/// The same, once a context has spent [`PLENTY`], as one with ever new sizes does.
const FEWER_STEPS: usize = 1024;
const PLENTY: usize = 16 * STEPS;
const MOST_ALLOWANCES: usize = 4096;

/// A kernel, an argument and a size.
type Usage = (String, Option<usize>, usize);

#[derive(Default)]
pub struct Allowances {
    left: HashMap<Usage, usize>,
    spent: usize,
}

/// A last page that is closed, until this is dropped.
pub struct Stepping {
    memory: Memory,
    allowances: Arc<Mutex<Allowances>>,
    usage: Usage,
    steps: usize,
}

impl Stepping {
    pub fn begin(memory: &Memory, area: &Area, usage: Usage, allowances: &Arc<Mutex<Allowances>>) -> Option<Self> {
        // A system call on a closed page would fail instead of faulting, so the host must have no way to it.
        let guard = memory.guard().filter(|_| !area.is_open_to_host())?;
        let steps = {
            let known = allowances.lock();
            known.left.get(&usage).copied().unwrap_or(if known.spent < PLENTY { STEPS } else { FEWER_STEPS })
        };
        let stepping = guard.watch_last_page(steps).then(|| Self {
            memory: memory.clone(),
            allowances: allowances.clone(),
            usage,
            steps,
        });
        // A map that began meanwhile may have found the page still open.
        stepping.filter(|_| !area.is_open_to_host())
    }
}

impl Drop for Stepping {
    fn drop(&mut self) {
        let Some(guard) = self.memory.guard() else { return };
        let (left, mut allowances) = (guard.end_watch(), self.allowances.lock());
        if allowances.left.len() >= MOST_ALLOWANCES {
            allowances.left.clear();
        }
        allowances.spent += self.steps.saturating_sub(left);
        // A mistake that was found once is found again.
        allowances.left.insert(std::mem::take(&mut self.usage), if guard.has_strays() { self.steps } else { left });
    }
}
