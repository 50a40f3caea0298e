//! Development tasks, run as `cargo xtask TASK`.

mod bench;
mod binary;
mod python;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::Parser;

use crate::python::{Outcome, Venv};

/// Development tasks. They need Linux, and Python 3.11 or 3.12 as `python3` or in `$PYTHON`.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Start a real NorFab with simulated devices, disturb it, or end it
    #[command(disable_help_flag = true)]
    Lab {
        #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
        arguments: Vec<OsString>,
    },
    /// Test the binary against a real NorFab and the official MCP clients
    #[command(disable_help_flag = true)]
    E2e {
        /// For pytest, which runs in xtask/python/e2e
        #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
        arguments: Vec<OsString>,
    },
    /// Regenerate fixtures/ with the verdicts of NorFab's own functions
    Fixtures,
    /// Measure the release build beside its peers, and print a Markdown table
    Bench(bench::Arguments),
    /// Check xtask/python with ruff and mypy
    LintPython,
}

fn main() -> ExitCode {
    let outcome = match Task::parse() {
        Task::Lab { arguments } => {
            python::run(python::system().args(["-m", "lab"]).args(arguments))
        }
        Task::E2e { arguments } => e2e(&arguments),
        Task::Fixtures => fixtures(),
        Task::Bench(arguments) => bench::run(&arguments),
        Task::LintPython => lint_python(),
    };
    if let Err(error) = outcome {
        eprintln!("xtask: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn e2e(arguments: &[OsString]) -> Outcome {
    let binary = binary::build()?;
    python::run(
        Venv::ensure("e2e")?
            .python()
            .current_dir(python::sources().join("e2e"))
            .env("MCPGUARD_BINARY", binary)
            .args(["-m", "pytest"])
            .args(arguments),
    )
}

fn fixtures() -> Outcome {
    let (scripts, output) = (
        python::sources().join("fixtures"),
        python::workspace().join("fixtures"),
    );
    let mut paths = Vec::new();
    for entry in scripts
        .read_dir()
        .map_err(|error| format!("{}: {error}", scripts.display()))?
    {
        paths.push(entry?.path());
    }
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "py"));
    paths.sort();

    let venv = Venv::ensure("norfab")?;
    std::fs::create_dir_all(&output)?;
    (paths.iter()).try_for_each(|script| python::run(venv.python().arg(script).arg(&output)))
}

fn lint_python() -> Outcome {
    let venv = Venv::ensure("linters")?;
    let checks: [&[&str]; 3] = [
        &["ruff", "check"],
        &["ruff", "format", "--check"],
        &["mypy"],
    ];
    // All of them run, so that one pass shows every finding.
    let outcomes = checks.map(|check| {
        python::run(
            venv.python()
                .current_dir(python::sources())
                .arg("-m")
                .args(check)
                .arg("."),
        )
    });
    outcomes.into_iter().collect()
}
