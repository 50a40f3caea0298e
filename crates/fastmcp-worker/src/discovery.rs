//! Follows the workers as they come and go, and keeps the catalog in step.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Weak};
use std::time::Duration;

use futures_util::StreamExt;
use mcp_gate::Catalog;
use serde_json::Value;
use task_metadata::{Object, RunnerError, TaskRunner, Worker};
use tokio::sync::{Mutex, watch};
use tokio::time::Instant;

use crate::fleet::{FleetKeeper, LIST_HOSTS};
use crate::publish::{self, Published, Route, TaskList};
use crate::{NORNIR, Settings, job, unused_rules};

/// The broker tells nobody when workers change, so it is asked this often.
const POLL_INTERVAL: Duration = Duration::from_secs(2);
/// Each attempt leaves a job on the worker that did not answer.
const RETRY_INTERVAL: Duration = Duration::from_secs(10);
/// Each answer can be half a megabyte of JSON.
const CONCURRENT_LISTINGS: usize = 16;

pub(crate) struct Discovery {
    runner: Arc<dyn TaskRunner>,
    settings: Arc<Settings>,
    fleet: Arc<FleetKeeper>,
    catalog: watch::Sender<Arc<Catalog<Route>>>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    workers: BTreeMap<String, Seen>,
    services: BTreeMap<String, Published>,
    unused_rules: BTreeSet<String>,
}

struct Seen {
    worker: Worker,
    /// `None` while the worker has not listed them.
    tasks: Option<Arc<TaskList>>,
    asked_at: Instant,
}

impl Discovery {
    pub(crate) fn new(runner: Arc<dyn TaskRunner>, settings: Arc<Settings>) -> Self {
        Self {
            fleet: Arc::new(FleetKeeper::new(Arc::clone(&runner))),
            runner,
            settings,
            catalog: watch::Sender::new(Arc::new(Catalog::new([]))),
            state: Mutex::default(),
        }
    }

    pub(crate) fn catalog(&self) -> watch::Receiver<Arc<Catalog<Route>>> {
        self.catalog.subscribe()
    }

    pub(crate) fn fleet(&self) -> Arc<FleetKeeper> {
        Arc::clone(&self.fleet)
    }

    /// Looks for changes for as long as the discovery exists.
    pub(crate) async fn watch(this: Weak<Self>) {
        loop {
            tokio::time::sleep(POLL_INTERVAL).await;
            let Some(this) = this.upgrade() else { return };
            this.look().await;
        }
    }

    /// Looks for changes once. While the broker is away, the tools stay as they were.
    pub(crate) async fn look(&self) {
        if let Err(error) = self.discover(|_| false).await {
            tracing::debug!("cannot list the workers: {error}");
        }
    }

    /// Asks new and restarted workers for their tasks, and those of the services to `reread`.
    pub(crate) async fn discover(&self, reread: impl Fn(&str) -> bool) -> Result<(), RunnerError> {
        let mut state = self.state.lock().await;
        let live = self.runner.workers().await?;
        let mut changed = BTreeSet::new();

        for (name, gone) in state
            .workers
            .extract_if(.., |_, seen| !live.contains(&seen.worker))
        {
            tracing::info!("worker {name:?} has gone or restarted");
            changed.insert(gone.worker.service);
        }

        let is_due = |worker: &Worker| {
            let is_retry_due =
                |seen: &Seen| seen.tasks.is_none() && seen.asked_at.elapsed() >= RETRY_INTERVAL;
            reread(&worker.service) || state.workers.get(&worker.name).is_none_or(is_retry_due)
        };
        let due: Vec<_> = live
            .into_iter()
            .filter(is_due)
            .map(|worker| self.ask(worker))
            .collect();
        let mut answers = futures_util::stream::iter(due).buffer_unordered(CONCURRENT_LISTINGS);
        while let Some(mut seen) = answers.next().await {
            let before = state
                .workers
                .remove(&seen.worker.name)
                .map(|before| before.tasks);
            seen.tasks = seen.tasks.or_else(|| before.clone().flatten());
            // Workers of one service mostly declare the same, so one copy serves them all.
            if let Some(twin) = state
                .workers
                .values()
                .find(|other| other.tasks == seen.tasks)
            {
                seen.tasks.clone_from(&twin.tasks);
            }
            if before.as_ref() != Some(&seen.tasks) {
                changed.insert(seen.worker.service.clone());
            }
            state.workers.insert(seen.worker.name.clone(), seen);
        }

        if !changed.is_empty() {
            self.publish(&mut state, changed).await;
        }
        // Last, so that no job can go to a worker whose hosts are forgotten.
        self.fleet.retain(|worker| {
            state
                .workers
                .get(worker)
                .is_some_and(|seen| seen.tasks.is_some())
        });
        Ok(())
    }

    async fn ask(&self, worker: Worker) -> Seen {
        let tasks = self.list_tasks(&worker).await.inspect_err(|cause| {
            tracing::warn!(
                "cannot read worker {:?}, so it gets no jobs for now: {cause}",
                worker.name
            );
        });
        Seen {
            worker,
            tasks: tasks.ok().map(Arc::new),
            asked_at: Instant::now(),
        }
    }

    async fn list_tasks(&self, worker: &Worker) -> Result<TaskList, String> {
        let answer = job::ask(
            &self.runner,
            &worker.service,
            &worker.name,
            "list_tasks",
            Object::new(),
        )
        .await?;
        let declarations = answer["result"]
            .as_array()
            .ok_or("list_tasks did not give a list")?;
        let named =
            |task: &Value| Some((task["name"].as_str()?.to_owned(), task.to_string().into()));
        let tasks: TaskList = declarations.iter().filter_map(named).collect();
        drop(answer);

        if worker.service == NORNIR {
            if tasks.iter().any(|(name, _)| name == LIST_HOSTS) {
                self.fleet.learn(&worker.name).await?;
            } else {
                self.fleet.add_unlisted(&worker.name);
            }
        }
        Ok(tasks)
    }

    async fn publish(&self, state: &mut State, changed: BTreeSet<String>) {
        for service in changed {
            let members = state
                .workers
                .values()
                .filter(|seen| seen.worker.service == service);
            let members: Vec<_> = members
                .map(|seen| (seen.worker.name.clone(), seen.tasks.clone()))
                .collect();
            let (settings, name) = (Arc::clone(&self.settings), service.clone());
            // Compiling rules and schemas takes long enough to hold up calls.
            let compiling =
                tokio::task::spawn_blocking(move || publish::service(&settings, &name, &members));
            let published = compiling.await.unwrap_or_default();
            tracing::info!("service {service:?} has {} tools", published.tools.len());
            state.services.insert(service, published);
        }
        let tools = state
            .services
            .values()
            .flat_map(|service| service.tools.iter().cloned());
        self.catalog.send_replace(Arc::new(Catalog::new(tools)));

        let unused_rules = unused_rules::find(&self.settings.rules, &state.services);
        for note in unused_rules.difference(&state.unused_rules) {
            tracing::warn!("{note}");
        }
        state.unused_rules = unused_rules;
    }
}
