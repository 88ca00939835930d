//! A launch as the checks see it: the memory that it was given, and words for what it did there.

use super::area::Part;
use super::finding::{Finding, Origin, Stack};
use super::footprint::{Access, Touch};
use super::mode::is_on;
use super::strays::Stray;
use crate::bridge::Java;
use crate::check::WorkSize;
use crate::driver::{Info, Subject, cl};
use crate::error::Result;
use crate::handle::{Argument, Arguments, CommandBuffer, Kernel, Mem, Parameter, Pinned, Ref, Shape, Token};
use crate::{range, status};
use parking_lot::Mutex;
use std::sync::Arc;

#[derive(Clone)]
pub struct Pointer {
    /// `None` for a block that was listed with `clSetKernelExecInfo`.
    pub argument: Option<usize>,
    pub object: Token,
    pub part: Part,
    /// Where it points, in the memory's owner.
    pub start: usize,
    /// What the launch does there, unless it is seen to change something.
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

/// A launch with about one work-item for each element reads them all.
fn covers(items: usize, elements: usize) -> bool {
    (elements..=elements.saturating_mul(4)).contains(&items)
}

impl Pointer {
    fn new(kernel: &Ref<Kernel>, argument: Option<usize>, token: Token, offset: usize, items: usize) -> Option<Self> {
        let object = Pinned::resolve(token)?;
        let (part, mem) = (Part::of(object.clone())?, object.state::<Mem>());
        let (start, is_read_only) =
            (part.range.start + offset, mem.is_some_and(|mem| mem.flags & cl::CL_MEM_READ_ONLY != 0));
        let (mut access, mut element) =
            (Access::Read, argument.and_then(|index| kernel.signature.parameters[index].element_bytes()));
        if let (Some(index), Some(Mem { shape: Shape::Image(image), flags, .. })) = (argument, mem) {
            // SAFETY: the kernel is pinned.
            let info = unsafe { Info::new(Subject::Argument { kernel: kernel.raw(), index: index as u32 }) };
            let qualifier = info.value::<u32>(cl::CL_KERNEL_ARG_ACCESS_QUALIFIER).ok();
            if qualifier == Some(cl::CL_KERNEL_ARG_ACCESS_WRITE_ONLY) || flags & cl::CL_MEM_WRITE_ONLY != 0 {
                access = Access::Write;
            }
            element = Some(image.pixel_size);
        }
        let is_covered = element.is_some_and(|element| covers(items, (part.range.end - start) / element.max(1)));
        let access = Some(if is_covered { access } else { Access::Given });
        Some(Self { argument, object: token, may_write: !is_read_only && !part.is_image, part, start, access })
    }

    /// `changes` are the ranges that the launch was seen to change.
    pub fn touch(&self, changes: Vec<std::ops::Range<usize>>) -> Option<Touch> {
        let touch = if changes.is_empty() {
            Touch::new(&self.part, self.access?, Vec::from_iter(Some(self.start..self.part.range.end)))
        } else {
            Touch::new(&self.part, Access::Write, changes)
        };
        Some(Touch { argument: self.argument, ..touch })
    }

    /// For a launch in a command buffer, which has an order of its own.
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
        let items = size.global[..size.dimensions].iter().fold(1usize, |items, &side| items.saturating_mul(side));
        let given = arguments.iter().enumerate().filter_map(|(index, argument)| match argument {
            Argument::Object(token) => Some((Some(index), token, 0)),
            Argument::Shared { block, offset } => Some((Some(index), block, offset)),
            _ => None,
        });
        let listed = arguments.indirect.borrow();
        let all = given.chain(listed.iter().map(|&(_, block)| (None, block, 0)));
        Ok(Self {
            origin: Origin { function, kernel: Some(kernel.signature.clone()), stack: Stack::here(java)? },
            pointers: all
                .filter_map(|(argument, token, offset)| Pointer::new(kernel, argument, token, offset, items))
                .collect(),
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
        let pointer = self
            .pointers_into(owner)
            .min_by_key(|pointer| (stray.is_write && !pointer.may_write, pointer.distance_to(stray.position)))?;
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
            let mut open =
                maps.iter().filter(|map| map.writes && map.ranges.iter().any(|range| range::overlap(range, &reach)));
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
