//! Setting kernel arguments. The two commonest kinds cross as primitives.

use super::prelude::*;
use super::shared::Api;
use crate::handle::Keep;
use crate::handle::{Argument, Class, Kernel, Shared};
use crate::kernel::Value;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

#[inline(always)]
fn set_handle(kernel: Token, index: jint, token: Token) -> Result<()> {
    match kernel::set_buffer_quickly(kernel, index as usize, token) {
        Some(cl::CL_SUCCESS) => Ok(()),
        rejected => set_any(kernel, index, size_of::<Raw>(), Value::Handle(token), rejected),
    }
}

#[inline(always)]
fn set_word(kernel: Token, index: jint, size: usize, word: u64) -> Result<()> {
    match kernel::set_scalar_quickly(kernel, index as usize, size, word) {
        Some(cl::CL_SUCCESS) => Ok(()),
        rejected => set_any(kernel, index, size, Value::Words(&[word]), rejected),
    }
}

fn set(kernel: Token, index: jint, size: usize, value: Value) -> Result<()> {
    match value {
        Value::Words(&[word]) => set_word(kernel, index, size, word),
        _ => set_any(kernel, index, size, value, None),
    }
}

/// `rejected` is the driver's status, if it has been asked already.
#[inline(never)]
fn set_any(kernel: Token, index: jint, size: usize, value: Value, rejected: Option<jint>) -> Result<()> {
    let kernel = Ref::<Kernel>::resolve("kernel", kernel)?;
    match rejected {
        Some(status) => crate::driver::check(status).diagnose(|| diagnose::argument(&kernel, index as usize, size)),
        None => kernel::set_argument(&kernel, &kernel.arguments.lock(), index, size, value),
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_setKernelArgHandle(
    env: EnvUnowned,
    _: JClass,
    kernel: jlong,
    index: jint,
    token: jlong,
) -> jint {
    guard(env, "clSetKernelArg", |_| set_handle(kernel, index, token))
}

/// The value is the low `size` bytes of `bits`, whose other bytes are 0.
#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_setKernelArgBits(
    env: EnvUnowned,
    _: JClass,
    kernel: jlong,
    index: jint,
    size: jint,
    bits: jlong,
) -> jint {
    guard(env, "clSetKernelArg", |_| set_word(kernel, index, size as usize, bits as u64))
}

/// The parameter's size, if `value` is a 3-vector that lacks its padding.
#[inline]
fn short_vector(kernel: Token, index: jint, size: usize, value: Host) -> Option<usize> {
    let padded = check::padded_vector_size(size.min(value.room()))?;
    let kernel = Ref::<Kernel>::find(kernel)?;
    let parameter = kernel.signature.parameters.get(index as usize)?;
    let fits = match parameter.class {
        Class::Value(Some(needed)) => {
            parameter.is_three_vector() && needed == padded && (size == padded || size <= value.room())
        }
        // A typedef may hide a vector, and only `arg_size` tells it from a struct of three.
        Class::Value(None) | Class::Opaque => size == padded,
        _ => false,
    };
    fits.then_some(padded)
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_setKernelArg(
    env: EnvUnowned,
    _: JClass,
    kernel: jlong,
    index: jint,
    size: jlong,
    value: JObject,
    value_offset: jlong,
    value_extent: jlong,
) -> jint {
    guard(env, "clSetKernelArg", |java| {
        let size = check::size("arg_size", size).map_err(|error| error.with_status(cl::CL_INVALID_ARG_SIZE))?;
        let value = Host::new(java, "arg_value", value.as_raw(), value_offset, value_extent);
        if value.is_null() {
            return set(kernel, index, size, Value::Null);
        }
        if let Some(padded) = short_vector(kernel, index, size, value) {
            let words = value.padded_value(size.min(value.room()), padded, "the argument")?;
            return set(kernel, index, padded, Value::Words(&words));
        }
        let span = value
            .span(Direction::FromHost, size, "the argument")
            .map_err(|error| error.with_status(cl::CL_INVALID_ARG_SIZE))?;
        set(kernel, index, size, Value::Words(&span.read_words()?))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_setKernelArgShared(
    env: EnvUnowned,
    _: JClass,
    usm: jboolean,
    kernel: jlong,
    index: jint,
    value: JObject,
    value_offset: jlong,
    value_extent: jlong,
) -> jint {
    guard(env, if usm { "clSetKernelArgMemPointerINTEL" } else { "clSetKernelArgSVMPointer" }, |java| {
        let kernel = Ref::<Kernel>::resolve("kernel", kernel)?;
        let context = &kernel.program.context;
        let set = match Api::of(usm) {
            Api::Usm => Some(
                extension!(context, extensions::USM, clSetKernelArgMemPointerINTEL: clSetKernelArgMemPointerINTEL_t)?,
            ),
            Api::Svm => check::svm_in(context).map(|()| None)?,
        };
        let (index, class) = kernel.parameter(index)?;
        if class != Class::Buffer {
            let signature = kernel.signature.clone();
            refuse!(cl::CL_INVALID_ARG_VALUE, "{} is not a global or constant pointer", signature.describe(index));
        }
        let value = Host::new(java, "arg_value", value.as_raw(), value_offset, value_extent);
        let memory =
            (!value.is_null()).then(|| check::shared_memory(context, value, Direction::FromHost, 0)).transpose();
        let memory = memory.map_err(|error| error.with_status(cl::CL_INVALID_ARG_VALUE))?;
        let (address, arguments) = (memory.as_ref().map_or(null_mut(), |memory| memory.0), kernel.arguments.lock());
        // SAFETY: the kernel is pinned and locked, and the address is NULL or memory that its devices share.
        unsafe {
            match set {
                Some(set) => call!(set => (kernel.raw(), index as u32, address)),
                None => call!(clSetKernelArgSVMPointer(kernel.raw(), index as u32, address)),
            }
        }?;
        match memory {
            Some((_, Keep::Object(block))) => arguments
                .set(index, Argument::Shared { block: block.token(), offset: address as usize - block.raw() as usize }),
            other => {
                arguments.set(index, Argument::Other);
                arguments.host_memory.borrow_mut().extend(other.map(|(_, memory)| (index, Arc::new(memory))));
            }
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn Java_dev_ochre_internal_Native_setKernelExecInfo(
    env: EnvUnowned,
    _: JClass,
    kernel: jlong,
    name: jint,
    size: jlong,
    value: JObject,
    value_offset: jlong,
    value_extent: jlong,
) -> jint {
    guard(env, "clSetKernelExecInfo", |java| {
        let (kernel, name) = (Ref::<Kernel>::resolve("kernel", kernel)?, name as u32);
        let context = &kernel.program.context;
        context.platform().require(Version::V2_0)?;
        // The other names belong to extensions that a device may have without SVM.
        if name == cl::CL_KERNEL_EXEC_INFO_SVM_PTRS {
            check::svm_in(context)?;
        }
        let (size, value) = (
            check::size("param_value_size", size)?,
            Host::new(java, "param_value", value.as_raw(), value_offset, value_extent),
        );
        let words = (size > 0)
            .then(|| value.span(Direction::FromHost, size, "the value")?.read_words())
            .transpose()?
            .unwrap_or_default();
        let (mut blocks, mut system_pointer) = (Vec::new(), None);
        if name == cl::CL_KERNEL_EXEC_INFO_SVM_PTRS || name == cl::CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL {
            if !size.is_multiple_of(size_of::<Raw>()) {
                refuse!(cl::CL_INVALID_VALUE, "param_value_size is {size}, which is not a whole number of pointers");
            }
            for (index, &address) in words.iter().enumerate().filter(|(_, address)| **address != 0) {
                match context.regions.owner_of(address as Raw).and_then(Ref::<Shared>::cast) {
                    Some(block) => blocks.push(block),
                    None if check::shares_system_memory(context) => system_pointer = system_pointer.or(Some(index)),
                    None => refuse!(
                        cl::CL_INVALID_VALUE,
                        "pointer {index} of param_value is not shared memory of this context"
                    ),
                }
            }
        } else if size < size_of::<cl::cl_bool>() && name != cl::CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT {
            refuse!(cl::CL_INVALID_VALUE, "param_value_size is {size}, which is too small for any value");
        }
        let arguments = kernel.arguments.lock();
        // SAFETY: the kernel is pinned and locked, `words` has `size` bytes, and any blocks in it are pinned.
        unsafe { call!(clSetKernelExecInfo(kernel.raw(), name, size, crate::driver::array_or_null(&words).cast())) }
            .diagnose(|| diagnose::exec_info(&kernel, name, system_pointer))?;
        if (cl::CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL..=cl::CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL)
            .contains(&name)
        {
            context.has_indirect_access.store(true, SeqCst);
        }
        let mut indirect = arguments.indirect.borrow_mut();
        indirect.retain(|&(listed, _)| listed != name);
        indirect.extend(blocks.iter().map(|block| (name, block.token())));
        Ok(())
    })
}
