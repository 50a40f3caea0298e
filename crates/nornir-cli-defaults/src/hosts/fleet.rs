//! The hosts of a NorFab's Nornir workers, and which of them a call would reach.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::Deserialize;
use serde_json::Value;
use task_metadata::Object;

use super::{FilterError, Filters, Host};

/// The hosts of each Nornir worker, as the workers last listed them.
#[derive(Clone, Debug, Default)]
pub struct Fleet {
    /// `None` for a worker whose answer could not be read.
    workers: BTreeMap<String, Option<Listing>>,
}

/// The devices that a call is for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Targets<'a> {
    /// These, of which there is at least one.
    Known(Vec<Target<'a>>),
    /// They cannot be told, for this reason. Assume any device.
    Unknown(FilterError),
}

/// A host, and a worker that has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target<'a> {
    /// The worker's name.
    pub worker: &'a str,
    /// The host as that worker has it.
    pub host: &'a Host,
}

/// A worker's answer to `get_nornir_hosts` that is not a list of its hosts.
#[derive(Debug, thiserror::Error)]
#[error("cannot read the hosts of worker {worker:?}: {cause}")]
pub struct FleetError {
    worker: String,
    cause: String,
}

impl Fleet {
    /// Records a worker's whole Result (`result`, `failed` and so on) for `get_nornir_hosts` with
    /// `details: true` and no filter, in place of any earlier one.
    ///
    /// After an error, no call's targets can be told until the worker is inserted again or removed.
    pub fn insert(&mut self, worker: &str, answer: &Value) -> Result<(), FleetError> {
        let slot = self.workers.entry(worker.to_owned()).or_default();
        *slot = None;
        *slot = Some(Listing::read(answer).map_err(|cause| FleetError {
            worker: worker.to_owned(),
            cause,
        })?);
        Ok(())
    }

    /// Forgets a worker that has gone.
    pub fn remove(&mut self, worker: &str) {
        self.workers.remove(worker);
    }

    /// Every known host.
    pub fn hosts(&self) -> impl Iterator<Item = Target<'_>> {
        self.workers.iter().flat_map(|(worker, listing)| {
            let hosts = listing.iter().flat_map(|listing| &listing.hosts);
            hosts.map(move |host| Target { worker, host })
        })
    }

    /// The hosts that NorFab would select for a call with these arguments.
    pub fn targets(&self, arguments: &Object) -> Targets<'_> {
        self.select(arguments)
            .map_or_else(Targets::Unknown, Targets::Known)
    }

    fn select(&self, arguments: &Object) -> Result<Vec<Target<'_>>, FilterError> {
        let filters = Filters::from_arguments(arguments)?;
        let mut targets = Vec::new();
        for (worker, listing) in &self.workers {
            let unlisted = || FilterError::UnlistedWorker(worker.clone());
            let hosts = listing.as_ref().ok_or_else(unlisted)?.select(&filters)?;
            targets.extend(hosts.into_iter().map(|host| Target { worker, host }));
        }
        // Either of these may mean that a worker has gained hosts since it listed them.
        if let Some(name) = filters.named_hosts().filter(|name| !self.has(name)).min() {
            return Err(FilterError::UnseenHost(name.clone()));
        }
        if targets.is_empty() {
            return Err(FilterError::NoKnownHost);
        }
        Ok(targets)
    }

    fn has(&self, name: &str) -> bool {
        let mut listings = self.workers.values().flatten();
        listings.any(|listing| listing.positions.contains_key(name))
    }
}

#[derive(Clone, Debug)]
struct Listing {
    hosts: Vec<Host>,
    positions: HashMap<String, usize>,
}

impl Listing {
    fn read(answer: &Value) -> Result<Self, String> {
        let hosts: Vec<Host> = match (&answer["failed"], &answer["result"]) {
            (Value::Bool(true), _) => return Err("get_nornir_hosts failed".to_owned()),
            (Value::Bool(false), Value::Null) if answer["status"] == "no_match" => Vec::new(),
            (Value::Bool(false), Value::Object(hosts)) => {
                hosts.iter().map(read_host).collect::<Result<_, _>>()?
            }
            _ => return Err("not a Result of get_nornir_hosts with `details: true`".to_owned()),
        };
        let positions = hosts
            .iter()
            .map(|host| host.name.clone())
            .zip(0..)
            .collect();
        Ok(Self { hosts, positions })
    }

    fn select(&self, filters: &Filters) -> Result<Vec<&Host>, FilterError> {
        let Some(names) = filters.only_names() else {
            return filters.select(&self.hosts);
        };
        let mut positions: Vec<_> = names.iter().filter_map(|n| self.positions.get(n)).collect();
        positions.sort_unstable();
        filters.select(positions.iter().map(|&&position| &self.hosts[position]))
    }
}

fn read_host((name, details): (&String, &Value)) -> Result<Host, String> {
    #[derive(Deserialize)]
    struct Details {
        platform: String,
        hostname: String,
        port: String,
        groups: Vec<String>,
    }
    let details = Details::deserialize(details).map_err(|e| format!("host {name:?}: {e}"))?;
    // Workers send each field through Python's `str()`.
    let unless_none = |text: String| (text != "None").then_some(text);
    Ok(Host {
        name: name.clone(),
        hostname: unless_none(details.hostname),
        port: details.port.parse().ok(),
        platform: unless_none(details.platform),
        // They list neither tags nor the parents of groups.
        all_groups: details.groups.is_empty().then(Vec::new),
        groups: details.groups,
        tags: None,
    })
}
