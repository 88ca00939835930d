//! Live OpenCL objects: one state for each, found by the token in a Java handle.

mod adopt;
mod kernel;
mod memory;
mod object;
mod reference;
mod signature;
mod slot;
mod states;
mod sync;
mod table;

pub use adopt::{Adopt, adopt};
pub use kernel::{Argument, Arguments, Kernel};
pub use memory::{Flavor, Image, Mem, Shape, Shared, UnifiedFree};
pub use object::{Kind, Object, State};
pub use reference::{Held, List, Parent, Ref, explain_missing, release, resolve_kind, retain};
pub use signature::{Class, Signature};
pub use states::{CommandBuffer, Context, Device, Event, Platform, Program, Queue, Sampler, Semaphore};
pub use table::{Alone, DEAD, MARK, Pinned, Token, glance, is_alive, live, slot_count, token_at};
