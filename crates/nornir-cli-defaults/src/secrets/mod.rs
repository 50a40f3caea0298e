//! Finds secrets by their form, and removes them.

mod traceback;

use std::borrow::Cow;

use guardrail_core::redaction::{self, Found, credentials::Credentials};
use serde_json::Value;

pub use traceback::one_line_cause;

/// Puts the marker in place of each secret in a text.
pub fn redact(text: &str) -> Cow<'_, str> {
    redaction::splice(text, redaction::credentials::find(text))
}

/// Puts the marker in place of each secret in a value's strings, numbers and keys.
pub fn redact_value(value: &mut Value) {
    find(value).remove(value);
}

/// Notes a value's secrets, to be removed after declared rules have rewritten it.
pub fn find(value: &Value) -> Found {
    Found::in_value(value, &Credentials)
}
