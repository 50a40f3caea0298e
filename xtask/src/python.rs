//! Runs the Python in xtask/python.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};

pub(crate) type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

pub(crate) fn workspace() -> &'static Path {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    xtask.parent().unwrap_or(xtask)
}

pub(crate) fn sources() -> PathBuf {
    workspace().join("xtask/python")
}

/// The machine's own Python, which needs only its standard library.
pub(crate) fn system() -> Command {
    interpreter(std::env::var_os("PYTHON").unwrap_or_else(|| "python3".into()))
}

/// One of the cached environments that `lab.venvs` describes.
pub(crate) struct Venv {
    python: PathBuf,
}

impl Venv {
    pub(crate) fn ensure(name: &str) -> Outcome<Self> {
        let mut command = system();
        let program = format!("from lab import venvs; print(venvs.{name}())");
        command.args(["-c", &program]).stderr(Stdio::inherit());
        let output = command
            .output()
            .map_err(|error| not_started(&command, &error))?;
        succeeded(&command, output.status)?;
        let python = String::from_utf8(output.stdout)?.trim_end().into();
        Ok(Self { python })
    }

    pub(crate) fn python(&self) -> Command {
        interpreter(&self.python)
    }
}

pub(crate) fn run(command: &mut Command) -> Outcome {
    let status = command
        .status()
        .map_err(|error| not_started(command, &error))?;
    succeeded(command, status)
}

fn interpreter(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.env("PYTHONPATH", sources());
    command
}

fn not_started(command: &Command, error: &std::io::Error) -> String {
    let program = command.get_program();
    format!("cannot run {program:?} ({error}); install Python 3.11 or 3.12, or set PYTHON")
}

fn succeeded(command: &Command, status: ExitStatus) -> Outcome {
    if status.success() {
        return Ok(());
    }
    let words: Vec<_> = command.get_args().map(OsStr::to_string_lossy).collect();
    Err(format!("`python {}` failed ({status})", words.join(" ")).into())
}
