//! What one worker answers to a job.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// One worker's answer to a job.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Result")]
pub struct TaskResult<T = Value> {
    /// What the task produced.
    pub result: T,
    /// Whether the task, or any part of it, failed.
    pub failed: bool,
    /// The causes of failure.
    pub errors: Vec<String>,
    /// The worker and the task, as `WORKER:TASK`.
    pub task: Option<String>,
    /// Remarks for the caller.
    pub messages: Vec<String>,
    /// The job's id.
    pub juuid: Option<String>,
    /// The hosts, or other resources, that took part.
    pub resources: Vec<String>,
    /// Those of them that failed.
    pub resources_failed: Vec<String>,
    /// How the task ended.
    pub status: Status,
    /// When the task began.
    pub task_started: Option<String>,
    /// When the task ended.
    pub task_completed: Option<String>,
    /// The worker's service.
    pub service: Option<String>,
    /// What the task changed.
    pub diff: Value,
    /// Whether this was a rehearsal.
    pub dry_run: bool,
}

impl TaskResult {
    /// The `strftime` format of `task_started` and `task_completed`.
    pub const TIME_FORMAT: &str = "%a %b %e %H:%M:%S %Y";

    /// A success.
    pub fn completed(result: impl Into<Value>) -> Self {
        Self {
            result: result.into(),
            ..Self::default()
        }
    }

    /// A failure with one cause.
    pub fn failure(status: Status, cause: impl Into<String>) -> Self {
        Self {
            failed: true,
            errors: vec![cause.into()],
            status,
            ..Self::default()
        }
    }

    /// Says which worker ran which job.
    #[must_use]
    pub fn of_job(self, service: &str, worker: &str, task: &str, job_id: &str) -> Self {
        Self {
            task: Some(format!("{worker}:{task}")),
            juuid: Some(job_id.to_owned()),
            service: Some(service.to_owned()),
            ..self
        }
    }
}

impl From<TaskResult> for Value {
    fn from(mut answer: TaskResult) -> Self {
        // The result can be megabytes, so it is moved in rather than serialized.
        let result = answer.result.take();
        let mut value = serde_json::json!(answer);
        value["result"] = result;
        value
    }
}

/// How a task ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[expect(
    missing_docs,
    reason = "a doc comment would turn the schema's `enum` into a long `oneOf`"
)]
pub enum Status {
    #[default]
    Completed,
    Timeout,
    NoMatch,
    Failed,
    Skipped,
    Error,
    Created,
    Updated,
    Unchanged,
}
