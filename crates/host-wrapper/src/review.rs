//! What a person decides on: new definitions, and how changed ones differ.

use std::collections::HashMap;
use std::sync::Arc;

use gate_store::{DefinitionRecord, Standing, Store, StoreError};
use guardrail_core::definition::{Definition, Kind};
use guardrail_core::screen::{self, Finding};
use serde_json::Value;
use similar::{ChangeTag, TextDiff};

use crate::upstream::{Connection, Hooks};
use crate::{Limits, Server, sighting};

/// Unchanged lines shown around each change.
const CONTEXT_LINES: usize = 3;

/// Why a server's definitions could not be read, in words that are safe to print.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Unreachable(String);

/// What one server offers now.
#[derive(Debug)]
pub struct Survey {
    server: String,
    pub(crate) identity: String,
    pub(crate) offered: Vec<DefinitionRecord>,
}

impl Survey {
    /// Connects to a server and reads its definitions. No tool is called.
    pub async fn of(server: &Server, limits: &Limits) -> Result<Self, Unreachable> {
        let unreachable = |error| Unreachable(server.printable(&error));
        let hooks = Arc::new(Hooks::new(
            &server.name,
            tokio::sync::broadcast::Sender::new(1),
        ));
        let connection = Connection::open(server, limits, &hooks)
            .await
            .map_err(unreachable)?;
        let sightings = sighting::read(server, &connection)
            .await
            .map_err(unreachable)?;
        let offered = sightings
            .iter()
            .map(|seen| seen.record_for(server))
            .collect();
        Ok(Self {
            server: server.name.clone(),
            identity: server.identity.clone(),
            offered,
        })
    }

    /// Records what awaits a decision, and gives those of the offered definitions that have this standing.
    pub fn candidates(
        &self,
        store: &Store,
        standing: Standing,
    ) -> Result<Vec<Candidate>, StoreError> {
        store
            .definitions()
            .set_pending(&self.identity, &self.server, &self.offered)?;
        let standings = store.definitions().standings(&self.identity)?;
        let records = self
            .offered
            .iter()
            .filter(|record| standings.get(&record.digest) == Some(&standing));
        compare(store, records.cloned().collect())
    }
}

/// The definitions that running proxies have seen, and that nobody has decided on.
pub fn pending(store: &Store) -> Result<Vec<Candidate>, StoreError> {
    candidates(store, Standing::Pending)
}

/// Every server's definitions of one standing.
pub fn candidates(store: &Store, standing: Standing) -> Result<Vec<Candidate>, StoreError> {
    compare(store, store.definitions().list(standing)?)
}

fn compare(store: &Store, records: Vec<DefinitionRecord>) -> Result<Vec<Candidate>, StoreError> {
    let accepted = store.definitions().list(Standing::Accepted)?;
    let accepted: HashMap<_, _> = accepted
        .iter()
        .map(|record| (key(record), record))
        .collect();
    let candidates = records
        .iter()
        .map(|record| Candidate::new(record.clone(), accepted.get(&key(record)).copied()));
    Ok(candidates.collect())
}

/// What two versions of one definition have in common.
pub(crate) fn key(record: &DefinitionRecord) -> (&str, &str, &str) {
    (&record.identity, &record.kind, &record.name)
}

/// One version of a definition, up for a decision. A decision covers this version alone,
/// whatever the server offers by then.
#[derive(Debug)]
pub struct Candidate {
    /// Which definition it is. Its texts are the server's: make them visible before printing.
    pub record: DefinitionRecord,
    /// What the screen makes of it.
    pub findings: Vec<Finding>,
    text: String,
    accepted_text: Option<String>,
}

/// One line of a [`Candidate`], with hidden characters made visible.
#[derive(Debug, PartialEq, Eq)]
pub enum Line {
    /// It was not there before.
    Added(String),
    /// It is no longer there.
    Removed(String),
    /// It is as before.
    Same(String),
    /// Unchanged lines are left out here.
    Gap,
}

impl Candidate {
    pub(crate) fn new(record: DefinitionRecord, accepted: Option<&DefinitionRecord>) -> Self {
        let definition = definition_of(&record);
        Self {
            findings: screen::definition(definition.canonical()),
            text: definition.pretty(),
            accepted_text: accepted.map(|record| definition_of(record).pretty()),
            record,
        }
    }

    /// Whether another version of it was accepted before.
    pub fn is_changed(&self) -> bool {
        self.accepted_text.is_some()
    }

    /// The whole of a new definition, or how a changed one differs.
    pub fn lines(&self) -> Vec<Line> {
        let (before, after) = (
            self.accepted_text.as_deref().unwrap_or_default(),
            self.text.as_str(),
        );
        let (before, after): (Vec<_>, Vec<_>) = (before.lines().collect(), after.lines().collect());
        let diff = TextDiff::from_slices(&before, &after);
        let mut lines = Vec::new();
        for group in diff.grouped_ops(CONTEXT_LINES) {
            lines.extend((!lines.is_empty()).then_some(Line::Gap));
            lines.extend(
                group
                    .iter()
                    .flat_map(|op| diff.iter_changes(op))
                    .map(|change| match change.tag() {
                        ChangeTag::Insert => Line::Added(change.value().to_owned()),
                        ChangeTag::Delete => Line::Removed(change.value().to_owned()),
                        ChangeTag::Equal => Line::Same(change.value().to_owned()),
                    }),
            );
        }
        lines
    }

    /// Pins this version, in place of any earlier one.
    pub fn accept(&self, store: &Store) -> Result<(), StoreError> {
        store
            .definitions()
            .decide([(&self.record, Standing::Accepted)])
    }

    /// Keeps this version hidden, without asking again.
    pub fn reject(&self, store: &Store) -> Result<(), StoreError> {
        store
            .definitions()
            .decide([(&self.record, Standing::Rejected)])
    }
}

/// The kind that a record names. One from a later release is read whole, as instructions are.
pub(crate) fn kind_of(record: &DefinitionRecord) -> Kind {
    serde_json::from_value(record.kind.as_str().into()).unwrap_or(Kind::Instructions)
}

pub(crate) fn fields_of(record: &DefinitionRecord) -> Value {
    serde_json::from_str(&record.definition).unwrap_or_else(|_| record.definition.as_str().into())
}

fn definition_of(record: &DefinitionRecord) -> Definition {
    Definition::new(kind_of(record), &fields_of(record))
}
