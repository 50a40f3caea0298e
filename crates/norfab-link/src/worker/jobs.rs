//! The worker's record of its jobs. Finished ones are dropped, oldest first, to keep it bounded.

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use bytes::Bytes;
use jiff::ZonedDateTime;
use serde_json::{Value, json};
use task_metadata::{Object, TaskRequest, TaskResult};
use tokio::time::Instant;

const MAX_FINISHED: usize = 4096;
const MAX_BYTES: usize = 64 << 20;
const MAX_AGE: Duration = Duration::from_secs(3600);

#[derive(Default)]
pub(super) struct Jobs {
    records: HashMap<String, Record>,
    /// The finished jobs, oldest first, with when each ended and its size.
    finished: VecDeque<(String, Instant, usize)>,
    finished_bytes: usize,
    added: u64,
}

pub(super) struct Record {
    pub(super) id: String,
    pub(super) client: String,
    pub(super) task: String,
    pub(super) status: &'static str,
    /// The answer to a GET, once there is one.
    pub(super) result: Option<Bytes>,
    /// The arguments as JSON. `None` if they hold a token, which must not be kept.
    arguments: Option<String>,
    sequence: u64,
    timeout: Duration,
    received: String,
    started: Option<String>,
    completed: Option<String>,
}

impl Jobs {
    /// Records a new job. Returns false if its id is known.
    pub(super) fn add(&mut self, request: &TaskRequest) -> bool {
        self.drop_old();
        if self.records.contains_key(&request.id) {
            return false;
        }
        self.added += 1;
        let arguments = Some(&request.arguments).filter(|arguments| !holds_token(arguments));
        let record = Record {
            id: request.id.clone(),
            client: request.client.clone(),
            task: request.task.clone(),
            status: "PENDING",
            result: None,
            arguments: arguments.and_then(|arguments| serde_json::to_string(arguments).ok()),
            sequence: self.added,
            timeout: request.timeout,
            received: now(),
            started: None,
            completed: None,
        };
        self.records.insert(request.id.clone(), record);
        true
    }

    pub(super) fn start(&mut self, id: &str) {
        if let Some(record) = self.records.get_mut(id) {
            (record.status, record.started) = ("STARTED", Some(now()));
        }
    }

    pub(super) fn started(&self, id: &str) -> Option<String> {
        self.get(id)?.started.clone()
    }

    pub(super) fn finish(&mut self, id: &str, result: Bytes, failed: bool, completed: String) {
        let Some(record) = self.records.get_mut(id) else {
            return;
        };
        // The result repeats the id and the task, so it stands for their size too.
        let bytes = result.len() + record.arguments.as_ref().map_or(0, String::len);
        record.status = if failed { "FAILED" } else { "COMPLETED" };
        (record.result, record.completed) = (Some(result), Some(completed));
        self.finished
            .push_back((id.to_owned(), Instant::now(), bytes));
        self.finished_bytes += bytes;
        self.drop_old();
    }

    /// The newest result stays however large it is, or its client could never fetch it.
    fn drop_old(&mut self) {
        while let Some((id, ended, bytes)) = self.finished.front() {
            let count = self.finished.len();
            let is_full = count > MAX_FINISHED || (count > 1 && self.finished_bytes > MAX_BYTES);
            if !is_full && ended.elapsed() < MAX_AGE {
                break;
            }
            self.finished_bytes -= bytes;
            self.records.remove(id);
            self.finished.pop_front();
        }
    }

    pub(super) fn get(&self, id: &str) -> Option<&Record> {
        self.records.get(id)
    }

    pub(super) fn unfinished(&self) -> usize {
        self.records.len() - self.finished.len()
    }

    pub(super) fn newest_first(&self) -> Vec<&Record> {
        let mut records: Vec<_> = self.records.values().collect();
        records.sort_unstable_by_key(|record| std::cmp::Reverse(record.sequence));
        records
    }
}

impl Record {
    /// The keys that `job_list` and `job_details` share.
    pub(super) fn summary(&self) -> Value {
        json!({
            "uuid": self.id, "client_address": self.client, "task": self.task,
            "status": self.status, "received_timestamp": self.received,
            "started_timestamp": self.started, "completed_timestamp": self.completed,
        })
    }

    /// A job that was given a token shows neither its arguments nor its result, which may quote it.
    pub(super) fn details(&self, with_result: bool) -> Value {
        let parse = |json: &[u8]| serde_json::from_slice::<Value>(json).unwrap_or_default();
        let mut details = self.summary();
        details["timeout"] = self.timeout.as_secs().into();
        details["args"] = json!([]);
        details["kwargs"] = match &self.arguments {
            Some(arguments) => parse(arguments.as_bytes()),
            None => "withheld, with the result, because they hold a token".into(),
        };
        let result = (self.result.as_ref()).filter(|_| with_result && self.arguments.is_some());
        details["result_data"] = json!(result.map(|result| json!({"result": parse(result)})));
        details
    }
}

fn holds_token(object: &Object) -> bool {
    fn within(value: &Value) -> bool {
        match value {
            Value::Object(object) => holds_token(object),
            Value::Array(items) => items.iter().any(within),
            _ => false,
        }
    }
    (object.iter()).any(|(key, value)| key.to_lowercase().contains("token") || within(value))
}

/// The local time, as NorFab writes it.
pub(super) fn now() -> String {
    ZonedDateTime::now()
        .strftime(TaskResult::TIME_FORMAT)
        .to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn add(jobs: &mut Jobs, id: &str, result: Option<Bytes>) {
        assert!(jobs.add(&TaskRequest {
            id: id.to_owned(),
            client: "client".to_owned(),
            task: "task".to_owned(),
            arguments: Object::new(),
            timeout: Duration::ZERO,
        }));
        if let Some(result) = result {
            jobs.finish(id, result, false, now());
        }
    }

    #[tokio::test(start_paused = true)]
    async fn finished_jobs_are_bounded_by_count_size_and_age_and_running_ones_stay() {
        let mut jobs = Jobs::default();
        add(&mut jobs, "running", None);
        for id in 0..=MAX_FINISHED {
            add(&mut jobs, &id.to_string(), Some(Bytes::new()));
        }
        assert!(jobs.get("0").is_none() && jobs.get("1").is_some());

        add(&mut jobs, "large", Some(vec![0; MAX_BYTES + 1].into()));
        let ids =
            |jobs: &Jobs| Vec::from_iter(jobs.newest_first().iter().map(|job| job.id.clone()));
        assert_eq!(ids(&jobs), ["large", "running"]);

        tokio::time::advance(MAX_AGE).await;
        add(&mut jobs, "new", None);
        assert_eq!(ids(&jobs), ["new", "running"]);
    }
}
