//! The calls under way on one connection, and whose progress and questions are whose.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use indexmap::IndexMap;
use mcp_gate::Step;
use rmcp::model::{
    ClientCapabilities, ClientRequest, GetExtensions, ProgressToken, RequestId, RequestMetaObject,
};
use rmcp::service::{PeerRequestOptions, RequestHandle};
use rmcp::{RoleClient, ServiceError};
use serde_json::Value;
use tokio::sync::{mpsc, oneshot};

use super::{Connection, into_value};

/// Events that may wait for one call before further ones are dropped.
const BACKLOG: usize = 256;

/// A question from a server from before 2026-07-28, which waits for its answer.
pub(crate) struct Question {
    /// Its `method` and `params`.
    pub(crate) request: Value,
    pub(crate) answer: oneshot::Sender<Value>,
}

pub(crate) enum Event {
    Progress(Step),
    Question(Question),
    Answer(Result<Value, ServiceError>),
}

/// Whether a client with these capabilities takes this question.
pub(crate) fn can_answer(capabilities: &ClientCapabilities, question: &Value) -> bool {
    let person = capabilities.elicitation.as_ref();
    match question["method"].as_str() {
        Some("elicitation/create") if question["params"]["mode"] == "url" => {
            person.is_some_and(|modes| modes.url.is_some())
        }
        Some("elicitation/create") => {
            person.is_some_and(|modes| modes.form.is_some() || modes.url.is_none())
        }
        Some("sampling/createMessage") => capabilities.sampling.is_some(),
        Some("roots/list") => capabilities.roots.is_some(),
        _ => false,
    }
}

/// A call's end of the connection. It travels with the request as far as the transport.
#[derive(Clone)]
pub(super) struct Slot {
    actor: Arc<str>,
    capabilities: Arc<ClientCapabilities>,
    events: mpsc::Sender<Event>,
}

#[derive(Default)]
pub(super) struct Calls(Mutex<State>);

#[derive(Default)]
struct State {
    running: IndexMap<ProgressToken, (RequestId, Slot)>,
    /// Servers ask for the roots as they start, when no client is there to ask.
    early_roots: Option<Question>,
}

impl Calls {
    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn register(&self, token: ProgressToken, id: RequestId, slot: Slot) {
        let mut state = self.state();
        // The call may have been cancelled while its request was queued.
        if slot.events.is_closed() {
            return;
        }
        if let Some(question) = state
            .early_roots
            .take_if(|_| slot.capabilities.roots.is_some())
        {
            _ = slot.events.try_send(Event::Question(question));
        }
        state.running.insert(token, (id, slot));
    }

    pub(super) fn progress(&self, token: &ProgressToken, step: Step) {
        if let Some((_, slot)) = self.state().running.get(token) {
            _ = slot.events.try_send(Event::Progress(step));
        }
    }

    /// Puts a question to the client of the call that it belongs to.
    ///
    /// Stdio does not say which call that is. With several actors' calls under way the question
    /// is refused, because it may hold what another actor must not see.
    pub(super) async fn ask(&self, request: Value, during: Option<&RequestId>) -> Option<Value> {
        let (answer, answered) = oneshot::channel();
        let question = Question { request, answer };
        {
            let mut state = self.state();
            let calls = state
                .running
                .values()
                .filter(|(id, _)| during.is_none_or(|during| during == id));
            let slots: Vec<_> = calls.map(|(_, slot)| slot).collect();
            if slots.windows(2).any(|pair| pair[0].actor != pair[1].actor) {
                return None;
            }
            // The latest, since rmcp numbers requests in order and a server mostly asks at once.
            let able = slots
                .iter()
                .rev()
                .find(|slot| can_answer(&slot.capabilities, &question.request));
            match able {
                Some(slot) => slot.events.try_send(Event::Question(question)).ok()?,
                None if slots.is_empty() && question.request["method"] == "roots/list" => {
                    state.early_roots = Some(question)
                }
                None => return None,
            }
        }
        answered.await.ok()
    }
}

/// A request that has gone out. Dropped before its answer, it tells the server to stop.
pub(crate) struct Running {
    connection: Arc<Connection>,
    /// Taken when the answer has come.
    handle: Option<RequestHandle<RoleClient>>,
    token: ProgressToken,
    events: mpsc::Receiver<Event>,
}

impl Connection {
    pub(crate) fn is_busy(&self) -> bool {
        !self.calls.state().running.is_empty()
    }

    /// Sends a request for an actor whose client can answer these kinds of question.
    pub(crate) async fn send(
        self: &Arc<Self>,
        mut request: ClientRequest,
        actor: &str,
        capabilities: ClientCapabilities,
    ) -> Result<Running, ServiceError> {
        let mut options = PeerRequestOptions::no_options();
        if self.is_modern() {
            options
                .meta
                .insert(RequestMetaObject::new())
                .set_client_capabilities(capabilities.clone());
        }
        let (sender, events) = mpsc::channel(BACKLOG);
        request.extensions_mut().insert(Slot {
            actor: actor.into(),
            capabilities: Arc::new(capabilities),
            events: sender,
        });
        let handle = self
            .service
            .send_request_with_option(request, options)
            .await?;
        Ok(Running {
            connection: Arc::clone(self),
            token: handle.progress_token.clone(),
            handle: Some(handle),
            events,
        })
    }
}

impl Running {
    pub(crate) async fn next(&mut self) -> Event {
        let Some(handle) = &mut self.handle else {
            return Event::Answer(Err(ServiceError::TransportClosed));
        };
        let answer = tokio::select! {
            biased;
            Some(event) = self.events.recv() => return event,
            answer = &mut handle.rx => answer.unwrap_or(Err(ServiceError::TransportClosed)),
            () = self.connection.closed.cancelled() => Err(ServiceError::TransportClosed),
        };
        self.handle = None;
        Event::Answer(answer.map(into_value))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.events.close();
        self.connection
            .calls
            .state()
            .running
            .shift_remove(&self.token);
        if let (Some(handle), Ok(runtime)) =
            (self.handle.take(), tokio::runtime::Handle::try_current())
        {
            runtime.spawn(handle.cancel(None));
        }
    }
}
