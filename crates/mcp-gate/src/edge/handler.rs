//! Maps MCP requests onto the gate. A method that is not here is refused.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, CompleteRequestParams, CompleteResult,
    ContentBlock, DiscoverResult, ErrorCode, ErrorData, GetPromptRequestParams, GetPromptResponse,
    Implementation, InitializeRequestParams, InitializeResult, InputResponses, JsonObject,
    ListPromptsResult, ListResourceTemplatesResult, ListResourcesResult, ListToolsResult,
    PaginatedRequestParams, ReadResourceRequestParams, ReadResourceResponse, Reference,
    ServerCapabilities, ServerConfig, ServerResult, SubscribeRequestParams, SubscriptionFilter,
    Tool, UnsubscribeRequestParams,
};
use rmcp::service::{NotificationContext, RequestContext, SubscriptionContext};
use rmcp::{RoleServer, ServerHandler};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_util::sync::CancellationToken;

use super::changes::Changes;
use super::exchange::{Exchange, NoResult};
use super::resources::{Subscriptions, with_uri};
use crate::{Backend, Caller, Catalog, Gate, Method, Offer};

type Context = RequestContext<RoleServer>;
type Page = Option<PaginatedRequestParams>;

/// Serves one session, or one stateless request.
pub(super) struct Handler<B: Backend> {
    gate: Arc<Gate<B>>,
    /// Set on stdio. Over HTTP each request brings its own.
    caller: Option<Caller>,
    /// Over HTTP, the room for sessions, and this one's share of it.
    sessions: Option<Arc<Semaphore>>,
    session: OnceLock<OwnedSemaphorePermit>,
    is_following: AtomicBool,
    /// Those of a session from before 2026-07-28.
    subscriptions: Arc<Subscriptions<B>>,
    closed: CancellationToken,
}

impl<B: Backend> Handler<B> {
    pub(super) fn local(gate: Arc<Gate<B>>) -> Self {
        Self::new(gate, Some(Caller::local()), None)
    }

    pub(super) fn over_http(gate: Arc<Gate<B>>, sessions: Arc<Semaphore>) -> Self {
        Self::new(gate, None, Some(sessions))
    }

    fn new(gate: Arc<Gate<B>>, caller: Option<Caller>, sessions: Option<Arc<Semaphore>>) -> Self {
        Self {
            gate,
            caller,
            sessions,
            session: OnceLock::new(),
            is_following: AtomicBool::new(false),
            subscriptions: Arc::new(Subscriptions::default()),
            closed: CancellationToken::new(),
        }
    }

    fn exchange<'a>(
        &'a self,
        context: &'a Context,
        resumed: (Option<InputResponses>, Option<String>),
    ) -> Result<Exchange<'a, B>, ErrorData> {
        let from_request = || {
            context
                .extensions
                .get::<hyper::http::request::Parts>()?
                .extensions
                .get()
        };
        let caller = self.caller.as_ref().or_else(from_request);
        let caller = caller
            .ok_or_else(|| ErrorData::internal_error("the request was not authenticated", None))?;
        Ok(Exchange {
            gate: &self.gate,
            caller,
            context,
            resumed,
        })
    }

    /// The catalog that has this prompt, or else the latest.
    async fn catalog_with_prompt(&self, name: &str) -> Arc<Catalog<B::Route>> {
        let catalog = self.gate.catalog();
        let has_it = catalog.prompts().any(|(_, prompt)| prompt.name == name);
        if has_it {
            catalog
        } else {
            self.gate.fresh_catalog().await
        }
    }

    async fn instructions(&self) -> Option<String> {
        let catalog = self.gate.fresh_catalog().await;
        let parts: Vec<_> = [&catalog.instructions, &catalog.notice]
            .into_iter()
            .flatten()
            .cloned()
            .collect();
        (!parts.is_empty()).then(|| parts.join("\n\n"))
    }
}

impl<B: Backend> Drop for Handler<B> {
    fn drop(&mut self) {
        self.closed.cancel();
    }
}

impl<B: Backend> ServerHandler for Handler<B> {
    fn get_info(&self) -> ServerConfig {
        let always = ServerCapabilities::builder()
            .enable_prompts()
            .enable_prompts_list_changed()
            .enable_tools()
            .enable_tool_list_changed();
        // Declared whatever the servers have now, since a review may come mid-session.
        let capabilities = match self.gate.backend.resource_news() {
            None => always.build(),
            Some(_) => always
                .enable_completions()
                .enable_resources()
                .enable_resources_list_changed()
                .enable_resources_subscribe()
                .build(),
        };
        ServerConfig::new(capabilities)
            .with_server_info(Implementation::new("mcpguard", env!("CARGO_PKG_VERSION")))
    }

    async fn initialize(
        &self,
        request: InitializeRequestParams,
        context: Context,
    ) -> Result<InitializeResult, ErrorData> {
        if let Some(sessions) = self.sessions.clone() {
            let full =
                |_| ErrorData::internal_error("there are too many sessions; try again later", None);
            _ = self
                .session
                .set(sessions.try_acquire_owned().map_err(full)?);
        }
        let mut result = self.negotiate_initialize(&request)?;
        context.peer.set_peer_info(request);
        result.instructions = self.instructions().await;
        Ok(result)
    }

    async fn discover(&self, _: Context) -> Result<DiscoverResult, ErrorData> {
        let mut info = self.get_info();
        info.instructions = self.instructions().await;
        Ok(DiscoverResult::from_server_info(
            self.supported_protocol_versions().into_owned(),
            info,
        ))
    }

    fn get_tool(&self, name: &str) -> Option<Tool> {
        self.gate
            .catalog()
            .tool(name)
            .map(|tool| tool.definition.clone())
    }

    async fn list_tools(&self, _: Page, _: Context) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(
            self.gate.fresh_catalog().await.listing().collect(),
        ))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: Context,
    ) -> Result<CallToolResponse, ErrorData> {
        let exchange = self.exchange(&context, (request.input_responses, request.request_state))?;
        match exchange
            .ask(
                Method::CallTool,
                &request.name,
                request.arguments.unwrap_or_default(),
            )
            .await
        {
            Ok(ServerResult::CallToolResult(result)) => Ok(result.into()),
            Ok(other) => question(other),
            // As a result, so that the model can read it and do better.
            Err(NoResult::Refused(why)) => {
                Ok(CallToolResult::error(vec![ContentBlock::text(why.to_string())]).into())
            }
            Err(NoResult::Error(error)) => Err(error),
        }
    }

    async fn list_prompts(&self, _: Page, _: Context) -> Result<ListPromptsResult, ErrorData> {
        let catalog = self.gate.fresh_catalog().await;
        Ok(ListPromptsResult::with_all_items(
            catalog
                .prompts()
                .map(|(_, prompt)| prompt.clone())
                .collect(),
        ))
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        context: Context,
    ) -> Result<GetPromptResponse, ErrorData> {
        let catalog = self.catalog_with_prompt(&request.name).await;
        let (entry, prompt) = find_prompt(&catalog, &request.name)?;
        let arguments = request.arguments.unwrap_or_default();
        if matches!(entry.offer, Offer::Tool) {
            return self
                .gate
                .backend
                .render_prompt(entry, prompt, arguments)
                .map(Into::into);
        }
        let exchange = self.exchange(&context, (request.input_responses, request.request_state))?;
        match exchange
            .ask(Method::GetPrompt, entry.name(), arguments)
            .await?
        {
            ServerResult::GetPromptResult(result) => Ok(result.into()),
            other => question(other),
        }
    }

    async fn list_resources(
        &self,
        _: Page,
        context: Context,
    ) -> Result<ListResourcesResult, ErrorData> {
        Ok(ListResourcesResult::with_all_items(
            self.exchange(&context, (None, None))?
                .list_resources()
                .await?,
        ))
    }

    async fn list_resource_templates(
        &self,
        _: Page,
        _: Context,
    ) -> Result<ListResourceTemplatesResult, ErrorData> {
        let catalog = self.gate.fresh_catalog().await;
        let templates = catalog
            .resources()
            .flat_map(|(_, templates)| templates.to_vec());
        Ok(ListResourceTemplatesResult::with_all_items(
            templates.collect(),
        ))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        context: Context,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let exchange = self.exchange(&context, (request.input_responses, request.request_state))?;
        match exchange
            .ask_owner(Method::ReadResource, &request.uri, with_uri(&request.uri))
            .await
            .map_err(with_the_older_not_found_code)?
            .1
        {
            ServerResult::ReadResourceResult(result) => Ok(result.into()),
            other => question(other),
        }
    }

    async fn complete(
        &self,
        request: CompleteRequestParams,
        context: Context,
    ) -> Result<CompleteResult, ErrorData> {
        let exchange = self.exchange(&context, (None, None))?;
        let mut arguments =
            JsonObject::from_iter([("argument".to_owned(), serde_json::json!(request.argument))]);
        arguments.extend(
            request
                .context
                .map(|known| ("context".to_owned(), serde_json::json!(known))),
        );
        let result = match &request.r#ref {
            Reference::Prompt(prompt) => {
                let catalog = self.catalog_with_prompt(&prompt.name).await;
                let (entry, _) = find_prompt(&catalog, &prompt.name)?;
                if matches!(entry.offer, Offer::Tool) {
                    return Ok(CompleteResult::default());
                }
                exchange
                    .ask(Method::Complete, entry.name(), arguments)
                    .await?
            }
            Reference::Resource(template) => {
                arguments.extend(with_uri(&template.uri));
                exchange
                    .ask_owner(Method::Complete, &template.uri, arguments)
                    .await?
                    .1
            }
            _ => {
                return Err(ErrorData::invalid_params(
                    "this kind of reference is not relayed",
                    None,
                ));
            }
        };
        Ok(if let ServerResult::CompleteResult(result) = result {
            result
        } else {
            CompleteResult::default()
        })
    }

    async fn subscribe(
        &self,
        request: SubscribeRequestParams,
        context: Context,
    ) -> Result<(), ErrorData> {
        let subscription = self
            .exchange(&context, (None, None))?
            .subscribe(&self.gate, request.uri)
            .await?;
        let mut subscriptions = self.subscriptions.all();
        subscriptions.retain(|earlier| earlier.uri != subscription.uri);
        subscriptions.push(subscription);
        Ok(())
    }

    async fn unsubscribe(
        &self,
        request: UnsubscribeRequestParams,
        _: Context,
    ) -> Result<(), ErrorData> {
        self.subscriptions
            .all()
            .retain(|subscription| subscription.uri != request.uri);
        Ok(())
    }

    /// Before 2026-07-28, a session hears of changes without asking.
    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        if self.is_following.swap(true, Ordering::Relaxed) {
            return;
        }
        let (mut changes, subscriptions) = (
            Changes::since_now(&self.gate),
            Arc::clone(&self.subscriptions),
        );
        tokio::spawn(self.closed.clone().run_until_cancelled_owned(async move {
            while let Some(notifications) = changes
                .next(|service, uri| subscriptions.has(service, uri))
                .await
            {
                for notification in notifications {
                    // A failure means that the client has no stream open; it may open one later.
                    _ = context.peer.send_notification(notification).await;
                }
            }
        }));
    }

    fn accepted_subscription_filter(
        &self,
        requested: &SubscriptionFilter,
    ) -> Option<SubscriptionFilter> {
        Some(requested.clone())
    }

    async fn listen(&self, context: SubscriptionContext) -> Result<(), ErrorData> {
        let (request, mut changes) = (context.request_context(), Changes::since_now(&self.gate));
        let subscriptions = Subscriptions::default();
        for uri in context.accepted().resource_subscriptions.iter().flatten() {
            // The stream is acknowledged already, and still serves the rest of its filter.
            let subscribed = self
                .exchange(request, (None, None))?
                .subscribe(&self.gate, uri.clone())
                .await;
            subscriptions.all().extend(subscribed);
        }
        let listening = async {
            while let Some(notifications) = changes
                .next(|service, uri| subscriptions.has(service, uri))
                .await
            {
                for notification in notifications {
                    // The sink itself holds back the kinds that the client did not ask for.
                    _ = context.sink().send(notification).await;
                }
            }
        };
        request.ct.run_until_cancelled(listening).await;
        Ok(())
    }
}

fn find_prompt<'c, Route>(
    catalog: &'c Catalog<Route>,
    name: &str,
) -> Result<(&'c crate::Tool<Route>, &'c rmcp::model::Prompt), ErrorData> {
    catalog
        .prompts()
        .find(|(_, prompt)| prompt.name == name)
        .ok_or_else(|| {
            let notice = catalog
                .notice
                .iter()
                .flat_map(|notice| ["\n", notice])
                .collect::<String>();
            ErrorData::invalid_params(
                format!(
                    "MCP prompt '{}' is not registered{notice}",
                    name.escape_debug()
                ),
                None,
            )
        })
}

/// 2026-07-28 reports a missing resource as invalid parameters. rmcp changes the older code into
/// that for the clients that expect it, but not back.
fn with_the_older_not_found_code(mut error: ErrorData) -> ErrorData {
    let names_a_uri = error
        .data
        .as_ref()
        .is_some_and(|data| data["uri"].is_string());
    if error.code == ErrorCode::INVALID_PARAMS && names_a_uri {
        error.code = ErrorCode::RESOURCE_NOT_FOUND;
    }
    error
}

/// The gate gives either the method's own result or a request for input.
fn question<Response: From<rmcp::model::InputRequiredResult>>(
    result: ServerResult,
) -> Result<Response, ErrorData> {
    match result {
        ServerResult::InputRequiredResult(asked) => Ok(asked.into()),
        _ => Err(ErrorData::internal_error(
            "the result does not fit the request",
            None,
        )),
    }
}
