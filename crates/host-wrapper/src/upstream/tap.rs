//! What a server sends of its own accord: notifications and questions.

use std::sync::Arc;

use mcp_gate::{ResourceNews, Step};
use rmcp::RoleClient;
use rmcp::model::{
    ClientCapabilities, ClientConfig, ClientJsonRpcMessage, ClientResult, CustomResult, ErrorCode,
    ErrorData, GetExtensions, GetMeta, Implementation, InputRequest, JsonRpcMessage,
    ProtocolVersion, ServerJsonRpcMessage, ServerNotification, ServerRequest,
};
use rmcp::service::{InboundStreamOrigin, NotificationContext, RequestContext, Service};
use rmcp::transport::Transport;
use tokio::sync::{broadcast, watch};
use tokio_util::sync::DropGuard;

use super::calls::{Calls, Slot, can_answer};

/// Where a server's notifications go. It outlasts each connection.
pub(crate) struct Hooks {
    pub(crate) service: String,
    /// Counts the reasons to read the definitions again before another call goes out.
    pub(crate) doubts: watch::Sender<u64>,
    pub(crate) news: broadcast::Sender<ResourceNews>,
}

impl Hooks {
    pub(crate) fn new(service: &str, news: broadcast::Sender<ResourceNews>) -> Self {
        Self {
            service: service.to_owned(),
            doubts: watch::Sender::new(1),
            news,
        }
    }

    pub(crate) fn doubt(&self) {
        self.doubts.send_modify(|doubts| *doubts += 1);
    }
}

/// Sees each message in the order of the wire. rmcp hands each notification to a task of its own,
/// which would shuffle progress, and let an answer overtake the news of a changed definition.
pub(super) struct Tap<T> {
    pub(super) transport: T,
    pub(super) calls: Arc<Calls>,
    pub(super) hooks: Arc<Hooks>,
    pub(super) _closed: DropGuard,
}

impl<T> Tap<T> {
    /// Gives back the notifications that are rmcp's business.
    fn notice(&self, notification: &mut ServerNotification) -> bool {
        match notification {
            ServerNotification::ProgressNotification(progress) => {
                let params = &mut progress.params;
                let step = Step {
                    progress: Some(params.progress),
                    total: params.total,
                    message: params.message.take(),
                };
                self.calls.progress(&params.progress_token, step);
            }
            ServerNotification::ToolListChangedNotification(_)
            | ServerNotification::PromptListChangedNotification(_) => {
                self.hooks.doubt();
            }
            ServerNotification::ResourceListChangedNotification(_) => {
                _ = self.hooks.news.send(ResourceNews::ListChanged)
            }
            ServerNotification::ResourceUpdatedNotification(updated) => {
                let (service, uri) = (
                    self.hooks.service.clone(),
                    std::mem::take(&mut updated.params.uri),
                );
                _ = self.hooks.news.send(ResourceNews::Updated { service, uri });
            }
            ServerNotification::CancelledNotification(_)
            | ServerNotification::SubscriptionsAcknowledgedNotification(_) => {
                return true;
            }
            _ => {}
        }
        false
    }
}

impl<T: Transport<RoleClient>> Transport<RoleClient> for Tap<T> {
    type Error = T::Error;

    fn send(
        &mut self,
        message: ClientJsonRpcMessage,
    ) -> impl Future<Output = Result<(), T::Error>> + Send + 'static {
        // rmcp picks the id and the token, so this is the first moment that both are known.
        if let JsonRpcMessage::Request(sent) = &message
            && let Some(slot) = sent.request.extensions().get::<Slot>()
            && let Some(token) = sent.request.get_meta().get_progress_token()
        {
            self.calls.register(token, sent.id.clone(), slot.clone());
        }
        self.transport.send(message)
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        loop {
            let mut message = self.transport.receive().await?;
            let JsonRpcMessage::Notification(sent) = &mut message else {
                return Some(message);
            };
            if self.notice(&mut sent.notification) {
                return Some(message);
            }
        }
    }

    fn close(&mut self) -> impl Future<Output = Result<(), T::Error>> + Send {
        self.transport.close()
    }
}

/// Answers the requests of a server from before 2026-07-28.
pub(crate) struct Listener {
    pub(super) may_ask: ClientCapabilities,
    pub(super) calls: Arc<Calls>,
}

impl Service<RoleClient> for Listener {
    async fn handle_request(
        &self,
        request: ServerRequest,
        context: RequestContext<RoleClient>,
    ) -> Result<ClientResult, ErrorData> {
        let refused = || {
            ErrorData::new(
                ErrorCode::METHOD_NOT_FOUND,
                "mcpguard does not pass this request on. Sampling and roots are off unless the \
                 server's entry allows them.",
                None,
            )
        };
        let question = match request {
            ServerRequest::PingRequest(_) => return Ok(ClientResult::empty(())),
            ServerRequest::ElicitRequest(request) => InputRequest::Elicitation(request),
            ServerRequest::CreateMessageRequest(request) => InputRequest::CreateMessage(request),
            ServerRequest::ListRootsRequest(request) => InputRequest::ListRoots(request),
            _ => return Err(refused()),
        };
        let question = serde_json::json!(question);
        if !can_answer(&self.may_ask, &question) {
            return Err(refused());
        }
        let during = match context.extensions.get() {
            Some(InboundStreamOrigin::OutboundRequest(id)) => Some(id),
            _ => None,
        };
        match context
            .ct
            .run_until_cancelled(self.calls.ask(question, during))
            .await
            .flatten()
        {
            Some(answer) => Ok(ClientResult::CustomResult(CustomResult::new(answer))),
            None => Err(ErrorData::invalid_request(
                "no client could answer this request",
                None,
            )),
        }
    }

    async fn handle_notification(
        &self,
        _: ServerNotification,
        _: NotificationContext<RoleClient>,
    ) -> Result<(), ErrorData> {
        Ok(())
    }

    /// The same whoever our clients are, so that a server offers the tools that were reviewed.
    fn get_info(&self) -> ClientConfig {
        let mut info = ClientConfig::new(
            self.may_ask.clone(),
            Implementation::new("mcpguard", env!("CARGO_PKG_VERSION")),
        );
        info.protocol_version = ProtocolVersion::V_2025_11_25;
        info
    }
}
