//! Finds secrets by their form, and removes them.
//!
//! ```
//! use guardrail_core::redaction::MARKER;
//! use nornir_cli_defaults::secrets;
//!
//! let line = secrets::redact("snmp-server community public RO 10");
//! assert_eq!(line, format!("snmp-server community {MARKER} RO 10"));
//! ```

mod bytes;
mod clues;
mod commands;
mod echo;
mod fields;
mod formats;
mod names;
mod pairs;
mod scan;
mod site;
mod snmp;
mod statements;
mod tables;
mod traceback;
mod unix;
mod words;

use std::borrow::Cow;

use guardrail_core::redaction::{self, Field, Found, Shapes, Span};
use serde_json::Value;

pub use traceback::one_line_cause;

/// Puts the marker in place of each secret in a text.
pub fn redact(text: &str) -> Cow<'_, str> {
    redaction::splice(text, scan::find(text))
}

/// Puts the marker in place of each secret in a value's strings, numbers and keys.
pub fn redact_value(value: &mut Value) {
    Found::in_value(value, &NetworkShapes).remove(value);
}

/// Notes a value's secrets, to be removed after declared rules have rewritten it.
pub fn find(value: &Value) -> Found {
    Found::in_background(value, &NetworkShapes)
}

struct NetworkShapes;

impl Shapes for NetworkShapes {
    fn in_text(&self, text: &str) -> Vec<Span> {
        scan::find(text)
    }

    fn is_secret_value(&self, field: &Field<'_>, value: &str) -> bool {
        fields::is_secret_value(field, value)
    }

    fn is_secret_key(&self, field: &Field<'_>) -> bool {
        fields::is_community_name(field)
    }
}
