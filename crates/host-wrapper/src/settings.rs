//! The proxy's settings.

use std::collections::BTreeSet;
use std::num::{NonZeroU32, NonZeroUsize};
use std::path::Path;
use std::time::Duration;

use indexmap::IndexMap;
use mcp_gate::settings::{Section, SettingsError};
use mcp_gate::{HttpSettings, ResultLimits, ToolRules};
use serde_json::Value;

use crate::{Server, ServerSettings};

/// Validated settings.
#[derive(Debug, Default)]
pub struct Settings {
    /// The servers behind the proxy.
    pub servers: Vec<Server>,
    /// The operator's policy and guardrails.
    pub rules: ToolRules,
    /// Bounds on what servers may do.
    pub limits: Limits,
    /// The HTTP edge.
    pub http: HttpSettings,
}

/// Bounds on what servers may do.
#[derive(Clone, Debug)]
pub struct Limits {
    /// How long a call may take.
    pub call: Duration,
    /// How often definitions are read again, in case a server changes them silently.
    pub recheck: Duration,
    /// The size of one message from a server.
    pub result_bytes: usize,
    /// The shape of a result.
    pub result: ResultLimits,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            call: Duration::from_secs(600),
            recheck: Duration::from_secs(10),
            result_bytes: 32 * 1024 * 1024,
            result: ResultLimits::default(),
        }
    }
}

impl Settings {
    /// Validates settings. Servers start in `folder`, unless they name another.
    pub fn parse(source: Value, folder: &Path) -> Result<Self, SettingsError> {
        let mut root = Section::root(source)?;
        let http = root.take_all(HttpSettings::KEYS)?;
        let entries: IndexMap<String, ServerSettings> = root.take("servers")?.unwrap_or_default();

        let mut tools = root.section("tools")?;
        let rules = tools.take_all(ToolRules::KEYS)?;
        tools.finish()?;

        let (mut section, default) = (root.section("limits")?, Limits::default());
        let seconds = |seconds: NonZeroU32| Duration::from_secs(seconds.get().into());
        let limits = Limits {
            call: section.take("call_seconds")?.map_or(default.call, seconds),
            recheck: section
                .take("recheck_seconds")?
                .map_or(default.recheck, seconds),
            result_bytes: section
                .take("result_bytes")?
                .map_or(default.result_bytes, NonZeroUsize::get),
            result: section.take_all(ResultLimits::KEYS)?,
        };
        section.finish()?;
        root.finish()?;

        let servers = entries.into_iter().map(|(name, mut entry)| {
            entry.cwd = Some(entry.cwd.map_or(folder.to_owned(), |cwd| folder.join(cwd)));
            let place = format!("servers.{}", name.escape_debug());
            Server::new(&name, entry).map_err(|error| SettingsError {
                place,
                cause: error.to_string(),
            })
        });
        Ok(Self {
            servers: servers.collect::<Result<_, _>>()?,
            rules,
            limits,
            http,
        })
    }

    /// The servers that the rules name exactly.
    pub fn services_in_rules(&self) -> BTreeSet<&str> {
        let rules = &self.rules;
        let policy = rules
            .policy
            .rules()
            .iter()
            .map(|rule| rule.service.as_str());
        let calls = rules.guardrails.iter().map(|entry| entry.service.as_str());
        let results = rules
            .result_guardrails
            .iter()
            .map(|entry| entry.service.as_str());
        policy
            .chain(calls)
            .chain(results)
            .filter(|service| !service.contains(['*', '?', '[']))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_mistake_is_named_with_its_place() {
        let cases = [
            (
                json!({"server": {}}),
                "server: unknown key; did you mean `servers`?",
            ),
            (
                json!({"servers": {"a": {}}}),
                "servers.a: give either `command` or `url`",
            ),
            (
                json!({"servers": {"a": {"command": "x", "arg": []}}}),
                "servers.a.arg: unknown field",
            ),
            (
                json!({"servers": {"a b": {"command": "x"}}}),
                "servers.a b: a server's name",
            ),
            (
                json!({"servers": {"a": {"url": "ftp://h"}}}),
                "servers.a: `url` must start with http",
            ),
            (
                json!({"limits": {"call_seconds": 0}}),
                "limits.call_seconds: invalid",
            ),
            (
                json!({"tools": {"hardening": {}}}),
                "tools.hardening: unknown key",
            ),
        ];
        for (settings, start) in cases {
            let error = Settings::parse(settings, Path::new("."))
                .unwrap_err()
                .to_string();
            assert!(error.starts_with(start), "{error}");
        }
    }
}
