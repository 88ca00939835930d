//! Guard pages: host memory in the middle of addresses that nothing else uses, where any access is noted and survived.

mod fault;
mod processor;
mod reservation;
mod slot;

pub use reservation::Reservation;
