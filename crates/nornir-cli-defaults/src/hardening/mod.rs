//! Lets a task run only with arguments that are known to be harmless, and a task that changes
//! things only with the operator's consent.
//!
//! ```
//! use guardrail_core::Policy;
//! use nornir_cli_defaults::hardening::{Hardening, Verdict};
//! use nornir_cli_defaults::{hosts::Fleet, tasks};
//! use serde_json::json;
//!
//! let guard = Hardening::default().task("nornir", &tasks::cli(), &Policy::default());
//! let check = |arguments: serde_json::Value| {
//!     guard.check(arguments.as_object().unwrap(), &Fleet::default())
//! };
//! assert_eq!(check(json!({"commands": "show clock"})), Ok(Verdict::Runs));
//!
//! let refusal = check(json!({"commands": "show clock", "tf": "../x"})).unwrap_err();
//! assert_eq!(refusal.rule(), "hardening.arguments");
//! assert!(refusal.to_string().contains("writes files on the worker"));
//! ```
//!
//! What each task does is data, in `profiles/`.

mod commands;
mod consent;
mod files;
mod guard;
mod kind;
mod platforms;
mod profile;
mod refusal;
mod schema;
mod values;

use std::collections::HashMap;
use std::sync::Arc;

use guardrail_core::Policy;
use indexmap::IndexMap;
use serde::Deserialize;
use task_metadata::Task;

pub use consent::ConsentNeeded;
pub use guard::{JobAccess, Reach, TaskGuard, Verdict};
pub use refusal::Refusal;

use crate::hosts::Host;
use crate::reader::{AllowedCommand, CommandGuard, Platform};
use files::Files;
use platforms::Platforms;

/// The `tools.hardening` section of an inventory.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct HardeningSettings {
    commands: Option<bool>,
    arguments: Option<bool>,
    secrets: Option<bool>,
    allow_commands: Vec<AllowedCommand>,
    /// By glob on the host's name. The first that matches wins over the inventory's platform.
    platforms: IndexMap<String, Platform>,
    /// What a host may be, when nothing says what it is.
    assume_platforms: Vec<Platform>,
    /// By service, then by task.
    trust_arguments: HashMap<String, HashMap<String, Vec<String>>>,
    files: Files,
}

/// The checks that come after a task's declared guardrails. Clones share their settings.
#[derive(Clone, Debug)]
pub struct Hardening(Arc<Layers>);

#[derive(Debug)]
struct Layers {
    commands: bool,
    arguments: bool,
    secrets: bool,
    command_guard: CommandGuard,
    platforms: Platforms,
    trust_arguments: HashMap<String, HashMap<String, Vec<String>>>,
    files: Files,
}

impl Default for Hardening {
    fn default() -> Self {
        Self::new(HardeningSettings::default(), false)
    }
}

impl Hardening {
    /// `disable_builtin_guardrails` turns the command reader off, unless the settings turn it on.
    pub fn new(settings: HardeningSettings, disable_builtin_guardrails: bool) -> Self {
        let commands = settings.commands.unwrap_or(!disable_builtin_guardrails);
        let command_guard = if commands {
            CommandGuard::new(settings.allow_commands)
        } else {
            CommandGuard::danger_allow_all()
        };
        Self(Arc::new(Layers {
            commands,
            arguments: settings.arguments.unwrap_or(true),
            secrets: settings.secrets.unwrap_or(true),
            command_guard,
            platforms: Platforms::new(settings.platforms, settings.assume_platforms),
            trust_arguments: settings.trust_arguments,
            files: settings.files,
        }))
    }

    /// Builds the guard of one task. `policy` says whether the operator consents to it.
    pub fn task(&self, service: &str, task: &Task, policy: &Policy) -> TaskGuard {
        TaskGuard::new(Arc::clone(&self.0), service, task, policy)
    }

    /// Whether results are to be redacted.
    pub fn secrets(&self) -> bool {
        self.0.secrets
    }

    /// The command reader, which passes everything while `commands` is off.
    pub fn command_guard(&self) -> &CommandGuard {
        &self.0.command_guard
    }

    /// The platform pinned for the host, or else the one that its inventory names.
    pub fn platform_of(&self, host: &Host) -> Option<Platform> {
        self.0.platforms.of(host)
    }
}
