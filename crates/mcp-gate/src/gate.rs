//! The way of a call, from its name to its result.

use std::sync::Arc;

use guardrail_core::{Policy, Rejection};
use rmcp::model::JsonObject;
use serde_json::Value;
use tokio::sync::{mpsc, watch};

use crate::release::{release, screen_text};
use crate::{Backend, Call, Caller, Catalog, Outcome, Progress, Refusal, Released, Tool, Verdict};

/// Progress reports that may wait for a slow client before further ones are dropped.
const PROGRESS_BACKLOG: usize = 256;

/// Checks calls, and screens the results of those that pass.
pub struct Gate<B: Backend> {
    pub(crate) backend: B,
    pub(crate) catalog: watch::Receiver<Arc<Catalog<B::Route>>>,
    policy: Policy,
}

/// Proof that this exact call passed every check. Only the gate can make one.
pub struct Permit<B: Backend>(Permitted<B>);

/// The contents of a [`Permit`].
pub struct Permitted<B: Backend> {
    /// Who made the call.
    pub caller: Caller,
    /// The tool, as it was when the call was checked.
    pub tool: Arc<Tool<B::Route>>,
    /// The very arguments that were checked.
    pub arguments: JsonObject,
    /// The call's place in the queue.
    pub place: B::Place,
}

impl<B: Backend> Permit<B> {
    /// Spends the permit.
    pub fn into_parts(self) -> Permitted<B> {
        self.0
    }
}

/// The client that waits for a call.
pub trait Client: Sync {
    /// Whether it asked for progress.
    fn wants_progress(&self) -> bool;
    /// Sends it one step, already screened.
    fn progress(&self, message: String) -> impl Future<Output = ()> + Send;
}

/// A [`Client`] that wants only the result.
#[derive(Clone, Copy, Debug)]
pub struct Silent;

impl Client for Silent {
    fn wants_progress(&self) -> bool {
        false
    }

    async fn progress(&self, _message: String) {}
}

impl<B: Backend> Gate<B> {
    /// A gate in front of `backend`, which follows the catalog as it is replaced.
    pub fn new(
        backend: B,
        catalog: watch::Receiver<Arc<Catalog<B::Route>>>,
        policy: Policy,
    ) -> Self {
        Self {
            backend,
            catalog,
            policy,
        }
    }

    /// The tools on offer now.
    pub fn catalog(&self) -> Arc<Catalog<B::Route>> {
        Arc::clone(&self.catalog.borrow())
    }

    /// Takes a call all the way. Dropped before dispatch, it has sent nothing.
    pub async fn call(
        &self,
        caller: &Caller,
        name: &str,
        mut arguments: JsonObject,
        client: &impl Client,
    ) -> Result<Released, Refusal> {
        let mut tool = self.check(caller, name, &mut arguments)?;

        let queued = self
            .backend
            .queue(&Call {
                caller,
                tool: &tool,
                arguments: &arguments,
            })
            .await;
        let queued = queued.inspect_err(|refusal| warn(&tool, refusal))?;
        if queued.waited {
            if !caller.is_still_valid() {
                let why =
                    "The token expired or was deleted while the call waited. Nothing was sent.";
                return Err(Refusal::of_call(
                    "authentication",
                    name,
                    "authentication",
                    why,
                ));
            }
            tool = self.check(caller, name, &mut arguments)?;
        }

        let (caller, place) = (caller.clone(), queued.place);
        let permit = Permit(Permitted {
            caller,
            tool: Arc::clone(&tool),
            arguments,
            place,
        });
        match self.dispatch(permit, client).await {
            Outcome::Completed(result) => release(&self.backend, &tool, result),
            Outcome::NotSent(why) => {
                let why = screen_text(&self.backend, why);
                Err(Refusal::new(
                    "not_sent",
                    format!("MCP tool call '{name}' was not sent\n{why}"),
                ))
            }
            Outcome::Unknown(why) => {
                let why = screen_text(&self.backend, why);
                let text =
                    format!("MCP tool call '{name}' may or may not have taken effect\n{why}");
                Err(Refusal::new("unknown_outcome", text))
            }
        }
    }

    /// Every check that needs no waiting, in order.
    fn check(
        &self,
        caller: &Caller,
        name: &str,
        arguments: &mut JsonObject,
    ) -> Result<Arc<Tool<B::Route>>, Refusal> {
        let tool = self
            .catalog
            .borrow()
            .tool(name)
            .cloned()
            .ok_or_else(|| unknown_tool(name))?;
        let refuse = |refusal: Refusal| {
            warn(&tool, &refusal);
            refusal
        };

        if !self.policy.allows(&tool.service, &tool.task) {
            let why = "The operator's `tools.policy` does not allow it.";
            return Err(refuse(Refusal::of_call("policy", name, "policy", why)));
        }
        guardrail_core::check_arguments_shape(arguments)
            .map_err(|why| refuse(Refusal::of_call("limits", name, "limits", why)))?;

        let call = Call {
            caller,
            tool: &tool,
            arguments,
        };
        if let Err(rejection) = tool.call_rules.check(arguments) {
            return Err(self.rejected_by_guardrail(&call, &rejection));
        }
        // Before the schema, which can only say that an argument is unknown, and not why.
        let verdict = self.backend.harden(&call).map_err(refuse)?;
        with_value(arguments, |value| tool.validate_input(value)).map_err(|why| {
            refuse(Refusal::new(
                "input_schema",
                format!("Input validation error: {why}"),
            ))
        })?;

        match verdict {
            Verdict::Runs => Ok(tool),
            Verdict::NeedsConsent(how) => {
                Err(refuse(Refusal::of_call("consent", name, "policy", how)))
            }
        }
    }

    fn rejected_by_guardrail(&self, call: &Call<'_, B>, rejection: &Rejection<'_>) -> Refusal {
        let (tool, rule) = (call.tool, rejection.rule);
        tracing::warn!(
            "Rejected MCP tool call '{}' by guardrail: service='{}', task='{}', field='{}', type='{}'",
            tool.name(),
            tool.service,
            tool.task,
            rule.field.escape_debug(),
            rule.r#type,
        );
        let why = match self.backend.hint(call) {
            Some(hint) => format!("{}\n{hint}", rejection.message()),
            None => rejection.message().to_string(),
        };
        Refusal::of_call("guardrail", tool.name(), "guardrail", why)
    }

    /// Dispatches, and passes progress on ahead of the result.
    async fn dispatch(&self, permit: Permit<B>, client: &impl Client) -> Outcome {
        if !client.wants_progress() {
            return self.backend.dispatch(permit, Progress(None)).await;
        }
        let (sender, mut reports) = mpsc::channel(PROGRESS_BACKLOG);
        let mut running = std::pin::pin!(self.backend.dispatch(permit, Progress(Some(sender))));
        loop {
            tokio::select! {
                biased;
                Some(message) = reports.recv() => {
                    client.progress(screen_text(&self.backend, message)).await;
                }
                outcome = &mut running => return outcome,
            }
        }
    }
}

/// A tool that policy hides reads the same as one that never existed.
fn unknown_tool(name: &str) -> Refusal {
    let name: String = name.escape_debug().take(200).collect();
    tracing::warn!("Rejected MCP tool call '{name}': no such tool is published");
    let text = format!("MCP tool '{name}' is not registered. List the tools to see which are.");
    Refusal::new("unknown_tool", text)
}

/// Logs the rule alone: a refusal's text may quote the arguments.
fn warn<Route>(tool: &Tool<Route>, refusal: &Refusal) {
    let (name, rule) = (tool.name(), refusal.rule());
    tracing::warn!(
        "Rejected MCP tool call '{name}' by {rule}: service='{}', task='{}'",
        tool.service,
        tool.task
    );
}

/// Lends an object as a `Value`, without copying it.
fn with_value<T>(object: &mut JsonObject, look: impl FnOnce(&Value) -> T) -> T {
    let value = Value::Object(std::mem::take(object));
    let seen = look(&value);
    if let Value::Object(back) = value {
        *object = back;
    }
    seen
}
