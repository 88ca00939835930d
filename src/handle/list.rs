//! List parameters of handles.

use super::{Context, Pinned, Ref, State, Token, explain_missing};
use crate::bridge::{Java, types::JLongArray};
use crate::driver::{Raw, array_or_null, cl};
use crate::error::Result;
use smallvec::SmallVec;
use std::ops::Deref;

/// A resolved list parameter, with its handles as a C array.
pub struct List<S> {
    objects: SmallVec<[Ref<S>; 8]>,
    handles: SmallVec<[Raw; 8]>,
}

impl<S> Default for List<S> {
    #[inline]
    fn default() -> Self {
        Self { objects: SmallVec::new(), handles: SmallVec::new() }
    }
}

impl<S: State> List<S> {
    pub fn resolve(name: &'static str, tokens: &[Token]) -> Result<Self> {
        let mut list = Self::default();
        for (index, &token) in tokens.iter().enumerate() {
            let Some(object) = Ref::<S>::find(token) else {
                let found = Pinned::resolve(token).map(|object| object.kind());
                refuse!(S::KIND.invalid(), "{name}[{index}] {}", explain_missing(S::KIND, token, found));
            };
            list.handles.push(object.raw());
            list.objects.push(object);
        }
        Ok(list)
    }

    #[inline]
    pub fn count(&self) -> u32 {
        self.handles.len() as u32
    }

    #[inline]
    pub fn as_ptr(&self) -> *const Raw {
        array_or_null(&self.handles)
    }

    #[inline]
    pub fn require_context(&self, name: &'static str, context: &Ref<Context>, other: &'static str) -> Result<()> {
        match self.iter().position(|object| object.require_context(name, context, other).is_err()) {
            Some(index) => refuse!(cl::CL_INVALID_CONTEXT, "{name}[{index}] and {other} belong to different contexts"),
            None => Ok(()),
        }
    }
}

impl<S> Deref for List<S> {
    type Target = [Ref<S>];

    #[inline]
    fn deref(&self) -> &[Ref<S>] {
        &self.objects
    }
}

/// Reads list parameters from Java.
pub trait Lists<'a>: Copy {
    /// Resolves the first `count` tokens.
    fn handles<S: State>(self, name: &'static str, count: i32, tokens: &JLongArray<'a>) -> Result<List<S>>;

    /// Like `handles`, for a list that may not be empty.
    fn some_handles<S: State>(self, name: &'static str, count: i32, tokens: &JLongArray<'a>) -> Result<List<S>> {
        if count == 0 {
            refuse!(cl::CL_INVALID_VALUE, "the count of {name} is 0");
        }
        self.handles(name, count, tokens)
    }
}

impl<'a> Lists<'a> for Java<'a> {
    #[inline]
    fn handles<S: State>(self, name: &'static str, count: i32, tokens: &JLongArray<'a>) -> Result<List<S>> {
        match usize::try_from(count) {
            Ok(0) => Ok(List::default()),
            Ok(count) => List::resolve(name, &self.longs(name, tokens, count)?),
            Err(_) => refuse!(cl::CL_INVALID_VALUE, "the count of {name} is negative ({count})"),
        }
    }
}
