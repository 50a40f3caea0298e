//! Task profiles, through the public API.

mod calls;
mod guard;

use guardrail_core::Policy;
use nornir_cli_defaults::hardening::{Hardening, TaskGuard, Verdict};
use nornir_cli_defaults::hosts::Fleet;
use serde_json::{Value, json};
use task_metadata::{Object, Task};

fn object(value: Value) -> Object {
    serde_json::from_value(value).expect("an object")
}

fn hardening(settings: &str) -> Hardening {
    Hardening::new(serde_yaml::from_str(settings).expect("settings"), false)
}

fn policy(rules: &str) -> Policy {
    serde_yaml::from_str(rules).expect("a policy")
}

fn task(name: &str, input_schema: Value) -> Task {
    let declared = json!({"name": name, "inputSchema": input_schema, "outputSchema": {}});
    serde_json::from_value(declared).expect("a task")
}

/// The guard of `service.task`, whose schema declares these names and takes any other as well.
fn guard_of(path: &str, declared: &[&str], hardening: &Hardening, policy: &Policy) -> TaskGuard {
    let (service, name) = path.split_once('.').expect("service.task");
    let properties: Object = declared.iter().map(|&n| (n.into(), json!({}))).collect();
    let task = task(name, json!({"type": "object", "properties": properties}));
    hardening.task(service, &task, policy)
}

/// Worker `a` has `ios` and `eos`; worker `b` has `junos`, `server` and `odd`.
fn fleet() -> Fleet {
    let mut fleet = Fleet::default();
    let workers: [(_, &[_]); 2] = [
        ("a", &[("ios", "cisco_ios"), ("eos", "arista_eos")]),
        (
            "b",
            &[
                ("junos", "juniper_junos"),
                ("server", "linux"),
                ("odd", "acme_os"),
            ],
        ),
    ];
    for (worker, hosts) in workers {
        let details = |p| json!({"platform": p, "hostname": "h", "port": "22", "groups": []});
        let hosts: Object = hosts.iter().map(|&(n, p)| (n.into(), details(p))).collect();
        let answer = json!({"failed": false, "result": hosts});
        fleet.insert(worker, &answer).expect("a listing");
    }
    fleet
}

/// `runs`, `consent: ...` or the refusal's rule and message.
fn outcome(guard: &TaskGuard, arguments: &Object, fleet: &Fleet) -> String {
    match guard.check(arguments, fleet) {
        Ok(Verdict::Runs) => "runs".to_owned(),
        Ok(Verdict::NeedsConsent(needed)) => format!("consent: {needed}"),
        Err(refusal) => format!("{}: {refusal}", refusal.rule()),
    }
}
