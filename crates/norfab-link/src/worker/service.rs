//! A job's way through the worker: accepted, run, kept and reported.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use bytes::Bytes;
use jiff::ZonedDateTime;
use omq_tokio::Message;
use serde::Deserialize;
use serde_json::{Value, json};
use task_metadata::{Object, Status, TaskHandler, TaskRequest, TaskResult};
use tokio::sync::Semaphore;
use tokio::task::JoinSet;

use super::jobs::{self, Jobs};
use super::process::Process;
use super::{Stats, common};
use crate::connection::Sender;
use crate::wire::{self, Origin};
use crate::{Broker, lock};

pub(super) const MAX_RUNNING: usize = 16;
const MAX_UNFINISHED: usize = 1024;

/// What NorFab's workers assume when a client gives none.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

pub(super) struct Service {
    pub(super) broker: Broker,
    pub(super) name: String,
    pub(super) service: String,
    pub(super) handler: Arc<dyn TaskHandler>,
    pub(super) jobs: Mutex<Jobs>,
    pub(super) stats: Mutex<Stats>,
    pub(super) process: Mutex<Process>,
    pub(super) slots: Semaphore,
    sender: Mutex<Sender>,
}

/// The body of a POST.
#[derive(Deserialize)]
struct Posted {
    task: String,
    args: Option<Vec<Value>>,
    kwargs: Option<Object>,
    timeout: Option<f64>,
}

impl Service {
    pub(super) fn new(
        broker: &Broker,
        name: &str,
        service: &str,
        handler: Arc<dyn TaskHandler>,
        sender: Sender,
    ) -> Self {
        Self {
            broker: broker.clone(),
            name: name.to_owned(),
            service: service.to_owned(),
            handler,
            jobs: Mutex::default(),
            stats: Mutex::default(),
            process: Mutex::new(Process::new()),
            slots: Semaphore::new(MAX_RUNNING),
            sender: Mutex::new(sender),
        }
    }

    pub(super) fn rejoin(&self, sender: Sender) {
        *lock(&self.sender) = sender;
        lock(&self.stats).reconnects += 1;
        self.announce(wire::READY);
    }

    pub(super) fn announce(&self, command: &str) {
        self.send(wire::announcement(command, &self.service));
    }

    /// Answers a POST. A job that cannot run is accepted too, so that its failure can be fetched.
    pub(super) fn accept(self: &Arc<Self>, origin: Origin, body: &[u8], running: &mut JoinSet<()>) {
        let (request, refusal) = read_request(&origin, body);
        if !lock(&self.jobs).add(&request) {
            return;
        }
        lock(&self.stats).jobs += 1;
        self.send_status(&origin, wire::ACCEPTED, "ACCEPTED");

        let is_busy = lock(&self.jobs).unfinished() > MAX_UNFINISHED;
        let busy = || format!("the worker has {MAX_UNFINISHED} unfinished jobs; try again later");
        match refusal.or_else(|| is_busy.then(busy)) {
            Some(cause) => {
                self.finish(
                    &origin,
                    &request.task,
                    TaskResult::failure(Status::Error, cause),
                );
            }
            None => drop(running.spawn(Arc::clone(self).run(origin, request))),
        }
    }

    async fn run(self: Arc<Self>, origin: Origin, request: TaskRequest) {
        let _slot = self.slots.acquire().await;
        lock(&self.jobs).start(&origin.id);
        let task = request.task.clone();
        // A task of its own turns a handler's panic into a failed result.
        let (mut isolated, service) = (JoinSet::new(), Arc::clone(&self));
        isolated.spawn(async move { common::answer(&service, request).await });
        let result = match isolated.join_next().await {
            Some(Ok(result)) => result,
            _ => TaskResult::failure(Status::Error, "the task crashed; see the worker's log"),
        };
        self.finish(&origin, &task, result);
    }

    fn finish(&self, origin: &Origin, task: &str, result: TaskResult) {
        let (started, completed) = (lock(&self.jobs).started(&origin.id), jobs::now());
        let failed = result.failed;
        let result = TaskResult {
            task_started: started.or_else(|| Some(completed.clone())),
            task_completed: Some(completed.clone()),
            ..result.of_job(&self.service, &self.name, task, &origin.id)
        };
        let body = Value::from_iter([(self.name.clone(), result)]).to_string();
        lock(&self.jobs).finish(&origin.id, body.into(), failed, completed);

        let event = json!({
            "worker": self.name, "service": self.service, "uuid": origin.id,
            "event_type": "result_ready", "message": "completed", "status": "completed",
            "task": task, "resource": [], "severity": "INFO",
            "timestamp": ZonedDateTime::now().strftime("%d-%b-%Y %H:%M:%S%.3f").to_string(),
        });
        self.send(wire::answer(wire::EVENT, origin, wire::OK, encode(&event)));
    }

    /// Answers a GET.
    pub(super) fn report(&self, origin: &Origin) {
        let found = (lock(&self.jobs).get(&origin.id)).map(|job| (job.result.clone(), job.status));
        match found {
            Some((Some(body), _)) => {
                self.send(wire::answer(wire::RESPONSE, origin, wire::OK, body))
            }
            Some((None, status)) => self.send_status(origin, wire::PENDING, status),
            None => self.send_status(origin, wire::NO_SUCH_JOB, "JOB NOT FOUND"),
        }
    }

    fn send_status(&self, origin: &Origin, code: u16, status: &str) {
        let body = json!({
            "worker": self.name, "uuid": origin.id, "status": status, "service": self.service,
        });
        self.send(wire::answer(wire::RESPONSE, origin, code, encode(&body)));
    }

    /// Clients poll and keepalives recur, so a message that is not taken is only counted.
    fn send(&self, message: Message) {
        let was_taken = lock(&self.sender).send(message);
        let mut stats = lock(&self.stats);
        stats.sent += u64::from(was_taken);
        stats.send_failures += u64::from(!was_taken);
    }
}

/// As much of the request as can be read, and why it cannot run if it cannot.
fn read_request(origin: &Origin, body: &[u8]) -> (TaskRequest, Option<String>) {
    let mut request = TaskRequest {
        id: origin.id.clone(),
        client: origin.client.clone(),
        task: String::new(),
        arguments: Object::new(),
        timeout: DEFAULT_TIMEOUT,
    };
    // The parser's own words are left out: they may quote a token.
    let Ok(posted) = serde_json::from_slice::<Posted>(body) else {
        let cause = "a job must be a JSON object with text in `task` and an object in `kwargs`";
        return (request, Some(cause.to_owned()));
    };
    request.task = posted.task;
    request.arguments = posted.kwargs.unwrap_or_default();
    if let Some(Ok(timeout)) = posted.timeout.map(Duration::try_from_secs_f64) {
        request.timeout = timeout;
    }
    let has_positional = posted.args.is_some_and(|args| !args.is_empty());
    let cause = "this worker takes keyword arguments only; move `args` into `kwargs`";
    (request, has_positional.then(|| cause.to_owned()))
}

fn encode(body: &Value) -> Bytes {
    body.to_string().into()
}
