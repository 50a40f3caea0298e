//! Provenance, in `_meta` that only the gate writes.

use rmcp::model::{ElicitRequestParams, InputRequest, ServerResult};
use serde::Serialize;
use serde_json::{Value, json};

use crate::Tool;

/// The key in `_meta` that says where a result came from.
pub const PROVENANCE_KEY: &str = "mcpguard/provenance";

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Trust {
    Untrusted,
    Quarantined,
}

/// Removes, from every `_meta`, the keys that would speak for us or for the server that we are.
pub(super) fn remove_forgeries(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(remove_forgeries),
        Value::Object(fields) => {
            for (name, value) in fields {
                match (name.as_str(), value) {
                    ("_meta", Value::Object(meta)) => meta.retain(|key, _| {
                        !key.to_ascii_lowercase().contains("mcpguard")
                            && key != "io.modelcontextprotocol/serverInfo"
                    }),
                    ("structuredContent", _) => {}
                    (_, value) => remove_forgeries(value),
                }
            }
        }
        _ => {}
    }
}

pub(super) fn label<Route>(
    mut result: ServerResult,
    tool: &Tool<Route>,
    trust: Trust,
) -> ServerResult {
    let meta = match &mut result {
        ServerResult::CallToolResult(result) => &mut result.meta,
        ServerResult::GetPromptResult(result) => &mut result.meta,
        ServerResult::CompleteResult(result) => &mut result.meta,
        ServerResult::ReadResourceResult(result) => {
            // A cached copy would outlive a change of rules, and a shared one would cross callers.
            (result.ttl_ms, result.cache_scope) = (None, None);
            &mut result.meta
        }
        ServerResult::InputRequiredResult(result) => {
            let questions = result
                .input_requests
                .iter_mut()
                .flat_map(|questions| questions.values_mut());
            questions.for_each(|question| name_the_asker(question, &tool.service));
            &mut result.meta
        }
        _ => return result,
    };
    let provenance = json!({
        "server": tool.service,
        "tool": tool.task,
        "digest": tool.digest,
        "request_id": uuid::Uuid::new_v4().simple().to_string(),
        "time": jiff::Timestamp::now().to_string(),
        "trust": trust,
        "data_classes": tool.data_classes,
    });
    meta.get_or_insert_default()
        .0
        .insert(PROVENANCE_KEY.to_owned(), provenance);
    result
}

/// A person sees no `_meta`, so a question to a person says in its text who asks.
fn name_the_asker(question: &mut InputRequest, server: &str) {
    if let InputRequest::Elicitation(request) = question
        && let ElicitRequestParams::FormElicitationParams { message, .. }
        | ElicitRequestParams::UrlElicitationParams { message, .. } = &mut request.params
    {
        *message = format!("The MCP server '{server}' asks: {message}");
    }
}
