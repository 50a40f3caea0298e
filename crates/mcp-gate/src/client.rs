//! The client's side of a call: what it asks for, what it can answer, and its progress.

use rmcp::model::{ClientCapabilities, InputResponses};
use tokio::sync::mpsc;

/// What is asked of an entry of the catalog.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// `tools/call`, with the tool's arguments.
    CallTool,
    /// `prompts/get`, with the prompt's arguments.
    GetPrompt,
    /// `resources/list`, all pages at once.
    ListResources,
    /// `resources/read`, with `uri`.
    ReadResource,
    /// A subscription to the resource at `uri`.
    Subscribe,
    /// `completion/complete`, with its parameters.
    Complete,
}

/// What a client can be asked mid-call, and its answers to the last round of questions.
#[derive(Clone, Debug, Default)]
pub struct Input {
    /// The kinds of question that it can answer.
    pub capabilities: ClientCapabilities,
    /// Its answers.
    pub responses: Option<InputResponses>,
    /// The state that came with the questions.
    pub state: Option<String>,
}

/// The client that waits for a call.
pub trait Client: Sync {
    /// Whether it asked for progress.
    fn wants_progress(&self) -> bool;

    /// Sends it one step, already screened.
    fn progress(&self, step: Step) -> impl Future<Output = ()> + Send;

    /// Its part in a call that asks for input.
    fn input(&self) -> Input {
        Input::default()
    }
}

/// A [`Client`] that wants only the result.
#[derive(Clone, Copy, Debug)]
pub struct Silent;

impl Client for Silent {
    fn wants_progress(&self) -> bool {
        false
    }

    async fn progress(&self, _step: Step) {}
}

/// One report of progress.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Step {
    /// How far the call is. Without it, the steps are counted.
    pub progress: Option<f64>,
    /// How far it has to go.
    pub total: Option<f64>,
    /// What is happening.
    pub message: Option<String>,
}

/// Carries a running call's progress to the gate, which screens it.
#[derive(Clone, Debug)]
pub struct Progress(pub(crate) Option<mpsc::Sender<Step>>);

impl Progress {
    /// Reports what is happening.
    pub fn report(&self, message: impl FnOnce() -> String) {
        self.step(|| Step {
            message: Some(message()),
            ..Step::default()
        });
    }

    /// Reports a step. It is dropped if the client wants none, or is too slow to take it.
    pub fn step(&self, step: impl FnOnce() -> Step) {
        if let Some(Ok(slot)) = self.0.as_ref().map(mpsc::Sender::try_reserve) {
            slot.send(step());
        }
    }
}
