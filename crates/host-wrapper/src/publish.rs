//! Decides what clients see, from what the servers offer and what the operator has accepted.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use gate_store::{Standing, Store, StoreError};
use guardrail_core::definition::Kind;
use mcp_gate::{Catalog, Offer, ResourceNews, Tool, ToolRules};
use tokio::sync::{broadcast, watch};

use crate::entries::{self, Builder, Route};
use crate::sighting::Sighting;
use crate::supervisor::Upstream;
use crate::upstream::Connection;
use crate::{Limits, Settings};

/// How soon clients hear of a review that was made in another process.
const REVIEW_POLL: Duration = Duration::from_millis(250);
const NEWS_BACKLOG: usize = 1024;

pub(crate) struct Publisher {
    pub(crate) upstreams: Vec<Arc<Upstream>>,
    pub(crate) rules: ToolRules,
    pub(crate) limits: Limits,
    pub(crate) news: broadcast::Sender<ResourceNews>,
    store: Store,
    how_to_review: String,
    catalog: watch::Sender<Arc<Catalog<Route>>>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// By name, the servers whose last check went through.
    servers: HashMap<String, Offered>,
    /// The store's revision that the shares reflect; `None` while it cannot be read.
    revision: Option<i64>,
    unused_rules: BTreeSet<String>,
}

struct Offered {
    connection: Arc<Connection>,
    sightings: Vec<Sighting>,
    share: Share,
}

/// One server's part of the catalog.
#[derive(Default)]
struct Share {
    entries: Vec<Arc<Tool<Route>>>,
    instructions: Option<String>,
    awaits_review: bool,
    /// Whether an accepted definition could not be compiled.
    has_unusable: bool,
}

impl Publisher {
    pub(crate) fn new(settings: Settings, store: Store, how_to_review: &str) -> Self {
        let news = broadcast::Sender::new(NEWS_BACKLOG);
        let upstreams = settings
            .servers
            .into_iter()
            .map(|server| Arc::new(Upstream::new(server, news.clone())));
        let publisher = Self {
            upstreams: upstreams.collect(),
            rules: settings.rules,
            limits: settings.limits,
            news,
            store,
            how_to_review: how_to_review.to_owned(),
            catalog: watch::Sender::new(Arc::new(Catalog::new([]))),
            state: Mutex::default(),
        };
        publisher.publish(&mut publisher.state());
        publisher
    }

    pub(crate) fn catalog(&self) -> watch::Receiver<Arc<Catalog<Route>>> {
        self.catalog.subscribe()
    }

    pub(crate) fn is_up(&self, server: &str) -> bool {
        self.state().servers.contains_key(server)
    }

    /// Takes what a check has found, and tells whether any of it is news.
    pub(crate) fn offer(
        &self,
        server: &str,
        connection: &Arc<Connection>,
        sightings: Vec<Sighting>,
    ) -> bool {
        let mut state = self.state();
        let digests = |sightings: &[Sighting]| {
            sightings
                .iter()
                .map(|seen| seen.digest)
                .collect::<BTreeSet<_>>()
        };
        let is_same = |known: &Offered| {
            Arc::ptr_eq(&known.connection, connection)
                && digests(&known.sightings) == digests(&sightings)
        };
        if state.servers.get(server).is_some_and(is_same) {
            return false;
        }
        let offered = Offered {
            connection: Arc::clone(connection),
            sightings,
            share: Share::default(),
        };
        state.servers.insert(server.to_owned(), offered);
        self.reshare(&mut state, |name| name == server);
        true
    }

    /// Holds everything of a server that cannot be checked.
    pub(crate) fn withdraw(&self, server: &str) {
        let mut state = self.state();
        if state.servers.remove(server).is_some() {
            self.publish(&mut state);
        }
    }

    pub(crate) async fn follow_reviews(self: Arc<Self>) {
        loop {
            self.apply_reviews();
            tokio::time::sleep(REVIEW_POLL).await;
        }
    }

    /// Takes in any decisions made since the last time.
    pub(crate) fn apply_reviews(&self) {
        let mut state = self.state();
        let revision = self.store.definitions().revision().ok();
        if state.revision != revision {
            state.revision = revision;
            self.reshare(&mut state, |_| true);
        }
    }

    fn reshare(&self, state: &mut State, is_meant: impl Fn(&str) -> bool) {
        for upstream in self
            .upstreams
            .iter()
            .filter(|upstream| is_meant(&upstream.server.name))
        {
            let Some(offered) = state.servers.get_mut(&upstream.server.name) else {
                continue;
            };
            offered.share = self.share(upstream, offered).unwrap_or_else(|error| {
                tracing::error!(
                    "the tools of server '{}' are held: {error}",
                    upstream.server.name
                );
                state.revision = None;
                Share::default()
            });
        }
        self.publish(state);
    }

    fn share(&self, upstream: &Arc<Upstream>, offered: &Offered) -> Result<Share, StoreError> {
        let (server, definitions) = (&upstream.server, self.store.definitions());
        let standings = definitions.standings(&server.identity)?;
        let standing = |seen: &Sighting| {
            standings
                .get(&seen.digest.to_string())
                .copied()
                .unwrap_or(Standing::Pending)
        };
        let with = |wanted| {
            offered
                .sightings
                .iter()
                .filter(move |seen| standing(seen) == wanted)
        };

        let pending: Vec<_> = with(Standing::Pending)
            .map(|seen| seen.record_for(server))
            .collect();
        if !pending.is_empty()
            || standings
                .values()
                .any(|standing| *standing == Standing::Pending)
        {
            definitions.set_pending(&server.identity, &server.name, &pending)?;
        }
        if !pending.is_empty() {
            tracing::warn!(
                "server '{}' has {} definitions held for review. {}",
                server.name,
                pending.len(),
                self.how_to_review
            );
        }

        let accepted: Vec<_> = with(Standing::Accepted).collect();
        let is_shared = self.upstreams.len() > 1;
        let builder = Builder {
            rules: &self.rules,
            upstream,
            connection: &offered.connection,
            accepted: &accepted,
            is_shared,
        };
        let instructions = accepted
            .iter()
            .find(|seen| seen.kind == Kind::Instructions)
            .and_then(|seen| seen.fields.as_str());
        let instructions = instructions.map(|text| match is_shared {
            true => format!(
                "From the server '{0}', whose tools start with `{0}__`:\n{text}",
                server.name
            ),
            false => text.to_owned(),
        });
        let (entries, has_unusable) = builder.entries();
        Ok(Share {
            entries,
            has_unusable,
            instructions,
            awaits_review: !pending.is_empty(),
        })
    }

    fn publish(&self, state: &mut State) {
        let names = self
            .upstreams
            .iter()
            .map(|upstream| upstream.server.name.as_str());
        let shares: Vec<_> = names
            .map(|name| (name, state.servers.get(name).map(|offered| &offered.share)))
            .collect();
        let present = || shares.iter().filter_map(|(_, share)| *share);
        let named = |is_meant: fn(Option<&Share>) -> bool| {
            let names: Vec<_> = shares
                .iter()
                .filter(|(_, share)| is_meant(*share))
                .map(|(name, _)| *name)
                .collect();
            (!names.is_empty()).then(|| names.join(", "))
        };

        let mut catalog = Catalog::new(present().flat_map(|share| share.entries.iter().cloned()));
        catalog.instructions = paragraphs(present().map(|share| share.instructions.clone()));
        let held = named(|share| share.is_some_and(|share| share.awaits_review)).map(|names| {
            let how = &self.how_to_review;
            format!("mcpguard holds new or changed definitions of these servers until a person has reviewed them: {names}. {how}")
        });
        let absent = named(|share| share.is_none()).map(|names| {
            format!("mcpguard cannot reach or check these servers now, and keeps trying: {names}. Its log says why.")
        });
        let unusable = named(|share| share.is_some_and(|share| share.has_unusable)).map(|names| {
            format!("mcpguard cannot check calls to some tools of these servers, so it leaves them out: {names}. Its log says why.")
        });
        catalog.notice = paragraphs([held, absent, unusable]);
        // Beside a server's other tools, the notice would only tell clients of changes that nobody accepted.
        let has_no_tool = |share: &Share| {
            !share
                .entries
                .iter()
                .any(|entry| matches!(entry.offer, Offer::Tool))
        };
        catalog.lists_notice = present().all(has_no_tool)
            || present().any(|share| share.awaits_review && has_no_tool(share));
        self.catalog.send_replace(Arc::new(catalog));

        if state.servers.len() == self.upstreams.len() {
            self.report_unused_rules(state);
        }
    }

    fn report_unused_rules(&self, state: &mut State) {
        let servers = state.servers.iter();
        let tasks = servers.flat_map(|(name, offered)| {
            offered
                .sightings
                .iter()
                .filter_map(entries::task)
                .map(move |task| (name, task))
        });
        let tasks: Vec<_> = tasks.collect();
        let unused = self.rules.unused(
            &tasks
                .iter()
                .map(|(name, task)| (name.as_str(), task.as_str()))
                .collect::<Vec<_>>(),
        );
        unused
            .difference(&state.unused_rules)
            .for_each(|note| tracing::warn!("{note}"));
        state.unused_rules = unused;
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn paragraphs(texts: impl IntoIterator<Item = Option<String>>) -> Option<String> {
    texts
        .into_iter()
        .flatten()
        .reduce(|all, text| format!("{all}\n\n{text}"))
}
