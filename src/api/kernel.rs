//! Creating kernels, and asking how they would run.

use super::answer::answer;
use super::listing::Listing;
use super::prelude::*;
use crate::check::WorkSize;
use crate::driver::Defect;
use crate::error::Error;
use crate::handle::{Kernel, Program, Queue};

const SUB_GROUPS: &str = "cl_khr_subgroups";
const SUGGESTED_SIZE: &str = "cl_khr_suggested_local_work_size";

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_createKernel(
    env: EnvUnowned,
    _: JClass,
    program: jlong,
    name: JByteArray,
    errcode_ret: JIntArray,
) -> jlong {
    guard_create(env, "clCreateKernel", &errcode_ret, |java| {
        let program = Ref::<Program>::resolve("program", program)?;
        let Some(name) = java.c_string(&name) else { refuse!(cl::CL_INVALID_VALUE, "kernel_name is null") };
        check::executable(&program).diagnose(|| diagnose::not_built(program.token()))?;
        // SAFETY: the program is pinned, the name is a C string, and the new kernel's reference is ours.
        unsafe {
            let raw = create!(clCreateKernel(program.raw(), name.as_ptr()))
                .diagnose(|| diagnose::kernel_name(program.token(), name.to_string_lossy().into_owned()))?;
            Ref::register(raw, Kernel::ask(raw, Parent::new(&program))).map(|kernel| kernel.token())
        }
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_createKernelsInProgram(
    env: EnvUnowned,
    _: JClass,
    program: jlong,
    entries: jint,
    tokens: JLongArray,
    count_ret: JIntArray,
) -> jint {
    guard(env, "clCreateKernelsInProgram", |java| {
        let program = Ref::<Program>::resolve("program", program)?;
        check::kernel_list(&program).diagnose(|| diagnose::not_built(program.token()))?;
        // SAFETY: the program is pinned, and what is made are its kernels.
        unsafe {
            Listing { java, name: "kernels", entries, list: &tokens, count_ret: &count_ret }
                .create(
                    |count, list, made| call!(clCreateKernelsInProgram(program.raw(), count, list, made)),
                    |raw| Kernel::ask(raw, Parent::new(&program)),
                )
                .diagnose(|| diagnose::not_built(program.token()))
        }
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_cloneKernel(
    env: EnvUnowned,
    _: JClass,
    kernel: jlong,
    errcode_ret: JIntArray,
) -> jlong {
    guard_create(env, "clCloneKernel", &errcode_ret, |_| {
        let kernel = Ref::<Kernel>::resolve("source_kernel", kernel)?;
        let arguments = kernel.arguments.lock();
        kernel::clone(&kernel, &arguments).map(|clone| clone.token())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_getKernelSubGroupInfo(
    env: EnvUnowned,
    _: JClass,
    khr: jboolean,
    kernel: jlong,
    device: jlong,
    name: jint,
    input_size: jlong,
    input: JObject,
    input_offset: jlong,
    input_extent: jlong,
    size: jlong,
    value: JObject,
    value_offset: jlong,
    value_extent: jlong,
) -> jlong {
    guard_value(env, if khr { "clGetKernelSubGroupInfoKHR" } else { "clGetKernelSubGroupInfo" }, |java| {
        let kernel = Ref::<Kernel>::resolve("kernel", kernel)?;
        let (context, named) = (&kernel.program.context, Ref::<Device>::optional("device", device)?);
        let device = named.as_ref().unwrap_or(&context.devices[0]);
        context.require_device("device", device)?;
        if named.is_none() && context.devices.len() > 1 {
            refuse!(cl::CL_INVALID_DEVICE, "device is null, but the kernel's context has several");
        }
        let khr = khr || device.platform.version < Version::V2_1 && device.facts.extension(SUB_GROUPS).is_some();
        let ask = khr
            .then(|| extension!(device, SUB_GROUPS, clGetKernelSubGroupInfoKHR: clGetKernelSubGroupInfoKHR_t))
            .transpose()?
            // From 2.1 on it is a core function, and some drivers list the extension but implement only the core name.
            .filter(|_| device.platform.version < Version::V2_1);
        if !khr {
            device.platform.require(Version::V2_1)?;
            device.require(device.info().value::<u32>(cl::CL_DEVICE_MAX_NUM_SUB_GROUPS)? > 0, "sub-groups")?;
        }
        let (input, input_size) = (
            Host::new(java, "input_value", input.as_raw(), input_offset, input_extent),
            check::size("input_value_size", input_size)?,
        );
        let words = (!input.is_null() || input_size > 0)
            .then(|| input.span(Direction::FromHost, input_size, "the query")?.read_words())
            .transpose()?;
        let input = words.as_ref().map_or(std::ptr::null(), |words| words.as_ptr().cast());
        // Drivers read a first size whatever `input_value_size` says, and take any number of dimensions.
        let most = match name as u32 {
            cl::CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE | cl::CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE => Some(3),
            cl::CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT => Some(1),
            _ => None,
        };
        if most.is_some_and(|most| (1..=most).all(|count| input_size != count * size_of::<usize>())) {
            return Err(Error::driver(cl::CL_INVALID_VALUE))
                .diagnose(|| diagnose::sub_group_query(name as u32, input_size, size));
        }
        // The size is an input too: it gives the dimensions of CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT.
        answer(
            size.min(24),
            Host::new(java, "param_value", value.as_raw(), value_offset, value_extent),
            None,
            |size, value, written| {
                // SAFETY: the handles are pinned, the input has `input_size` bytes, and `answer` vouches for the rest.
                unsafe {
                    match ask {
                        Some(ask) => {
                            call!(ask => (kernel.raw(), device.raw(), name as u32, input_size, input, size, value, written))
                        }
                        None => call!(clGetKernelSubGroupInfo(
                            kernel.raw(),
                            device.raw(),
                            name as u32,
                            input_size,
                            input,
                            size,
                            value,
                            written
                        )),
                    }
                }
            },
        ).diagnose(|| diagnose::sub_group_query(name as u32, input_size, size))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_getKernelSuggestedLocalWorkSize(
    env: EnvUnowned,
    _: JClass,
    khr: jboolean,
    queue: jlong,
    kernel: jlong,
    work_dim: jint,
    offset: JLongArray,
    global: JLongArray,
    suggested: JLongArray,
) -> jint {
    guard(env, if khr { "clGetKernelSuggestedLocalWorkSizeKHR" } else { "clGetKernelSuggestedLocalWorkSize" }, |java| {
        let (queue, kernel) =
            (Ref::<Queue>::resolve("command_queue", queue)?, Ref::<Kernel>::resolve("kernel", kernel)?);
        check::host_queue(&queue)?;
        kernel.require_context("kernel", &queue.context, "command_queue")?;
        let size = WorkSize::read(java, work_dim, [&offset, &global, &JLongArray::default()])?;
        java.require_length("suggested_local_work_size", &suggested, java.long_count(&suggested), size.dimensions)?;
        if size.global[..size.dimensions].contains(&0) {
            refuse!(cl::CL_INVALID_GLOBAL_WORK_SIZE, "global_work_size has a 0");
        }
        let platform = queue.context.platform();
        if !khr && queue.device.facts.extension(SUGGESTED_SIZE).is_none() {
            platform.require(Version::V3_1)?;
        }
        // Before OpenCL 3.1, a platform or a loader has the same function under the extension's name.
        let suggest = if khr || !offers!(platform, V3_1, clGetKernelSuggestedLocalWorkSize) {
            Some(
                extension!(queue.device, SUGGESTED_SIZE, clGetKernelSuggestedLocalWorkSizeKHR: clGetKernelSuggestedLocalWorkSizeKHR_t)?,
            )
        } else {
            None
        };
        let arguments = kernel.arguments.lock();
        let _held = kernel::hold_arguments(&kernel, &arguments)?;
        let ([offset, global, _], mut local) = (size.pointers(), [0usize; 3]);
        let needs_zeros = offset.is_null() && platform.has(Defect::RefusesSuggestionsWithoutOffset);
        let zeros = [0usize; 3];
        let offset = if needs_zeros { zeros.as_ptr() } else { offset };
        // SAFETY: the handles and the arguments are pinned, and each array has `work_dim` elements.
        let outcome = unsafe {
            let (queue, kernel, local) = (queue.raw(), kernel.raw(), local.as_mut_ptr());
            match suggest {
                Some(suggest) => call!(suggest => (queue, kernel, work_dim as u32, offset, global, local)),
                None => call!(clGetKernelSuggestedLocalWorkSize(queue, kernel, work_dim as u32, offset, global, local)),
            }
        };
        outcome.diagnose(|| diagnose::launch(&kernel, &arguments, queue.device.token(), size))?;
        java.store_longs(&suggested, &local.map(|size| size as jlong)[..size.dimensions]);
        Ok(())
    })
}
