//! Names the hosts that a Nornir worker left out.
//!
//! After a host has failed, NorFab skips it for a while, and reports the job as a success.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde_json::Value;
use task_metadata::{Object, TaskRunner};

use crate::{NORNIR, job};

/// The task that lists the hosts which a worker skips.
pub(crate) const LIST_SKIPPED: &str = "errdisabled_hosts_list";

/// Adds an error for each of the `targets` (worker, host) that its worker skipped.
pub(crate) async fn report(
    runner: &Arc<dyn TaskRunner>,
    targets: &[(String, String)],
    answers: &mut Object,
) {
    let mut silent = BTreeMap::<&str, BTreeSet<&str>>::new();
    for (worker, host) in targets {
        silent.entry(worker).or_default().insert(host);
    }
    for (worker, mut hosts) in silent {
        let Some(answer) = answers.get_mut(worker) else {
            continue;
        };
        for host in took_part(answer) {
            hosts.remove(host);
        }
        if hosts.is_empty() || answer["status"] != "completed" {
            continue;
        }
        // A task may have its own reason to leave a host out, so the worker has the last word.
        let Ok(skipped) = job::ask(runner, NORNIR, worker, LIST_SKIPPED, Object::new()).await
        else {
            continue;
        };
        for entry in items(&skipped["result"]) {
            if let Some(host) = entry["host"].as_str().filter(|host| hosts.contains(host)) {
                add_error(answer, host, &entry["recovery_time_left"]);
            }
        }
    }
}

fn took_part(answer: &Value) -> impl Iterator<Item = &str> {
    let with_result = answer["result"]
        .as_object()
        .into_iter()
        .flat_map(Object::keys);
    let listed = items(&answer["resources"]).filter_map(Value::as_str);
    listed.chain(with_result.map(String::as_str))
}

fn add_error(answer: &mut Value, host: &str, seconds_left: &Value) {
    let error = format!(
        "Host {host} was skipped: an earlier job failed on it, so the worker leaves it out for \
         {seconds_left} more seconds. Pass `on_failed: true` to try it now."
    );
    answer["failed"] = true.into();
    match &mut answer["errors"] {
        Value::Array(errors) => errors.push(error.into()),
        other => *other = vec![error].into(),
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
