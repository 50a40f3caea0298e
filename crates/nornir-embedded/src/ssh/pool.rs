//! Keeps sessions between jobs, within bounds.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use nornir_cli_defaults::reader::Cleared;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{Instant, sleep_until};

use super::connector::Connector;
use super::session::Session;
use super::{SshError, lock};
use crate::driver::Dialect;
use crate::inventory::Connection;
use crate::{Limits, Options};

pub(crate) struct Pool {
    connector: Connector,
    limits: Limits,
    /// A permit for each session that is in use or being opened.
    busy: Arc<Semaphore>,
    busy_by_host: Mutex<HashMap<String, Arc<Semaphore>>>,
    idle: Arc<Mutex<Idle>>,
}

#[derive(Default)]
struct Idle {
    /// The oldest is first.
    sessions: VecDeque<Parked>,
    reaper_running: bool,
}

struct Parked {
    host: String,
    expires: Instant,
    session: Box<Session>,
}

/// The session that a job needs.
pub(crate) struct Destination<'a> {
    pub(crate) host: &'a str,
    pub(crate) connection: &'a Connection,
    pub(crate) dialect: &'static Dialect,
    /// Whether it has been through `enable`.
    pub(crate) privileged: bool,
}

/// The use of one host's session. It returns to the pool only if it is at its prompt.
pub(crate) struct Lease<'a> {
    pool: &'a Pool,
    host: &'a str,
    session: Option<Box<Session>>,
    _permits: [OwnedSemaphorePermit; 2],
}

impl Pool {
    pub(crate) fn new(options: &Options) -> Self {
        let bounded = |count: usize| count.clamp(1, Semaphore::MAX_PERMITS);
        let limits = Limits {
            sessions: bounded(options.limits.sessions.min(open_file_limit() / 2)),
            sessions_per_host: bounded(options.limits.sessions_per_host),
            handshakes: bounded(options.limits.handshakes),
            // Longer than this could overflow an `Instant`.
            idle: options
                .limits
                .idle
                .min(Duration::from_secs(u32::MAX.into())),
            ..options.limits
        };
        Self {
            connector: Connector::new(options, limits.handshakes),
            busy: Arc::new(Semaphore::new(limits.sessions)),
            busy_by_host: Mutex::default(),
            idle: Arc::default(),
            limits,
        }
    }

    /// Waits for the host's turn, and gives a session that is ready: an old one or a new one.
    pub(crate) async fn lease<'a>(
        &'a self,
        destination: &Destination<'a>,
    ) -> Result<Lease<'a>, SshError> {
        let host = destination.host;
        let of_host = lock(&self.busy_by_host)
            .entry(host.to_owned())
            .or_insert_with(|| Arc::new(Semaphore::new(self.limits.sessions_per_host)))
            .clone();
        // The host's comes first, so that a queue for one host holds up no other.
        let permits = [permit(of_host).await?, permit(self.busy.clone()).await?];
        let session = match self.take_idle(host, destination.privileged) {
            Some(session) => session,
            // Boxed, since a job holds one of these futures for each host, and most need no login.
            None => Box::pin(self.open(destination)).await?,
        };
        Ok(Lease {
            pool: self,
            host,
            session: Some(session),
            _permits: permits,
        })
    }

    fn take_idle(&self, host: &str, privileged: bool) -> Option<Box<Session>> {
        loop {
            let mut session = {
                let sessions = &mut lock(&self.idle).sessions;
                let newest = sessions.iter().rposition(|parked| parked.host == host)?;
                sessions.remove(newest)?.session
            };
            if session.privileged == privileged && session.is_ready() {
                return Some(session);
            }
            tracing::debug!(?host, "dropping an idle session that is unfit for the job");
        }
    }

    async fn open(&self, destination: &Destination<'_>) -> Result<Box<Session>, SshError> {
        self.make_room();
        let Destination {
            connection,
            dialect,
            ..
        } = destination;
        let patience = self.connector.patience(&connection.login);
        let link = self
            .connector
            .connect(connection, dialect.username_suffix)
            .await?;
        Ok(Box::new(Session::open(link, destination, patience).await?))
    }

    /// Closes the oldest idle sessions until the idle and the busy are within the limit.
    fn make_room(&self) {
        let sessions = &mut lock(&self.idle).sessions;
        let excess = sessions.len().saturating_sub(self.busy.available_permits());
        sessions.drain(..excess);
    }

    fn park(&self, host: &str, session: Box<Session>) {
        let mut idle = lock(&self.idle);
        idle.sessions.push_back(Parked {
            host: host.to_owned(),
            expires: Instant::now() + self.limits.idle,
            session,
        });
        if !std::mem::replace(&mut idle.reaper_running, true) {
            tokio::spawn(reap(Arc::downgrade(&self.idle)));
        }
    }
}

impl Lease<'_> {
    /// Sends a command once. After an error the session is gone, and nothing more is sent.
    pub(crate) async fn run(&mut self, command: &Cleared) -> Result<String, SshError> {
        let mut session = self.session.take().ok_or(SshError::Closed)?;
        let output = session.run(command).await?;
        // Only now is it put back: a failure, a timeout or a cancellation drops it above.
        self.session = Some(session);
        Ok(output)
    }

    /// Gives the session back for another job.
    pub(crate) fn release(self) {
        if let Some(session) = self.session {
            self.pool.park(self.host, session);
        }
    }
}

async fn permit(semaphore: Arc<Semaphore>) -> Result<OwnedSemaphorePermit, SshError> {
    semaphore
        .acquire_owned()
        .await
        .map_err(|_| SshError::Closed)
}

/// Closes idle sessions as they expire, until there are none or the pool is gone.
async fn reap(idle: Weak<Mutex<Idle>>) {
    while let Some(next) = idle.upgrade().and_then(|idle| lock(&idle).close_expired()) {
        sleep_until(next).await;
    }
}

impl Idle {
    /// Returns when the next one expires.
    fn close_expired(&mut self) -> Option<Instant> {
        let now = Instant::now();
        while self
            .sessions
            .pop_front_if(|parked| parked.expires <= now)
            .is_some()
        {}
        self.reaper_running = !self.sessions.is_empty();
        self.sessions.front().map(|parked| parked.expires)
    }
}

#[cfg(unix)]
fn open_file_limit() -> usize {
    let limit = rustix::process::getrlimit(rustix::process::Resource::Nofile).current;
    limit
        .and_then(|limit| limit.try_into().ok())
        .unwrap_or(usize::MAX)
}

#[cfg(not(unix))]
fn open_file_limit() -> usize {
    usize::MAX
}
