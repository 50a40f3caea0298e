//! The embedded service's settings.

use std::path::PathBuf;
use std::time::Duration;

/// How the service reaches devices.
#[derive(Clone, Debug)]
pub struct Options {
    /// The worker's name, which keys its results.
    pub worker_name: String,
    /// Which host keys are trusted.
    pub host_keys: HostKeyOptions,
    /// The SSH agent's socket. By default it is `SSH_AUTH_SOCK`.
    pub agent_socket: Option<PathBuf>,
    /// The bounds on sessions.
    pub limits: Limits,
}

impl Default for Options {
    fn default() -> Self {
        let agent_socket = std::env::var_os("SSH_AUTH_SOCK").filter(|path| !path.is_empty());
        Self {
            worker_name: "nornir-worker-1".to_owned(),
            host_keys: HostKeyOptions::default(),
            agent_socket: agent_socket.map(PathBuf::from),
            limits: Limits::default(),
        }
    }
}

/// Where host keys are on record. A changed or revoked key is always refused.
#[derive(Clone, Debug)]
pub struct HostKeyOptions {
    /// Files that are only read. By default they are the user's and the system's.
    pub known_hosts: Vec<PathBuf>,
    /// One more such file, which new keys are added to.
    pub state_file: Option<PathBuf>,
    /// Trusts and records the key of a host that has none on record. It needs `state_file`.
    pub accept_new: bool,
}

impl Default for HostKeyOptions {
    fn default() -> Self {
        let user = std::env::home_dir().map(|home| home.join(".ssh").join("known_hosts"));
        let system = PathBuf::from("/etc/ssh/ssh_known_hosts");
        Self {
            known_hosts: user.into_iter().chain([system]).collect(),
            state_file: None,
            accept_new: false,
        }
    }
}

/// The bounds on sessions. A count of zero means one.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Sessions to one host. Many devices have only five lines, and people need some.
    pub sessions_per_host: usize,
    /// Sessions in all, busy or idle. It is lowered to half of the limit on open files.
    pub sessions: usize,
    /// Logins under way at once, which spares the CPU and the AAA servers.
    pub handshakes: usize,
    /// How long an unused session is kept.
    pub idle: Duration,
    /// How long each stage may take: reaching the host, logging in, getting a prompt.
    pub connect: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            sessions_per_host: 2,
            sessions: 1024,
            handshakes: 64,
            idle: Duration::from_secs(300),
            connect: Duration::from_secs(15),
        }
    }
}
