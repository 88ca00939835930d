//! What each parameter of a kernel takes. Drivers dereference whatever they are given for an object.

use super::{Mem, Object, Program, Queue, Ref, Shape, Types};
use crate::driver::question::Answer;
use crate::driver::{Info, Raw, Subject, Version, cl};
use crate::error::Result;
use crate::protocol::{Kind, Scalar};
use std::{ffi::CString, ptr::null};

/// Starts the type name of a pipe, for which drivers give that of its packets.
const PIPE: &str = "pipe ";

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
    /// With its size, where that is known.
    Value(Option<usize>),
    /// No argument info, and the driver wants a memory object that is no buffer.
    ImageOrPipe,
    /// No argument info, and the driver takes zeros: a value, unless the driver takes them for an object too.
    Opaque,
}

impl Class {
    #[inline]
    pub fn takes(self, object: &Object) -> bool {
        let is_device_queue = || object.state::<Queue>().is_some_and(Queue::is_on_device);
        match (self, object.state::<Mem>().map(|mem| &mem.shape)) {
            (Self::Buffer, Some(Shape::Buffer)) | (Self::Pipe, Some(Shape::Pipe)) => true,
            (Self::Image(wanted), Some(Shape::Image(image))) => wanted.is_none_or(|wanted| wanted == image.image_type),
            (Self::ImageOrPipe, Some(Shape::Image(_) | Shape::Pipe)) => true,
            (Self::Queue, _) => is_device_queue(),
            (Self::Sampler, _) => object.kind() == Kind::Sampler,
            // A typedef that the compiler has not explained may hide either type.
            (Self::Value(None), _) => object.kind() == Kind::Sampler || is_device_queue(),
            (Self::Opaque, _) => object.can_be_argument(),
            _ => false,
        }
    }
}

/// A scalar or vector type of OpenCL C.
#[derive(Clone, Copy)]
pub struct BuiltIn {
    pub scalar: Scalar,
    pub is_unsigned: bool,
    pub width: usize,
}

impl BuiltIn {
    fn named(name: &str) -> Option<Self> {
        let spelled = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
        let signed = spelled.strip_prefix("unsigned ").or(spelled.strip_prefix('u')).unwrap_or(spelled);
        let is_unsigned = signed != spelled;
        let scalar = match signed {
            "char" => Scalar::Char,
            "short" => Scalar::Short,
            "int" => Scalar::Int,
            "long" => Scalar::Long,
            "half" if !is_unsigned => Scalar::Half,
            "float" if !is_unsigned => Scalar::Float,
            "double" if !is_unsigned => Scalar::Double,
            _ => return None,
        };
        let width = match &name[spelled.len()..] {
            "" => 1,
            digits @ ("2" | "3" | "4" | "8" | "16") => digits.parse().ok()?,
            _ => return None,
        };
        Some(Self { scalar, is_unsigned, width })
    }

    fn size(self) -> usize {
        let element = match self.scalar {
            Scalar::None | Scalar::Char => 1,
            Scalar::Short | Scalar::Half => 2,
            Scalar::Int | Scalar::Float => 4,
            Scalar::Long | Scalar::Double => 8,
        };
        element * self.width.next_power_of_two()
    }
}

/// A parameter as the compiler tells it.
#[derive(Clone)]
pub struct Declaration {
    /// A `CL_KERNEL_ARG_ADDRESS_*`.
    pub space: u32,
    /// Whether it is `read_only`, `write_only` or `read_write`. A cache does not know.
    pub has_access: Option<bool>,
    pub type_name: String,
    pub name: String,
}

impl Declaration {
    /// From the name that a driver gives.
    pub fn type_name(given: &str, is_pipe: bool) -> String {
        if is_pipe { format!("{PIPE}{given}") } else { given.to_owned() }
    }

    fn ask(argument: Info) -> Result<Self> {
        let space = argument.value(cl::CL_KERNEL_ARG_ADDRESS_QUALIFIER)?;
        let access: u32 = argument.value(cl::CL_KERNEL_ARG_ACCESS_QUALIFIER)?;
        let qualifiers: u64 = argument.value(cl::CL_KERNEL_ARG_TYPE_QUALIFIER)?;
        let is_pipe = qualifiers & u64::from(cl::CL_KERNEL_ARG_TYPE_PIPE) != 0;
        Ok(Self {
            space,
            has_access: Some((cl::CL_KERNEL_ARG_ACCESS_READ_ONLY..cl::CL_KERNEL_ARG_ACCESS_NONE).contains(&access)),
            type_name: Self::type_name(&argument.text(cl::CL_KERNEL_ARG_TYPE_NAME)?, is_pipe),
            name: argument.text(cl::CL_KERNEL_ARG_NAME).unwrap_or_default(),
        })
    }

    /// The name of the value's type, or of what it points to.
    pub fn base_type(&self) -> &str {
        self.type_name.strip_suffix('*').unwrap_or(&self.type_name).trim_end()
    }

    /// The base type, if it is a typedef or a struct, which only the compiler can explain. For a typedef of a pointer,
    /// that is its name after a `*`.
    pub fn unknown_type(&self) -> Option<String> {
        let name = self.base_type();
        if name == "void" || BuiltIn::named(name).is_some() {
            return None;
        }
        match self.class(None) {
            Some(Class::Buffer | Class::Local) | None if name == self.type_name => Some(format!("*{name}")),
            Some(Class::Buffer | Class::Local | Class::Value(_)) => Some(name.to_owned()),
            _ => None,
        }
    }

    /// Whether it names a sampler or an image as OpenCL C does, and not by a typedef.
    pub fn names_object_type(&self) -> bool {
        let shape = self.type_name.strip_prefix("image").and_then(|rest| rest.strip_suffix("_t"));
        let is_image = shape.is_some_and(|shape| ["1d", "2d", "3d"].iter().any(|start| shape.starts_with(start)));
        is_image || self.type_name == "sampler_t"
    }

    /// `None` if it may be a pointer or an image behind a typedef. `answer` is the compiler's, about the base type.
    fn class(&self, answer: Option<&Answer>) -> Option<Class> {
        let is_pointer = self.type_name.ends_with('*');
        let meaning = answer.filter(|answer| !is_pointer && !answer.stands_for.is_empty());
        Some(match meaning.map_or(self.type_name.as_str(), |answer| &answer.stands_for) {
            name if name.starts_with(PIPE) => Class::Pipe,
            "sampler_t" => Class::Sampler,
            "queue_t" => Class::Queue,
            "image1d_t" => Class::Image(Some(cl::CL_MEM_OBJECT_IMAGE1D)),
            "image1d_array_t" => Class::Image(Some(cl::CL_MEM_OBJECT_IMAGE1D_ARRAY)),
            "image1d_buffer_t" => Class::Image(Some(cl::CL_MEM_OBJECT_IMAGE1D_BUFFER)),
            "image2d_t" => Class::Image(Some(cl::CL_MEM_OBJECT_IMAGE2D)),
            "image2d_array_t" => Class::Image(Some(cl::CL_MEM_OBJECT_IMAGE2D_ARRAY)),
            "image3d_t" => Class::Image(Some(cl::CL_MEM_OBJECT_IMAGE3D)),
            _ if !is_pointer && self.has_access == Some(true) => Class::Image(None),
            _ => match self.space {
                cl::CL_KERNEL_ARG_ADDRESS_GLOBAL if !is_pointer && self.has_access.is_none() => return None,
                cl::CL_KERNEL_ARG_ADDRESS_GLOBAL | cl::CL_KERNEL_ARG_ADDRESS_CONSTANT => Class::Buffer,
                cl::CL_KERNEL_ARG_ADDRESS_LOCAL => Class::Local,
                _ => Class::Value(self.base_bytes(answer)),
            },
        })
    }

    fn built_in(&self, answer: Option<&Answer>) -> Option<BuiltIn> {
        BuiltIn::named(answer.map_or(self.base_type(), |answer| &answer.stands_for))
    }

    fn base_bytes(&self, answer: Option<&Answer>) -> Option<usize> {
        self.built_in(answer).map(BuiltIn::size).or(answer.map(|answer| answer.bytes).filter(|&bytes| bytes > 0))
    }
}

pub struct Parameter {
    pub class: Class,
    /// The type of the value, or of what it points to, also behind a typedef.
    pub built_in: Option<BuiltIn>,
    /// The size of that type, also of a struct.
    pub base_bytes: Option<usize>,
    /// What the compiler said about that type, if it was asked.
    pub answer: Option<Answer>,
    pub declaration: Option<Declaration>,
}

impl Parameter {
    /// Whether the type is known to be a vector of three, such as `float3`.
    pub fn is_three_vector(&self) -> bool {
        matches!(self.class, Class::Value(_)) && self.built_in.is_some_and(|built_in| built_in.width == 3)
    }

    /// The size of what a pointer points to, where that is known.
    pub fn element_bytes(&self) -> Option<usize> {
        self.base_bytes.filter(|_| matches!(self.class, Class::Buffer | Class::Local))
    }

    /// Such as `global float* x`, or empty without a declaration.
    pub fn text(&self) -> String {
        let Some(Declaration { space, type_name, name, .. }) = &self.declaration else { return String::new() };
        let prefix = match self.class {
            Class::Buffer if *space == cl::CL_KERNEL_ARG_ADDRESS_CONSTANT => "constant ",
            Class::Buffer => "global ",
            Class::Local => "local ",
            _ => "",
        };
        format!("{prefix}{type_name} {name}").trim().to_owned()
    }
}

/// Tells the classes apart by what the driver says to NULL and to a null handle, on a kernel that is then thrown away.
fn probe(program: &Ref<Program>, name: &str, count: u32) -> Result<Vec<Class>> {
    const HANDLE: usize = size_of::<Raw>();
    let name = CString::new(name).expect("a driver's text has no NUL");
    // SAFETY: the program is pinned, the kernel is ours, and NULL is never dereferenced.
    unsafe {
        let kernel = create!(clCreateKernel(program.raw(), name.as_ptr()))?;
        let null_handle = 0usize;
        let class = |index| {
            let takes_null = call!(clSetKernelArg(kernel, index, HANDLE, null())).is_ok();
            let refusal = call!(clSetKernelArg(kernel, index, HANDLE, (&raw const null_handle).cast())).err();
            match (takes_null, refusal.and_then(|error| error.status())) {
                (true, None) => Class::Buffer,
                (true, Some(_)) => Class::Local,
                (false, Some(cl::CL_INVALID_MEM_OBJECT)) => Class::ImageOrPipe,
                (false, Some(cl::CL_INVALID_SAMPLER)) => Class::Sampler,
                (false, Some(cl::CL_INVALID_DEVICE_QUEUE)) => Class::Queue,
                (false, _) => Class::Opaque,
            }
        };
        let classes = (0..count).map(class).collect();
        call!(clReleaseKernel(kernel)).map(|()| classes)
    }
}

pub struct Signature {
    pub name: String,
    pub parameters: Vec<Parameter>,
}

impl Signature {
    /// From the kernel's declarations, with the compiler's word on their types, else by trial.
    ///
    /// # Safety
    /// `kernel` must be a valid kernel of `program`.
    pub unsafe fn ask(kernel: Raw, program: &Ref<Program>) -> Result<Self> {
        // SAFETY: passed on to the caller.
        let name = unsafe { Info::new(Subject::Kernel(kernel)) }.text(cl::CL_KERNEL_FUNCTION_NAME)?;
        // SAFETY: passed on to the caller.
        let declarations = unsafe { Self::declarations(kernel, program) }?;
        let has_unknown_types = declarations.iter().flatten().any(|it| it.unknown_type().is_some());
        let types = if has_unknown_types { program.types() } else { Types::default() };

        let needs_trial = declarations.iter().any(|it| it.as_ref().and_then(|it| it.class(None)).is_none());
        let probed = if needs_trial { probe(program, &name, declarations.len() as u32)? } else { Vec::new() };
        let parameter = |(index, declaration): (usize, Option<Declaration>)| {
            let known = declaration.as_ref();
            let answer = known.and_then(|it| types.get(&it.unknown_type()?));
            Parameter {
                class: known.and_then(|it| it.class(answer)).unwrap_or_else(|| probed[index]),
                built_in: known.and_then(|it| it.built_in(answer)),
                base_bytes: known.and_then(|it| it.base_bytes(answer)),
                answer: answer.cloned(),
                declaration,
            }
        };
        Ok(Self { parameters: declarations.into_iter().enumerate().map(parameter).collect(), name })
    }

    /// From the driver's argument info, else from what the program was told.
    ///
    /// # Safety
    /// `kernel` must be a valid kernel of `program`.
    pub unsafe fn declarations(kernel: Raw, program: &Ref<Program>) -> Result<Vec<Option<Declaration>>> {
        // SAFETY: passed on to the caller.
        let info = unsafe { Info::new(Subject::Kernel(kernel)) };
        let count = info.value(cl::CL_KERNEL_NUM_ARGS)?;
        // SAFETY: passed on to the caller.
        let mut found = unsafe { Self::told(kernel, count, program.context.platform().version) }?;
        if found.is_none() {
            let name = info.text(cl::CL_KERNEL_FUNCTION_NAME)?;
            found = program.declared.lock().get(&name).filter(|known| known.len() == count as usize).cloned();
        }
        Ok(match found {
            Some(declarations) => declarations.into_iter().map(Some).collect(),
            None => vec![None; count as usize],
        })
    }

    /// # Safety
    /// `kernel` must be a valid kernel with `count` parameters.
    unsafe fn told(kernel: Raw, count: u32, platform: Version) -> Result<Option<Vec<Declaration>>> {
        if platform < Version::V1_2 {
            return Ok(None);
        }
        // SAFETY: passed on to the caller.
        let ask = |index| Declaration::ask(unsafe { Info::new(Subject::Argument { kernel, index }) });
        match (0..count).map(ask).collect() {
            Ok(declarations) => Ok(Some(declarations)),
            Err(error) if error.status() == Some(cl::CL_KERNEL_ARG_INFO_NOT_AVAILABLE) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Such as `kernel "scale": argument 1 (int count)`.
    pub fn describe(&self, index: usize) -> String {
        match self.parameters.get(index).map(Parameter::text).filter(|text| !text.is_empty()) {
            Some(text) => format!("kernel \"{}\": argument {index} ({text})", self.name),
            None => format!("kernel \"{}\": argument {index}", self.name),
        }
    }
}
