//! Finds the rules that match nothing in the fabric as it is now.

use std::collections::{BTreeMap, BTreeSet};

use mcp_gate::ToolRules;
use serde_json::Value;

use crate::publish::Published;

/// One line for each rule whose service, task or field is not there.
pub(crate) fn find(rules: &ToolRules, services: &BTreeMap<String, Published>) -> BTreeSet<String> {
    let tasks = services.iter().flat_map(|(service, found)| {
        found
            .tasks
            .iter()
            .map(|task| (service.as_str(), task.as_str()))
    });
    let mut notes = rules.unused(&tasks.collect::<Vec<_>>());

    let tools = services.values().flat_map(|service| &service.tools);
    for tool in tools.filter(|tool| !tool.call_rules.rules().is_empty()) {
        // The declared schema, since the published one leaves refused arguments out.
        let declared: Value = serde_json::from_str(&tool.route.declaration).unwrap_or_default();
        notes.extend(tool.unused_guardrails(&declared["inputSchema"]));
    }
    notes
}
