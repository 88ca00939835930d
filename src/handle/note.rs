//! A place on an object for what a higher floor remembers of it.

use std::any::Any;
use std::sync::{Arc, OnceLock};

#[derive(Default)]
pub struct Note(OnceLock<Arc<dyn Any + Send + Sync>>);

impl Note {
    pub fn get_or_init<T: Any + Send + Sync>(&self, make: impl FnOnce() -> T) -> Arc<T> {
        self.0.get_or_init(|| Arc::new(make())).clone().downcast().expect("each kind of object has one type of note")
    }
}
