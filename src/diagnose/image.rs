//! Images and samplers that the driver would not make.

use super::memory::{self, OBJECT_FLAGS, bad_flags};
use super::{Diagnosis, values};
use crate::check::{ImageDescription, Properties, SamplerModes, answers, supported_formats, too_large};
use crate::driver::cl;
use crate::handle::{Context, Image, Ref, Shape, Token};
use crate::names;

const ACCESS: u64 = cl::CL_MEM_READ_WRITE | cl::CL_MEM_WRITE_ONLY | cl::CL_MEM_READ_ONLY;

fn unsupported_format(context: Token, flags: u64, image_type: u32, format: [u32; 2]) -> Option<String> {
    let context = Ref::<Context>::find(context)?;
    let access = if flags & ACCESS == 0 { cl::CL_MEM_READ_WRITE } else { flags & ACCESS };
    let supported = supported_formats(&context, access, image_type).ok().filter(|all| !all.contains(&format))?;
    let list = |side: usize, group| {
        let mut others: Vec<_> =
            supported.iter().filter(|other| other[side] == format[side]).map(|other| other[1 - side]).collect();
        others.sort_unstable();
        others.dedup();
        (!others.is_empty())
            .then(|| others.into_iter().map(|other| names::value(group, other)).collect::<Vec<_>>().join(", "))
    };
    let instead = match (list(0, "cl_channel_type"), list(1, "cl_channel_order")) {
        (Some(types), _) => format!("; it has that order with {types}"),
        (None, Some(orders)) => format!("; it has that type with {orders}"),
        (None, None) => String::new(),
    };
    Some(format!(
        "the device has no format {} for a {} that is {}{instead}",
        names::image_format(format),
        names::value("cl_mem_object_type", image_type),
        memory::flag_names(access)
    ))
}

pub fn image(context: Token, flags: u64, image: &ImageDescription, properties: &Properties) -> impl Diagnosis + use<> {
    let format = [image.format.image_channel_order, image.format.image_channel_data_type];
    let (image_type, size, pairs) = (image.description.image_type, image.host_size, properties.pairs());
    let (width, height) = (image.description.image_width, image.description.image_height);
    let parent = image.parent.as_ref().map(|parent| (parent.flags, parent.shape));
    let row_pitch = image.description.image_row_pitch;
    let pixel_size = image.pixel_size();
    let misfit = move || match parent?.1 {
        Shape::Buffer if image_type == cl::CL_MEM_OBJECT_IMAGE2D => {
            let pixels: u32 = answers(context, cl::CL_DEVICE_IMAGE_PITCH_ALIGNMENT)?.into_iter().max()?;
            let (unit, pitch) = (pixels as usize * pixel_size?, row_pitch.max(width * pixel_size?));
            (!pitch.is_multiple_of(unit)).then(|| {
                format!("a row has {pitch} bytes, but over a buffer it must be a multiple of {unit} (CL_DEVICE_IMAGE_PITCH_ALIGNMENT)")
            })
        }
        Shape::Image(Image { bounds, .. }) if bounds[..2] != [width, height] => {
            Some(format!("the image is {width} by {height}, but its parent is {} by {}", bounds[0], bounds[1]))
        }
        _ => None,
    };
    move |status| match status {
        cl::CL_INVALID_VALUE => match parent {
            Some((inherited, _)) => memory::bad_child_flags(flags, inherited, "an image over another object"),
            None => bad_flags(flags, OBJECT_FLAGS | cl::CL_MEM_KERNEL_READ_AND_WRITE, "an image"),
        },
        // Some drivers give the second status for the first.
        cl::CL_IMAGE_FORMAT_NOT_SUPPORTED | cl::CL_INVALID_OPERATION => {
            unsupported_format(context, flags, image_type, format)
        }
        cl::CL_INVALID_IMAGE_FORMAT_DESCRIPTOR => {
            misfit().or_else(|| unsupported_format(context, flags, image_type, format))
        }
        cl::CL_INVALID_IMAGE_DESCRIPTOR => misfit(),
        cl::CL_INVALID_IMAGE_SIZE
        | cl::CL_INVALID_BUFFER_SIZE
        | cl::CL_OUT_OF_HOST_MEMORY
        | cl::CL_OUT_OF_RESOURCES => too_large(context, "the image has", size),
        cl::CL_MEM_OBJECT_ALLOCATION_FAILURE if size > 0 => {
            too_large(context, "the image has", size).or_else(|| memory::no_memory(context, size))
        }
        cl::CL_INVALID_PROPERTY => values::rejected_properties(memory::PROPERTY_GROUPS, &pairs),
        _ => None,
    }
}

pub fn image_formats(flags: u64) -> impl Diagnosis {
    move |status| {
        bad_flags(flags, OBJECT_FLAGS | cl::CL_MEM_KERNEL_READ_AND_WRITE, "an image")
            .filter(|_| status == cl::CL_INVALID_VALUE)
    }
}

/// `pairs` is empty for the function that takes the modes alone.
pub fn sampler(modes: SamplerModes, pairs: values::Pairs) -> impl Diagnosis {
    move |status| {
        matches!(status, cl::CL_INVALID_VALUE | cl::CL_INVALID_PROPERTY).then_some(())?;
        if !modes.is_normalized && matches!(modes.addressing, cl::CL_ADDRESS_REPEAT | cl::CL_ADDRESS_MIRRORED_REPEAT) {
            return Some(format!(
                "{} needs normalized coordinates",
                names::value("cl_addressing_mode", modes.addressing)
            ));
        }
        values::rejected_properties(&["cl_sampler_properties", "cl_sampler_info"], &pairs)
    }
}
