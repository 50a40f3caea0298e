//! The demo's MCP client, which knows the worker by its URL alone.

use std::time::Duration;

use rmcp::model::CallToolRequestParams;
use rmcp::service::{ClientInitializeError, RunningService};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::{RoleClient, ServiceError, ServiceExt};
use serde_json::{Value, json};
use task_metadata::Object;

const CLI_TOOL: &str = "service_nornir__task_cli";
const PATIENCE: Duration = Duration::from_secs(60);

pub(super) struct Client(RunningService<RoleClient, ()>);

pub(super) enum Reply {
    /// The outputs, by host and then by command.
    Answered(Value),
    /// The reason that a guardrail gave.
    Refused(String),
}

#[derive(Debug, thiserror::Error)]
pub(super) enum ClientError {
    #[error("cannot make an HTTP client: {0}")]
    Http(#[from] reqwest::Error),
    #[error("cannot connect to the worker: {0}")]
    Connect(#[from] Box<ClientInitializeError>),
    #[error("the call failed: {0}")]
    Call(#[from] ServiceError),
    #[error("the worker gave no answer in {PATIENCE:?}")]
    Silence(#[from] tokio::time::error::Elapsed),
    #[error("the worker answered {0:?}")]
    Failed(String),
}

impl Client {
    pub(super) async fn connect(url: &str) -> Result<Self, ClientError> {
        let config = StreamableHttpClientTransportConfig::with_uri(url);
        let transport =
            StreamableHttpClientTransport::with_client(host_wrapper::http_client(url)?, config);
        let connected = tokio::time::timeout(PATIENCE, ().serve(transport)).await?;
        Ok(Self(connected.map_err(Box::new)?))
    }

    pub(super) async fn cli(&self, hosts: &[&str], command: &str) -> Result<Reply, ClientError> {
        let arguments = [("commands", json!([command])), ("FL", json!(hosts))];
        let arguments = Object::from_iter(arguments.map(|(name, value)| (name.to_owned(), value)));
        let call = CallToolRequestParams::new(CLI_TOOL).with_arguments(arguments);
        let result = tokio::time::timeout(PATIENCE, self.0.call_tool(call)).await??;

        let text = result.content.first().and_then(|block| block.as_text());
        let text = text.map_or("", |block| &block.text);
        let by_worker = result
            .structured_content
            .as_ref()
            .and_then(Value::as_object);
        let answer = by_worker.and_then(|workers| workers.values().next());
        match (result.is_error == Some(true), answer, text.split_once('\n')) {
            (false, Some(answer), _) => Ok(Reply::Answered(answer["result"].clone())),
            (true, None, Some((verdict, reason))) if verdict.ends_with("rejected by guardrail") => {
                Ok(Reply::Refused(reason.to_owned()))
            }
            _ => Err(ClientError::Failed(text.to_owned())),
        }
    }
}
