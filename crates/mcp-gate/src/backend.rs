//! What the gate needs from whatever runs the tools.

use guardrail_core::redaction::Found;
use guardrail_core::{ShapeError, check_nesting};
use rmcp::model::{ErrorData, GetPromptResult, JsonObject, Prompt};
use serde_json::Value;
use tokio::sync::broadcast;

use crate::{Caller, Permit, Progress, Refusal, Tool, Unscreened};

/// The steps of a call that depend on what stands behind the gate.
///
/// Only [`dispatch`](Self::dispatch) is required; the other steps default to doing nothing.
pub trait Backend: Sized + Send + Sync + 'static {
    /// What the backend keeps with each tool.
    type Route: Send + Sync + 'static;
    /// A call's place in the backend's queue, given up when dropped.
    type Place: Default + Send;

    /// Brings the catalog up to date, before it is listed or a name is called unknown.
    fn catch_up(&self) -> impl Future<Output = ()> + Send {
        async {}
    }

    /// Refuses JSON that what stands behind could not take.
    fn check_shape(arguments: &JsonObject) -> Result<(), ShapeError> {
        check_nesting(arguments)
    }

    /// Advice to add when a declared guardrail has rejected the call.
    fn hint(&self, _call: &Call<'_, Self>) -> Option<String> {
        None
    }

    /// The backend's own checks. They may refuse a call, but never change it.
    fn harden(&self, _call: &Call<'_, Self>) -> Result<Verdict, Refusal> {
        Ok(Verdict::Runs)
    }

    /// Waits until the call may go.
    fn queue(
        &self,
        _call: &Call<'_, Self>,
    ) -> impl Future<Output = Result<Queued<Self::Place>, Refusal>> + Send {
        async {
            Ok(Queued {
                place: Self::Place::default(),
                waited: false,
            })
        }
    }

    /// Runs the call, at most once. The future is dropped if the client cancels.
    fn dispatch(
        &self,
        permit: Permit<Self>,
        progress: Progress,
    ) -> impl Future<Output = Outcome> + Send;

    /// Finds the secrets in something that is on its way to the model.
    fn find_secrets(&self, _value: &Value) -> Found {
        Found::default()
    }

    /// The last touch to a result, after guardrails and redaction.
    fn tidy(&self, _result: &mut Value) {}

    /// Fills in one of the prompts that came with a tool.
    fn render_prompt(
        &self,
        _tool: &Tool<Self::Route>,
        prompt: &Prompt,
        _arguments: JsonObject,
    ) -> Result<GetPromptResult, ErrorData> {
        Err(ErrorData::internal_error(
            format!("prompt '{}' has no text", prompt.name),
            None,
        ))
    }

    /// Gives up the call that waits under this `requestState`, if one still does.
    fn abandon(&self, _state: &str) {}

    /// News of resources, from a backend that can have any.
    fn resource_news(&self) -> Option<&broadcast::Sender<ResourceNews>> {
        None
    }

    /// Ends one subscription that a [`Method::Subscribe`](crate::Method::Subscribe) began.
    fn unsubscribe(&self, _service: &str, _uri: &str) {}
}

/// Abandons the call behind a question, unless the question's state is taken out first.
pub(crate) struct Unanswered<'a, B: Backend>(pub(crate) &'a B, pub(crate) Option<String>);

impl<B: Backend> Drop for Unanswered<'_, B> {
    fn drop(&mut self) {
        if let Some(state) = &self.1 {
            self.0.abandon(state);
        }
    }
}

/// A call that is being checked.
pub struct Call<'a, B: Backend> {
    /// Who makes it.
    pub caller: &'a Caller,
    /// The tool that it names.
    pub tool: &'a Tool<B::Route>,
    /// Its arguments, as parsed.
    pub arguments: &'a JsonObject,
}

/// What [`Backend::harden`] makes of a call that it does not refuse.
#[derive(Debug)]
pub enum Verdict {
    /// Nothing stands in its way.
    Runs,
    /// It may run only if the operator agrees, and this says how they can.
    NeedsConsent(String),
}

/// A call that has reached the head of the queue.
#[derive(Debug)]
pub struct Queued<Place> {
    /// Keeps conflicting calls waiting.
    pub place: Place,
    /// Whether time has passed, so that the call must be checked again.
    pub waited: bool,
}

/// How a dispatch ended.
#[derive(Debug)]
pub enum Outcome {
    /// Nothing was sent, for this reason.
    NotSent(String),
    /// There is a result, which may report a failure.
    Completed(Unscreened),
    /// The call ran, but its result could not be read, for this reason.
    Unreadable(String),
    /// The call may or may not have taken effect. It is never retried.
    Unknown(String),
}

/// A change among a server's resources.
#[derive(Clone, Debug)]
pub enum ResourceNews {
    /// The list has changed.
    ListChanged,
    /// One resource has changed.
    Updated {
        /// The server that says so.
        service: String,
        /// The resource. It reaches only clients that asked for this very text.
        uri: String,
    },
}
