//! The worker's steps in the way of a call: hardening, the host queue, and the job itself.

use std::sync::Arc;

use futures_util::FutureExt;
use guardrail_core::redaction::{Found, MARKER, edit_strings};
use guardrail_core::{ShapeError, check_arguments_shape};
use mcp_gate::mcp::{ErrorData, GetPromptResult, Prompt};
use mcp_gate::{
    Backend, Call, Outcome, Permit, Permitted, Progress, Queued, Refusal, Tool, Unscreened, Verdict,
};
use nornir_cli_defaults::hardening::{self, JobAccess, Reach};
use nornir_cli_defaults::secrets;
use serde_json::Value;
use task_metadata::{JobUpdate, Object, RunnerError, Status, TaskResult, TaskRunner};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::fleet::FleetKeeper;
use crate::ledger::Ledger;
use crate::publish::Route;
use crate::queue::{Claim, Held, HostQueue};
use crate::{Settings, job, prompts, skipped_hosts};

/// Calls that may wait or run at once.
const MAX_CALLS: usize = 4096;

/// The gate's backend: runs a permitted call as a job.
pub struct Tasks {
    runner: Arc<dyn TaskRunner>,
    settings: Arc<Settings>,
    fleet: Arc<FleetKeeper>,
    queue: HostQueue,
    ledger: Ledger,
    room: Arc<Semaphore>,
}

/// A call's share of [`MAX_CALLS`], and the hosts that it has to itself.
#[derive(Debug, Default)]
pub struct Place {
    _room: Option<OwnedSemaphorePermit>,
    hosts: Held,
}

impl Tasks {
    pub(crate) fn new(
        runner: Arc<dyn TaskRunner>,
        settings: Arc<Settings>,
        fleet: Arc<FleetKeeper>,
    ) -> Self {
        let room = Arc::new(Semaphore::new(MAX_CALLS));
        Self {
            runner,
            settings,
            fleet,
            queue: HostQueue::default(),
            ledger: Ledger::default(),
            room,
        }
    }

    fn claim(&self, call: &Call<'_, Self>) -> Claim {
        let listing = self.fleet.listing();
        listing.claim(call.tool.route.guard.reach(call.arguments, &listing.fleet))
    }

    /// Waits for the call's hosts, and again if they turn out to have changed meanwhile.
    async fn hold_hosts(&self, call: &Call<'_, Self>, mut claim: Claim) -> Held {
        loop {
            let held = self.queue.hold(&claim).await;
            self.fleet.refresh().await;
            let current = self.claim(call);
            if current == claim {
                return held;
            }
            claim = current;
        }
    }

    /// Turns a job's events into progress, and frees each worker's hosts as it finishes.
    fn observer(
        &self,
        route: &Route,
        place: Place,
        progress: Progress,
    ) -> impl Fn(&JobUpdate) + use<> {
        let changed_fleet = route.guard.changes_fleet().then(|| Arc::clone(&self.fleet));
        move |update| match update {
            JobUpdate::Progress { worker, message } => {
                progress.report(|| format!("{worker}: {message}"))
            }
            JobUpdate::InputRequested { worker, question } => progress.report(|| {
                format!("{worker} asks for input, which cannot be given through MCP: {question}")
            }),
            JobUpdate::Finished { worker, .. } => {
                if let Some(fleet) = &changed_fleet {
                    fleet.mark_changed();
                }
                place.release(worker);
            }
            JobUpdate::Dispatched { .. } | JobUpdate::Lost { .. } => {}
        }
    }
}

impl Place {
    fn release(&self, worker: &str) {
        self.hosts.release(worker);
    }
}

impl Backend for Tasks {
    type Route = Route;
    type Place = Place;

    fn check_shape(arguments: &Object) -> Result<(), ShapeError> {
        check_arguments_shape(arguments)
    }

    fn hint(&self, call: &Call<'_, Self>) -> Option<String> {
        call.tool
            .route
            .guard
            .hint(call.arguments, &self.fleet.listing().fleet)
    }

    fn harden(&self, call: &Call<'_, Self>) -> Result<Verdict, Refusal> {
        let (guard, name) = (&call.tool.route.guard, call.tool.name());
        let verdict = guard
            .check(call.arguments, &self.fleet.listing().fleet)
            .map_err(|refusal| Refusal::of_call(refusal.rule(), name, "guardrail", &refusal))?;
        if guard.job_access() == Some(JobAccess::Details)
            && self
                .ledger
                .own_job(call.caller, call.arguments.get("uuid"))
                .is_none()
        {
            let why = "`uuid` must be the `juuid` of one of your own recent calls.";
            return Err(Refusal::of_call("hardening.jobs", name, "guardrail", why));
        }
        Ok(match verdict {
            hardening::Verdict::Runs => Verdict::Runs,
            hardening::Verdict::NeedsConsent(consent) => Verdict::NeedsConsent(consent.to_string()),
        })
    }

    async fn queue(&self, call: &Call<'_, Self>) -> Result<Queued<Place>, Refusal> {
        let busy = |why: String| Refusal::of_call("queue", call.tool.name(), "the queue", why);
        let room = Arc::clone(&self.room).try_acquire_owned().map_err(|_| {
            busy(format!(
                "{MAX_CALLS} calls are under way. Nothing was sent; try again later."
            ))
        })?;
        let claim = self.claim(call);
        // Even without a wait for hosts, their listing may have been refreshed.
        let waited = !claim.is_empty();
        let limit = self.settings.job_timeout;
        let hosts = if waited {
            let holding = tokio::time::timeout(limit, self.hold_hosts(call, claim).boxed());
            holding.await.map_err(|_| {
                busy(format!("Earlier jobs kept its hosts busy for {limit:?}. Nothing was sent; try again later."))
            })?
        } else {
            Held::default()
        };
        Ok(Queued {
            place: Place {
                _room: Some(room),
                hosts,
            },
            waited,
        })
    }

    async fn dispatch(&self, permit: Permit<Self>, progress: Progress) -> Outcome {
        let Permitted {
            caller,
            tool,
            arguments,
            place,
            ..
        } = permit.into_parts();
        let (route, access) = (&tool.route, tool.route.guard.job_access());
        let quoted_rules = access.and_then(|_| self.ledger.own_job(&caller, arguments.get("uuid")));
        let reach = route.guard.reach(&arguments, &self.fleet.listing().fleet);

        let job = job::new(
            &tool.service,
            &route.workers,
            &tool.task,
            arguments,
            self.settings.job_timeout,
        );
        let job_id = job.id.clone();
        self.ledger.record(
            &job_id,
            &caller,
            quoted_rules.as_ref().unwrap_or(&tool.result_rules),
        );
        let mut answers =
            match job::run(&self.runner, job, self.observer(route, place, progress)).await {
                Ok(answers) => answers,
                Err(RunnerError::NotSent(why)) => return Outcome::NotSent(why),
                Err(RunnerError::Unknown(why)) => return Outcome::Unknown(why),
            };

        if access == Some(JobAccess::List) {
            self.ledger.keep_own_jobs(&caller, &mut answers);
        }
        if route.lists_skipped_hosts
            && let Reach::Hosts(targets) = reach
        {
            skipped_hosts::report(&self.runner, &targets, &mut answers).await;
        }
        answers.extend(not_asked(&tool, &job_id));
        let failed = answers.values().any(|answer| answer["failed"] == true);
        let result = Unscreened::new(answers.into(), failed);
        Outcome::Completed(match quoted_rules {
            Some(rules) => result.quoting(rules),
            None => result,
        })
    }

    fn find_secrets(&self, value: &Value) -> Found {
        if self.settings.hardening.secrets() {
            secrets::find(value)
        } else {
            Found::default()
        }
    }

    fn tidy(&self, result: &mut Value) {
        if self.settings.hardening.secrets() {
            edit_strings(result, &secrets::one_line_cause);
            hide_result_patterns(result);
        }
    }

    fn render_prompt(
        &self,
        tool: &Tool<Route>,
        prompt: &Prompt,
        arguments: Object,
    ) -> Result<GetPromptResult, ErrorData> {
        prompts::render(tool, prompt, arguments).map_err(|why| ErrorData::invalid_params(why, None))
    }
}

/// Failed Results for the workers whose rules we could not read, so that no host is silently left out.
fn not_asked(tool: &Tool<Route>, job_id: &str) -> impl Iterator<Item = (String, Value)> {
    tool.route.unread_workers.iter().map(move |worker| {
        let cause =
            format!("Worker {worker} was not sent the job, because it has not listed its tasks.");
        let result = TaskResult::failure(Status::Skipped, cause).of_job(
            &tool.service,
            worker,
            &tool.task,
            job_id,
        );
        (worker.clone(), result.into())
    })
}

/// An operator's result guardrail may spell out the very secret that it removes, and the
/// `fastmcp` service's `get_tools` and `get_inventory` would show it to the model.
fn hide_result_patterns(value: &mut Value) {
    let Value::Object(fields) = value else { return };
    for (name, value) in fields {
        match value {
            Value::Array(rules) if name == "result_guardrails" => {
                rules
                    .iter_mut()
                    .filter_map(|rule| rule.get_mut("match"))
                    .for_each(|patterns| *patterns = MARKER.into());
            }
            _ => hide_result_patterns(value),
        }
    }
}
