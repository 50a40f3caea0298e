//! Makes SSH connections, directly or through a jump host.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use russh::client::{Handle, Handler, connect_stream};
use russh::keys::PublicKeyOrCertificate;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio::sync::Semaphore;
use tokio::time::{Instant, timeout};

use super::host_keys::{HostKeys, known_name};
use super::tether::{Tether, tether};
use super::{SshError, algorithms, auth, lock};
use crate::Options;
use crate::inventory::{Connection, Login};

/// A connection whose host key was checked, and that is logged in. Dropping it closes it.
pub(super) struct Link {
    pub(super) handle: Handle<KeyChecker>,
    _tether: Tether,
    /// A jump host's connection lives as long as one that goes through it.
    _jump: Option<Arc<Link>>,
}

pub(super) struct Connector {
    host_keys: Arc<HostKeys>,
    agent_socket: Option<PathBuf>,
    handshakes: Semaphore,
    default_patience: Duration,
    jumps: Mutex<HashMap<Login, Arc<tokio::sync::Mutex<SharedJump>>>>,
}

#[derive(Default)]
struct SharedJump {
    link: Weak<Link>,
    /// When the last attempt failed, and why.
    failure: Option<(Instant, SshError)>,
}

impl Connector {
    pub(super) fn new(options: &Options, handshakes: usize) -> Self {
        Self {
            host_keys: Arc::new(HostKeys::new(options.host_keys.clone())),
            agent_socket: options.agent_socket.clone(),
            handshakes: Semaphore::new(handshakes),
            default_patience: options.limits.connect,
            jumps: Mutex::default(),
        }
    }

    /// How long each stage of connecting may take.
    pub(super) fn patience(&self, login: &Login) -> Duration {
        login.connect_timeout.unwrap_or(self.default_patience)
    }

    pub(super) async fn connect(
        &self,
        to: &Connection,
        username_suffix: &str,
    ) -> Result<Link, SshError> {
        let login = &to.login;
        let user = [username(login)?, username_suffix].concat();
        let Some(jump) = &to.jump_host else {
            return self
                .log_in(self.dial(login).await?, login, &user, None)
                .await;
        };
        let jump = self.jump_link(jump).await;
        let jump = jump.map_err(|error| SshError::Jump(Box::new(error)))?;
        let tunnel = async {
            let (address, port) = (&*login.address, login.port.into());
            let tunnel = jump
                .handle
                .channel_open_direct_tcpip(address, port, "127.0.0.1", 0)
                .await;
            tunnel
                .map_err(|error| format!("the jump host did not forward: {:?}", error.to_string()))
        };
        let tunnel = self.reach(login, tunnel).await?;
        self.log_in(tunnel.into_stream(), login, &user, Some(jump))
            .await
    }

    /// The one connection to a jump host.
    async fn jump_link(&self, jump: &Login) -> Result<Arc<Link>, SshError> {
        let asked = Instant::now();
        let shared = lock(&self.jumps).entry(jump.clone()).or_default().clone();
        let mut shared = shared.lock().await;
        if let Some(link) = shared
            .link
            .upgrade()
            .filter(|link| !link.handle.is_closed())
        {
            return Ok(link);
        }
        // Hosts that waited on one attempt share its failure, or a wrong password would be tried
        // once for each of them.
        if let Some((_, error)) = shared.failure.as_ref().filter(|(at, _)| *at >= asked) {
            return Err(error.clone());
        }
        let attempt = async {
            self.log_in(self.dial(jump).await?, jump, username(jump)?, None)
                .await
        };
        let attempt = attempt.await.map(Arc::new);
        match &attempt {
            Ok(link) => shared.link = Arc::downgrade(link),
            Err(error) => shared.failure = Some((Instant::now(), error.clone())),
        }
        attempt
    }

    async fn dial(&self, to: &Login) -> Result<TcpStream, SshError> {
        self.reach(to, async {
            let stream = TcpStream::connect((&*to.address, to.port)).await?;
            stream.set_nodelay(true).map(|()| stream)
        })
        .await
    }

    async fn reach<S>(
        &self,
        to: &Login,
        attempt: impl Future<Output = Result<S, impl ToString>>,
    ) -> Result<S, SshError> {
        let patience = self.patience(to);
        let cause = match timeout(patience, attempt).await {
            Ok(Ok(stream)) => return Ok(stream),
            Ok(Err(error)) => error.to_string(),
            Err(_) => format!("no answer within {patience:?}"),
        };
        let address = format!("{}:{}", to.address, to.port);
        Err(SshError::Unreachable { address, cause })
    }

    async fn log_in(
        &self,
        stream: impl AsyncRead + AsyncWrite + Send + 'static,
        to: &Login,
        user: &str,
        jump: Option<Arc<Link>>,
    ) -> Result<Link, SshError> {
        // The turn is taken only now, so that hosts which cannot be reached hold up no others.
        let _turn = self.handshakes.acquire().await;
        let checker = KeyChecker {
            host_keys: self.host_keys.clone(),
            name: known_name(&to.address, to.port),
        };
        let known_types = self.host_keys.known_types(&checker.name)?;
        let config = algorithms::config(to.danger_legacy_algorithms, &known_types)?;
        let (tether, stream) = tether(stream);
        let login = async {
            let mut handle = connect_stream(Arc::new(config), stream, checker).await?;
            auth::log_in(&mut handle, user, to, self.agent_socket.as_deref()).await?;
            Ok(Link {
                handle,
                _tether: tether,
                _jump: jump,
            })
        };
        let patience = self.patience(to);
        timeout(patience, login)
            .await
            .unwrap_or(Err(SshError::SlowLogin(patience)))
    }
}

fn username(login: &Login) -> Result<&str, SshError> {
    login.username.as_deref().ok_or(SshError::NoUsername)
}

/// Checks the host's key, which russh does before any credential is sent.
pub(super) struct KeyChecker {
    host_keys: Arc<HostKeys>,
    name: String,
}

impl Handler for KeyChecker {
    type Error = SshError;

    async fn check_server_key(&mut self, key: &PublicKeyOrCertificate) -> Result<bool, SshError> {
        self.host_keys.check(&self.name, &key.public_key())?;
        Ok(true)
    }
}
