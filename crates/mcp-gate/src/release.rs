//! The way of a result, from the backend to the model.

use std::sync::Arc;

use guardrail_core::{Applied, ResultRules};
use rmcp::model::CallToolResult;
use serde_json::Value;

use crate::{Backend, Refusal, Tool};

/// A result as the backend gave it. It cannot be read, printed or serialized.
pub struct Unscreened {
    value: Value,
    failed: bool,
    inherited_rules: Option<Arc<ResultRules>>,
}

impl Unscreened {
    /// A result, and whether it reports a failure.
    pub fn new(value: Value, failed: bool) -> Self {
        Self {
            value,
            failed,
            inherited_rules: None,
        }
    }

    /// Marks a result that quotes another tool's, whose result guardrails then apply too.
    #[must_use]
    pub fn quoting(self, rules: Arc<ResultRules>) -> Self {
        Self {
            inherited_rules: Some(rules),
            ..self
        }
    }
}

impl std::fmt::Debug for Unscreened {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Unscreened").finish_non_exhaustive()
    }
}

/// A result that may be shown to the model. Only the gate can make one.
#[derive(Debug)]
pub struct Released(CallToolResult);

impl From<Released> for CallToolResult {
    fn from(released: Released) -> Self {
        released.0
    }
}

pub(crate) fn release<B: Backend>(
    backend: &B,
    tool: &Tool<B::Route>,
    result: Unscreened,
) -> Result<Released, Refusal> {
    let Unscreened {
        mut value,
        failed,
        inherited_rules,
    } = result;
    // Found first and removed last: a declared rule sees the original text, and cannot blind
    // the redactor by rewriting the keyword in front of a secret.
    let secrets = backend.find_secrets(&value);
    for rules in inherited_rules.iter().chain([&tool.result_rules]) {
        apply::<B>(rules, tool.name(), &mut value)?;
    }
    secrets.remove(&mut value);
    backend.tidy(&mut value);

    Ok(Released(if failed {
        CallToolResult::structured_error(value)
    } else {
        CallToolResult::structured(value)
    }))
}

fn apply<B: Backend>(rules: &ResultRules, tool: &str, value: &mut Value) -> Result<(), Refusal> {
    let notice = match rules.apply(tool, value, B::guarded_fields) {
        Ok(Applied::Delivered {
            replacements: 0,
            withheld_fields: 0,
        }) => return Ok(()),
        Ok(Applied::Delivered {
            replacements,
            withheld_fields,
        }) => {
            tracing::info!(
                tool,
                replacements,
                withheld_fields,
                "result guardrails changed a result"
            );
            return Ok(());
        }
        Ok(Applied::Omitted { notice }) => notice,
        Err(error) => format!("The call to '{tool}' ran, but its result is withheld: {error}"),
    };
    tracing::warn!(tool, "a result guardrail withheld a whole result");
    Err(Refusal::new("result_guardrail", notice))
}

/// Screens text that reaches the model outside a result.
pub(crate) fn screen_text(backend: &impl Backend, text: String) -> String {
    let mut value = Value::String(text);
    backend.find_secrets(&value).remove(&mut value);
    backend.tidy(&mut value);
    match value {
        Value::String(text) => text,
        other => other.to_string(),
    }
}
