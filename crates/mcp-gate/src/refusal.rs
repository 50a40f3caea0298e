//! Why a call has no result.

/// A decision against a call, or against its result. It displays as the text for the model.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{text}")]
pub struct Refusal {
    rule: &'static str,
    text: String,
}

impl Refusal {
    /// A refusal by the rule with this short, stable name.
    pub fn new(rule: &'static str, text: impl Into<String>) -> Self {
        Self {
            rule,
            text: text.into(),
        }
    }

    /// A refusal in the ADR's two lines: who rejected which tool, then why.
    pub fn of_call(rule: &'static str, tool: &str, by: &str, why: impl std::fmt::Display) -> Self {
        Self::new(
            rule,
            format!("MCP tool call '{tool}' rejected by {by}\n{why}"),
        )
    }

    /// A refusal of what came back, after the call has had its effect.
    pub fn of_result(rule: &'static str, tool: &str, why: impl std::fmt::Display) -> Self {
        Self::new(
            rule,
            format!("MCP tool call '{tool}' ran, but its result is withheld\n{why}"),
        )
    }

    /// The name of the rule behind it.
    pub fn rule(&self) -> &'static str {
        self.rule
    }
}
