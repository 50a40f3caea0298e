//! Jinja as NorFab sets it up: default syntax, no loader, no escaping, and one variable, `env`.

use std::io::{self, Write};
use std::path::Path;

use minijinja::value::Kwargs;
use minijinja::{ErrorKind, State, Value, context, filters};

use crate::source::{MAX_BYTES, too_large};
use crate::{Environment, Error};

/// Template instructions. A loop that writes out 10,000 hosts takes under a million.
const FUEL: u64 = 20_000_000;

pub(crate) fn render(path: &Path, text: &str, environment: &Environment) -> Result<String, Error> {
    let mut jinja = minijinja::Environment::new();
    jinja.set_fuel(Some(FUEL));
    jinja.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
    jinja.add_filter("default", default);
    jinja.add_filter("d", default);
    jinja.add_filter("int", int);
    let variables = context! { env => Value::from(environment.variables.clone()) };

    let mut output = Bounded(Vec::new());
    jinja
        .template_from_str(text)
        .and_then(|template| {
            template
                .render_captured_to(variables, &mut output)
                .map(drop)
        })
        .map_err(|error| match error.line() {
            Some(line) => Error::at_line(path, line, describe(&error)),
            None => Error::in_file(path, describe(&error)),
        })?;
    Ok(String::from_utf8_lossy(&output.0).into_owned())
}

/// Jinja's `default`, which unlike MiniJinja's takes its arguments by name too.
fn default(
    value: Value,
    fallback: Option<Value>,
    boolean: Option<Value>,
    named: Kwargs,
) -> Result<Value, minijinja::Error> {
    let fallback = fallback.or(named.get("default_value")?);
    let boolean = boolean
        .or(named.get("boolean")?)
        .is_some_and(|b| b.is_true());
    named.assert_all_used()?;
    let missing = value.is_undefined() || (boolean && !value.is_true());
    Ok(if missing {
        fallback.unwrap_or_else(|| "".into())
    } else {
        value
    })
}

/// Jinja's `int`, which unlike MiniJinja's allows spaces and gives 0 for what is not a number.
fn int(
    state: &State<'_, '_>,
    value: Value,
    fallback: Option<Value>,
    base: Option<u32>,
    named: Kwargs,
) -> Result<Value, minijinja::Error> {
    let trimmed = value.as_str().map(|text| Value::from(text.trim()));
    let fallback = fallback.or(named.get("default")?).unwrap_or(0.into());
    filters::int(
        state,
        &trimmed.unwrap_or(value),
        Some(fallback),
        base,
        named,
    )
}

fn describe(error: &minijinja::Error) -> String {
    match (error.kind(), error.detail()) {
        (ErrorKind::WriteFailure, _) => format!("Jinja's output is {}", too_large()),
        (ErrorKind::OutOfFuel, _) => format!("Jinja takes more than {FUEL} steps"),
        // Only these details are about the template. The others can quote a variable's value.
        (
            kind @ (ErrorKind::SyntaxError
            | ErrorKind::UnknownFilter
            | ErrorKind::UnknownTest
            | ErrorKind::UnknownMethod),
            Some(detail),
        ) => format!("Jinja: {kind}: {detail}"),
        (kind, _) => format!("Jinja: {kind}"),
    }
}

struct Bounded(Vec<u8>);

impl Write for Bounded {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() + bytes.len() > MAX_BYTES {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
