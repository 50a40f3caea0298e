//! How long the link waits, and how much it takes. The crate's documentation lists these.

use std::time::Duration;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    pub(crate) message_bytes: usize,
    /// For each step of connecting, and for each question to the broker.
    pub(crate) answer: Duration,
    /// Between a worker's keepalives, and between a client's checks on the broker.
    pub(crate) keepalive: Duration,
    /// A job goes only to a broker that was heard from this recently.
    pub(crate) fresh: Duration,
    /// The silence after which a connection is given up, as the broker gives up a worker.
    pub(crate) holdtime: Duration,
    /// The longest pause between two attempts to reconnect, or two requests for a result.
    pub(crate) retry: Duration,
    /// For a worker to accept a job.
    pub(crate) acceptance: Duration,
    /// For a lost worker to come back. NorFab's workers take 15 s to notice a restarted broker.
    pub(crate) grace: Duration,
    /// How far past its timeout a job is followed.
    pub(crate) overtime: Duration,
}

impl Limits {
    pub(crate) const DEFAULT: Self = Self {
        message_bytes: 256 << 20,
        answer: Duration::from_secs(3),
        keepalive: Duration::from_millis(2500),
        fresh: Duration::from_secs(3),
        holdtime: Duration::from_secs(15),
        retry: Duration::from_secs(2),
        acceptance: Duration::from_secs(30),
        grace: Duration::from_secs(60),
        overtime: Duration::from_secs(3600),
    };
}
