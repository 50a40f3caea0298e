//! The `cli` task: run commands on devices.

use std::num::NonZeroU32;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use task_metadata::{Mcp, McpMetadata, Object, Task};

use super::filter_arguments::{Texts, WithFilters, split};
use super::{annotated, guardrails, prompts};
use crate::hosts::Filters;

const DESCRIPTION: &str = "Runs commands on network devices over SSH and returns each device's \
    output. Choose the devices with filters such as FL (names), FB (globs) or FG (a group); \
    get_nornir_hosts lists them. If a guardrail rejects one command, nothing is sent to any device.";

/// The declaration of `cli`, with its six guardrails and two prompts.
pub fn cli() -> Task {
    let metadata = McpMetadata {
        // What can really run depends on the operator's guards, so the hints promise nothing.
        tool: annotated(json!({
            "title": "Run CLI Commands",
            "readOnlyHint": false,
            "destructiveHint": true,
            "idempotentHint": false,
            "openWorldHint": true,
        })),
        prompts: vec![prompts::collect_operational_data(), prompts::troubleshoot()],
        guardrails: guardrails::declared(),
        ..McpMetadata::default()
    };
    Task::new::<WithFilters<Declared>, Output>("cli", DESCRIPTION)
        .with_mcp(Mcp::Published(metadata))
}

/// The arguments of a `cli` call. Deserializing refuses any that the task does not declare.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Object")]
pub struct CliArguments {
    /// One line each, none blank, and at least one.
    pub commands: Vec<String>,
    /// The devices to run them on.
    pub filters: Filters,
    /// Whether to send nothing, and answer with the commands.
    pub dry_run: bool,
    /// Whether results are keyed by host and command, rather than listed as records.
    pub to_dict: bool,
    /// Whether each output comes with `failed`, `exception` and the like.
    pub add_details: bool,
    /// Whether to enter enable mode first, if the caller says.
    pub enable: Option<bool>,
    /// How long to wait for one command's output, if the caller says.
    pub read_timeout: Option<Duration>,
    /// Whether to report progress.
    pub progress: bool,
}

impl TryFrom<Object> for CliArguments {
    type Error = String;

    fn try_from(arguments: Object) -> Result<Self, String> {
        let (declared, filters) = split::<Declared>(arguments)?;
        let texts = match declared.commands {
            Texts::One(text) => vec![text],
            Texts::Many(texts) => texts,
        };
        let lines = texts.iter().flat_map(|text| text.lines());
        let lines = lines.filter(|line| !line.trim().is_empty());
        let commands: Vec<_> = lines.map(str::to_owned).collect();
        if commands.is_empty() {
            return Err("commands: give at least one command".to_owned());
        }
        Ok(Self {
            commands,
            filters,
            dry_run: declared.dry_run,
            to_dict: declared.to_dict,
            add_details: declared.add_details,
            enable: declared.enable,
            read_timeout: declared
                .read_timeout
                .map(|s| Duration::from_secs(s.get().into())),
            progress: declared.progress,
        })
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Declared {
    /// The commands, as a list or one to a line.
    commands: Texts,
    /// Show what would be sent to each device, and send nothing.
    #[serde(default)]
    dry_run: bool,
    /// Key the results by host and command. If false, they are a list of records.
    #[serde(default = "yes")]
    to_dict: bool,
    /// Give each output with whether it failed, and why.
    #[serde(default)]
    add_details: bool,
    /// Enter enable mode first.
    enable: Option<bool>,
    /// Seconds to wait for each command's output.
    read_timeout: Option<NonZeroU32>,
    /// Report progress while the commands run.
    #[serde(default = "yes")]
    progress: bool,
    /// Has no effect: one SSH client serves for all three.
    #[serde(rename = "plugin")]
    _plugin: Option<Plugin>,
}

fn yes() -> bool {
    true
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
enum Plugin {
    Netmiko,
    Scrapli,
    Napalm,
}

#[derive(JsonSchema)]
#[serde(untagged)]
#[schemars(inline)]
#[expect(dead_code, reason = "only its schema is used")]
enum Output {
    /// Outputs by host, then by command.
    Keyed(Object),
    /// One record for each host and command.
    Records(Vec<Value>),
}
