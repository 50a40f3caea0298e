//! The shape of results, which is NorFab's, and what the guard lets through.

use device_sim::{Quirks, Step};
use serde_json::{Value, json};
use task_metadata::{Job, JobUpdate, Recipients, RunnerError, TaskRunner};

use crate::lab::{CLOCK, Lab, ios, job};

fn details(text: &str, failed: bool) -> Value {
    json!({
        "result": text, "changed": false, "diff": "", "failed": failed,
        "exception": failed.then_some(text), "connection_retry": 0, "task_retry": 0,
    })
}

#[tokio::test]
async fn a_job_reports_its_course_and_then_its_result() {
    let device = ios("r1", Quirks::default()).await;
    let service = Lab::of([&device]).start();
    let commands = json!({"commands": " show clock \r\n\nshow users"});
    let updates = service.updates(job("cli", commands)).await;
    let [
        JobUpdate::Dispatched { workers },
        JobUpdate::Progress { message, .. },
        JobUpdate::Finished { result, .. },
    ] = &updates[..]
    else {
        panic!("{updates:?}");
    };
    assert_eq!(
        (&*workers[0], &**message),
        ("nornir-worker-1", "r1: done (1 of 1)")
    );
    assert!(result["task_started"].is_string() && result["task_completed"].is_string());
    let expected = json!({
        "result": {"r1": {
            "show clock": CLOCK,
            "show users": "% Invalid input detected at '^' marker.",
        }},
        "failed": false, "errors": [], "task": "nornir-worker-1:cli",
        "messages": [r#""r1" did not accept "show users""#], "juuid": "job-1",
        "resources": ["r1"], "resources_failed": [], "status": "completed",
        "task_started": result["task_started"], "task_completed": result["task_completed"],
        "service": "nornir", "diff": null, "dry_run": false,
    });
    assert_eq!(*result, expected);
}

#[tokio::test]
async fn arguments_choose_the_shape() {
    let device = ios("r1", Quirks::default().script("show users", [Step::HangUp])).await;
    let service = Lab::of([&device]).start();
    let mut listed = details(CLOCK, false);
    (listed["host"], listed["name"]) = (json!("r1"), json!("show clock"));
    for (arguments, expected) in [
        (
            json!({"commands": "show clock", "to_dict": false}),
            json!([{"host": "r1", "name": "show clock", "result": CLOCK}]),
        ),
        (
            json!({"commands": "show clock", "to_dict": false, "add_details": true}),
            json!([listed]),
        ),
        (
            json!({"commands": ["show clock", "show users"], "add_details": true}),
            json!({"r1": {
                "netmiko_send_commands": details("Subtask: show users (failed)\n", true),
                "show clock": details(CLOCK, false),
                "show users": details("the device closed the connection", true),
            }}),
        ),
        (json!({"commands": "show clock", "FL": "r9"}), json!({})),
        (
            json!({"commands": "show clock", "FL": "r9", "to_dict": false}),
            json!([]),
        ),
    ] {
        assert_eq!(service.cli(arguments).await["result"], expected);
    }
}

#[tokio::test]
async fn a_dry_run_contacts_no_device() {
    let device = ios("r1", Quirks::default()).await;
    let arguments = json!({"commands": ["show clock", "show version"], "dry_run": true});
    let answer = Lab::of([&device]).start().cli(arguments).await;
    assert_eq!(
        answer["result"],
        json!({"r1": {"dry_run": "show clock\nshow version"}})
    );
    assert_eq!(
        (&answer["dry_run"], device.connections_accepted()),
        (&json!(true), 0)
    );
}

#[tokio::test]
async fn if_one_host_refuses_nothing_is_sent_to_any() {
    let server = ios("s1", Quirks::default()).await;
    let device = ios("r1", Quirks::default()).await;
    let mut lab = Lab::of([&device, &server]);
    // The connection options have the last word on the platform.
    lab = lab.with("connection_options: {netmiko: {platform: linux}}");
    let service = lab.start();
    for (command, host) in [("wr er", "r1"), ("show clock", "s1")] {
        let answer = service
            .cli(json!({"commands": ["show version", command]}))
            .await;
        let expected = format!("nothing was sent to any host; refused for {host:?}");
        assert!(
            answer["errors"][0].as_str().unwrap().starts_with(&expected),
            "{answer}"
        );
        assert_eq!(answer["failed"], true);
    }
    assert_eq!(
        device.connections_accepted() + server.connections_accepted(),
        0
    );
}

#[tokio::test]
async fn a_host_of_no_known_platform_gets_only_its_commands() {
    for (platform, words) in [
        ("", "has no platform"),
        ("acme", "the unknown platform \"acme\""),
    ] {
        let device = ios("r1", Quirks::default()).await;
        let mut lab = Lab::of([&device]);
        lab.hosts = lab.hosts.replace("cisco_ios", platform);
        let service = lab.start();

        let answer = service
            .cli(json!({"commands": "show running-config"}))
            .await;
        assert!(
            answer["result"]["r1"]["show running-config"]
                .as_str()
                .unwrap()
                .ends_with("end")
        );
        assert!(
            answer["messages"][0].as_str().unwrap().contains(words),
            "{answer}"
        );
        let answer = service.cli(json!({"commands": "reload"})).await;
        assert!(
            answer["errors"][0].as_str().unwrap().contains(words),
            "{answer}"
        );
        assert_eq!(device.received(), ["show running-config"]);
    }
}

#[tokio::test]
async fn hosts_and_tasks_are_listed() {
    let device = ios("r1", Quirks::default()).await;
    let service = Lab::of([&device]).start();
    let r1 = json!({
        "platform": "cisco_ios", "hostname": "127.0.0.1", "port": device.port().to_string(),
        "groups": [], "username": "demo",
    });
    for (task, arguments, result, status) in [
        ("get_nornir_hosts", json!({}), json!(["r1"]), "completed"),
        (
            "get_nornir_hosts",
            json!({"details": true}),
            json!({"r1": r1}),
            "completed",
        ),
        (
            "get_nornir_hosts",
            json!({"FB": "x*"}),
            json!(null),
            "no_match",
        ),
        (
            "list_tasks",
            json!({"brief": true}),
            json!(["cli", "get_nornir_hosts"]),
            "completed",
        ),
        ("list_tasks", json!({"name": "cfg"}), json!(null), "error"),
        ("cfg", json!({}), json!(null), "error"),
        (
            "cli",
            json!({"commands": "show clock", "use_ps": true}),
            json!(null),
            "error",
        ),
    ] {
        let answer = service.answer(job(task, arguments)).await;
        assert_eq!(
            (&answer["result"], &answer["status"]),
            (&result, &json!(status))
        );
    }
    let tasks = service.answer(job("list_tasks", json!({}))).await;
    assert_eq!(
        tasks["result"][0]["mcp"]["guardrails"]
            .as_array()
            .unwrap()
            .len(),
        6
    );
}

#[tokio::test]
async fn a_job_for_another_worker_is_not_sent() {
    let device = ios("r1", Quirks::default()).await;
    let recipients = Recipients::Named(vec!["other".to_owned()]);
    let job = Job {
        recipients,
        ..job("list_tasks", json!({}))
    };
    let sent = Lab::of([&device])
        .start()
        .nornir
        .run(job, &|update| panic!("{update:?}"))
        .await;
    assert!(matches!(sent, Err(RunnerError::NotSent(cause)) if cause.contains("nornir-worker-1")));
}
