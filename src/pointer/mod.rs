//! A `Pointer` from Java, and the checked ranges of memory that it stands for.

mod flat;
mod span;

pub use flat::Host;
pub use span::Span;
