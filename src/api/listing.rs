//! Returns a list through a count, an array and a place for its length.

use super::prelude::*;
use crate::handle::State;

/// The parameters with which a function returns a list: its room, the list and its length.
pub struct Listing<'l, 'a> {
    pub java: Java<'a>,
    pub name: &'static str,
    pub entries: jint,
    pub list: &'l JLongArray<'a>,
    pub count_ret: &'l JIntArray<'a>,
}

impl Listing<'_, '_> {
    /// How many of `found` items to store.
    pub fn room_for(&self, found: usize) -> Result<usize> {
        let (name, entries) = (self.name, check::count("the number of entries", self.entries)?);
        if self.list.is_null() {
            if self.count_ret.is_null() {
                refuse!(cl::CL_INVALID_VALUE, "{name} and the array for their number are both null");
            }
            return Ok(0);
        }
        if entries == 0 {
            refuse!(cl::CL_INVALID_VALUE, "{name} is given, but the number of entries is 0");
        }
        let count = entries.min(found);
        self.java.require_length(name, self.list, self.java.long_count(self.list), count).map(|()| count)
    }

    pub fn store(&self, items: &[jlong]) -> Result<()> {
        self.java.store_longs(self.list, &items[..self.room_for(items.len())?]);
        self.java.store_ints(self.count_ret, &[items.len() as jint]);
        Ok(())
    }

    /// Lists platforms or devices, of which there may be none.
    pub fn store_found<S: State>(&self, found: Result<Vec<Ref<S>>>) -> Result<()> {
        if let Err(error) = &found
            && matches!(error.status(), Some(cl::CL_DEVICE_NOT_FOUND | cl::CL_PLATFORM_NOT_FOUND_KHR))
        {
            self.java.store_ints(self.count_ret, &[0]);
        }
        self.store(&found?.iter().map(Ref::token).collect::<Vec<_>>())
    }

    /// Runs a function that creates all of its objects or none, and enters them for the user.
    ///
    /// # Safety
    /// `create` must behave as `clCreateKernelsInProgram` does, and give objects of the kind `S`.
    pub unsafe fn create<S: State>(
        &self,
        create: impl Fn(u32, *mut Raw, *mut u32) -> Result<()>,
        state: impl Fn(Raw) -> Result<S>,
    ) -> Result<()> {
        let (name, entries, mut count) = (self.name, self.entries, 0);
        create(0, null_mut(), &mut count)?;
        if !self.list.is_null() && count > 0 {
            if self.room_for(count as usize)? < count as usize {
                refuse!(
                    cl::CL_INVALID_VALUE,
                    "the call makes {count} objects, but {name} is given with room for {entries}"
                );
            }
            let mut handles = vec![null_mut(); count as usize];
            create(count, handles.as_mut_ptr(), null_mut())?;
            // SAFETY: each is a new object with a reference for us.
            let entered: Vec<_> = handles.into_iter().map(|raw| unsafe { Ref::register(raw, state(raw)) }).collect();
            if entered.iter().any(Result::is_err) {
                entered.iter().flatten().for_each(Ref::abandon);
            }
            self.java.store_longs(
                self.list,
                &entered.into_iter().map(|object| Ok(object?.token())).collect::<Result<Vec<_>>>()?,
            );
        }
        self.java.store_ints(self.count_ret, &[count as jint]);
        Ok(())
    }
}
