use std::time::Duration;

use guardrail_core::CallRules;
use serde_json::{Value, json};

use super::*;
use crate::hosts::Host;

fn rejection(arguments: Value) -> Option<String> {
    let rules = CallRules::new(cli_guardrails()).unwrap();
    let verdict = rules.check(arguments.as_object().unwrap());
    verdict
        .err()
        .map(|rejection| rejection.message().to_owned())
}

#[test]
fn each_of_the_six_rules_rejects_its_commands() {
    let cases = [
        (
            "reboot, reload, or restart",
            ["reboot", "  RELOAD in 5", "request system power-off"],
        ),
        (
            "configuration mode",
            ["configure terminal", "conf t", "system-view"],
        ),
        (
            "destructive or state-changing",
            ["commit", "clear counters", "show clock\nerase nvram:"],
        ),
        ("shell mode", ["bash", "start shell", "run guestshell"]),
        (
            "OS/image/package operation",
            ["install all", "boot system x", "software add x"],
        ),
        (
            "outbound session",
            ["ssh 192.0.2.1", "telnet 192.0.2.1", "\tssh"],
        ),
    ];
    assert_eq!(cli_guardrails().len(), cases.len());
    for (kind, commands) in cases {
        for command in commands {
            let message = rejection(json!({"commands": ["show version", command]})).unwrap();
            assert!(
                message.ends_with(&format!(" {kind} command.")),
                "{command}: {message}"
            );
        }
    }
}

#[test]
fn reads_and_urls_pass_and_a_dry_run_changes_nothing() {
    for commands in [
        json!("show version"),
        json!(["show reload"]),
        json!("nf://cli/commands.txt"),
    ] {
        assert_eq!(rejection(json!({"commands": commands})), None);
    }
    assert!(rejection(json!({"commands": "conf t", "dry_run": true})).is_some());
}

#[test]
fn cli_declares_its_rules_prompts_and_arguments() {
    let task = json!(cli());
    assert_eq!(task["mcp"]["guardrails"].as_array().unwrap().len(), 6);
    assert_eq!(
        task["mcp"]["prompts"][0]["name"],
        "collect_operational_data"
    );
    assert_eq!(task["mcp"]["prompts"][1]["name"], "troubleshoot");
    let names = task["inputSchema"]["properties"]
        .as_object()
        .unwrap()
        .keys();
    let mut names: Vec<_> = names.map(String::as_str).collect();
    names.sort_unstable();
    assert_eq!(
        names.join(" "),
        "FB FC FG FH FL FM FN FP FR FT FX \
         add_details commands dry_run enable plugin progress read_timeout to_dict"
    );
    for task in [cli(), get_nornir_hosts()] {
        assert_eq!(task.input_schema["additionalProperties"], false);
    }
}

#[test]
fn cli_arguments_have_norfabs_defaults() {
    let call =
        json!({"commands": ["a\r\n\n b", "c"], "FB": "r*", "read_timeout": 5, "plugin": "scrapli"});
    let arguments: CliArguments = serde_json::from_value(call).unwrap();
    assert_eq!(arguments.commands, ["a", " b", "c"]);
    assert_eq!(arguments.read_timeout, Some(Duration::from_secs(5)));
    assert!(
        arguments.to_dict && arguments.progress && !arguments.dry_run && !arguments.add_details
    );
    let hosts = [Host::named("r1"), Host::named("s1")];
    assert_eq!(arguments.filters.select(&hosts).unwrap(), [&hosts[0]]);
}

#[test]
fn bad_arguments_are_refused_by_name() {
    let cases = [
        (json!({}), "missing field `commands`"),
        (json!({"commands": [" "]}), "commands: give at least one"),
        (
            json!({"commands": [1]}),
            "commands: expected a string or a list of strings",
        ),
        (json!({"commands": "a", "fl": "r1"}), "unknown field `fl`"),
        (
            json!({"commands": "a", "\x1b": 1}),
            "unknown field `\u{fffd}`",
        ),
        (
            json!({"commands": "a", "dry_run": "yes"}),
            "dry_run: invalid type",
        ),
        (
            json!({"commands": "a", "read_timeout": 0}),
            "read_timeout: invalid",
        ),
        (json!({"commands": "a", "FL": null}), "filter FL must be"),
    ];
    for (call, words) in cases {
        let error = serde_json::from_value::<CliArguments>(call)
            .unwrap_err()
            .to_string();
        assert!(error.contains(words), "{error}");
    }
    let error = serde_json::from_value::<GetNornirHostsArguments>(json!({"brief": true}));
    assert!(
        error
            .unwrap_err()
            .to_string()
            .contains("unknown field `brief`")
    );
}

#[test]
fn host_details_spell_what_is_unset_as_norfab_does() {
    let host = Host {
        port: Some(22),
        ..Host::named("r1")
    };
    assert_eq!(
        json!(HostDetails::new(&host, Some("ops"))),
        json!({"platform": "None", "hostname": "None", "port": "22", "groups": [], "username": "ops"})
    );
}
