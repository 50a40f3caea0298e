//! The tasks that every NorFab worker has, and that nfcli sends to all of them.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use task_metadata::{Mcp, Object, Status, Task, TaskRequest, TaskResult};

use super::jobs::Record;
use super::service::{MAX_RUNNING, Service};
use crate::lock;

/// The tasks that are declined, and why.
const REFUSED: [(&str, &str); 3] = [
    ("run_shell_cmd", "This worker never runs shell commands."),
    (
        "get_logs",
        "This worker keeps no log files; read its standard error.",
    ),
    (
        "delete_fetched_files",
        "This worker fetches no files, so it has none to delete.",
    ),
];

/// An `echo` holds one of the worker's few slots while it sleeps.
const MAX_SLEEP_SECONDS: u64 = 600;

/// The tasks that [`serve`](crate::serve) answers for every worker. None is an MCP tool.
pub fn common_tasks() -> Vec<Task> {
    let plain = Task::new::<NoArguments, Object>;
    let answered = [
        Task::new::<ListTasks, Vec<Value>>("list_tasks", "Lists the worker's tasks."),
        Task::new::<Echo, Object>("echo", "Returns its arguments."),
        Task::new::<JobList, Vec<Object>>("job_list", "Lists recent jobs, newest first."),
        Task::new::<JobDetails, Object>("job_details", "Describes one recent job."),
        plain(
            "get_stats",
            "Reports the worker's counters and resource use.",
        ),
        plain(
            "get_watchdog_stats",
            "The name of `get_stats` in older releases.",
        ),
        plain(
            "get_worker_status",
            "Reports who the worker is and how it is connected.",
        ),
        plain(
            "get_watchdog_configuration",
            "Reports that there is no watchdog.",
        ),
    ];
    let refused = REFUSED.map(|(name, why)| plain(name, why));
    let tasks = answered.into_iter().chain(refused);
    tasks.map(|task| task.with_mcp(Mcp::Hidden)).collect()
}

#[derive(JsonSchema)]
struct NoArguments {}

#[derive(Deserialize, JsonSchema)]
struct ListTasks {
    /// Only this task.
    name: Option<String>,
    /// Only the names.
    brief: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
struct Echo {
    /// Seconds to wait first.
    sleep: Option<u64>,
    /// Fail with this as the error.
    raise_error: Option<Value>,
}

#[derive(Deserialize, JsonSchema)]
struct JobList {
    /// Include unfinished jobs, as by default.
    pending: Option<bool>,
    /// Include finished jobs, as by default.
    completed: Option<bool>,
    /// Only jobs of this task.
    task: Option<String>,
    /// Only jobs from this client.
    client: Option<String>,
    /// Only this job.
    uuid: Option<String>,
    /// At most this many.
    last: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
struct JobDetails {
    /// The job's id.
    uuid: String,
    /// Include its result, as by default.
    result: Option<bool>,
}

/// Runs a common task, or passes the request to the handler.
pub(super) async fn answer(service: &Service, request: TaskRequest) -> TaskResult {
    let outcome = match request.task.as_str() {
        "list_tasks" => list_tasks(service, request).await,
        "echo" => echo(request).await,
        "job_list" => job_list(service, &request),
        "job_details" => job_details(service, &request),
        "get_stats" | "get_watchdog_stats" => Ok(stats(service)),
        "get_worker_status" => Ok(status(service)),
        "get_watchdog_configuration" => Ok(json!({
            "watchdog_interval": null,
            "memory_threshold_mbyte": null,
            "memory_threshold_action": null,
        })),
        task => match REFUSED.iter().find(|(name, _)| *name == task) {
            Some((_, why)) => Err((*why).to_owned()),
            None => return service.handler.handle(request).await,
        },
    };
    match outcome {
        Ok(result) => TaskResult::completed(result),
        Err(cause) => TaskResult::failure(Status::Error, cause),
    }
}

fn arguments<T: DeserializeOwned>(request: &TaskRequest) -> Result<T, String> {
    serde_path_to_error::deserialize(Value::Object(request.arguments.clone()))
        .map_err(|error| format!("bad arguments for {}: {error}", request.task))
}

async fn list_tasks(service: &Service, mut request: TaskRequest) -> Result<Value, String> {
    let ListTasks { name, brief } = arguments(&request)?;
    request.arguments.clear();
    let own = service.handler.handle(request).await;
    let (false, Value::Array(mut tasks)) = (own.failed, own.result) else {
        return Err(format!(
            "the tasks cannot be listed: {}",
            own.errors.join("; ")
        ));
    };
    for common in common_tasks() {
        if !tasks.iter().any(|task| task["name"] == common.name) {
            tasks.push(json!(common));
        }
    }
    if brief == Some(true) {
        let mut names: Vec<_> = tasks
            .iter()
            .filter_map(|task| task["name"].as_str())
            .collect();
        names.sort_unstable();
        return Ok(names.into());
    }
    match name.filter(|name| !name.is_empty()) {
        None => Ok(tasks.into()),
        Some(name) => (tasks.into_iter().find(|task| task["name"] == name))
            .map(|task| json!([task]))
            .ok_or_else(|| format!("this worker has no task {name:?}")),
    }
}

async fn echo(mut request: TaskRequest) -> Result<Value, String> {
    let Echo { sleep, raise_error } = arguments(&request)?;
    match sleep {
        None | Some(0) => {}
        Some(seconds @ ..=MAX_SLEEP_SECONDS) => {
            tokio::time::sleep(Duration::from_secs(seconds)).await;
        }
        Some(_) => return Err(format!("`sleep` can be at most {MAX_SLEEP_SECONDS}")),
    }
    if let Some(error) = raise_error.filter(|error| *error != false && *error != 0 && error != "") {
        return Err(format!("failed as asked: {error}"));
    }
    (request.arguments).retain(|key, _| key != "sleep" && key != "raise_error");
    Ok(json!({
        "juuid": request.id, "client_address": request.client,
        "timeout": request.timeout.as_secs(), "task": request.task,
        "args": [], "kwargs": request.arguments,
    }))
}

fn job_list(service: &Service, request: &TaskRequest) -> Result<Value, String> {
    let wanted: JobList = arguments(request)?;
    let row = |job: &Record| {
        let mut row = job.summary();
        row["status"] = job
            .result
            .as_ref()
            .map_or("PENDING", |_| "COMPLETED")
            .into();
        row["worker"] = service.name.as_str().into();
        row["service"] = service.service.as_str().into();
        row
    };
    let count = wanted.last.filter(|last| *last > 0).unwrap_or(usize::MAX);
    let jobs = lock(&service.jobs);
    let matching = jobs
        .newest_first()
        .into_iter()
        .filter(|job| wanted.includes(job));
    Ok(matching.take(count).map(row).collect())
}

impl JobList {
    fn includes(&self, job: &Record) -> bool {
        let fits =
            |wanted: &Option<String>, value| wanted.as_ref().is_none_or(|text| text == value);
        let of_its_state = match job.result {
            Some(_) => self.completed,
            None => self.pending,
        };
        of_its_state != Some(false)
            && fits(&self.uuid, &job.id)
            && fits(&self.task, &job.task)
            && fits(&self.client, &job.client)
    }
}

fn job_details(service: &Service, request: &TaskRequest) -> Result<Value, String> {
    let JobDetails { uuid, result } = arguments(request)?;
    (lock(&service.jobs).get(&uuid))
        .map(|job| job.details(result != Some(false)))
        .ok_or_else(|| format!("this worker has no record of the job {uuid:?}"))
}

fn stats(service: &Service) -> Value {
    let mut by_status = BTreeMap::<_, u64>::new();
    for job in lock(&service.jobs).newest_first() {
        *by_status.entry(job.status).or_default() += 1;
    }
    let process = lock(&service.process).sample().unwrap_or_else(|| json!({}));
    let stats = *lock(&service.stats);
    json!({
        "schema_version": "1.0", "collected_at": Timestamp::now().to_string(),
        "name": service.name, "role": "worker", "status": "active", "process": process,
        "messaging": {
            "sent": stats.sent, "received": stats.received,
            "send_failures": stats.send_failures, "receive_failures": stats.receive_failures,
        },
        "service": service.service, "broker": service.broker.endpoint(),
        "reconnects": stats.reconnects,
        "running_jobs": MAX_RUNNING - service.slots.available_permits(),
        "jobs": {"total_jobs": stats.jobs, "jobs_by_status": by_status},
        "max_concurrent_jobs": MAX_RUNNING,
        "keepalives_sent": stats.keepalives_sent, "keepalives_received": stats.keepalives_received,
        // NorFab's web monitor requires these. There is no watchdog, and no queue before the socket.
        "watchdog_runs": 0, "outbound_queue_depth": 0,
    })
}

fn status(service: &Service) -> Value {
    json!({
        "name": service.name, "role": "worker", "service": service.service, "status": "active",
        "broker": service.broker.endpoint(),
        "security": {"zmq_auth": service.broker.public_key.is_some()},
    })
}
