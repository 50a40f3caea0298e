//! Judges a command as the `cli` tool would, with no fabric and no device.

use std::sync::Arc;

use mcp_gate::Tool;
use nornir_cli_defaults::hardening::Verdict;
use nornir_cli_defaults::hosts::Fleet;
use nornir_cli_defaults::reader::{CommandGuard, Platform, Target};
use serde::Serialize;
use serde_json::json;
use task_metadata::{Object, TaskResult};

use crate::publish::{self, Route};
use crate::{NORNIR, Settings};

/// The guards of the `cli` tool under some settings.
pub struct CommandCheck {
    /// Absent when the policy rejects `cli`.
    tool: Option<Arc<Tool<Route>>>,
}

/// What would become of a command.
#[derive(Debug, Serialize)]
pub struct Judgement {
    /// Whether it passes every guard.
    pub allowed: bool,
    /// Whether the command reader alone understands it as read-only.
    pub read_only: bool,
    /// Why, for a person.
    pub reason: String,
}

impl CommandCheck {
    /// Compiles the guards.
    pub fn new(settings: &Settings) -> Self {
        let cli = nornir_cli_defaults::tasks::cli();
        let tasks = vec![(cli.name.clone(), json!(cli).to_string().into())];
        let mut published =
            publish::service(settings, NORNIR, &[(String::new(), Some(Arc::new(tasks)))]);
        Self {
            tool: published.tools.pop(),
        }
    }

    /// Judges a command for a device of this platform, or with no platform information.
    pub fn judge(&self, command: &str, platform: Option<Platform>) -> Judgement {
        let target = platform.map_or(Target::Unknown, Target::Platform);
        let reading = CommandGuard::default().explain(command, target);
        let refusal = self.refusal(command, platform);
        Judgement {
            allowed: refusal.is_none(),
            read_only: reading.is_ok(),
            reason: refusal.or(reading.ok()).unwrap_or_else(|| {
                "It is not known to be read-only, but your `tools.hardening` settings let it pass.".to_owned()
            }),
        }
    }

    fn refusal(&self, command: &str, platform: Option<Platform>) -> Option<String> {
        let Some(tool) = &self.tool else {
            return Some("`tools.policy` rejects the `cli` task.".to_owned());
        };
        let arguments = Object::from_iter([("commands".to_owned(), command.into())]);
        let (guard, fleet) = (
            &tool.route.guard,
            platform.map(one_device).unwrap_or_default(),
        );
        if let Err(rejection) = tool.call_rules.check(&arguments) {
            let hint = guard
                .hint(&arguments, &fleet)
                .map(|hint| format!(" {hint}"));
            return Some(format!(
                "{}{}",
                rejection.message(),
                hint.unwrap_or_default()
            ));
        }
        match guard.check(&arguments, &fleet) {
            Ok(Verdict::Runs) => None,
            Ok(Verdict::NeedsConsent(consent)) => Some(consent.to_string()),
            Err(refusal) => Some(refusal.to_string()),
        }
    }
}

fn one_device(platform: Platform) -> Fleet {
    let device =
        json!({"platform": platform.name(), "hostname": "None", "port": "None", "groups": []});
    let mut fleet = Fleet::default();
    fleet
        .insert("", &TaskResult::completed(json!({"device": device})).into())
        .expect("the listing is well formed");
    fleet
}
