//! Carries a permitted request to its server, and the answer back.
//!
//! Questions always come back as in 2026-07-28, in a result. An older server asks mid-call
//! instead, so its call is parked until the client returns with the answer.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use guardrail_core::json_size;
use mcp_gate::mcp::{self, ClientCapabilities, ClientRequest, JsonObject, Request};
use mcp_gate::{Input, Method, Outcome, Permitted, Progress, Unscreened};
use rmcp::ServiceError;
use serde_json::{Value, json};
use tokio_util::task::AbortOnDropHandle;

use crate::entries::Route;
use crate::server::Source;
use crate::upstream::{
    Event, MALFORMED, Question, Running, UpstreamError, can_answer, is_too_large, turned_away,
};
use crate::{Limits, Upstreams};

/// How long a person has to answer an older server's question.
const PARKED_FOR: Duration = Duration::from_secs(600);
const MAX_PARKED: usize = 1024;
/// The key of an older server's one question.
const QUESTION: &str = "question";

pub(crate) struct Relay {
    call_limit: Duration,
    max_bytes: usize,
    parked: Arc<ParkedCalls>,
}

#[derive(Default)]
struct ParkedCalls(Mutex<HashMap<String, Parked>>);

struct Parked {
    call: Asked,
    running: Running,
    question: Question,
    _expiry: AbortOnDropHandle<()>,
}

/// Who asked what. Knowing a parked call's id is not enough to resume it.
#[derive(PartialEq)]
struct Asked {
    actor: String,
    entry: String,
    arguments: JsonObject,
}

impl ParkedCalls {
    fn all(&self) -> MutexGuard<'_, HashMap<String, Parked>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Relay {
    pub(crate) fn new(limits: &Limits) -> Self {
        Self {
            call_limit: limits.call,
            max_bytes: limits.result_bytes,
            parked: Arc::default(),
        }
    }

    pub(crate) async fn run(&self, call: Permitted<Upstreams>, progress: &Progress) -> Outcome {
        let answered = tokio::time::timeout(self.call_limit, self.answer(call, progress)).await;
        answered.unwrap_or_else(|_| {
            let limit = self.call_limit;
            Outcome::Unknown(format!("The server gave no answer within the time limit of {limit:?} (`limits.call_seconds`), and was told to stop."))
        })
    }

    pub(crate) fn abandon(&self, id: &str) {
        self.parked.all().remove(id);
    }

    async fn answer(&self, call: Permitted<Upstreams>, progress: &Progress) -> Outcome {
        let (route, connection) = (&call.tool.route, &call.tool.route.connection);
        let answer = match call.method {
            Method::ListResources => match connection.list("resources/list", "resources").await {
                Ok(resources) => Ok(json!({"resources": resources})),
                Err(UpstreamError::Request(error)) => Err(*error),
                Err(error) => return Outcome::Unreadable(route.upstream.server.printable(&error)),
            },
            Method::Subscribe => {
                let subscribed = route
                    .upstream
                    .subscribe(connection, uri(&call.arguments))
                    .await;
                subscribed.map(|()| json!({})).map_err(|error| *error)
            }
            Method::Complete if connection.capabilities().completions.is_none() => {
                Ok(json!({"completion": {"values": []}}))
            }
            _ => return self.converse(call, progress).await,
        };
        self.outcome(route, answer)
    }

    async fn converse(&self, call: Permitted<Upstreams>, progress: &Progress) -> Outcome {
        let Permitted {
            caller,
            tool,
            method,
            arguments,
            mut input,
            ..
        } = call;
        let (route, connection) = (&tool.route, &tool.route.connection);
        let capabilities = shared(
            &route.upstream.server.may_ask,
            std::mem::take(&mut input.capabilities),
        );
        let may_park = !connection.is_modern() && capabilities != ClientCapabilities::default();
        let asked = may_park.then(|| Asked {
            actor: caller.actor().to_owned(),
            entry: tool.name().to_owned(),
            arguments: arguments.clone(),
        });

        let started = match input.state.take_if(|_| !connection.is_modern()) {
            Some(id) => self.resume(&id, asked.as_ref(), input.responses),
            None => match request(method, route, arguments, input) {
                Ok(request) => connection
                    .send(request, caller.actor(), capabilities.clone())
                    .await
                    .map_err(|_| {
                        Outcome::NotSent(
                            "The server has gone. It is being started again; try again shortly."
                                .to_owned(),
                        )
                    }),
                Err(error) => Err(Outcome::NotSent(format!(
                    "The request is malformed: {error}"
                ))),
            },
        };
        let mut running = match started {
            Ok(running) => running,
            Err(outcome) => return outcome,
        };

        loop {
            match running.next().await {
                Event::Progress(step) => progress.step(|| step),
                Event::Question(question)
                    if method != Method::Complete && self.parked.all().len() < MAX_PARKED =>
                {
                    let Some(asked) = asked else {
                        return Outcome::Unknown("The server asked a question.".to_owned());
                    };
                    return self.park(asked, running, question);
                }
                // Dropping the question answers the server with an error.
                Event::Question(_) => {}
                Event::Answer(Ok(result)) if asks_beyond(&capabilities, &result) => {
                    let why = "It asks for input that this client cannot give, or that the server may not ask for. \
                               Sampling and roots are off unless the server's entry allows them.";
                    return Outcome::Unreadable(why.to_owned());
                }
                // Passed on, it would have the client repeat a call that has already run.
                Event::Answer(Ok(result))
                    if result["resultType"] == "input_required"
                        && !(connection.is_modern() && asks_something(&result)) =>
                {
                    return Outcome::Unreadable(
                        "It asks for input in a form that MCP does not have.".to_owned(),
                    );
                }
                Event::Answer(answer) => return self.outcome(route, answer),
            }
        }
    }

    fn park(&self, call: Asked, running: Running, question: Question) -> Outcome {
        let id = uuid::Uuid::new_v4().simple().to_string();
        let result = json!({"resultType": "input_required", "inputRequests": {QUESTION: question.request}, "requestState": id});
        let (parked, expired) = (Arc::downgrade(&self.parked), id.clone());
        let expiry = tokio::spawn(async move {
            tokio::time::sleep(PARKED_FOR).await;
            drop(parked.upgrade().map(|parked| parked.all().remove(&expired)));
        });
        self.parked.all().insert(
            id,
            Parked {
                call,
                running,
                question,
                _expiry: AbortOnDropHandle::new(expiry),
            },
        );
        Outcome::Completed(Unscreened::relayed(result))
    }

    fn resume(
        &self,
        id: &str,
        asked: Option<&Asked>,
        responses: Option<mcp::InputResponses>,
    ) -> Result<Running, Outcome> {
        let mut parked = self.parked.all();
        let is_theirs = parked
            .get(id)
            .is_some_and(|parked| Some(&parked.call) == asked);
        let Some(Parked {
            running, question, ..
        }) = is_theirs.then(|| parked.remove(id)).flatten()
        else {
            let error = mcp::ErrorData::invalid_params(
                "`requestState` has expired, or belongs to another call",
                None,
            );
            return Err(Outcome::Completed(Unscreened::error(&error)));
        };
        if let Some(answer) = responses.and_then(|mut responses| responses.remove(QUESTION)) {
            _ = question.answer.send(answer);
        }
        Ok(running)
    }

    fn outcome(&self, route: &Route, answer: Result<Value, ServiceError>) -> Outcome {
        let limit = self.max_bytes;
        let too_large = || {
            Outcome::Unreadable(format!(
                "It is too large: the limit is {limit} bytes (`limits.result_bytes`). Ask for less at a time."
            ))
        };
        // Our own transports stop reading at the limit; a host's may not.
        let is_unbounded = matches!(route.upstream.server.source, Source::Custom(_));
        match answer {
            Ok(result) if is_unbounded && json_size(&result) > limit as u64 => too_large(),
            Ok(result) => Outcome::Completed(Unscreened::relayed(result)),
            Err(ServiceError::McpError(error)) if error.code == MALFORMED => {
                let why = "It is not valid JSON-RPC, or it nests deeper than the limit (`limits.result_nesting`).";
                Outcome::Unreadable(why.to_owned())
            }
            Err(error) if is_too_large(&error) => too_large(),
            Err(ServiceError::McpError(error)) => Outcome::Completed(Unscreened::error(&error)),
            Err(error) => {
                let server = &route.upstream.server;
                tracing::warn!(
                    "a request to server '{}' failed: {}",
                    server.name,
                    server.printable(&error)
                );
                route.upstream.doubt();
                match turned_away(&error) {
                    Some(why) => Outcome::NotSent(why.to_owned()),
                    None => Outcome::Unknown(
                        "The connection to the server broke. The proxy's log says more.".to_owned(),
                    ),
                }
            }
        }
    }
}

/// Built from the checked values alone: nothing else of the client's request travels on.
fn request(
    method: Method,
    route: &Route,
    mut arguments: JsonObject,
    input: Input,
) -> serde_json::Result<ClientRequest> {
    let (responses, state) = (
        input.responses.filter(|_| route.connection.is_modern()),
        input.state,
    );
    Ok(match method {
        Method::CallTool => {
            let mut params = mcp::CallToolRequestParams::new(route.name.clone());
            (
                params.arguments,
                params.input_responses,
                params.request_state,
            ) = (Some(arguments), responses, state);
            ClientRequest::CallToolRequest(Request::new(params))
        }
        Method::GetPrompt => {
            let mut params = mcp::GetPromptRequestParams::new(&route.name);
            (
                params.arguments,
                params.input_responses,
                params.request_state,
            ) = (Some(arguments), responses, state);
            ClientRequest::GetPromptRequest(Request::new(params))
        }
        Method::Complete => {
            let reference = match arguments.shift_remove("uri") {
                Some(uri) => json!({"type": "ref/resource", "uri": uri}),
                None => json!({"type": "ref/prompt", "name": route.name}),
            };
            arguments.insert("ref".to_owned(), reference);
            ClientRequest::CompleteRequest(Request::new(serde_json::from_value(arguments.into())?))
        }
        Method::ReadResource | Method::ListResources | Method::Subscribe => {
            let mut params = mcp::ReadResourceRequestParams::new(uri(&arguments));
            (params.input_responses, params.request_state) = (responses, state);
            ClientRequest::ReadResourceRequest(Request::new(params))
        }
    })
}

fn uri(arguments: &JsonObject) -> &str {
    arguments
        .get("uri")
        .and_then(Value::as_str)
        .unwrap_or_default()
}

/// The questions that the server may ask and the client can answer.
fn shared(allowed: &ClientCapabilities, client: ClientCapabilities) -> ClientCapabilities {
    let mut shared = ClientCapabilities::default();
    shared.elicitation = client.elicitation.filter(|_| allowed.elicitation.is_some());
    shared.sampling = client.sampling.filter(|_| allowed.sampling.is_some());
    shared.roots = client.roots.filter(|_| allowed.roots.is_some());
    shared
}

fn asks_beyond(capabilities: &ClientCapabilities, result: &Value) -> bool {
    let mut questions = result["inputRequests"]
        .as_object()
        .into_iter()
        .flat_map(JsonObject::values);
    questions.any(|question| !can_answer(capabilities, question))
}

fn asks_something(result: &Value) -> bool {
    result["requestState"].is_string()
        || result["inputRequests"]
            .as_object()
            .is_some_and(|questions| !questions.is_empty())
}
