//! Accesses outside an object, as its guard zones and guard pages show them.

use super::area::Area;
use super::contents::{Contents, departures};
use crate::error::Result;
use std::sync::atomic::Ordering::SeqCst;

#[derive(Clone, Copy)]
pub struct Stray {
    /// In bytes from the start of the memory's owner.
    pub position: isize,
    pub is_write: bool,
}

/// The first and the last position in each zone that was written.
fn take_from_zones(contents: &Contents, area: &Area) -> Result<Vec<isize>> {
    let mut writes = Vec::new();
    for zone in contents.zones().into_iter().filter(|zone| !zone.is_empty() && area.is_fenced.load(SeqCst)) {
        if let Some(extremes) = departures(&contents.read(zone.clone())?, zone.start, area.pattern) {
            writes.extend(extremes);
            contents.fill(zone, area.pattern)?;
        }
    }
    Ok(writes)
}

/// The nearest stray write, or else the nearest stray read. The guards are then as good as new.
pub fn take(contents: &Contents, area: &Area) -> Result<Option<Stray>> {
    let [read, far_write] = contents.memory.guard().map_or([None; 2], |guard| guard.take_strays());
    let in_zones = || take_from_zones(contents, area);
    let mut writes = contents.memory.guard().map_or_else(in_zones, |guard| guard.unwatched(in_zones))?;
    writes.extend(far_write);
    let distance = |&position: &isize| if position < 0 { -position } else { position - contents.memory.size as isize };
    let write = writes.into_iter().min_by_key(distance).map(|position| Stray { position, is_write: true });
    Ok(write.or(read.map(|position| Stray { position, is_write: false })))
}
