//! `mcpguard evidence`

use std::io::{self, Write};
use std::process::ExitCode;

use guardrail_core::screen::visible;

use crate::failure::{FINDING, Outcome};
use crate::state;

#[derive(clap::Subcommand)]
pub(crate) enum Action {
    /// List the quarantined texts
    List,
    /// Print one, with hidden characters made visible
    Show { id: String },
    /// Let this very text from this very tool pass from now on
    Release { id: String },
    /// Delete one, and any release of it
    Delete { id: String },
}

pub(crate) fn run(action: &Action) -> Outcome {
    let (store, mut out) = (state::store()?, io::stdout().lock());
    let evidence = store.evidence();
    let said = match action {
        Action::List => {
            for kept in evidence.list()? {
                let standing = if kept.released {
                    "released"
                } else {
                    "quarantined"
                };
                let source = format!("{}/{} for {}", kept.server, kept.tool, kept.actor);
                writeln!(
                    out,
                    "{}  {:.0}  {standing}  {}  {}",
                    kept.id,
                    kept.seen,
                    source.escape_debug(),
                    kept.reason
                )?;
            }
            return Ok(ExitCode::SUCCESS);
        }
        Action::Show { id } => evidence.text(id)?.map(|text| visible(&text).into_owned()),
        Action::Release { id } => evidence
            .release(id)?
            .then(|| "Released. Make the call again.".to_owned()),
        Action::Delete { id } => evidence.delete(id)?.then(|| "Deleted.".to_owned()),
    };
    let Some(said) = said else {
        let folder = state::folder()?;
        eprintln!(
            "There is no such evidence in {}. It has expired, or the proxy has another MCPGUARD_STATE_DIR.",
            folder.display()
        );
        return Ok(ExitCode::from(FINDING));
    };
    writeln!(out, "{said}")?;
    Ok(ExitCode::SUCCESS)
}
