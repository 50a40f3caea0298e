//! What each of Nornir's connection plugins calls each setting.

use std::time::Duration;

use super::InventoryError;
use super::table::Table;

/// Connection settings from one place in the inventory.
#[derive(Clone, Copy, Default)]
pub(super) struct Settings<'a> {
    pub(super) hostname: Option<&'a str>,
    pub(super) port: Option<u16>,
    pub(super) username: Option<&'a str>,
    pub(super) password: Option<&'a str>,
    pub(super) platform: Option<&'a str>,
    pub(super) secret: Option<&'a str>,
    pub(super) key_file: Option<&'a str>,
    pub(super) passphrase: Option<&'a str>,
    pub(super) allow_agent: Option<bool>,
    pub(super) connect_timeout: Option<Duration>,
    pub(super) transport: Option<&'a str>,
}

impl<'a> Settings<'a> {
    /// The five attributes that a host, a group, the defaults and connection options all have.
    pub(super) fn attributes(table: &Table<'a>) -> Result<Self, InventoryError> {
        Ok(Self {
            hostname: table.text("hostname")?,
            port: table.port("port")?,
            username: table.text("username")?,
            password: table.text("password")?,
            platform: table.text("platform")?,
            ..Self::default()
        })
    }

    /// These settings, with the gaps filled from `other`.
    pub(super) fn or(self, other: Self) -> Self {
        Self {
            hostname: self.hostname.or(other.hostname),
            port: self.port.or(other.port),
            username: self.username.or(other.username),
            password: self.password.or(other.password),
            platform: self.platform.or(other.platform),
            secret: self.secret.or(other.secret),
            key_file: self.key_file.or(other.key_file),
            passphrase: self.passphrase.or(other.passphrase),
            allow_agent: self.allow_agent.or(other.allow_agent),
            connect_timeout: self.connect_timeout.or(other.connect_timeout),
            transport: self.transport.or(other.transport),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Plugin {
    Netmiko,
    Scrapli,
    Paramiko,
    Napalm,
}

impl Plugin {
    /// A host uses the first of these for which it has options.
    pub(super) const ALL: [Self; 4] = [Self::Netmiko, Self::Scrapli, Self::Paramiko, Self::Napalm];

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Netmiko => "netmiko",
            Self::Scrapli => "scrapli",
            Self::Paramiko => "paramiko",
            Self::Napalm => "napalm",
        }
    }

    /// Reads `extras`, which are the keyword arguments of the plugin's library.
    pub(super) fn extras<'a>(self, extras: &Table<'a>) -> Result<Settings<'a>, InventoryError> {
        Ok(match self {
            Self::Netmiko => Settings {
                hostname: extras.text("ip")?.or(extras.text("host")?),
                platform: extras.text("device_type")?,
                secret: extras.text("secret")?,
                key_file: extras.text("key_file")?,
                passphrase: extras.text("passphrase")?,
                allow_agent: extras.flag("allow_agent")?,
                connect_timeout: extras.seconds("conn_timeout")?,
                ..Settings::attributes(extras)?
            },
            Self::Scrapli => Settings {
                hostname: extras.text("host")?,
                username: extras.text("auth_username")?,
                password: extras.text("auth_password")?,
                secret: extras.text("auth_secondary")?,
                key_file: extras.text("auth_private_key")?,
                passphrase: extras.text("auth_private_key_passphrase")?,
                connect_timeout: extras.seconds("timeout_socket")?,
                transport: extras.text("transport")?,
                ..Settings::attributes(extras)?
            },
            Self::Paramiko => Settings {
                // paramiko takes a list of keys too. The first is used.
                key_file: match extras.names("key_filename") {
                    Ok(files) => files.and_then(|files| files.first().copied()),
                    Err(_) => extras.text("key_filename")?,
                },
                passphrase: extras.text("passphrase")?,
                allow_agent: extras.flag("allow_agent")?,
                connect_timeout: extras.seconds("timeout")?,
                ..Settings::attributes(extras)?
            },
            // NAPALM hands its `optional_args` on to netmiko.
            Self::Napalm => {
                let optional = extras.table("optional_args")?;
                Self::Netmiko.extras(&optional)?.or(Settings {
                    secret: optional.text("enable_password")?,
                    transport: optional.text("transport")?,
                    ..Settings::attributes(extras)?
                })
            }
        })
    }
}
