//! Keeps one server connected, and what we know of its definitions fresh.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use mcp_gate::ResourceNews;
use rmcp::ServiceError;
use tokio::sync::{broadcast, watch};
use tokio::time::{Instant, sleep};

use crate::publish::Publisher;
use crate::upstream::{Connection, Hooks};
use crate::{Server, sighting};

const FIRST_BACKOFF: Duration = Duration::from_millis(100);
const LONGEST_BACKOFF: Duration = Duration::from_secs(30);
/// A connection that has lasted this long starts the backoff afresh.
const STABLE_AFTER: Duration = Duration::from_secs(10);
/// The time between two checks grows while a server keeps announcing changes that are none.
const LEAST_SPACING: Duration = Duration::from_millis(10);
const MOST_SPACING: Duration = Duration::from_secs(1);
/// An idle server that has let this many checks time out, and one more, is started again.
const HUNG_AFTER: u32 = 2;
const MAX_SUBSCRIPTIONS: usize = 1024;

/// A server, across all its connections.
pub(crate) struct Upstream {
    pub(crate) server: Server,
    hooks: Arc<Hooks>,
    /// How many of the hooks' doubts a check has settled.
    settled: watch::Sender<u64>,
    /// The subscribed resources, each with its number of subscribers.
    subscribers: Mutex<BTreeMap<String, usize>>,
}

impl Upstream {
    pub(crate) fn new(server: Server, news: broadcast::Sender<ResourceNews>) -> Self {
        let hooks = Arc::new(Hooks::new(&server.name, news));
        Self {
            server,
            hooks,
            settled: watch::Sender::new(0),
            subscribers: Mutex::default(),
        }
    }

    /// Whether the catalog reflects all that the server has announced.
    pub(crate) fn is_settled(&self) -> bool {
        *self.settled.borrow() >= *self.hooks.doubts.borrow()
    }

    /// Waits until the catalog reflects what the server has announced so far.
    pub(crate) async fn settle(&self) {
        let doubts = *self.hooks.doubts.borrow();
        _ = self
            .settled
            .subscribe()
            .wait_for(|settled| *settled >= doubts)
            .await;
    }

    /// Has the definitions read again before another call goes out.
    pub(crate) fn doubt(&self) {
        self.hooks.doubt();
    }

    pub(crate) async fn supervise(self: Arc<Self>, publisher: Arc<Publisher>) {
        let (name, mut backoff) = (&self.server.name, FIRST_BACKOFF);
        loop {
            let started = Instant::now();
            match Connection::open(&self.server, &publisher.limits, &self.hooks).await {
                Ok(connection) => self.follow(Arc::new(connection), &publisher).await,
                Err(error) => tracing::error!(
                    "server '{name}' is out of reach: {}",
                    self.server.printable(&error)
                ),
            }
            if started.elapsed() >= STABLE_AFTER && publisher.is_up(name) {
                backoff = FIRST_BACKOFF;
            }
            if backoff == FIRST_BACKOFF && publisher.is_up(name) {
                // One quick restart need not empty the list: calls wait for it.
                self.doubt();
            } else {
                publisher.withdraw(name);
                self.settled.send_replace(u64::MAX);
            }
            sleep(backoff).await;
            backoff = (backoff * 2).min(LONGEST_BACKOFF);
        }
    }

    /// Checks the definitions now, on each doubt and on the timer, until the connection is lost.
    async fn follow(&self, connection: Arc<Connection>, publisher: &Publisher) {
        let (server, mut doubts) = (&self.server, self.hooks.doubts.subscribe());
        let (name, mut spacing, mut timeouts) = (&server.name, LEAST_SPACING, 0);
        let checks = async {
            loop {
                // First, so that no change falls between the listing and the subscription.
                if let Err(error) = connection.subscribe(|| self.subscribed(), None).await {
                    tracing::debug!(
                        "server '{name}' sends no notifications: {}",
                        server.printable(&error)
                    );
                }
                let checking = *doubts.borrow_and_update();
                match sighting::read(server, &connection).await {
                    Ok(sightings) => {
                        let is_news = publisher.offer(name, &connection, sightings);
                        spacing = if is_news {
                            LEAST_SPACING
                        } else {
                            MOST_SPACING.min(spacing * 2)
                        };
                        timeouts = 0;
                    }
                    // Many servers do one thing at a time. New calls wait, and the list stays.
                    Err(error) if error.is_timeout() && connection.is_busy() => {
                        self.doubt();
                        continue;
                    }
                    Err(error)
                        if error.is_fatal() || (error.is_timeout() && timeouts == HUNG_AFTER) =>
                    {
                        return error;
                    }
                    Err(error) => {
                        timeouts += u32::from(error.is_timeout());
                        let why = server.printable(&error);
                        tracing::error!(
                            "the tools of server '{name}' are held, as they cannot be checked: {why}"
                        );
                        publisher.withdraw(name);
                    }
                }
                self.settled.send_replace(checking);

                sleep(spacing).await;
                let quiet = Instant::now();
                _ = tokio::time::timeout(publisher.limits.recheck, doubts.changed()).await;
                if quiet.elapsed() > spacing {
                    spacing = LEAST_SPACING;
                }
            }
        };
        match connection.closed.run_until_cancelled(checks).await {
            Some(error) => tracing::warn!("server '{name}' is lost: {}", server.printable(&error)),
            None => tracing::warn!("server '{name}' has ended; starting it again"),
        }
    }

    /// Adds a subscriber to a resource.
    pub(crate) async fn subscribe(
        &self,
        connection: &Connection,
        uri: &str,
    ) -> Result<(), Box<ServiceError>> {
        {
            let mut subscribers = self.subscribers();
            if subscribers.len() >= MAX_SUBSCRIPTIONS && !subscribers.contains_key(uri) {
                let why = format!("one server can have {MAX_SUBSCRIPTIONS} subscribed resources");
                return Err(Box::new(ServiceError::McpError(
                    rmcp::ErrorData::invalid_request(why, None),
                )));
            }
            *subscribers.entry(uri.to_owned()).or_default() += 1;
        }
        // Undone if this fails or is cancelled.
        let mut undo = Unsubscribe(Some((self, uri)));
        connection
            .subscribe(|| self.subscribed(), Some(uri))
            .await?;
        undo.0 = None;
        Ok(())
    }

    /// Drops a subscriber. With the last one gone, the server is told at the check that follows.
    pub(crate) fn unsubscribe(&self, uri: &str) {
        let mut subscribers = self.subscribers();
        match subscribers.get_mut(uri) {
            Some(count) if *count > 1 => *count -= 1,
            _ => {
                subscribers.remove(uri);
                self.doubt();
            }
        }
    }

    fn subscribed(&self) -> BTreeSet<String> {
        self.subscribers().keys().cloned().collect()
    }

    fn subscribers(&self) -> MutexGuard<'_, BTreeMap<String, usize>> {
        self.subscribers
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }
}

struct Unsubscribe<'a>(Option<(&'a Upstream, &'a str)>);

impl Drop for Unsubscribe<'_> {
    fn drop(&mut self) {
        if let Some((upstream, uri)) = self.0 {
            upstream.unsubscribe(uri);
        }
    }
}
