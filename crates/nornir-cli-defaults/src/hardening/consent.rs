//! The operator's consent to a task that changes things.

use std::fmt;

use guardrail_core::{Action, Glob, Policy};
use serde_json::Value;

use super::profile;

/// Whether the rule that decides on the task allows it by name.
///
/// A bare `*` names nothing, except in a rule for a service that has no profiles: there the
/// operator has no other way to say "all of this service".
pub(super) fn is_given(policy: &Policy, service: &str, task: &str) -> bool {
    let is_named = |glob: &Glob| glob.as_str().contains(|c| c != '*' && c != '?');
    policy.deciding_rule(service, task).is_some_and(|rule| {
        let names_task = rule.tasks.iter().any(|g| is_named(g) && g.matches(task));
        let names_service = is_named(&rule.service) && !profile::has_profiles(service);
        rule.action == Action::Allow && (names_task || names_service)
    })
}

/// A call that passed every check, to a task that the operator has not consented to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConsentNeeded {
    pub(super) service: String,
    pub(super) task: String,
    pub(super) does: &'static str,
}

impl ConsentNeeded {
    /// The id under which to record a call that is refused for want of consent.
    pub const RULE: &'static str = "hardening.consent";

    /// What the task does, such as "changes the configuration of devices".
    pub fn does(&self) -> &str {
        self.does
    }

    /// The entry of `tools.policy` that gives consent.
    pub fn policy_line(&self) -> String {
        let (service, task) = (yaml_glob(&self.service), yaml_glob(&self.task));
        format!("- {{service: {service}, tasks: [{task}], action: allow}}")
    }
}

impl fmt::Display for ConsentNeeded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "The task {:?} {}, so it needs the operator's consent. To give it, the operator adds \
             this line at the top of tools.policy: {}",
            self.task,
            self.does,
            self.policy_line()
        )
    }
}

/// A glob that matches this name alone, as a YAML scalar.
fn yaml_glob(name: &str) -> String {
    let is_word = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
    let is_keyword = ["true", "false", "yes", "no", "on", "off", "null"]
        .iter()
        .any(|keyword| keyword.eq_ignore_ascii_case(name));
    if is_word && !is_keyword {
        return name.to_owned();
    }
    let glob = name
        .replace('[', "[[]")
        .replace('*', "[*]")
        .replace('?', "[?]");
    Value::from(glob).to_string()
}
