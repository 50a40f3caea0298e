//! What call guardrails and result guardrails share.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Pattern, PatternError};

/// A rule's `match`: one check, or a list of which any may match.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(untagged, expecting = "expected a string or a list of strings")]
pub enum Checks {
    /// Written as a string.
    One(String),
    /// Written as a list.
    Many(Vec<String>),
}

/// A rule that cannot be used, and where it is in its list.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("rule at index {index}: {key}: {cause}")]
pub struct RuleError {
    /// The rule's place in the list, from 0.
    pub index: usize,
    /// The key at fault, such as `match[1]` or `replace`.
    pub key: String,
    /// What is wrong with it.
    pub cause: String,
}

/// What is wrong with one rule, wherever it is.
#[derive(Debug, thiserror::Error)]
#[error("{key}: {cause}")]
pub(crate) struct Fault {
    key: String,
    cause: String,
}

impl Checks {
    /// The checks, however they were written.
    pub fn as_slice(&self) -> &[String] {
        match self {
            Self::One(check) => std::slice::from_ref(check),
            Self::Many(checks) => checks,
        }
    }

    pub(crate) fn patterns(&self) -> Result<Vec<Pattern>, Fault> {
        let fault = |index, error: PatternError| match self {
            Self::One(_) => Fault::new("match", format!("invalid regex: {error}")),
            Self::Many(_) => {
                Fault::new(format!("match[{index}]"), format!("invalid regex: {error}"))
            }
        };
        let checks = self.as_slice().iter().enumerate();
        checks
            .map(|(index, check)| Pattern::new(check).map_err(|error| fault(index, error)))
            .collect()
    }
}

impl Fault {
    pub(crate) fn new(key: impl Into<String>, cause: impl Into<String>) -> Self {
        Self {
            key: key.into(),
            cause: cause.into(),
        }
    }

    pub(crate) fn at(self, index: usize) -> RuleError {
        RuleError {
            index,
            key: self.key,
            cause: self.cause,
        }
    }
}

/// Deserializes a rule from its keys, with an error that names the key at fault.
pub(crate) fn from_keys<T: DeserializeOwned>(keys: &Map<String, Value>) -> Result<T, String> {
    serde_path_to_error::deserialize(keys).map_err(|error| error.to_string())
}
