//! Sets the arguments in a launch's packet: those that have changed, and all or none.

use super::set::HANDLE_SIZE;
use super::{Value, set_argument};
use crate::error::Result;
use crate::handle::{self, Argument, Arguments, Kernel, Ref, Token};
use crate::protocol::{Tag, packet_bits::TAG_WIDTH};
use smallvec::SmallVec;

#[derive(Clone, Copy)]
struct Given<'p> {
    value: Value<'p>,
    size: usize,
    is_new_object: bool,
}

/// Takes one argument off `words`. `None` keeps the argument as it is.
#[inline]
fn next_argument<'p>(words: &mut &'p [u64]) -> Option<Given<'p>> {
    let mut take = |count| words.split_off(..count).expect("a packet has all its arguments");
    let header = take(1)[0];
    let (tag, size) = (Tag::from_java((header % (1 << TAG_WIDTH)) as i64), (header >> TAG_WIDTH) as usize);
    let value = match tag {
        Tag::Keep => return None,
        Tag::Value => Value::Words(take(size.div_ceil(8))),
        Tag::Handle | Tag::HandleOfNewObject => Value::Handle(take(1)[0] as Token),
        Tag::Local => Value::Null,
    };
    Some(Given { value, size, is_new_object: tag == Tag::HandleOfNewObject })
}

#[inline]
fn is_set_already(present: Argument, given: Given) -> bool {
    match (present, given.value) {
        (Argument::Other | Argument::Lost, _) => false,
        (Argument::Object(now) | Argument::Kept(now), Value::Handle(token)) => now == token && handle::is_alive(token),
        _ => present == given.value.as_argument(given.size),
    }
}

/// Sets the `count` arguments in `words`. If one is refused, the others are put back. Otherwise `on_bound` is told each
/// index that now holds another object.
#[inline]
pub fn set_packed(
    kernel: &Ref<Kernel>,
    arguments: &Arguments,
    count: i32,
    mut words: &[u64],
    on_bound: impl FnMut(i32),
) -> Result<()> {
    let mut replaced = SmallVec::<[(i32, Argument); 8]>::new();
    let mut set = |index: i32, given: Given| {
        let earlier = arguments.get(index as usize);
        set_argument(kernel, arguments, index, given.size, given.value).inspect_err(|_| {
            replaced.drain(..).for_each(|(index, earlier)| put_back(kernel, arguments, index, earlier));
        })?;
        replaced.push((index, earlier));
        Result::Ok(())
    };
    let mut bound = SmallVec::<[i32; 8]>::new();
    // What could not be put back is replaced last.
    let mut last = SmallVec::<[(i32, Given); 4]>::new();
    for index in 0..count {
        let Some(given) = next_argument(&mut words) else { continue };
        let present = arguments.get(kernel.parameter(index)?.0);
        let changes = !is_set_already(present, given);
        match present {
            Argument::Unset | Argument::Other => last.push((index, given)),
            _ if changes => set(index, given)?,
            _ => {}
        }
        if given.is_new_object || changes && matches!(given.value, Value::Handle(_)) {
            bound.push(index);
        }
    }
    for (index, given) in last {
        set(index, given)?;
    }
    bound.into_iter().for_each(on_bound);
    Ok(())
}

/// Where the earlier value was not remembered, launches are refused until the argument is set again.
#[cold]
fn put_back(kernel: &Ref<Kernel>, arguments: &Arguments, index: i32, earlier: Argument) {
    let set = |size, value| set_argument(kernel, arguments, index, size, value).is_ok();
    let is_back = match &earlier {
        Argument::Small { size, words } => {
            let size = usize::from(*size);
            set(size, Value::Words(&words[..size.div_ceil(8)]))
        }
        Argument::Local(size) => set(*size, Value::Null),
        Argument::Object(token) | Argument::Kept(token) => set(HANDLE_SIZE, Value::Handle(*token)),
        Argument::Null => set(HANDLE_SIZE, Value::Null),
        Argument::Unset | Argument::Lost | Argument::Other | Argument::Shared { .. } => false,
    };
    if !is_back {
        arguments.set(index as usize, Argument::Lost);
    }
}
