//! Sharing with OpenGL. Drivers without it end the process on these calls, so the context is checked first.

use super::answer::answer;
use super::memory::enter;
use super::prelude::*;
use crate::driver;
use crate::handle::{Event, Kind, Mem};
use crate::protocol::GlForm;

fn require_gl_context(context: &Context) -> Result<()> {
    let has_sharing = |name| context.devices.iter().any(|device| device.facts.extension(name).is_some());
    if !context.shares_gl || !(has_sharing("cl_khr_gl_sharing") || has_sharing("cl_APPLE_gl_sharing")) {
        refuse!(cl::CL_INVALID_CONTEXT, "the context was not created from an OpenGL context");
    }
    Ok(())
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_createFromGl(
    env: EnvUnowned,
    _: JClass,
    form: jint,
    context: jlong,
    flags: jlong,
    target: jint,
    level: jint,
    object: jint,
    errcode_ret: JIntArray,
) -> jlong {
    let form = GlForm::from_java(form);
    let function = match form {
        GlForm::Buffer => "clCreateFromGLBuffer",
        GlForm::Renderbuffer => "clCreateFromGLRenderbuffer",
        GlForm::Texture2d => "clCreateFromGLTexture2D",
        GlForm::Texture3d => "clCreateFromGLTexture3D",
        GlForm::Texture => "clCreateFromGLTexture",
    };
    guard_create(env, function, &errcode_ret, |_| {
        let context = Ref::<Context>::resolve("context", context)?;
        require_gl_context(&context)?;
        let (raw, flags, target, object) = (context.raw(), flags as u64, target as u32, object as u32);
        // SAFETY: the context is pinned and shares with OpenGL, and the new object's reference is ours.
        unsafe {
            let made = match form {
                GlForm::Buffer => create!(clCreateFromGLBuffer(raw, flags, object)),
                GlForm::Renderbuffer => create!(clCreateFromGLRenderbuffer(raw, flags, object)),
                GlForm::Texture2d => create!(clCreateFromGLTexture2D(raw, flags, target, level, object)),
                GlForm::Texture3d => create!(clCreateFromGLTexture3D(raw, flags, target, level, object)),
                GlForm::Texture => context
                    .platform()
                    .require(Version::V1_2)
                    .and_then(|()| create!(clCreateFromGLTexture(raw, flags, target, level, object))),
            };
            let mem = enter(made?, &context, None, |state| {
                state.is_from_gl = true;
                Ok(())
            });
            mem.map(|mem| mem.token())
        }
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_getGlObjectInfo(
    env: EnvUnowned,
    _: JClass,
    mem: jlong,
    type_ret: JIntArray,
    name_ret: JIntArray,
) -> jint {
    guard(env, "clGetGLObjectInfo", |java| {
        let (mem, mut object_type, mut name) = (Ref::<Mem>::resolve("memobj", mem)?, 0, 0);
        check::gl_object(&mem)?;
        // SAFETY: the object is pinned, and both results are ours.
        unsafe { call!(clGetGLObjectInfo(mem.raw(), &mut object_type, &mut name)) }?;
        java.store_ints(&type_ret, &[object_type as jint]);
        java.store_ints(&name_ret, &[name as jint]);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_enqueueGlObjects(
    env: EnvUnowned,
    _: JClass,
    acquires: jboolean,
    queue: jlong,
    count: jint,
    objects: JLongArray,
    wait_count: jint,
    wait_list: JLongArray,
    wants_event: jboolean,
) -> jlong {
    command(
        env,
        if acquires { "clEnqueueAcquireGLObjects" } else { "clEnqueueReleaseGLObjects" },
        queue,
        Tail { wait_count, wait_list: &wait_list, wants_event },
        |command| {
            let objects = command.objects::<Mem>("mem_objects", count, &objects)?;
            command.uses(objects.iter());
            require_gl_context(&command.queue.context)?;
            objects.iter().try_for_each(|mem| check::gl_object(mem))?;
            command.plan(|plan| if acquires { plan.waits_unseen() } else { plan.signals() });
            // SAFETY: `objects` keeps its handles valid.
            command.submit(|at| unsafe {
                if acquires {
                    enqueue!(at, clEnqueueAcquireGLObjects(objects.count(), objects.as_ptr()))
                } else {
                    enqueue!(at, clEnqueueReleaseGLObjects(objects.count(), objects.as_ptr()))
                }
            })
        },
    )
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_createEventFromGlSync(
    env: EnvUnowned,
    _: JClass,
    context: jlong,
    sync: jlong,
    errcode_ret: JIntArray,
) -> jlong {
    guard_create(env, "clCreateEventFromGLsyncKHR", &errcode_ret, |_| {
        let context = Ref::<Context>::resolve("context", context)?;
        let create = extension!(context, "cl_khr_gl_event", clCreateEventFromGLsyncKHR: clCreateEventFromGLsyncKHR_t)?;
        require_gl_context(&context)?;
        if sync == 0 {
            refuse!(cl::CL_INVALID_GL_OBJECT, "sync is 0");
        }
        context.add_foreign_gate();
        // SAFETY: the context is pinned, the user vouches for OpenGL's handle, and the event's reference is ours.
        unsafe { Ref::register(create!(create => (context.raw(), sync as _))?, Ok(Event::Free(Parent::new(&context)))) }
            .map(|event| event.token())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_getGlContextInfoApple(
    env: EnvUnowned,
    _: JClass,
    context: jlong,
    gl_context: jlong,
    name: jint,
    size: jlong,
    value: JObject,
    value_offset: jlong,
    value_extent: jlong,
) -> jlong {
    type Ask = unsafe extern "C" fn(Raw, Raw, u32, usize, Raw, *mut usize) -> i32;
    guard_value(env, "clGetGLContextInfoAPPLE", |java| {
        // SAFETY: this is the function's type in Apple's `cl_gl_ext.h`.
        let ask = unsafe { std::mem::transmute::<Raw, Ask>(driver::symbol("clGetGLContextInfoAPPLE")?) };
        let context = Ref::<Context>::resolve("context", context)?;
        require_gl_context(&context)?;
        // SAFETY: the context is pinned, the user vouches for OpenGL's handle, and `answer` for the rest.
        answer(
            size,
            Host::new(java, "param_value", value.as_raw(), value_offset, value_extent),
            Some(Kind::Device),
            |size, value, length| unsafe {
                call!(ask => (context.raw(), gl_context as Raw, name as u32, size, value, length))
            },
        )
    })
}
