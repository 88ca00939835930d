//! A launch as the checks see it: the memory that it was given, and words for what it did there.

use super::area::Part;
use super::finding::{Finding, Origin, Stack};
use super::footprint::{Access, Touch};
use super::memory::Memory;
use super::mode::is_on;
use super::pieces::Pieces;
use super::strays::Stray;
use crate::bridge::Java;
use crate::check::WorkSize;
use crate::driver::{Info, Subject, cl};
use crate::error::Result;
use crate::handle::{Argument, Arguments, CommandBuffer, Kernel, Mem, Parameter, Pinned, Ref, Token};
use crate::{range, status};
use parking_lot::Mutex;
use std::sync::Arc;

#[derive(Clone)]
pub struct Pointer {
    /// `None` for a block that was listed with `clSetKernelExecInfo`.
    pub argument: Option<usize>,
    pub object: Token,
    pub part: Part,
    /// Kept, since the program may release the object before the launch is examined.
    pub memory: Option<Memory>,
    /// Where it points, in the memory's owner.
    pub start: usize,
    /// What the launch is taken to do there, unless it is seen to change something.
    access: Option<Access>,
    pub may_write: bool,
}

#[derive(Clone)]
pub struct Launch {
    pub origin: Origin,
    pub pointers: Vec<Pointer>,
}

/// The launches in a command buffer.
pub type Recorded = Mutex<Vec<Launch>>;

impl Pointer {
    fn new(kernel: &Ref<Kernel>, argument: Option<usize>, token: Token, offset: usize) -> Option<Self> {
        let object = Pinned::resolve(token)?;
        let (part, flags) = (Part::of(object.clone())?, object.state::<Mem>().map_or(0, |mem| mem.flags));
        // SAFETY: the kernel is pinned.
        let info =
            argument.map(|index| unsafe { Info::new(Subject::Argument { kernel: kernel.raw(), index: index as u32 }) });
        let qualifier = |name| info.and_then(|info| info.value::<u32>(name).ok());
        let writes_pixels = part.is_image
            && (flags & cl::CL_MEM_WRITE_ONLY != 0
                || qualifier(cl::CL_KERNEL_ARG_ACCESS_QUALIFIER) == Some(cl::CL_KERNEL_ARG_ACCESS_WRITE_ONLY));
        let is_const = flags & cl::CL_MEM_READ_ONLY != 0
            || qualifier(cl::CL_KERNEL_ARG_ADDRESS_QUALIFIER) == Some(cl::CL_KERNEL_ARG_ADDRESS_CONSTANT)
            || info
                .and_then(|info| info.value::<u64>(cl::CL_KERNEL_ARG_TYPE_QUALIFIER).ok())
                .is_some_and(|bits| bits & u64::from(cl::CL_KERNEL_ARG_TYPE_CONST) != 0);
        Some(Self {
            argument,
            object: token,
            memory: Memory::of(part.owner).filter(Memory::is_ochres),
            start: part.range.start + offset,
            access: Some(if writes_pixels { Access::Write } else { Access::Read }),
            may_write: !is_const && !part.is_image,
            part,
        })
    }

    /// `changes` are what the launch was seen to change.
    pub fn touch(&self, changes: Pieces) -> Option<Touch> {
        let touch = if changes.bytes == 0 {
            Touch {
                is_guess: true,
                ..Touch::new(&self.part, self.access?, Pieces::whole(self.start..self.part.range.end))
            }
        } else {
            Touch::new(&self.part, Access::Write, changes)
        };
        Some(Touch { argument: self.argument, ..touch })
    }

    /// Orders the pointers into one owner by how likely a stray is theirs.
    pub fn innocence(&self, stray: Stray) -> (bool, isize) {
        (stray.is_write && !self.may_write, self.distance_to(stray.position))
    }

    pub fn forget_access(&mut self) {
        self.access = None;
    }

    pub fn distance_to(&self, position: isize) -> isize {
        (self.part.range.start as isize - position).max(position - self.part.range.end as isize)
    }
}

impl Launch {
    pub fn new(
        java: Java,
        function: &'static str,
        kernel: &Ref<Kernel>,
        arguments: &Arguments,
        size: &WorkSize,
    ) -> Result<Self> {
        let given = arguments.iter().enumerate().filter_map(|(index, argument)| match argument {
            Argument::Object(token) => Some((Some(index), token, 0)),
            Argument::Shared { block, offset } => Some((Some(index), block, offset)),
            _ => None,
        });
        let listed = arguments.indirect.borrow();
        let all = given.chain(listed.iter().map(|&(_, block)| (None, block, 0)));
        let mut pointers: Vec<_> =
            all.filter_map(|(argument, token, offset)| Pointer::new(kernel, argument, token, offset)).collect();
        // With an offset it works on a part. A sole pointer is its output, even if it stores what is there already.
        if size.offset.is_some_and(|offset| offset != [0; 4]) || matches!(&pointers[..], [only] if only.may_write) {
            pointers.iter_mut().for_each(Pointer::forget_access);
        }
        Ok(Self {
            origin: Origin { function, kernel: Some(kernel.signature.clone()), stack: Stack::here(java)? },
            pointers,
        })
    }

    pub fn parameter(&self, pointer: &Pointer) -> Option<&Parameter> {
        self.origin.kernel.as_ref()?.parameters.get(pointer.argument?)
    }

    /// The first pointer into each owner.
    pub fn owners(&self) -> impl Iterator<Item = &Pointer> {
        let is_first = |pointer: &&Pointer| {
            self.pointers_into(pointer.part.owner).take(1).any(|first| std::ptr::eq(first, *pointer))
        };
        self.pointers.iter().filter(is_first)
    }

    pub fn pointers_into(&self, owner: Token) -> impl Iterator<Item = &Pointer> {
        self.pointers.iter().filter(move |pointer| pointer.part.owner == owner)
    }

    fn target(&self, pointer: &Pointer) -> String {
        pointer
            .argument
            .map_or("a block listed with clSetKernelExecInfo".to_owned(), |index| self.origin.argument(index))
    }

    fn finding(&self, status: i32, pointer: &Pointer, words: String) -> Finding {
        let finding = Finding::new(status, &self.origin, format!("{} {words}", self.origin.name()));
        Finding { argument: pointer.argument, made: pointer.part.made.clone(), ..finding }
    }

    /// Puts a stray down to the pointer that is nearest to it.
    pub fn stray_in(&self, owner: Token, stray: Stray) -> Option<Finding> {
        let pointer = self.pointers_into(owner).min_by_key(|pointer| pointer.innocence(stray))?;
        Some(self.stray(pointer, stray))
    }

    pub fn stray(&self, pointer: &Pointer, Stray { position, is_write }: Stray) -> Finding {
        let element = self.parameter(pointer).and_then(Parameter::element_bytes).filter(|&bytes| bytes > 0);
        let (unit, bytes) = element.map_or(("byte", 1), |bytes| ("element", bytes));
        let index = (position - pointer.start as isize).div_euclid(bytes as isize);
        let length = (pointer.part.range.end - pointer.start) / bytes;
        let (status, verb) = if is_write { (status::STRAY_WRITE, "wrote") } else { (status::STRAY_READ, "read") };
        let plural = if length == 1 { "" } else { "s" };
        let words = format!("{verb} {unit} {index} of {}, which has {length} {unit}{plural}", self.target(pointer));
        Finding { index: Some(index as i64), ..self.finding(status, pointer, words) }
    }

    /// The arguments that the host has open for writing.
    pub fn mapped_arguments(&self) -> impl Iterator<Item = Finding> {
        self.pointers.iter().filter_map(|pointer| {
            let maps = pointer.part.area.maps.lock();
            let reach = pointer.start..pointer.part.range.end;
            let mut open = maps
                .iter()
                .filter(|map| map.writes && map.pieces.ranges.iter().any(|range| range::overlap(range, &reach)));
            let other = Some(open.find_map(|map| map.stack.clone())?);
            let words = format!("was launched while {} is mapped for writing", self.target(pointer));
            Some(Finding { other, ..self.finding(status::MAPPED_ARGUMENT, pointer, words) })
        })
    }
}

pub fn record_launch(
    java: Java,
    buffer: &CommandBuffer,
    kernel: &Ref<Kernel>,
    arguments: &Arguments,
    size: &WorkSize,
) -> Result<()> {
    if is_on() {
        let launch = Launch::new(java, "clEnqueueCommandBufferKHR", kernel, arguments, size)?;
        let recorded: Arc<Recorded> = buffer.note.get_or_init(Recorded::default);
        recorded.lock().push(launch);
    }
    Ok(())
}
