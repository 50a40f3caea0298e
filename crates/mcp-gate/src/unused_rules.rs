//! Finds rules that match nothing, which is how a typo in a service or task shows.

use std::collections::BTreeSet;

use crate::ToolRules;

impl ToolRules {
    /// One line for each rule that applies to none of these (service, task) pairs.
    pub fn unused(&self, tasks: &[(&str, &str)]) -> BTreeSet<String> {
        let has_task = |is_meant: &dyn Fn(&str, &str) -> bool| {
            tasks.iter().any(|(service, task)| is_meant(service, task))
        };
        let mut notes = BTreeSet::new();
        let mut note = |key: &str, index: usize, service: &str, task: &str| {
            notes.insert(format!(
                "tools.{key}[{index}] matches nothing: service {service:?} has no task {task:?} now"
            ));
        };

        for (index, rule) in self.policy.rules().iter().enumerate() {
            for glob in &rule.tasks {
                if !has_task(&|service, task| rule.service.matches(service) && glob.matches(task)) {
                    note("policy", index, rule.service.as_str(), glob.as_str());
                }
            }
        }
        for (index, entry) in self.guardrails.iter().enumerate() {
            if !has_task(&|service, task| entry.applies_to(service, task)) {
                note("guardrails", index, &entry.service, &entry.task);
            }
        }
        for (index, entry) in self.result_guardrails.iter().enumerate() {
            if !has_task(&|service, task| entry.applies_to(service, task)) {
                note(
                    "result_guardrails",
                    index,
                    entry.service.as_str(),
                    entry.task.as_str(),
                );
            }
        }
        notes
    }
}

impl<Route> crate::Tool<Route> {
    /// One line for each guardrail on a field that this input schema does not have.
    pub fn unused_guardrails(
        &self,
        input_schema: &serde_json::Value,
    ) -> impl Iterator<Item = String> {
        let fields = self.call_rules.rules().iter().map(|rule| &rule.field);
        let unknown = fields.filter(|field| input_schema["properties"].get(field).is_none());
        unknown.map(|field| {
            format!(
                "a guardrail of {} matches nothing: the task has no argument {field:?}",
                self.name()
            )
        })
    }
}
