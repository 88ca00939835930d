//! Live OpenCL objects: one state for each, found by the token in a Java handle.

mod adopt;
mod event;
mod keep;
mod kernel;
mod list;
mod mapping;
mod memory;
mod note;
mod object;
mod pending;
mod reference;
mod signature;
mod slot;
mod states;
mod sub_buffers;
mod sync;
mod table;
mod types;

pub use crate::protocol::Kind;
pub use crate::protocol::word::{DEAD, MARK};
pub use adopt::{Adopt, adopt};
pub use event::{Event, after_event_query};
pub use keep::{Keep, Keeps};
pub use kernel::{Argument, Arguments, Kernel};
pub use list::{List, Lists};
pub use mapping::{Mapped, Mappings, Regions, UnfinishedMap, UnfinishedMaps, UnfinishedUnmaps, View};
pub use memory::{Flavor, Image, Mem, Shape, Shared, UnifiedFree};
pub use note::Note;
pub use object::{Object, State};
pub use pending::{Pending, PendingList, Reach};
pub use reference::{Held, Parent, Ref, explain_missing, release, resolve_kind, retain};
pub use signature::{Class, Declaration, Parameter, Signature};
pub use states::{CommandBuffer, Context, Device, Platform, Program, Queue, Sampler, Semaphore, Track};
pub use sub_buffers::SubBuffers;
pub use table::{Alone, Pinned, Token, glance, is_alive, live, slot_count, token_at};
pub use types::{Types, mentions_includes};
