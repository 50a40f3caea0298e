//! A file argument, or standard input.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::failure::Failure;

pub(crate) struct Input {
    name: String,
    pub(crate) reader: Box<dyn Read>,
}

impl Input {
    /// Opens a file, or standard input for none or `-`.
    pub(crate) fn open(path: Option<&Path>) -> Result<Self, Failure> {
        let Some(path) = path.filter(|path| *path != "-") else {
            return Ok(Self {
                name: "standard input".to_owned(),
                reader: Box::new(io::stdin().lock()),
            });
        };
        let name = path.display().to_string();
        match File::open(path) {
            Ok(file) => Ok(Self {
                name,
                reader: Box::new(file),
            }),
            Err(source) => Err(Failure::Read { name, source }),
        }
    }

    /// All of it, which must be UTF-8.
    pub(crate) fn text(self) -> Result<String, Failure> {
        io::read_to_string(self.reader).map_err(|source| Failure::Read {
            name: self.name,
            source,
        })
    }
}
