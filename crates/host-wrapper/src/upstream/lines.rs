//! MCP's stdio framing, for a peer that may send anything.
//!
//! rmcp's own transport drops a line that it cannot parse, which would leave the call waiting
//! until its deadline, and does not say what the line was.

use std::io;
use std::sync::{Arc, LazyLock};

use regex::bytes::Regex;
use rmcp::RoleClient;
use rmcp::model::{
    ClientJsonRpcMessage, CustomResult, ErrorCode, ErrorData, RequestId, ServerJsonRpcMessage,
};
use rmcp::transport::Transport;
use serde_json::Value;
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStdin, ChildStdout};
use tokio::sync::Mutex;

use super::printable;

// These stand for answers that could not be read. A server that sends one gains only a refusal.
pub(crate) const MALFORMED: ErrorCode = ErrorCode(-31_400);
pub(super) const TOO_LARGE: ErrorCode = ErrorCode(-31_413);

/// How much of each end of a line is searched for the id of an answer that cannot be parsed.
const END: usize = 256;
const BUFFER: usize = 64 * 1024;

pub(super) enum Line {
    Whole(Vec<u8>),
    /// The start of a line that has passed the limit, given as soon as it does.
    Start(Vec<u8>),
    /// The end of such a line.
    End(Vec<u8>),
}

/// Reads lines without ever holding more than the limit.
pub(super) struct LineReader<R> {
    reader: R,
    limit: usize,
    line: Vec<u8>,
    is_over: bool,
}

impl<R: AsyncBufRead + Unpin> LineReader<R> {
    pub(super) fn new(reader: R, limit: usize) -> Self {
        Self {
            reader,
            limit,
            line: Vec::new(),
            is_over: false,
        }
    }

    /// Safe to cancel: what has been read stays in `self`.
    pub(super) async fn next(&mut self) -> Option<Line> {
        loop {
            let available = self
                .reader
                .fill_buf()
                .await
                .ok()
                .filter(|bytes| !bytes.is_empty())?;
            let newline = memchr::memchr(b'\n', available);
            let taken = newline.unwrap_or(available.len());
            self.line.extend_from_slice(&available[..taken]);
            self.reader.consume(taken);

            if self.is_over {
                self.line.drain(..self.line.len().saturating_sub(END));
            } else if self.line.len() > self.limit {
                self.is_over = true;
                let end = self.line[self.line.len().saturating_sub(END)..].to_vec();
                let mut start = std::mem::replace(&mut self.line, end);
                start.truncate(END);
                return Some(Line::Start(start));
            }
            if newline.is_some() {
                self.reader.consume(1);
                let line = std::mem::take(&mut self.line);
                return Some(if std::mem::take(&mut self.is_over) {
                    Line::End(line)
                } else {
                    Line::Whole(line)
                });
            }
        }
    }
}

pub(super) struct LineTransport {
    name: String,
    lines: LineReader<BufReader<ChildStdout>>,
    input: Arc<Mutex<ChildStdin>>,
}

impl LineTransport {
    pub(super) fn new(
        name: &str,
        output: ChildStdout,
        input: ChildStdin,
        max_bytes: usize,
    ) -> Self {
        let lines = LineReader::new(BufReader::with_capacity(BUFFER, output), max_bytes);
        Self {
            name: name.to_owned(),
            lines,
            input: Arc::new(Mutex::new(input)),
        }
    }

    fn read(&self, line: &[u8]) -> Option<ServerJsonRpcMessage> {
        let line = line
            .strip_prefix("\u{feff}".as_bytes())
            .unwrap_or(line)
            .trim_ascii();
        if let Some(message) = serde_json::from_slice(line).ok().and_then(message) {
            return Some(message);
        }
        let (start, end) = (
            &line[..line.len().min(END)],
            &line[line.len().saturating_sub(END)..],
        );
        if let Some(id) =
            id_at_start(start).or_else(|| id_at_end(end).filter(|_| line.starts_with(b"{")))
        {
            return Some(unreadable(RequestId::Number(id), MALFORMED));
        }
        if !line.is_empty() {
            let text = String::from_utf8_lossy(&line[..line.len().min(4096)]);
            tracing::warn!(
                "[{}] skipped a line on stdout that is not MCP: {}",
                self.name,
                printable(&text)
            );
        }
        None
    }
}

impl Transport<RoleClient> for LineTransport {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ClientJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let input = Arc::clone(&self.input);
        async move {
            let mut line = serde_json::to_vec(&message)?;
            line.push(b'\n');
            input.lock().await.write_all(&line).await
        }
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        loop {
            let too_large = |id| unreadable(RequestId::Number(id), TOO_LARGE);
            let message = match self.lines.next().await? {
                Line::Whole(line) => self.read(&line),
                Line::Start(start) => id_at_start(&start).map(too_large),
                Line::End(end) => id_at_end(&end).map(too_large),
            };
            if message.is_some() {
                return message;
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A result stays JSON until the gate has checked it; rmcp needs only the handshake's typed.
fn message(mut value: Value) -> Option<ServerJsonRpcMessage> {
    let result = &value["result"];
    if result.is_object() && result.get("capabilities").is_none() && value.get("error").is_none() {
        let id = RequestId::Number(value["id"].as_i64()?);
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

fn id_at_start(start: &[u8]) -> Option<i64> {
    const VERSION: &str = r#"(?:"jsonrpc"\s*:\s*"2\.0"\s*,\s*)?"#;
    static ID: LazyLock<Regex> = LazyLock::new(|| {
        ascii(&format!(
            r#"^\s*\{{\s*{VERSION}"id"\s*:\s*(\d+)\s*,\s*{VERSION}"(?:result|error)""#
        ))
    });
    number(&ID, start)
}

fn id_at_end(end: &[u8]) -> Option<i64> {
    const VERSION: &str = r#"(?:,\s*"jsonrpc"\s*:\s*"2\.0"\s*)"#;
    static ID: LazyLock<Regex> = LazyLock::new(|| {
        ascii(&format!(
            r#"\}}\s*{VERSION}?,\s*"id"\s*:\s*(\d+)\s*{VERSION}?\}}\s*$"#
        ))
    });
    number(&ID, end)
}

fn ascii(pattern: &str) -> Regex {
    Regex::new(&format!("(?-u){pattern}")).expect("the pattern is fixed, and tested")
}

fn number(pattern: &Regex, text: &[u8]) -> Option<i64> {
    str::from_utf8(&pattern.captures(text)?[1])
        .ok()?
        .parse()
        .ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_id_of_an_answer_is_found_at_either_end() {
        assert_eq!(
            id_at_start(br#"{"jsonrpc": "2.0", "id": 7, "result": {"id": 8"#),
            Some(7)
        );
        assert_eq!(
            id_at_start(br#"{"jsonrpc":"2.0","id":7,"method":"roots/list""#),
            None
        );
        assert_eq!(
            id_at_end(b"x\"}]},\"jsonrpc\":\"2.0\",\"id\":12}\r"),
            Some(12)
        );
        assert_eq!(id_at_end(br#"{"level":30,"id":12}"#), None);
    }

    #[tokio::test]
    async fn a_line_past_the_limit_gives_its_two_ends_and_costs_no_other_line() {
        let text = format!("short\n<{}>\nnext\n", "x".repeat(5000));
        let mut lines = LineReader::new(BufReader::with_capacity(100, text.as_bytes()), 1000);
        assert!(matches!(lines.next().await, Some(Line::Whole(line)) if line == b"short"));
        assert!(matches!(lines.next().await, Some(Line::Start(start)) if start.starts_with(b"<x")));
        assert!(
            matches!(lines.next().await, Some(Line::End(end)) if end.ends_with(b"x>") && end.len() == END)
        );
        assert!(matches!(lines.next().await, Some(Line::Whole(line)) if line == b"next"));
        assert!(lines.next().await.is_none());
    }
}
