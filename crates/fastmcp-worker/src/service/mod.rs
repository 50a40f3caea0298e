//! The `fastmcp` service: what `nfcli` and other NorFab clients can ask of this worker.

mod declarations;
mod tokens;

use std::sync::Arc;

use gate_store::{StoreError, Tokens};
use mcp_gate::settings::{SettingsError, parse};
use mcp_gate::{Catalog, Tool};
use serde_json::{Value, json};
use task_metadata::{BoxFuture, Object, RunnerError, Status, TaskHandler, TaskRequest, TaskResult};

use self::declarations::{Discover, NoArguments, Selection};
use crate::discovery::Discovery;
use crate::publish::Route;
use crate::{Settings, prompts};

pub(crate) struct Service {
    pub(crate) settings: Arc<Settings>,
    pub(crate) discovery: Arc<Discovery>,
    pub(crate) url: String,
    pub(crate) tokens: Tokens,
}

#[derive(Debug, thiserror::Error)]
enum TaskError {
    #[error("the fastmcp service has no task {0:?}")]
    Unknown(String),
    #[error("{0}")]
    Usage(&'static str),
    /// The place alone, since serde's words quote the value, which may be a token.
    #[error("{} is missing something, unknown or of the wrong type; see `list_tasks`", .0.place)]
    Arguments(#[from] SettingsError),
    #[error("{0}")]
    Store(#[from] StoreError),
    #[error("{0}")]
    Discovery(#[from] RunnerError),
}

impl TaskHandler for Service {
    fn handle(&self, request: TaskRequest) -> BoxFuture<'_, TaskResult> {
        Box::pin(async move {
            match self.run(&request.task, request.arguments.into()).await {
                Ok(result) => TaskResult::completed(result),
                Err(error) => TaskResult::failure(Status::Error, error.to_string()),
            }
        })
    }
}

impl Service {
    async fn run(&self, task: &str, arguments: Value) -> Result<Value, TaskError> {
        const PLACE: &str = "kwargs";
        match task {
            "list_tasks" => Ok(json!(declarations::tasks())),
            "get_status" => Ok(self.status(parse(PLACE, arguments)?)),
            "get_version" => Ok(version(parse(PLACE, arguments)?)),
            "get_inventory" => Ok(self.inventory(parse(PLACE, arguments)?)),
            "get_tools" => Ok(self.tools(&parse(PLACE, arguments)?)),
            "get_prompts" => Ok(self.prompts(&parse(PLACE, arguments)?)),
            "discover" => self.discover(parse(PLACE, arguments)?).await,
            "bearer_token_store" => self.store_token(parse(PLACE, arguments)?),
            "bearer_token_delete" => self.delete_tokens(parse(PLACE, arguments)?),
            "bearer_token_list" => self.list_tokens(parse(PLACE, arguments)?),
            "bearer_token_check" => self.check_token(parse(PLACE, arguments)?),
            _ => Err(TaskError::Unknown(task.to_owned())),
        }
    }

    fn catalog(&self) -> Arc<Catalog<Route>> {
        Arc::clone(&self.discovery.catalog().borrow())
    }

    fn status(&self, _: NoArguments) -> Value {
        let catalog = self.catalog();
        json!({
            "name": "NorFab MCP Server",
            "url": self.url,
            "tools_count": catalog.tools().count(),
            "prompts_count": catalog.prompts().count(),
        })
    }

    fn inventory(&self, _: NoArguments) -> Value {
        let http = &self.settings.http;
        let mut inventory = self
            .settings
            .source
            .as_object()
            .cloned()
            .unwrap_or_default();
        inventory.insert("host".to_owned(), json!(http.host));
        inventory.insert("port".to_owned(), json!(http.port));
        inventory.insert(
            "authentication_enabled".to_owned(),
            json!(http.authentication_enabled),
        );
        inventory.entry("auth_bearer").or_insert_with(|| json!({}));
        inventory.into()
    }

    fn tools(&self, selection: &Selection) -> Value {
        let catalog = self.catalog();
        selection.present(catalog.tools().map(|tool| {
            (tool.service.as_str(), tool.name(), move || {
                let mut described = describe(tool);
                described.extend(rules(tool).filter(|(_, rules)| *rules != json!([])));
                described.into()
            })
        }))
    }

    fn prompts(&self, selection: &Selection) -> Value {
        let catalog = self.catalog();
        selection.present(catalog.tools().flat_map(|tool| {
            prompts::of(tool).map(move |(prompt, declared)| {
                (tool.service.as_str(), prompt.name.as_str(), move || {
                    let mut described = json!(prompt);
                    described["messages"] = json!(declared.messages);
                    described
                })
            })
        }))
    }

    async fn discover(&self, request: Discover) -> Result<Value, TaskError> {
        let is_meant = |service: &str| is_selected(request.service.as_deref(), service);
        self.discovery.discover(is_meant).await?;
        let mut services = json!({});
        for tool in self
            .catalog()
            .tools()
            .filter(|tool| is_meant(&tool.service))
        {
            let mut task: Value = serde_json::from_str(&tool.route.declaration).unwrap_or_default();
            task["service"] = json!(tool.service);
            let parts = [
                ("tool".to_owned(), describe(tool).into()),
                ("task".to_owned(), task),
            ];
            services[&tool.service][tool.name()] = parts.into_iter().chain(rules(tool)).collect();
        }
        Ok(services)
    }
}

impl Selection {
    /// The selected items' names, or their descriptions by name.
    fn present<'a>(
        &self,
        items: impl Iterator<Item = (&'a str, &'a str, impl Fn() -> Value)>,
    ) -> Value {
        let selected = items.filter(|(service, name, _)| {
            is_selected(self.service.as_deref(), service)
                && self.name.as_ref().is_none_or(|glob| glob.matches(name))
        });
        if self.brief {
            selected.map(|(_, name, _)| name).collect()
        } else {
            selected
                .map(|(_, name, describe)| (name, describe()))
                .collect()
        }
    }
}

fn is_selected(wanted: Option<&str>, service: &str) -> bool {
    wanted.is_none_or(|wanted| wanted == "all" || wanted == service)
}

fn version(_: NoArguments) -> Value {
    json!({"mcpguard": env!("CARGO_PKG_VERSION"), "platform": std::env::consts::OS})
}

/// A tool with the keys that NorFab's worker gives, absent ones as null.
fn describe(tool: &Tool<Route>) -> Object {
    let definition = &tool.definition;
    let fields = [
        ("name", json!(definition.name)),
        ("title", json!(definition.title)),
        ("description", json!(definition.description)),
        ("inputSchema", json!(definition.input_schema)),
        ("outputSchema", json!(definition.output_schema)),
        ("icons", json!(definition.icons)),
        ("annotations", json!(definition.annotations)),
        ("meta", json!(definition.meta)),
        ("execution", Value::Null),
    ];
    fields
        .into_iter()
        .map(|(key, value)| (key.to_owned(), value))
        .collect()
}

fn rules(tool: &Tool<Route>) -> impl Iterator<Item = (String, Value)> {
    let guardrails = ("guardrails".to_owned(), json!(tool.call_rules.rules()));
    [
        guardrails,
        (
            "result_guardrails".to_owned(),
            json!(tool.result_rules.rules()),
        ),
    ]
    .into_iter()
}
