//! The operator's rules: the part of the `tools` settings that every backend shares.

use guardrail_core::{Guardrail, Policy, ResultGuardrail, ScopedGuardrail, ScopedResultGuardrail};
use serde::Deserialize;

/// `tools.policy`, `tools.guardrails`, `tools.result_guardrails` and `tools.screen`.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ToolRules {
    /// Which tools are published and callable.
    pub policy: Policy,
    /// Rules on arguments, which come after a tool's own.
    pub guardrails: Vec<ScopedGuardrail>,
    /// Rules on results, which come after a tool's own.
    pub result_guardrails: Vec<ScopedResultGuardrail>,
    /// Whether text that looks written to steer the model is quarantined.
    pub screen: bool,
}

impl Default for ToolRules {
    fn default() -> Self {
        Self {
            policy: Policy::default(),
            guardrails: Vec::new(),
            result_guardrails: Vec::new(),
            screen: true,
        }
    }
}

impl ToolRules {
    /// The keys of these settings.
    pub const KEYS: &[&str] = &["policy", "guardrails", "result_guardrails", "screen"];

    /// The operator's guardrails for one tool, in order.
    pub fn guardrails_for(&self, service: &str, task: &str) -> impl Iterator<Item = Guardrail> {
        let entries = self
            .guardrails
            .iter()
            .filter(move |entry| entry.applies_to(service, task));
        entries.map(|entry| entry.rule.clone())
    }

    /// The operator's result guardrails for one tool, in order.
    pub fn result_guardrails_for(
        &self,
        service: &str,
        task: &str,
    ) -> impl Iterator<Item = ResultGuardrail> {
        let entries = self
            .result_guardrails
            .iter()
            .filter(move |entry| entry.applies_to(service, task));
        entries.map(|entry| entry.rule.clone())
    }
}
