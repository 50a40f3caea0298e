//! Gives each HTTP request an answer that says why, when the server's own cannot be read.
//!
//! rmcp skips an event that it cannot parse, and reports one that is too large as a lost
//! connection. Either way the call did run, and the model should learn what to ask instead.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use futures_util::StreamExt;
use futures_util::stream::{self, BoxStream};
use regex::Regex;
use reqwest::Client;
use reqwest::header::{HeaderName, HeaderValue};
use rmcp::model::{ClientJsonRpcMessage, JsonRpcMessage, RequestId};
use rmcp::transport::streamable_http_client::{
    SseError, StreamableHttpClient, StreamableHttpError, StreamableHttpPostResponse as Posted,
    StreamableHttpResponseLimits,
};
use sse_stream::Sse;

use super::lines::{MALFORMED, TOO_LARGE, unreadable};

type Error = StreamableHttpError<reqwest::Error>;
type Events = BoxStream<'static, Result<Sse, SseError>>;
type Headers = HashMap<HeaderName, HeaderValue>;

// rmcp keeps the types of these two errors to itself.
const UNPARSED_BODY: &str = "could not parse JSON response";
const LARGE_EVENT: &str = "exceeded the maximum size";

#[derive(Clone)]
pub(super) struct Answering(pub(super) Client);

impl StreamableHttpClient for Answering {
    type Error = reqwest::Error;

    async fn post_message_with_response_limits(
        &self,
        uri: Arc<str>,
        message: ClientJsonRpcMessage,
        session: Option<Arc<str>>,
        token: Option<String>,
        headers: Headers,
        limits: StreamableHttpResponseLimits,
    ) -> Result<Posted, Error> {
        let id = match &message {
            JsonRpcMessage::Request(request) => Some(request.id.clone()),
            _ => None,
        };
        let posted = self
            .0
            .post_message_with_response_limits(uri, message, session, token, headers, limits)
            .await;
        let Some(id) = id else { return posted };
        match posted {
            Ok(Posted::Sse(events, session)) => Ok(Posted::Sse(answered(events, id), session)),
            Err(Error::ResponseBodyTooLarge { .. }) => {
                Ok(Posted::Json(unreadable(id, TOO_LARGE), None))
            }
            Err(Error::UnexpectedServerResponse(why)) if why.starts_with(UNPARSED_BODY) => {
                Ok(Posted::Json(unreadable(id, MALFORMED), None))
            }
            other => other,
        }
    }

    async fn post_message(
        &self,
        uri: Arc<str>,
        message: ClientJsonRpcMessage,
        session: Option<Arc<str>>,
        token: Option<String>,
        headers: Headers,
    ) -> Result<Posted, Error> {
        let limits = StreamableHttpResponseLimits::default();
        self.post_message_with_response_limits(uri, message, session, token, headers, limits)
            .await
    }

    async fn delete_session(
        &self,
        uri: Arc<str>,
        session: Arc<str>,
        token: Option<String>,
        headers: Headers,
    ) -> Result<(), Error> {
        self.0.delete_session(uri, session, token, headers).await
    }

    async fn get_stream(
        &self,
        uri: Arc<str>,
        session: Option<Arc<str>>,
        last: Option<String>,
        token: Option<String>,
        headers: Headers,
    ) -> Result<Events, Error> {
        self.0.get_stream(uri, session, last, token, headers).await
    }

    async fn get_stream_with_max_sse_event_size(
        &self,
        uri: Arc<str>,
        session: Option<Arc<str>>,
        last: Option<String>,
        token: Option<String>,
        headers: Headers,
        limit: usize,
    ) -> Result<Events, Error> {
        self.0
            .get_stream_with_max_sse_event_size(uri, session, last, token, headers, limit)
            .await
    }
}

/// rmcp takes the first answer that it can parse. So an error goes right behind the server's
/// answer, where it counts only if that one is skipped, and nothing is parsed twice.
fn answered(events: Events, id: RequestId) -> Events {
    let error = move |code| {
        let message = serde_json::json!(unreadable(id.clone(), code));
        Ok(Sse::default().data(message.to_string()))
    };
    let events = events.flat_map(move |event| {
        stream::iter(match &event {
            Ok(Sse {
                data: Some(data), ..
            }) if is_answer(data) => vec![event, error(MALFORMED)],
            Err(cause) if cause.to_string().contains(LARGE_EVENT) => vec![error(TOO_LARGE)],
            _ => vec![event],
        })
    });
    events.boxed()
}

fn is_answer(data: &str) -> bool {
    static START: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"^\s*\{\s*(?:"(?:jsonrpc|id)"\s*:[^,{]*,\s*)*"(?:result|error)""#)
            .expect("the pattern is fixed, and tested")
    });
    START.is_match(data)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_is_told_from_a_question_by_its_start() {
        assert!(is_answer(r#"{"jsonrpc": "2.0", "id": 7, "result": [[["#));
        assert!(is_answer(r#"{"error":{"code":1},"jsonrpc":"2.0","id":7}"#));
        assert!(!is_answer(r#"{"id":7,"method":"roots/list","result":1}"#));
        assert!(!is_answer(r#"{"params":{"id":7,"result":1},"method":"m"}"#));
    }
}
