//! What an unquoted YAML scalar means.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Number, Value};

/// How unquoted scalars are read. Either way `null`, `~` and nothing are null.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalars {
    /// As PyYAML does: `yes` is true, `010` is 8, `1:30` is 90 and `1e3` is text. Dates stay text.
    Yaml11,
    /// As text, so that a password such as `0123` or `1.50` stays as it was written.
    AsWritten,
}

static INTEGER: LazyLock<Regex> = LazyLock::new(|| {
    let forms = "0b[01_]+ | 0x[0-9a-fA-F_]+ | 0[0-7_]* | [1-9][0-9_]* (:[0-5]?[0-9])*";
    whole(&format!("[-+]? ({forms})"))
});
static FLOAT: LazyLock<Regex> = LazyLock::new(|| {
    whole(
        r"( [-+]? [0-9][0-9_]* \. [0-9_]* | \. [0-9][0-9_]* ) ([eE][-+][0-9]+)?
        | [-+]? [0-9][0-9_]* (:[0-5]?[0-9])+ \. [0-9_]*
        | [-+]? \. (inf|Inf|INF) | \. (nan|NaN|NAN)",
    )
});

fn whole(pattern: &str) -> Regex {
    Regex::new(&format!(r"(?x)\A({pattern})\z")).expect("the pattern is valid")
}

const OUT_OF_RANGE: &str = "this number is out of range; if it is text, put it in quotes";

impl Scalars {
    pub(crate) fn resolve(self, text: &str) -> Result<Value, &'static str> {
        let numeric = text.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c));
        match text {
            "" | "~" | "null" | "Null" | "NULL" => Ok(Value::Null),
            _ if self == Self::AsWritten => Ok(text.into()),
            "yes" | "Yes" | "YES" | "true" | "True" | "TRUE" | "on" | "On" | "ON" => {
                Ok(true.into())
            }
            "no" | "No" | "NO" | "false" | "False" | "FALSE" | "off" | "Off" | "OFF" => {
                Ok(false.into())
            }
            _ if numeric && INTEGER.is_match(text) => number(integer(text)),
            _ if numeric && FLOAT.is_match(text) => number(float(text)),
            _ => Ok(text.into()),
        }
    }

    /// A scalar under one of YAML's own tags, such as `!!str`.
    pub(crate) fn resolve_as(self, tag: &str, text: &str) -> Result<Value, &'static str> {
        match tag {
            "null" => Ok(Value::Null),
            "str" => Ok(text.into()),
            "int" | "float" | "bool" if self == Self::AsWritten => Ok(text.into()),
            "float" => number(float(text)),
            "int" if INTEGER.is_match(text) => number(integer(text)),
            "bool" => match self.resolve(&text.to_lowercase()) {
                Ok(truth @ Value::Bool(_)) => Ok(truth),
                _ => Err("this is not a boolean"),
            },
            _ => Err("this value does not fit its tag, or the tag is not supported"),
        }
    }
}

fn number(number: Option<Number>) -> Result<Value, &'static str> {
    number.map(Value::Number).ok_or(OUT_OF_RANGE)
}

fn integer(text: &str) -> Option<Number> {
    let digits = text.replace(['_', '+', '-'], "");
    let magnitude = match digits.as_bytes() {
        [b'0', b'b', ..] => u64::from_str_radix(&digits[2..], 2).ok()?,
        [b'0', b'x', ..] => u64::from_str_radix(&digits[2..], 16).ok()?,
        [b'0', ..] => u64::from_str_radix(&digits, 8).ok()?,
        _ => digits.split(':').try_fold(0_u64, |sum, part| {
            sum.checked_mul(60)?.checked_add(part.parse().ok()?)
        })?,
    };
    if text.starts_with('-') {
        return 0_i64.checked_sub_unsigned(magnitude).map(Number::from);
    }
    Some(magnitude.into())
}

fn float(text: &str) -> Option<Number> {
    let digits = text.trim_start_matches(['+', '-']).replace('_', "");
    let mut parts = digits.split(':').map(|part| part.parse::<f64>().ok());
    let magnitude = parts.try_fold(0.0, |sum, part| Some(sum * 60.0 + part?))?;
    Number::from_f64(if text.starts_with('-') {
        -magnitude
    } else {
        magnitude
    })
}
