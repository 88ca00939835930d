//! Makes states for objects that Ochre did not create: platforms, devices, other libraries' handles.

use super::slot::Owner;
use super::{
    Context, Device, Event, Kernel, Kind, Mem, Parent, Pending, Pinned, Platform, Program, Queue, Ref, Sampler, State,
    retain,
};
use crate::callback::Registration;
use crate::driver::{Defect, Defects, DeviceFacts, Info, Raw, Version, cl};
use crate::error::Result;
use parking_lot::ReentrantMutex;

/// Two threads that meet one unknown address must end with one state.
static ADOPTING: ReentrantMutex<()> = ReentrantMutex::new(());

const APPLE_SHARE_GROUP: usize = 0x1000_0000;

/// A state that can be made by asking the driver.
pub trait Adopt: State {
    /// # Safety
    /// `raw` must be a valid handle of this kind.
    unsafe fn ask_driver(raw: Raw) -> Result<Self>;

    fn is_permanent(&self) -> bool {
        false
    }

    /// The state of an object that the driver named, which is made if there is none.
    ///
    /// # Safety
    /// As for `ask_driver`.
    unsafe fn parent(raw: Raw) -> Result<Parent<Self>> {
        if let Some(known) = Ref::at(raw) {
            return Ok(Parent::new(&known));
        }
        let _adopting = ADOPTING.lock();
        if let Some(known) = Ref::at(raw) {
            return Ok(Parent::new(&known));
        }
        // SAFETY: passed on to the caller; the reference that the state gets is taken here.
        unsafe {
            let state = Self::ask_driver(raw)?;
            let owner =
                if state.is_permanent() { Owner::Permanent } else { Self::KIND.retain(raw).map(|()| Owner::Child)? };
            Ref::register_for(owner, raw, Ok(state)).map(Parent::first)
        }
    }
}

/// # Safety
/// `raw` must be a valid handle of the kind `S` while the result is used.
unsafe fn info<'a, S: State>(raw: Raw) -> Info<'a> {
    // SAFETY: passed on to the caller.
    unsafe { Info::new(S::KIND.subject(raw)) }
}

/// The object that the handle-valued query `name` gives, if it gives one.
fn related<S: Adopt>(object: Info, name: u32) -> Result<Option<Parent<S>>> {
    let raw = object.handle(name)?;
    // SAFETY: callers name a query of this kind, and an object keeps what it was made from valid.
    (!raw.is_null()).then(|| unsafe { S::parent(raw) }).transpose()
}

fn required<S: Adopt>(object: Info, name: u32) -> Result<Parent<S>> {
    related(object, name)?
        .ok_or_else(|| refusal!(S::KIND.invalid(), "the driver names no {} for the object", S::KIND.type_name()))
}

impl Adopt for Platform {
    unsafe fn ask_driver(raw: Raw) -> Result<Self> {
        // SAFETY: passed on to the caller.
        let platform = unsafe { info::<Self>(raw) };
        let version = platform.text(cl::CL_PLATFORM_VERSION)?;
        let name = platform.text(cl::CL_PLATFORM_NAME)?;
        let defects = Defects::of(&name, &version);
        Ok(Self { defects, version: Version::parse(&version), name })
    }

    fn is_permanent(&self) -> bool {
        true
    }
}

impl Adopt for Device {
    unsafe fn ask_driver(raw: Raw) -> Result<Self> {
        // SAFETY: passed on to the caller.
        let device = unsafe { info::<Self>(raw) };
        let platform = required::<Platform>(device, cl::CL_DEVICE_PLATFORM)?;
        let parent = match (platform.version >= Version::V1_2).then(|| related(device, cl::CL_DEVICE_PARENT_DEVICE)) {
            // A 1.1 device on a newer platform does not know the query.
            Some(Err(error)) if error.status() == Some(cl::CL_INVALID_VALUE) => None,
            answer => answer.transpose()?.flatten(),
        };
        Ok(Self { platform, parent, facts: DeviceFacts::ask(device)? })
    }

    fn is_permanent(&self) -> bool {
        self.parent.is_none()
    }
}

impl Context {
    /// `listed` are the devices that the user named, if any.
    ///
    /// # Safety
    /// `raw` must be a valid context.
    pub unsafe fn ask(raw: Raw, listed: &[Ref<Device>], callback: Option<Registration>) -> Result<Self> {
        // SAFETY: passed on to the caller.
        let context = unsafe { info::<Self>(raw) };
        // Some drivers answer with the root devices of sub-devices, so the user's list counts as well.
        let mut devices: Vec<_> = listed.iter().map(Parent::new).collect();
        for address in context.list::<usize>(cl::CL_CONTEXT_DEVICES)? {
            if devices.iter().all(|device| device.raw() != address as Raw) {
                // SAFETY: a context keeps its devices valid.
                devices.push(unsafe { Device::parent(address as Raw) }?);
            }
        }
        if devices.is_empty() {
            refuse!(cl::CL_DEVICE_NOT_FOUND, "the context has no device");
        }
        let gl_keys = [cl::CL_GL_CONTEXT_KHR as usize, cl::CL_CGL_SHAREGROUP_KHR as usize, APPLE_SHARE_GROUP];
        let properties = context.list::<usize>(cl::CL_CONTEXT_PROPERTIES)?;
        Ok(Self {
            pending: Pending::new(!devices[0].platform.has(Defect::IsNotThreadSafe)),
            devices,
            shares_gl: properties.chunks_exact(2).any(|pair| gl_keys.contains(&pair[0]) && pair[1] != 0),
            staging: Default::default(),
            regions: Default::default(),
            open_gates: 0.into(),
            failing: Default::default(),
            abandoned: Default::default(),
            has_destructor: false.into(),
            has_indirect_access: false.into(),
            callback,
            note: Default::default(),
        })
    }
}

impl Adopt for Context {
    unsafe fn ask_driver(raw: Raw) -> Result<Self> {
        // SAFETY: passed on to the caller.
        let context = unsafe { Self::ask(raw, &[], None) }?;
        // The other library may make user events.
        context.add_foreign_gate();
        Ok(context)
    }
}

impl Adopt for Queue {
    unsafe fn ask_driver(raw: Raw) -> Result<Self> {
        // SAFETY: passed on to the caller.
        let queue = unsafe { info::<Self>(raw) };
        let properties = queue.value(cl::CL_QUEUE_PROPERTIES)?;
        Ok(Self::new(required(queue, cl::CL_QUEUE_CONTEXT)?, required(queue, cl::CL_QUEUE_DEVICE)?, properties))
    }
}

impl Adopt for Mem {
    unsafe fn ask_driver(raw: Raw) -> Result<Self> {
        // SAFETY: passed on to the caller.
        let mem = unsafe { info::<Self>(raw) };
        let context = required::<Context>(mem, cl::CL_MEM_CONTEXT)?;
        let is_from_gl = context.shares_gl;
        // SAFETY: passed on to the caller.
        let state = unsafe { Self::ask(raw, context, related(mem, cl::CL_MEM_ASSOCIATED_MEMOBJECT)?) }?;
        Ok(Self { is_from_gl, ..state })
    }
}

impl Adopt for Sampler {
    unsafe fn ask_driver(raw: Raw) -> Result<Self> {
        // SAFETY: passed on to the caller.
        Ok(Self { context: required(unsafe { info::<Self>(raw) }, cl::CL_SAMPLER_CONTEXT)? })
    }
}

impl Adopt for Program {
    unsafe fn ask_driver(raw: Raw) -> Result<Self> {
        // SAFETY: passed on to the caller.
        Ok(Self::new(required(unsafe { info::<Self>(raw) }, cl::CL_PROGRAM_CONTEXT)?, false))
    }
}

impl Adopt for Kernel {
    unsafe fn ask_driver(raw: Raw) -> Result<Self> {
        // SAFETY: passed on to the caller.
        let mut kernel = unsafe { Self::ask(raw, required(info::<Self>(raw), cl::CL_KERNEL_PROGRAM)?) }?;
        kernel.arguments.get_mut().is_foreign = true;
        Ok(kernel)
    }
}

impl Adopt for Event {
    unsafe fn ask_driver(raw: Raw) -> Result<Self> {
        // SAFETY: passed on to the caller.
        let event = unsafe { info::<Self>(raw) };
        // An event need not keep its queue valid, so an unknown queue is left alone.
        Ok(match Ref::at(event.handle(cl::CL_EVENT_COMMAND_QUEUE)?) {
            Some(queue) => Self::Command(Parent::new(&queue)),
            None => {
                let context = required::<Context>(event, cl::CL_EVENT_CONTEXT)?;
                context.add_foreign_gate();
                Self::Free(context)
            }
        })
    }
}

/// # Safety
/// As for [`adopt`].
unsafe fn adopt_as<S: Adopt>(raw: Raw, shares: bool) -> Result<Pinned> {
    let _adopting = ADOPTING.lock();
    let is_new = Ref::<S>::at(raw).is_none();
    // SAFETY: passed on to the caller.
    let state = unsafe { S::parent(raw) }?;
    let object = state.pinned();
    if shares || is_new {
        retain(object)?;
    }
    if is_new && !shares && !object.is_permanent() {
        // SAFETY: the reference came with the address, and the state has taken one of its own.
        unsafe { object.release_in_driver() }?;
    }
    Ok(object.clone())
}

/// Makes another library's handle usable. With `shares`, the user gets a new reference; without,
/// a handle that is new to Ochre brings its reference along.
///
/// # Safety
/// `raw` must be a valid handle of that kind. Nothing can check this.
pub unsafe fn adopt(kind: Kind, raw: Raw, shares: bool) -> Result<Pinned> {
    // SAFETY: passed on to the caller.
    unsafe {
        match kind {
            Kind::Platform => adopt_as::<Platform>(raw, shares),
            Kind::Device => adopt_as::<Device>(raw, shares),
            Kind::Context => adopt_as::<Context>(raw, shares),
            Kind::Queue => adopt_as::<Queue>(raw, shares),
            Kind::Mem => adopt_as::<Mem>(raw, shares),
            Kind::Sampler => adopt_as::<Sampler>(raw, shares),
            Kind::Program => adopt_as::<Program>(raw, shares),
            Kind::Kernel => adopt_as::<Kernel>(raw, shares),
            Kind::Event => adopt_as::<Event>(raw, shares),
            Kind::Semaphore | Kind::CommandBuffer | Kind::Shared => {
                refuse!(kind.invalid(), "another library's {} cannot be adopted", kind.type_name())
            }
        }
    }
}
