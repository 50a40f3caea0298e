//! The transport to a child server.

use std::borrow::Cow;
use std::io;
use std::sync::LazyLock;

use mcp_gate::lines::{Line, LineReader, LineWriter};
use regex::bytes::{Captures, Regex};
use rmcp::RoleClient;
use rmcp::model::{
    ClientJsonRpcMessage, CustomResult, ErrorCode, ErrorData, RequestId, ServerJsonRpcMessage,
};
use rmcp::transport::Transport;
use serde_json::Value;
use tokio::process::{ChildStdin, ChildStdout};

use crate::Server;

// These stand for answers that could not be read. A server that sends one gains only a refusal.
pub(crate) const MALFORMED: ErrorCode = ErrorCode(-31_400);
pub(super) const TOO_LARGE: ErrorCode = ErrorCode(-31_413);

pub(super) struct LineTransport {
    pub(super) server: Server,
    pub(super) output: LineReader<ChildStdout>,
    pub(super) input: LineWriter<ChildStdin>,
}

impl Transport<RoleClient> for LineTransport {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ClientJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        self.input.send(message)
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        loop {
            let line = self.output.next().await?;
            let code = match &line {
                Line::Whole(_) if line.text().is_empty() => continue,
                Line::Whole(_) => match parse(line.text()).and_then(message) {
                    Some(message) => return Some(message),
                    None => MALFORMED,
                },
                Line::Start(_) | Line::End(_) => TOO_LARGE,
            };
            if let Some(id) = line.id() {
                return Some(unreadable(id, code));
            }
            if code == MALFORMED {
                let text = self.server.printable(&String::from_utf8_lossy(line.text()));
                tracing::warn!(
                    "[{}] skipped a line on stdout that is not MCP: {text}",
                    self.server.name
                );
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn parse(line: &[u8]) -> Option<Value> {
    serde_json::from_slice(line)
        .or_else(|_| serde_json::from_slice(&without_lone_surrogates(line)))
        .ok()
}

/// JavaScript writes one whenever it cuts a text in the middle of an emoji.
fn without_lone_surrogates(line: &[u8]) -> Cow<'_, [u8]> {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..")
            .expect("the pattern is fixed, and tested")
    });
    ESCAPE.replace_all(line, |found: &Captures<'_>| {
        found
            .get(1)
            .map_or(&br"\ufffd"[..], |whole| whole.as_bytes())
            .to_vec()
    })
}

/// A result stays JSON until the gate has checked it; rmcp needs only the handshake's typed.
fn message(mut value: Value) -> Option<ServerJsonRpcMessage> {
    let result = &value["result"];
    if result.is_object() && result.get("capabilities").is_none() && value.get("error").is_none() {
        let id = serde_json::from_value(value["id"].take()).ok()?;
        return Some(ServerJsonRpcMessage::response(
            CustomResult::new(value["result"].take()).into(),
            id,
        ));
    }
    serde_json::from_value(value).ok()
}

pub(super) fn unreadable(id: RequestId, code: ErrorCode) -> ServerJsonRpcMessage {
    ServerJsonRpcMessage::error(
        ErrorData::new(code, "the answer is malformed or too large", None),
        Some(id),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_an_emoji_costs_one_character() {
        assert_eq!(
            parse(br#""\ud83d\ude00 \\ud83d \uD83D""#).unwrap(),
            "\u{1f600} \\ud83d \u{fffd}"
        );
    }
}
