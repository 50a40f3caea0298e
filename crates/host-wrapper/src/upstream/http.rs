//! A server behind Streamable HTTP.

use std::collections::HashMap;
use std::net::IpAddr;
use std::time::Duration;

use reqwest::header::{HeaderName, HeaderValue};
use reqwest::redirect::{Action, Attempt, Policy};
use reqwest::{Client, IntoUrl, StatusCode, Url};
use rmcp::transport::streamable_http_client::{
    StreamableHttpClientTransportConfig, StreamableHttpError,
};
use rmcp::transport::{DynamicTransportError, StreamableHttpClientTransport};

use super::answers::Answering;
use crate::server::normal_form;

const CONNECT_LIMIT: Duration = Duration::from_secs(10);
const MAX_CONCURRENT_REQUESTS: usize = 1024;

/// An HTTP client for one MCP server.
///
/// It follows no redirect to another place, where nobody has reviewed the server, and it reaches
/// loopback directly whatever `HTTP_PROXY` says.
pub fn http_client(url: impl IntoUrl) -> reqwest::Result<Client> {
    let url = url.into_url()?;
    #[expect(
        deprecated,
        reason = "it lacks post-quantum key exchange, but the SSH layer builds it already"
    )]
    let provider = rustls::crypto::ring::default_provider();
    // An error says that the process has chosen a provider already.
    _ = provider.install_default();
    let mut client = Client::builder()
        .redirect(Policy::custom(within_one_identity))
        .connect_timeout(CONNECT_LIMIT);
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    if host == "localhost" || host.parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback()) {
        client = client.no_proxy();
    }
    if url.scheme() == "http" {
        // Spares loading the system's certificates, which a small container may not have.
        client = client.tls_certs_only([]);
    }
    client.build()
}

/// Many servers redirect `/mcp` to `/mcp/`, or the other way.
fn within_one_identity(attempt: Attempt<'_>) -> Action {
    let keeps_the_body = matches!(
        attempt.status(),
        StatusCode::TEMPORARY_REDIRECT | StatusCode::PERMANENT_REDIRECT
    );
    match attempt.previous() {
        [first] if keeps_the_body && normal_form(first) == normal_form(attempt.url()) => {
            attempt.follow()
        }
        _ => attempt.stop(),
    }
}

pub(super) fn transport(
    url: &Url,
    headers: &HashMap<HeaderName, HeaderValue>,
    max_bytes: usize,
) -> reqwest::Result<StreamableHttpClientTransport<Answering>> {
    let config = StreamableHttpClientTransportConfig::with_uri(url.as_str())
        .custom_headers(headers.clone())
        .max_concurrent_requests(MAX_CONCURRENT_REQUESTS)
        .max_json_response_size(max_bytes)
        .max_sse_event_size(max_bytes)
        // rmcp would repeat the call, on a new session whose definitions nobody has checked.
        .reinit_on_expired_session(false);
    Ok(StreamableHttpClientTransport::with_client(
        Answering(http_client(url.clone())?),
        config,
    ))
}

pub(super) fn turned_away(error: &DynamicTransportError) -> Option<&'static str> {
    match error
        .error
        .downcast_ref::<StreamableHttpError<reqwest::Error>>()?
    {
        StreamableHttpError::AuthRequired(_) | StreamableHttpError::InsufficientScope(_) => Some(
            "The server refused the proxy's credentials. The operator can mend `headers` in its entry.",
        ),
        StreamableHttpError::SessionExpired => Some("The server has restarted. Try again."),
        StreamableHttpError::Client(error) if error.is_connect() => {
            Some("The server cannot be reached. Try again later.")
        }
        _ => None,
    }
}
