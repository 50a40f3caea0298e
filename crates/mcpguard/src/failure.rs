//! Why a command could not do its work.

use std::io;
use std::process::ExitCode;

/// The exit status of a refusal or a finding.
pub(crate) const FINDING: u8 = 1;
/// The exit status of bad usage or configuration.
const BAD_USAGE: u8 = 2;

pub(crate) type Outcome = Result<ExitCode, Failure>;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    #[error("{0}")]
    Usage(String),
    #[error("{origin}: {source}")]
    Settings {
        origin: String,
        source: mcp_gate::settings::SettingsError,
    },
    #[error("cannot read {name}: {source}")]
    Read { name: String, source: io::Error },
    #[error(transparent)]
    Inventory(#[from] norfab_inventory::Error),
    #[error(transparent)]
    Link(#[from] norfab_link::LinkError),
    #[error(transparent)]
    Edge(#[from] mcp_gate::EdgeError),
    #[error(transparent)]
    Store(#[from] gate_store::StoreError),
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl Failure {
    pub(crate) fn report(self) -> ExitCode {
        // A reader such as `head` has seen enough.
        if !matches!(&self, Self::Io(error) if error.kind() == io::ErrorKind::BrokenPipe) {
            eprintln!("error: {self}");
        }
        ExitCode::from(BAD_USAGE)
    }
}
