//! The user's `clGet…Info` queries.

use super::answer::answer;
use super::prelude::*;
use crate::driver::{Info, Subject};
use crate::handle::after_event_query;
use crate::handle::{self, CommandBuffer, Kind, MARK, Mem, Pinned, Program, Semaphore, Shape};
use crate::program::without_added_option;
use crate::protocol::{QueryTopic as Topic, word::NOT_A_NUMBER};
use crate::trace;
use std::sync::atomic::Ordering::Relaxed;

/// A topic's function, and its first parameter.
struct Function {
    name: &'static str,
    parameter: &'static str,
    kind: Kind,
}

impl Function {
    #[inline]
    fn of(topic: Topic) -> Self {
        let (name, parameter, kind) = match topic {
            Topic::Platform => ("clGetPlatformInfo", "platform", Kind::Platform),
            Topic::Device => ("clGetDeviceInfo", "device", Kind::Device),
            Topic::Context => ("clGetContextInfo", "context", Kind::Context),
            Topic::Queue => ("clGetCommandQueueInfo", "command_queue", Kind::Queue),
            Topic::Mem => ("clGetMemObjectInfo", "memobj", Kind::Mem),
            Topic::Image => ("clGetImageInfo", "image", Kind::Mem),
            Topic::Pipe => ("clGetPipeInfo", "pipe", Kind::Mem),
            Topic::GlTexture => ("clGetGLTextureInfo", "memobj", Kind::Mem),
            Topic::Sampler => ("clGetSamplerInfo", "sampler", Kind::Sampler),
            Topic::Program => ("clGetProgramInfo", "program", Kind::Program),
            Topic::Build => ("clGetProgramBuildInfo", "program", Kind::Program),
            Topic::Kernel => ("clGetKernelInfo", "kernel", Kind::Kernel),
            Topic::Argument => ("clGetKernelArgInfo", "kernel", Kind::Kernel),
            Topic::WorkGroup => ("clGetKernelWorkGroupInfo", "kernel", Kind::Kernel),
            Topic::Event => ("clGetEventInfo", "event", Kind::Event),
            Topic::Profiling => ("clGetEventProfilingInfo", "event", Kind::Event),
            Topic::Semaphore => ("clGetSemaphoreInfoKHR", "sema_object", Kind::Semaphore),
            Topic::CommandBuffer => ("clGetCommandBufferInfoKHR", "command_buffer", Kind::CommandBuffer),
        };
        Self { name, parameter, kind }
    }
}

#[derive(Clone, Copy)]
struct Query {
    topic: Topic,
    object: Token,
    /// A device's token, or an argument's index.
    detail: jlong,
    name: u32,
}

impl Query {
    /// The kind of handle that the answer holds, if it holds any.
    fn handles(self) -> Option<Kind> {
        Some(match self.name {
            cl::CL_DEVICE_PLATFORM => Kind::Platform,
            cl::CL_DEVICE_PARENT_DEVICE
            | cl::CL_CONTEXT_DEVICES
            | cl::CL_QUEUE_DEVICE
            | cl::CL_PROGRAM_DEVICES
            | cl::CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR => Kind::Device,
            cl::CL_QUEUE_CONTEXT
            | cl::CL_MEM_CONTEXT
            | cl::CL_SAMPLER_CONTEXT
            | cl::CL_PROGRAM_CONTEXT
            | cl::CL_KERNEL_CONTEXT
            | cl::CL_EVENT_CONTEXT
            | cl::CL_SEMAPHORE_CONTEXT_KHR
            | cl::CL_COMMAND_BUFFER_CONTEXT_KHR => Kind::Context,
            cl::CL_QUEUE_DEVICE_DEFAULT | cl::CL_EVENT_COMMAND_QUEUE | cl::CL_COMMAND_BUFFER_QUEUES_KHR => Kind::Queue,
            cl::CL_MEM_ASSOCIATED_MEMOBJECT | cl::CL_IMAGE_BUFFER => Kind::Mem,
            cl::CL_MEM_HOST_PTR => Kind::Shared,
            cl::CL_KERNEL_PROGRAM => Kind::Program,
            _ => return None,
        })
    }

    /// Resolves and checks the query's objects, and runs `body` with them.
    #[inline]
    fn with_subject<R>(self, body: impl FnOnce(Info, Option<&Pinned>) -> Result<R>) -> Result<R> {
        let (topic, Function { parameter, kind, .. }) = (self.topic, Function::of(self.topic));
        if topic == Topic::Platform && self.object == 0 {
            // SAFETY: NULL selects the loader's default platform.
            return crate::driver::keeping_handlers(|| body(unsafe { Info::new(Subject::Platform(null_mut())) }, None));
        }
        let (object, device);
        object = handle::resolve_kind(kind, parameter, self.object)?;
        let raw = object.raw();
        let subject = match topic {
            Topic::Build | Topic::WorkGroup => {
                device = if topic == Topic::Build {
                    Some(Ref::resolve("device", self.detail)?)
                } else {
                    Ref::optional("device", self.detail)?
                };
                let context = object.context().expect("programs and kernels have a context");
                device.iter().try_for_each(|device| context.require_device("device", device))?;
                // NULL stands for a context's only device, which not every driver knows.
                let only = context.devices.first().filter(|_| context.devices.len() == 1);
                let device = device.as_ref().or(only.map(|only| &**only)).map_or(null_mut(), Ref::raw);
                if topic == Topic::Build {
                    Subject::Build { program: raw, device }
                } else {
                    Subject::WorkGroup { kernel: raw, device }
                }
            }
            Topic::Image
            | Topic::Pipe
            | Topic::GlTexture
            | Topic::Argument
            | Topic::Semaphore
            | Topic::CommandBuffer => self.special_subject(&object)?,
            Topic::Program if matches!(self.name, cl::CL_PROGRAM_NUM_KERNELS | cl::CL_PROGRAM_KERNEL_NAMES) => {
                check::kernel_list(&Ref::resolve(parameter, self.object)?)?;
                Subject::Program(raw)
            }
            Topic::Profiling => Subject::Profiling(raw),
            _ => kind.subject(raw),
        };
        // The driver reads the arguments for CL_KERNEL_LOCAL_MEM_SIZE.
        let _arguments = object
            .state::<handle::Kernel>()
            .filter(|_| topic == Topic::WorkGroup)
            .map(|kernel| kernel.arguments.lock());
        // SAFETY: the handles are pinned, and of the kinds that the subject needs.
        body(unsafe { Info::new(subject) }, Some(&object))
    }

    fn special_subject(self, object: &Pinned) -> Result<Subject> {
        let (raw, context) = (object.raw(), object.context().expect("these objects have a context"));
        if let Some(kernel) = object.state::<handle::Kernel>() {
            context.platform().require(Version::V1_2)?;
            return Ok(Subject::Argument { kernel: raw, index: kernel.parameter(self.detail as i32)?.0 as u32 });
        }
        if object.state::<Semaphore>().is_some() {
            return Ok(Subject::Extension(
                extension!(context, extensions::SEMAPHORE, clGetSemaphoreInfoKHR: clGetSemaphoreInfoKHR_t)?,
                raw,
            ));
        }
        if object.state::<CommandBuffer>().is_some() {
            return Ok(Subject::Extension(
                extension!(context, extensions::COMMAND_BUFFER, clGetCommandBufferInfoKHR: clGetCommandBufferInfoKHR_t)?,
                raw,
            ));
        }
        let mem = object.state::<Mem>().expect("the other topics are about memory objects");
        match (self.topic, mem.shape) {
            (Topic::Image, _) => check::image("image", mem).map(|_| Subject::Image(raw)),
            (Topic::Pipe, Shape::Pipe) => Ok(Subject::Pipe(raw)),
            (Topic::Pipe, shape) => refuse!(cl::CL_INVALID_MEM_OBJECT, "pipe is {}, not a pipe", shape.noun()),
            _ => check::gl_object(mem).map(|()| Subject::GlTexture(raw)),
        }
    }

    /// The answer as the user should see it, where Ochre has changed what the driver was told.
    #[inline]
    fn corrected(self, info: Info, object: Option<&Pinned>) -> Result<Option<Vec<u8>>> {
        match (self.topic, self.name, object) {
            (Topic::Mem, name, Some(mem)) => Ok(mem.state::<Mem>().and_then(|mem| mem.own_answer(name))),
            (Topic::Event, cl::CL_EVENT_COMMAND_TYPE, Some(event)) => Ok(match event.state() {
                Some(handle::Event::StandIn(_, command_type)) => Some(command_type.to_ne_bytes().into()),
                _ => None,
            }),
            (Topic::Program, cl::CL_PROGRAM_NUM_KERNELS | cl::CL_PROGRAM_KERNEL_NAMES, _) => {
                // A count of 0 or an empty string.
                let size = if self.name == cl::CL_PROGRAM_NUM_KERNELS { size_of::<usize>() } else { 1 };
                Ok(check::has_no_kernels(&Ref::resolve("program", self.object)?)?.then(|| vec![0; size]))
            }
            (Topic::Queue, cl::CL_QUEUE_PROPERTIES, Some(queue)) if trace::is_on() => {
                Ok(queue.state::<handle::Queue>().map(|queue| queue.properties.to_ne_bytes().into()))
            }
            (Topic::Queue, cl::CL_QUEUE_PROPERTIES_ARRAY, Some(queue)) => {
                // Older drivers do not know this query, and must still say so.
                info.ask::<u8>(self.name, None)?;
                let given = queue.state::<handle::Queue>().and_then(|queue| queue.given_properties.get());
                Ok(given.map(|words| words.iter().flat_map(|word| word.to_ne_bytes()).collect()))
            }
            // Some drivers answer this with an address that is no queue's.
            (Topic::CommandBuffer, cl::CL_COMMAND_BUFFER_QUEUES_KHR, Some(buffer)) => Ok(buffer
                .state::<CommandBuffer>()
                .map(|buffer| buffer.queues.iter().flat_map(|queue| (queue.raw() as usize).to_ne_bytes()).collect())),
            (Topic::Build, cl::CL_PROGRAM_BUILD_OPTIONS, Some(program))
                if program.state::<Program>().is_some_and(|program| program.has_added_option.load(Relaxed)) =>
            {
                Ok(Some(without_added_option(&info.list::<u8>(self.name)?).to_vec()))
            }
            _ => Ok(None),
        }
    }

    /// A program that has learnt of a command's end needs no other wait for it.
    #[inline]
    fn tell_checks(self, java: Java) -> Result<()> {
        let may_show_end = || {
            self.topic == Topic::Profiling
                || self.topic == Topic::Event && self.name == cl::CL_EVENT_COMMAND_EXECUTION_STATUS
        };
        if sanitize::is_on()
            && may_show_end()
            && let Some(event) = Ref::<handle::Event>::find(self.object).filter(Ref::has_ended)
        {
            return sanitize::saw_event(java, &event);
        }
        Ok(())
    }

    fn diagnosis(self, size: jlong) -> impl diagnose::Diagnosis {
        let answer_size = move || self.with_subject(|info, _| Ok(info.ask::<u8>(self.name, None))).ok();
        diagnose::query(Function::of(self.topic).name, self.object, self.name, size, answer_size)
    }
}

/// Gives the answer's marked size, or a status.
#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_getInfo(
    env: EnvUnowned,
    _: JClass,
    topic: jint,
    object: jlong,
    detail: jlong,
    name: jint,
    size: jlong,
    value: JObject,
    value_offset: jlong,
    value_extent: jlong,
) -> jlong {
    let query = Query { topic: Topic::from_java(topic), object, detail, name: name as u32 };
    guard_value(env, Function::of(query.topic).name, |java| {
        let host = Host::new(java, "param_value", value.as_raw(), value_offset, value_extent);
        if query.topic == Topic::Program && query.name == cl::CL_PROGRAM_BINARIES && !host.is_null() {
            refuse!(
                cl::CL_INVALID_VALUE,
                "CL_PROGRAM_BINARIES needs a pointer to pointers, such as Pointer.to(Pointer.to(bytes))"
            );
        }
        let answered = query.with_subject(|info, object| {
            let corrected = query.corrected(info, object)?;
            answer(size, host, host.is_over_handles().then(|| query.handles()).flatten(), |size, value, length| {
                // SAFETY: `answer` passes NULL or room for `size` initialised bytes.
                let room =
                    (!value.is_null()).then(|| unsafe { std::slice::from_raw_parts_mut(value.cast::<u8>(), size) });
                *length = match &corrected {
                    None => info.ask(query.name, room)?,
                    Some(bytes) => {
                        room.and_then(|room| room.get_mut(..bytes.len()))
                            .into_iter()
                            .for_each(|room| room.copy_from_slice(bytes));
                        bytes.len()
                    }
                };
                Ok(())
            })
        });
        if query.topic == Topic::Event {
            after_event_query(query.object);
        }
        query.tell_checks(java)?;
        answered.diagnose(|| query.diagnosis(size))
    })
}

/// Gives a marked answer of `size` (4 or 8) bytes, or a status, without touching a Java array. It is
/// for devices, events, profiling and a memory object's size, whose answers need no check or correction.
#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_getNumber(
    env: EnvUnowned,
    _: JClass,
    topic: jint,
    object: jlong,
    name: jint,
    size: jint,
) -> jlong {
    let query = Query { topic: Topic::from_java(topic), object, detail: 0, name: name as u32 };
    let Function { name: function, parameter, kind } = Function::of(query.topic);
    guard_value(env, function, |java| {
        let object = handle::resolve_kind(kind, parameter, object)?;
        let mut answer = [0u8; 8];
        let room = Some(&mut answer[..size as usize]);
        // SAFETY: the object is pinned, and of the topic's kind.
        let length = unsafe {
            match query.topic {
                Topic::Device => Info::new(Subject::Device(object.raw())).ask(query.name, room),
                Topic::Event if query.name == cl::CL_EVENT_COMMAND_TYPE => return Ok(NOT_A_NUMBER),
                Topic::Event => Info::new(Subject::Event(object.raw()))
                    .ask(query.name, room)
                    .inspect(|_| after_event_query(query.object)),
                Topic::Profiling => Info::new(Subject::Profiling(object.raw())).ask(query.name, room),
                Topic::Mem => Info::new(kind.subject(object.raw())).ask(query.name, room),
                _ => unreachable!("Java asks for numbers of these topics only"),
            }
        };
        query.tell_checks(java)?;
        let (length, number) = (length.diagnose(|| query.diagnosis(size.into()))?, jlong::from_ne_bytes(answer));
        Ok(if length == size as usize && (0..MARK).contains(&number) { MARK | number } else { NOT_A_NUMBER })
    })
}

/// `CL_PROGRAM_BINARIES`, into pointers given as objects and as pairs of an offset and an extent.
#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_getProgramBinaries(
    env: EnvUnowned,
    _: JClass,
    program: jlong,
    size: jlong,
    bases: JObjectArray,
    shapes: JLongArray,
) -> jlong {
    guard_value(env, "clGetProgramInfo", |java| {
        let program = Ref::<Program>::resolve("program", program)?;
        let lengths = program
            .info()
            .list::<usize>(cl::CL_PROGRAM_BINARY_SIZES)
            .diagnose(|| diagnose::not_built(program.token()))?;
        let (needed, available) = (size_of_val(&lengths[..]), java.object_count(&bases));
        if size < needed as jlong || available < lengths.len() {
            let devices = lengths.len();
            refuse!(
                cl::CL_INVALID_VALUE,
                "the program has {devices} devices, but param_value has {available} pointers and param_value_size is {size}"
            );
        }
        let shapes = java.longs("param_value", &shapes, 2 * lengths.len())?;
        let for_each_target = |body: &dyn Fn(usize, crate::pointer::Span) -> Result<()>| {
            (0..lengths.len()).try_for_each(|index| {
                java.with_element(&bases, index, |base| {
                    let host =
                        Host::new(java, "a pointer in param_value", base, shapes[2 * index], shapes[2 * index + 1]);
                    if host.is_null() {
                        Ok(())
                    } else {
                        body(index, host.span(Direction::ToHost, lengths[index], "the binary")?)
                    }
                })
            })
        };
        for_each_target(&|_, _| Ok(()))?;
        let mut binaries: Vec<_> = lengths.iter().map(|&length| vec![0u8; length]).collect();
        let mut places: Vec<_> = binaries
            .iter_mut()
            .map(|binary| if binary.is_empty() { null_mut() } else { binary.as_mut_ptr() })
            .collect();
        // SAFETY: the program is pinned, and each place has the size that the driver named.
        unsafe {
            call!(clGetProgramInfo(
                program.raw(),
                cl::CL_PROGRAM_BINARIES,
                needed,
                places.as_mut_ptr().cast(),
                null_mut()
            ))
        }?;
        for_each_target(&|index, target| target.write(&binaries[index]))?;
        Ok(MARK | needed as jlong)
    })
}
