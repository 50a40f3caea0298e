use serde_json::{Value, json};
use task_metadata::Object;

use super::*;

/// The hosts, NorFab's listing of them, and the cases.
fn fixtures() -> (Vec<Host>, Value, Vec<Value>) {
    let lines = include_str!("../../../../fixtures/filters.jsonl").lines();
    let mut rows = lines.map(|line| serde_json::from_str::<Value>(line).unwrap());
    let first = rows.next().unwrap();
    let text = |value: &Value| value.as_str().map(str::to_owned);
    let list = |value: &Value| serde_json::from_value::<Vec<String>>(value.clone()).unwrap();
    let hosts = first["hosts"].as_array().unwrap().iter().map(|host| Host {
        name: text(&host["name"]).unwrap(),
        hostname: text(&host["hostname"]),
        port: None,
        platform: text(&host["platform"]),
        groups: list(&host["groups"]),
        all_groups: Some(list(&host["all_groups"])),
        tags: Some(list(&host["tags"])),
    });
    (hosts.collect(), first["listing"].clone(), rows.collect())
}

fn marks(hosts: &[Host], selected: &[&Host]) -> Value {
    let is_selected = |host: &Host| selected.iter().any(|other| other.name == host.name);
    let marks = hosts
        .iter()
        .map(|host| if is_selected(host) { 'x' } else { '.' });
    marks.collect::<String>().into()
}

fn object(value: &Value) -> &Object {
    value.as_object().unwrap()
}

fn listing(hosts: &[(&str, &str, &[&str])]) -> Value {
    let hosts = hosts.iter().map(|&(name, hostname, groups)| {
        let details =
            json!({"platform": "eos", "hostname": hostname, "port": "None", "groups": groups});
        (name, details)
    });
    json!({"failed": false, "result": hosts.collect::<Value>()})
}

fn two_workers() -> Fleet {
    let mut fleet = Fleet::default();
    let first = listing(&[("a", "192.0.2.1", &["site"]), ("b", "b.example", &["lab"])]);
    fleet.insert("w1", &first).unwrap();
    fleet
        .insert(
            "w2",
            &listing(&[("a", "192.0.2.1", &[]), ("c", "192.0.2.3", &[])]),
        )
        .unwrap();
    fleet
}

fn told(fleet: &Fleet, arguments: &Value) -> String {
    match fleet.targets(object(arguments)) {
        Targets::Known(targets) => {
            let names = targets
                .iter()
                .map(|t| format!("{}/{}", t.worker, t.host.name));
            names.collect::<Vec<_>>().join(" ")
        }
        Targets::Unknown(reason) => reason.to_string(),
    }
}

#[test]
fn filters_select_what_nornir_salt_selects() {
    let (hosts, _, cases) = fixtures();
    assert!(cases.len() > 300);
    for case in cases {
        let filters = Filters::from_arguments(object(&case["arguments"]));
        let selected = filters.and_then(|filters| filters.select(&hosts));
        let ours = selected.map_or(Value::Null, |selected| marks(&hosts, &selected));
        assert_eq!(ours, case["salt"], "{case}");
    }
}

#[test]
fn known_targets_are_what_norfab_selects() {
    let (hosts, listing, cases) = fixtures();
    let mut fleet = Fleet::default();
    fleet.insert("worker", &listing).unwrap();
    let mut known = 0;
    for case in cases {
        if let Targets::Known(targets) = fleet.targets(object(&case["arguments"])) {
            let selected: Vec<_> = targets.iter().map(|target| target.host).collect();
            assert_eq!(marks(&hosts, &selected), case["norfab"], "{case}");
            known += 1;
        }
    }
    assert!(known > 150, "only {known} could be told");
}

#[test]
fn an_empty_filter_is_reported_only_where_norfab_selects_every_host() {
    for case in fixtures().2 {
        let arguments = object(&case["arguments"]);
        if empty_filter(arguments).is_some() && !arguments.contains_key("FX") {
            let selected = case["norfab"].as_str().unwrap_or_default();
            assert!(!selected.contains('.'), "{case}");
        }
    }
}

#[test]
fn empty_filters_that_widen_a_call_are_named() {
    let cases = [
        (json!({"FB": ""}), Some("FB")),
        (json!({"FG": "", "FB": null, "FX": "a"}), Some("FG")),
        (json!({"FO": {}}), Some("FO")),
        (json!({"FC": "core,"}), Some("FC")),
        (json!({"FR": [""]}), Some("FR")),
        (json!({"FL": [], "FN": true}), Some("FL")),
        (json!({"FL": " ,", "FN": true}), Some("FL")),
        (json!({"FB": [""], "FN": true}), Some("FB")),
        (json!({"FT": []}), Some("FT")),
        (json!({}), None),
        (json!({"FB": null}), None),
        (json!({"FB": "*"}), None),
        (json!({"FL": []}), None),
        (json!({"FB": "", "FL": ["a"]}), None),
        (json!({"FB": "", "FN": true}), None),
    ];
    for (arguments, expected) in cases {
        assert_eq!(empty_filter(object(&arguments)), expected, "{arguments}");
    }
}

#[test]
fn targets_span_workers_or_say_why_they_cannot_be_told() {
    let many: Vec<_> = (0..1001).map(|n| format!("{n}*")).collect();
    let cases = [
        (json!({"commands": "x"}), "w1/a w1/b w2/a w2/c"),
        (json!({"FL": "c,a"}), "w1/a w2/a w2/c"),
        (json!({"FL": ["a"], "FN": true}), "w1/b w2/c"),
        (json!({"FP": "192.0.2.0/24", "FX": "b"}), "w1/a w2/a w2/c"),
        (json!({"FG": "site", "FL": "a"}), "w1/a"),
        (
            json!({"FG": "site"}),
            "filter FG needs the parent groups of host \"b\"",
        ),
        (
            json!({"FP": "192.0.2.0/24"}),
            "filter FP needs the IP address of host \"b\"",
        ),
        (json!({"FT": "core"}), "filter FT needs the tags"),
        (
            json!({"FO": {"platform": "eos"}}),
            "filter FO is not supported",
        ),
        (
            json!({"FL": ["a", "new"]}),
            "no worker is known to have a host named \"new\"",
        ),
        (
            json!({"FB": "a*,new"}),
            "no worker is known to have a host named \"new\"",
        ),
        (json!({"FB": "z*"}), "no known host matches"),
        (
            json!({"FB": [1]}),
            "filter FB must be a string or a list of strings",
        ),
        (json!({"FN": "true"}), "filter FN must be true or false"),
        (
            json!({"FR": "("}),
            "filter FR has a pattern that cannot be used",
        ),
        (json!({"FB": many}), "filter FB has more than 1000 patterns"),
    ];
    let fleet = two_workers();
    for (arguments, expected) in cases {
        let told = told(&fleet, &arguments);
        let is_reason = !expected.contains('/') && told.starts_with(expected);
        assert!(told == expected || is_reason, "{arguments}: {told}");
    }
}

#[test]
fn a_worker_whose_hosts_are_not_known_could_have_any() {
    let mut fleet = two_workers();
    let call = json!({"FL": "a"});
    for (answer, words) in [
        (
            json!({"failed": true, "result": null}),
            "get_nornir_hosts failed",
        ),
        (json!({"failed": false, "result": ["a"]}), "`details: true`"),
        (
            json!({"failed": false, "result": {"a": {}}}),
            "missing field `platform`",
        ),
    ] {
        let error = fleet.insert("w2", &answer).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
        assert_eq!(
            told(&fleet, &call),
            "the hosts of worker \"w2\" are not known"
        );
    }
    fleet.remove("w2");
    let no_hosts = json!({"failed": false, "result": null, "status": "no_match"});
    fleet.insert("w3", &no_hosts).unwrap();
    assert_eq!(told(&fleet, &call), "w1/a");
    assert_eq!(fleet.hosts().count(), 2);
}

#[test]
fn negation_that_keeps_a_host_named_all_keeps_every_host() {
    let hosts = [Host::named("a"), Host::named("_all_")];
    let filters = Filters::from_arguments(object(&json!({"FB": "a", "FN": true}))).unwrap();
    assert_eq!(filters.select(&hosts).unwrap().len(), 2);
}
