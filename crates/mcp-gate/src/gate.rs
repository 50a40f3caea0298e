//! The way of a call, from its name to its dispatch.

use std::sync::Arc;

use gate_store::Store;
use guardrail_core::{Policy, Rejection};
use rmcp::model::JsonObject;
use serde_json::Value;
use tokio::sync::{mpsc, watch};

use crate::release::Screen;
use crate::{
    Backend, Call, Caller, Catalog, Client, Input, Method, NOTICE_TOOL, Outcome, Progress, Refusal,
    Released, ResultLimits, Step, Tool, ToolRules, Verdict,
};

/// Progress reports that may wait for a slow client before further ones are dropped.
const PROGRESS_BACKLOG: usize = 256;

/// Checks calls, and screens the results of those that pass.
pub struct Gate<B: Backend> {
    pub(crate) backend: B,
    pub(crate) catalog: watch::Receiver<Arc<Catalog<B::Route>>>,
    pub(crate) limits: ResultLimits,
    pub(crate) screen: Screen,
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
    /// What is asked of it.
    pub method: Method,
    /// The very arguments that were checked.
    pub arguments: JsonObject,
    /// The client's part, should the call ask for input.
    pub input: Input,
    /// The call's place in the queue.
    pub place: B::Place,
}

impl<B: Backend> Permit<B> {
    /// Spends the permit.
    pub fn into_parts(self) -> Permitted<B> {
        self.0
    }
}

impl<B: Backend> Gate<B> {
    /// A gate in front of `backend`, which follows the catalog as it is replaced.
    pub fn new(
        backend: B,
        catalog: watch::Receiver<Arc<Catalog<B::Route>>>,
        rules: &ToolRules,
        store: Store,
    ) -> Self {
        let screen = Screen {
            store: rules.screen.then_some(store),
        };
        Self {
            backend,
            catalog,
            limits: ResultLimits::default(),
            screen,
            policy: rules.policy.clone(),
        }
    }

    /// Replaces the default bounds on relayed results.
    #[must_use]
    pub fn with_limits(self, limits: ResultLimits) -> Self {
        Self { limits, ..self }
    }

    /// What is on offer now.
    pub fn catalog(&self) -> Arc<Catalog<B::Route>> {
        Arc::clone(&self.catalog.borrow())
    }

    /// What is on offer, once the backend has looked for changes.
    pub async fn fresh_catalog(&self) -> Arc<Catalog<B::Route>> {
        self.backend.catch_up().await;
        self.catalog()
    }

    /// Calls a tool. Dropped before dispatch, it has sent nothing.
    pub async fn call(
        &self,
        caller: &Caller,
        name: &str,
        arguments: JsonObject,
        client: &impl Client,
    ) -> Result<Released, Refusal> {
        self.ask(caller, Method::CallTool, name, arguments, client)
            .await
    }

    /// Takes a request to any entry of the catalog all the way.
    pub async fn ask(
        &self,
        caller: &Caller,
        method: Method,
        name: &str,
        mut arguments: JsonObject,
        client: &impl Client,
    ) -> Result<Released, Refusal> {
        let mut tool = self.resolve(method, name).await?;
        self.check(caller, &tool, &mut arguments)?;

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
            tool = self.resolve(method, name).await?;
            self.check(caller, &tool, &mut arguments)?;
        }

        let permit = Permit(Permitted {
            caller: caller.clone(),
            tool: Arc::clone(&tool),
            method,
            arguments,
            input: client.input(),
            place: queued.place,
        });
        let ended = |rule, how, why| {
            let why = self.release_text(caller, &tool, why);
            Err(Refusal::new(
                rule,
                format!("MCP tool call '{name}' {how}\n{why}"),
            ))
        };
        let released = match self.dispatch(caller, &tool, permit, client).await {
            Outcome::Completed(result) => self.release(caller, &tool, method, result),
            Outcome::Unreadable(why) => Err(Refusal::of_result("result_limits", name, why)),
            Outcome::NotSent(why) => ended("not_sent", "was not sent", why),
            Outcome::Unknown(why) => {
                ended("unknown_outcome", "may or may not have taken effect", why)
            }
        };
        released.inspect_err(|refusal| {
            tracing::warn!("MCP tool call '{name}' has no result: {}", refusal.rule())
        })
    }

    async fn resolve(&self, method: Method, name: &str) -> Result<Arc<Tool<B::Route>>, Refusal> {
        let find = |catalog: &Catalog<B::Route>| match method {
            Method::CallTool => catalog.tool(name).cloned(),
            _ => catalog.relay(name).cloned(),
        };
        if let Some(tool) = find(&self.catalog()) {
            return Ok(tool);
        }
        let catalog = self.fresh_catalog().await;
        find(&catalog).ok_or_else(|| unknown_tool(name, catalog.notice.as_deref()))
    }

    /// Every check that needs no waiting, in order.
    fn check(
        &self,
        caller: &Caller,
        tool: &Tool<B::Route>,
        arguments: &mut JsonObject,
    ) -> Result<(), Refusal> {
        let name = tool.name();
        let refuse = |refusal: Refusal| {
            warn(tool, &refusal);
            refusal
        };

        if !self.policy.allows(&tool.service, &tool.task) {
            let why = "The operator's `tools.policy` does not allow it.";
            return Err(refuse(Refusal::of_call("policy", name, "policy", why)));
        }
        B::check_shape(arguments)
            .map_err(|why| refuse(Refusal::of_call("limits", name, "limits", why)))?;

        let call = Call {
            caller,
            tool,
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
            Verdict::Runs => Ok(()),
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
            tool.service.escape_debug(),
            tool.task.escape_debug(),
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
    async fn dispatch(
        &self,
        caller: &Caller,
        tool: &Tool<B::Route>,
        permit: Permit<B>,
        client: &impl Client,
    ) -> Outcome {
        if !client.wants_progress() {
            return self.backend.dispatch(permit, Progress(None)).await;
        }
        let pass_on = |step: Step| {
            let message = step
                .message
                .map(|message| self.release_text(caller, tool, message));
            client.progress(Step { message, ..step })
        };
        let (sender, mut steps) = mpsc::channel(PROGRESS_BACKLOG);
        let mut running = std::pin::pin!(self.backend.dispatch(permit, Progress(Some(sender))));
        let outcome = loop {
            tokio::select! {
                biased;
                outcome = &mut running => break outcome,
                Some(step) = steps.recv() => pass_on(step).await,
            }
        };
        steps.close();
        while let Ok(step) = steps.try_recv() {
            pass_on(step).await;
        }
        outcome
    }
}

/// A tool that policy hides reads the same as one that never existed.
fn unknown_tool(name: &str, notice: Option<&str>) -> Refusal {
    let name: String = name.escape_debug().take(200).collect();
    tracing::warn!("Rejected MCP tool call '{name}': no such tool is published");
    let text = match notice {
        Some(notice) if name == NOTICE_TOOL => notice.to_owned(),
        Some(notice) => format!("MCP tool '{name}' is not available.\n{notice}"),
        None => format!("MCP tool '{name}' is not registered. List the tools to see which are."),
    };
    Refusal::new("unknown_tool", text)
}

/// Logs the rule alone: a refusal's text may quote the arguments.
fn warn<Route>(tool: &Tool<Route>, refusal: &Refusal) {
    let (service, task) = (tool.service.escape_debug(), tool.task.escape_debug());
    tracing::warn!(
        "Rejected MCP tool call '{}' by {}: service='{service}', task='{task}'",
        tool.name(),
        refusal.rule()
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
