//! MCP's stdio framing, for a peer that may send anything.
//!
//! rmcp's own transport drops a line that it cannot parse, which leaves a request waiting for ever.
//! Here such a line still gives up its id, so that it can be answered or failed.

use std::io;
use std::sync::{Arc, LazyLock};

use regex::bytes::Regex;
use rmcp::model::RequestId;
use serde::Serialize;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::sync::Mutex;

/// How much of each end of a line is searched for an id.
const END: usize = 512;
const BUFFER: usize = 64 * 1024;

/// What a [`LineReader`] has read.
#[derive(Debug, PartialEq)]
pub enum Line {
    /// A line within the limit.
    Whole(Vec<u8>),
    /// The start of a line that has passed the limit, given as soon as it does.
    Start(Vec<u8>),
    /// The end of such a line.
    End(Vec<u8>),
}

impl Line {
    /// The text, less a byte order mark and the white space around it.
    pub fn text(&self) -> &[u8] {
        let (Self::Whole(text) | Self::Start(text) | Self::End(text)) = self;
        text.strip_prefix("\u{feff}".as_bytes())
            .unwrap_or(text)
            .trim_ascii()
    }

    /// The id of a message that cannot be parsed, if it stands before or after the payload.
    pub fn id(&self) -> Option<RequestId> {
        const ID: &str = r#"\s*"id"\s*:\s*(\d+|"[^"\\]*")\s*"#;
        const PLAIN: &str = r#"\s*"(?:jsonrpc|method)"\s*:\s*"[^"]*"\s*"#;
        static FIRST: LazyLock<Regex> = LazyLock::new(|| {
            ascii(&format!(
                r#"^\{{(?:{PLAIN},)*{ID},(?:{PLAIN},)*\s*"(?:params|result|error)""#
            ))
        });
        static LAST: LazyLock<Regex> =
            LazyLock::new(|| ascii(&format!(r"\}}(?:,{PLAIN})*,{ID}(?:,{PLAIN})*\}}$")));

        let text = self.text();
        let first = || FIRST.captures(&text[..text.len().min(END)]);
        let last = || LAST.captures(&text[text.len().saturating_sub(END)..]);
        let found = match self {
            Self::Whole(_) => first().or_else(last),
            Self::Start(_) => first(),
            Self::End(_) => last(),
        };
        serde_json::from_slice(&found?[1]).ok()
    }
}

fn ascii(pattern: &str) -> Regex {
    Regex::new(&format!("(?-u){pattern}")).expect("the pattern is fixed, and tested")
}

/// Reads lines without ever holding much more than the limit.
#[derive(Debug)]
pub struct LineReader<R> {
    reader: BufReader<R>,
    limit: usize,
    line: Vec<u8>,
    is_over: bool,
}

impl<R: AsyncRead + Unpin> LineReader<R> {
    /// A reader of lines of up to `limit` bytes.
    pub fn new(reader: R, limit: usize) -> Self {
        Self {
            reader: BufReader::with_capacity(BUFFER, reader),
            limit,
            line: Vec::new(),
            is_over: false,
        }
    }

    /// The next line, until the input ends. Safe to cancel: what has been read stays in `self`.
    pub async fn next(&mut self) -> Option<Line> {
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

/// Writes messages, each whole on a line of its own.
#[derive(Debug)]
pub struct LineWriter<W>(Arc<Mutex<W>>);

impl<W: AsyncWrite + Send + Unpin + 'static> LineWriter<W> {
    /// A writer of lines.
    pub fn new(writer: W) -> Self {
        Self(Arc::new(Mutex::new(writer)))
    }

    /// Writes one message.
    pub fn send<M: Serialize + Send>(
        &self,
        message: M,
    ) -> impl Future<Output = io::Result<()>> + Send + use<W, M> {
        let writer = Arc::clone(&self.0);
        async move {
            let mut line = serde_json::to_vec(&message)?;
            drop(message);
            line.push(b'\n');
            let mut writer = writer.lock().await;
            writer.write_all(&line).await?;
            writer.flush().await
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_is_found_before_or_after_the_payload_and_never_inside_it() {
        let cases = [
            (
                r#"{"jsonrpc": "2.0", "id": 7, "result": {"id": 8"#,
                Some(RequestId::Number(7)),
            ),
            (
                r#"{"method":"m","id":"a","params":[[["#,
                Some(RequestId::String("a".into())),
            ),
            (
                "{\"result\":{\"x\":[]},\"jsonrpc\":\"2.0\",\"id\":12}\r",
                Some(RequestId::Number(12)),
            ),
            (r#"{"method":"m","params":{"a":{},"id":3}}"#, None),
            (r#"{"id":12,"level":30}"#, None),
        ];
        for (text, id) in cases {
            assert_eq!(Line::Whole(text.into()).id(), id, "{text}");
        }
    }

    #[tokio::test]
    async fn a_line_past_the_limit_gives_its_two_ends_and_costs_no_other_line() {
        let text = format!("short\n<{}>\nnext\n", "x".repeat(5 * BUFFER));
        let mut lines = LineReader::new(text.as_bytes(), 1000);
        assert_eq!(lines.next().await, Some(Line::Whole("short".into())));
        assert!(matches!(lines.next().await, Some(Line::Start(start)) if start.starts_with(b"<x")));
        assert!(
            matches!(lines.next().await, Some(Line::End(end)) if end.ends_with(b"x>") && end.len() == END)
        );
        assert_eq!(lines.next().await, Some(Line::Whole("next".into())));
        assert_eq!(lines.next().await, None);
    }
}
