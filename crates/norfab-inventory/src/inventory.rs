//! `inventory.yaml`: where the broker is, and what each worker is given.

use std::fmt;
use std::path::{Path, PathBuf};

use guardrail_core::Glob;
use serde_json::{Map, Value};

use crate::merge::merge;
use crate::{Environment, Error, Source, read_with};

const BROKER_KEY_FILE: &str = "__norfab__/files/broker/public_keys/broker.key";

/// A NorFab's `inventory.yaml`. Its `Debug` output shows no values but the endpoint.
#[derive(Clone)]
pub struct Inventory {
    path: PathBuf,
    environment: Environment,
    endpoint: String,
    data: Value,
}

impl Inventory {
    /// Reads the file, with the `.env` beside it. Workers' files are read when they are asked for.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let environment = Environment::beside(path)?;
        let data = read_with(path, &environment)?;
        let endpoint = data["broker"]["endpoint"]
            .as_str()
            .filter(|text| !text.is_empty());
        let endpoint = endpoint.ok_or_else(|| {
            let problem = "must be the broker's address, such as tcp://127.0.0.1:5555";
            Error::at_key(path, "broker.endpoint", problem)
        })?;
        Ok(Self {
            path: path.to_owned(),
            environment,
            endpoint: endpoint.to_owned(),
            data,
        })
    }

    /// The broker's ZeroMQ address.
    pub fn endpoint(&self) -> &str {
        &self.endpoint
    }

    /// The broker's CURVE public key in Z85: from the key file that a local broker wrote, or else
    /// `broker.shared_key`. `None` only if `broker.zmq_auth` is false.
    pub fn broker_public_key(&self) -> Result<Option<String>, Error> {
        let broker = &self.data["broker"];
        if broker["zmq_auth"] == false {
            return Ok(None);
        }
        let key_file = self.path.with_file_name(BROKER_KEY_FILE);
        if let Some(certificate) = Source::read_if_present(&key_file)? {
            let key = public_key_in(certificate.text()).filter(|key| is_curve_key(key));
            let problem = "has no line `public-key = \"...\"` with a key of 40 characters";
            let key = key.ok_or_else(|| Error::in_file(&key_file, problem))?;
            return Ok(Some(key.to_owned()));
        }
        let problem = match &broker["shared_key"] {
            Value::String(key) if is_curve_key(key) => return Ok(Some(key.clone())),
            Value::Null => format!(
                "not set, and there is no {key_file:?}; start the broker from this folder, or \
                 set this to its public key"
            ),
            _ => "must be the broker's public key: 40 Z85 characters, in quotes".to_owned(),
        };
        Err(Error::at_key(&self.path, "broker.shared_key", problem))
    }

    /// A worker's inventory: the files and mappings of every glob that its name matches, merged
    /// in order. `None` if that comes to nothing.
    pub fn worker(&self, name: &str) -> Result<Option<Value>, Error> {
        let mut merged = Map::new();
        for (glob, item) in self.items_for(name)? {
            let (file, part) = match item {
                Value::String(file) => self.read_worker_file(file)?,
                Value::Object(part) => (self.path.clone(), part.clone()),
                _ => return Err(self.not_a_list(glob)),
            };
            merge(&mut merged, part).map_err(|key| {
                let problem = "would discard the rules that an earlier part of this worker's \
                               inventory has here; remove the key, or give it entries";
                Error::at_key(&file, key, problem)
            })?;
        }
        Ok((!merged.is_empty()).then(|| merged.into()))
    }

    /// Each item once, with the glob that brought it.
    fn items_for(&self, name: &str) -> Result<Vec<(&str, &Value)>, Error> {
        let workers = match &self.data["workers"] {
            Value::Null => return Ok(Vec::new()),
            Value::Object(workers) => workers,
            _ => return Err(Error::at_key(&self.path, "workers", "must be a mapping")),
        };
        let mut found: Vec<(&str, &Value)> = Vec::new();
        for (glob, items) in workers
            .iter()
            .filter(|(glob, _)| Glob::new(glob).matches(name))
        {
            for item in items.as_array().ok_or_else(|| self.not_a_list(glob))? {
                if !found.iter().any(|(_, earlier)| *earlier == item) {
                    found.push((glob, item));
                }
            }
        }
        Ok(found)
    }

    fn read_worker_file(&self, name: &str) -> Result<(PathBuf, Map<String, Value>), Error> {
        let file = self.path.with_file_name(name);
        match read_with(&file, &self.environment)? {
            Value::Object(part) => Ok((file, part)),
            _ => Err(Error::in_file(
                &file,
                "must hold a YAML mapping, if only `{}`",
            )),
        }
    }

    fn not_a_list(&self, glob: &str) -> Error {
        let problem = "must be a list of file names and mappings";
        Error::at_key(&self.path, format!("workers.{glob}"), problem)
    }
}

impl fmt::Debug for Inventory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Inventory")
            .field("path", &self.path)
            .field("endpoint", &self.endpoint)
            .finish_non_exhaustive()
    }
}

/// Z85 has `#` and `=` but no quotes.
fn public_key_in(certificate: &str) -> Option<&str> {
    let mut lines = certificate.lines().map(str::trim);
    let value = lines.find_map(|line| line.strip_prefix("public-key"))?;
    Some(value.split_once('=')?.1.trim().trim_matches(['"', '\'']))
}

fn is_curve_key(key: &str) -> bool {
    let in_z85 = |c: char| c.is_ascii_alphanumeric() || ".-:+=^!/*?&<>()[]{}@%$#".contains(c);
    key.len() == 40 && key.chars().all(in_z85)
}
