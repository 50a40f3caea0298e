//! Finds out when workers' processes started.
//!
//! A worker that restarts mid-job reports that job as started for ever after, and if it is quick
//! the broker never notices. Only its uptime tells that nobody is running the job any more.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::Duration;

use task_metadata::{Job, JobUpdate, Object, Recipients};
use tokio::time::Instant;

use super::job::dispatch;
use super::switchboard::Switchboard;
use crate::lock;

/// For each worker that tells its uptime, a moment at which its process had not yet started.
pub(super) async fn start_times(
    switchboard: &Switchboard,
    service: &str,
    workers: Vec<String>,
) -> HashMap<String, Instant> {
    let job = Job {
        id: super::unique_id(),
        service: service.to_owned(),
        recipients: Recipients::Named(workers),
        task: "get_stats".to_owned(),
        arguments: Object::new(),
        timeout: switchboard.broker.limits.grace,
    };
    let (asked, times) = (Instant::now(), Mutex::new(HashMap::new()));
    let note = |update| {
        // The uptime is rounded down to whole seconds.
        if let JobUpdate::Finished { worker, result } = update
            && let Some(uptime) = result["result"]["process"]["uptime_seconds"].as_u64()
            && let Some(time) = asked.checked_sub(Duration::from_secs(uptime.saturating_add(1)))
        {
            lock(&times).insert(worker, time);
        }
    };
    if let Ok((mut course, mut line)) = dispatch(switchboard, &job, &note).await {
        // Whoever does not answer now is asked again in the next round.
        let _ = tokio::time::timeout(job.timeout, course.follow(&mut line)).await;
    }
    std::mem::take(&mut lock(&times))
}
