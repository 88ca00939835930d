//! The memory that Ochre gives a driver for an object's contents, and what surrounds it under `-Dochre.check`.

use super::guard::Reservation;
use super::pages::{HeldBack, Pages};
use crate::error::Result;

/// The bytes of a guard zone. It is a multiple of any alignment that a device asks for.
pub const ZONE: usize = 32 << 10;

pub enum Housing {
    Plain(Pages),
    /// With a guard zone on each side.
    Zoned(Pages),
    Guarded(Reservation),
}

impl Housing {
    pub fn zoned(size: usize) -> Result<Self> {
        Pages::new(size.saturating_add(2 * ZONE)).map(Self::Zoned)
    }

    pub fn address(&self) -> *mut u8 {
        match self {
            Self::Plain(pages) => pages.address(),
            Self::Zoned(pages) => pages.address().wrapping_add(ZONE),
            Self::Guarded(reservation) => reservation.address() as *mut u8,
        }
    }

    /// The spare bytes before and after the contents.
    pub fn zones(&self) -> [usize; 2] {
        match self {
            Self::Plain(_) => [0; 2],
            Self::Zoned(_) => [ZONE; 2],
            Self::Guarded(reservation) => [0, reservation.slack()],
        }
    }

    /// Gives back all that it can, while the addresses of the contents stay valid.
    ///
    /// # Safety
    /// Nothing may need the contents any more.
    pub unsafe fn discard(&self) -> HeldBack {
        let (address, size) = match self {
            Self::Plain(pages) | Self::Zoned(pages) => (pages.address() as usize, pages.size()),
            Self::Guarded(reservation) => {
                reservation.retire();
                (reservation.address(), reservation.paged_size())
            }
        };
        // SAFETY: the range is ours; the rest is passed on to the caller.
        unsafe { HeldBack::discard(address, size) }
    }

    pub fn guard(&self) -> Option<&Reservation> {
        if let Self::Guarded(reservation) = self { Some(reservation) } else { None }
    }
}
