//! Follows a job that is out, until every worker has finished or been given up.

use std::collections::HashMap;
use std::time::Duration;

use serde_json::Value;
use task_metadata::{Job, JobUpdate, Object, Recipients, RunnerError, Status, TaskResult, Updates};
use tokio::time::Instant;

use super::progress::{GivenUp, Progress};
use super::switchboard::{Line, Switchboard};
use crate::wire;

/// Keeps deadlines within what a clock can hold.
pub(super) const MAX_TIMEOUT: Duration = Duration::from_secs(365 * 24 * 3600);

/// A nudge asks for a job that does not exist, so that its answer is small and goes nowhere.
const NUDGE_ID: &str = "no-such-job";

pub(super) struct Course<'a> {
    switchboard: &'a Switchboard,
    job: &'a Job,
    updates: Updates<'a>,
    /// The workers that may still be running it.
    awaited: Vec<Progress>,
    given_up: Vec<(String, GivenUp)>,
}

impl<'a> Course<'a> {
    pub(super) fn new(
        switchboard: &'a Switchboard,
        job: &'a Job,
        workers: Vec<String>,
        updates: Updates<'a>,
    ) -> Self {
        let (limits, timeout) = (switchboard.broker.limits, job.timeout.min(MAX_TIMEOUT));
        let start = |name: &String| {
            let announces = switchboard.roster().announces(name);
            Progress::new(name.clone(), timeout, limits, announces)
        };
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
    pub(super) fn unacknowledged(
        switchboard: &'a Switchboard,
        job: &'a Job,
        updates: Updates<'a>,
    ) -> Result<Self, RunnerError> {
        let workers = match &job.recipients {
            Recipients::All => switchboard.roster().names_in(&job.service),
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

    /// The workers that have not finished.
    pub(super) fn names(&self) -> Vec<String> {
        self.awaited
            .iter()
            .map(|known| known.name.clone())
            .collect()
    }

    pub(super) fn note_start_times(&mut self, start_times: &HashMap<String, Instant>) {
        for progress in &mut self.awaited {
            if let Some(&time) = start_times.get(&progress.name) {
                progress.process_started_after(time);
            }
        }
    }

    /// Returns when nobody is awaited any more. Safe to cancel and call again.
    pub(super) async fn follow(&mut self, line: &mut Line<'_>) -> Result<(), RunnerError> {
        while let Some(wake) = self.act_on_time() {
            match line.next(wake).await {
                Some(Ok(reply)) if reply.is_event => self.on_event(&reply.details()),
                Some(Ok(reply)) if reply.status == wire::OK => self.on_result(&reply.body),
                Some(Ok(reply)) if reply.status == wire::DISPATCHED => {}
                Some(Ok(reply)) => self.on_status(reply.status, &reply.details()),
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
            if progress.is_ask_due(now) {
                let get = wire::get(&self.job.service, &progress.name, &self.job.id);
                progress.asked(self.switchboard.send(get));
            } else if progress.take_due_nudge(now) {
                self.switchboard
                    .send(wire::get(&self.job.service, &progress.name, NUDGE_ID));
            }
            true
        });
        self.awaited.iter().map(Progress::next_step).min()
    }

    fn on_event(&mut self, event: &Value) {
        let Some(progress) = find(&mut self.awaited, &event["worker"]) else {
            return;
        };
        progress.is_running_job();
        let message = event["message"].as_str().unwrap_or_default();
        match event["event_type"].as_str() {
            Some("result_ready") => {
                self.switchboard.roster().note_announcement(&progress.name);
                progress.result_announced();
            }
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
            wire::PENDING => progress.not_finished(body["status"] == "STARTED"),
            wire::WAITING_FOR_INPUT => {
                progress.not_finished(true);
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
