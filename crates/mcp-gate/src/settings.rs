//! Reads settings from parsed YAML, with errors that name the place.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

/// A setting that cannot be used.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{place}: {cause}")]
pub struct SettingsError {
    /// The path of keys, such as `tools.guardrails[2].match`.
    pub place: String,
    /// What is wrong there.
    pub cause: String,
}

/// A mapping of settings, from which each part of the program takes its keys.
///
/// A key with no value counts as absent, as when every line below it is commented out.
#[derive(Debug)]
pub struct Section {
    place: String,
    entries: Map<String, Value>,
    known: Vec<&'static str>,
}

impl Section {
    /// The top level of a file.
    pub fn root(value: Value) -> Result<Self, SettingsError> {
        Self::at(String::new(), value)
    }

    fn at(place: String, value: Value) -> Result<Self, SettingsError> {
        let entries = match value {
            Value::Object(entries) => entries,
            Value::Null => Map::new(),
            _ => {
                let place = if place.is_empty() {
                    "the top level".to_owned()
                } else {
                    place
                };
                return Err(SettingsError {
                    place,
                    cause: "expected `key: value` lines".to_owned(),
                });
            }
        };
        Ok(Self {
            place,
            entries,
            known: Vec::new(),
        })
    }

    /// Takes the mapping under a key.
    pub fn section(&mut self, key: &'static str) -> Result<Self, SettingsError> {
        Self::at(self.place_of(key), self.remove(key).unwrap_or_default())
    }

    /// Takes one key.
    pub fn take<T: DeserializeOwned>(
        &mut self,
        key: &'static str,
    ) -> Result<Option<T>, SettingsError> {
        self.remove(key)
            .map(|value| parse(&self.place_of(key), value))
            .transpose()
    }

    /// Takes several keys as the fields of one struct.
    pub fn take_all<T: DeserializeOwned>(
        &mut self,
        keys: &[&'static str],
    ) -> Result<T, SettingsError> {
        let fields = keys
            .iter()
            .filter_map(|key| Some(((*key).to_owned(), self.remove(key)?)));
        let fields = Value::Object(fields.collect());
        parse(&self.place, fields)
    }

    /// Refuses every key that nobody took.
    pub fn finish(self) -> Result<(), SettingsError> {
        self.entries
            .keys()
            .next()
            .map_or(Ok(()), |key| Err(self.unknown(key)))
    }

    /// Refuses the keys that look like a misspelling of a known one, and returns the others.
    pub fn finish_leniently(self) -> Result<Vec<String>, SettingsError> {
        match self
            .entries
            .keys()
            .find(|key| nearest(key, &self.known).is_some())
        {
            Some(key) => Err(self.unknown(key)),
            None => Ok(self.entries.into_iter().map(|(key, _)| key).collect()),
        }
    }

    fn remove(&mut self, key: &'static str) -> Option<Value> {
        self.known.push(key);
        self.entries
            .shift_remove(key)
            .filter(|value| !value.is_null())
    }

    fn unknown(&self, key: &str) -> SettingsError {
        let cause = match nearest(key, &self.known) {
            Some(known) => format!("unknown key; did you mean `{known}`?"),
            None => format!("unknown key; the keys here are {}", self.known.join(", ")),
        };
        SettingsError {
            place: self.place_of(&key.escape_debug().to_string()),
            cause,
        }
    }

    fn place_of(&self, key: &str) -> String {
        join(&self.place, key)
    }
}

/// Deserializes the value that stands at `place`.
pub fn parse<T: DeserializeOwned>(place: &str, value: Value) -> Result<T, SettingsError> {
    serde_path_to_error::deserialize(value).map_err(|error| SettingsError {
        place: join(place, &error.path().to_string()),
        cause: error.into_inner().to_string(),
    })
}

/// The known key that `key` is a likely misspelling of.
pub fn nearest<'k>(key: &str, known: &[&'k str]) -> Option<&'k str> {
    let key = key.to_lowercase();
    let distances = known
        .iter()
        .map(|known| (strsim::damerau_levenshtein(&key, known), *known));
    let (distance, known) = distances.min()?;
    (distance <= (known.len() / 4).clamp(1, 3)).then_some(known)
}

fn join(outer: &str, inner: &str) -> String {
    match inner {
        "." => outer.to_owned(),
        _ if outer.is_empty() || inner.starts_with('[') => format!("{outer}{inner}"),
        _ => format!("{outer}.{inner}"),
    }
}
