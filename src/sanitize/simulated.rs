//! Turns what a simulator says of a launch into findings.

use super::finding::Finding;
use super::launch::{Launch, Pointer};
use super::side::Side;
use super::strays::Stray;
use crate::driver::simulator::{Complaint, Mistake};
use crate::driver::{Direction, OwnedBuffer, Raw, cl};
use crate::error::Result;
use crate::handle::{Mem, Ref};
use crate::status;
use std::ptr::{null, null_mut};

/// The address that kernels see for a buffer. Only a kernel can tell.
fn address_of(side: Side, buffer: &Ref<Mem>) -> Result<u64> {
    let source = c"kernel void locate(global const char* given, global ulong* found) { *found = (ulong) given; }";
    // The read may outlive a failure.
    let address = Box::into_raw(Box::new(0u64));
    // SAFETY: the handles are pinned or new, the kernel takes two buffers, and `address` has the 8 bytes of the second.
    unsafe {
        let found = OwnedBuffer::new(side.context.raw(), cl::CL_MEM_READ_WRITE, size_of::<u64>())?;
        let program = create!(clCreateProgramWithSource(side.context.raw(), 1, &mut source.as_ptr(), null()))?;
        let built = call!(clBuildProgram(program, 0, null(), null(), None, null_mut()));
        let kernel = built.and_then(|()| create!(clCreateKernel(program, c"locate".as_ptr())));
        let _ = call!(clReleaseProgram(program));
        let kernel = kernel?;
        let set = |index, mem: Raw| call!(clSetKernelArg(kernel, index, size_of::<Raw>(), (&raw const mem).cast()));
        let ran = set(0, buffer.raw())
            .and(set(1, found.raw()))
            .and_then(|()| side.run(|at| enqueue!(at, clEnqueueTask(kernel))));
        let _ = call!(clReleaseKernel(kernel));
        ran?;
        side.run(|at| at.transfer(Direction::ToHost, found.raw(), 0, size_of::<u64>(), address.cast()))?;
        Ok(*Box::from_raw(address))
    }
}

/// The pointer that the complaint's address came from, and the address as a position in its owner.
fn locate<'l>(launch: &'l Launch, complaint: &Complaint, side: Side) -> Option<(&'l Pointer, isize)> {
    complaint.address?;
    let position = |pointer: &'l Pointer| {
        let buffer = Ref::<Mem>::find(pointer.object).filter(|_| !pointer.part.is_image)?;
        Some((pointer, pointer.start as isize + complaint.offset_from(address_of(side, &buffer).ok()?)? as isize))
    };
    launch.pointers.iter().filter_map(position).min_by_key(|(pointer, position)| {
        pointer.innocence(Stray { position: *position, is_write: complaint.mistake != Mistake::Read })
    })
}

fn finding(launch: &Launch, complaint: &Complaint, side: Side) -> Finding {
    let status = match complaint.mistake {
        Mistake::Read => status::STRAY_READ,
        Mistake::Write => status::STRAY_WRITE,
        Mistake::Race => status::DATA_RACE,
        Mistake::Divergence => status::BARRIER_DIVERGENCE,
        Mistake::Other => status::UNDEFINED_OPERATION,
    };
    let mut words = complaint.words.clone();
    words.get_mut(..1).into_iter().for_each(str::make_ascii_lowercase);
    let plain = Finding::new(status, &launch.origin, format!("{}: {words}", launch.origin.name()));
    let Some((pointer, position)) = locate(launch, complaint, side) else { return plain };
    let stray = launch.stray(pointer, Stray { position, is_write: complaint.mistake == Mistake::Write });
    match (complaint.mistake, stray.argument, stray.index) {
        (Mistake::Read | Mistake::Write, ..) if !pointer.part.range.contains(&(position as usize)) => stray,
        (_, Some(argument), Some(index)) => {
            let message = format!("{}, which is index {index} of {}", plain.message, launch.origin.argument(argument));
            Finding { status, message, ..stray }
        }
        _ => plain,
    }
}

pub fn findings(launch: &Launch, complaints: Vec<Complaint>, side: Side) -> Vec<Finding> {
    let with_line = |complaint: Complaint| {
        let mut found = finding(launch, &complaint, side);
        if let Some((file, line)) = complaint.line {
            found.message +=
                &format!(", at line {line}{}", file.as_ref().map_or(String::new(), |file| format!(" of {file}")));
            (found.file, found.line) = (file, Some(line));
        }
        found
    };
    complaints.into_iter().map(with_line).collect()
}
