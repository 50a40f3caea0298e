//! Shares one connection among many conversations, each known by its id.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use omq_tokio::Message;
use serde_json::{Value, json};
use task_metadata::Worker;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::time::{Instant, sleep, timeout, timeout_at};

use super::roster::Roster;
use crate::connection::{self, Closed, Connection, Sender};
use crate::wire::{self, Reply};
use crate::{Broker, LinkError, lock};

/// The roster names whom an unacknowledged job may have reached, so it must not grow stale.
const ROSTER_REFRESH: Duration = Duration::from_secs(60);

/// A reply, or the news that the connection has ended.
pub(super) type Incoming = Result<Reply, Closed>;

pub(super) struct Switchboard {
    pub(super) broker: Broker,
    state: Mutex<State>,
    roster: Mutex<Roster>,
}

struct State {
    /// `None` between connections.
    sender: Option<Sender>,
    /// When the current connection last brought a message.
    heard: Option<Instant>,
    lines: HashMap<String, UnboundedSender<Incoming>>,
}

/// Receives the replies that carry one id, until it is dropped.
pub(super) struct Line<'a> {
    switchboard: &'a Switchboard,
    id: &'a str,
    incoming: UnboundedReceiver<Incoming>,
}

/// Why a conversation did not begin.
pub(super) enum NotOpened {
    IdInUse,
    Disconnected,
    QueueFull,
}

impl Switchboard {
    pub(super) fn new(broker: Broker, sender: Sender) -> Self {
        let state = State {
            sender: Some(sender),
            heard: None,
            lines: HashMap::new(),
        };
        Self {
            broker,
            state: Mutex::new(state),
            roster: Mutex::default(),
        }
    }

    /// Passes each reply to its line, and replaces the connection whenever it ends.
    pub(super) async fn route(self: Arc<Self>, mut connection: Connection, identity: String) {
        loop {
            let why = loop {
                match timeout(self.broker.limits.holdtime, connection.receive()).await {
                    Ok(Ok(message)) => self.deliver(&message),
                    Ok(Err(why)) => break why,
                    Err(_) => break Closed::Silent,
                }
            };
            self.hang_up(why);
            connection.replace(&self.broker, &identity, why).await;
            lock(&self.state).sender = Some(connection.sender());
        }
    }

    fn deliver(&self, message: &Message) {
        let Some(reply) = Reply::parse(message) else {
            return;
        };
        let mut state = lock(&self.state);
        state.heard = Some(Instant::now());
        if let Some(line) = state.lines.get(&reply.id) {
            let _ = line.send(Ok(reply));
        }
    }

    fn hang_up(&self, why: Closed) {
        let mut state = lock(&self.state);
        (state.sender, state.heard) = (None, None);
        for line in state.lines.values() {
            let _ = line.send(Err(why));
        }
    }

    /// The broker sends clients no keepalives, so only its answers show that it is awake.
    pub(super) async fn keep_in_touch(self: Arc<Self>) {
        let limits = self.broker.limits;
        loop {
            sleep(limits.keepalive).await;
            // Failures are left to `route`, which acts on a silence that lasts.
            if self.roster().is_older_than(ROSTER_REFRESH) {
                let _ = self.workers().await;
            } else if !self.was_heard_within(limits.keepalive / 8) {
                let _ = self.ping().await;
            }
        }
    }

    /// Succeeds if the broker was heard from just now, or answers when asked.
    pub(super) async fn confirm_awake(&self) -> Result<(), LinkError> {
        if self.was_heard_within(self.broker.limits.fresh) {
            return Ok(());
        }
        self.ping().await
    }

    fn was_heard_within(&self, period: Duration) -> bool {
        let heard = lock(&self.state).heard;
        heard.is_some_and(|heard| heard.elapsed() <= period)
    }

    /// The broker logs every real question, but tells us "unsupported task" without a trace.
    pub(super) async fn ping(&self) -> Result<(), LinkError> {
        let question = json!({"task": "ping"});
        self.ask(wire::INVENTORY_SERVICE, &question).await.map(drop)
    }

    /// Sends a conversation's first message. Under one lock, so that the line hears of the end of
    /// the connection that took the message, and of no earlier one.
    pub(super) fn open<'a>(&'a self, id: &'a str, first: Message) -> Result<Line<'a>, NotOpened> {
        let state = &mut *lock(&self.state);
        let Entry::Vacant(entry) = state.lines.entry(id.to_owned()) else {
            return Err(NotOpened::IdInUse);
        };
        let sender = state.sender.as_ref().ok_or(NotOpened::Disconnected)?;
        if !sender.send(first) {
            return Err(NotOpened::QueueFull);
        }
        let (line, incoming) = unbounded_channel();
        entry.insert(line);
        Ok(Line {
            switchboard: self,
            id,
            incoming,
        })
    }

    /// Sends a message that is harmless to lose or repeat, and says whether it was taken.
    pub(super) fn send(&self, message: Message) -> bool {
        let state = lock(&self.state);
        (state.sender.as_ref()).is_some_and(|sender| sender.send(message))
    }

    /// Puts a question to one of the broker's own services.
    pub(super) async fn ask(&self, service: &str, question: &Value) -> Result<Value, LinkError> {
        let id = super::unique_id();
        let request = wire::request(wire::MMI, service, "all", &id, question.to_string().into());
        let mut line = self.open(&id, request).map_err(|_| self.disconnected())?;
        match line.next(Instant::now() + self.broker.limits.answer).await {
            Some(Ok(reply)) => serde_json::from_slice(&reply.body).map_err(|_| self.silent()),
            Some(Err(_)) => Err(self.disconnected()),
            None => Err(self.silent()),
        }
    }

    /// Asks the broker which workers are alive.
    pub(super) async fn workers(&self) -> Result<Vec<Worker>, LinkError> {
        let asked = Instant::now();
        let question = json!({"task": "show_workers", "kwargs": {}});
        let answer = self.ask(wire::MANAGEMENT_SERVICE, &question).await?;
        let rows = answer.as_array().ok_or_else(|| self.silent())?;
        let mut roster = self.roster();
        roster.update(rows, asked, Instant::now());
        Ok(roster.workers().cloned().collect())
    }

    pub(super) fn roster(&self) -> MutexGuard<'_, Roster> {
        lock(&self.roster)
    }

    pub(super) fn disconnected(&self) -> LinkError {
        connection::absent(&self.broker, &"the connection was lost")
    }

    fn silent(&self) -> LinkError {
        connection::silent(&self.broker)
    }
}

impl Line<'_> {
    /// What comes next, or `None` at the deadline.
    pub(super) async fn next(&mut self, deadline: Instant) -> Option<Incoming> {
        timeout_at(deadline, self.incoming.recv()).await.ok()?
    }
}

impl Drop for Line<'_> {
    fn drop(&mut self) {
        lock(&self.switchboard.state).lines.remove(self.id);
    }
}
