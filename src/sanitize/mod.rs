//! The checks of `-Dochre.check`, which find a kernel's own mistakes. `docs/checking.md` explains them.
//!
//! Each command is waited for and examined before its call returns, unless the program may be holding it up.

mod allocation;
mod area;
mod changes;
mod contents;
mod finding;
mod footprint;
mod launch;
mod ledger;
mod memory;
mod mode;
mod order;
mod pieces;
mod plan;
mod region;
mod side;
mod simulated;
mod stepping;
mod strays;
mod vigil;
mod waits;
mod watch;
mod watched;

pub use allocation::{housing, new_memory, new_shared, pad, pad_block, renew};
pub use launch::record_launch;
pub use ledger::{new_context, new_queue, own_queue};
pub use mode::{configure, is_on};
pub use plan::{Plan, undo_map};
pub use region::Region;
pub use waits::{gate_opens, hidden_wait, own_findings, saw_event, waited_for_events, waited_for_queue};
pub use watch::{Subject, Watch};
