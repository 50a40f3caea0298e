//! One job: sent once, then followed until every worker has finished or been given up.

use std::time::Duration;

use bytes::Bytes;
use serde_json::{Value, json};
use task_metadata::{Job, JobUpdate, Object, Recipients, RunnerError, Status, TaskResult, Updates};
use tokio::time::Instant;

use super::progress::{GivenUp, Progress};
use super::switchboard::{Line, NotOpened, Switchboard};
use crate::wire::{self, Reply};

/// A NorFab worker drops a job that is nested about 250 deep, without a word.
const MAX_NESTING: usize = 100;

/// Keeps deadlines within what a clock can hold.
const MAX_TIMEOUT: Duration = Duration::from_secs(365 * 24 * 3600);

pub(super) async fn run(
    switchboard: &Switchboard,
    job: Job,
    updates: Updates<'_>,
) -> Result<(), RunnerError> {
    let mut line = post(switchboard, &job)
        .await
        .map_err(|cause| RunnerError::NotSent(format!("the job was not sent: {cause}")))?;
    let course = match acknowledgement(switchboard, &job, &mut line).await? {
        Some(workers) => Course::new(switchboard, &job, workers, updates),
        None => Course::unacknowledged(switchboard, &job, updates)?,
    };
    course.follow(line).await
}

async fn post<'a>(switchboard: &'a Switchboard, job: &'a Job) -> Result<Line<'a>, String> {
    let body = encode(job)?;
    let limit = switchboard.broker.limits.message_bytes;
    if body.len() > limit {
        return Err(format!("its arguments are larger than {limit} bytes"));
    }
    let target = match &job.recipients {
        Recipients::All => "all".to_owned(),
        Recipients::Named(names) => json!(names).to_string(),
    };
    // A frozen broker would find the job in its TCP buffer whenever it woke.
    (switchboard.confirm_awake().await).map_err(|error| error.to_string())?;
    let message = wire::request(wire::POST, &job.service, &target, &job.id, body);
    switchboard.open(&job.id, message).map_err(|why| match why {
        NotOpened::IdInUse => format!("another job has the id {:?}", job.id),
        NotOpened::Disconnected => switchboard.disconnected().to_string(),
        NotOpened::QueueFull => "the broker is not taking messages; try again later".to_owned(),
    })
}

fn encode(job: &Job) -> Result<Bytes, String> {
    (job.arguments.values()).try_for_each(|value| check_digestible(value, MAX_NESTING))?;
    let seconds = job
        .timeout
        .min(MAX_TIMEOUT)
        .as_millis()
        .div_ceil(1000)
        .max(1) as u64;
    let body = json!({"task": job.task, "args": [], "kwargs": job.arguments, "timeout": seconds});
    Ok(body.to_string().into())
}

/// A number such as `1e999` ends the thread in which a NorFab worker accepts jobs, for good.
fn check_digestible(value: &Value, levels_left: usize) -> Result<(), String> {
    let check_inner = |inner| check_digestible(inner, levels_left - 1);
    match value {
        Value::Array(_) | Value::Object(_) if levels_left == 0 => Err(format!(
            "its arguments are nested more than {MAX_NESTING} levels deep"
        )),
        Value::Array(items) => items.iter().try_for_each(check_inner),
        Value::Object(object) => object.values().try_for_each(check_inner),
        Value::Number(number) if !number.as_f64().is_some_and(f64::is_finite) => {
            Err("its arguments hold a number too large for NorFab to read".to_owned())
        }
        _ => Ok(()),
    }
}

/// The workers that the broker gave the job to, or `None` if it did not say.
async fn acknowledgement(
    switchboard: &Switchboard,
    job: &Job,
    line: &mut Line<'_>,
) -> Result<Option<Vec<String>>, RunnerError> {
    let deadline = Instant::now() + switchboard.broker.limits.holdtime;
    while let Some(Ok(reply)) = line.next(deadline).await {
        match reply.status {
            wire::DISPATCHED => {
                return Ok(serde_json::from_value(details(&reply)["workers"].clone()).ok());
            }
            wire::NO_SUCH_WORKER => {
                let service = &job.service;
                return Err(RunnerError::NotSent(match &job.recipients {
                    Recipients::All => format!("the service {service:?} has no live worker"),
                    Recipients::Named(names) => {
                        format!("none of the workers {names:?} of {service:?} is alive")
                    }
                }));
            }
            _ => {}
        }
    }
    Ok(None)
}

/// A job that is out.
struct Course<'a> {
    switchboard: &'a Switchboard,
    job: &'a Job,
    updates: Updates<'a>,
    /// The workers that may still be running it.
    awaited: Vec<Progress>,
    given_up: Vec<(String, GivenUp)>,
}

impl<'a> Course<'a> {
    fn new(
        switchboard: &'a Switchboard,
        job: &'a Job,
        workers: Vec<String>,
        updates: Updates<'a>,
    ) -> Self {
        let (limits, timeout) = (switchboard.broker.limits, job.timeout.min(MAX_TIMEOUT));
        let start = |name: &String| Progress::new(name.clone(), timeout, limits);
        let awaited = workers.iter().map(start).collect();
        updates(JobUpdate::Dispatched { workers });
        Self {
            switchboard,
            job,
            updates,
            awaited,
            given_up: Vec::new(),
        }
    }

    /// The job may have arrived all the same, so everyone whom it could have reached is asked.
    fn unacknowledged(
        switchboard: &'a Switchboard,
        job: &'a Job,
        updates: Updates<'a>,
    ) -> Result<Self, RunnerError> {
        let workers = match &job.recipients {
            Recipients::All => switchboard.last_known(&job.service),
            Recipients::Named(names) => names.clone(),
        };
        if workers.is_empty() {
            let cause = "the broker did not acknowledge the job, which may or may not have run";
            return Err(RunnerError::Unknown(cause.to_owned()));
        }
        let mut course = Self::new(switchboard, job, workers, updates);
        for progress in &mut course.awaited {
            progress.out_of_reach(updates);
        }
        Ok(course)
    }

    async fn follow(mut self, mut line: Line<'_>) -> Result<(), RunnerError> {
        while let Some(wake) = self.act_on_time() {
            match line.next(wake).await {
                Some(Ok(reply)) if reply.is_event => self.on_event(&details(&reply)),
                Some(Ok(reply)) if reply.status == wire::OK => self.on_result(&reply.body),
                Some(Ok(reply)) if reply.status == wire::DISPATCHED => {}
                Some(Ok(reply)) => self.on_status(reply.status, &details(&reply)),
                Some(Err(why)) => {
                    for progress in &mut self.awaited {
                        progress.connection_closed(why, self.updates);
                    }
                }
                None => {}
            }
        }
        if self.given_up.is_empty() {
            return Ok(());
        }
        let causes = (self.given_up.iter()).map(|(name, why)| format!("worker {name:?} {why}"));
        Err(RunnerError::Unknown(causes.collect::<Vec<_>>().join("; ")))
    }

    /// Gives up and asks for results where that is due. Returns when to do so next, if ever.
    fn act_on_time(&mut self) -> Option<Instant> {
        let now = Instant::now();
        self.awaited.retain_mut(|progress| {
            let (deadline, why) = progress.deadline();
            if deadline <= now {
                progress.out_of_reach(self.updates);
                self.given_up.push((progress.name.clone(), why));
                return false;
            }
            if progress.next_ask() <= now {
                let (job, target) = (self.job, json!([progress.name]).to_string());
                let get = wire::request(wire::GET, &job.service, &target, &job.id, "{}".into());
                progress.asked(self.switchboard.send(get));
            }
            true
        });
        let due = |progress: &Progress| progress.next_ask().min(progress.deadline().0);
        self.awaited.iter().map(due).min()
    }

    fn on_event(&mut self, event: &Value) {
        let Some(progress) = find(&mut self.awaited, &event["worker"]) else {
            return;
        };
        progress.has_job();
        let message = event["message"].as_str().unwrap_or_default();
        match event["event_type"].as_str() {
            Some("result_ready") => progress.result_announced(),
            Some("input_request") => {
                progress.wants_input(&event["extras"]["input_request"], self.updates);
            }
            // This is all that releases before 0.25 say at the end of a job.
            _ if message == "completed" && event["status"] == "completed" => {
                progress.result_announced();
            }
            _ => (self.updates)(JobUpdate::Progress {
                worker: progress.name.clone(),
                message: message.to_owned(),
            }),
        }
    }

    fn on_status(&mut self, status: u16, body: &Value) {
        // The broker names the worker only by repeating our target, a JSON list within a string.
        let target = serde_json::from_str::<Value>(body["target"].as_str().unwrap_or_default());
        let name = target.as_ref().map_or(&body["worker"], |target| &target[0]);
        let Some(progress) = find(&mut self.awaited, name) else {
            return;
        };
        match status {
            wire::ACCEPTED => progress.has_job(),
            wire::PENDING => progress.not_finished(),
            wire::WAITING_FOR_INPUT => {
                progress.not_finished();
                progress.wants_input(&body["input_request"], self.updates);
            }
            wire::NO_SUCH_JOB => progress.lacks_job(),
            _ => progress.out_of_reach(self.updates),
        }
    }

    fn on_result(&mut self, body: &[u8]) {
        match serde_json::from_slice::<Object>(body) {
            Ok(results) => {
                (results.into_iter()).for_each(|(name, result)| self.finish(name, result))
            }
            Err(error) => {
                let Some(name) = first_key(body) else {
                    return;
                };
                let cause = format!("the task ended, but its result is not readable JSON: {error}");
                let failure = TaskResult::failure(Status::Error, cause);
                let failure =
                    failure.of_job(&self.job.service, &name, &self.job.task, &self.job.id);
                self.finish(name, failure.into());
            }
        }
    }

    fn finish(&mut self, worker: String, result: Value) {
        if let Some(index) = self.awaited.iter().position(|known| known.name == worker) {
            self.awaited.remove(index);
            (self.updates)(JobUpdate::Finished { worker, result });
        }
    }
}

/// A result begins with `{"WORKER"`, whatever is wrong with the rest.
fn first_key(body: &[u8]) -> Option<String> {
    let rest = serde_json::Deserializer::from_slice(body.strip_prefix(b"{")?);
    rest.into_iter().next()?.ok()
}

fn find<'a>(awaited: &'a mut [Progress], name: &Value) -> Option<&'a mut Progress> {
    awaited.iter_mut().find(|progress| *name == progress.name)
}

/// A reply's JSON. If that is malformed, every key of it reads as null.
fn details(reply: &Reply) -> Value {
    serde_json::from_slice(&reply.body).unwrap_or_default()
}
