//! The tasks of the `fastmcp` service, under NorFab's task and argument names.

use guardrail_core::Glob;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use task_metadata::{Mcp, McpMetadata, Object, Task};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct NoArguments {}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Selection {
    /// Give only the names.
    pub(super) brief: bool,
    /// Only those of this service, or `all`.
    pub(super) service: Option<String>,
    /// Only those whose name matches this glob.
    #[schemars(with = "Option<String>")]
    pub(super) name: Option<Glob>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Discover {
    /// The service to read again, or `all`.
    pub(super) service: Option<String>,
    /// Accepted as in NorFab. Discovery is too quick to report progress.
    #[serde(rename = "progress")]
    _progress: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct StoreToken {
    /// Who the token stands for.
    pub(super) username: String,
    /// The token. Only its digest is kept.
    pub(super) token: String,
    /// Its lifetime in seconds; by default `auth_bearer.token_ttl`, or no end.
    pub(super) expire: Option<u64>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct DeleteTokens {
    /// Delete all tokens of this user.
    pub(super) username: Option<String>,
    /// Delete this token, given whole or by its fingerprint.
    pub(super) token: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ListTokens {
    /// Only this user's.
    pub(super) username: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct CheckToken {
    /// The token.
    pub(super) token: String,
}

pub(super) fn tasks() -> Vec<Task> {
    let tools = [
        Task::new::<NoArguments, Object>(
            "get_status",
            "Gives the MCP server's URL, and counts its tools and prompts.",
        ),
        Task::new::<NoArguments, Object>("get_version", "Gives the MCP server's version."),
        Task::new::<NoArguments, Object>("get_inventory", "Gives the MCP server's settings."),
        Task::new::<Selection, Value>(
            "get_tools",
            "Lists the MCP tools, with their effective guardrails.",
        ),
        Task::new::<Selection, Value>(
            "get_prompts",
            "Lists the MCP prompts, with their templates.",
        ),
        Task::new::<Discover, Object>(
            "discover",
            "Reads the services' tasks again, and publishes them as tools.",
        ),
    ];
    let hidden = [
        Task::new::<StoreToken, bool>("bearer_token_store", "Stores a bearer token."),
        Task::new::<DeleteTokens, bool>(
            "bearer_token_delete",
            "Deletes a bearer token, or all of one user's.",
        ),
        Task::new::<ListTokens, Vec<Object>>(
            "bearer_token_list",
            "Lists the bearer tokens by fingerprint.",
        ),
        Task::new::<CheckToken, bool>(
            "bearer_token_check",
            "Tells whether a bearer token is valid.",
        ),
    ];
    let annotations = json!({"readOnlyHint": true, "openWorldHint": false});
    let tool = Object::from_iter([("annotations".to_owned(), annotations)]);
    let reading = Mcp::Published(McpMetadata {
        tool,
        ..McpMetadata::default()
    });
    let tools = tools.map(|task| task.with_mcp(reading.clone()));
    // `fastapi: false` keeps NorFab's REST worker from offering the token tasks.
    let hidden = hidden.map(|task| Task {
        fastapi: false.into(),
        ..task.with_mcp(Mcp::Hidden)
    });
    tools.into_iter().chain(hidden).collect()
}
