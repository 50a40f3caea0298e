//! Runs one job, and gathers its workers' answers.

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use task_metadata::{
    Job, JobUpdate, Object, Recipients, RunnerError, Status, TaskResult, TaskRunner,
};
use tokio::sync::mpsc;

/// How long a worker may take to describe itself.
const QUESTION_TIMEOUT: Duration = Duration::from_secs(5);

/// A job with a fresh id, in the 32 hex digits that NorFab uses.
pub(crate) fn new(
    service: &str,
    workers: &[String],
    task: &str,
    arguments: Object,
    timeout: Duration,
) -> Job {
    Job {
        id: uuid::Uuid::new_v4().simple().to_string(),
        service: service.to_owned(),
        recipients: Recipients::Named(workers.to_vec()),
        task: task.to_owned(),
        arguments,
        timeout,
    }
}

/// Gives each worker's Result by its name, with a failed one for a worker that never answered.
///
/// The job is followed in a task of its own, which outlasts a timeout or a cancellation. That
/// task owns `observer`, so whatever `observer` holds is held until the job has really ended.
pub(crate) async fn run(
    runner: &Arc<dyn TaskRunner>,
    job: Job,
    observer: impl Fn(&JobUpdate) + Send + Sync + 'static,
) -> Result<Object, RunnerError> {
    let (id, service, task, timeout) = (
        job.id.clone(),
        job.service.clone(),
        job.task.clone(),
        job.timeout,
    );
    let (sender, mut updates) = mpsc::unbounded_channel();
    let runner = Arc::clone(runner);
    tokio::spawn(async move {
        let forward = |update: JobUpdate| {
            observer(&update);
            if !matches!(update, JobUpdate::Progress { .. }) {
                _ = sender.send(Ok(update));
            }
        };
        if let Err(error) = runner.run(job, &forward).await {
            _ = sender.send(Err(error));
        }
    });

    let mut answers = Answers::default();
    let gathering = async {
        while !answers.is_complete() {
            match updates.recv().await {
                Some(Ok(update)) => answers.record(update),
                Some(Err(error)) if answers.0.is_empty() => return Err(error),
                Some(Err(_)) | None => break,
            }
        }
        Ok(())
    };
    let timed_out = tokio::time::timeout(timeout, gathering)
        .await
        .map_or(Ok(true), |end| end.map(|()| false))?;
    if answers.0.is_empty() {
        return Err(RunnerError::Unknown(format!(
            "No worker acknowledged job {id}."
        )));
    }

    let results = answers.0.into_iter().map(|(worker, answer)| {
        let (status, what) = match answer {
            Answer::Finished(result) => return (worker, result),
            Answer::Awaited if timed_out => {
                (Status::Timeout, format!("gave no result in {timeout:?}"))
            }
            Answer::Awaited | Answer::Lost => {
                (Status::Error, "went away during the job".to_owned())
            }
        };
        let cause =
            format!("Worker {worker} {what}. The job may have run, or may still be running.");
        let result = TaskResult::failure(status, cause).of_job(&service, &worker, &task, &id);
        (worker, result.into())
    });
    Ok(results.collect())
}

/// Asks one worker about itself, and gives its whole Result.
pub(crate) async fn ask(
    runner: &Arc<dyn TaskRunner>,
    service: &str,
    worker: &str,
    task: &str,
    arguments: Object,
) -> Result<Value, String> {
    let job = new(
        service,
        &[worker.to_owned()],
        task,
        arguments,
        QUESTION_TIMEOUT,
    );
    let mut answers = run(runner, job, |_| {})
        .await
        .map_err(|error| error.to_string())?;
    let answer = answers.swap_remove(worker).unwrap_or_default();
    if answer["failed"] == false {
        return Ok(answer);
    }
    let last_line = answer["errors"][0]
        .as_str()
        .and_then(|error| error.lines().last());
    Err(format!(
        "{task} failed: {:?}",
        last_line.unwrap_or_default()
    ))
}

#[derive(Default)]
struct Answers(std::collections::BTreeMap<String, Answer>);

enum Answer {
    Awaited,
    Lost,
    Finished(Value),
}

impl Answers {
    fn record(&mut self, update: JobUpdate) {
        match update {
            JobUpdate::Dispatched { workers } => {
                self.0
                    .extend(workers.into_iter().map(|worker| (worker, Answer::Awaited)));
            }
            JobUpdate::Finished { worker, result } => {
                _ = self.0.insert(worker, Answer::Finished(result))
            }
            JobUpdate::Lost { worker } => _ = self.0.insert(worker, Answer::Lost),
            JobUpdate::Progress { .. } | JobUpdate::InputRequested { .. } => {}
        }
    }

    fn is_complete(&self) -> bool {
        !self.0.is_empty()
            && !self
                .0
                .values()
                .any(|answer| matches!(answer, Answer::Awaited))
    }
}
