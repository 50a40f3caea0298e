//! The worker, with each test playing the broker and a client.

use std::sync::Arc;

use serde_json::{Value, json};
use task_metadata::{BoxFuture, Mcp, TaskHandler, TaskRequest, TaskResult};
use tokio::sync::Notify;

use super::fake::{Fake, Frames, SHORT, message};
use crate::wire::{DISCONNECT, EVENT, GET, KEEPALIVE, POST, READY, RESPONSE};
use crate::{Membership, common_tasks, serve};

#[derive(Default)]
struct Handler {
    go_on: Notify,
}

impl TaskHandler for Handler {
    fn handle(&self, request: TaskRequest) -> BoxFuture<'_, TaskResult> {
        Box::pin(async move {
            match request.task.as_str() {
                "list_tasks" => return TaskResult::completed(json!([{"name": "own"}])),
                "crash" => panic!("as the test asks"),
                "wait" => self.go_on.notified().await,
                _ => {}
            }
            TaskResult::completed(request.arguments)
        })
    }
}

struct Fabric {
    fake: Fake,
    handler: Arc<Handler>,
    membership: Membership,
}

impl Fabric {
    async fn join(mut fake: Fake) -> Self {
        let handler = Arc::new(Handler::default());
        let membership = serve(&fake.broker, "w", "svc", handler.clone())
            .await
            .unwrap();
        assert_eq!(
            fake.expect(READY).await.0,
            ["w", "", "NFPW01", READY, "svc"]
        );
        Self {
            fake,
            handler,
            membership,
        }
    }

    async fn order(&self, command: &str, id: &str, body: &str) {
        self.fake
            .send(message(&[
                "w", "", "NFPB01", command, "client", "", id, body,
            ]))
            .await;
    }

    async fn ask(&mut self, command: &str, id: &str, body: &str, status: &str) -> Frames {
        self.order(command, id, body).await;
        let answer = self.fake.expect(RESPONSE).await;
        assert_eq!(answer.0[4..8], ["client", "", id, status]);
        answer
    }

    async fn run_raw(&mut self, id: &str, body: &str) -> Value {
        self.ask(POST, id, body, "201").await;
        assert_eq!(
            self.fake.expect(EVENT).await.body()["event_type"],
            "result_ready"
        );
        self.ask(GET, id, "{}", "200").await.body()["w"].take()
    }

    async fn run(&mut self, id: &str, task: &str, kwargs: Value) -> Value {
        self.run_raw(id, &json!({"task": task, "kwargs": kwargs}).to_string())
            .await
    }
}

#[tokio::test]
async fn a_job_is_run_once_and_its_result_is_stamped() {
    let mut fabric = Fabric::join(Fake::start().await).await;
    fabric.ask(GET, "1", "{}", "404").await;
    let result = fabric.run("1", "own", json!({"x": 1})).await;
    let stamps = ["result", "task", "juuid", "service"].map(|key| &result[key]);
    assert_eq!(json!(stamps), json!([{"x": 1}, "w:own", "1", "svc"]));
    assert!(result["task_started"].is_string() && result["task_completed"].is_string());

    fabric.order(POST, "1", r#"{"task": "crash"}"#).await;
    assert_eq!(fabric.ask(GET, "1", "{}", "200").await.body()["w"], result);
    assert_eq!(fabric.membership.stats().jobs, 1);
    fabric.membership.leave().await;
    fabric.fake.expect(DISCONNECT).await;
}

#[tokio::test]
async fn a_slow_job_blocks_no_other_and_survives_a_restart_of_the_broker() {
    let mut fabric = Fabric::join(Fake::start().await).await;
    fabric.ask(POST, "slow", r#"{"task": "wait"}"#, "201").await;
    assert_eq!(fabric.run("quick", "own", json!({})).await["failed"], false);

    fabric.fake.stop().await;
    fabric.fake.start_again().await;
    fabric.fake.expect(READY).await;
    assert_eq!(
        fabric.ask(GET, "slow", "{}", "300").await.body()["status"],
        "STARTED"
    );
    fabric.handler.go_on.notify_one();
    fabric.fake.expect(EVENT).await;
    fabric.ask(GET, "slow", "{}", "200").await;
    assert_eq!(fabric.membership.stats().reconnects, 1);
}

#[tokio::test]
async fn the_worker_rejoins_after_silence() {
    let mut fake = Fake::start().await;
    fake.broker.limits.holdtime = SHORT;
    let mut fabric = Fabric::join(fake).await;
    fabric.fake.expect(KEEPALIVE).await;
    fabric.fake.expect(READY).await;
}

#[tokio::test]
async fn the_worker_rejoins_when_dismissed_and_ignores_malformed_messages() {
    let mut fabric = Fabric::join(Fake::start().await).await;
    let whole = ["w", "", "NFPB01", POST, "client", "", "id"];
    for length in 2..=whole.len() {
        fabric.fake.send(message(&whole[..length])).await;
    }
    fabric
        .fake
        .send(message(&["w", "", "NFPB01", "svc", DISCONNECT]))
        .await;
    fabric.fake.expect(READY).await;
    assert_eq!(fabric.membership.stats().receive_failures, 6);
}

#[tokio::test]
async fn what_cannot_run_fails_with_its_cause() {
    let mut fabric = Fabric::join(Fake::start().await).await;
    for (body, words) in [
        ("{", "must be a JSON object"),
        (
            r#"{"task": "own", "kwargs": {"x": NaN}}"#,
            "must be a JSON object",
        ),
        (r#"{"task": "own", "args": [1]}"#, "keyword arguments only"),
        (r#"{"task": "crash", "timeout": -1}"#, "crashed"),
        (r#"{"task": "run_shell_cmd"}"#, "never runs shell commands"),
        (r#"{"task": "get_logs"}"#, "keeps no log files"),
        (r#"{"task": "delete_fetched_files"}"#, "fetches no files"),
        (r#"{"task": "job_details"}"#, "missing field `uuid`"),
        (
            r#"{"task": "job_list", "kwargs": {"last": "x"}}"#,
            "last: invalid type",
        ),
        (
            r#"{"task": "echo", "kwargs": {"sleep": 601}}"#,
            "at most 600",
        ),
        (
            r#"{"task": "echo", "kwargs": {"raise_error": "boom"}}"#,
            "boom",
        ),
        (
            r#"{"task": "list_tasks", "kwargs": {"name": "x"}}"#,
            "no task \"x\"",
        ),
    ] {
        let result = fabric.run_raw(body, body).await;
        assert_eq!(result["failed"], true, "{body}");
        assert!(
            result["errors"][0].as_str().unwrap().contains(words),
            "{result}"
        );
    }
}

#[tokio::test]
async fn a_flood_of_jobs_runs_sixteen_at_a_time_and_the_excess_is_refused() {
    let mut fabric = Fabric::join(Fake::start().await).await;
    for id in 0..1024 {
        fabric
            .ask(POST, &id.to_string(), r#"{"task": "wait"}"#, "201")
            .await;
    }
    for (id, status) in [("15", "STARTED"), ("16", "PENDING")] {
        assert_eq!(
            fabric.ask(GET, id, "{}", "300").await.body()["status"],
            status
        );
    }
    let refused = fabric.run("excess", "own", json!({})).await;
    assert!(
        refused["errors"][0]
            .as_str()
            .unwrap()
            .contains("1024 unfinished jobs")
    );
}

#[tokio::test]
async fn the_common_tasks_are_listed_after_the_handlers() {
    let mut fabric = Fabric::join(Fake::start().await).await;
    let common = common_tasks();
    assert!(common.iter().all(|task| task.mcp == Mcp::Hidden));
    let all = fabric.run("1", "list_tasks", json!({})).await["result"].take();
    assert_eq!(
        all.as_array().unwrap()[1..],
        json!(common).as_array().unwrap()[..]
    );
    let one = fabric.run("2", "list_tasks", json!({"name": "own"})).await;
    assert_eq!(one["result"], json!([{"name": "own"}]));
    let brief = fabric.run("3", "list_tasks", json!({"brief": true})).await["result"].take();
    let names: Vec<String> = serde_json::from_value(brief).unwrap();
    assert!(
        names.is_sorted() && names.len() == common.len() + 1,
        "{names:?}"
    );
}

#[tokio::test]
async fn jobs_can_be_looked_up_but_tokens_cannot() {
    let mut fabric = Fabric::join(Fake::start().await).await;
    fabric.run("plain", "own", json!({"x": 1})).await;
    fabric
        .run("secret", "own", json!({"auth": [{"Token": "s3cret"}]}))
        .await;

    let listed = fabric
        .run("1", "job_list", json!({"task": "own", "last": 1}))
        .await;
    assert_eq!(listed["result"].as_array().unwrap().len(), 1);
    assert_eq!(listed["result"][0]["uuid"], "secret");
    let plain = fabric
        .run("2", "job_details", json!({"uuid": "plain"}))
        .await;
    assert_eq!(plain["result"]["kwargs"], json!({"x": 1}));
    assert_eq!(
        plain["result"]["result_data"]["result"]["w"]["result"]["x"],
        1
    );
    let secret = fabric
        .run("3", "job_details", json!({"uuid": "secret"}))
        .await
        .to_string();
    assert!(
        secret.contains("withheld") && !secret.contains("s3cret"),
        "{secret}"
    );

    let stats = fabric.run("4", "get_stats", json!({})).await;
    let jobs = json!({"total_jobs": 6, "jobs_by_status": {"COMPLETED": 5, "STARTED": 1}});
    assert_eq!(stats["result"]["jobs"], jobs);
}

#[tokio::test]
async fn large_results_that_are_asked_for_at_once_all_arrive() {
    let mut fabric = Fabric::join(Fake::bind("tcp://127.0.0.1:0", None).await).await;
    let text = "x".repeat(4 << 20);
    let result = fabric.run("1", "own", json!({"text": text})).await;
    assert_eq!(result["result"]["text"], text);
    for _ in 0..8 {
        fabric.order(GET, "1", "{}").await;
    }
    for _ in 0..8 {
        assert!(fabric.fake.expect(RESPONSE).await.0[8].len() > text.len());
    }
}
