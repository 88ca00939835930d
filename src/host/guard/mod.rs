//! Guard pages: host memory in the middle of addresses that nothing else uses, where any access is noted and survived.

#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
#[path = "."]
mod system {
    mod fault;
    mod processor;
    pub mod reservation;
    mod slot;
}

#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
#[path = "."]
mod system {
    #[path = "absent.rs"]
    pub mod reservation;
}

pub use system::reservation::Reservation;
