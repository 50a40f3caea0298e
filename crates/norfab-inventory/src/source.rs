//! A file's text, on its way to becoming a value.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::{Environment, Error, Scalars, jinja, yaml};

/// The size of a file, and of what its Jinja makes. 10,000 hosts take about 2 MiB.
pub(crate) const MAX_BYTES: usize = 64 << 20;

/// The text of a file, for a reader that needs the steps of [`read_file`](crate::read_file) apart.
pub struct Source {
    path: PathBuf,
    text: String,
    /// Whether Jinja has added or removed lines.
    lines_moved: bool,
}

impl Source {
    /// Reads a UTF-8 file, dropping a byte order mark and making every line end in `\n`.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let bytes = read_bounded(path).map_err(|cause| Error::Read {
            file: path.to_owned(),
            cause,
        })?;
        if bytes.len() > MAX_BYTES {
            return Err(Error::in_file(path, too_large()));
        }
        let text = str::from_utf8(&bytes).map_err(|error| {
            let line = bytes[..error.valid_up_to()].split(|&b| b == b'\n').count();
            Error::at_line(path, line, "this is not UTF-8; save the file as UTF-8")
        })?;
        // A YAML scanner takes NUL for the end of the file, and would drop what follows.
        if let Some(line) = text.lines().position(|line| line.contains('\0')) {
            return Err(Error::at_line(
                path,
                line + 1,
                "a NUL byte; save the file as UTF-8",
            ));
        }
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        Ok(Self {
            path: path.to_owned(),
            text: text.replace("\r\n", "\n").replace('\r', "\n"),
            lines_moved: false,
        })
    }

    /// Like [`read`](Self::read), but a file that does not exist is `None`.
    pub fn read_if_present(path: &Path) -> Result<Option<Self>, Error> {
        match Self::read(path) {
            Err(Error::Read { cause, .. }) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
            other => other.map(Some),
        }
    }

    /// The text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Renders the text as a Jinja template whose one variable is `env`.
    pub fn render(self, environment: &Environment) -> Result<Self, Error> {
        let text = jinja::render(&self.path, &self.text, environment)?;
        let lines = |text: &str| text.trim_end().lines().count();
        let lines_moved = lines(&text) != lines(&self.text);
        Ok(Self {
            text,
            lines_moved,
            ..self
        })
    }

    /// Parses the text as one YAML document, with anchors and merge keys.
    pub fn parse(&self, scalars: Scalars) -> Result<Value, Error> {
        yaml::parse(&self.text, scalars).map_err(|yaml::Fault { line, mut problem }| {
            if self.lines_moved {
                problem.push_str(" (lines are counted after Jinja has run)");
            }
            Error::at_line(&self.path, line, problem)
        })
    }
}

pub(crate) fn too_large() -> String {
    format!("larger than the limit of {} MiB", MAX_BYTES >> 20)
}

fn read_bounded(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?
        .take(MAX_BYTES as u64 + 1)
        .read_to_end(&mut bytes)?;
    Ok(bytes)
}
