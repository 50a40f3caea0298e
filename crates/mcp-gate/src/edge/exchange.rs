//! One request's way through the gate, with its progress, cancellation and questions.

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use rmcp::RoleServer;
use rmcp::model::{
    ErrorData, GetMeta, InputRequest, InputRequests, InputResponses, JsonObject,
    ProgressNotificationParam, ServerRequest, ServerResult,
};
use rmcp::service::RequestContext;
use serde_json::Value;

use crate::backend::Unanswered;
use crate::{Backend, Caller, Client, Gate, Input, Method, PROVENANCE_KEY, Refusal, Step};

/// Rounds of questions in one call, for a client that does not count them itself.
const MAX_ROUNDS: usize = 32;
/// The wait before a retry that a server asked for without a question.
const RETRY_PAUSE: Duration = Duration::from_millis(100);

/// Why a request has no result.
pub(super) enum NoResult {
    Refused(Refusal),
    Error(ErrorData),
}

impl From<NoResult> for ErrorData {
    fn from(cause: NoResult) -> Self {
        match cause {
            NoResult::Refused(refusal) => Self::internal_error(refusal.to_string(), None),
            NoResult::Error(error) => error,
        }
    }
}

/// A client's request, as it is being served.
pub(super) struct Exchange<'a, B: Backend> {
    pub(super) gate: &'a Gate<B>,
    pub(super) caller: &'a Caller,
    pub(super) context: &'a RequestContext<RoleServer>,
    /// What a 2026-07-28 client brings back after a round of questions.
    pub(super) resumed: (Option<InputResponses>, Option<String>),
}

impl<B: Backend> Exchange<'_, B> {
    pub(super) async fn ask(
        &self,
        method: Method,
        name: &str,
        arguments: JsonObject,
    ) -> Result<ServerResult, NoResult> {
        let answered = self
            .context
            .ct
            .run_until_cancelled(self.rounds(method, name, arguments))
            .await;
        answered.unwrap_or_else(|| {
            tracing::info!(
                "the client cancelled '{}'; if it was sent, its outcome is unknown",
                name.escape_debug()
            );
            Err(NoResult::Error(ErrorData::internal_error(
                "the call was cancelled",
                None,
            )))
        })
    }

    /// A backend asks as 2026-07-28 does, in a result. An older client is asked by requests.
    async fn rounds(
        &self,
        method: Method,
        name: &str,
        arguments: JsonObject,
    ) -> Result<ServerResult, NoResult> {
        let capabilities = self.context.client_capabilities().unwrap_or_default();
        let (responses, state) = self.resumed.clone();
        let input = Input {
            capabilities,
            responses,
            state,
        };
        let mut client = Waiting {
            context: self.context,
            input,
            steps: AtomicU32::new(0),
        };
        if self
            .context
            .protocol_version()
            .is_some_and(|version| !version.has_initialize())
        {
            return self.round(method, name, arguments, &client).await;
        }
        let mut unanswered = Unanswered(&self.gate.backend, None);
        for _ in 0..MAX_ROUNDS {
            let asked = match self.round(method, name, arguments.clone(), &client).await? {
                ServerResult::InputRequiredResult(asked) => asked,
                result => return Ok(result),
            };
            unanswered.1.clone_from(&asked.request_state);
            client.input.state = asked.request_state;
            let origin = asked
                .meta
                .as_ref()
                .and_then(|meta| meta.0.get(PROVENANCE_KEY));
            client.input.responses = match asked
                .input_requests
                .filter(|questions| !questions.is_empty())
            {
                Some(questions) => Some(self.put_to_client(questions, origin).await?),
                None => {
                    tokio::time::sleep(RETRY_PAUSE).await;
                    None
                }
            };
        }
        let why = format!(
            "The server asked for input more than {MAX_ROUNDS} times, so the call was given up."
        );
        Err(NoResult::Refused(Refusal::new("input_rounds", why)))
    }

    async fn round(
        &self,
        method: Method,
        name: &str,
        arguments: JsonObject,
        client: &Waiting<'_>,
    ) -> Result<ServerResult, NoResult> {
        let released = self
            .gate
            .ask(self.caller, method, name, arguments, client)
            .await;
        released
            .map_err(NoResult::Refused)?
            .into_answer()
            .map_err(NoResult::Error)
    }

    /// Each question carries the provenance of the result that it came in.
    async fn put_to_client(
        &self,
        questions: InputRequests,
        origin: Option<&Value>,
    ) -> Result<InputResponses, NoResult> {
        let unanswered = |why: String| {
            NoResult::Refused(Refusal::new(
                "input",
                format!("The server asked for input, and got none: {why}"),
            ))
        };
        let mut answers = InputResponses::new();
        for (key, question) in questions {
            let mut request = match question {
                InputRequest::Elicitation(request) => ServerRequest::ElicitRequest(request),
                InputRequest::CreateMessage(request) => {
                    ServerRequest::CreateMessageRequest(request)
                }
                InputRequest::ListRoots(request) => ServerRequest::ListRootsRequest(request),
                _ => {
                    return Err(unanswered(
                        "this kind of question is not relayed".to_owned(),
                    ));
                }
            };
            if let Some(origin) = origin {
                let meta = &mut request.get_meta_mut().0;
                meta.0.insert(PROVENANCE_KEY.to_owned(), origin.clone());
            }
            let answer = self.context.peer.send_request(request).await;
            answers.insert(
                key,
                serde_json::json!(answer.map_err(|error| unanswered(error.to_string()))?),
            );
        }
        Ok(answers)
    }
}

struct Waiting<'a> {
    context: &'a RequestContext<RoleServer>,
    input: Input,
    steps: AtomicU32,
}

impl Client for Waiting<'_> {
    fn wants_progress(&self) -> bool {
        self.context.meta.get_progress_token().is_some()
    }

    async fn progress(&self, step: Step) {
        let Some(token) = self.context.meta.get_progress_token() else {
            return;
        };
        let counted = self.steps.fetch_add(1, Ordering::Relaxed) + 1;
        let mut notification =
            ProgressNotificationParam::new(token, step.progress.unwrap_or(counted.into()));
        (notification.total, notification.message) = (step.total, step.message);
        // A client that has gone is noticed through its cancellation.
        _ = self.context.peer.notify_progress(notification).await;
    }

    fn input(&self) -> Input {
        self.input.clone()
    }
}
