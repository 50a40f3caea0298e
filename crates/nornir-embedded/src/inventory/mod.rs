//! Nornir inventories: the devices, and how to log in to each.

mod connection;
mod files;
mod layers;
mod plugins;
mod table;
#[cfg(test)]
mod tests;

use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use norfab_inventory::Environment;
pub use norfab_inventory::Error as InventoryError;
use nornir_cli_defaults::hosts::Host;

use connection::Resolver;
use files::Files;
use layers::{Groups, Layer};

/// The devices of an inventory, with all inheritance resolved.
#[derive(Clone, Debug)]
pub struct Inventory {
    devices: Vec<Device>,
}

/// One host of the inventory. `Filters::select` takes devices as they are.
#[derive(Clone, Debug)]
pub struct Device {
    /// What filters see.
    pub host: Host,
    /// The user name that `get_nornir_hosts` shows. The one to log in with is in `connection`.
    pub username: Option<String>,
    /// How to reach the device, or why this one device cannot be reached.
    pub connection: Result<Connection, Unreachable>,
}

/// How to reach a device's command line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Connection {
    /// The login at the device.
    pub login: Login,
    /// The login at a host through which to reach it.
    pub jump_host: Option<Login>,
    /// The password for `enable`.
    pub enable_secret: Option<Secret>,
    /// The name for `Platform::from_name`. Connection options can make it differ from the host's.
    pub platform: Option<String>,
}

/// One SSH login.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Login {
    /// An IP address or a DNS name.
    pub address: String,
    /// 22, unless the inventory says otherwise.
    pub port: u16,
    /// The account.
    pub username: Option<String>,
    /// Its password.
    pub password: Option<Secret>,
    /// A private key, with `~` and the inventory's folder already applied.
    pub key_file: Option<PathBuf>,
    /// The key's passphrase.
    pub passphrase: Option<Secret>,
    /// Whether to try the SSH agent's keys.
    pub use_agent: bool,
    /// Whether algorithms that are no longer safe may be used.
    pub danger_legacy_algorithms: bool,
    /// How long connecting may take, if the inventory says.
    pub connect_timeout: Option<Duration>,
}

/// Why a device cannot be reached with what the inventory says of it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say what each case is")]
pub enum Unreachable {
    #[error("the host has no `hostname`; set one in the inventory")]
    NoHostname,
    #[error("the host's `jumphost` has no `hostname`; set one in the inventory")]
    NoJumpHostname,
    #[error("the host is set up for {0:?}, and only SSH is supported")]
    NotSsh(String),
    #[error("the environment variable that the host's `mcpguard_env.{0}` names is not set")]
    UnsetVariable(&'static str),
}

/// A password or passphrase. It has no `Display`, and its `Debug` output hides it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Secret(String);

impl Secret {
    /// The text, to be sent to a device and nowhere else.
    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl From<&str> for Secret {
    fn from(text: &str) -> Self {
        Self(text.to_owned())
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Secret(..)")
    }
}

impl Device {
    /// The host, with the platform of the command line that a session to it will meet.
    pub(crate) fn as_connected(&self) -> Host {
        /// These netmiko types say how to connect, and nothing of what answers.
        const NO_PLATFORM: [&str; 4] = [
            "autodetect",
            "generic",
            "generic_termserver",
            "terminal_server",
        ];
        let named = self.connection.iter().flat_map(|to| &to.platform);
        let mut named = named.filter(|name| !NO_PLATFORM.contains(&name.as_str()));
        Host {
            platform: named.next().or(self.host.platform.as_ref()).cloned(),
            ..self.host.clone()
        }
    }
}

impl AsRef<Host> for Device {
    fn as_ref(&self) -> &Host {
        &self.host
    }
}

impl Inventory {
    /// Reads Nornir's `hosts.yaml`, with the groups and defaults files beside it, or the one file
    /// of a NorFab Nornir worker.
    pub fn load(hosts_path: impl AsRef<Path>) -> Result<Self, InventoryError> {
        let path = hosts_path.as_ref();
        let environment = Environment::beside(path)?;
        let files = Files::read(path, &environment)?;
        let defaults = Layer::read(&files.defaults.table()?)?;
        let groups = Groups::read(&files.groups.table()?)?;
        let resolver = Resolver {
            environment: &environment,
            folder: path.parent().unwrap_or(path),
            login_variables_win: !files.from_norfab,
        };

        let mut devices = Vec::new();
        let hosts = files.hosts.table()?;
        for name in hosts.keys() {
            let table = hosts.table(name)?;
            let own = Layer::read(&table)?;
            let stack = groups
                .stack(&own, &defaults)
                .map_err(|unknown| unknown.at(&table))?;
            devices.push(resolver.device(name, &stack));
        }
        if devices
            .iter()
            .all(|device| matches!(device.connection, Err(Unreachable::NoHostname)))
        {
            let problem = "no host here has a `hostname`; give Nornir's hosts.yaml, or the file \
                           of a NorFab Nornir worker";
            return Err(InventoryError::in_file(path, problem));
        }
        Ok(Self { devices })
    }

    /// The devices, in the order of the file.
    pub fn devices(&self) -> &[Device] {
        &self.devices
    }
}
