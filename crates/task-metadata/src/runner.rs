//! The two ends of a job: [`TaskRunner`] sends it, [`TaskHandler`] answers it.

use std::pin::Pin;
use std::time::Duration;

use serde_json::Value;

use crate::{Object, TaskResult};

/// A boxed future, which lets these traits be used as trait objects.
pub type BoxFuture<'a, T> = Pin<Box<dyn Future<Output = T> + Send + 'a>>;

/// Where a runner reports a job's course. It must not block.
pub type Updates<'a> = &'a (dyn Fn(JobUpdate) + Send + Sync);

/// Somewhere that tasks run: a NorFab fabric, or a service in this process.
///
/// A worker's tasks are listed as NorFab lists them, by running its `list_tasks`.
pub trait TaskRunner: Send + Sync {
    /// The workers that are alive now.
    fn workers(&self) -> BoxFuture<'_, Result<Vec<Worker>, RunnerError>>;

    /// Sends the job at most once, and follows it until no worker can still be running it.
    ///
    /// That may be long after [`Job::timeout`], since NorFab cannot cancel a job. Dropping the
    /// future stops the following, not the job.
    fn run<'a>(&'a self, job: Job, updates: Updates<'a>) -> BoxFuture<'a, Result<(), RunnerError>>;
}

/// A live worker.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Worker {
    /// Its name, unique among the workers.
    pub name: String,
    /// The service that it belongs to.
    pub service: String,
    /// Changes when the worker restarts or rejoins, after which its tasks may differ.
    pub generation: u64,
}

/// A request to run one task.
#[derive(Clone, Debug, PartialEq)]
pub struct Job {
    /// A unique id, which results carry as `juuid`.
    pub id: String,
    /// The service that has the task.
    pub service: String,
    /// Which of its workers get the job.
    pub recipients: Recipients,
    /// The task's name.
    pub task: String,
    /// The task's keyword arguments.
    pub arguments: Object,
    /// How long the task may wait on devices.
    pub timeout: Duration,
}

/// The workers that a [`Job`] goes to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Recipients {
    /// Every worker of the service.
    All,
    /// These workers.
    Named(Vec<String>),
}

/// One step in a job's course.
#[derive(Clone, Debug, PartialEq)]
pub enum JobUpdate {
    /// The job went out. This comes first, and once.
    Dispatched {
        /// The workers that will answer.
        workers: Vec<String>,
    },
    /// A worker reports progress.
    Progress {
        /// The worker's name.
        worker: String,
        /// Its words.
        message: String,
    },
    /// A worker waits for an answer, which the runner never gives.
    InputRequested {
        /// The worker's name.
        worker: String,
        /// What it asks.
        question: String,
    },
    /// A worker is done with the job.
    Finished {
        /// The worker's name.
        worker: String,
        /// Its [`TaskResult`] as it sent it; the keys differ between NorFab releases.
        result: Value,
    },
    /// A worker is out of reach. If it comes back, [`JobUpdate::Finished`] may still follow.
    Lost {
        /// The worker's name.
        worker: String,
    },
}

/// Why a runner could not do what was asked.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RunnerError {
    /// Nothing was sent, and nothing will be.
    #[error("{0}")]
    NotSent(String),
    /// The request left this process, and what became of it is not known.
    #[error("{0}")]
    Unknown(String),
}

/// The tasks of one worker.
pub trait TaskHandler: Send + Sync {
    /// Runs a task. An unknown task or a bad argument is a failed result.
    fn handle(&self, request: TaskRequest) -> BoxFuture<'_, TaskResult>;
}

/// A job, as the worker receives it.
#[derive(Clone, Debug, PartialEq)]
pub struct TaskRequest {
    /// The job's id.
    pub id: String,
    /// The name of the client that sent it.
    pub client: String,
    /// The task's name.
    pub task: String,
    /// The task's keyword arguments.
    pub arguments: Object,
    /// How long the client will wait.
    pub timeout: Duration,
}
