//! Typed references to live objects, and the user's retain and release.

use super::slot::{Left, Owner};
use super::{Context, Kind, Object, Pinned, Queue, State, Token, token_at};
use crate::driver::{Info, Raw, Subject, cl};
use crate::error::{Error, Result};
use std::{marker::PhantomData, ops::Deref};

/// A pinned object of a known kind. Its handle is valid in the driver while this lives.
pub struct Ref<S>(Pinned, PhantomData<fn() -> S>);

/// Says why `token` gave no object of the wanted kind, in words that follow the parameter's name.
pub fn explain_missing(wanted: Kind, token: Token, found: Option<Kind>) -> String {
    match found {
        Some(kind) => format!("holds a {}, not a {}", kind.type_name(), wanted.type_name()),
        None if token == 0 => format!("is null or a blank {}", wanted.type_name()),
        None if wanted == Kind::Shared => "was freed".to_owned(),
        None => format!("is a {} that was released", wanted.type_name()),
    }
}

/// Resolves the handle given for the parameter `name`.
#[inline(always)]
pub fn resolve_kind(kind: Kind, name: &'static str, token: Token) -> Result<Pinned> {
    match Pinned::resolve(token) {
        Some(object) if object.kind() == kind => Ok(object),
        other => {
            let found = other.map(|object| object.kind());
            refuse!(kind.invalid(), "{name} {}", explain_missing(kind, token, found))
        }
    }
}

impl<S: State> Ref<S> {
    #[inline(always)]
    pub fn resolve(name: &'static str, token: Token) -> Result<Self> {
        resolve_kind(S::KIND, name, token).map(|object| Self(object, PhantomData))
    }

    /// Like `resolve`, for a parameter that may be NULL.
    pub fn optional(name: &'static str, token: Token) -> Result<Option<Self>> {
        (token != 0).then(|| Self::resolve(name, token)).transpose()
    }

    pub fn find(token: Token) -> Option<Self> {
        Pinned::resolve(token).and_then(Self::cast)
    }

    pub fn at(address: Raw) -> Option<Self> {
        token_at(address).and_then(Self::find)
    }

    pub fn cast(object: Pinned) -> Option<Self> {
        (object.kind() == S::KIND).then(|| Self(object, PhantomData))
    }

    /// Enters a new object for the user, or releases it if its state could not be made.
    ///
    /// # Safety
    /// `raw` must be a valid handle of this kind, with a reference that the caller gives up.
    pub unsafe fn register(raw: Raw, state: Result<S>) -> Result<Self> {
        // SAFETY: passed on to the caller.
        unsafe { Self::register_for(Owner::User, raw, state) }
    }

    /// # Safety
    /// As for [`register`](Self::register).
    pub(super) unsafe fn register_for(owner: Owner, raw: Raw, state: Result<S>) -> Result<Self> {
        let entered = state.and_then(|state| Pinned::insert(Object::new(raw, state), owner));
        if entered.is_err() && owner != Owner::Permanent {
            // SAFETY: the reference is ours, and no state holds it.
            let _ = unsafe { S::KIND.release(raw) };
        }
        entered.map(|object| Self(object, PhantomData))
    }

    #[inline]
    pub fn raw(&self) -> Raw {
        self.0.raw()
    }

    #[inline]
    pub fn token(&self) -> Token {
        self.0.token()
    }

    #[inline]
    pub fn is(&self, other: &Self) -> bool {
        self.0.is(&other.0)
    }

    pub fn pinned(&self) -> &Pinned {
        &self.0
    }

    pub fn into_pinned(self) -> Pinned {
        self.0
    }

    /// Releases an object for the user, where a failure to do so would only hide the call's own outcome.
    pub fn abandon(&self) {
        let _ = release(self.0.clone());
    }

    /// The object's own `clGet…Info`.
    #[inline]
    pub fn info(&self) -> Info<'_> {
        // SAFETY: `self` keeps the handle valid, and the subject fits its kind.
        unsafe { Info::new(S::KIND.subject(self.raw())) }
    }

    /// Refuses an object of another context than the one that `other` names.
    #[inline]
    pub fn require_context(&self, name: &'static str, context: &Ref<Context>, other: &'static str) -> Result<()> {
        if self.0.context().is_some_and(|own| !own.is(context)) {
            refuse!(cl::CL_INVALID_CONTEXT, "{name} and {other} belong to different contexts");
        }
        Ok(())
    }
}

impl Kind {
    #[inline]
    pub fn subject(self, raw: Raw) -> Subject {
        match self {
            Self::Platform => Subject::Platform(raw),
            Self::Device => Subject::Device(raw),
            Self::Context => Subject::Context(raw),
            Self::Queue => Subject::Queue(raw),
            Self::Mem => Subject::Mem(raw),
            Self::Sampler => Subject::Sampler(raw),
            Self::Program => Subject::Program(raw),
            Self::Kernel => Subject::Kernel(raw),
            Self::Event => Subject::Event(raw),
            Self::Semaphore | Self::CommandBuffer | Self::Shared => unreachable!("{self:?} has no core query"),
        }
    }
}

impl<S: State> Deref for Ref<S> {
    type Target = S;

    #[inline]
    fn deref(&self) -> &S {
        self.0.state().expect("the kind was checked")
    }
}

impl<S> Clone for Ref<S> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), PhantomData)
    }
}

/// Keeps an object's token alive after the user has released it, as the driver keeps the object.
pub struct Held {
    object: Pinned,
    /// False if a racing release killed the token first. The pin still keeps the object valid.
    counted: bool,
}

impl Held {
    pub fn new(object: &Pinned) -> Self {
        Self { object: object.clone(), counted: object.add_child() }
    }

    pub fn object(&self) -> &Pinned {
        &self.object
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        if self.counted {
            self.object.remove_child();
        }
    }
}

/// The typed form of [`Held`], for an object's hold on what it was made from.
pub struct Parent<S> {
    object: Ref<S>,
    counted: bool,
}

impl<S: State> Parent<S> {
    pub fn new(object: &Ref<S>) -> Self {
        Self { object: object.clone(), counted: object.0.add_child() }
    }

    /// Takes over the child's share that an object was entered with.
    pub(super) fn first(object: Ref<S>) -> Self {
        Self { object, counted: true }
    }
}

impl<S> Deref for Parent<S> {
    type Target = Ref<S>;

    #[inline]
    fn deref(&self) -> &Ref<S> {
        &self.object
    }
}

impl<S> Drop for Parent<S> {
    fn drop(&mut self) {
        if self.counted {
            self.object.0.remove_child();
        }
    }
}

fn over_released(object: &Object) -> Error {
    let kind = object.kind();
    refusal!(kind.invalid(), "the {} was already released as often as it was created or retained", kind.type_name())
}

/// Adds a reference for the user.
pub fn retain(object: &Pinned) -> Result<()> {
    if object.is_permanent() {
        return Ok(());
    }
    // The driver comes first, so that a racing release never gives up a reference that is not there.
    object.retain_in_driver()?;
    let before = object.add_user();
    if before.unwrap_or(0) == 0 {
        // SAFETY: the new reference is spare, since the object's own one serves the first user.
        unsafe { object.release_in_driver() }?;
    }
    before.map(drop).ok_or_else(|| over_released(object))
}

/// Takes a reference from the user, and tells whether that killed the token. It never waits.
pub fn release(object: Pinned) -> Result<bool> {
    if object.is_permanent() {
        return Ok(false);
    }
    let left = object.remove_user().ok_or_else(|| over_released(&object))?;
    if left == Left::Users {
        // SAFETY: each user's reference beyond the first has one in the driver.
        unsafe { object.release_in_driver() }.inspect_err(|_| {
            object.add_user();
        })?;
    } else if left == Left::OnlyChildren && object.state::<Queue>().is_some() {
        // The driver hears of this release later, so the flush that it implies is done here.
        // SAFETY: the pin keeps the queue valid.
        let _ = unsafe { call!(clFlush(object.raw())) };
    }
    object.unpin().map(|()| left == Left::Nobody)
}
