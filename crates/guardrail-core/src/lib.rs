//! Pure decisions about MCP tool calls and their results.

mod glob;
mod pattern;
mod policy;
pub mod redaction;
mod unicode;

pub use glob::Glob;
pub use pattern::{MatchError, Pattern, PatternError, Replacement};
pub use policy::{Action, Policy, PolicyRule};
