//! Sends a job, at most once.

use bytes::Bytes;
use serde_json::{Value, json};
use task_metadata::{Job, Recipients, RunnerError, Updates};
use tokio::time::Instant;

use super::course::{Course, MAX_TIMEOUT};
use super::switchboard::{Line, NotOpened, Switchboard};
use super::uptime::Inquiry;
use crate::wire;

/// A NorFab worker drops a job that is nested about 250 deep, without a word.
const MAX_NESTING: usize = 100;

pub(super) async fn run(
    switchboard: &Switchboard,
    job: Job,
    updates: Updates<'_>,
) -> Result<(), RunnerError> {
    let (mut course, mut line) = dispatch(switchboard, &job, updates).await?;
    let mut inquiry = Inquiry::new(switchboard, &job.service);
    loop {
        let workers = course.names();
        tokio::select! {
            outcome = course.follow(&mut line) => return outcome,
            start_times = inquiry.next(workers) => course.note_start_times(&start_times),
        }
    }
}

/// Sends the job, and waits until it is known whom to follow.
pub(super) async fn dispatch<'a>(
    switchboard: &'a Switchboard,
    job: &'a Job,
    updates: Updates<'a>,
) -> Result<(Course<'a>, Line<'a>), RunnerError> {
    let mut line = post(switchboard, job)
        .await
        .map_err(|cause| RunnerError::NotSent(format!("the job was not sent: {cause}")))?;
    let course = match acknowledgement(switchboard, job, &mut line).await? {
        Some(workers) => Course::new(switchboard, job, workers, updates),
        None => Course::unacknowledged(switchboard, job, updates)?,
    };
    Ok((course, line))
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
    // In whole tens: `cli` passes nine tenths of it on as a read timeout, where a fraction fails
    // the job and gets its hosts marked as failed.
    let tens = job.timeout.min(MAX_TIMEOUT).as_millis().div_ceil(10_000);
    let seconds = tens.max(1) as u64 * 10;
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
                return Ok(serde_json::from_value(reply.details()["workers"].clone()).ok());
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
