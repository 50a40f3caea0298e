//! One running device, and what can be observed of it.

use std::net::Ipv4Addr;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{fs, io};

use tokio::net::TcpListener;
use tokio::sync::Notify;
use tokio::task::JoinHandle;

use crate::{PASSWORD, Personality, Quirks, USERNAME, server};

/// A device that listens on a free port of 127.0.0.1 until it is dropped.
#[derive(Debug)]
pub struct Device {
    state: Arc<State>,
    port: u16,
    host_keys: Vec<String>,
    listener: JoinHandle<()>,
}

/// What a device's connections share.
#[derive(Debug)]
pub(crate) struct State {
    pub(crate) name: String,
    pub(crate) personality: Personality,
    pub(crate) quirks: Quirks,
    pub(crate) accepted: AtomicUsize,
    pub(crate) open: AtomicUsize,
    pub(crate) hang_up: Notify,
    log: Mutex<Vec<String>>,
}

impl State {
    pub(crate) fn log(&self) -> MutexGuard<'_, Vec<String>> {
        self.log.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Device {
    /// Starts a device with a fresh host key.
    pub async fn start(name: &str, personality: Personality, quirks: Quirks) -> io::Result<Self> {
        let config = server::config(&quirks).map_err(io::Error::other)?;
        let host_keys = (config.keys.iter())
            .map(|key| key.public_key().to_openssh().map_err(io::Error::other))
            .collect::<io::Result<_>>()?;
        let socket = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let state = Arc::new(State {
            name: name.to_owned(),
            personality,
            quirks,
            accepted: AtomicUsize::new(0),
            open: AtomicUsize::new(0),
            hang_up: Notify::new(),
            log: Mutex::default(),
        });
        Ok(Self {
            port: socket.local_addr()?.port(),
            listener: tokio::spawn(server::serve(socket, Arc::new(config), state.clone())),
            state,
            host_keys,
        })
    }

    /// Its host name.
    pub fn name(&self) -> &str {
        &self.state.name
    }

    /// Its port on 127.0.0.1.
    pub fn port(&self) -> u16 {
        self.port
    }

    /// Its configuration as it would print it, secrets included.
    pub fn configuration(&self) -> String {
        (self.state.personality.configuration()).replace("{name}", self.name())
    }

    /// Every line that it has received, in order, but for empty ones and passwords.
    pub fn received(&self) -> Vec<String> {
        self.state.log().clone()
    }

    /// How many connections it has accepted.
    pub fn connections_accepted(&self) -> usize {
        self.state.accepted.load(Ordering::SeqCst)
    }

    /// How many of them are still open.
    pub fn connections_open(&self) -> usize {
        self.state.open.load(Ordering::SeqCst)
    }

    /// Drops every connection, and goes on listening.
    pub fn hang_up(&self) {
        self.state.hang_up.notify_waiters();
    }

    /// Its lines for a `known_hosts` file, one for each host key.
    pub fn known_hosts(&self) -> String {
        let line = |key| format!("[127.0.0.1]:{} {key}\n", self.port);
        self.host_keys.iter().map(line).collect()
    }

    /// Its entry for a Nornir `hosts.yaml`. More keys can be appended, indented by two spaces.
    pub fn inventory_entry(&self) -> String {
        let (name, port) = (self.name(), self.port);
        let platform = self.state.personality.platform();
        format!(
            "{name}:\n  hostname: 127.0.0.1\n  port: {port}\n  platform: {platform}\n  \
             username: {USERNAME}\n  password: {PASSWORD}\n"
        )
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        self.listener.abort();
    }
}

/// Writes `hosts.yaml` and `known_hosts` for these devices into `folder`.
pub fn write_inventory(devices: &[Device], folder: &Path) -> io::Result<()> {
    let joined = |part: fn(&Device) -> String| devices.iter().map(part).collect::<String>();
    fs::create_dir_all(folder)?;
    fs::write(folder.join("known_hosts"), joined(Device::known_hosts))?;
    fs::write(folder.join("hosts.yaml"), joined(Device::inventory_entry))
}
