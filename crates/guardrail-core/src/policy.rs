//! Which tasks may be published and called at all.

use serde::{Deserialize, Serialize};

use crate::Glob;

/// The `tools.policy` list. The first rule that matches decides; with none, the task is allowed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(from = "Option<Vec<PolicyRule>>")]
pub struct Policy(Vec<PolicyRule>);

/// One entry of a [`Policy`].
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct PolicyRule {
    /// The services that the rule covers; all by default.
    pub service: Glob,
    /// The tasks that the rule covers; all by default.
    pub tasks: Vec<Glob>,
    /// What happens to them; allowed by default.
    pub action: Action,
}

/// The verdict of a [`PolicyRule`], written in any case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(try_from = "String", rename_all = "lowercase")]
pub enum Action {
    /// The task is published and can be called.
    Allow,
    /// The task is hidden and cannot be called.
    Reject,
}

impl Policy {
    /// A policy of these rules, in order.
    pub fn new(rules: Vec<PolicyRule>) -> Self {
        Self(rules)
    }

    /// The rules, in order.
    pub fn rules(&self) -> &[PolicyRule] {
        &self.0
    }

    /// Whether the task may be published and called.
    pub fn allows(&self, service: &str, task: &str) -> bool {
        self.deciding_rule(service, task)
            .is_none_or(|rule| rule.action == Action::Allow)
    }

    /// The first rule that covers the task.
    pub fn deciding_rule(&self, service: &str, task: &str) -> Option<&PolicyRule> {
        self.0.iter().find(|rule| {
            rule.service.matches(service) && rule.tasks.iter().any(|glob| glob.matches(task))
        })
    }
}

impl From<Option<Vec<PolicyRule>>> for Policy {
    fn from(rules: Option<Vec<PolicyRule>>) -> Self {
        Self(rules.unwrap_or_default())
    }
}

impl Default for PolicyRule {
    fn default() -> Self {
        Self {
            service: Glob::new("*"),
            tasks: vec![Glob::new("*")],
            action: Action::Allow,
        }
    }
}

impl TryFrom<String> for Action {
    type Error = String;

    fn try_from(word: String) -> Result<Self, String> {
        match word.to_ascii_lowercase().as_str() {
            "allow" => Ok(Self::Allow),
            "reject" => Ok(Self::Reject),
            _ => Err(format!(
                "unknown action {word:?}, expected `allow` or `reject`"
            )),
        }
    }
}
