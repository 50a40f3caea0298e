//! What can go wrong with one host. Text from the device is always quoted.

use std::path::PathBuf;
use std::time::Duration;

use super::algorithms::any_is_legacy;
use super::host_keys::HostKeyError;
use crate::driver::Doubt;

#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum SshError {
    #[error("cannot connect to {address:?}: {cause}")]
    Unreachable { address: String, cause: String },
    #[error("the SSH login did not finish within {0:?}; check that the port is an SSH server's")]
    SlowLogin(Duration),
    #[error("at the jump host: {0}")]
    Jump(Box<SshError>),
    #[error(transparent)]
    HostKey(#[from] HostKeyError),
    #[error(
        "the device offers only legacy algorithms ({0:?}); to allow them for this host, set \
         `danger_legacy_algorithms: true` in its `data`"
    )]
    LegacyOnly(String),
    #[error("no algorithm that the device offers is supported ({0:?})")]
    NoAlgorithm(String),
    #[error("the host has no `username`; set one in the inventory")]
    NoUsername,
    #[error("cannot use the key file {path:?}: {cause}; check it, and its `passphrase`")]
    KeyFile { path: PathBuf, cause: String },
    #[error(
        "the login as {user:?} was refused (tried: {tried}; the device accepts: {accepted}); \
         check the host's `username`, `password` and key file, or the SSH agent"
    )]
    LoginRefused {
        user: String,
        tried: String,
        accepted: String,
    },
    #[error("the login asked {0:?}, and only a password can be given; use a key for this account")]
    LoginQuestion(String),
    #[error("the device refused to open a command line for this account")]
    NoShell,
    #[error(
        "no prompt came within {waited:?} (the last line was {tail:?}); check the host's `platform`"
    )]
    NoPrompt { waited: Duration, tail: String },
    #[error(
        "the login led to a router's command line ({0:?}), not to a Unix shell; correct the \
         host's `platform`, which for vtysh is frr"
    )]
    NotUnix(String),
    #[error("the device refused `enable`; check the host's `secret`")]
    EnableRefused,
    #[error("the device closed the connection")]
    Closed,
    #[error(transparent)]
    Doubt(#[from] Doubt),
    #[error("SSH failed: {0:?}")]
    Protocol(String),
}

/// Extensions are announced among the key exchanges.
fn is_extension(name: &str) -> bool {
    name.starts_with("ext-info-") || name.starts_with("kex-strict-")
}

impl From<russh::Error> for SshError {
    fn from(error: russh::Error) -> Self {
        use russh::Error::{Disconnect, HUP, NoCommonAlgo, RecvError, SendError};
        match error {
            NoCommonAlgo {
                ours, mut theirs, ..
            } => {
                theirs.retain(|name| !ours.contains(name) && !is_extension(name));
                if any_is_legacy(&theirs) {
                    Self::LegacyOnly(theirs.join(", "))
                } else {
                    Self::NoAlgorithm(theirs.join(", "))
                }
            }
            Disconnect | HUP | RecvError | SendError => Self::Closed,
            other => Self::Protocol(other.to_string()),
        }
    }
}
