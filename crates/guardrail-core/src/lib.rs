//! Pure decisions about MCP tool calls and their results: no I/O, no runtime.
//!
//! - [`Policy`] decides whether a task may be published and called.
//! - [`CallRules`] decide whether one call's arguments are acceptable.
//! - [`ResultRules`] limit, rewrite or withhold what comes back.
//!
//! Rules have the form and meaning that NorFab gives them, so [`Pattern`] and [`Glob`] follow
//! Python's `re` and `fnmatch`. Rules are validated when they are built, and a check that cannot
//! run refuses.
//!
//! ```
//! use guardrail_core::CallRules;
//! use serde_json::{from_value, json};
//!
//! let rules = CallRules::new(from_value(json!([{
//!     "field": "commands",
//!     "type": "regex",
//!     "match": r"(?im)^\s*reload\b",
//!     "message": "Reloads need a change window.",
//! }]))?)?;
//!
//! assert!(rules.check(&from_value(json!({"commands": "show version"}))?).is_ok());
//!
//! let arguments = from_value(json!({"commands": ["show clock", " Reload in 5"]}))?;
//! let rejection = rules.check(&arguments).unwrap_err();
//! assert_eq!(rejection.message(), "Reloads need a change window.");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod definition;
pub mod redaction;
pub mod screen;

mod bytes;
mod call;
mod glob;
mod pattern;
mod policy;
mod python_str;
mod result;
mod rule;
mod scoped;
mod shape;
mod unicode;

pub use call::{CallRules, Guardrail, MatchType, Rejection};
pub use glob::Glob;
pub use pattern::{MatchError, Pattern, PatternError, Replacement};
pub use policy::{Action, Policy, PolicyRule};
pub use python_str::python_str;
pub use result::{
    Applied, ApplyError, ResultField, ResultGuardrail, ResultRules, json_size, norfab_fields,
};
pub use rule::{Checks, RuleError};
pub use scoped::{ScopedGuardrail, ScopedResultGuardrail};
pub use shape::{
    MAX_ARGUMENT_NESTING, ShapeError, check_arguments_shape, check_nesting, check_numbers,
    nests_past,
};
