//! The index space of a launch.

use crate::bridge::{Java, types::JLongArray};
use crate::driver::cl;
use crate::error::Result;
use crate::protocol::{packet_bits, packet_word};
use std::ptr::null;

/// One of a launch's three arrays.
#[derive(Clone, Copy)]
enum Part {
    Offset,
    Global,
    Local,
}

/// Unused dimensions are 0.
#[derive(Clone, Copy)]
pub struct WorkSize {
    pub dimensions: usize,
    pub offset: Option<[usize; 4]>,
    pub global: [usize; 4],
    pub local: Option<[usize; 4]>,
}

impl WorkSize {
    pub const TASK: Self = Self { dimensions: 1, offset: None, global: [1, 0, 0, 0], local: Some([1, 0, 0, 0]) };

    #[inline]
    pub fn read<'a>(java: Java<'a>, work_dim: i32, [offset, global, local]: [&JLongArray<'a>; 3]) -> Result<Self> {
        Self::new(work_dim.into(), |part, name, count| {
            let array = match part {
                Part::Offset => offset,
                Part::Global => global,
                Part::Local => local,
            };
            if array.is_null() { Ok(None) } else { java.sizes(name, array, count).map(Some) }
        })
    }

    /// From sizes that crossed as primitives.
    #[inline(always)]
    pub fn of(work_dim: i64, offset: Option<[i64; 3]>, global: [i64; 3], local: Option<[i64; 3]>) -> Result<Self> {
        Self::new(
            work_dim,
            #[inline(always)]
            |part, name, count| {
                let words = match part {
                    Part::Offset => offset,
                    Part::Global => Some(global),
                    Part::Local => local,
                };
                let Some(words) = words else { return Ok(None) };
                let word = |axis: usize| if axis < count { words[axis] } else { 0 };
                super::sizes(name, [word(0), word(1), word(2), 0]).map(Some)
            },
        )
    }

    /// From the start of a launch's packet.
    #[inline(always)]
    pub fn unpack(packet: &[i64; packet_word::ARGUMENTS]) -> Result<Self> {
        let triple = |start: usize| [packet[start], packet[start + 1], packet[start + 2]];
        let optional = |flag, start| (packet[packet_word::FLAGS] & flag != 0).then(|| triple(start));
        Self::of(
            packet[packet_word::DIMENSIONS],
            optional(packet_bits::HAS_OFFSET, packet_word::OFFSET),
            triple(packet_word::GLOBAL),
            optional(packet_bits::HAS_LOCAL, packet_word::LOCAL),
        )
    }

    /// `sizes` is given a part, its parameter's name and the number of dimensions.
    #[inline(always)]
    fn new(work_dim: i64, sizes: impl Fn(Part, &'static str, usize) -> Result<Option<[usize; 4]>>) -> Result<Self> {
        if !(1..=3).contains(&work_dim) {
            refuse!(cl::CL_INVALID_WORK_DIMENSION, "work_dim is {work_dim}, not 1, 2 or 3");
        }
        let dimensions = work_dim as usize;
        let read = |part, name, status| sizes(part, name, dimensions).map_err(|error| error.with_status(status));
        let offset = read(Part::Offset, "global_work_offset", cl::CL_INVALID_GLOBAL_OFFSET)?;
        // From OpenCL 2.1 on, no size is an empty one.
        let global = read(Part::Global, "global_work_size", cl::CL_INVALID_GLOBAL_WORK_SIZE)?.unwrap_or_default();
        let local = read(Part::Local, "local_work_size", cl::CL_INVALID_WORK_GROUP_SIZE)?;
        let product =
            |sizes: [usize; 4]| sizes[..dimensions].iter().try_fold(1usize, |product, &size| product.checked_mul(size));
        if product(global).is_none() {
            refuse!(
                cl::CL_INVALID_GLOBAL_WORK_SIZE,
                "global size {:?} has more work-items than can be counted",
                &global[..dimensions]
            );
        }
        if let Some(local) = local.filter(|&local| product(local).is_none_or(|items| items == 0)) {
            refuse!(
                cl::CL_INVALID_WORK_GROUP_SIZE,
                "local size {:?} is empty or too large to count",
                &local[..dimensions]
            );
        }
        Ok(Self { dimensions, offset, global, local })
    }

    /// The offset, the global size and the local size, for the driver.
    #[inline]
    pub fn pointers(&self) -> [*const usize; 3] {
        [self.offset.as_ref(), Some(&self.global), self.local.as_ref()]
            .map(|sizes| sizes.map_or(null(), |sizes| sizes.as_ptr()))
    }
}
