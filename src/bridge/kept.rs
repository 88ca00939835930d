//! Keeps Java objects reachable. JNI's global references take a lock that all threads share, so an
//! object is stored in an element of a long-lived `Object[]` instead.

use super::{Java, vm};
use crate::error::{Error, Result};
use crate::pool::{Home, Pool};
use jni::sys::jobject;
use std::ptr::null_mut;

const SHELF_LENGTH: i32 = 256;

#[derive(Clone, Copy)]
struct Place {
    /// A global reference to an `Object[]`, never deleted.
    shelf: usize,
    index: i32,
}

static FREE: Pool<Place> = Pool::new();

pub struct Kept(Place, Home);

fn new_shelf(java: Java) -> Result<Vec<Place>> {
    // SAFETY: `env` is this thread's, and each result is checked before it is used.
    let shelf = java.frame(|| unsafe {
        let array =
            java.made(jni!(java.env, NewObjectArray(SHELF_LENGTH, java.class(c"java/lang/Object")?, null_mut())))?;
        java.made(jni!(java.env, NewGlobalRef(array)))
    })? as usize;
    Ok((0..SHELF_LENGTH).map(|index| Place { shelf, index }).collect())
}

impl Kept {
    /// # Safety
    /// `object` must be a valid reference.
    pub unsafe fn new(java: Java, object: jobject) -> Result<Self> {
        let (place, home) = FREE.take(|| new_shelf(java).ok()).ok_or(Error::JavaException)?;
        // SAFETY: the place is within its shelf, and ours alone.
        unsafe { jni!(java.env, SetObjectArrayElement(place.shelf as jobject, place.index, object)) };
        Ok(Self(place, home))
    }

    /// A new local reference to the object.
    pub fn get(&self, java: Java) -> jobject {
        // SAFETY: the place is within its shelf.
        unsafe { jni!(java.env, GetObjectArrayElement(self.0.shelf as jobject, self.0.index)) }
    }
}

impl Drop for Kept {
    fn drop(&mut self) {
        // SAFETY: the place is within its shelf, and still ours.
        vm::with_java(|java| unsafe {
            jni!(java.env, SetObjectArrayElement(self.0.shelf as jobject, self.0.index, null_mut()))
        });
        FREE.give_back(self.0, self.1);
    }
}
