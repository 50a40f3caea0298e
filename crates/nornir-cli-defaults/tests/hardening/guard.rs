//! Consent, settings, the published schema, and what a guard tells the worker.

use guardrail_core::Policy;
use nornir_cli_defaults::hardening::{
    Hardening, HardeningSettings, JobAccess, Reach, TaskGuard, Verdict,
};
use nornir_cli_defaults::hosts::Fleet;
use nornir_cli_defaults::tasks;
use serde_json::{Value, json};
use task_metadata::Object;

use crate::{fleet, guard_of, hardening, object, outcome, policy, task};

fn default_guard(path: &str) -> TaskGuard {
    let declared = ["commands", "FL"];
    guard_of(path, &declared, &Hardening::default(), &Policy::default())
}

#[test]
fn consent_is_an_allow_rule_that_names_the_task() {
    for (path, rules, consents) in [
        ("nornir.cfg", "[]", false),
        ("nornir.cfg", "[{tasks: [cfg]}]", true),
        (
            "nornir.cfg",
            "[{service: nornir, tasks: ['*', 'c*']}]",
            true,
        ),
        (
            "nornir.cfg",
            "[{service: nornir, tasks: ['*', cli]}]",
            false,
        ),
        ("nornir.cfg", "[{service: nornir}, {tasks: [cfg]}]", false),
        ("nornir.cfg", "[{tasks: [cfg], action: reject}]", false),
        ("nornir.new", "[{service: nornir, tasks: ['**']}]", false),
        ("netbox.rest", "[{service: netbox}]", false),
        ("acme.get_x", "[{tasks: ['get_*']}]", true),
        ("acme.get_x", "[{service: acme, tasks: ['*']}]", true),
        ("acme.get_x", "[{service: '*', tasks: ['*']}]", false),
    ] {
        let guard = guard_of(path, &[], &Hardening::default(), &policy(rules));
        let runs = guard.check(&Object::new(), &fleet()) == Ok(Verdict::Runs);
        assert_eq!(runs, consents, "{path} under {rules}");
    }
}

#[test]
fn the_line_to_add_gives_consent() {
    for path in ["nornir.cfg", "acme.on", "a: b.x[1]*"] {
        let verdict = default_guard(path).check(&Object::new(), &fleet());
        let Ok(Verdict::NeedsConsent(needed)) = verdict else {
            panic!("{path}: {verdict:?}")
        };
        let policy = policy(&needed.policy_line());
        let guard = guard_of(path, &[], &Hardening::default(), &policy);
        assert_eq!(outcome(&guard, &Object::new(), &fleet()), "runs", "{path}");
    }
}

#[test]
fn disabling_builtin_guardrails_turns_the_reader_off_unless_it_is_set() {
    for (settings, runs) in [("{}", true), ("{commands: true}", false)] {
        let hardening = Hardening::new(serde_yaml::from_str(settings).unwrap(), true);
        let guard = guard_of("nornir.cli", &["commands"], &hardening, &Policy::default());
        let verdict = guard.check(&object(json!({"commands": "reload"})), &fleet());
        assert_eq!(verdict.is_ok(), runs, "{settings}");
        assert!(hardening.secrets());
    }
}

#[test]
fn bad_settings_name_their_cause() {
    for (settings, words) in [
        ("{argument: false}", "unknown field `argument`"),
        ("{files: [templates/*]}", "must start with nf://"),
        ("{platforms: {r1: cisco_oops}}", "unknown platform"),
    ] {
        let error = serde_yaml::from_str::<HardeningSettings>(settings).unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    }
}

#[test]
fn with_no_fleet_sh_is_show_unless_linux_could_be_reached() {
    for (settings, runs) in [
        ("{}", true),
        ("{assume_platforms: [cisco_ios, linux]}", false),
        ("{platforms: {'srv*': linux}}", false),
        ("{platforms: {'*': cisco_ios}}", true),
    ] {
        let guard = hardening(settings).task("nornir", &tasks::cli(), &Policy::default());
        let verdict = guard.check(
            &object(json!({"commands": "sh version"})),
            &Fleet::default(),
        );
        assert_eq!(verdict.is_ok(), runs, "{settings}");
    }
}

#[test]
fn a_refusal_repeats_no_value_and_escapes_a_name() {
    let arguments = object(json!({"x\u{1b}[2J": "hunter2"}));
    let message = outcome(&default_guard("nornir.cli"), &arguments, &fleet());
    assert!(message.contains(r#""x\u{1b}[2J""#), "{message}");
    assert!(!message.contains("hunter2"), "{message}");
}

fn published(settings: &str, name: &str, schema: Value) -> Value {
    let task = task(name, schema);
    let guard = hardening(settings).task("nornir", &task, &Policy::default());
    guard.published_schema(&task).into()
}

#[test]
fn the_published_schema_leaves_out_what_is_refused() {
    let schema = json!({
        "$defs": {"Plugin": {"$ref": "#/$defs/Name"}, "Name": {}, "Test": {}},
        "properties": {
            "plugin": {"$ref": "#/$defs/Plugin"},
            "tests": {"items": {"$ref": "#/$defs/Test"}},
            "job_data": {},
        },
        "additionalProperties": true,
    });
    let expected = json!({
        "$defs": {"Plugin": {"$ref": "#/$defs/Name"}, "Name": {}},
        "properties": {"plugin": {"$ref": "#/$defs/Plugin"}},
        "additionalProperties": false,
    });
    assert_eq!(published("{}", "cli", schema.clone()), expected);
    assert_eq!(
        published("{arguments: false}", "cli", schema.clone()),
        schema
    );

    let opened = "{files: ['nf://a/*'], trust_arguments: {nornir: {cli: [tests, extra]}}}";
    let mut expected = schema.clone();
    expected["properties"]["extra"] = json!({});
    expected["additionalProperties"] = json!(false);
    assert_eq!(published(opened, "cli", schema), expected);
}

#[test]
fn a_required_argument_that_is_refused_says_so() {
    let schema = json!({"properties": {"suite": {"type": "string"}}, "required": ["suite"]});
    let published = published("{}", "test", schema);
    assert_eq!(published["required"], json!(["suite"]));
    let description = published["properties"]["suite"]["description"].to_string();
    assert!(
        description.contains("tools.hardening.files"),
        "{description}"
    );
}

#[test]
fn the_published_schema_describes_calls_that_work() {
    let echo = json!({"properties": {"job": {}}, "required": ["job"]});
    let expected = json!({"properties": {}, "required": [], "additionalProperties": false});
    assert_eq!(published("{}", "echo", echo), expected);
    let network = published("{}", "network", json!({"properties": {"fun": {}}}));
    assert_eq!(network["properties"]["count"], json!({}));
}

#[test]
fn our_own_tasks_lose_no_argument() {
    for task in [tasks::cli(), tasks::get_nornir_hosts()] {
        let guard = Hardening::default().task("nornir", &task, &Policy::default());
        let published = guard.published_schema(&task);
        assert_eq!(published["properties"], task.input_schema["properties"]);
    }
}

#[test]
fn only_a_harmless_short_form_gets_a_hint() {
    let hint = |command: &str, host: &str| {
        let arguments = object(json!({"commands": ["show clock", command], "FL": [host]}));
        default_guard("nornir.cli").hint(&arguments, &fleet())
    };
    let expected = "Spell the command out, as in `show ver`.";
    assert_eq!(hint("sh ver", "ios").as_deref(), Some(expected));
    assert_eq!(hint("sh ver", "server"), None);
    assert_eq!(hint("relo", "ios"), None);
}

#[test]
fn reach_follows_what_the_task_does_with_its_filters() {
    let reach = |path, host| default_guard(path).reach(&object(json!({"FL": [host]})), &fleet());
    let ios = Reach::Hosts(vec![("a".to_owned(), "ios".to_owned())]);
    assert_eq!(reach("nornir.cli", "ios"), ios);
    assert_eq!(reach("nornir.cli", "unseen"), Reach::Service);
    for (path, expected) in [
        ("nornir.get_nornir_hosts", Reach::Nothing),
        ("netbox.get_devices", Reach::Nothing),
        ("acme.x", Reach::Nothing),
        ("nornir.parse_textfsm", Reach::Service),
        ("nornir.refresh_nornir", Reach::Service),
        ("nornir.new", Reach::Service),
        ("workflow.run", Reach::Service),
    ] {
        assert_eq!(reach(path, "ios"), expected, "{path}");
    }
}

#[test]
fn the_worker_learns_of_inventory_changes_and_job_reads() {
    assert!(default_guard("nornir.runtime_inventory").changes_fleet());
    assert!(!default_guard("nornir.cfg").changes_fleet());
    let access = |path| default_guard(path).job_access();
    assert_eq!(access("acme.job_details"), Some(JobAccess::Details));
    assert_eq!(access("fastmcp.job_list"), Some(JobAccess::List));
    assert_eq!(access("nornir.cli"), None);
}
