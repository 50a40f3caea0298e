//! JSON that is well formed but unsafe to pass on.

use serde_json::{Map, Number, Value};

use crate::python_str::is_integer;

/// How many lists and objects an argument may nest. NorFab drops a job at about 250.
pub const MAX_ARGUMENT_NESTING: usize = 64;

/// Why a call's arguments cannot be passed on. Each case names the argument, never its value.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ShapeError {
    /// Lists and objects nest past [`MAX_ARGUMENT_NESTING`].
    #[error("argument {0:?} nests more than {MAX_ARGUMENT_NESTING} levels deep; flatten it")]
    TooDeep(String),
    /// A number such as `1e999`, which stops a NorFab worker for good.
    #[error("argument {0:?} holds a number too large for a 64-bit float; send it as a string")]
    NotFinite(String),
    /// An integer that a NorFab worker would round to a float.
    #[error("argument {0:?} holds an integer that does not fit in 64 bits; send it as a string")]
    IntegerTooLarge(String),
}

/// Refuses arguments that would stop a NorFab worker, or that it would read as something else.
pub fn check_arguments_shape(arguments: &Map<String, Value>) -> Result<(), ShapeError> {
    check_nesting(arguments)?;
    check_numbers(arguments)
}

/// Refuses arguments that nest past [`MAX_ARGUMENT_NESTING`].
pub fn check_nesting(arguments: &Map<String, Value>) -> Result<(), ShapeError> {
    match arguments
        .iter()
        .find(|(_, value)| nests_past(value, MAX_ARGUMENT_NESTING))
    {
        Some((name, _)) => Err(ShapeError::TooDeep(name.clone())),
        None => Ok(()),
    }
}

/// Refuses numbers that are neither 64-bit integers nor finite floats.
pub fn check_numbers(arguments: &Map<String, Value>) -> Result<(), ShapeError> {
    arguments
        .iter()
        .try_for_each(|(name, value)| check_numbers_in(value, name))
}

/// Whether a value has more than this many levels of arrays and objects.
pub fn nests_past(value: &Value, levels: usize) -> bool {
    let too_deep = |item| nests_past(item, levels - 1);
    match value {
        Value::Array(items) => levels == 0 || items.iter().any(too_deep),
        Value::Object(entries) => levels == 0 || entries.values().any(too_deep),
        _ => false,
    }
}

fn check_numbers_in(value: &Value, argument: &str) -> Result<(), ShapeError> {
    let check = |item| check_numbers_in(item, argument);
    match value {
        Value::Number(number) => check_number(number, argument),
        Value::Array(items) => items.iter().try_for_each(check),
        Value::Object(entries) => entries.values().try_for_each(check),
        _ => Ok(()),
    }
}

fn check_number(number: &Number, argument: &str) -> Result<(), ShapeError> {
    if number.is_i64() || number.is_u64() {
        Ok(())
    } else if is_integer(&number.to_string()) {
        Err(ShapeError::IntegerTooLarge(argument.to_owned()))
    } else if number.as_f64().is_some_and(f64::is_finite) {
        Ok(())
    } else {
        Err(ShapeError::NotFinite(argument.to_owned()))
    }
}
