//! Keeps the copy that a blocking write has taken of an array up to date while a user event may hold the write up.
//! The thread that sets the event may fill the array first.

use super::bytes::{Bytes, Element, Memory};
use crate::bridge::{Java, Kept};
use crate::driver::{Direction, Raw};
use crate::error::Result;
use crate::range::Layout;
use parking_lot::Mutex;

struct Copy {
    context: usize,
    array: Kept,
    element: Element,
    start: usize,
    layout: Layout,
    packed: usize,
}

/// One for each thread that is blocked in such a write.
static COPIES: Mutex<Vec<Copy>> = Mutex::new(Vec::new());

/// While this lives, a copy is taken again before each user event of its context is set.
pub struct Retake {
    packed: usize,
}

impl Retake {
    /// Takes the first copy. `None`, and no copy, unless the span is of an array.
    ///
    /// # Safety
    /// `packed` must have room for the rows of `layout`, which lie within `span`, while the result lives.
    pub unsafe fn new(context: Raw, span: &Bytes, layout: &Layout, packed: *mut u8) -> Result<Option<Self>> {
        let Some((_, element, start)) = span.array() else { return Ok(None) };
        let (context, array, packed) = (context as usize, span.keep_owner()?, packed as usize);
        // Under the lock, or its older bytes could land on those of a copy that is taken meanwhile.
        let mut copies = COPIES.lock();
        // SAFETY: passed on to the caller.
        unsafe { span.copy_rows(Direction::FromHost, layout, packed as *mut u8) }?;
        copies.push(Copy { context, array, element, start, layout: *layout, packed });
        Ok(Some(Self { packed }))
    }
}

impl Drop for Retake {
    fn drop(&mut self) {
        COPIES.lock().retain(|copy| copy.packed != self.packed);
    }
}

/// Precedes the setting of a user event. A write that runs already has the same bytes, in a valid program.
pub fn retake_waiting_copies(java: Java, context: Raw) -> Result<()> {
    for copy in COPIES.lock().iter().filter(|copy| copy.context == context as usize) {
        // SAFETY: the rows lie within the array, which the frame holds, and the lock keeps `packed` valid.
        java.frame(|| unsafe {
            let array = Memory::Array(copy.array.get(java), copy.element);
            let span = Bytes::new(java, array, copy.start..copy.start + copy.layout.extent());
            span.copy_rows(Direction::FromHost, &copy.layout, copy.packed as *mut u8)
        })?;
    }
    Ok(())
}
