//! What can be wrong with an inventory.

use std::path::{Path, PathBuf};

/// A fault in an inventory file. No message quotes a value, since any value may be a secret.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say what each field is")]
pub enum Error {
    #[error("cannot read {file:?}: {cause}")]
    Read {
        file: PathBuf,
        cause: std::io::Error,
    },
    #[error("{file:?}: {problem}")]
    File { file: PathBuf, problem: String },
    #[error("{file:?}, line {line}: {problem}")]
    Line {
        file: PathBuf,
        line: usize,
        problem: String,
    },
    #[error("{file:?}, key {key:?}: {problem}")]
    Key {
        file: PathBuf,
        key: String,
        problem: String,
    },
}

impl Error {
    /// A fault of the file as a whole.
    pub fn in_file(file: &Path, problem: impl Into<String>) -> Self {
        let (file, problem) = (file.to_owned(), problem.into());
        Self::File { file, problem }
    }

    /// A fault in the value of a key, given as a dotted path.
    pub fn at_key(file: &Path, key: impl Into<String>, problem: impl Into<String>) -> Self {
        let (file, key, problem) = (file.to_owned(), key.into(), problem.into());
        Self::Key { file, key, problem }
    }

    pub(crate) fn at_line(file: &Path, line: usize, problem: impl Into<String>) -> Self {
        let (file, problem) = (file.to_owned(), problem.into());
        Self::Line {
            file,
            line,
            problem,
        }
    }
}
