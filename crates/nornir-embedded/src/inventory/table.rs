//! Typed reads from a YAML mapping, with errors that name the key and never the value.

use std::path::Path;
use std::time::Duration;

use serde_json::{Map, Value};

use super::InventoryError;

type Read<T> = Result<Option<T>, InventoryError>;

/// A mapping whose scalars are all text. A null or missing mapping is an empty one.
pub(super) struct Table<'a> {
    file: &'a Path,
    path: String,
    entries: Option<&'a Map<String, Value>>,
}

impl<'a> Table<'a> {
    pub(super) fn new(
        file: &'a Path,
        path: String,
        value: &'a Value,
    ) -> Result<Self, InventoryError> {
        match value {
            Value::Null | Value::Object(_) => Ok(Self {
                file,
                path,
                entries: value.as_object(),
            }),
            _ if path.is_empty() => Err(InventoryError::in_file(file, "must hold a YAML mapping")),
            _ => Err(InventoryError::at_key(file, path, "must be a mapping")),
        }
    }

    pub(super) fn is_present(&self) -> bool {
        self.entries.is_some()
    }

    pub(super) fn keys(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.entries
            .into_iter()
            .flat_map(Map::keys)
            .map(String::as_str)
    }

    /// The value of a key, even if that is null.
    pub(super) fn get(&self, key: &str) -> Option<&'a Value> {
        self.entries?.get(key)
    }

    pub(super) fn table(&self, key: &str) -> Result<Self, InventoryError> {
        match self.get(key) {
            Some(value) => Self::new(self.file, self.path_to(key), value),
            None => Self::new(self.file, String::new(), &Value::Null),
        }
    }

    pub(super) fn text(&self, key: &str) -> Read<&'a str> {
        self.read(
            key,
            "must be text; quote a value that starts with { or [",
            Value::as_str,
        )
    }

    pub(super) fn names(&self, key: &str) -> Read<Vec<&'a str>> {
        self.read(key, "must be a list of names", |value| {
            value.as_array()?.iter().map(Value::as_str).collect()
        })
    }

    pub(super) fn port(&self, key: &str) -> Read<u16> {
        self.read(key, "must be a number from 1 to 65535", |value| {
            value
                .as_str()?
                .trim()
                .parse()
                .ok()
                .filter(|&port| port != 0)
        })
    }

    pub(super) fn flag(&self, key: &str) -> Read<bool> {
        self.read(key, "must be true or false", |value| {
            match value.as_str()?.to_ascii_lowercase().as_str() {
                "true" | "yes" | "on" => Some(true),
                "false" | "no" | "off" => Some(false),
                _ => None,
            }
        })
    }

    /// Zero, by which these libraries mean "no limit", leaves the service's own limit in force.
    pub(super) fn seconds(&self, key: &str) -> Read<Duration> {
        let time = self.read(key, "must be a number of seconds, at most 86400", |value| {
            let seconds: f64 = value.as_str()?.trim().parse().ok()?;
            (0.0..=86_400.0)
                .contains(&seconds)
                .then(|| Duration::from_secs_f64(seconds.abs()))
        })?;
        Ok(time.filter(|time| !time.is_zero()))
    }

    pub(super) fn fault(&self, key: &str, problem: impl Into<String>) -> InventoryError {
        InventoryError::at_key(self.file, self.path_to(key), problem)
    }

    fn read<T>(&self, key: &str, problem: &str, read: impl Fn(&'a Value) -> Option<T>) -> Read<T> {
        let value = self.get(key).filter(|value| !value.is_null());
        value
            .map(|value| read(value).ok_or_else(|| self.fault(key, problem)))
            .transpose()
    }

    fn path_to(&self, key: &str) -> String {
        if self.path.is_empty() {
            return key.to_owned();
        }
        [&self.path, ".", key].concat()
    }
}
