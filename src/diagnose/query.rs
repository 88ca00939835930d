//! The `clGet…Info` family.

use super::{Diagnosis, event, program};
use crate::driver::cl;
use crate::error::Result;
use crate::handle::{Kernel, Ref, Token};
use crate::names;

/// The type of a function's `param_name`.
fn group_of(function: &str) -> Option<&'static str> {
    Some(match function {
        "clGetPlatformInfo" => "cl_platform_info",
        "clGetDeviceInfo" => "cl_device_info",
        "clGetContextInfo" => "cl_context_info",
        "clGetCommandQueueInfo" => "cl_command_queue_info",
        "clGetMemObjectInfo" => "cl_mem_info",
        "clGetImageInfo" => "cl_image_info",
        "clGetPipeInfo" => "cl_pipe_info",
        "clGetGLTextureInfo" => "cl_gl_texture_info",
        "clGetSamplerInfo" => "cl_sampler_info",
        "clGetProgramInfo" => "cl_program_info",
        "clGetProgramBuildInfo" => "cl_program_build_info",
        "clGetKernelInfo" => "cl_kernel_info",
        "clGetKernelArgInfo" => "cl_kernel_arg_info",
        "clGetKernelWorkGroupInfo" => "cl_kernel_work_group_info",
        "clGetEventInfo" => "cl_event_info",
        "clGetEventProfilingInfo" => "cl_profiling_info",
        "clGetSemaphoreInfoKHR" => "cl_semaphore_info_khr",
        "clGetCommandBufferInfoKHR" => "cl_command_buffer_info_khr",
        _ => return None,
    })
}

/// Explains a `param_name` that the driver does not answer for a query of `group`.
pub(super) fn unknown_query(group: &str, name: u32) -> String {
    match names::find(|own| own == group, name.into()) {
        Some(query) => {
            format!("the driver does not answer {} (from {}) for this object", query.name, query.provider)
        }
        None => match names::find(|own| own.contains("_info"), name.into()).filter(|_| name != 0) {
            Some(query) => format!("param_name is {}, which is a {}, not a {group}", query.name, query.group),
            None => format!("param_name {name:#x} is not a query that the driver knows for this object"),
        },
    }
}

fn argument_info(kernel: Token) -> Option<String> {
    let kernel = Ref::<Kernel>::find(kernel).filter(|kernel| !kernel.program.is_from_source)?;
    Some(format!("kernel \"{}\" is of a program that was not built directly from source", kernel.signature.name))
}

/// `answer_size` asks the driver again, for the size alone. That tells a size that is too small from
/// a name that is not known.
pub fn query(
    function: &'static str,
    object: Token,
    name: u32,
    size: i64,
    answer_size: impl Fn() -> Option<Result<usize>> + Send + 'static,
) -> impl Diagnosis {
    move |status| match status {
        cl::CL_INVALID_VALUE => match answer_size()? {
            Ok(length) => {
                (length as i64 > size).then(|| format!("param_value_size is {size}, but the answer has {length} bytes"))
            }
            Err(_) => Some(unknown_query(group_of(function)?, name)),
        },
        cl::CL_PROFILING_INFO_NOT_AVAILABLE => event::profiling(object),
        cl::CL_KERNEL_ARG_INFO_NOT_AVAILABLE => argument_info(object),
        _ => program::not_built(object)(status),
    }
}
