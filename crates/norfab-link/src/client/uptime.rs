//! Finds out when workers' processes started.
//!
//! A worker that restarts mid-job reports that job as started for ever after, and if it is quick
//! the broker never notices. Only its uptime tells that nobody is running the job any more.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::Duration;

use serde_json::Value;
use task_metadata::{Job, JobUpdate, Object, Recipients};
use tokio::time::{Instant, sleep, timeout};

use super::job::dispatch;
use super::switchboard::Switchboard;
use crate::lock;

/// Asks the workers of one service, again and again.
pub(super) struct Inquiry<'a> {
    switchboard: &'a Switchboard,
    service: &'a str,
    /// Tasks that tell the uptime, and where in their result. Each release has one of them.
    sources: [(&'static str, &'static str); 2],
}

impl<'a> Inquiry<'a> {
    pub(super) fn new(switchboard: &'a Switchboard, service: &'a str) -> Self {
        let sources = [
            ("get_stats", "/result/process/uptime_seconds"),
            ("get_watchdog_stats", "/result/uptime_seconds"),
        ];
        Self {
            switchboard,
            service,
            sources,
        }
    }

    /// After a pause, gives for each worker that answers a moment before its process started.
    pub(super) async fn next(&mut self, workers: Vec<String>) -> HashMap<String, Instant> {
        let limits = self.switchboard.broker.limits;
        sleep(limits.holdtime).await;
        let ((task, pointer), count) = (self.sources[0], workers.len());
        let job = Job {
            id: super::unique_id(),
            service: self.service.to_owned(),
            recipients: Recipients::Named(workers),
            task: task.to_owned(),
            arguments: Object::new(),
            timeout: limits.grace,
        };
        let (asked, times) = (Instant::now(), Mutex::new(HashMap::new()));
        let note = |update| {
            // The uptime is rounded down to whole seconds.
            if let JobUpdate::Finished { worker, result } = update
                && let Some(uptime) = result.pointer(pointer).and_then(Value::as_u64)
                && let Some(time) = asked.checked_sub(Duration::from_secs(uptime.saturating_add(1)))
            {
                lock(&times).insert(worker, time);
            }
        };
        if let Ok((mut course, mut line)) = dispatch(self.switchboard, &job, &note).await {
            // Whoever does not answer now is asked again in the next round.
            let outcome = timeout(job.timeout, course.follow(&mut line)).await;
            if outcome == Ok(Ok(())) && lock(&times).len() < count {
                self.sources.reverse();
            }
        }
        std::mem::take(&mut lock(&times))
    }
}
