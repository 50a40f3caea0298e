//! `mcpguard pins`

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use host_wrapper::lock::Lock;

use super::review;
use super::servers::Servers;
use crate::failure::{FINDING, Failure, Outcome};
use crate::state;

#[derive(clap::Subcommand)]
pub(crate) enum Action {
    /// Write the decisions about these servers, or about all, to a lock file
    Export {
        lock_file: PathBuf,
        #[command(flatten)]
        servers: Servers,
    },
    /// Make the decisions in a lock file your own
    Import { lock_file: PathBuf },
    /// Fail if the servers differ from a lock file
    Check {
        lock_file: PathBuf,
        #[command(flatten)]
        servers: Servers,
    },
}

pub(crate) fn run(action: &Action) -> Outcome {
    let mut out = anstream::stdout().lock();
    match action {
        Action::Export { lock_file, servers } => {
            let lock = Lock::of(&state::store()?, &servers.settings()?.servers)?;
            if lock.count() == 0 {
                return Err(Failure::Usage(
                    "there are no decisions to export; run `mcpguard review` first".to_owned(),
                ));
            }
            let unwritable =
                |error| Failure::Usage(format!("cannot write {}: {error}", lock_file.display()));
            std::fs::write(lock_file, lock.to_string()).map_err(unwritable)?;
            writeln!(out, "Exported {} decisions.", lock.count())?;
        }
        Action::Import { lock_file } => {
            let lock = read(lock_file)?;
            lock.import(&state::store()?)?;
            writeln!(out, "Imported {} decisions.", lock.count())?;
        }
        Action::Check { lock_file, servers } => return check(&mut out, &read(lock_file)?, servers),
    }
    Ok(ExitCode::SUCCESS)
}

fn check(out: &mut impl Write, lock: &Lock, servers: &Servers) -> Outcome {
    let (surveys, all_reached) = review::survey(&servers.required()?)?;
    let mut is_unchanged = true;
    for drift in surveys.iter().map(|survey| lock.drift(survey)) {
        is_unchanged &= drift.offered.is_empty() && drift.missing.is_empty();
        for candidate in &drift.offered {
            review::show(out, candidate)?;
        }
        for record in &drift.missing {
            writeln!(out, "\nGone: {}", review::title(record))?;
        }
    }
    if !is_unchanged {
        writeln!(
            out,
            "\nThe servers do not match the lock file. Review them, and export it again."
        )?;
        return Ok(ExitCode::from(FINDING));
    }
    if !all_reached {
        writeln!(out, "Not every server could be checked.")?;
        return Ok(ExitCode::from(FINDING));
    }
    writeln!(out, "The servers match the lock file.")?;
    Ok(ExitCode::SUCCESS)
}

fn read(path: &Path) -> Result<Lock, Failure> {
    let name = path.display().to_string();
    let text = std::fs::read_to_string(path).map_err(|source| Failure::Read {
        name: name.clone(),
        source,
    })?;
    Lock::parse(&text).map_err(|error| Failure::Usage(format!("{name}: {error}")))
}
