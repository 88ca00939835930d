//! What the checks remember of a buffer, an image or a shared block. None of it keeps the object alive.

use super::finding::Stack;
use super::pieces::Pieces;
use crate::handle::{Mem, Note, Pinned, Ref, Shape, Shared, Token};
use parking_lot::Mutex;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::SeqCst};

static NEXT_ID: AtomicU64 = AtomicU64::new(0);

pub struct OpenMap {
    pub address: usize,
    pub pieces: Pieces,
    pub writes: bool,
    pub is_uncertain: bool,
    /// Where it was made, unless the map may not have run yet.
    pub stack: Option<Stack>,
}

pub struct Area {
    id: AtomicU64,
    /// What its guard zones hold: as any float type, a tiny number that no other buffer nearby has.
    pub pattern: [u8; 2],
    pub made: Mutex<Option<Stack>>,
    /// Whether its guard zones hold the pattern.
    pub is_fenced: AtomicBool,
    /// Whether it may still hold nothing but the pattern of new memory.
    pub is_blank: AtomicBool,
    /// Whether it can change through another object, or as the program's own memory.
    pub has_alias: AtomicBool,
    pub is_fine_grained: AtomicBool,
    pub has_atomics: AtomicBool,
    pub maps: Mutex<Vec<OpenMap>>,
    /// Whether it has `CL_MEM_ALLOC_HOST_PTR`, with which programs get page-locked memory.
    pub is_host_allocated: AtomicBool,
    pub maps_under_way: AtomicUsize,
    launches: AtomicUsize,
    writers: AtomicUsize,
    writers_ever: AtomicU64,
}

impl Area {
    pub fn of(note: &Note) -> Arc<Self> {
        note.get_or_init(|| {
            let id = NEXT_ID.fetch_add(1, SeqCst);
            Self {
                id: id.into(),
                pattern: [0x81 + (id % 113) as u8, 0x85 + (id % 11) as u8],
                made: Mutex::default(),
                is_fenced: false.into(),
                is_blank: false.into(),
                has_alias: false.into(),
                is_fine_grained: false.into(),
                has_atomics: false.into(),
                is_host_allocated: false.into(),
                maps_under_way: 0.into(),
                launches: 0.into(),
                maps: Mutex::default(),
                writers: 0.into(),
                writers_ever: 0.into(),
            }
        })
    }

    pub fn id(&self) -> u64 {
        self.id.load(SeqCst)
    }

    /// Whether the host or a command can reach it without Ochre's knowing.
    pub fn is_aliased(&self) -> bool {
        self.has_alias.load(SeqCst) || self.is_fine_grained.load(SeqCst)
    }

    pub fn is_open_to_host(&self) -> bool {
        // In this order, since a map is listed before it stops being under way.
        self.is_aliased() || self.maps_under_way.load(SeqCst) > 0 || !self.maps.lock().is_empty()
    }

    /// Whether a map of it may be meant only to get its address.
    pub fn may_be_staging(&self) -> bool {
        self.is_host_allocated.load(SeqCst) && self.writers_ever.load(SeqCst) == 0
    }

    pub fn has_unexamined_launches(&self) -> bool {
        self.launches.load(SeqCst) > 0
    }

    pub fn has_rival_launches(&self) -> bool {
        self.launches.load(SeqCst) > 1
    }

    pub fn close_map(&self, address: usize) {
        let mut maps = self.maps.lock();
        if let Some(place) = maps.iter().position(|map| map.address == address) {
            let closed = maps.remove(place);
            // Any of those at the address may be the one that was meant.
            for map in maps.iter_mut().filter(|map| map.address == address) {
                (map.writes, map.is_uncertain, map.stack) = (map.writes || closed.writes, true, None);
            }
        }
    }

    /// Parts it from the commands that have used it.
    pub fn renew_id(&self) {
        self.id.store(NEXT_ID.fetch_add(1, SeqCst), SeqCst);
    }
}

/// Stands for a command that may write to an area, from before it is enqueued until it has been examined.
pub struct Claim {
    pub area: Arc<Area>,
    /// Its place among all claims, if there was no other when it was made.
    alone_as: Option<u64>,
    is_launch: bool,
}

impl Claim {
    pub fn new(area: &Arc<Area>, is_launch: bool) -> Self {
        area.launches.fetch_add(is_launch.into(), SeqCst);
        // In this order, a rival either is counted here or changes the number afterwards.
        let others = area.writers.fetch_add(1, SeqCst);
        let number = area.writers_ever.fetch_add(1, SeqCst) + 1;
        let is_alone = others == 0 && area.writers.load(SeqCst) == 1 && !area.maps.lock().iter().any(|map| map.writes);
        Self { area: area.clone(), alone_as: is_alone.then_some(number), is_launch }
    }

    /// Whether any change since the claim was made is its own command's work.
    pub fn is_alone(&self) -> bool {
        self.alone_as == Some(self.area.writers_ever.load(SeqCst))
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.area.writers.fetch_sub(1, SeqCst);
        self.area.launches.fetch_sub(self.is_launch.into(), SeqCst);
    }
}

/// An object, as a range of the one that owns its memory.
#[derive(Clone)]
pub struct Part {
    pub owner: Token,
    pub area: Arc<Area>,
    pub range: Range<usize>,
    pub is_image: bool,
    pub made: Option<Stack>,
}

impl Part {
    /// An image counts as its pixels without gaps.
    pub fn of_mem(mem: &Ref<Mem>) -> Option<Self> {
        let (owner, range) = match mem.shape {
            Shape::Buffer => (mem.parent.as_deref().unwrap_or(mem), mem.origin..mem.origin + mem.size),
            Shape::Image(image) if image.mip_levels <= 1 => {
                (mem, 0..image.pixel_size * image.bounds.iter().product::<usize>())
            }
            _ => return None,
        };
        let (is_image, made) = (!matches!(mem.shape, Shape::Buffer), Area::of(&mem.note).made.lock().clone());
        Some(Self { owner: owner.token(), area: Area::of(&owner.note), range, is_image, made })
    }

    pub fn of_block(block: &Ref<Shared>) -> Self {
        let area = Area::of(&block.note);
        let made = area.made.lock().clone();
        Self { owner: block.token(), area, range: 0..block.size, is_image: false, made }
    }

    pub fn of(object: Pinned) -> Option<Self> {
        match Ref::cast(object.clone()) {
            Some(mem) => Self::of_mem(&mem),
            None => Ref::cast(object).map(|block| Self::of_block(&block)),
        }
    }
}
