//! The states of memory objects and of shared (SVM and USM) blocks.

use super::{Context, Mappings, Note, Parent, SubBuffers, UnfinishedMaps, UnfinishedUnmaps};
use crate::driver::{Info, OwnedBuffer, Raw, Subject, cl, svm};
use crate::error::Result;
use crate::host::{Backing, Keeper, ZONE};
use parking_lot::Mutex;
use std::sync::{Arc, OnceLock};

#[derive(Clone, Copy)]
pub struct Image {
    pub image_type: u32,
    pub format: [u32; 2],
    pub pixel_size: usize,
    /// The bounds of an origin plus a region. An array's layers follow the image's own dimensions.
    pub bounds: [usize; 3],
    pub mip_levels: u32,
}

impl Image {
    /// The number of dimensions, and of coordinates once an array's layer is counted.
    pub fn rank(image_type: u32) -> Option<(usize, usize)> {
        match image_type {
            cl::CL_MEM_OBJECT_IMAGE1D | cl::CL_MEM_OBJECT_IMAGE1D_BUFFER => Some((1, 1)),
            cl::CL_MEM_OBJECT_IMAGE1D_ARRAY => Some((1, 2)),
            cl::CL_MEM_OBJECT_IMAGE2D => Some((2, 2)),
            cl::CL_MEM_OBJECT_IMAGE2D_ARRAY => Some((2, 3)),
            cl::CL_MEM_OBJECT_IMAGE3D => Some((3, 3)),
            _ => None,
        }
    }

    fn ask(image: Info, image_type: u32, (dimensions, coordinates): (usize, usize)) -> Result<Self> {
        let mut bounds = [1; 3];
        let sides = [cl::CL_IMAGE_WIDTH, cl::CL_IMAGE_HEIGHT, cl::CL_IMAGE_DEPTH];
        for (axis, bound) in bounds.iter_mut().enumerate().take(coordinates) {
            *bound = image.value(if axis < dimensions { sides[axis] } else { cl::CL_IMAGE_ARRAY_SIZE })?;
        }
        let mut format = [0; 2];
        image.ask(cl::CL_IMAGE_FORMAT, Some(&mut format))?;
        let pixel_size = image.value(cl::CL_IMAGE_ELEMENT_SIZE)?;
        // OpenCL 1.1 does not know the query.
        let mip_levels = image.value(cl::CL_IMAGE_NUM_MIP_LEVELS).unwrap_or(0);
        Ok(Self { image_type, format, pixel_size, bounds, mip_levels })
    }
}

#[derive(Clone, Copy)]
pub enum Shape {
    Buffer,
    Image(Image),
    Pipe,
}

impl Shape {
    pub fn noun(&self) -> &'static str {
        match self {
            Self::Buffer => "a buffer",
            Self::Image(_) => "an image",
            Self::Pipe => "a pipe",
        }
    }
}

pub struct Mem {
    pub context: Parent<Context>,
    pub parent: Option<Parent<Mem>>,
    /// A sub-buffer's offset in its parent.
    pub origin: usize,
    pub size: usize,
    pub shape: Shape,
    /// As the user gave or inherited them, whatever the driver was told about host memory.
    pub flags: u64,
    pub is_from_gl: bool,
    pub backing: Option<Arc<Backing>>,
    pub mappings: Mappings,
    pub unfinished_maps: UnfinishedMaps,
    pub unfinished_unmaps: UnfinishedUnmaps,
    /// Only on drivers whose releases of sub-buffers need care.
    pub sub_buffers: OnceLock<Box<SubBuffers>>,
    /// The buffer with guard zones, where the driver knows this one as the sub-buffer between them.
    pub padded: Option<Arc<OwnedBuffer>>,
    pub note: Note,
}

impl Mem {
    /// `flags`, but with the bits about host memory from `given`.
    pub fn with_host_flags(flags: u64, given: u64) -> u64 {
        const HOST_FLAGS: u64 = cl::CL_MEM_USE_HOST_PTR | cl::CL_MEM_ALLOC_HOST_PTR | cl::CL_MEM_COPY_HOST_PTR;
        flags & !HOST_FLAGS | given & HOST_FLAGS
    }

    pub fn padding(&self) -> usize {
        if self.padded.is_some() { ZONE } else { 0 }
    }

    /// Whether Ochre must hold it until its commands have ended. Else the driver would delete it, or the sub-buffer
    /// behind it, at a moment of its own, and so out of the order that [`SubBuffers`] keeps.
    #[inline]
    pub fn must_outlast_commands(&self) -> bool {
        self.parent.as_ref().is_some_and(|parent| parent.sub_buffers.get().is_some() || parent.must_outlast_commands())
    }

    /// The object that owns the memory: itself, or the one that it was made from in the end.
    pub fn root(&self) -> &Self {
        self.parent.as_ref().map_or(self, |parent| parent.root())
    }

    pub fn uses_host_ptr(&self) -> bool {
        self.flags & cl::CL_MEM_USE_HOST_PTR != 0
    }

    /// # Safety
    /// `raw` must be a valid memory object.
    pub unsafe fn ask(raw: Raw, context: Parent<Context>, parent: Option<Parent<Mem>>) -> Result<Self> {
        // SAFETY: passed on to the caller; the image query is used for images alone.
        let (mem, image) = unsafe { (Info::new(Subject::Mem(raw)), Info::new(Subject::Image(raw))) };
        let mem_type = mem.value(cl::CL_MEM_TYPE)?;
        let shape = match Image::rank(mem_type) {
            Some(rank) => Shape::Image(Image::ask(image, mem_type, rank)?),
            None if mem_type == cl::CL_MEM_OBJECT_PIPE => Shape::Pipe,
            None => Shape::Buffer,
        };
        let is_sub_buffer = parent.is_some() && matches!(shape, Shape::Buffer);
        let flags = mem.value::<u64>(cl::CL_MEM_FLAGS)?;
        Ok(Self {
            origin: if is_sub_buffer {
                mem.value::<usize>(cl::CL_MEM_OFFSET)? - parent.as_ref().map_or(0, |it| it.padding())
            } else {
                0
            },
            size: mem.value(cl::CL_MEM_SIZE)?,
            flags: parent.as_ref().map_or(flags, |parent| Self::with_host_flags(flags, parent.flags)),
            backing: parent.as_ref().and_then(|parent| parent.backing.clone()),
            context,
            parent,
            shape,
            is_from_gl: false,
            mappings: Mappings::default(),
            unfinished_maps: UnfinishedMaps::default(),
            unfinished_unmaps: UnfinishedUnmaps::default(),
            sub_buffers: OnceLock::new(),
            padded: None,
            note: Note::default(),
        })
    }

    /// Drivers know a block by the address that they gave for it.
    fn is_in_padded_block(&self) -> bool {
        let address = self.backing.as_ref().map(|backing| backing.address());
        let owner =
            address.and_then(|address| self.context.regions.owner_of(address).filter(|block| block.raw() == address));
        owner.is_some_and(|owner| owner.state::<Shared>().is_some_and(|block| block.padding > 0))
    }

    /// The answer to a query that the driver would answer by what Ochre gave it, not by what the user did.
    pub fn own_answer(&self, query: u32) -> Option<Vec<u8>> {
        let is_in_padded =
            matches!(self.shape, Shape::Buffer) && self.parent.as_ref().map_or(self, |it| it).padded.is_some();
        match query {
            cl::CL_MEM_OFFSET if is_in_padded => Some(self.origin.to_ne_bytes().into()),
            cl::CL_MEM_ASSOCIATED_MEMOBJECT if is_in_padded => {
                Some(self.parent.as_ref().map_or(0, |parent| parent.raw() as usize).to_ne_bytes().into())
            }
            cl::CL_MEM_USES_SVM_POINTER if self.is_in_padded_block() => Some(cl::CL_TRUE.to_ne_bytes().into()),
            cl::CL_MEM_FLAGS => Some(self.flags.to_ne_bytes().into()),
            cl::CL_MEM_HOST_PTR if !self.uses_host_ptr() => Some(0usize.to_ne_bytes().into()),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flavor {
    Svm,
    /// Unified host or shared memory.
    Unified,
    /// Unified device memory, which the host may not touch.
    DeviceOnly,
}

#[derive(Clone, Copy)]
pub struct UnifiedFree {
    pub function: unsafe extern "C" fn(Raw, Raw) -> i32,
    /// Whether the function waits for commands that Ochre does not know of, so that it cannot be put off.
    pub waits: bool,
}

pub struct Shared {
    pub context: Parent<Context>,
    pub address: usize,
    pub size: usize,
    pub flavor: Flavor,
    /// How the user freed unified memory. SVM has one way.
    pub free: OnceLock<UnifiedFree>,
    pub keeper: Arc<Keeper>,
    /// The address of each `clEnqueueSVMMap` that has had no unmap.
    pub mapped: Mutex<Vec<usize>>,
    /// The bytes that the driver allocated on each side, as guard zones.
    pub padding: usize,
    pub note: Note,
}

impl Shared {
    /// Frees the block, which waits for any view of it in host memory.
    pub(super) fn release(&self) -> Result<()> {
        self.context.regions.remove(self.address);
        let (context, address, unified) = (self.context.raw() as usize, self.address, self.free.get().copied());
        let (start, defects) = (address - self.padding, self.context.platform().defects);
        // SAFETY: the keeper runs this once, while the context is valid, and no command uses the block or it waits.
        let free = move || unsafe {
            match unified {
                Some(UnifiedFree { function, .. }) => call!(function => (context as Raw, address as Raw)),
                None => svm::free(defects, context as Raw, start as Raw),
            }
        };
        if unified.is_some_and(|unified| unified.waits) {
            return free();
        }
        // SAFETY: the context is pinned, and a command that used the block would have a pin on it.
        unsafe { self.keeper.finish(self.context.raw(), address..address + self.size, free) }
    }
}
