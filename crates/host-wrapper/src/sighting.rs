//! The definitions that a server offers at one moment.

use std::collections::HashMap;

use gate_store::DefinitionRecord;
use guardrail_core::definition::{Definition, Digest, Kind};
use rmcp::model;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::Server;
use crate::upstream::{Connection, UpstreamError};

/// One definition, as a server offers it.
#[derive(Debug)]
pub(crate) struct Sighting {
    pub(crate) kind: Kind,
    pub(crate) name: String,
    pub(crate) digest: Digest,
    /// Only the fields that the digest covers.
    pub(crate) fields: Value,
}

impl Sighting {
    pub(crate) fn new(identity: &str, kind: Kind, mut fields: Value) -> Self {
        if let Value::Object(fields) = &mut fields {
            fields.retain(|field, _| kind.covers(field));
        }
        let key = if kind == Kind::ResourceTemplate {
            "uriTemplate"
        } else {
            "name"
        };
        let name = fields[key].as_str().unwrap_or_default().to_owned();
        Self {
            kind,
            name,
            digest: Definition::new(kind, &fields).digest(identity),
            fields,
        }
    }

    pub(crate) fn record_for(&self, server: &Server) -> DefinitionRecord {
        self.record(&server.identity, &server.name, &server.origin)
    }

    pub(crate) fn record(&self, identity: &str, server: &str, origin: &str) -> DefinitionRecord {
        DefinitionRecord {
            digest: self.digest.to_string(),
            identity: identity.to_owned(),
            server: server.to_owned(),
            origin: origin.to_owned(),
            kind: self.kind.as_str().to_owned(),
            name: self.name.clone(),
            definition: self.fields.to_string(),
        }
    }
}

/// Reads everything that a server offers.
pub(crate) async fn read(
    server: &Server,
    connection: &Connection,
) -> Result<Vec<Sighting>, UpstreamError> {
    let capabilities = connection.capabilities();
    let list = |is_offered: bool, method, key| async move {
        if is_offered {
            connection.list(method, key).await
        } else {
            Ok(Vec::new())
        }
    };
    let (tools, prompts, templates) = tokio::try_join!(
        list(capabilities.tools.is_some(), "tools/list", "tools"),
        list(capabilities.prompts.is_some(), "prompts/list", "prompts"),
        list(
            capabilities.resources.is_some(),
            "resources/templates/list",
            "resourceTemplates"
        ),
    )?;

    let instructions = connection
        .instructions()
        .filter(|text| !text.trim().is_empty());
    let found = (instructions
        .map(|text| (Kind::Instructions, json!(text)))
        .into_iter())
    .chain(well_formed::<model::Tool>(server, Kind::Tool, tools))
    .chain(well_formed::<model::Prompt>(server, Kind::Prompt, prompts))
    .chain(
        capabilities
            .resources
            .is_some()
            .then(|| (Kind::Resources, json!({}))),
    )
    .chain(well_formed::<model::ResourceTemplate>(
        server,
        Kind::ResourceTemplate,
        templates,
    ));
    Ok(unambiguous(
        server,
        found
            .map(|(kind, fields)| Sighting::new(&server.identity, kind, fields))
            .collect(),
    ))
}

/// Entry by entry, so that a malformed one costs only itself. What is reviewed is what will be served.
fn well_formed<Entry: DeserializeOwned + Serialize>(
    server: &Server,
    kind: Kind,
    entries: Vec<Value>,
) -> impl Iterator<Item = (Kind, Value)> {
    entries
        .into_iter()
        .filter_map(move |entry| match Entry::deserialize(&entry) {
            Ok(parsed) => Some((kind, json!(parsed))),
            Err(_) => {
                let name: String = entry["name"].to_string().escape_debug().take(100).collect();
                tracing::warn!(
                    "server '{}' lists a malformed {}, which is left out: {name}",
                    server.name,
                    kind.as_str()
                );
                None
            }
        })
}

/// Of two different definitions under one name, nobody can tell which a call would reach.
fn unambiguous(server: &Server, mut sightings: Vec<Sighting>) -> Vec<Sighting> {
    let mut digests = HashMap::new();
    for sighting in &sightings {
        let digest = digests
            .entry((sighting.kind, sighting.name.clone()))
            .or_insert(Some(sighting.digest));
        if digest
            .take_if(|digest| *digest != sighting.digest)
            .is_some()
        {
            tracing::warn!(
                "server '{}' defines {:?} twice, so it is left out",
                server.name,
                sighting.name
            );
        }
    }
    sightings.retain(|sighting| {
        digests
            .remove(&(sighting.kind, sighting.name.clone()))
            .flatten()
            .is_some()
    });
    sightings
}
