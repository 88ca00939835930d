//! The format and description of an image that is to be created.

use super::{buffer_range, size};
use crate::bridge::Java;
use crate::bridge::types::{JIntArray, JLongArray};
use crate::driver::{Defect, Version, cl, enumerate};
use crate::error::Result;
use crate::handle::{Context, Device, Image, Mem, Ref, Shape};
use crate::names;
use crate::protocol::image_field;

const BAD_DESCRIPTION: i32 = cl::CL_INVALID_IMAGE_DESCRIPTOR;

/// The bytes of a pixel, for the formats of the core specification and of its plain extensions.
fn pixel_size(order: u32, data_type: u32) -> Option<usize> {
    let channels = match order {
        cl::CL_R | cl::CL_A | cl::CL_INTENSITY | cl::CL_LUMINANCE | cl::CL_DEPTH => 1,
        cl::CL_RG | cl::CL_RA | cl::CL_Rx => 2,
        cl::CL_RGB | cl::CL_RGx | cl::CL_sRGB => 3,
        cl::CL_RGBA
        | cl::CL_BGRA
        | cl::CL_ARGB
        | cl::CL_ABGR
        | cl::CL_RGBx
        | cl::CL_sRGBA
        | cl::CL_sBGRA
        | cl::CL_sRGBx => 4,
        _ => return None,
    };
    let is_rgb = matches!(order, cl::CL_RGB | cl::CL_RGBx);
    match data_type {
        cl::CL_UNORM_SHORT_565 | cl::CL_UNORM_SHORT_555 => is_rgb.then_some(2),
        cl::CL_UNORM_INT_101010 => is_rgb.then_some(4),
        cl::CL_UNORM_INT_101010_2 => (order == cl::CL_RGBA).then_some(4),
        cl::CL_UNORM_INT_2_101010_EXT => (order == cl::CL_ABGR).then_some(4),
        cl::CL_UNORM_INT10X6_EXT
        | cl::CL_UNORM_INT12X4_EXT
        | cl::CL_UNORM_INT14X2_EXT
        | cl::CL_UNSIGNED_INT10X6_EXT
        | cl::CL_UNSIGNED_INT12X4_EXT
        | cl::CL_UNSIGNED_INT14X2_EXT => matches!(order, cl::CL_R | cl::CL_RG | cl::CL_RGBA).then_some(2 * channels),
        cl::CL_SNORM_INT8 | cl::CL_UNORM_INT8 | cl::CL_SIGNED_INT8 | cl::CL_UNSIGNED_INT8 => Some(channels),
        cl::CL_SNORM_INT16 | cl::CL_UNORM_INT16 | cl::CL_SIGNED_INT16 | cl::CL_UNSIGNED_INT16 | cl::CL_HALF_FLOAT => {
            Some(2 * channels)
        }
        cl::CL_SIGNED_INT32 | cl::CL_UNSIGNED_INT32 | cl::CL_FLOAT => Some(4 * channels),
        _ => None,
    }
}

/// Each format as its channel order and its data type.
pub fn supported_formats(context: &Ref<Context>, flags: u64, image_type: u32) -> Result<Vec<[u32; 2]>> {
    if Image::rank(image_type).is_none() {
        refuse!(
            cl::CL_INVALID_VALUE,
            "image_type is {}, which is not a type of image",
            names::value("cl_mem_object_type", image_type)
        );
    }
    // SAFETY: the context is pinned, and two `u32` are a `cl_image_format`.
    enumerate([0; 2], |count, list, found| unsafe {
        call!(clGetSupportedImageFormats(context.raw(), flags, image_type, count, list.cast(), found))
    })
}

/// Where a new image's pixels come from, apart from a parent.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pixels {
    None,
    Host,
    /// The properties may name another API's memory.
    External,
}

pub struct ImageDescription {
    pub format: cl::cl_image_format,
    pub description: cl::cl_image_desc,
    /// The buffer or image that holds the pixels, if there is one.
    pub parent: Option<Ref<Mem>>,
    /// The bytes that `host_ptr` must have.
    pub host_size: usize,
}

impl ImageDescription {
    /// `fields` are those of `cl_image_desc`, with a token for the last.
    pub fn new<'a>(
        java: Java<'a>,
        context: &Ref<Context>,
        format: &JIntArray<'a>,
        fields: &JLongArray<'a>,
        pixels: Pixels,
    ) -> Result<Self> {
        context.device_with("images", |facts| facts.has_images)?;
        if format.is_null() {
            refuse!(cl::CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "image_format is null");
        }
        if fields.is_null() {
            refuse!(BAD_DESCRIPTION, "image_desc is null");
        }
        let (format, fields) =
            (java.ints("image_format", format, 2)?, java.longs("image_desc", fields, image_field::COUNT)?);
        let field = |index: usize, name, status| size(name, fields[index]).map_err(|error| error.with_status(status));
        let image_type = fields[image_field::TYPE] as u32;
        // A side that the type does not have is ignored, whatever it holds.
        let side = |index: usize, name, types: &[u32]| {
            if types.contains(&image_type) {
                field(index, name, cl::CL_INVALID_IMAGE_SIZE)
            } else {
                Ok(fields[index].max(0) as usize)
            }
        };
        let parent = Ref::<Mem>::optional("image_desc.buffer", fields[image_field::BUFFER])
            .map_err(|error| error.with_status(BAD_DESCRIPTION))?;
        let mut image = Self {
            format: cl::cl_image_format {
                image_channel_order: format[0] as u32,
                image_channel_data_type: format[1] as u32,
            },
            description: cl::cl_image_desc {
                image_type,
                image_width: field(image_field::WIDTH, "image_width", cl::CL_INVALID_IMAGE_SIZE)?,
                image_height: side(
                    image_field::HEIGHT,
                    "image_height",
                    &[cl::CL_MEM_OBJECT_IMAGE2D, cl::CL_MEM_OBJECT_IMAGE2D_ARRAY, cl::CL_MEM_OBJECT_IMAGE3D],
                )?,
                image_depth: side(image_field::DEPTH, "image_depth", &[cl::CL_MEM_OBJECT_IMAGE3D])?,
                image_array_size: side(
                    image_field::ARRAY_SIZE,
                    "image_array_size",
                    &[cl::CL_MEM_OBJECT_IMAGE1D_ARRAY, cl::CL_MEM_OBJECT_IMAGE2D_ARRAY],
                )?,
                image_row_pitch: field(image_field::ROW_PITCH, "image_row_pitch", BAD_DESCRIPTION)?,
                image_slice_pitch: field(image_field::SLICE_PITCH, "image_slice_pitch", BAD_DESCRIPTION)?,
                num_mip_levels: field(image_field::MIP_LEVELS, "num_mip_levels", BAD_DESCRIPTION)? as u32,
                num_samples: field(image_field::SAMPLES, "num_samples", BAD_DESCRIPTION)? as u32,
                buffer: parent.as_ref().map_or(std::ptr::null_mut(), Ref::raw),
            },
            parent,
            host_size: 0,
        };
        let sides = image.sides(context)?;
        image.check_levels(context, pixels)?;
        match image.pixel_size() {
            Some(pixel) => {
                image.host_size = image.linear_size(pixel, sides, pixels != Pixels::None || image.parent.is_some())?;
            }
            None => image.check_vendor_format(context, pixels)?,
        }
        image.check_parent(context)?;
        if context.platform().has(Defect::CrashesOnOversizedObjects)
            && let Some(cause) = super::limits::too_large(context.token(), "the image has", image.host_size)
        {
            refuse!(cl::CL_INVALID_IMAGE_SIZE, "{cause}");
        }
        Ok(image)
    }

    pub fn pixel_size(&self) -> Option<usize> {
        pixel_size(self.format.image_channel_order, self.format.image_channel_data_type)
    }

    /// The pixels of a row, the rows of a slice and the slices, each within some device's limit.
    fn sides(&self, context: &Context) -> Result<[usize; 3]> {
        let it = &self.description;
        let (width, height) = (("image_width", it.image_width), ("image_height", it.image_height));
        let row = Some((width, cl::CL_DEVICE_IMAGE2D_MAX_WIDTH));
        let column = Some((height, cl::CL_DEVICE_IMAGE2D_MAX_HEIGHT));
        let layers = Some((("image_array_size", it.image_array_size), cl::CL_DEVICE_IMAGE_MAX_ARRAY_SIZE));
        let sides = match it.image_type {
            cl::CL_MEM_OBJECT_IMAGE1D => [row, None, None],
            cl::CL_MEM_OBJECT_IMAGE1D_BUFFER => [Some((width, cl::CL_DEVICE_IMAGE_MAX_BUFFER_SIZE)), None, None],
            cl::CL_MEM_OBJECT_IMAGE1D_ARRAY => [row, None, layers],
            cl::CL_MEM_OBJECT_IMAGE2D => [row, column, None],
            cl::CL_MEM_OBJECT_IMAGE2D_ARRAY => [row, column, layers],
            cl::CL_MEM_OBJECT_IMAGE3D => [
                Some((width, cl::CL_DEVICE_IMAGE3D_MAX_WIDTH)),
                Some((height, cl::CL_DEVICE_IMAGE3D_MAX_HEIGHT)),
                Some((("image_depth", it.image_depth), cl::CL_DEVICE_IMAGE3D_MAX_DEPTH)),
            ],
            other => refuse!(BAD_DESCRIPTION, "image_type {other:#x} is not a type of image"),
        };
        for ((name, value), query) in sides.into_iter().flatten() {
            let limit = context
                .devices
                .iter()
                .try_fold(0, |most, device| device.info().value::<usize>(query).map(|limit| limit.max(most)))?;
            if value == 0 || value > limit {
                refuse!(cl::CL_INVALID_IMAGE_SIZE, "{name} is {value}, but the device allows 1 to {limit}");
            }
        }
        Ok(sides.map(|side| side.map_or(1, |((_, value), _)| value)))
    }

    fn check_levels(&self, context: &Context, pixels: Pixels) -> Result<()> {
        let cl::cl_image_desc { num_mip_levels, num_samples, .. } = self.description;
        if num_samples != 0 {
            refuse!(BAD_DESCRIPTION, "num_samples is {num_samples}, but must be 0");
        }
        if num_mip_levels != 0 {
            let has_mipmaps = context.device_with("mip levels (cl_khr_mipmap_image)", |facts| {
                facts.extension("cl_khr_mipmap_image").is_some()
            });
            has_mipmaps.map_err(|error| error.with_status(BAD_DESCRIPTION))?;
        }
        if num_mip_levels > 1 && pixels == Pixels::Host {
            refuse!(cl::CL_INVALID_HOST_PTR, "an image with mip levels cannot have a host_ptr");
        }
        Ok(())
    }

    /// A format that Ochre cannot measure is left to a driver that lists it, unless it would read Java's memory.
    fn check_vendor_format(&self, context: &Ref<Context>, pixels: Pixels) -> Result<()> {
        let format = [self.format.image_channel_order, self.format.image_channel_data_type];
        let image_type = self.description.image_type;
        let lists = |access| supported_formats(context, access, image_type).is_ok_and(|all| all.contains(&format));
        if pixels == Pixels::Host || !(lists(cl::CL_MEM_READ_ONLY) || lists(cl::CL_MEM_WRITE_ONLY)) {
            refuse!(cl::CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "{} is not a known format", names::image_format(format));
        }
        Ok(())
    }

    /// The size of the pixels in linear memory, as the specification counts it: whole pitches.
    fn linear_size(&self, pixel: usize, [width, height, slices]: [usize; 3], has_memory: bool) -> Result<usize> {
        let cl::cl_image_desc { image_type, image_row_pitch, image_slice_pitch, .. } = self.description;
        let has_slices = matches!(
            image_type,
            cl::CL_MEM_OBJECT_IMAGE1D_ARRAY | cl::CL_MEM_OBJECT_IMAGE2D_ARRAY | cl::CL_MEM_OBJECT_IMAGE3D
        );
        let pitch = |name: &'static str, given: usize, least: Option<usize>, unit: usize| match (given, least) {
            (_, None) => refuse!(BAD_DESCRIPTION, "the image's size overflows"),
            (0, Some(least)) => Ok(least),
            _ if !has_memory => refuse!(BAD_DESCRIPTION, "{name} is {given}, but must be 0 without host_ptr"),
            (_, Some(least)) if given < least || !given.is_multiple_of(unit) => {
                refuse!(BAD_DESCRIPTION, "{name} is {given}, but must be at least {least} and a multiple of {unit}")
            }
            _ => Ok(given),
        };
        let row = pitch("image_row_pitch", image_row_pitch, width.checked_mul(pixel), pixel)?;
        let slice =
            pitch("image_slice_pitch", if has_slices { image_slice_pitch } else { 0 }, row.checked_mul(height), row)?;
        pitch("", 0, slice.checked_mul(slices), 1)
    }

    fn check_parent(&self, context: &Ref<Context>) -> Result<()> {
        let image_type = self.description.image_type;
        let Some(parent) = &self.parent else {
            if image_type == cl::CL_MEM_OBJECT_IMAGE1D_BUFFER {
                refuse!(BAD_DESCRIPTION, "a CL_MEM_OBJECT_IMAGE1D_BUFFER needs image_desc.buffer");
            }
            return Ok(());
        };
        parent.require_context("image_desc.buffer", context, "context")?;
        let takes_any_type =
            context.devices.iter().any(|device| device.facts.extension("cl_ext_image_from_buffer").is_some());
        match (image_type, parent.shape) {
            (cl::CL_MEM_OBJECT_IMAGE1D_BUFFER, Shape::Buffer) => {}
            (_, Shape::Buffer) if takes_any_type => {}
            (cl::CL_MEM_OBJECT_IMAGE2D, Shape::Image(Image { image_type: cl::CL_MEM_OBJECT_IMAGE2D, .. })) => {
                let has = context.platform().version >= Version::V2_0;
                context.devices[0].require(has, "2D images over another memory object")?;
            }
            (cl::CL_MEM_OBJECT_IMAGE2D, Shape::Buffer) => {
                // This alignment is 0, or unknown, exactly where the feature is missing.
                let has = |device: &Ref<Device>| {
                    device.info().value::<u32>(cl::CL_DEVICE_IMAGE_PITCH_ALIGNMENT).is_ok_and(|pixels| pixels != 0)
                };
                context.devices[0].require(
                    context.devices.iter().any(|device| has(device)),
                    "2D images over another memory object",
                )?;
            }
            (_, shape) => {
                refuse!(
                    BAD_DESCRIPTION,
                    "a {} cannot be made over {}",
                    names::value("cl_mem_object_type", image_type),
                    shape.noun()
                )
            }
        }
        buffer_range("image_desc.buffer", parent, 0, self.host_size)
            .map(drop)
            .map_err(|error| error.with_status(BAD_DESCRIPTION))
    }
}
