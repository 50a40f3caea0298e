//! The proxy's steps in the way of a call.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use guardrail_core::redaction::credentials::Credentials;
use guardrail_core::redaction::{Found, MARKER, contains_marker, edit_strings};
use mcp_gate::{Backend, Call, Outcome, Permit, Progress, Queued, Refusal, ResourceNews, Verdict};
use serde_json::Value;
use tokio::sync::broadcast;
use tokio::time::{Instant, timeout, timeout_at};

use crate::entries::Route;
use crate::publish::Publisher;
use crate::relay::Relay;

/// How long after the start a request waits for servers that have not answered yet.
const START_PATIENCE: Duration = Duration::from_secs(15);
/// How long a list waits for a server that has announced a change.
const LIST_PATIENCE: Duration = Duration::from_secs(1);
/// How long a call waits for its server's definitions to be checked again.
const CALL_PATIENCE: Duration = Duration::from_secs(35);

/// The gate's backend: relays a permitted call to its server.
pub struct Upstreams {
    publisher: Arc<Publisher>,
    relay: Relay,
    started: Instant,
}

impl Upstreams {
    pub(crate) fn new(publisher: Arc<Publisher>) -> Self {
        Self {
            relay: Relay::new(&publisher.limits),
            publisher,
            started: Instant::now(),
        }
    }
}

impl Backend for Upstreams {
    type Route = Route;
    type Place = ();

    async fn catch_up(&self) {
        let deadline = (self.started + START_PATIENCE).max(Instant::now() + LIST_PATIENCE);
        _ = timeout_at(
            deadline,
            join_all(
                self.publisher
                    .upstreams
                    .iter()
                    .map(|upstream| upstream.settle()),
            ),
        )
        .await;
        self.publisher.apply_reviews();
    }

    fn harden(&self, call: &Call<'_, Self>) -> Result<Verdict, Refusal> {
        if contains_marker(call.arguments) {
            let why = format!(
                "The arguments contain {MARKER}, which stands for a secret that you were not shown. \
                 Writing it back would destroy that secret, so leave that part as it is."
            );
            return Err(Refusal::of_call(
                "redaction_marker",
                call.tool.name(),
                "guardrail",
                why,
            ));
        }
        Ok(Verdict::Runs)
    }

    /// A server that has announced a change gets no call until the change has been seen.
    async fn queue(&self, call: &Call<'_, Self>) -> Result<Queued<()>, Refusal> {
        let Route {
            upstream,
            connection,
            ..
        } = &call.tool.route;
        if connection.closed.is_cancelled() {
            upstream.doubt();
        } else if upstream.is_settled() {
            return Ok(Queued {
                place: (),
                waited: false,
            });
        }
        let why = "Its server's definitions could not be checked in time. Nothing was sent; try again later.";
        let unchecked = |_| Refusal::of_call("pin", call.tool.name(), "review", why);
        timeout(CALL_PATIENCE, upstream.settle())
            .await
            .map_err(unchecked)?;
        Ok(Queued {
            place: (),
            waited: true,
        })
    }

    async fn dispatch(&self, permit: Permit<Self>, progress: Progress) -> Outcome {
        self.relay.run(permit.into_parts(), &progress).await
    }

    fn find_secrets(&self, value: &Value) -> Found {
        Found::in_value(value, &Credentials)
    }

    fn tidy(&self, result: &mut Value) {
        let secrets = self
            .publisher
            .upstreams
            .iter()
            .map(|upstream| &upstream.server.secrets);
        for secrets in secrets.filter(|secrets| !secrets.is_empty()) {
            edit_strings(result, &|text| secrets.remove(text));
        }
    }

    fn abandon(&self, state: &str) {
        self.relay.abandon(state);
    }

    fn resource_news(&self) -> Option<&broadcast::Sender<ResourceNews>> {
        Some(&self.publisher.news)
    }

    fn unsubscribe(&self, service: &str, uri: &str) {
        let upstreams = self.publisher.upstreams.iter();
        upstreams
            .filter(|upstream| upstream.server.name == service)
            .for_each(|upstream| upstream.unsubscribe(uri));
    }
}
