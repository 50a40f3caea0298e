//! Finds rules that match nothing, which is how a typo in a service, task or field shows.

use std::collections::{BTreeMap, BTreeSet};

use mcp_gate::ToolRules;
use serde_json::Value;

use crate::publish::Published;

/// One line for each rule that cannot apply to anything that is there now.
pub(crate) fn find(rules: &ToolRules, services: &BTreeMap<String, Published>) -> BTreeSet<String> {
    let has_task = |is_meant: &dyn Fn(&str, &str) -> bool| {
        services
            .iter()
            .any(|(service, found)| found.tasks.iter().any(|task| is_meant(service, task)))
    };
    let mut notes = BTreeSet::new();
    let mut note = |key: &str, index: usize, service: &str, task: &str| {
        notes.insert(format!(
            "tools.{key}[{index}] matches nothing: service {service:?} has no task {task:?} now"
        ));
    };

    for (index, rule) in rules.policy.rules().iter().enumerate() {
        for glob in &rule.tasks {
            if !has_task(&|service, task| rule.service.matches(service) && glob.matches(task)) {
                note("policy", index, rule.service.as_str(), glob.as_str());
            }
        }
    }
    for (index, entry) in rules.guardrails.iter().enumerate() {
        if !has_task(&|service, task| entry.applies_to(service, task)) {
            note("guardrails", index, &entry.service, &entry.task);
        }
    }
    for (index, entry) in rules.result_guardrails.iter().enumerate() {
        if !has_task(&|service, task| entry.applies_to(service, task)) {
            note(
                "result_guardrails",
                index,
                entry.service.as_str(),
                entry.task.as_str(),
            );
        }
    }

    let tools = services.values().flat_map(|service| &service.tools);
    for tool in tools.filter(|tool| !tool.call_rules.rules().is_empty()) {
        // The declared schema, since the published one leaves refused arguments out.
        let declared: Value = serde_json::from_str(&tool.route.declaration).unwrap_or_default();
        let fields = tool.call_rules.rules().iter().map(|rule| &rule.field);
        for field in
            fields.filter(|field| declared["inputSchema"]["properties"].get(field).is_none())
        {
            let name = tool.name();
            notes.insert(format!(
                "a guardrail of {name} matches nothing: the task has no argument {field:?}"
            ));
        }
    }
    notes
}
