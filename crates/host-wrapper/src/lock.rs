//! The lock file: a team's decisions about definitions, in a form to commit.

use gate_store::{DefinitionRecord, Standing, Store, StoreError};
use guardrail_core::definition::{Definition, Digest, Kind};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Server;
use crate::review::{self, Candidate, Survey};
use crate::sighting::Sighting;

const VERSION: u32 = 1;

/// Decisions, each with the definition that it is about, so that a diff of the file can be reviewed.
#[derive(Debug)]
pub struct Lock(Vec<(DefinitionRecord, Standing)>);

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    version: u32,
    pins: Vec<Pin>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Pin {
    server: String,
    identity: String,
    kind: Kind,
    accepted: bool,
    digest: Digest,
    definition: Value,
}

/// Why a lock file cannot be used.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each message explains its variant")]
pub enum LockError {
    #[error("it is not a lock file ({}); write one with `mcpguard pins export`", .0.to_string().escape_debug())]
    Syntax(#[from] serde_json::Error),
    #[error("it has version {0}, which a newer mcpguard wrote; upgrade this one")]
    TooNew(u32),
    #[error(
        "the digest of pins[{0}] is not that of its definition, so one was edited; export the file again"
    )]
    Edited(usize),
}

/// How a server differs from a [`Lock`].
#[derive(Debug)]
pub struct Drift {
    /// What it offers that the lock does not have.
    pub offered: Vec<Candidate>,
    /// What the lock accepts that it no longer offers in any version.
    pub missing: Vec<DefinitionRecord>,
}

impl Lock {
    /// The decisions in a store about these servers, or about all if none is given.
    pub fn of(store: &Store, servers: &[Server]) -> Result<Self, StoreError> {
        let is_meant = |record: &DefinitionRecord| {
            servers.is_empty()
                || servers
                    .iter()
                    .any(|server| server.identity == record.identity)
        };
        let mut decisions = Vec::new();
        for standing in [Standing::Accepted, Standing::Rejected] {
            let records = store
                .definitions()
                .list(standing)?
                .into_iter()
                .filter(is_meant);
            decisions.extend(records.map(|record| (record, standing)));
        }
        Ok(Self(decisions))
    }

    /// Reads a lock file, and checks each digest against the definition that a reviewer saw beside it.
    pub fn parse(text: &str) -> Result<Self, LockError> {
        let file: File = serde_json::from_str(text.trim_start_matches('\u{feff}'))?;
        if file.version > VERSION {
            return Err(LockError::TooNew(file.version));
        }
        let decisions = file.pins.into_iter().enumerate().map(|(index, pin)| {
            let sighting = Sighting::new(&pin.identity, pin.kind, pin.definition);
            let standing = if pin.accepted {
                Standing::Accepted
            } else {
                Standing::Rejected
            };
            let record = sighting.record(&pin.identity, &pin.server, "a lock file");
            (sighting.digest == pin.digest)
                .then_some((record, standing))
                .ok_or(LockError::Edited(index))
        });
        Ok(Self(decisions.collect::<Result<_, _>>()?))
    }

    /// How many decisions it holds.
    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// Makes these decisions in a store, all or none.
    pub fn import(&self, store: &Store) -> Result<(), StoreError> {
        store
            .definitions()
            .decide(self.0.iter().map(|(record, standing)| (record, *standing)))
    }

    /// Compares a server with the lock alone, whatever any store says.
    pub fn drift(&self, survey: &Survey) -> Drift {
        let accepted = self.0.iter().filter(|(record, standing)| {
            record.identity == survey.identity && *standing == Standing::Accepted
        });
        let mut accepted: indexmap::IndexMap<_, _> = accepted
            .map(|(record, _)| (review::key(record), record))
            .collect();
        let decided: std::collections::HashSet<_> =
            self.0.iter().map(|(record, _)| &record.digest).collect();
        let offered = survey.offered.iter().filter_map(|record| {
            let before = accepted.swap_remove(&review::key(record));
            (!decided.contains(&record.digest)).then(|| Candidate::new(record.clone(), before))
        });
        Drift {
            offered: offered.collect(),
            missing: accepted.into_values().cloned().collect(),
        }
    }
}

/// The file's text, the same for the same decisions.
impl std::fmt::Display for Lock {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let pins = self.0.iter().map(|(record, standing)| {
            let definition = Definition::new(review::kind_of(record), &review::fields_of(record));
            Pin {
                server: record.server.clone(),
                identity: record.identity.clone(),
                kind: definition.kind(),
                accepted: *standing == Standing::Accepted,
                digest: definition.digest(&record.identity),
                definition: definition.canonical().clone(),
            }
        });
        writeln!(
            formatter,
            "{:#}",
            serde_json::json!(File {
                version: VERSION,
                pins: pins.collect()
            })
        )
    }
}
