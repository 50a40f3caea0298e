//! Maps MCP requests onto the gate.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, ErrorData,
    GetPromptRequestParams, GetPromptResponse, Implementation, ListPromptsResult, ListToolsResult,
    PaginatedRequestParams, ProgressNotificationParam, ProgressToken, ServerCapabilities,
    ServerConfig, SubscriptionFilter, Tool,
};
use rmcp::service::{NotificationContext, RequestContext, SubscriptionContext};
use rmcp::{Peer, RoleServer, ServerHandler};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::{Backend, Caller, Catalog, Client, Gate};

/// Serves one session, or one stateless request.
pub(super) struct Handler<B: Backend> {
    gate: Arc<Gate<B>>,
    /// Set on stdio. Over HTTP each request brings its own.
    caller: Option<Caller>,
    closed: CancellationToken,
}

impl<B: Backend> Handler<B> {
    pub(super) fn new(gate: Arc<Gate<B>>, caller: Option<Caller>) -> Self {
        Self {
            gate,
            caller,
            closed: CancellationToken::new(),
        }
    }

    fn caller<'a>(
        &'a self,
        context: &'a RequestContext<RoleServer>,
    ) -> Result<&'a Caller, ErrorData> {
        let from_request = || {
            context
                .extensions
                .get::<hyper::http::request::Parts>()?
                .extensions
                .get()
        };
        let caller = self.caller.as_ref().or_else(from_request);
        caller.ok_or_else(|| ErrorData::internal_error("the request was not authenticated", None))
    }
}

impl<B: Backend> Drop for Handler<B> {
    fn drop(&mut self) {
        self.closed.cancel();
    }
}

impl<B: Backend> ServerHandler for Handler<B> {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder()
            .enable_prompts()
            .enable_prompts_list_changed()
            .enable_tools()
            .enable_tool_list_changed()
            .build();
        ServerConfig::new(capabilities)
            .with_server_info(Implementation::new("mcpguard", env!("CARGO_PKG_VERSION")))
    }

    fn get_tool(&self, name: &str) -> Option<Tool> {
        self.gate
            .catalog()
            .tool(name)
            .map(|tool| tool.definition.clone())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = self
            .gate
            .catalog()
            .tools()
            .map(|tool| tool.definition.clone())
            .collect();
        Ok(ListToolsResult::with_all_items(tools))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let token = context.meta.get_progress_token();
        let client = Waiting {
            peer: &context.peer,
            token,
            steps: AtomicU32::new(0),
        };
        let arguments = request.arguments.unwrap_or_default();
        let call = self
            .gate
            .call(self.caller(&context)?, &request.name, arguments, &client);
        let result = match context.ct.run_until_cancelled(call).await {
            Some(Ok(released)) => released.into(),
            Some(Err(refusal)) => {
                CallToolResult::error(vec![ContentBlock::text(refusal.to_string())])
            }
            None => return Err(ErrorData::internal_error("the call was cancelled", None)),
        };
        Ok(result.into())
    }

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListPromptsResult, ErrorData> {
        let prompts = self
            .gate
            .catalog()
            .prompts()
            .map(|(_, prompt)| prompt.clone())
            .collect();
        Ok(ListPromptsResult::with_all_items(prompts))
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<GetPromptResponse, ErrorData> {
        let catalog = self.gate.catalog();
        let Some((tool, prompt)) = catalog
            .prompts()
            .find(|(_, prompt)| prompt.name == request.name)
        else {
            let name = request.name.escape_debug();
            return Err(ErrorData::invalid_params(
                format!("MCP prompt '{name}' is not registered"),
                None,
            ));
        };
        let arguments = request.arguments.unwrap_or_default();
        self.gate
            .backend
            .render_prompt(tool, prompt, arguments)
            .map(Into::into)
    }

    /// Before 2026-07-28, a session hears of changes without asking.
    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        let mut changes = Changes::since_now(self.gate.catalog.clone());
        tokio::spawn(self.closed.clone().run_until_cancelled_owned(async move {
            while let Some(change) = changes.next().await {
                // A failure means that the client has no stream open; it may open one later.
                if change.tools {
                    _ = context.peer.notify_tool_list_changed().await;
                }
                if change.prompts {
                    _ = context.peer.notify_prompt_list_changed().await;
                }
            }
        }));
    }

    fn accepted_subscription_filter(&self, _: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        Some(
            SubscriptionFilter::builder()
                .tools_list_changed()
                .prompts_list_changed()
                .build(),
        )
    }

    async fn listen(&self, context: SubscriptionContext) -> Result<(), ErrorData> {
        let mut changes = Changes::since_now(self.gate.catalog.clone());
        let cancelled = &context.request_context().ct;
        while let Some(Some(change)) = cancelled.run_until_cancelled(changes.next()).await {
            // The sink itself holds back the kinds that the client did not ask for.
            if change.tools {
                _ = context.sink().notify_tool_list_changed().await;
            }
            if change.prompts {
                _ = context.sink().notify_prompt_list_changed().await;
            }
        }
        Ok(())
    }
}

/// The client of a running call.
struct Waiting<'a> {
    peer: &'a Peer<RoleServer>,
    token: Option<ProgressToken>,
    steps: AtomicU32,
}

impl Client for Waiting<'_> {
    fn wants_progress(&self) -> bool {
        self.token.is_some()
    }

    async fn progress(&self, message: String) {
        let Some(token) = self.token.clone() else {
            return;
        };
        let step = self.steps.fetch_add(1, Ordering::Relaxed) + 1;
        let notification = ProgressNotificationParam::new(token, step.into()).with_message(message);
        // A client that has gone is noticed through its cancellation.
        _ = self.peer.notify_progress(notification).await;
    }
}

/// Follows the catalog, for what a client can see of it.
struct Changes<Route> {
    catalog: watch::Receiver<Arc<Catalog<Route>>>,
    seen: Arc<Catalog<Route>>,
}

struct Change {
    tools: bool,
    prompts: bool,
}

impl<Route> Changes<Route> {
    fn since_now(mut catalog: watch::Receiver<Arc<Catalog<Route>>>) -> Self {
        let seen = Arc::clone(&catalog.borrow_and_update());
        Self { catalog, seen }
    }

    async fn next(&mut self) -> Option<Change> {
        self.catalog.changed().await.ok()?;
        let new = Arc::clone(&self.catalog.borrow_and_update());
        let old = std::mem::replace(&mut self.seen, Arc::clone(&new));
        Some(Change {
            tools: old
                .tools()
                .map(|tool| &tool.definition)
                .ne(new.tools().map(|tool| &tool.definition)),
            prompts: old
                .prompts()
                .map(|(_, prompt)| prompt)
                .ne(new.prompts().map(|(_, prompt)| prompt)),
        })
    }
}
