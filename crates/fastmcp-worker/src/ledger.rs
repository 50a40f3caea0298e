//! Who started which job, since a NorFab worker shows any job to anyone who asks.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use guardrail_core::ResultRules;
use indexmap::IndexMap;
use mcp_gate::Caller;
use serde_json::Value;
use task_metadata::Object;

/// At least this many of the latest jobs are remembered. An older one belongs to nobody.
const REMEMBERED_JOBS: usize = 10_000;

#[derive(Default)]
pub(crate) struct Ledger(Mutex<IndexMap<String, Entry>>);

struct Entry {
    actor: String,
    result_rules: Arc<ResultRules>,
}

impl Ledger {
    pub(crate) fn record(&self, job_id: &str, caller: &Caller, result_rules: &Arc<ResultRules>) {
        let mut jobs = self.jobs();
        if jobs.len() >= 2 * REMEMBERED_JOBS {
            jobs.drain(..REMEMBERED_JOBS);
        }
        let entry = Entry {
            actor: caller.actor().to_owned(),
            result_rules: Arc::clone(result_rules),
        };
        jobs.insert(job_id.to_owned(), entry);
    }

    /// The result guardrails of the job that `uuid` names, if the job is this caller's.
    pub(crate) fn own_job(
        &self,
        caller: &Caller,
        uuid: Option<&Value>,
    ) -> Option<Arc<ResultRules>> {
        let jobs = self.jobs();
        let entry = jobs.get(uuid?.as_str()?)?;
        (entry.actor == caller.actor()).then(|| Arc::clone(&entry.result_rules))
    }

    /// Drops other callers' jobs from the workers' answers to `job_list`.
    pub(crate) fn keep_own_jobs(&self, caller: &Caller, answers: &mut Object) {
        for result in answers
            .values_mut()
            .filter_map(|answer| answer.get_mut("result"))
        {
            match result {
                Value::Array(jobs) => {
                    jobs.retain(|job| self.own_job(caller, job.get("uuid")).is_some())
                }
                other => *other = Value::Null,
            }
        }
    }

    fn jobs(&self) -> MutexGuard<'_, IndexMap<String, Entry>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
