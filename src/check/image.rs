//! Origins and regions against images.

use super::buffer::{buffer, buffer_range, for_box_copy, layout, mem};
use super::size;
use crate::bridge::{Java, types::JLongArray};
use crate::driver::{Version, cl};
use crate::error::Result;
use crate::handle::{Image, Mem, Queue, Ref, Shape, Token};
use crate::names;
use crate::pointer::Host;
use crate::range::{self, Layout};

const COLOR_SIZE: usize = 4 * size_of::<f32>();

pub fn image(name: &'static str, mem: &Mem) -> Result<Image> {
    match mem.shape {
        Shape::Image(image) => Ok(image),
        other => refuse!(cl::CL_INVALID_MEM_OBJECT, "{name} is {}, not an image", other.noun()),
    }
}

/// A box of pixels that lies within its image.
pub struct ImageBox {
    pub mem: Ref<Mem>,
    pub image: Image,
    /// A mip level follows the coordinates, so there may be four.
    pub origin: [usize; 4],
    pub region: [usize; 3],
}

impl ImageBox {
    /// The names are the image's and the origin's.
    pub fn new<'a>(
        java: Java<'a>,
        queue: &Queue,
        [name, origin_name]: [&'static str; 2],
        (token, origin): (Token, &JLongArray<'a>),
        region: &JLongArray<'a>,
    ) -> Result<Self> {
        let mem = mem(queue, name, token)?;
        let image = image(name, &mem)?;
        queue.device.require(queue.device.facts.has_images, "images")?;
        let (dimensions, coordinates) = Image::rank(image.image_type).expect("an image has an image type");
        let has_levels = image.mip_levels > 1;
        let origin = java.sizes(origin_name, origin, if has_levels { (coordinates + 1).max(3) } else { 3 })?;
        let region = java.triple("region", region)?;

        let (mut corner, mut bounds) = (origin, image.bounds);
        if has_levels {
            let (level, levels) = (std::mem::take(&mut corner[coordinates]), image.mip_levels);
            if level >= levels as usize {
                refuse!(
                    cl::CL_INVALID_MIP_LEVEL,
                    "{name} has {levels} mip levels, but {origin_name} names level {level}"
                );
            }
            bounds[..dimensions].iter_mut().for_each(|bound| *bound = bound.unbounded_shr(level as u32).max(1));
        }
        if region.contains(&0) {
            refuse!(cl::CL_INVALID_VALUE, "region {region:?} has a 0; an unused dimension is 1");
        }
        if (0..3).any(|axis| range::within(0, corner[axis], region[axis], bounds[axis]).is_none()) {
            refuse!(
                cl::CL_INVALID_VALUE,
                "{origin_name} {:?} plus region {region:?} reaches outside {name}, whose size is {bounds:?}",
                &corner[..3]
            );
        }
        Ok(Self { mem, image, origin, region })
    }

    fn region_in_bytes(&self) -> [usize; 3] {
        [self.region[0] * self.image.pixel_size, self.region[1], self.region[2]]
    }

    pub fn packed_size(&self) -> usize {
        self.region_in_bytes().iter().product()
    }

    fn is_row_array(&self) -> bool {
        self.image.image_type == cl::CL_MEM_OBJECT_IMAGE1D_ARRAY
    }

    /// How the box lies in host memory with these pitches.
    pub fn host_layout(&self, side: &'static str, pitches: [i64; 2]) -> Result<Layout> {
        let [width, height, depth] = self.region_in_bytes();
        // The layers of a 1D array are slices, though the region counts them second.
        let region = if self.is_row_array() { [width, 1, height] } else { [width, height, depth] };
        layout(side, [0; 3], region, pitches)
    }

    /// The pitches to tell the driver for a `host_layout`.
    pub fn pitches(&self, layout: &Layout) -> [usize; 2] {
        match self.image.image_type {
            // Drivers disagree on which of the two steps from layer to layer.
            cl::CL_MEM_OBJECT_IMAGE1D_ARRAY => [layout.slice_pitch(); 2],
            cl::CL_MEM_OBJECT_IMAGE2D_ARRAY | cl::CL_MEM_OBJECT_IMAGE3D => [layout.row_pitch(), layout.slice_pitch()],
            _ => [layout.row_pitch(), 0],
        }
    }

    /// Where the rows of a mapping lie, from the pitches that the driver gave.
    pub fn mapped_layout(&self, [row_pitch, slice_pitch]: [usize; 2]) -> Layout {
        let region @ [width, height, depth] = self.region_in_bytes();
        let row_step = if self.is_row_array() && slice_pitch != 0 { slice_pitch } else { row_pitch };
        let extent = (depth - 1) * slice_pitch + (height - 1) * row_step + width;
        let layout = Layout::new([0; 3], region, row_step, if depth > 1 { slice_pitch } else { 0 });
        layout.ok().filter(|layout| layout.extent() == extent).unwrap_or(Layout::linear(extent))
    }
}

pub struct ImageCopy {
    pub from: ImageBox,
    pub to: ImageBox,
}

impl ImageCopy {
    pub fn new<'a>(
        java: Java<'a>,
        queue: &Queue,
        from: (Token, &JLongArray<'a>),
        to: (Token, &JLongArray<'a>),
        region: &JLongArray<'a>,
    ) -> Result<Self> {
        let from = ImageBox::new(java, queue, ["src_image", "src_origin"], from, region)?;
        let to = ImageBox::new(java, queue, ["dst_image", "dst_origin"], to, region)?;
        // Another thread may have changed the array between the two reads.
        if from.region != to.region {
            refuse!(cl::CL_INVALID_VALUE, "region was changed during the call");
        }
        let (formats, origins, size) = ([from.image.format, to.image.format], [from.origin, to.origin], from.region);
        if formats[0] != formats[1] {
            refuse!(
                cl::CL_IMAGE_FORMAT_MISMATCH,
                "src_image is {}, but dst_image is {}",
                names::image_format(formats[0]),
                names::image_format(formats[1])
            );
        }
        let side = |origin: [usize; 4], axis: usize| origin[axis]..origin[axis] + size.get(axis).unwrap_or(&1);
        if from.mem.raw() == to.mem.raw()
            && (0..4).all(|axis| range::overlap(&side(origins[0], axis), &side(origins[1], axis)))
        {
            refuse!(
                cl::CL_MEM_COPY_OVERLAP,
                "the regions of size {size:?} at {:?} and {:?} overlap in one image",
                &origins[0][..3],
                &origins[1][..3]
            );
        }
        Ok(Self { from, to })
    }
}

/// A copy between an image and a buffer.
pub struct ImageBufferCopy {
    pub pixels: ImageBox,
    pub buffer: Ref<Mem>,
    pub offset: usize,
}

impl ImageBufferCopy {
    pub fn new<'a>(
        java: Java<'a>,
        queue: &Queue,
        to_image: bool,
        image: (Token, &JLongArray<'a>),
        region: &JLongArray<'a>,
        (token, offset): (Token, i64),
    ) -> Result<Self> {
        let [image_name, origin_name, name, offset_name] = if to_image {
            ["dst_image", "dst_origin", "src_buffer", "src_offset"]
        } else {
            ["src_image", "src_origin", "dst_buffer", "dst_offset"]
        };
        let pixels = ImageBox::new(java, queue, [image_name, origin_name], image, region)?;
        let buffer = buffer(queue, name, token)?;
        let offset = buffer_range(name, &buffer, size(offset_name, offset)?, pixels.packed_size())?.start;
        let (buffer, offset) = for_box_copy(buffer, offset);
        Ok(Self { pixels, buffer, offset })
    }
}

pub struct ImageFill {
    pub pixels: ImageBox,
    pub color: [u64; 2],
}

impl ImageFill {
    pub fn new<'a>(
        java: Java<'a>,
        queue: &Queue,
        image: (Token, &JLongArray<'a>),
        region: &JLongArray<'a>,
        color: Host,
    ) -> Result<Self> {
        queue.context.platform().require(Version::V1_2)?;
        let pixels = ImageBox::new(java, queue, ["image", "origin"], image, region)?;
        // Of the four components, the last may be left out, and so may those that the image does not have.
        let components = match pixels.image.format[0] {
            cl::CL_R | cl::CL_Rx | cl::CL_DEPTH | cl::CL_INTENSITY | cl::CL_LUMINANCE => 1,
            cl::CL_RG | cl::CL_RGx => 2,
            _ => 3,
        };
        let is_short = (components..4).any(|count| color.room() == count * size_of::<f32>());
        let given = if is_short { color.room() } else { COLOR_SIZE };
        let words = color.padded_value(given, COLOR_SIZE, "the color")?;
        Ok(Self { pixels, color: [words[0], words[1]] })
    }
}
