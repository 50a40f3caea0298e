//! Jobs for one host never overlap, and nothing else waits.

use serde_json::{Value, json};
use task_metadata::JobUpdate;
use tokio::task::JoinHandle;

use crate::fabric::{Fabric, Reply};
use crate::rig::{Answer, CLI, Rig, assert_has, pass};

/// A task without a profile, which may touch or change any host.
const OWN: &str = "service_nornir__task_own";

fn show(hosts: &[&str]) -> Value {
    json!({"commands": "show clock", "FL": hosts})
}

/// A rig whose job 0 is running on host `a`.
async fn busy() -> (Rig, JoinHandle<Answer>) {
    let rig = Rig::start(Fabric::nornir(), json!({"job_timeout": 100})).await;
    rig.fabric.reply(Reply::Held);
    let first = rig.begin(CLI, show(&["a"]));
    assert_eq!(jobs_soon(&rig).await, 1);
    rig.fabric.reply(Reply::Echo);
    (rig, first)
}

async fn jobs_soon(rig: &Rig) -> usize {
    pass(1).await;
    rig.fabric.job_count()
}

#[tokio::test(start_paused = true)]
async fn a_call_waits_only_if_it_may_reach_the_busy_host() {
    let cases = [
        (CLI, show(&["a"]), true),
        (CLI, show(&["c", "a"]), true),
        (
            CLI,
            json!({"commands": "show clock", "FL": ["a"], "dry_run": true}),
            true,
        ),
        (CLI, json!({"commands": "show clock"}), true),
        (CLI, show(&["never-listed"]), true),
        (OWN, json!({}), true),
        (CLI, show(&["b"]), false),
        (CLI, json!({"commands": "show clock", "FB": "[bc]"}), false),
        ("service_nornir__task_get_nornir_hosts", json!({}), false),
    ];
    let (rig, _first) = busy().await;
    for (tool, call, waits) in cases {
        let before = rig.fabric.job_count();
        let second = rig.begin(tool, call.clone());
        assert_eq!(jobs_soon(&rig).await == before, waits, "{call}");
        second.abort();
    }
}

#[tokio::test(start_paused = true)]
async fn waiters_go_in_order_as_soon_as_the_hosts_own_worker_is_done() {
    let (rig, _first) = busy().await;
    let commands = ["show clock", "show users", "show version"];
    for command in commands {
        rig.begin(CLI, json!({"commands": command, "FL": ["a"]}));
        assert_eq!(jobs_soon(&rig).await, 1);
    }
    rig.fabric.finish_on(0, "n1");
    assert_eq!(jobs_soon(&rig).await, 4);
    let jobs = &rig.fabric.state().jobs[1..];
    assert!(
        jobs.iter()
            .map(|job| &job.arguments["commands"])
            .eq(commands.iter())
    );
}

#[tokio::test(start_paused = true)]
async fn the_place_is_held_until_the_job_has_really_ended() {
    for how in ["timed out", "cancelled", "lost"] {
        let (rig, first) = busy().await;
        rig.fabric.finish_on(0, "n2");
        match how {
            "cancelled" => first.abort(),
            "lost" => rig.fabric.update(
                0,
                JobUpdate::Lost {
                    worker: "n1".into(),
                },
            ),
            _ => {}
        }
        _ = first.await;

        rig.begin(CLI, show(&["a"]));
        assert_eq!(jobs_soon(&rig).await, 1, "{how}");
        rig.fabric.end(0);
        assert_eq!(jobs_soon(&rig).await, 2, "{how}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_waiter_that_is_cancelled_or_times_out_is_never_sent() {
    let (rig, _first) = busy().await;
    let (cancelled, patient) = (rig.begin(CLI, show(&["a"])), rig.begin(CLI, show(&["a"])));
    pass(1).await;
    cancelled.abort();
    assert_has(
        patient.await.unwrap().unwrap_err(),
        "busy for 100s. Nothing was sent",
    );

    rig.fabric.end(0);
    assert_eq!(jobs_soon(&rig).await, 1);
    rig.result(CLI, show(&["a"])).await;
}

#[tokio::test(start_paused = true)]
async fn a_call_is_checked_again_as_it_leaves_the_queue() {
    let gain_a_rule = |fabric: &Fabric| {
        let mut tasks = fabric.state().members["n1"].tasks.clone();
        tasks[0]["mcp"]["guardrails"] = json!([{"field": "commands", "type": "contains", "match": "clock", "message": "New rule."}]);
        fabric.join("n1", "nornir", tasks);
    };
    let cases: [(fn(&Fabric), _); 3] = [
        (gain_a_rule, "New rule."),
        (|fabric| fabric.set_host("n1", "a", "linux"), "linux"),
        (|fabric| fabric.state().members.clear(), "is not registered"),
    ];
    for (change, why) in cases {
        let (rig, _first) = busy().await;
        let second = rig.begin(CLI, show(&["a"]));
        pass(1).await;
        change(&rig.fabric);
        pass(31).await;
        rig.fabric.end(0);
        assert_has(second.await.unwrap().unwrap_err(), why);
        assert_eq!(rig.fabric.job_count(), 1);
    }
}

#[tokio::test(start_paused = true)]
async fn hosts_that_a_task_added_are_known_to_the_next_call() {
    let rig = Rig::start(Fabric::nornir(), json!({})).await;
    let call = json!({"commands": "uname -a", "FL": ["server"]});
    assert_has(rig.refusal(CLI, call.clone()).await, "uname");

    rig.fabric.set_host("n2", "server", "linux");
    rig.result(OWN, json!({})).await;
    pass(1).await;
    assert_eq!(rig.result(CLI, call.clone()).await["n2"]["result"], call);
}
