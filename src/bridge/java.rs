//! Reads and writes Java's arrays and strings, checking every count.

use crate::driver::{Raw, cl};
use crate::error::{Error, Result};
use jni::EnvUnowned;
use jni::objects::{JByteArray, JIntArray, JLongArray, JObject, JObjectArray};
use jni::sys::{JNIEnv, jmethodID, jobject};
use smallvec::SmallVec;
use std::ffi::{CStr, CString};
use std::marker::PhantomData;
use std::ptr::null_mut;

/// A Java `long` as a size. C would read a negative one as a huge one.
#[inline]
pub fn size(name: &'static str, value: i64) -> Result<usize> {
    usize::try_from(value).map_err(|_| refusal!(cl::CL_INVALID_VALUE, "{name} is negative ({value})"))
}

#[inline]
pub fn count(name: &'static str, value: i32) -> Result<usize> {
    size(name, value.into())
}

#[inline]
pub fn sizes(name: &'static str, values: [i64; 4]) -> Result<[usize; 4]> {
    if values.iter().fold(0, |signs, value| signs | value) < 0 {
        let index = values.iter().take_while(|&&value| value >= 0).count();
        refuse!(cl::CL_INVALID_VALUE, "{name}[{index}] is negative ({})", values[index]);
    }
    Ok(values.map(|value| value as usize))
}

/// The current thread's JNI environment, with no exception pending.
#[derive(Clone, Copy)]
pub struct Java<'a> {
    pub env: *mut JNIEnv,
    frame: PhantomData<&'a ()>,
}

impl<'a> Java<'a> {
    #[inline]
    pub fn of(env: &EnvUnowned<'a>) -> Self {
        Self { env: env.as_raw(), frame: PhantomData }
    }

    /// # Safety
    /// `env` must be the current thread's, which must stay attached for `'a`.
    pub(super) unsafe fn from_raw(env: *mut JNIEnv) -> Self {
        Self { env, frame: PhantomData }
    }

    /// Fails if the last JNI call threw.
    pub fn check(self) -> Result<()> {
        // SAFETY: `env` is this thread's.
        if unsafe { jni!(self.env, v1_2.ExceptionCheck()) } { Err(Error::JavaException) } else { Ok(()) }
    }

    /// Passes on a JNI result that is null when an exception is pending.
    pub fn made<T>(self, result: *mut T) -> Result<*mut T> {
        if result.is_null() { Err(Error::JavaException) } else { Ok(result) }
    }

    /// Runs `body`, and then frees the local references that it made.
    pub fn frame<R>(self, body: impl FnOnce() -> Result<R>) -> Result<R> {
        // SAFETY: `env` is this thread's, and the frame is popped below.
        if unsafe { jni!(self.env, v1_2.PushLocalFrame(16)) } != 0 {
            return Err(Error::JavaException);
        }
        let result = body();
        // SAFETY: this pops the frame that was pushed above.
        unsafe { jni!(self.env, v1_2.PopLocalFrame(null_mut())) };
        result
    }

    /// The length of an array, with 0 for null. `array` must be one.
    #[inline]
    fn length_of(self, array: jobject) -> usize {
        // SAFETY: the callers in this file pass the typed arrays of a native method.
        if array.is_null() { 0 } else { unsafe { jni!(self.env, GetArrayLength(array)) as usize } }
    }

    pub fn long_count(self, array: &JLongArray) -> usize {
        self.length_of(array.as_raw())
    }

    pub fn int_count(self, array: &JIntArray) -> usize {
        self.length_of(array.as_raw())
    }

    pub fn object_count(self, array: &JObjectArray) -> usize {
        self.length_of(array.as_raw())
    }

    /// Refuses an array that is null or has fewer than `needed` elements.
    #[inline]
    pub fn require_length(
        self,
        name: &'static str,
        array: &impl AsRef<JObject<'a>>,
        length: usize,
        needed: usize,
    ) -> Result<()> {
        if length >= needed {
            Ok(())
        } else if array.as_ref().is_null() {
            refuse!(cl::CL_INVALID_VALUE, "{name} is null, but the call needs {needed} elements")
        } else {
            refuse!(cl::CL_INVALID_VALUE, "{name} has {length} elements, but the call needs {needed}")
        }
    }

    /// Fills `into` from the start of the array.
    #[inline]
    pub fn read_longs(self, name: &'static str, array: &JLongArray<'a>, into: &mut [i64]) -> Result<()> {
        if !into.is_empty() {
            self.require_length(name, array, self.long_count(array), into.len())?;
            // SAFETY: the array and `into` both have that many elements.
            unsafe { jni!(self.env, GetLongArrayRegion(array.as_raw(), 0, into.len() as i32, into.as_mut_ptr())) };
        }
        Ok(())
    }

    /// The first `count` elements, kept in `room`.
    #[inline]
    pub fn longs_into<'r>(
        self,
        name: &'static str,
        array: &JLongArray<'a>,
        count: usize,
        room: &'r mut SmallVec<[i64; 64]>,
    ) -> Result<&'r [i64]> {
        if count > 0 {
            self.require_length(name, array, self.long_count(array), count)?;
            room.reserve(count);
            // SAFETY: the array has `count` elements, and they fill as much of `room`.
            unsafe {
                jni!(self.env, GetLongArrayRegion(array.as_raw(), 0, count as i32, room.as_mut_ptr()));
                room.set_len(count);
            }
        }
        Ok(room)
    }

    pub fn longs(self, name: &'static str, array: &JLongArray<'a>, count: usize) -> Result<SmallVec<[i64; 64]>> {
        let mut values = SmallVec::new();
        self.longs_into(name, array, count, &mut values)?;
        Ok(values)
    }

    pub fn ints(self, name: &'static str, array: &JIntArray<'a>, count: usize) -> Result<Vec<i32>> {
        self.require_length(name, array, self.int_count(array), count)?;
        let mut values = vec![0; count];
        if count > 0 {
            // SAFETY: the array and `values` both have `count` elements.
            unsafe { jni!(self.env, GetIntArrayRegion(array.as_raw(), 0, count as i32, values.as_mut_ptr())) };
        }
        Ok(values)
    }

    /// The first `count` (at most 4) elements of an array of sizes, followed by zeros.
    #[inline]
    pub fn sizes(self, name: &'static str, array: &JLongArray<'a>, count: usize) -> Result<[usize; 4]> {
        let mut values = [0; 4];
        self.read_longs(name, array, &mut values[..count])?;
        sizes(name, values)
    }

    /// An origin or a region.
    pub fn triple(self, name: &'static str, array: &JLongArray<'a>) -> Result<[usize; 3]> {
        self.sizes(name, array, 3).map(|[x, y, z, _]| [x, y, z])
    }

    /// Stores as many values as the array has room for, which is none if it is null.
    pub fn store_longs(self, array: &JLongArray, values: &[i64]) {
        let count = values.len().min(self.long_count(array));
        if count > 0 {
            // SAFETY: the array and `values` both have `count` elements.
            unsafe { jni!(self.env, SetLongArrayRegion(array.as_raw(), 0, count as i32, values.as_ptr())) };
        }
    }

    /// As `store_longs`.
    pub fn store_ints(self, array: &JIntArray, values: &[i32]) {
        let count = values.len().min(self.int_count(array));
        if count > 0 {
            // SAFETY: the array and `values` both have `count` elements.
            unsafe { jni!(self.env, SetIntArrayRegion(array.as_raw(), 0, count as i32, values.as_ptr())) };
        }
    }

    pub fn new_longs(self, values: &[i64]) -> Result<jobject> {
        // SAFETY: `env` is this thread's, and the new array has as many elements as `values`.
        unsafe {
            let array = self.made(jni!(self.env, NewLongArray(values.len() as i32)))?;
            jni!(self.env, SetLongArrayRegion(array, 0, values.len() as i32, values.as_ptr()));
            Ok(array)
        }
    }

    /// `array` must be a `byte[]` or null.
    fn bytes_of(self, array: jobject) -> Option<Vec<u8>> {
        (!array.is_null()).then(|| {
            let mut bytes = vec![0u8; self.length_of(array)];
            // SAFETY: the array and `bytes` have the same length.
            unsafe { jni!(self.env, GetByteArrayRegion(array, 0, bytes.len() as i32, bytes.as_mut_ptr().cast())) };
            bytes
        })
    }

    pub fn bytes(self, array: &JByteArray) -> Option<Vec<u8>> {
        self.bytes_of(array.as_raw())
    }

    /// UTF-8 text from Java, up to its first NUL as in C.
    pub fn c_string(self, array: &JByteArray) -> Option<CString> {
        self.bytes(array).map(until_nul)
    }

    /// Runs `body` on an element of an array.
    pub fn with_element<R>(
        self,
        array: &JObjectArray,
        index: usize,
        body: impl FnOnce(jobject) -> Result<R>,
    ) -> Result<R> {
        assert!(index < self.object_count(array));
        // SAFETY: the index is within the array.
        self.frame(|| body(unsafe { jni!(self.env, GetObjectArrayElement(array.as_raw(), index as i32)) }))
    }

    /// # Safety
    /// Both arrays must have an element at `index`, and `to` must be able to hold any object.
    #[inline]
    pub unsafe fn copy_element(self, from: &JObjectArray, to: &JObjectArray, index: i32) {
        /// JNI has room for 16 local references, and frees them on return.
        const UNDELETED: i32 = 8;
        // SAFETY: passed on to the caller.
        unsafe {
            let element = jni!(self.env, GetObjectArrayElement(from.as_raw(), index));
            jni!(self.env, SetObjectArrayElement(to.as_raw(), index, element));
            if index >= UNDELETED {
                jni!(self.env, DeleteLocalRef(element));
            }
        }
    }

    /// The first `count` elements of a `byte[][]`, none of which may be null.
    pub fn byte_arrays(self, name: &'static str, arrays: &JObjectArray<'a>, count: usize) -> Result<Vec<Vec<u8>>> {
        self.require_length(name, arrays, self.object_count(arrays), count)?;
        let element = |index| {
            self.with_element(arrays, index, |array| {
                self.bytes_of(array).ok_or_else(|| refusal!(cl::CL_INVALID_VALUE, "{name}[{index}] is null"))
            })
        };
        (0..count).map(element).collect()
    }

    pub fn new_string(self, text: &str) -> Result<jobject> {
        let units: Vec<u16> = text.encode_utf16().collect();
        // SAFETY: `units` has that length.
        self.made(unsafe { jni!(self.env, NewString(units.as_ptr(), units.len() as i32)) })
    }

    pub fn new_strings<'t>(self, texts: impl ExactSizeIterator<Item = &'t str>) -> Result<jobject> {
        // SAFETY: the array is one of strings, with a place for each text.
        unsafe {
            let array = self.made(jni!(
                self.env,
                NewObjectArray(texts.len() as i32, self.class(c"java/lang/String")?, null_mut())
            ))?;
            for (index, text) in texts.enumerate() {
                self.frame(|| {
                    jni!(self.env, SetObjectArrayElement(array, index as i32, self.new_string(text)?));
                    Ok(())
                })?;
            }
            Ok(array)
        }
    }

    /// # Safety
    /// The memory must be valid for as long as the buffer is used.
    pub unsafe fn new_direct_buffer(self, address: Raw, length: i32) -> Result<jobject> {
        // SAFETY: passed on to the caller.
        self.made(unsafe { jni!(self.env, v1_4.NewDirectByteBuffer(address, length.into())) })
    }

    /// Makes `buffer`, and all that is derived from it, keep `owner` reachable, as a slice keeps its parent. The JDK
    /// has no public way to do so for a parent of another element type. False if this JVM lacks the field.
    ///
    /// # Safety
    /// `buffer` must come from `new_direct_buffer`, and be unknown to Java yet. `owner` must be a valid reference.
    pub unsafe fn attach(self, buffer: jobject, owner: jobject) -> bool {
        // SAFETY: passed on to the caller; the field is looked up with the type of what is stored.
        unsafe {
            let class = jni!(self.env, GetObjectClass(buffer));
            let field = jni!(self.env, GetFieldID(class, c"att".as_ptr(), c"Ljava/lang/Object;".as_ptr()));
            if field.is_null() {
                jni!(self.env, ExceptionClear());
                return false;
            }
            jni!(self.env, SetObjectField(buffer, field, owner));
        }
        true
    }

    /// Finds a class through the loader of the running native method.
    pub fn class(self, name: &CStr) -> Result<jobject> {
        // SAFETY: `name` is a C string.
        self.made(unsafe { jni!(self.env, FindClass(name.as_ptr())) })
    }

    /// Looks a method up on the object itself. Nothing is cached, so no class loader is kept alive.
    ///
    /// # Safety
    /// `object` must be a valid reference, and not null.
    pub unsafe fn method(self, object: jobject, name: &CStr, signature: &CStr) -> Result<jmethodID> {
        // SAFETY: passed on to the caller.
        unsafe {
            self.made(jni!(
                self.env,
                GetMethodID(jni!(self.env, GetObjectClass(object)), name.as_ptr(), signature.as_ptr())
            ))
        }
    }
}

impl Java<'_> {
    pub fn c_strings(arrays: Vec<Vec<u8>>) -> Vec<CString> {
        arrays.into_iter().map(until_nul).collect()
    }
}

fn until_nul(mut bytes: Vec<u8>) -> CString {
    bytes.truncate(bytes.iter().position(|&byte| byte == 0).unwrap_or(bytes.len()));
    CString::new(bytes).expect("it was cut before any NUL")
}
