//! For the systems on which Ochre has no guard pages.

pub enum Reservation {}

impl Reservation {
    pub fn new(_: usize) -> Result<Self, &'static str> {
        Err("they need Linux on x86-64 or AArch64")
    }

    pub fn address(&self) -> usize {
        match *self {}
    }

    pub fn paged_size(&self) -> usize {
        match *self {}
    }

    pub fn slack(&self) -> usize {
        match *self {}
    }

    pub fn has_strays(&self) -> bool {
        match *self {}
    }

    pub fn take_strays(&self) -> [Option<isize>; 2] {
        match *self {}
    }

    pub fn watch_last_page(&self, _: usize) -> bool {
        match *self {}
    }

    pub fn open_last_page(&self) {}

    pub fn end_watch(&self) -> usize {
        match *self {}
    }

    pub fn unwatched<R>(&self, _: impl FnOnce() -> R) -> R {
        match *self {}
    }

    pub fn retire(&self) {}
}
