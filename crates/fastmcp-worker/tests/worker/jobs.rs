//! How a job's course and its end reach the caller.

use std::sync::Mutex;

use mcp_gate::{Caller, Client};
use serde_json::{Value, json};
use task_metadata::{JobUpdate, RunnerError, Status, TaskResult};

use crate::fabric::{Fabric, Reply, finished, task};
use crate::rig::{Rig, SELL, assert_has, object, pass};

async fn two_slow_shops() -> Rig {
    let tasks = json!([task("sell", json!({}))]);
    let fabric = Fabric::shop(tasks.clone());
    fabric.join("shop-2", "shop", tasks);
    fabric.reply(Reply::Held);
    Rig::start(fabric, json!({"job_timeout": 20})).await
}

#[tokio::test(start_paused = true)]
async fn a_worker_that_fails_dies_or_stalls_is_named_and_the_other_result_kept() {
    let lost = JobUpdate::Lost {
        worker: "shop-2".to_owned(),
    };
    let failure = finished("shop-2", TaskResult::failure(Status::Failed, "sold out"));
    let cases = [
        (Some(failure), "failed", "sold out"),
        (
            Some(lost),
            "error",
            "Worker shop-2 went away during the job. The job may have run",
        ),
        (
            None,
            "timeout",
            "Worker shop-2 gave no result in 20s. The job may have run",
        ),
    ];
    for (update, status, cause) in cases {
        let rig = two_slow_shops().await;
        let call = rig.begin(SELL, json!({}));
        pass(1).await;
        rig.fabric.finish_on(0, "shop-1");
        update
            .into_iter()
            .for_each(|update| rig.fabric.update(0, update));

        let answer = call.await.unwrap().unwrap();
        assert_eq!(answer.is_error, Some(true));
        let result = answer.structured_content.unwrap();
        assert_eq!(result["shop-1"]["result"], "done");
        assert_eq!(result["shop-2"]["status"], status);
        assert_has(&result["shop-2"]["errors"], cause);
        pass(60).await;
        assert_eq!(rig.fabric.job_count(), 1);
    }
}

#[tokio::test]
async fn a_job_that_was_not_sent_is_told_from_one_that_may_have_run() {
    let cases = [
        (
            RunnerError::NotSent("No broker.".into()),
            "was not sent\nNo broker.",
        ),
        (
            RunnerError::Unknown("No reply.".into()),
            "may or may not have taken effect\nNo reply.",
        ),
    ];
    for (error, words) in cases {
        let rig = two_slow_shops().await;
        rig.fabric.reply(Reply::Error(error));
        assert_has(
            rig.begin(SELL, json!({})).await.unwrap().unwrap_err(),
            words,
        );
        assert_eq!(rig.fabric.job_count(), 1);
    }
}

#[derive(Default)]
struct Listener(Mutex<Vec<String>>);

impl Client for Listener {
    fn wants_progress(&self) -> bool {
        true
    }

    async fn progress(&self, step: mcp_gate::Step) {
        self.0.lock().unwrap().extend(step.message);
    }
}

#[tokio::test(start_paused = true)]
async fn events_become_screened_progress_ahead_of_the_result() {
    let rig = two_slow_shops().await;
    let (gate, caller, listener) = (rig.worker.gate(), Caller::local(), Listener::default());
    let course = async {
        pass(1).await;
        let (worker, message) = (
            "shop-1".to_owned(),
            "sent enable secret 0 FAKE-one".to_owned(),
        );
        rig.fabric
            .update(0, JobUpdate::Progress { worker, message });
        let (worker, question) = ("shop-2".to_owned(), "Sure?".to_owned());
        rig.fabric
            .update(0, JobUpdate::InputRequested { worker, question });
        rig.fabric.finish_on(0, "shop-1");
        rig.fabric.finish_on(0, "shop-2");
    };
    let (answer, ()) = tokio::join!(
        gate.call(&caller, SELL, object(json!({})), &listener),
        course
    );
    answer.unwrap();
    assert_eq!(
        *listener.0.lock().unwrap(),
        [
            "shop-1: sent enable secret 0 REDACTED_BY_MCPGUARD",
            "shop-2 asks for input, which cannot be given through MCP: Sure?",
        ]
    );
}

/// A shop with the tasks that read jobs. It hides `gold` in what `sell` returns.
pub(crate) fn shop_with_job_tasks() -> Fabric {
    let hide = json!({"type": "replace", "match": "gold", "replace": "metal"});
    let mut details = task("job_details", json!({}));
    details["inputSchema"]["properties"] = json!({"uuid": {}});
    let sell = task("sell", json!({"result_guardrails": [hide]}));
    Fabric::shop(json!([sell, details, task("job_list", json!({}))]))
}

#[tokio::test]
async fn a_caller_reads_only_its_own_jobs_and_under_their_rules() {
    let rig = Rig::start(shop_with_job_tasks(), json!({})).await;
    let own = rig.result(SELL, json!({})).await["shop-1"]["juuid"].take();
    let (details, list) = (
        "service_shop__task_job_details",
        "service_shop__task_job_list",
    );

    for call in [
        json!({"uuid": "of-nfcli"}),
        json!({"uuid": [own]}),
        json!({}),
    ] {
        assert_has(
            rig.refusal(details, call).await,
            "one of your own recent calls",
        );
    }
    let reply = |result: Value| rig.fabric.reply(Reply::With(TaskResult::completed(result)));
    reply(json!({"result_data": "gold"}));
    let result = rig.result(details, json!({"uuid": own})).await;
    assert_eq!(result["shop-1"]["result"], json!({"result_data": "metal"}));

    reply(json!([{"uuid": "of-nfcli"}, {"uuid": own}]));
    let result = rig.result(list, json!({})).await;
    assert_eq!(result["shop-1"]["result"], json!([{"uuid": own}]));
}
