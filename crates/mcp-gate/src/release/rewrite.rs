//! Result guardrails and redaction.

use guardrail_core::{Applied, ResultField, ResultRules, norfab_fields};
use serde_json::Value;

use super::Form;
use crate::{Backend, Gate, Refusal};

/// Fields whose values are MCP's own words, which a rule on content must not break.
const PROTOCOL_FIELDS: &[&str] = &[
    "audience",
    "method",
    "mimeType",
    "mode",
    "resultType",
    "role",
    "type",
];

pub(super) struct Changes {
    /// Some text is not as it was.
    pub(super) replaced: bool,
    /// A notice took the place of some content.
    pub(super) withheld: bool,
}

impl<B: Backend> Gate<B> {
    /// Secrets are found first and removed last: a declared rule sees the original text, and cannot
    /// blind the redactor by rewriting the keyword in front of a secret.
    pub(super) fn rewrite<'r>(
        &self,
        rule_sets: impl IntoIterator<Item = &'r ResultRules>,
        tool: &str,
        form: Form,
        value: &mut Value,
        bytes_aside: usize,
    ) -> Result<Changes, Refusal> {
        let secrets = self.backend.find_secrets(value);
        let fields = if matches!(form, Form::Answers { .. }) {
            norfab_fields
        } else {
            content_fields
        };
        let (mut replaced, mut withheld) = (0, 0);
        for rules in rule_sets {
            match rules.apply_counting(tool, value, bytes_aside, fields) {
                Ok(Applied::Delivered {
                    replacements,
                    withheld_fields,
                }) => {
                    replaced += replacements;
                    withheld += withheld_fields;
                }
                Ok(Applied::Omitted { notice }) => {
                    return Err(Refusal::new("result_guardrail", notice));
                }
                Err(error) => return Err(Refusal::of_result("result_guardrail", tool, error)),
            }
        }
        if replaced + withheld > 0 {
            tracing::info!(
                tool,
                replaced,
                withheld,
                "result guardrails changed a result"
            );
        }
        let changes = Changes {
            replaced: replaced > 0 || !secrets.is_empty(),
            withheld: withheld > 0,
        };
        secrets.remove(value);
        self.backend.tidy(value);
        Ok(changes)
    }
}

/// Every text of an MCP answer, with the structured content as one.
fn content_fields(value: &mut Value) -> Vec<ResultField<'_>> {
    let mut fields = Vec::new();
    gather("", value, &mut fields);
    fields
}

fn gather<'v>(name: &'v str, value: &'v mut Value, fields: &mut Vec<ResultField<'v>>) {
    match value {
        Value::String(_) if PROTOCOL_FIELDS.contains(&name) => {}
        _ if value.is_string() || name == "structuredContent" => {
            fields.push(ResultField { name, value })
        }
        Value::Array(items) => items.iter_mut().for_each(|item| gather(name, item, fields)),
        Value::Object(members) => members
            .iter_mut()
            .for_each(|(name, member)| gather(name, member, fields)),
        _ => {}
    }
}
