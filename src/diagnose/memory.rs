//! Buffers, pipes and shared blocks that the driver would not make, move or copy.

use super::{Diagnosis, values};
use crate::check::{BufferRect, Properties, answers, too_large};
use crate::driver::{cl, extensions};
use crate::handle::{Context, Mem, Ref, Token};
use crate::names;

const DEVICE_ACCESS: u64 = cl::CL_MEM_READ_WRITE | cl::CL_MEM_WRITE_ONLY | cl::CL_MEM_READ_ONLY;
const HOST_ACCESS: u64 = cl::CL_MEM_HOST_WRITE_ONLY | cl::CL_MEM_HOST_READ_ONLY | cl::CL_MEM_HOST_NO_ACCESS;
const HOST_POINTER: u64 = cl::CL_MEM_USE_HOST_PTR | cl::CL_MEM_ALLOC_HOST_PTR | cl::CL_MEM_COPY_HOST_PTR;
const SVM: u64 = cl::CL_MEM_SVM_FINE_GRAIN_BUFFER | cl::CL_MEM_SVM_ATOMICS;
pub(super) const OBJECT_FLAGS: u64 = DEVICE_ACCESS | HOST_ACCESS | HOST_POINTER;
pub(super) const PROPERTY_GROUPS: &[&str] = &["cl_mem_properties", "cl_external_memory_handle_type_khr"];

pub(super) fn flag_names(flags: u64) -> String {
    names::bits("cl_mem_flags", flags)
}

/// Explains flags that contradict each other, or that `what` does not take.
pub(super) fn bad_flags(flags: u64, allowed: u64, what: &str) -> Option<String> {
    if let Some(clash) =
        [DEVICE_ACCESS, HOST_ACCESS].into_iter().map(|set| flags & set).find(|set| set.count_ones() > 1)
    {
        return Some(format!("flags has {}, which exclude each other", flag_names(clash)));
    }
    values::unknown_bits("flags", "cl_mem_flags", flags).or_else(|| {
        (flags & !allowed != 0).then(|| format!("flags has {}, which {what} cannot have", flag_names(flags & !allowed)))
    })
}

/// As `bad_flags`, for an object over a parent, which it may not give more access than the parent has.
pub(super) fn bad_child_flags(flags: u64, parent: u64, what: &str) -> Option<String> {
    bad_flags(flags, DEVICE_ACCESS | HOST_ACCESS, what).or_else(|| {
        let widens = |set: u64, open: u64| {
            let (own, inherited) = (flags & set & !cl::CL_MEM_HOST_NO_ACCESS, parent & set & !open);
            (own != 0 && inherited != 0 && own != inherited)
                .then(|| format!("flags has {}, but the parent has {}", flag_names(own), flag_names(inherited)))
        };
        widens(DEVICE_ACCESS, cl::CL_MEM_READ_WRITE).or_else(|| widens(HOST_ACCESS, 0))
    })
}

pub(super) fn no_memory(context: Token, size: usize) -> Option<String> {
    Some(format!("no room for {size} bytes; {}", memory_in_use(context)?))
}

fn memory_in_use(context: Token) -> Option<String> {
    let total: u64 = answers(context, cl::CL_DEVICE_GLOBAL_MEM_SIZE)?.into_iter().min()?;
    let own = Ref::<Context>::find(context)?;
    let held: usize = crate::handle::live()
        .filter(|object| object.context().is_some_and(|context| context.raw() == own.raw()))
        .map(|object| object.bytes())
        .sum();
    Some(format!("the device has {total}, and this context's objects hold {held}"))
}

/// For a command that failed because the driver allocates at first use, and accepted more than it has.
pub fn late_allocation(context: &Context) -> impl Diagnosis + use<> {
    let is_own = |mem: &Ref<Mem>| std::ptr::eq::<Context>(&**mem.context, context);
    let largest = crate::handle::live().filter_map(Ref::<Mem>::cast).filter(is_own).max_by_key(|mem| mem.size);
    let largest = largest.map(|mem| (mem.context.token(), mem.size));
    move |_| {
        let (context, size) = largest?;
        too_large(context, "a memory object of the context has", size)
            .or_else(|| Some(format!("no room on the device; in bytes, {}", memory_in_use(context)?)))
    }
}

pub fn buffer(context: Token, flags: u64, size: usize, properties: &Properties) -> impl Diagnosis + use<> {
    let pairs = properties.pairs();
    move |status| match status {
        cl::CL_INVALID_VALUE => bad_flags(flags, OBJECT_FLAGS, "a buffer"),
        cl::CL_INVALID_BUFFER_SIZE | cl::CL_OUT_OF_HOST_MEMORY => too_large(context, "size is", size),
        cl::CL_MEM_OBJECT_ALLOCATION_FAILURE => {
            too_large(context, "size is", size).or_else(|| no_memory(context, size))
        }
        cl::CL_INVALID_PROPERTY => values::rejected_properties(PROPERTY_GROUPS, &pairs),
        _ => None,
    }
}

pub fn sub_buffer(parent: &Mem, flags: u64, origin: usize) -> impl Diagnosis + use<> {
    let (context, parent_flags) = (parent.context.token(), parent.flags);
    move |status| match status {
        cl::CL_INVALID_VALUE => bad_child_flags(flags, parent_flags, "a sub-buffer"),
        cl::CL_MISALIGNED_SUB_BUFFER_OFFSET => {
            let alignments: Vec<u32> = answers(context, cl::CL_DEVICE_MEM_BASE_ADDR_ALIGN)?;
            let bytes = alignments
                .into_iter()
                .map(|bits| bits as usize / 8)
                .filter(|&bytes| !origin.is_multiple_of(bytes))
                .min()?;
            Some(format!("origin {origin} is not a multiple of {bytes} bytes (CL_DEVICE_MEM_BASE_ADDR_ALIGN)"))
        }
        _ => None,
    }
}

pub fn pipe(context: Token, flags: u64, packet_size: u32, has_properties: bool) -> impl Diagnosis {
    move |status| match status {
        cl::CL_INVALID_VALUE | cl::CL_INVALID_PROPERTY => {
            bad_flags(flags, cl::CL_MEM_READ_WRITE | cl::CL_MEM_HOST_NO_ACCESS, "a pipe").or_else(|| {
                has_properties.then(|| "properties must be empty: OpenCL defines none for pipes".to_owned())
            })
        }
        cl::CL_INVALID_PIPE_SIZE => {
            let limit: u32 = answers(context, cl::CL_DEVICE_PIPE_MAX_PACKET_SIZE)?.into_iter().min()?;
            (packet_size > limit)
                .then(|| format!("pipe_packet_size is {packet_size}, but the device allows at most {limit}"))
        }
        _ => None,
    }
}

/// `clSVMAlloc` gives no status, so this always has words.
pub fn svm_allocation(context: Token, flags: u64, size: usize, alignment: usize) -> String {
    let unsupported = || {
        if flags & SVM == cl::CL_MEM_SVM_ATOMICS {
            return Some("flags has CL_MEM_SVM_ATOMICS without CL_MEM_SVM_FINE_GRAIN_BUFFER".to_owned());
        }
        let shared = Ref::<Context>::find(context)?.devices.iter().fold(!0, |all, device| all & device.facts.svm);
        [
            (cl::CL_MEM_SVM_FINE_GRAIN_BUFFER, cl::CL_DEVICE_SVM_FINE_GRAIN_BUFFER),
            (cl::CL_MEM_SVM_ATOMICS, cl::CL_DEVICE_SVM_ATOMICS),
        ]
        .into_iter()
        .find(|(flag, capability)| flags & flag != 0 && shared & capability == 0)
        .map(|(flag, _)| format!("flags has {}, which the device does not support", flag_names(flag)))
    };
    bad_flags(flags, DEVICE_ACCESS | SVM, "shared virtual memory")
        .or_else(unsupported)
        .or_else(|| too_large(context, "size is", size))
        .unwrap_or_else(|| {
            format!("the driver refused {size} bytes with flags {} and alignment {alignment}", flag_names(flags))
        })
}

pub fn usm_allocation(context: Token, size: usize, properties: &Properties) -> impl Diagnosis + use<> {
    let pairs = properties.pairs();
    move |status| match status {
        cl::CL_INVALID_BUFFER_SIZE => too_large(context, "size is", size),
        cl::CL_INVALID_PROPERTY => values::rejected_properties(&[extensions::USM_PROPERTIES], &pairs),
        _ => None,
    }
}

pub fn migration(flags: u64) -> impl Diagnosis {
    move |status| {
        values::unknown_bits("flags", "cl_mem_migration_flags", flags).filter(|_| status == cl::CL_INVALID_VALUE)
    }
}

/// OpenCL 2.1 allowed empty transfers, and some drivers still refuse them.
pub fn empty_range(length: usize) -> impl Diagnosis {
    move |status| {
        (status == cl::CL_INVALID_VALUE && length == 0)
            .then(|| "the size is 0, which this driver does not accept".to_owned())
    }
}

pub fn rect_copy(from: &BufferRect, to: &BufferRect, region: [usize; 3]) -> impl Diagnosis + use<> {
    let is_one_buffer = from.buffer.raw() == to.buffer.raw();
    let [(from, from_pitches), (to, to_pitches)] = [from, to].map(|side| (side.origin, side.pitches()));
    move |status| match status {
        cl::CL_MEM_COPY_OVERLAP => {
            Some(format!("the regions of size {region:?} at {from:?} and {to:?} overlap in one buffer"))
        }
        cl::CL_INVALID_VALUE if is_one_buffer && from_pitches != to_pitches => Some(format!(
            "within one buffer the pitches must agree, but the source has {from_pitches:?} and the destination {to_pitches:?}"
        )),
        _ => None,
    }
}
