//! A fabric whose workers do as the test says, and which records every job.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard};

use nornir_cli_defaults::tasks;
use serde_json::{Value, json};
use task_metadata::{
    BoxFuture, Job, JobUpdate, Recipients, RunnerError, TaskResult, TaskRunner, Updates, Worker,
};
use tokio::sync::{mpsc, watch};

#[derive(Default)]
pub(crate) struct Fabric {
    state: Mutex<State>,
    job_count: watch::Sender<usize>,
}

#[derive(Default)]
pub(crate) struct State {
    pub(crate) members: BTreeMap<String, Member>,
    /// Every job but the worker's own questions.
    pub(crate) jobs: Vec<Job>,
    /// How often a worker was asked for its tasks or hosts.
    pub(crate) questions: usize,
    pub(crate) reply: Reply,
    pub(crate) broker_is_away: bool,
    running: BTreeMap<usize, mpsc::UnboundedSender<JobUpdate>>,
}

pub(crate) struct Member {
    pub(crate) service: String,
    pub(crate) generation: u64,
    /// Anything but a list stands for a worker that cannot be read.
    pub(crate) tasks: Value,
    /// Each host's platform, by name.
    pub(crate) hosts: BTreeMap<String, String>,
}

/// What becomes of the next jobs.
#[derive(Clone, Default)]
#[expect(clippy::large_enum_variant, reason = "a test holds only one")]
pub(crate) enum Reply {
    /// Each worker returns the job's arguments.
    #[default]
    Echo,
    With(TaskResult),
    Error(RunnerError),
    /// They run until the test ends them.
    Held,
}

impl Fabric {
    /// One worker of the service `shop`.
    pub(crate) fn shop(tasks: Value) -> Self {
        let fabric = Self::default();
        fabric.join("shop-1", "shop", tasks);
        fabric
    }

    /// Two Nornir workers: `n1` has the routers `a` and `b`, and `n2` has `c`.
    pub(crate) fn nornir() -> Self {
        let fabric = Self::default();
        for (worker, hosts) in [("n1", &["a", "b"][..]), ("n2", &["c"])] {
            let tasks = json!([
                tasks::cli(),
                tasks::get_nornir_hosts(),
                task("own", json!({}))
            ]);
            fabric.join(worker, "nornir", tasks);
            for host in hosts {
                fabric.set_host(worker, host, "cisco_ios");
            }
        }
        fabric
    }

    pub(crate) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// Adds a worker, or restarts it with these tasks.
    pub(crate) fn join(&self, name: &str, service: &str, tasks: Value) {
        let members = &mut self.state().members;
        let before = members.remove(name);
        let member = Member {
            service: service.to_owned(),
            generation: before.as_ref().map_or(0, |member| member.generation + 1),
            tasks,
            hosts: before.map(|member| member.hosts).unwrap_or_default(),
        };
        members.insert(name.to_owned(), member);
    }

    pub(crate) fn set_host(&self, worker: &str, host: &str, platform: &str) {
        let mut state = self.state();
        let hosts = &mut state.members.get_mut(worker).unwrap().hosts;
        hosts.insert(host.to_owned(), platform.to_owned());
    }

    pub(crate) fn reply(&self, reply: Reply) {
        self.state().reply = reply;
    }

    pub(crate) fn job_count(&self) -> usize {
        self.state().jobs.len()
    }

    pub(crate) async fn wait_for_jobs(&self, count: usize) {
        let mut counts = self.job_count.subscribe();
        counts.wait_for(|seen| *seen >= count).await.unwrap();
    }

    /// Reports a step of the held job with this number, counted from 0.
    pub(crate) fn update(&self, job: usize, update: JobUpdate) {
        self.state().running[&job].send(update).unwrap();
    }

    pub(crate) fn finish_on(&self, job: usize, worker: &str) {
        self.update(job, finished(worker, TaskResult::completed("done")));
    }

    /// Stops following a held job, as when no worker can still be running it.
    pub(crate) fn end(&self, job: usize) {
        self.state().running.remove(&job);
    }
}

impl State {
    fn answer_question(&mut self, job: &Job) -> Option<JobUpdate> {
        let worker = &recipients(job)[0];
        let member = self.members.get(worker)?;
        let details = |platform| json!({"platform": platform, "hostname": "None", "port": "None", "groups": []});
        let answer = match job.task.as_str() {
            "list_tasks" => member.tasks.clone(),
            "get_nornir_hosts" if job.arguments.contains_key("details") => (member.hosts.iter())
                .map(|(name, platform)| (name, details(platform)))
                .collect(),
            _ => return None,
        };
        self.questions += 1;
        Some(finished(worker, TaskResult::completed(answer)))
    }

    fn take(&mut self, job: Job) -> Result<mpsc::UnboundedReceiver<JobUpdate>, RunnerError> {
        let (sender, course) = mpsc::unbounded_channel();
        let workers = recipients(&job).to_vec();
        sender.send(JobUpdate::Dispatched { workers }).unwrap();
        if let Some(answer) = self.answer_question(&job) {
            sender.send(answer).unwrap();
            return Ok(course);
        }
        self.jobs.push(job.clone());
        let result = match self.reply.clone() {
            Reply::Echo => TaskResult::completed(job.arguments.clone()),
            Reply::With(result) => result,
            Reply::Error(error) => return Err(error),
            Reply::Held => {
                self.running.insert(self.jobs.len() - 1, sender);
                return Ok(course);
            }
        };
        for worker in recipients(&job) {
            let result = (result.clone()).of_job(&job.service, worker, &job.task, &job.id);
            sender.send(finished(worker, result)).unwrap();
        }
        Ok(course)
    }
}

impl TaskRunner for Fabric {
    fn workers(&self) -> BoxFuture<'_, Result<Vec<Worker>, RunnerError>> {
        Box::pin(async {
            let state = self.state();
            if state.broker_is_away {
                return Err(RunnerError::NotSent("The broker is away.".to_owned()));
            }
            let workers = state.members.iter().map(|(name, member)| Worker {
                name: name.clone(),
                service: member.service.clone(),
                generation: member.generation,
            });
            Ok(workers.collect())
        })
    }

    fn run<'a>(&'a self, job: Job, updates: Updates<'a>) -> BoxFuture<'a, Result<(), RunnerError>> {
        Box::pin(async move {
            let mut course = self.state().take(job)?;
            self.job_count.send_replace(self.job_count());
            while let Some(update) = course.recv().await {
                updates(update);
            }
            Ok(())
        })
    }
}

pub(crate) fn recipients(job: &Job) -> &[String] {
    match &job.recipients {
        Recipients::Named(workers) => workers,
        Recipients::All => panic!("a job must go only to workers whose rules were read"),
    }
}

pub(crate) fn finished(worker: &str, result: TaskResult) -> JobUpdate {
    JobUpdate::Finished {
        worker: worker.to_owned(),
        result: result.into(),
    }
}

/// A task that takes the argument `text`, and any other.
pub(crate) fn task(name: &str, mcp: Value) -> Value {
    json!({
        "name": name,
        "description": "A task.",
        "inputSchema": {"type": "object", "properties": {"text": {}}},
        "outputSchema": {"properties": {"result": {"type": "object"}}},
        "mcp": mcp,
    })
}

/// A guardrail against a word in `text`.
pub(crate) fn ban(word: &str, message: &str) -> Value {
    json!({"field": "text", "type": "contains", "match": word, "message": message})
}

/// A rule as an inventory has it, for a task of `shop`.
pub(crate) fn scoped(task: &str, mut rule: Value) -> Value {
    (rule["service"], rule["task"]) = (json!("shop"), json!(task));
    rule
}
