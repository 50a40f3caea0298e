//! What we know of the Nornir workers' hosts, for the command reader and the queue.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use futures_util::future::join_all;
use nornir_cli_defaults::hardening::Reach;
use nornir_cli_defaults::hosts::Fleet;
use serde_json::Value;
use task_metadata::{Object, TaskRunner};
use tokio::sync::{Mutex, watch};
use tokio::time::Instant;

use crate::queue::Claim;
use crate::{NORNIR, job};

/// The task that lists a Nornir worker's hosts.
pub(crate) const LIST_HOSTS: &str = "get_nornir_hosts";

/// Hosts can change behind our back, so an older listing is read again before a job goes to a
/// device. If a worker is too busy to answer, the job waits until it has that worker to itself.
const MAX_AGE: Duration = Duration::from_secs(30);

/// The hosts as last listed.
#[derive(Clone, Debug, Default)]
pub(crate) struct Listing {
    pub(crate) fleet: Fleet,
    workers: BTreeMap<String, Standing>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Standing {
    Listed,
    /// It did not answer the last time, and so may have hosts that we have not seen.
    InDoubt,
    /// It has no task to list its hosts.
    Unlistable,
}

/// Keeps the listing fresh. It asks only when a call needs it, so an idle worker makes no jobs.
pub(crate) struct FleetKeeper {
    runner: Arc<dyn TaskRunner>,
    listing: watch::Sender<Arc<Listing>>,
    listed_at: Mutex<Instant>,
    changed: AtomicBool,
}

impl FleetKeeper {
    pub(crate) fn new(runner: Arc<dyn TaskRunner>) -> Self {
        Self {
            runner,
            listing: watch::Sender::default(),
            listed_at: Mutex::new(Instant::now()),
            changed: AtomicBool::new(false),
        }
    }

    pub(crate) fn listing(&self) -> Arc<Listing> {
        Arc::clone(&self.listing.borrow())
    }

    /// Lists one worker's hosts.
    pub(crate) async fn learn(&self, worker: &str) -> Result<(), String> {
        let details = Object::from_iter([("details".to_owned(), true.into())]);
        let answer = job::ask(&self.runner, NORNIR, worker, LIST_HOSTS, details).await?;
        self.record(worker, Standing::Listed, &answer)
    }

    /// Notes a worker that has no task to list its hosts. No call's targets can then be told.
    pub(crate) fn add_unlisted(&self, worker: &str) {
        _ = self.record(worker, Standing::Unlistable, &Value::Null);
    }

    /// Forgets the workers that no longer get jobs.
    pub(crate) fn retain(&self, gets_jobs: impl Fn(&str) -> bool) {
        for worker in self
            .listing()
            .workers
            .keys()
            .filter(|worker| !gets_jobs(worker))
        {
            self.edit(|listing| {
                listing.fleet.remove(worker);
                listing.workers.remove(worker);
            });
        }
    }

    /// Notes that a task may have added, removed or changed hosts.
    ///
    /// They are listed at once: a command that only a new host's platform has would be refused
    /// before it reached the queue, where an old listing is otherwise renewed.
    pub(crate) fn mark_changed(self: &Arc<Self>) {
        self.changed.store(true, Ordering::SeqCst);
        let this = Arc::clone(self);
        tokio::spawn(async move { this.refresh().await });
    }

    /// Lists all hosts again, if the listing is too old to trust.
    pub(crate) async fn refresh(&self) {
        let mut listed_at = self.listed_at.lock().await;
        if listed_at.elapsed() < MAX_AGE && !self.changed.load(Ordering::SeqCst) {
            return;
        }
        // Should this call be cancelled half way, the next one finds the listing still old.
        if self.changed.swap(false, Ordering::SeqCst) {
            *listed_at = listed_at.checked_sub(MAX_AGE).unwrap_or(*listed_at);
        }
        let workers = self.listing().workers.clone();
        let listable = workers
            .iter()
            .filter(|(_, standing)| **standing != Standing::Unlistable);
        join_all(listable.map(|(worker, _)| async move {
            if let Err(cause) = self.learn(worker).await {
                tracing::warn!("cannot list the hosts of worker {worker:?}: {cause}");
                self.edit(|listing| _ = listing.workers.insert(worker.clone(), Standing::InDoubt));
            }
        }))
        .await;
        *listed_at = Instant::now();
    }

    fn record(&self, worker: &str, standing: Standing, answer: &Value) -> Result<(), String> {
        let mut outcome = Ok(());
        self.edit(|listing| {
            listing.workers.insert(worker.to_owned(), standing);
            outcome = listing
                .fleet
                .insert(worker, answer)
                .map_err(|error| error.to_string());
        });
        outcome
    }

    fn edit(&self, change: impl FnOnce(&mut Listing)) {
        self.listing
            .send_modify(|listing| change(Arc::make_mut(listing)));
    }
}

impl Listing {
    /// The locks that a call of this reach needs.
    pub(crate) fn claim(&self, reach: Reach) -> Claim {
        let whole = |(worker, _): (&String, &Standing)| (worker.clone(), None);
        match reach {
            Reach::Nothing => Claim::new(),
            Reach::Service => self.workers.iter().map(whole).collect(),
            Reach::Hosts(hosts) => {
                let in_doubt = self
                    .workers
                    .iter()
                    .filter(|(_, standing)| **standing != Standing::Listed);
                let mut claim: Claim = in_doubt.map(whole).collect();
                for (worker, host) in hosts {
                    if let Some(hosts) =
                        claim.entry(worker).or_insert_with(|| Some(BTreeSet::new()))
                    {
                        hosts.insert(host);
                    }
                }
                claim
            }
        }
    }
}
