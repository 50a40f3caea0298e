//! What the gate needs from whatever runs the tools.

use guardrail_core::redaction::Found;
use guardrail_core::{ResultField, norfab_fields};
use rmcp::model::{ErrorData, GetPromptResult, JsonObject, Prompt};
use serde_json::Value;
use tokio::sync::mpsc;

use crate::{Caller, Permit, Refusal, Tool, Unscreened};

/// The steps of a call that depend on what stands behind the gate.
///
/// Only [`dispatch`](Self::dispatch) is required; the other steps default to doing nothing.
pub trait Backend: Sized + Send + Sync + 'static {
    /// What the backend keeps with each tool.
    type Route: Send + Sync + 'static;
    /// A call's place in the backend's queue, given up when dropped.
    type Place: Default + Send;

    /// Advice to add when a declared guardrail has rejected the call.
    fn hint(&self, _call: &Call<'_, Self>) -> Option<String> {
        None
    }

    /// The backend's own checks. They may refuse a call, but never change it.
    fn harden(&self, _call: &Call<'_, Self>) -> Result<Verdict, Refusal> {
        Ok(Verdict::Runs)
    }

    /// Waits until the call cannot disturb another.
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

    /// The parts of a result that `replace` and `regex` guardrails look at.
    fn guarded_fields(result: &mut Value) -> Vec<ResultField<'_>> {
        norfab_fields(result)
    }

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
    /// The call may or may not have taken effect. It is never retried.
    Unknown(String),
}

/// Carries a running call's progress to the gate, which screens it.
#[derive(Clone, Debug)]
pub struct Progress(pub(crate) Option<mpsc::Sender<String>>);

impl Progress {
    /// Reports a step. It is dropped if the client wants none, or is too slow to take it.
    pub fn report(&self, message: impl FnOnce() -> String) {
        if let Some(Ok(slot)) = self.0.as_ref().map(mpsc::Sender::try_reserve) {
            slot.send(message());
        }
    }
}
