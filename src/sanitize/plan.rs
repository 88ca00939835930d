//! What an entry point tells the checks about its command.

use super::area::{Area, OpenMap, Part};
use super::finding::Stack;
use super::footprint::{Access, Touch};
use super::launch::{Launch, Recorded};
use super::memory::Memory;
use super::mode::is_on;
use super::region::Region;
use crate::bridge::Java;
use crate::check::WorkSize;
use crate::driver::Raw;
use crate::error::Result;
use crate::handle::{Arguments, CommandBuffer, Keep, Kernel, Mem, Ref};
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

enum MapChange {
    Open { part: Part, map: OpenMap },
    Close { part: Part, address: usize },
}

/// Keeps launches on other threads from closing a page that the host is about to get.
struct MapUnderWay(Arc<Area>);

impl MapUnderWay {
    fn new(part: &Part) -> Self {
        part.area.maps_under_way.fetch_add(1, SeqCst);
        Memory::of(part.owner).as_ref().and_then(Memory::guard).inspect(|guard| guard.open_last_page());
        Self(part.area.clone())
    }
}

impl Drop for MapUnderWay {
    fn drop(&mut self) {
        self.0.maps_under_way.fetch_sub(1, SeqCst);
    }
}

#[derive(Default)]
pub struct Plan {
    pub(super) touches: Vec<Touch>,
    /// The memory that the command may write.
    pub(super) written: Vec<Part>,
    pub(super) read_back: Option<(Part, usize)>,
    pub(super) launches: Vec<Launch>,
    map_change: Option<MapChange>,
    mapping: Option<MapUnderWay>,
    pub(super) is_opaque: bool,
    pub(super) reaches_host: bool,
    pub(super) is_marker: bool,
    pub(super) is_barrier: bool,
}

impl Plan {
    pub fn reads(&mut self, region: Option<Region>) {
        self.touches.extend(region.map(|Region(part, pieces)| Touch::new(&part, Access::Read, pieces)));
    }

    pub fn writes(&mut self, region: Option<Region>) {
        if let Some(Region(part, pieces)) = region {
            self.touches.push(Touch::new(&part, Access::Write, pieces));
            self.written.push(part);
        }
    }

    /// A read whose bytes go to the host.
    pub fn reads_back(&mut self, region: Option<Region>) {
        self.read_back =
            region.as_ref().and_then(|Region(part, pieces)| Some((part.clone(), pieces.ranges.first()?.start)));
        self.reads(region);
    }

    pub fn transfers(&mut self, region: Option<Region>, reads: bool) {
        if reads { self.reads_back(region) } else { self.writes(region) }
    }

    pub fn maps(&mut self, region: Option<Region>, writes: bool) {
        self.map_change = region.as_ref().map(|Region(part, pieces)| MapChange::Open {
            part: part.clone(),
            map: OpenMap { address: 0, pieces: pieces.clone(), writes, is_uncertain: false, stack: None },
        });
        self.mapping = region.as_ref().map(|Region(part, _)| MapUnderWay::new(part));
        match &region {
            Some(Region(part, _)) if !writes && part.area.may_be_staging() => self.reads(region),
            _ => self.transfers(region, !writes),
        }
    }

    pub fn mapped_at(&mut self, address: Raw) {
        if let Some(MapChange::Open { map, .. }) = &mut self.map_change {
            map.address = address as usize;
        }
    }

    /// `region` is any of the object's.
    pub fn unmaps(&mut self, region: Option<Region>, address: Raw) {
        let (Some(Region(part, _)), address) = (region, address as usize) else { return };
        // Of several mappings at one address, it is not known which one ends.
        let maps = part.area.maps.lock();
        let written = match maps.iter().filter(|map| map.address == address).collect::<Vec<_>>()[..] {
            [only] if only.writes && !only.is_uncertain => Some(Region(part.clone(), only.pieces.clone())),
            _ => None,
        };
        drop(maps);
        self.writes(written);
        self.map_change = Some(MapChange::Close { part, address });
    }

    pub fn launches(
        &mut self,
        java: Java,
        function: &'static str,
        kernel: &Ref<Kernel>,
        arguments: &Arguments,
        size: &WorkSize,
    ) -> Result<()> {
        let launch = Launch::new(java, function, kernel, arguments, size)?;
        // Such a kernel may talk to the host, or to another kernel, while it runs.
        let shares_live = launch.pointers.iter().any(|pointer| pointer.part.area.has_atomics.load(SeqCst));
        if shares_live || !arguments.host_memory.borrow().is_empty() {
            (self.is_opaque, self.reaches_host) = (true, true);
        }
        self.launches.push(launch);
        Ok(())
    }

    pub fn replays(&mut self, buffer: &CommandBuffer) {
        self.launches = buffer.note.get_or_init(Recorded::default).lock().clone();
        // A command buffer has an order of its own.
        self.launches.iter_mut().flat_map(|launch| &mut launch.pointers).for_each(|pointer| pointer.forget_access());
        let used = buffer.used.lock();
        let objects =
            used.iter().filter_map(|keep| if let Keep::Object(object) = keep { Some(object.clone()) } else { None });
        self.written = objects.filter_map(Part::of).collect();
    }

    pub fn orders(&mut self, is_barrier: bool) {
        (self.is_marker, self.is_barrier) = (true, is_barrier);
    }

    /// The command waits for something that is no event.
    pub fn waits_unseen(&mut self) {
        self.is_opaque = true;
    }

    /// The command tells the host, or something else that Ochre cannot follow, that its turn has come.
    pub fn signals(&mut self) {
        self.reaches_host = true;
    }

    pub(super) fn change_maps(&mut self, stack: Option<&Stack>) {
        match self.map_change.take() {
            Some(MapChange::Open { part, map }) => {
                let stack = stack.filter(|_| !part.area.is_fine_grained.load(SeqCst)).cloned();
                part.area.maps.lock().push(OpenMap { stack, ..map });
            }
            Some(MapChange::Close { part, address }) => part.area.close_map(address),
            None => {}
        }
    }
}

/// Forgets a mapping that the program was not given.
pub fn undo_map(mem: &Ref<Mem>, address: Raw) {
    if is_on()
        && let Some(part) = Part::of_mem(mem)
    {
        part.area.close_map(address as usize);
    }
}
