//! Kernel arguments against the signature, and launches against the arguments.

use crate::bridge::{Java, types::JLongArray};
use crate::driver::{Info, Raw, Subject, Version, cl};
use crate::error::{Diagnose, Error, Result};
use crate::handle::{
    self, Argument, Arguments, Class, Context, Device, Kernel, Kind, Mem, Object, Pinned, Queue, Ref, Shape, Token,
};
use crate::transfer::{Keep, Keeps};
use smallvec::SmallVec;
use std::ptr::null;

const HANDLE_SIZE: usize = size_of::<Raw>();

#[derive(Clone, Copy)]
pub enum Value<'v> {
    Null,
    /// The argument's bytes, padded with zeros.
    Words(&'v [u64]),
    Handle(Token),
}

impl Value<'_> {
    /// What the kernel's state holds once this is set.
    #[inline]
    pub fn as_argument(self, size: usize) -> Argument {
        match self {
            Self::Words(&[low]) => Argument::Small { size: size as u8, words: [low, 0] },
            Self::Words(&[low, high]) => Argument::Small { size: size as u8, words: [low, high] },
            Self::Words(_) => Argument::Other,
            Self::Handle(token) => Argument::Object(token),
            Self::Null => Argument::Local(size),
        }
    }
}

/// A refusal whose words follow the argument's description.
macro_rules! refuse_argument {
    ($setting:expr, $status:expr, $($words:tt)+) => {
        return Err($setting.refusal($status, move || format!($($words)+)))
    };
}

fn is_device_queue(object: &Object) -> bool {
    object.state::<Queue>().is_some_and(Queue::is_on_device)
}

/// One argument of a kernel whose lock is held.
#[derive(Clone, Copy)]
struct Setting<'k> {
    kernel: &'k Ref<Kernel>,
    index: usize,
    size: usize,
    class: Class,
}

impl Setting<'_> {
    #[cold]
    fn refusal(self, status: i32, words: impl Fn() -> String + Send + 'static) -> Error {
        let (signature, index) = (self.kernel.signature.clone(), self.index);
        refusal!(status, "{} {}", signature.describe(index), words())
    }

    /// # Safety
    /// `value` must be NULL or have `size` bytes, which are a valid handle if the parameter takes one.
    #[inline]
    unsafe fn pass(self, value: *const u64) -> Result<()> {
        // SAFETY: the kernel is pinned and locked; the rest is passed on to the caller.
        unsafe { call!(clSetKernelArg(self.kernel.raw(), self.index as u32, self.size, value.cast())) }
            .diagnose(|| crate::diagnose::argument(self.kernel, self.index, self.size))
    }

    fn wanted_kind(self) -> (Kind, i32) {
        match self.class {
            Class::Sampler => (Kind::Sampler, cl::CL_INVALID_SAMPLER),
            Class::Queue => (Kind::Queue, cl::CL_INVALID_DEVICE_QUEUE),
            _ => (Kind::Mem, cl::CL_INVALID_MEM_OBJECT),
        }
    }

    #[inline]
    fn fits(self, object: &Object) -> bool {
        match (self.class, object.state::<Mem>().map(|mem| &mem.shape)) {
            (Class::Buffer, Some(Shape::Buffer)) | (Class::Pipe, Some(Shape::Pipe)) => true,
            (Class::Image(wanted), Some(Shape::Image(image))) => wanted.is_none_or(|wanted| wanted == image.image_type),
            (Class::Queue, _) => is_device_queue(object),
            (Class::Sampler, _) => object.kind() == Kind::Sampler,
            // A typedef hides either type from the argument info.
            (Class::Value(None), _) => object.kind() == Kind::Sampler || is_device_queue(object),
            (Class::Opaque, _) => object.can_be_argument(),
            _ => false,
        }
    }

    #[inline]
    fn set_object(self, token: Token) -> Result<Argument> {
        let set = |object: &Object| {
            if !self.fits(object) {
                let given = object.state::<Mem>().map_or(object.kind().type_name(), |mem| mem.shape.noun());
                let status =
                    if matches!(self.class, Class::Value(_)) { cl::CL_INVALID_ARG_VALUE } else { self.wanted_kind().1 };
                refuse_argument!(self, status, "cannot take what it was given: {given}");
            }
            if object.context().is_none_or(|context| context.raw() != self.kernel.program.context.raw()) {
                refuse_argument!(self, self.wanted_kind().1, "was given an object of another context");
            }
            // SAFETY: the handle is valid during the glance, and of the kind that the parameter takes.
            unsafe { self.pass(&(object.raw() as u64)) }
                .map_err(|error| crate::diagnose::image_argument(error, self.kernel, self.index, object))?;
            Ok(if object.kind() == Kind::Sampler { Argument::Kept(token) } else { Argument::Object(token) })
        };
        handle::glance(self.kernel.lane, token, set).unwrap_or_else(|| {
            let (kind, status) = self.wanted_kind();
            refuse_argument!(self, status, "{}", handle::explain_missing(kind, token, None))
        })
    }

    fn may_be_empty(self) -> bool {
        match self.class {
            Class::Buffer => true,
            Class::Local => self.kernel.program.context.platform().version >= Version::V3_1,
            _ => false,
        }
    }

    #[inline]
    fn set(self, value: Value) -> Result<Argument> {
        let size = self.size;
        let needed = match self.class {
            Class::Value(needed) => needed,
            Class::Local | Class::Opaque => None,
            Class::Buffer if matches!(value, Value::Null) => None,
            _ => Some(HANDLE_SIZE),
        };
        if let Some(needed) = needed.filter(|&needed| needed != size) {
            refuse_argument!(self, cl::CL_INVALID_ARG_SIZE, "has {needed} bytes, but arg_size is {size}");
        }
        if size == 0 && !self.may_be_empty() {
            refuse_argument!(self, cl::CL_INVALID_ARG_SIZE, "was given an arg_size of 0");
        }
        // SAFETY: each arm passes NULL, a NULL buffer, or `size` bytes to a parameter that takes plain bytes.
        unsafe {
            match (self.class, value) {
                (Class::Local, Value::Null) => self.pass(null()).map(|()| Argument::Local(size)),
                (Class::Local, _) => {
                    refuse_argument!(self, cl::CL_INVALID_ARG_VALUE, "is local memory, so arg_value must be null")
                }
                (Class::Buffer, Value::Null) => self.pass(null()).map(|()| Argument::Other),
                (Class::Buffer, Value::Handle(0) | Value::Words([0])) => self.pass(&0).map(|()| Argument::Other),
                (_, Value::Null) => refuse_argument!(self, cl::CL_INVALID_ARG_VALUE, "was given a null arg_value"),
                (_, Value::Handle(token)) => self.set_object(token),
                (Class::Value(_), Value::Words(words)) => self.pass(words.as_ptr()).map(|()| value.as_argument(size)),
                (class, Value::Words(words)) => {
                    match (handle::token_at(words[0] as Raw).filter(|_| size == HANDLE_SIZE), words[0]) {
                        (Some(token), _) => self.set_object(token),
                        (None, _) if class == Class::Opaque => {
                            self.pass(words.as_ptr()).map(|()| value.as_argument(size))
                        }
                        (None, address) => {
                            let (kind, status) = self.wanted_kind();
                            refuse_argument!(
                                self,
                                status,
                                "was given {address:#x}, which is not a live {}",
                                kind.type_name()
                            )
                        }
                    }
                }
            }
        }
    }
}

impl Kernel {
    #[inline]
    pub fn parameter(&self, index: i32) -> Result<(usize, Class)> {
        self.signature.parameters.get(index as usize).map(|parameter| (index as usize, parameter.class)).ok_or_else(
            || {
                let signature = self.signature.clone();
                refusal!(
                    cl::CL_INVALID_ARG_INDEX,
                    "kernel \"{}\" has {} arguments, so there is no index {index}",
                    signature.name,
                    signature.parameters.len()
                )
            },
        )
    }
}

/// Sets a scalar or a buffer that plainly fits, on a kernel that no other thread is using, and gives
/// the driver's status. `None` leaves the call to [`set_argument`], whose checks these conditions imply.
#[inline(always)]
pub fn set_usual_argument(kernel: Token, index: usize, size: usize, value: Value) -> Option<i32> {
    let alone = handle::Alone::take(kernel)?;
    // A context's callback might run inside the driver's call, and use this kernel.
    let state = alone.state::<Kernel>().filter(|state| state.program.context.callback.is_none())?;
    let (class, lane) = (state.signature.parameters.get(index)?.class, state.lane);
    let pass = move |word: u64, context: Option<&Ref<Context>>| {
        let state =
            alone.state::<Kernel>().filter(|state| context.is_none_or(|context| context.is(&state.program.context)))?;
        // SAFETY: whoever holds the lock has a pin, and there are none. `word` is a value of the
        // parameter's size, or a buffer that is valid during the glance.
        unsafe {
            let arguments = &*state.arguments.data_ptr();
            // Replacing this may drop host memory, which is not for a moment that others wait for.
            (!matches!(arguments.get(index), Argument::Other)).then_some(())?;
            let status =
                crate::driver::table().ok()?.clSetKernelArg?(alone.raw(), index as u32, size, (&raw const word).cast());
            if status == cl::CL_SUCCESS {
                arguments.set(index, value.as_argument(size));
            }
            Some(status)
        }
    };
    match (class, value) {
        (Class::Value(Some(needed)), Value::Words(&[word])) if needed == size && size <= size_of::<u64>() => {
            pass(word, None)
        }
        (Class::Buffer, Value::Handle(token)) if size == HANDLE_SIZE => handle::glance(lane, token, move |object| {
            let mem = object.state::<Mem>().filter(|mem| matches!(mem.shape, Shape::Buffer))?;
            pass(object.raw() as u64, Some(&mem.context))
        })?,
        _ => None,
    }
}

/// Sets an argument. `arguments` is the kernel's, locked; words must cover `size` bytes.
pub fn set_argument(kernel: &Ref<Kernel>, arguments: &Arguments, index: i32, size: usize, value: Value) -> Result<()> {
    assert!(match value {
        Value::Null => true,
        Value::Words(words) => words.len() == size.div_ceil(8),
        Value::Handle(_) => size == HANDLE_SIZE,
    });
    let (index, class) = kernel.parameter(index)?;
    arguments.set(index, Setting { kernel, index, size, class }.set(value)?);
    Ok(())
}

#[cold]
fn fit_local_memory(kernel: &Ref<Kernel>, arguments: &Arguments, device: &Ref<Device>) -> Result<()> {
    let sizes = arguments.iter().map(|argument| if let Argument::Local(size) = argument { size as u64 } else { 0 });
    // SAFETY: both handles are pinned.
    let info = unsafe { Info::new(Subject::WorkGroup { kernel: kernel.raw(), device: device.raw() }) };
    // The driver's figure includes the kernel's own variables, but may have wrapped. If there is
    // none, the launch fails for the same reason, and says so better.
    let needed = sizes.fold(0, u64::saturating_add).max(info.value(cl::CL_KERNEL_LOCAL_MEM_SIZE).unwrap_or(0));
    let (signature, available) = (kernel.signature.clone(), device.facts.local_memory);
    if needed > available {
        refuse!(
            cl::CL_OUT_OF_RESOURCES,
            "kernel \"{}\" needs {needed} bytes of local memory, but the device has {available}",
            signature.name
        );
    }
    arguments.fits_device.set(device.raw() as usize);
    Ok(())
}

/// The objects to hold during a call that reads the arguments, and what to keep until a launch has ended.
#[derive(Default)]
pub struct InUse {
    pub pinned: SmallVec<[Pinned; 32]>,
    pub keeps: Keeps,
}

/// Checks that the arguments still exist.
#[inline]
fn hold_into(kernel: &Kernel, arguments: &Arguments, InUse { pinned, keeps }: &mut InUse) -> Result<()> {
    for (index, argument) in arguments.iter().enumerate() {
        let (Argument::Object(token) | Argument::Kept(token)) = argument else { continue };
        let Some(object) = Pinned::resolve(token) else {
            let signature = kernel.signature.clone();
            refuse!(cl::CL_INVALID_KERNEL_ARGS, "{} was released after it was set", signature.describe(index));
        };
        if matches!(argument, Argument::Kept(_)) { keeps.push(Keep::Object(object)) } else { pinned.push(object) }
    }
    // A listed block is one that the kernel may use, so it may also be freed if the kernel does not.
    for &(_, token) in arguments.indirect.borrow().iter() {
        keeps.extend(Pinned::resolve(token).map(Keep::Object));
    }
    arguments.host_memory.borrow().iter().for_each(|(_, memory)| keeps.push(Keep::Shared(memory.clone())));
    Ok(())
}

pub fn hold_arguments(kernel: &Kernel, arguments: &Arguments) -> Result<InUse> {
    let mut in_use = InUse::default();
    hold_into(kernel, arguments, &mut in_use).map(|()| in_use)
}

/// Checks that the arguments fit the device and still exist.
#[inline]
pub fn ready_to_launch(
    kernel: &Ref<Kernel>,
    arguments: &Arguments,
    device: &Ref<Device>,
    in_use: &mut InUse,
) -> Result<()> {
    if arguments.fits_device.get() != device.raw() as usize {
        super::executable::require_executable(kernel, device)?;
        fit_local_memory(kernel, arguments, device)?;
    }
    hold_into(kernel, arguments, in_use)
}

/// The index space of a launch. Unused dimensions are 0.
#[derive(Clone, Copy)]
pub struct WorkSize {
    pub dimensions: usize,
    pub offset: Option<[usize; 4]>,
    pub global: [usize; 4],
    pub local: Option<[usize; 4]>,
}

impl WorkSize {
    pub const TASK: Self = Self { dimensions: 1, offset: None, global: [1, 0, 0, 0], local: Some([1, 0, 0, 0]) };

    #[inline]
    pub fn read<'a>(java: Java<'a>, work_dim: i32, arrays: [&JLongArray<'a>; 3]) -> Result<Self> {
        Self::new(work_dim.into(), |which, name, count| {
            (!arrays[which].is_null()).then(|| java.sizes(name, arrays[which], count))
        })
    }

    /// From three words each of offset, global size and local size, of which `flags` has 1 for the
    /// first and 2 for the last.
    #[inline(always)]
    pub fn unpack(work_dim: i64, flags: i64, words: &[i64; 9]) -> Result<Self> {
        Self::new(
            work_dim,
            #[inline(always)]
            |which, name, count| {
                let word = |axis| if axis < count { words[3 * which + axis] } else { 0 };
                [flags & 1 != 0, true, flags & 2 != 0][which]
                    .then(|| super::sizes(name, [word(0), word(1), word(2), 0]))
            },
        )
    }

    /// `sizes` gives the offset (0), the global size (1) or the local size (2), if there is one.
    #[inline(always)]
    fn new(work_dim: i64, sizes: impl Fn(usize, &'static str, usize) -> Option<Result<[usize; 4]>>) -> Result<Self> {
        if !(1..=3).contains(&work_dim) {
            refuse!(cl::CL_INVALID_WORK_DIMENSION, "work_dim is {work_dim}, not 1, 2 or 3");
        }
        let dimensions = work_dim as usize;
        let read =
            |which, name, status| sizes(which, name, dimensions).transpose().map_err(|error| error.with_status(status));
        let offset = read(0, "global_work_offset", cl::CL_INVALID_GLOBAL_OFFSET)?;
        // From OpenCL 2.1 on, no size is an empty one.
        let global = read(1, "global_work_size", cl::CL_INVALID_GLOBAL_WORK_SIZE)?.unwrap_or_default();
        let local = read(2, "local_work_size", cl::CL_INVALID_WORK_GROUP_SIZE)?;
        let product =
            |sizes: [usize; 4]| sizes[..dimensions].iter().try_fold(1usize, |product, &size| product.checked_mul(size));
        if product(global).is_none() {
            refuse!(
                cl::CL_INVALID_GLOBAL_WORK_SIZE,
                "global size {:?} has more work-items than can be counted",
                &global[..dimensions]
            );
        }
        if let Some(local) = local.filter(|&local| product(local).is_none_or(|items| items == 0)) {
            refuse!(
                cl::CL_INVALID_WORK_GROUP_SIZE,
                "local size {:?} is empty or too large to count",
                &local[..dimensions]
            );
        }
        Ok(Self { dimensions, offset, global, local })
    }

    /// The offset, the global size and the local size, for the driver.
    #[inline]
    pub fn pointers(&self) -> [*const usize; 3] {
        [self.offset.as_ref(), Some(&self.global), self.local.as_ref()]
            .map(|sizes| sizes.map_or(null(), |sizes| sizes.as_ptr()))
    }
}
