//! The kinds of object, and how the driver retains and releases each.

use super::{
    CommandBuffer, Context, Device, Event, Kernel, Mem, Platform, Program, Queue, Ref, Sampler, Semaphore, Shared,
};
use crate::driver::{Defect, OwnedEvent, Raw, cl, turns};
use crate::error::Result;
use crate::host::Keeper;
use crate::protocol::Kind;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// What Ochre knows of one kind of object.
pub trait State: Sized + 'static {
    const KIND: Kind;
    fn of(state: &AnyState) -> Option<&Self>;
    fn into_any(self) -> AnyState;
}

macro_rules! kinds {
    ($($kind:ident as $stored:ty: $type_name:literal, $invalid:expr;)+) => {
        pub enum AnyState { $($kind($stored)),+ }

        impl Kind {
            pub fn type_name(self) -> &'static str {
                match self { $(Self::$kind => $type_name),+ }
            }

            /// The status for a handle of this kind that is not valid.
            pub fn invalid(self) -> i32 {
                match self { $(Self::$kind => $invalid),+ }
            }
        }

        impl Object {
            #[inline]
            pub fn kind(&self) -> Kind {
                match self.state { $(AnyState::$kind(_) => Kind::$kind),+ }
            }
        }

        $(impl State for $kind {
            const KIND: Kind = Kind::$kind;

            #[inline]
            fn of(state: &AnyState) -> Option<&Self> {
                if let AnyState::$kind(state) = state { Some(state) } else { None }
            }

            fn into_any(self) -> AnyState {
                AnyState::$kind(self.into())
            }
        })+
    };
}

// An event is stored in its slot, so that an enqueue allocates nothing.
kinds! {
    Platform as Box<Platform>: "cl_platform_id", cl::CL_INVALID_PLATFORM;
    Device as Box<Device>: "cl_device_id", cl::CL_INVALID_DEVICE;
    Context as Box<Context>: "cl_context", cl::CL_INVALID_CONTEXT;
    Queue as Box<Queue>: "cl_command_queue", cl::CL_INVALID_COMMAND_QUEUE;
    Mem as Box<Mem>: "cl_mem", cl::CL_INVALID_MEM_OBJECT;
    Sampler as Sampler: "cl_sampler", cl::CL_INVALID_SAMPLER;
    Program as Box<Program>: "cl_program", cl::CL_INVALID_PROGRAM;
    Kernel as Box<Kernel>: "cl_kernel", cl::CL_INVALID_KERNEL;
    Event as Event: "cl_event", cl::CL_INVALID_EVENT;
    Semaphore as Box<Semaphore>: "cl_semaphore_khr", cl::CL_INVALID_SEMAPHORE_KHR;
    CommandBuffer as Box<CommandBuffer>: "cl_command_buffer_khr", cl::CL_INVALID_COMMAND_BUFFER_KHR;
    Shared as Box<Shared>: "shared memory pointer", cl::CL_INVALID_VALUE;
}

/// A driver's object. It holds one reference of its own, and one for each user's beyond the first.
pub struct Object {
    address: usize,
    state: AnyState,
    disowned: AtomicBool,
}

impl Object {
    pub(super) fn new(raw: Raw, state: impl State) -> Self {
        Self { address: raw as usize, state: state.into_any(), disowned: AtomicBool::new(false) }
    }

    #[inline]
    pub fn raw(&self) -> Raw {
        self.address as Raw
    }

    #[inline]
    pub fn state<S: State>(&self) -> Option<&S> {
        S::of(&self.state)
    }

    /// The context that the object belongs to, if it belongs to one.
    #[inline]
    pub fn context(&self) -> Option<&Ref<Context>> {
        Some(match &self.state {
            AnyState::Platform(_) | AnyState::Device(_) | AnyState::Context(_) => return None,
            AnyState::Queue(it) => &it.context,
            AnyState::Mem(it) => &it.context,
            AnyState::Sampler(it) => &it.context,
            AnyState::Program(it) => &it.context,
            AnyState::Kernel(it) => &it.program.context,
            AnyState::Event(it) => it.context(),
            AnyState::Semaphore(it) => &it.context,
            AnyState::CommandBuffer(it) => &it.queues[0].context,
            AnyState::Shared(it) => &it.context,
        })
    }

    /// The bytes of device memory that the object itself allocated.
    pub fn bytes(&self) -> usize {
        match &self.state {
            AnyState::Mem(mem) if mem.parent.is_none() => mem.size,
            AnyState::Shared(block) => block.size,
            _ => 0,
        }
    }

    /// Whether the object may be seen through a lane.
    #[inline]
    pub fn can_be_argument(&self) -> bool {
        matches!(self.state, AnyState::Mem(_) | AnyState::Sampler(_) | AnyState::Queue(_))
    }

    /// Notes that the driver's object no longer exists, so that it is not released again.
    pub(super) fn disown(&self) {
        self.disowned.store(true, Relaxed);
    }

    pub(super) fn retain_in_driver(&self) -> Result<()> {
        // SAFETY: the object's own reference keeps the handle valid.
        unsafe {
            match &self.state {
                AnyState::Semaphore(it) => call!(it.retain => (self.raw())),
                AnyState::CommandBuffer(it) => call!(it.retain => (self.raw())),
                _ => self.kind().retain(self.raw()),
            }
        }
    }

    /// # Safety
    /// The caller must own the reference that this gives up.
    pub(super) unsafe fn release_in_driver(&self) -> Result<()> {
        // SAFETY: passed on to the caller.
        unsafe {
            match &self.state {
                AnyState::Semaphore(it) => call!(it.release => (self.raw())),
                AnyState::CommandBuffer(it) => call!(it.release => (self.raw())),
                _ => self.kind().release(self.raw()),
            }
        }
    }

    /// Gives up the object's own reference, and then its parents.
    pub(super) fn destroy(self) -> Result<()> {
        if self.disowned.load(Relaxed) {
            return Ok(());
        }
        match &self.state {
            AnyState::Context(context) => {
                context.abandoned.lock().drain(..).for_each(OwnedEvent::fail);
                context.staging.free();
                // The callback is due now, which outranks the safety of stale views.
                if context.has_destructor.load(Relaxed) {
                    Keeper::free_all(self.raw());
                }
            }
            AnyState::Event(Event::User(context, _)) if context.platform().has(Defect::WaitsForAbandonedEvents) => {
                // SAFETY: the object's own reference keeps the event valid.
                let open = unsafe { OwnedEvent::retain_if_open(self.raw()) };
                context.abandoned.lock().extend(open);
            }
            AnyState::Queue(queue) if queue.must_leak() => {
                crate::driver::process::note_fatal_leak();
                crate::bridge::vm::watch_for_exit();
                // SAFETY: the object's own reference keeps the queue valid.
                return unsafe { call!(clFlush(self.raw())) };
            }
            AnyState::Mem(mem) => {
                mem.mappings.close(&mem.context.regions);
                if let Some(sub_buffers) = mem.sub_buffers.get() {
                    sub_buffers.close();
                }
                let siblings = mem.parent.as_ref().and_then(|parent| parent.sub_buffers.get());
                // SAFETY: this is the object's own reference, and `self` is consumed.
                if siblings.is_some_and(|siblings| unsafe { siblings.release(self.raw()) }) {
                    return Ok(());
                }
            }
            AnyState::Semaphore(it) if it.context.platform().has(Defect::FreesSemaphoresTwice) => {
                // SAFETY: this is the object's own reference, and `self` is consumed.
                return turns::freeing(|| unsafe { self.release_in_driver() });
            }
            AnyState::Shared(block) => return block.release(),
            _ => {}
        }
        // SAFETY: this is the object's own reference, and `self` is consumed.
        unsafe { self.release_in_driver() }
    }
}

impl Kind {
    /// # Safety
    /// `raw` must be a valid handle of this kind, which must be a core one.
    pub unsafe fn retain(self, raw: Raw) -> Result<()> {
        // SAFETY: passed on to the caller.
        unsafe {
            match self {
                Self::Device => call!(clRetainDevice(raw)),
                Self::Context => call!(clRetainContext(raw)),
                Self::Queue => call!(clRetainCommandQueue(raw)),
                Self::Mem => call!(clRetainMemObject(raw)),
                Self::Sampler => call!(clRetainSampler(raw)),
                Self::Program => call!(clRetainProgram(raw)),
                Self::Kernel => call!(clRetainKernel(raw)),
                Self::Event => call!(clRetainEvent(raw)),
                Self::Platform | Self::Semaphore | Self::CommandBuffer | Self::Shared => Ok(()),
            }
        }
    }

    /// # Safety
    /// As for [`retain`](Self::retain), and the caller must own a reference.
    pub unsafe fn release(self, raw: Raw) -> Result<()> {
        // SAFETY: passed on to the caller.
        unsafe {
            match self {
                Self::Device => call!(clReleaseDevice(raw)),
                Self::Context => call!(clReleaseContext(raw)),
                Self::Queue => call!(clReleaseCommandQueue(raw)),
                Self::Mem => call!(clReleaseMemObject(raw)),
                Self::Sampler => call!(clReleaseSampler(raw)),
                Self::Program => call!(clReleaseProgram(raw)),
                Self::Kernel => call!(clReleaseKernel(raw)),
                Self::Event => call!(clReleaseEvent(raw)),
                Self::Platform | Self::Semaphore | Self::CommandBuffer | Self::Shared => Ok(()),
            }
        }
    }
}
