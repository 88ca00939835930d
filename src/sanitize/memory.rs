//! Where the bytes of a buffer or block are, with its guard zones, and what keeps them there.

use crate::driver::{Defect, OwnedBuffer, cl};
use crate::handle::{Context, Flavor, Mem, Pinned, Shape, Shared, Token};
use crate::host::{Backing, Reservation, ZONE};
use std::sync::Arc;

/// Whether kernels work on the very memory that Ochre gives the driver.
pub fn works_in_place(context: &Context) -> bool {
    context.is_on_host() && !context.platform().has(Defect::DistrustsHostMemory)
}

/// Each has an address, or a buffer's handle.
#[derive(Clone, Copy)]
pub enum Place {
    Host(usize),
    Svm(usize),
    Buffer { raw: usize, origin: usize, is_readable: bool },
}

#[allow(dead_code, reason = "most are only kept")]
#[derive(Clone)]
enum Hold {
    Object(Pinned),
    Backing(Arc<Backing>),
    Padded(Arc<OwnedBuffer>),
}

#[derive(Clone)]
pub struct Memory {
    hold: Hold,
    pub place: Place,
    pub size: usize,
    /// The bytes before it and after it.
    pub zones: [usize; 2],
}

impl Memory {
    /// `None` for an object that was released, and for one whose bytes the checks do not look at.
    pub fn of(owner: Token) -> Option<Self> {
        let object = Pinned::resolve(owner)?;
        let (is_on_host, pinned) = (object.context()?.is_on_host(), Hold::Object(object.clone()));
        if let Some(block) = object.state::<Shared>() {
            let place = match block.flavor {
                Flavor::Svm | Flavor::Unified if is_on_host => Place::Host(block.address),
                Flavor::Svm => Place::Svm(block.address),
                _ => return None,
            };
            return Some(Self { hold: pinned, place, size: block.size, zones: [block.padding; 2] });
        }
        let mem = object.state::<Mem>().filter(|mem| matches!(mem.shape, Shape::Buffer) && !mem.is_from_gl)?;
        let is_readable = mem.flags & (cl::CL_MEM_HOST_NO_ACCESS | cl::CL_MEM_HOST_WRITE_ONLY) == 0;
        let (hold, place, zones) = match (&mem.padded, &mem.backing) {
            (Some(padded), _) => (
                Hold::Padded(padded.clone()),
                Place::Buffer { raw: padded.raw() as usize, origin: ZONE, is_readable },
                [ZONE; 2],
            ),
            (None, Some(backing)) if is_on_host => {
                let place = Place::Host(backing.address() as usize);
                backing
                    .housing()
                    .map_or((pinned, place, [0; 2]), |own| (Hold::Backing(backing.clone()), place, own.zones()))
            }
            (None, _) => (pinned, Place::Buffer { raw: object.raw() as usize, origin: 0, is_readable }, [0; 2]),
        };
        Some(Self { hold, place, size: mem.size, zones })
    }

    /// Whether it can be kept after the object's release without the program's noticing.
    pub fn is_ochres(&self) -> bool {
        !matches!(self.hold, Hold::Object(_))
    }

    pub fn guard(&self) -> Option<&Reservation> {
        if let Hold::Backing(backing) = &self.hold { backing.housing()?.guard() } else { None }
    }
}
