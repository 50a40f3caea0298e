//! Finds the hosts, groups and defaults in either form of inventory.

use std::path::{Path, PathBuf};

use norfab_inventory::{Environment, Scalars, Source};
use serde_json::Value;

use super::InventoryError;
use super::table::Table;

/// Nothing here needs YAML to tell numbers from text, and letting it would turn the password
/// `0123` into 123 or 83. It is also all that parts Nornir's YAML 1.2 from NorFab's 1.1.
const SCALARS: Scalars = Scalars::AsWritten;

pub(super) struct Files {
    pub(super) hosts: Section,
    pub(super) groups: Section,
    pub(super) defaults: Section,
    pub(super) from_norfab: bool,
}

/// A whole file, or one top-level key of a file.
pub(super) struct Section {
    file: PathBuf,
    key: &'static str,
    value: Value,
}

impl Files {
    pub(super) fn read(path: &Path, environment: &Environment) -> Result<Self, InventoryError> {
        let source = Source::read(path)?;
        // Only a worker's file is a template: in Nornir's, `{{` and `{#` are ordinary text.
        match source.parse(SCALARS) {
            Ok(hosts) if !is_worker_file(&hosts) => Self::of_nornir(path, hosts),
            Err(error) if !may_be_worker_template(source.text()) => Err(error),
            _ => Ok(Self::of_worker(
                path,
                source.render(environment)?.parse(SCALARS)?,
            )),
        }
    }

    fn of_nornir(path: &Path, hosts: Value) -> Result<Self, InventoryError> {
        Ok(Self {
            hosts: Section::whole(path.to_owned(), hosts),
            groups: Section::beside(path, "groups")?,
            defaults: Section::beside(path, "defaults")?,
            from_norfab: false,
        })
    }

    fn of_worker(path: &Path, mut worker: Value) -> Self {
        let mut section = |key| Section {
            file: path.to_owned(),
            key,
            value: worker.get_mut(key).map(Value::take).unwrap_or_default(),
        };
        Self {
            hosts: section("hosts"),
            groups: section("groups"),
            defaults: section("defaults"),
            from_norfab: true,
        }
    }
}

impl Section {
    fn whole(file: PathBuf, value: Value) -> Self {
        Self {
            file,
            key: "",
            value,
        }
    }

    /// `STEM.yaml` or `STEM.yml` in the folder of the hosts file. Neither has to exist.
    fn beside(hosts_path: &Path, stem: &str) -> Result<Self, InventoryError> {
        let [yaml, yml] =
            ["yaml", "yml"].map(|e| hosts_path.with_file_name(stem).with_extension(e));
        match (
            Source::read_if_present(&yaml)?,
            Source::read_if_present(&yml)?,
        ) {
            (None, None) => Ok(Self::whole(yaml, Value::Null)),
            (Some(source), None) => Ok(Self::whole(yaml, source.parse(SCALARS)?)),
            (None, Some(source)) => Ok(Self::whole(yml, source.parse(SCALARS)?)),
            (Some(_), Some(_)) => {
                let problem = format!("there is also a {stem}.yml; keep one of the two");
                Err(InventoryError::in_file(&yaml, problem))
            }
        }
    }

    pub(super) fn table(&self) -> Result<Table<'_>, InventoryError> {
        Table::new(&self.file, self.key.to_owned(), &self.value)
    }
}

/// A Nornir host may be named `hosts` or `service`, but it would have a host's fields.
fn is_worker_file(document: &Value) -> bool {
    let is_host_field = |(key, value): (&String, &Value)| {
        ["data", "connection_options"].contains(&key.as_str()) || !value.is_object()
    };
    let hosts = document["hosts"].as_object();
    document["service"].is_string() || hosts.is_some_and(|hosts| !hosts.iter().all(is_host_field))
}

fn may_be_worker_template(text: &str) -> bool {
    let mut keys = text.lines().filter_map(|line| line.split_once(':'));
    keys.any(|(key, _)| ["hosts", "service"].contains(&key.trim_end()))
}
