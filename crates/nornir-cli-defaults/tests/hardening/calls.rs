//! Runs the calls in `calls.yaml`.

use guardrail_core::Policy;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde::Deserialize;
use serde_json::Value;
use task_metadata::Object;

use nornir_cli_defaults::hardening::{Hardening, HardeningSettings};

use crate::{fleet, guard_of, hardening, outcome};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Group {
    about: String,
    #[serde(default)]
    settings: HardeningSettings,
    #[serde(default)]
    policy: Policy,
    /// The schemas declare every other argument of a call.
    #[serde(default)]
    undeclared: Vec<String>,
    calls: Vec<(String, Object, String)>,
}

#[test]
fn each_call_has_its_outcome() {
    let groups: Vec<Group> = serde_yaml::from_str(include_str!("calls.yaml")).unwrap();
    let mut wrong = Vec::new();
    for group in groups {
        let hardening = Hardening::new(group.settings, false);
        for (path, arguments, expected) in group.calls {
            let declared = arguments.keys().filter(|n| !group.undeclared.contains(n));
            let declared: Vec<_> = declared.map(String::as_str).collect();
            let guard = guard_of(&path, &declared, &hardening, &group.policy);
            let found = outcome(&guard, &arguments, &fleet());
            let (start, words) = expected.split_once(" ~ ").unwrap_or((&expected, ""));
            if !found.trim_start_matches("hardening.").starts_with(start) || !found.contains(words)
            {
                let (about, arguments) = (&group.about, Value::from(arguments));
                wrong.push(format!(
                    "{about}: {path} {arguments}\n  {found}\n  not {expected}"
                ));
            }
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

fn any_json(leaf: impl Strategy<Value = Value> + 'static) -> impl Strategy<Value = Value> {
    leaf.prop_recursive(3, 12, 3, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 1..3).prop_map(Value::from),
            ("[a-z]{1,3}", inner).prop_map(|entry| Value::from_iter([entry])),
        ]
    })
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_template_reaches_a_worker_at_any_depth(
        value in any_json("[ -~é]{0,8}\\{[{%#][ -~é]{0,8}".prop_map(Value::from)),
        (path, name) in prop::sample::select(vec![
            ("nornir.cli", "commands"),
            ("nornir.cfg", "config"),
            ("nornir.netconf_get", "filter_subtree"),
            ("nornir.netconf_get", "filter_xpath"),
            ("nornir.netconf_rpc", "rpc"),
            ("nornir.parse_ttp", "template"),
            ("nornir.a_new_task", "anything"),
        ]),
    ) {
        let guard = guard_of(path, &[name], &hardening("{}"), &Policy::default());
        let arguments = Object::from_iter([(name.to_owned(), value)]);
        prop_assert!(guard.check(&arguments, &fleet()).is_err());
    }
}
