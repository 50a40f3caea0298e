//! Removes secrets from text and JSON, and leaves the rest as it was.
//!
//! [`Shapes`] says what a secret looks like, and [`credentials`] knows the formats that are
//! secret anywhere. [`Found`] remembers the secrets of a value while other rules rewrite it.
//!
//! ```
//! use guardrail_core::redaction::{Found, MARKER, credentials::Credentials};
//!
//! let mut result = serde_json::json!({"dsn": "postgres://app:hunter2@db/main"});
//! Found::in_value(&result, &Credentials).remove(&mut result);
//! assert_eq!(result["dsn"], format!("postgres://app:{MARKER}@db/main"));
//! ```

pub mod credentials;
mod found;
mod private_keys;
mod survivors;

use std::borrow::Cow;
use std::ops::Range;

use serde_json::{Map, Value};

mod edit;

pub use edit::edit_strings;
pub use found::{Field, Found, Shapes};

/// Stands where a secret stood. It needs no quoting in JSON, YAML, XML, a URL or a shell.
pub const MARKER: &str = "REDACTED_BY_MCPGUARD";

/// The bytes of one secret in a text. Both ends lie on character boundaries.
pub type Span = Range<usize>;

/// Whether any string or key holds the marker, in any case.
///
/// A call with such arguments would write redacted text back over a real secret.
pub fn contains_marker(arguments: &Map<String, Value>) -> bool {
    arguments
        .iter()
        .any(|(key, value)| text_has_marker(key) || value_has_marker(value))
}

fn value_has_marker(value: &Value) -> bool {
    match value {
        Value::String(text) => text_has_marker(text),
        Value::Array(items) => items.iter().any(value_has_marker),
        Value::Object(fields) => contains_marker(fields),
        _ => false,
    }
}

fn text_has_marker(text: &str) -> bool {
    const UNDERSCORE: usize = "REDACTED".len();
    memchr::memchr_iter(b'_', text.as_bytes())
        .filter_map(|at| at.checked_sub(UNDERSCORE))
        .filter_map(|start| text.get(start..start + MARKER.len()))
        .any(|word| word.eq_ignore_ascii_case(MARKER))
}

/// Puts the marker in place of each span. Spans may overlap and come in any order.
pub fn splice(text: &str, spans: Vec<Span>) -> Cow<'_, str> {
    let spans = tidy(text, spans);
    if spans.is_empty() {
        return Cow::Borrowed(text);
    }
    Cow::Owned(splice_tidy(text, &spans, String::new()))
}

/// Sorts and joins spans, and drops those that hold nothing or only the marker.
fn tidy(text: &str, mut spans: Vec<Span>) -> Vec<Span> {
    spans.retain_mut(|span| {
        *span = text.floor_char_boundary(span.start)..text.ceil_char_boundary(span.end);
        span.start < span.end && text[span.clone()] != *MARKER
    });
    // The stable sort merges the sorted runs that finders produce in linear time.
    spans.sort_by_key(|span| span.start);
    spans.dedup_by(|next, kept| {
        let touches = next.start <= kept.end;
        if touches {
            kept.end = kept.end.max(next.end);
        }
        touches
    });
    spans
}

/// Writes into `spliced`, whose memory is worth reusing when the text is large.
fn splice_tidy(text: &str, spans: &[Span], mut spliced: String) -> String {
    let removed: usize = spans.iter().map(Span::len).sum();
    spliced.clear();
    spliced.reserve_exact(text.len() - removed + spans.len() * MARKER.len());
    let mut copied = 0;
    for span in spans {
        spliced.push_str(&text[copied..span.start]);
        spliced.push_str(MARKER);
        copied = span.end;
    }
    spliced.push_str(&text[copied..]);
    spliced
}
