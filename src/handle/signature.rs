//! What each parameter of a kernel takes. Drivers dereference whatever they are given for a buffer.

use crate::driver::{Info, Raw, Subject, Version, cl};
use crate::error::Result;
use std::{ffi::CString, ptr::null};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// A global or constant pointer.
    Buffer,
    Local,
    /// With its memory object type, where the type's name tells it.
    Image(Option<u32>),
    Pipe,
    Sampler,
    Queue,
    /// With its size, for the built-in types.
    Value(Option<usize>),
    /// No argument info, and the driver rejects NULL: a value, an image or a sampler.
    Opaque,
}

pub struct Parameter {
    pub class: Class,
    /// Whether the type is known to be a vector of three, such as `float3`.
    pub is_three_vector: bool,
    /// As declared, such as `global float* x`. Empty without argument info.
    declaration: String,
}

pub struct Signature {
    pub name: String,
    pub parameters: Vec<Parameter>,
}

fn size_of_type(name: &str) -> Option<usize> {
    let scalar = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let size = match scalar.trim_start_matches("unsigned ") {
        "char" | "uchar" => 1,
        "short" | "ushort" | "half" => 2,
        "int" | "uint" | "float" => 4,
        "long" | "ulong" | "double" => 8,
        _ => return None,
    };
    match &name[scalar.len()..] {
        "" => Some(size),
        "2" => Some(2 * size),
        "3" | "4" => Some(4 * size),
        "8" => Some(8 * size),
        "16" => Some(16 * size),
        _ => None,
    }
}

fn image_type(name: &str) -> Option<u32> {
    match name {
        "image1d_t" => Some(cl::CL_MEM_OBJECT_IMAGE1D),
        "image1d_array_t" => Some(cl::CL_MEM_OBJECT_IMAGE1D_ARRAY),
        "image1d_buffer_t" => Some(cl::CL_MEM_OBJECT_IMAGE1D_BUFFER),
        "image2d_t" => Some(cl::CL_MEM_OBJECT_IMAGE2D),
        "image2d_array_t" => Some(cl::CL_MEM_OBJECT_IMAGE2D_ARRAY),
        "image3d_t" => Some(cl::CL_MEM_OBJECT_IMAGE3D),
        _ => None,
    }
}

fn declared(argument: Info) -> Result<Parameter> {
    let space: u32 = argument.value(cl::CL_KERNEL_ARG_ADDRESS_QUALIFIER)?;
    let access: u32 = argument.value(cl::CL_KERNEL_ARG_ACCESS_QUALIFIER)?;
    let qualifiers: u64 = argument.value(cl::CL_KERNEL_ARG_TYPE_QUALIFIER)?;
    let type_name = argument.text(cl::CL_KERNEL_ARG_TYPE_NAME)?;
    let has_access = (cl::CL_KERNEL_ARG_ACCESS_READ_ONLY..cl::CL_KERNEL_ARG_ACCESS_NONE).contains(&access);
    let (class, prefix) = match (type_name.as_str(), space) {
        _ if qualifiers & u64::from(cl::CL_KERNEL_ARG_TYPE_PIPE) != 0 => (Class::Pipe, "pipe "),
        ("sampler_t", _) => (Class::Sampler, ""),
        ("queue_t", _) => (Class::Queue, ""),
        (name, _) if image_type(name).is_some() || has_access && !name.ends_with('*') => {
            (Class::Image(image_type(name)), "")
        }
        (_, cl::CL_KERNEL_ARG_ADDRESS_GLOBAL) => (Class::Buffer, "global "),
        (_, cl::CL_KERNEL_ARG_ADDRESS_CONSTANT) => (Class::Buffer, "constant "),
        (_, cl::CL_KERNEL_ARG_ADDRESS_LOCAL) => (Class::Local, "local "),
        (name, _) => (Class::Value(size_of_type(name)), ""),
    };
    let name = argument.text(cl::CL_KERNEL_ARG_NAME).unwrap_or_default();
    let is_three_vector = matches!(class, Class::Value(Some(_))) && type_name.ends_with('3');
    Ok(Parameter { class, is_three_vector, declaration: format!("{prefix}{type_name} {name}").trim().to_owned() })
}

/// Tells the classes apart by what the driver says to NULL, on a kernel that is then thrown away.
///
/// # Safety
/// `program` must be a valid program.
unsafe fn probed(program: Raw, name: &str, count: u32) -> Result<Vec<Parameter>> {
    let name = CString::new(name).expect("a driver's text has no NUL");
    // SAFETY: the caller vouches for the program, the kernel is ours, and NULL is never dereferenced.
    unsafe {
        let kernel = create!(clCreateKernel(program, name.as_ptr()))?;
        let takes_null = |index, size| call!(clSetKernelArg(kernel, index, size, null())).is_ok();
        let null_handle = 0usize;
        let class = |index| match takes_null(index, size_of::<Raw>()) {
            false => Class::Opaque,
            true if call!(clSetKernelArg(kernel, index, size_of::<Raw>(), (&raw const null_handle).cast())).is_ok() => {
                Class::Buffer
            }
            true => Class::Local,
        };
        let parameters = (0..count)
            .map(|index| Parameter { class: class(index), is_three_vector: false, declaration: String::new() })
            .collect();
        call!(clReleaseKernel(kernel))?;
        Ok(parameters)
    }
}

impl Signature {
    /// # Safety
    /// `kernel` must be a valid kernel of the valid `program`.
    pub unsafe fn ask(kernel: Raw, program: Raw, platform: Version) -> Result<Self> {
        // SAFETY: passed on to the caller.
        let info = unsafe { Info::new(Subject::Kernel(kernel)) };
        let name = info.text(cl::CL_KERNEL_FUNCTION_NAME)?;
        let count = info.value(cl::CL_KERNEL_NUM_ARGS)?;
        // SAFETY: passed on to the caller.
        let ask = |index| declared(unsafe { Info::new(Subject::Argument { kernel, index }) });
        let parameters = match (platform >= Version::V1_2).then(|| (0..count).map(ask).collect::<Result<_>>()) {
            Some(Err(error)) if error.status() != Some(cl::CL_KERNEL_ARG_INFO_NOT_AVAILABLE) => return Err(error),
            Some(Ok(parameters)) => parameters,
            // SAFETY: passed on to the caller.
            _ => unsafe { probed(program, &name, count) }?,
        };
        Ok(Self { name, parameters })
    }

    /// Such as `kernel "scale": argument 1 (int count)`.
    pub fn describe(&self, index: usize) -> String {
        match self.parameters.get(index).map(|parameter| parameter.declaration.as_str()) {
            Some("") | None => format!("kernel \"{}\": argument {index}", self.name),
            Some(declaration) => format!("kernel \"{}\": argument {index} ({declaration})", self.name),
        }
    }
}
