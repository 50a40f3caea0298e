//! Jinja as NorFab sets it up: default syntax, no loader, no escaping, and one variable, `env`.

use std::io::{self, Write};
use std::path::Path;

use minijinja::{ErrorKind, Value, context};

use crate::source::{MAX_BYTES, too_large};
use crate::{Environment, Error};

/// Template instructions. A loop that writes out 10,000 hosts takes under a million.
const FUEL: u64 = 20_000_000;

pub(crate) fn render(path: &Path, text: &str, environment: &Environment) -> Result<String, Error> {
    let mut jinja = minijinja::Environment::new();
    jinja.set_fuel(Some(FUEL));
    jinja.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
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
