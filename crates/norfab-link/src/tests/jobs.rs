//! The client's jobs, with each test playing the broker and the workers.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};
use task_metadata::{Job, JobUpdate, Object, Recipients, RunnerError, TaskRunner};
use tokio::task::JoinHandle;

use super::fake::{Fake, Frames, SHORT, eventually, message, soon};
use crate::Client;
use crate::wire::{GET, POST, RESPONSE};

/// A job's updates in brief, and how it ended.
type Running = JoinHandle<(Vec<String>, Result<(), RunnerError>)>;

async fn connect(fake: &Fake) -> Arc<Client> {
    Arc::new(Client::connect(&fake.broker, "test").await.unwrap())
}

fn run_with(client: &Arc<Client>, id: &str, arguments: Object) -> Running {
    let job = Job {
        id: id.to_owned(),
        service: "nornir".to_owned(),
        recipients: Recipients::All,
        task: "cli".to_owned(),
        arguments,
        timeout: Duration::from_millis(1),
    };
    let client = Arc::clone(client);
    tokio::spawn(async move {
        let log = Mutex::new(Vec::new());
        let note = |update| log.lock().unwrap().push(in_brief(update));
        let outcome = soon(client.run(job, &note)).await;
        (log.into_inner().unwrap(), outcome)
    })
}

fn run(client: &Arc<Client>, id: &str) -> Running {
    run_with(client, id, Object::new())
}

fn in_brief(update: JobUpdate) -> String {
    match update {
        JobUpdate::Dispatched { workers } => format!("to {}", workers.join(" ")),
        JobUpdate::Progress { worker, message } => format!("{worker} says {message}"),
        JobUpdate::InputRequested { worker, question } => format!("{worker} asks {question}"),
        JobUpdate::Finished { worker, result } => match result["errors"][0].as_str() {
            Some(error) => format!("{worker} fails: {error}"),
            None => format!("{worker} = {result}"),
        },
        JobUpdate::Lost { worker } => format!("{worker} lost"),
    }
}

/// Starts a job that these workers have accepted.
async fn accepted(fake: &mut Fake, workers: &[&str]) -> (Running, Frames) {
    let running = run(&connect(fake).await, "job");
    let post = fake.expect(POST).await;
    fake.respond(&post, 202, json!({"workers": workers})).await;
    for worker in workers {
        fake.respond(&post, 201, json!({"worker": worker})).await;
    }
    (running, post)
}

/// Ends a job with `answer`, which must see requests for results and nothing else.
async fn finish(
    fake: &mut Fake,
    running: Running,
    answer: impl Fn(&Frames) -> (u16, Value),
) -> (Vec<String>, Result<(), RunnerError>) {
    let checked = |request: &Frames| {
        assert_eq!(request.command(), GET);
        answer(request)
    };
    fake.keep_answering(checked, running).await.unwrap()
}

fn done(_: &Frames) -> (u16, Value) {
    (200, json!({"a": 1}))
}

fn gone(get: &Frames) -> (u16, Value) {
    (400, json!({"workers": null, "target": get.target()}))
}

fn no_such_job(_: &Frames) -> (u16, Value) {
    (404, json!({"worker": "a"}))
}

fn started(_: &Frames) -> (u16, Value) {
    (300, json!({"worker": "a", "status": "STARTED"}))
}

#[track_caller]
fn assert_unknown(outcome: Result<(), RunnerError>, words: &str) {
    let fits = matches!(&outcome, Err(RunnerError::Unknown(text)) if text.contains(words));
    assert!(fits, "{outcome:?}");
}

async fn assert_not_sent(running: Running, words: &str) {
    let (updates, outcome) = running.await.unwrap();
    let fits = matches!(&outcome, Err(RunnerError::NotSent(text)) if text.contains(words));
    assert!(fits && updates.is_empty(), "{updates:?} {outcome:?}");
}

/// Messages keep their order, so if a new job comes first, no earlier one was on its way.
async fn assert_nothing_is_queued(fake: &mut Fake, client: &Arc<Client>) {
    eventually(async || client.workers().await.is_ok()).await;
    let _running = run(client, "next");
    assert_eq!(fake.expect(POST).await.id(), "next");
}

#[tokio::test]
async fn either_kind_of_announcement_ends_a_job_and_is_not_progress() {
    for last_event in [
        json!({"worker": "a", "event_type": "result_ready"}),
        json!({"worker": "a", "event_type": "progress", "message": "completed", "status": "completed"}),
    ] {
        let mut fake = Fake::start().await;
        let (running, post) = accepted(&mut fake, &["a"]).await;
        assert_eq!(
            post.body(),
            json!({"task": "cli", "args": [], "kwargs": {}, "timeout": 10})
        );
        fake.event(
            &post,
            json!({"worker": "a", "message": "hi", "status": "completed"}),
        )
        .await;
        fake.event(&post, last_event).await;
        let (updates, outcome) = finish(&mut fake, running, done).await;
        assert_eq!(updates, ["to a", "a says hi", "a = 1"]);
        assert_eq!(outcome, Ok(()));
    }
}

#[tokio::test]
async fn concurrent_jobs_get_their_own_results_by_polling_alone() {
    let mut fake = Fake::start().await;
    let client = connect(&fake).await;
    let jobs = Vec::from_iter((0..200).map(|id| run(&client, &id.to_string())));
    let answer = |request: &Frames| match request.command() {
        POST => (202, json!({"workers": ["a"]})),
        _ => (200, json!({"a": request.id()})),
    };
    let all_right = async {
        for (id, running) in jobs.into_iter().enumerate() {
            assert_eq!(running.await.unwrap().0[1], format!("a = \"{id}\""));
        }
    };
    fake.keep_answering(answer, all_right).await;
}

#[tokio::test]
async fn an_input_request_is_reported_once_and_never_answered() {
    let mut fake = Fake::start().await;
    let (running, post) = accepted(&mut fake, &["a"]).await;
    let request = json!({"id": "1", "question": "sure?"});
    let extras = json!({"input_request": request});
    fake.event(
        &post,
        json!({"worker": "a", "event_type": "input_request", "extras": extras}),
    )
    .await;
    let get = fake.expect(GET).await;
    fake.respond(&get, 102, json!({"worker": "a", "input_request": request}))
        .await;
    assert_eq!(
        finish(&mut fake, running, done).await.0,
        ["to a", "a asks sure?", "a = 1"]
    );
}

#[tokio::test]
async fn a_job_for_nobody_is_not_sent() {
    let mut fake = Fake::start().await;
    let running = run(&connect(&fake).await, "job");
    let post = fake.expect(POST).await;
    fake.respond(&post, 400, gone(&post).1).await;
    assert_not_sent(running, "\"nornir\" has no live worker").await;
}

#[tokio::test]
async fn arguments_that_would_stop_a_worker_are_not_sent() {
    let mut fake = Fake::start().await;
    fake.broker.limits.message_bytes = 10_000;
    let client = connect(&fake).await;
    let deep = (0..101).fold(json!(1), |inner, _| json!([inner]));
    let mut cases = vec![(deep, "nested"), (json!("x".repeat(10_000)), "larger than")];
    // Only a build with serde_json's `arbitrary_precision` can hold this number.
    cases.extend(serde_json::from_str("[1e999]").map(|huge| (huge, "number too large")));
    for (value, words) in cases {
        let arguments = Object::from_iter([("x".to_owned(), value)]);
        assert_not_sent(run_with(&client, "job", arguments), words).await;
    }
    assert_nothing_is_queued(&mut fake, &client).await;
    assert_not_sent(run(&client, "next"), "another job has the id").await;
}

#[tokio::test]
async fn a_job_from_an_outage_is_never_delivered() {
    let mut fake = Fake::start().await;
    let client = connect(&fake).await;
    fake.stop().await;
    eventually(async || client.workers().await.is_err()).await;
    assert_not_sent(run(&client, "job"), "no NorFab broker can be reached").await;
    fake.start_again().await;
    assert_nothing_is_queued(&mut fake, &client).await;
}

#[tokio::test]
async fn no_job_goes_to_a_broker_that_has_gone_quiet() {
    let mut fake = Fake::start().await;
    (fake.broker.limits.fresh, fake.broker.limits.answer) = (SHORT / 2, SHORT * 4);
    let client = connect(&fake).await;
    fake.freeze(true);
    client.workers().await.unwrap_err();
    assert_not_sent(run(&client, "job"), "does not answer").await;
    fake.freeze(false);
    assert_nothing_is_queued(&mut fake, &client).await;
}

#[tokio::test]
async fn a_job_is_followed_across_a_restart_and_not_sent_again() {
    for is_acknowledged in [true, false] {
        let mut fake = Fake::start().await;
        let running = run(&connect(&fake).await, "job");
        let post = fake.expect(POST).await;
        if is_acknowledged {
            fake.respond(&post, 202, json!({"workers": ["a"]})).await;
            fake.expect(GET).await;
        }
        fake.stop().await;
        fake.start_again().await;
        // The new broker does not know the worker yet.
        let get = fake.expect(GET).await;
        fake.respond(&get, 400, gone(&get).1).await;
        let (updates, outcome) = finish(&mut fake, running, done).await;
        assert_eq!(updates, ["to a", "a lost", "a = 1"]);
        assert_eq!(outcome, Ok(()));
    }
}

#[tokio::test]
async fn a_dead_worker_is_named_and_the_others_result_is_kept() {
    let mut fake = Fake::start().await;
    fake.broker.limits.grace = SHORT;
    let (running, _) = accepted(&mut fake, &["a", "b"]).await;
    let answer = |get: &Frames| {
        if get.target() == r#"["a"]"# {
            done(get)
        } else {
            gone(get)
        }
    };
    let (updates, outcome) = finish(&mut fake, running, answer).await;
    assert_eq!(updates, ["to a b", "a = 1", "b lost"]);
    assert_unknown(outcome, "worker \"b\" went out of reach");
}

#[tokio::test]
async fn a_dropped_or_endless_job_ends() {
    let cases = [
        (no_such_job as fn(&Frames) -> _, "then lost it"),
        (started, "still not finished"),
    ];
    for (answer, words) in cases {
        let mut fake = Fake::start().await;
        fake.broker.limits.overtime = SHORT * 4;
        let (running, _) = accepted(&mut fake, &["a"]).await;
        let (updates, outcome) = finish(&mut fake, running, answer).await;
        assert_eq!(updates, ["to a", "a lost"]);
        assert_unknown(outcome, words);
    }
}

#[tokio::test]
async fn a_job_that_is_never_accepted_ends() {
    let mut fake = Fake::start().await;
    fake.broker.limits.acceptance = SHORT;
    let running = run(&connect(&fake).await, "job");
    let post = fake.expect(POST).await;
    fake.respond(&post, 202, json!({"workers": ["a"]})).await;
    assert_unknown(
        finish(&mut fake, running, no_such_job).await.1,
        "never accepted",
    );
}

#[tokio::test]
async fn a_request_that_overtook_its_job_does_not_end_it() {
    let mut fake = Fake::start().await;
    let running = run(&connect(&fake).await, "job");
    let post = fake.expect(POST).await;
    fake.respond(&post, 202, json!({"workers": ["a"]})).await;
    let get = fake.expect(GET).await;
    fake.respond(&post, 201, json!({"worker": "a"})).await;
    fake.respond(&get, 404, json!({"worker": "a"})).await;
    assert_eq!(finish(&mut fake, running, done).await.0, ["to a", "a = 1"]);
}

#[tokio::test]
async fn a_job_ends_when_its_worker_is_younger_than_the_job() {
    for (uptime, words) in [(0, "restarted while"), (1000, "still not finished")] {
        let mut fake = Fake::start().await;
        fake.broker.limits.holdtime = Duration::from_millis(1500);
        fake.broker.limits.overtime = Duration::from_secs(if uptime == 0 { 20 } else { 2 });
        let (running, _) = accepted(&mut fake, &["a"]).await;
        let answer = |request: &Frames| match (request.command(), request.id()) {
            (GET, "job") => started(request),
            (GET, _) => (
                200,
                json!({"a": {"result": {"process": {"uptime_seconds": uptime}}}}),
            ),
            _ => (202, json!({"workers": ["a"]})),
        };
        assert_unknown(fake.keep_answering(answer, running).await.unwrap().1, words);
    }
}

#[tokio::test]
async fn an_oversized_result_ends_its_job_and_not_the_link() {
    let mut fake = Fake::start().await;
    fake.broker.limits.message_bytes = 10_000;
    let client = connect(&fake).await;
    let answer = |request: &Frames| match (request.command(), request.id()) {
        (POST, _) => (202, json!({"workers": ["a"]})),
        (_, "large") => (200, json!({"a": "x".repeat(20_000)})),
        _ => done(request),
    };
    let (_, outcome) = fake
        .keep_answering(answer, run(&client, "large"))
        .await
        .unwrap();
    assert_unknown(outcome, "larger than 10000 bytes");
    eventually(async || client.workers().await.is_ok()).await;
    assert_eq!(
        fake.keep_answering(answer, run(&client, "small"))
            .await
            .unwrap()
            .1,
        Ok(())
    );
}

#[tokio::test]
async fn malformed_replies_are_ignored_and_an_unreadable_result_is_a_failure() {
    let mut fake = Fake::start().await;
    let (running, post) = accepted(&mut fake, &["a"]).await;
    let whole = [
        &post.0[0],
        "",
        "NFPB01",
        RESPONSE,
        "nornir",
        "job",
        "two hundred",
        "{}",
    ];
    for length in 2..=whole.len() {
        fake.send(message(&whole[..length])).await;
    }
    for status in [102, 200, 201, 202, 300, 400, 404, 999] {
        for body in ["", "[]", "7", "{", r#"{"worker": 1, "target": "7"}"#] {
            fake.send(post.reply(RESPONSE, status, body)).await;
        }
    }
    fake.send(post.reply(RESPONSE, 200, r#"{"a": {"result": NaN}}"#))
        .await;
    let (updates, outcome) = running.await.unwrap();
    assert_eq!((updates.len(), outcome), (2, Ok(())));
    assert!(updates[1].starts_with("a fails: the task ended, but its result is not readable"));
}
