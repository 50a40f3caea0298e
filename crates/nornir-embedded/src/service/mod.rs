//! The `nornir` service, as one worker.

mod cli;
mod report;

use std::sync::Arc;

use nornir_cli_defaults::hardening::Hardening;
use nornir_cli_defaults::hosts::Filters;
use nornir_cli_defaults::tasks::{self, GetNornirHostsArguments, HostDetails};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use task_metadata::{
    BoxFuture, Job, JobUpdate, Recipients, RunnerError, Status, TaskResult, TaskRunner, Updates,
    Worker,
};

use crate::Options;
use crate::inventory::{Device, Inventory};
use crate::ssh::Pool;

const SERVICE: &str = "nornir";

/// Runs `cli` and `get_nornir_hosts` in this process, and answers as a NorFab worker does.
///
/// Dropping a job's future closes the sessions that it was using.
pub struct EmbeddedNornir {
    name: String,
    inventory: Inventory,
    hardening: Arc<Hardening>,
    pool: Pool,
}

/// Why a task did nothing.
enum Stop {
    BadRequest(String),
    Refused(String),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ListTasksArguments {
    name: Option<String>,
    #[serde(default)]
    brief: bool,
}

impl EmbeddedNornir {
    /// Makes the service. No device is contacted until a job needs it.
    pub fn new(
        inventory: Inventory,
        hardening: impl Into<Arc<Hardening>>,
        options: Options,
    ) -> Self {
        Self {
            pool: Pool::new(&options),
            name: options.worker_name,
            inventory,
            hardening: hardening.into(),
        }
    }

    async fn answer(&self, job: &Job, updates: Updates<'_>) -> Result<TaskResult, Stop> {
        match job.task.as_str() {
            "cli" => self.cli(job, arguments(job)?, updates).await,
            "get_nornir_hosts" => self.get_nornir_hosts(job, &arguments(job)?),
            "list_tasks" => list_tasks(&arguments(job)?),
            other => Err(unknown_task(other)),
        }
    }

    fn get_nornir_hosts(
        &self,
        job: &Job,
        arguments: &GetNornirHostsArguments,
    ) -> Result<TaskResult, Stop> {
        let devices = self.select(&arguments.filters)?;
        if devices.is_empty() {
            return Ok(report::no_match(&self.name, job, Value::Null));
        }
        let name = |device: &&Device| device.host.name.clone();
        let details = |device: &&Device| {
            // The gate reads commands for the platform listed here, and predicts `FM` from it.
            let host = match device.host.platform {
                Some(_) => &device.host,
                None => &device.as_connected(),
            };
            let details = HostDetails::new(host, device.username.as_deref());
            (name(device), json!(details))
        };
        Ok(TaskResult::completed(if arguments.details {
            Value::from_iter(devices.iter().map(details))
        } else {
            Value::from_iter(devices.iter().map(name))
        }))
    }

    fn select(&self, filters: &Filters) -> Result<Vec<&Device>, Stop> {
        let selected = filters.select(self.inventory.devices());
        selected.map_err(|error| Stop::BadRequest(error.to_string()))
    }
}

impl TaskRunner for EmbeddedNornir {
    fn workers(&self) -> BoxFuture<'_, Result<Vec<Worker>, RunnerError>> {
        Box::pin(std::future::ready(Ok(vec![Worker {
            name: self.name.clone(),
            service: SERVICE.to_owned(),
            generation: 0,
        }])))
    }

    fn run<'a>(&'a self, job: Job, updates: Updates<'a>) -> BoxFuture<'a, Result<(), RunnerError>> {
        Box::pin(async move {
            let worker = self.name.clone();
            let is_ours = match &job.recipients {
                Recipients::All => true,
                Recipients::Named(names) => names.contains(&worker),
            };
            if job.service != SERVICE || !is_ours {
                let cause = format!("the only worker here is {worker:?}, of service {SERVICE:?}");
                return Err(RunnerError::NotSent(cause));
            }
            let workers = vec![worker.clone()];
            updates(JobUpdate::Dispatched { workers });

            let task_started = Some(now());
            let result = match self.answer(&job, updates).await {
                Ok(result) => result,
                Err(Stop::BadRequest(cause)) => TaskResult::failure(Status::Error, cause),
                Err(Stop::Refused(cause)) => TaskResult::failure(Status::Failed, cause),
            };
            let result = Value::from(TaskResult {
                task_started,
                task_completed: Some(now()),
                ..result.of_job(SERVICE, &worker, &job.task, &job.id)
            });
            updates(JobUpdate::Finished { worker, result });
            Ok(())
        })
    }
}

fn list_tasks(arguments: &ListTasksArguments) -> Result<TaskResult, Stop> {
    let mut tasks = vec![tasks::cli(), tasks::get_nornir_hosts()];
    if arguments.brief {
        let names = Value::from_iter(tasks.into_iter().map(|task| task.name));
        return Ok(TaskResult::completed(names));
    }
    if let Some(name) = &arguments.name {
        tasks.retain(|task| task.name == *name);
        if tasks.is_empty() {
            return Err(unknown_task(name));
        }
    }
    Ok(TaskResult::completed(json!(tasks)))
}

fn arguments<T: DeserializeOwned>(job: &Job) -> Result<T, Stop> {
    T::deserialize(&job.arguments).map_err(|error| Stop::BadRequest(error.to_string()))
}

fn unknown_task(name: &str) -> Stop {
    Stop::BadRequest(format!(
        "there is no task {name:?}; use cli or get_nornir_hosts"
    ))
}

fn now() -> String {
    jiff::ZonedDateTime::now()
        .strftime(TaskResult::TIME_FORMAT)
        .to_string()
}
