//! What is said to a model and by it: turns, made of parts.

mod media;
mod turn;

pub use media::{Media, MediaKind, MediaSource};
pub(crate) use turn::estimated_tokens;
pub use turn::{Opaque, Part, Role, ToolCall, ToolResult, Turn};
