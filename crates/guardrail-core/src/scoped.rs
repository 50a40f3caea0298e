//! The rules that an inventory adds to a task's own.
//!
//! Entries are split by hand: `#[serde(flatten)]` would let misspelt keys through and lose numbers.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::rule::from_keys;
use crate::{Glob, Guardrail, ResultGuardrail};

/// An entry of `tools.guardrails`. Deserializing validates it in full, patterns included.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(try_from = "Map<String, Value>")]
pub struct ScopedGuardrail {
    /// The exact name of the service.
    pub service: String,
    /// The exact name of the task.
    pub task: String,
    /// The rule.
    #[serde(flatten)]
    pub rule: Guardrail,
}

/// An entry of `tools.result_guardrails`. Deserializing validates it in full, patterns included.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(try_from = "Map<String, Value>")]
pub struct ScopedResultGuardrail {
    /// The services that it covers.
    pub service: Glob,
    /// The tasks that it covers.
    pub task: Glob,
    /// The rule.
    #[serde(flatten)]
    pub rule: ResultGuardrail,
}

impl ScopedGuardrail {
    /// Whether the entry names this task.
    pub fn applies_to(&self, service: &str, task: &str) -> bool {
        self.service == service && self.task == task
    }
}

impl ScopedResultGuardrail {
    /// Whether the entry covers this task.
    pub fn applies_to(&self, service: &str, task: &str) -> bool {
        self.service.matches(service) && self.task.matches(task)
    }
}

impl TryFrom<Map<String, Value>> for ScopedGuardrail {
    type Error = String;

    fn try_from(mut keys: Map<String, Value>) -> Result<Self, String> {
        let service = take_name(&mut keys, "service")?;
        let task = take_name(&mut keys, "task")?;
        let rule: Guardrail = from_keys(&keys)?;
        rule.patterns().map_err(|fault| fault.to_string())?;
        Ok(Self {
            service,
            task,
            rule,
        })
    }
}

impl TryFrom<Map<String, Value>> for ScopedResultGuardrail {
    type Error = String;

    fn try_from(mut keys: Map<String, Value>) -> Result<Self, String> {
        let service = take_name(&mut keys, "service")?.into();
        let task = take_name(&mut keys, "task")?.into();
        let rule = ResultGuardrail::try_from(keys)?;
        rule.compile().map_err(|fault| fault.to_string())?;
        Ok(Self {
            service,
            task,
            rule,
        })
    }
}

fn take_name(keys: &mut Map<String, Value>, key: &str) -> Result<String, String> {
    match keys.shift_remove(key) {
        Some(Value::String(name)) if !name.is_empty() => Ok(name),
        Some(_) => Err(format!("{key}: expected the name of a {key}")),
        None => Err(format!("missing field `{key}`")),
    }
}
