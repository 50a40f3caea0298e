//! Reduces a Python failure to its cause.

use std::borrow::Cow;

/// The last line of a Python traceback. Other text is returned as it is.
pub fn one_line_cause(text: &str) -> Cow<'_, str> {
    match text.split_once("Traceback (most recent call last):") {
        Some((_, frames)) => frames.trim_end().lines().last().unwrap_or_default().into(),
        None => text.into(),
    }
}
