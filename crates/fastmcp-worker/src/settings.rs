//! The worker's settings: its entry in a NorFab inventory, or a file of the same form.

use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Duration;

use mcp_gate::settings::{Section, SettingsError};
use mcp_gate::{HttpSettings, ToolRules};
use nornir_cli_defaults::hardening::Hardening;
use serde_json::Value;

/// As long as NorFab's own client waits.
const DEFAULT_JOB_TIMEOUT: u32 = 600;

/// Keys that NorFab reads for any worker, and that mean nothing here.
const NORFAB_KEYS: &[&str] = &[
    "service",
    "broker_endpoint",
    "autostart_watchdog",
    "jobs_compress",
    "logging",
    "max_concurrent_jobs",
    "memory_threshold_action",
    "memory_threshold_mbyte",
    "watchdog_interval",
];

/// Validated settings.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The HTTP edge.
    pub http: HttpSettings,
    /// The operator's policy and guardrails.
    pub rules: ToolRules,
    /// Whether the rules that tasks declare are dropped.
    pub disable_builtin_guardrails: bool,
    /// The guards beyond the declared rules.
    pub hardening: Hardening,
    /// How long a call waits in the queue, and then how long for its job.
    pub job_timeout: Duration,
    /// As given, for the `get_inventory` task.
    pub(crate) source: Arc<Value>,
}

impl Settings {
    /// Validates settings. Null gives the defaults.
    ///
    /// Workers often share an inventory file, so an unknown key at the top level is only logged,
    /// unless it looks like one of ours that is misspelt or has slipped out of `tools`.
    pub fn parse(source: Value) -> Result<Self, SettingsError> {
        let mut root = Section::root(source.clone())?;
        let http = root.take_all(HttpSettings::KEYS)?;
        let job_timeout = root
            .take("job_timeout")?
            .map_or(DEFAULT_JOB_TIMEOUT, NonZeroU32::get);

        let mut tools = root.section("tools")?;
        let rules = tools.take_all(ToolRules::KEYS)?;
        let disable_builtin_guardrails = tools.take("disable_builtin_guardrails")?.unwrap_or(false);
        let hardening = tools.take("hardening")?.unwrap_or_default();
        tools.finish()?;

        for key in root.finish_leniently()? {
            if ToolRules::KEYS.contains(&&*key)
                || key == "hardening"
                || key == "disable_builtin_guardrails"
            {
                return Err(SettingsError {
                    place: key,
                    cause: "indent this key under `tools`".to_owned(),
                });
            }
            if !NORFAB_KEYS.contains(&&*key) {
                tracing::warn!("the setting {key:?} is unknown, and ignored");
            }
        }
        Ok(Self {
            http,
            rules,
            disable_builtin_guardrails,
            hardening: Hardening::new(hardening, disable_builtin_guardrails),
            job_timeout: Duration::from_secs(job_timeout.into()),
            source: Arc::new(source),
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_mistake_stops_the_start_and_names_its_place() {
        let rule = |key: &str, value: Value| {
            let good =
                json!({"service": "s", "task": "t", "field": "f", "type": "regex", "match": "x"});
            let mut bad = good.clone();
            bad[key] = value;
            json!({"tools": {"guardrails": [good, bad]}})
        };
        let cases = [
            (rule("type", json!("glob")), "tools.guardrails[1]", "glob"),
            (
                rule("match", json!(["fine", "(open"])),
                "tools.guardrails[1]",
                "match[1]",
            ),
            (rule("mesage", json!("x")), "tools.guardrails[1]", "mesage"),
            (
                json!({"tools": {"guardrails": {"field": "f"}}}),
                "tools.guardrails",
                "sequence",
            ),
            (
                json!({"tools": {"polcy": []}}),
                "tools.polcy",
                "did you mean `policy`?",
            ),
            (
                json!({"tools": {"policy": [{"action": "deny"}]}}),
                "tools.policy[0].action",
                "deny",
            ),
            (
                json!({"tools": {"hardening": {"secret": false}}}),
                "tools.hardening",
                "secret",
            ),
            (
                json!({"tools": {"disable_builtin_guardrails": "no"}}),
                "tools.disable_builtin",
                "boolean",
            ),
            (json!({"tool": {}}), "tool", "did you mean `tools`?"),
            (
                json!({"guardrails": []}),
                "guardrails",
                "indent this key under `tools`",
            ),
            (
                json!({"authentication_enable": true}),
                "authentication_enable",
                "did you mean",
            ),
            (
                json!({"authentication_enabled": "maybe"}),
                "authentication_enabled",
                "true or false",
            ),
            (json!({"port": 70000}), "port", "port number"),
            (json!({"job_timeout": 0}), "job_timeout", "nonzero"),
            (json!(["a list"]), "the top level", "key: value"),
        ];
        for (settings, place, cause) in cases {
            let error = Settings::parse(settings).unwrap_err();
            assert!(
                error.place.starts_with(place) && error.cause.contains(cause),
                "{error}"
            );
        }
    }

    #[test]
    fn empty_sections_quoted_values_and_other_workers_keys_are_accepted() {
        let settings = Settings::parse(json!({
            "service": "fastmcp",
            "site_notes": "shared with other workers",
            "port": "8100",
            "authentication_enabled": "Yes",
            "auth_bearer": null,
            "tools": {"guardrails": null, "policy": null},
        }));
        let http = settings.unwrap().http;
        assert_eq!(
            (http.host.as_str(), http.port, http.authentication_enabled),
            ("127.0.0.1", 8100, true)
        );
    }
}
