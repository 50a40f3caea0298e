//! The text that Python gives a JSON value, which is what a guardrail's checks see.

use std::borrow::Cow;

use serde_json::{Number, Value};

use crate::unicode;

/// Python's `str()` of the value that `json.loads` would give.
///
/// ```
/// use guardrail_core::python_str;
/// use serde_json::json;
///
/// assert_eq!(python_str(&json!({"on": true, "rate": 1e16})), "{'on': True, 'rate': 1e+16}");
/// ```
pub fn python_str(value: &Value) -> Cow<'_, str> {
    if let Value::String(text) = value {
        return Cow::Borrowed(text);
    }
    let mut text = String::new();
    push_repr(value, &mut text);
    Cow::Owned(text)
}

/// Whether the number is written as an integer, of any size.
pub(crate) fn is_integer(literal: &str) -> bool {
    !literal.contains(['.', 'e', 'E'])
}

fn push_repr(value: &Value, out: &mut String) {
    let separator = |index| if index == 0 { "" } else { ", " };
    match value {
        Value::Null => out.push_str("None"),
        Value::Bool(true) => out.push_str("True"),
        Value::Bool(false) => out.push_str("False"),
        Value::Number(number) => out.push_str(&number_repr(number)),
        Value::String(text) => push_quoted(text, out),
        Value::Array(items) => {
            out.push('[');
            for (index, item) in items.iter().enumerate() {
                out.push_str(separator(index));
                push_repr(item, out);
            }
            out.push(']');
        }
        Value::Object(entries) => {
            out.push('{');
            for (index, (key, item)) in entries.iter().enumerate() {
                out.push_str(separator(index));
                push_quoted(key, out);
                out.push_str(": ");
                push_repr(item, out);
            }
            out.push('}');
        }
    }
}

fn number_repr(number: &Number) -> String {
    let literal = number.to_string();
    match literal.parse() {
        _ if literal == "-0" => "0".to_owned(),
        Ok(float) if !is_integer(&literal) => float_repr(float),
        _ => literal,
    }
}

fn float_repr(float: f64) -> String {
    // `Debug` turns to exponents where Python does, but writes them without sign or padding.
    let mut text = format!("{float:?}");
    // Between two equally short and equally near decimals it rounds up, where Python rounds to even.
    let mantissa = text.split('e').next().unwrap_or_default();
    let decimals = mantissa
        .split_once('.')
        .map_or(0, |(_, decimals)| decimals.len());
    let even = if mantissa == text {
        format!("{float:.decimals$}")
    } else {
        format!("{float:.decimals$e}")
    };
    if even.parse() == Ok(float) {
        text = even;
    }
    match text.split_once('e') {
        None => text,
        Some((mantissa, exponent)) => match exponent.strip_prefix('-') {
            Some(digits) => format!("{mantissa}e-{digits:0>2}"),
            None => format!("{mantissa}e+{exponent}"),
        },
    }
}

fn push_quoted(text: &str, out: &mut String) {
    let quote = if text.contains('\'') && !text.contains('"') {
        '"'
    } else {
        '\''
    };
    out.push(quote);
    for c in text.chars() {
        let code = u32::from(c);
        match c {
            '\n' => out.push_str(r"\n"),
            '\r' => out.push_str(r"\r"),
            '\t' => out.push_str(r"\t"),
            _ if c == quote || c == '\\' => out.extend(['\\', c]),
            ' '..='~' => out.push(c),
            _ if unicode::contains(&unicode::PRINTABLE, c) => out.push(c),
            ..='\u{ff}' => out.push_str(&format!(r"\x{code:02x}")),
            '\u{100}'..='\u{ffff}' => out.push_str(&format!(r"\u{code:04x}")),
            _ => out.push_str(&format!(r"\U{code:08x}")),
        }
    }
    out.push(quote);
}
