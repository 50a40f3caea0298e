//! Checks host keys against OpenSSH `known_hosts` files.

use std::collections::HashMap;
use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

use hmac::{Hmac, KeyInit, Mac};
use regex::RegexSet;
use russh::keys::ssh_key::known_hosts::{HostPatterns, KnownHosts, Marker};
use russh::keys::{Algorithm, HashAlg, PublicKey};
use sha1::Sha1;

use super::lock;
use crate::HostKeyOptions;

#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum HostKeyError {
    #[error(
        "the host key of {name:?} ({key}) is not known; if it is the device's, add it to \
         known_hosts by logging in once with `ssh`, or start with --accept-new-host-keys"
    )]
    Unknown { name: String, key: String },
    #[error(
        "the host key of {name:?} has changed to {key}, so someone may be posing as the device; \
         if the change is expected, remove the old key with: ssh-keygen -f {file:?} -R {name:?}"
    )]
    Changed {
        name: String,
        key: String,
        file: PathBuf,
    },
    #[error("the host key of {name:?} ({key}) is revoked in {file:?}; give the device a new key")]
    Revoked {
        name: String,
        key: String,
        file: PathBuf,
    },
    #[error("cannot use {file:?} for host keys: {cause}")]
    File { file: PathBuf, cause: String },
}

/// The user's files and ours. Each is read again when it changes.
pub(crate) struct HostKeys {
    options: HostKeyOptions,
    files: Mutex<Vec<File>>,
}

#[derive(Default)]
struct File {
    path: PathBuf,
    /// The time and length of what was read.
    stamp: Option<(SystemTime, u64)>,
    by_name: HashMap<String, Vec<PublicKey>>,
    by_pattern: Vec<(Pattern, PublicKey)>,
    revoked: Vec<PublicKey>,
}

enum Pattern {
    Hashed {
        salted: Box<Hmac<Sha1>>,
        hash: [u8; 20],
    },
    Globs {
        wanted: RegexSet,
        excluded: RegexSet,
    },
}

/// How `known_hosts` spells an address.
pub(crate) fn known_name(hostname: &str, port: u16) -> String {
    let hostname = hostname.to_ascii_lowercase();
    if port == 22 {
        hostname
    } else {
        format!("[{hostname}]:{port}")
    }
}

impl HostKeys {
    pub(crate) fn new(options: HostKeyOptions) -> Self {
        let paths = options.known_hosts.iter().chain(&options.state_file);
        let files = paths.map(|path| File {
            path: path.clone(),
            ..File::default()
        });
        Self {
            files: Mutex::new(files.collect()),
            options,
        }
    }

    /// The types of the keys on record for a host, which it should be asked to use.
    pub(crate) fn known_types(&self, name: &str) -> Result<Vec<Algorithm>, HostKeyError> {
        let mut files = lock(&self.files);
        files.iter_mut().try_for_each(File::refresh)?;
        let keys = files.iter().flat_map(|file| file.keys_of(name));
        Ok(keys.map(PublicKey::algorithm).collect())
    }

    pub(crate) fn check(&self, name: &str, presented: &PublicKey) -> Result<(), HostKeyError> {
        // The lock is held until a new key is recorded, so that a host gets only one.
        let mut files = lock(&self.files);
        files.iter_mut().try_for_each(File::refresh)?;
        let is_presented = |known: &PublicKey| known.key_data() == presented.key_data();
        let fingerprint = presented.fingerprint(HashAlg::Sha256);
        let key = format!("{} {fingerprint}", presented.algorithm());
        let name = name.to_owned();

        if let Some(file) = files
            .iter()
            .find(|file| file.revoked.iter().any(is_presented))
        {
            let file = file.path.clone();
            return Err(HostKeyError::Revoked { name, key, file });
        }
        if files
            .iter()
            .any(|file| file.keys_of(&name).any(is_presented))
        {
            return Ok(());
        }
        // A key of another type counts as a change, or an impostor could just offer that type.
        if let Some(file) = files
            .iter()
            .find(|file| file.keys_of(&name).next().is_some())
        {
            let file = file.path.clone();
            return Err(HostKeyError::Changed { name, key, file });
        }
        match (
            &self.options.state_file,
            self.options.accept_new,
            files.last_mut(),
        ) {
            (Some(_), true, Some(state)) => {
                tracing::info!(host = ?name, key, "recording a new host key");
                state
                    .record(name, presented)
                    .map_err(|cause| state.error(&cause))
            }
            _ => Err(HostKeyError::Unknown { name, key }),
        }
    }
}

impl File {
    fn refresh(&mut self) -> Result<(), HostKeyError> {
        let stamp = stamp(&self.path).map_err(|cause| self.error(&cause))?;
        if stamp == self.stamp {
            return Ok(());
        }
        let bytes = match stamp {
            Some(_) => fs::read(&self.path).map_err(|cause| self.error(&cause))?,
            None => Vec::new(),
        };
        *self = Self {
            path: self.path.clone(),
            stamp,
            ..Self::default()
        };
        // Like OpenSSH, pass over lines that are not entries.
        let text = String::from_utf8_lossy(&bytes);
        for entry in KnownHosts::new(text.trim_start_matches('\u{feff}')).flatten() {
            let key = entry.public_key().clone();
            match entry.marker() {
                None => self.add(entry.host_patterns(), key),
                Some(Marker::Revoked) => self.revoked.push(key),
                Some(Marker::CertAuthority) => {}
            }
        }
        Ok(())
    }

    fn add(&mut self, hosts: &HostPatterns, key: PublicKey) {
        match hosts {
            HostPatterns::Patterns(names) if !names.concat().contains(['*', '?', '!']) => {
                for name in names {
                    let keys = self.by_name.entry(name.to_ascii_lowercase());
                    keys.or_default().push(key.clone());
                }
            }
            _ => self.by_pattern.extend(Pattern::new(hosts).zip(Some(key))),
        }
    }

    fn keys_of<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a PublicKey> {
        let matching = self
            .by_pattern
            .iter()
            .filter(|(hosts, _)| hosts.matches(name));
        let named = self.by_name.get(name).into_iter().flatten();
        named.chain(matching.map(|(_, key)| key))
    }

    fn record(&mut self, name: String, key: &PublicKey) -> io::Result<()> {
        if name.contains(|c: char| !c.is_ascii_graphic() || "*?!,#|@".contains(c)) {
            return Err(io::Error::other(format!("{name:?} is not a host name")));
        }
        if let Some(folder) = self.path.parent() {
            fs::create_dir_all(folder)?;
        }
        let encoded = key.to_openssh().map_err(io::Error::other)?;
        // The blank line keeps this entry apart from a last line that lacks its end.
        let entry = format!("\n{name} {encoded}\n");
        let mut file = OpenOptions::new()
            .create(true)
            .append(true)
            .open(&self.path)?;
        file.write_all(entry.as_bytes())?;
        // Unless another process wrote too, the file need not be read again for this one entry.
        let expected_length = self.stamp.map_or(0, |(_, length)| length) + entry.len() as u64;
        if let Some(now) = stamp(&self.path)?.filter(|(_, length)| *length == expected_length) {
            self.stamp = Some(now);
            self.by_name.entry(name).or_default().push(key.clone());
        }
        Ok(())
    }

    fn error(&self, cause: &io::Error) -> HostKeyError {
        HostKeyError::File {
            file: self.path.clone(),
            cause: cause.to_string(),
        }
    }
}

fn stamp(path: &Path) -> io::Result<Option<(SystemTime, u64)>> {
    match fs::metadata(path) {
        Ok(metadata) => Ok(Some((metadata.modified()?, metadata.len()))),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error),
    }
}

impl Pattern {
    fn new(hosts: &HostPatterns) -> Option<Self> {
        let as_regex = |glob: &str| {
            let escaped = regex::escape(&glob.to_ascii_lowercase());
            format!("^{}$", escaped.replace(r"\*", ".*").replace(r"\?", "."))
        };
        Some(match hosts {
            HostPatterns::HashedName { salt, hash } => Self::Hashed {
                salted: Box::new(Hmac::new_from_slice(salt).ok()?),
                hash: *hash,
            },
            HostPatterns::Patterns(globs) => {
                let wanted = globs.iter().filter(|glob| !glob.starts_with('!'));
                let excluded = globs.iter().filter_map(|glob| glob.strip_prefix('!'));
                Self::Globs {
                    wanted: RegexSet::new(wanted.map(|glob| as_regex(glob))).ok()?,
                    excluded: RegexSet::new(excluded.map(as_regex)).ok()?,
                }
            }
        })
    }

    fn matches(&self, name: &str) -> bool {
        match self {
            Self::Hashed { salted, hash } => {
                let digest = Hmac::clone(salted).chain_update(name);
                digest.verify_slice(hash).is_ok()
            }
            Self::Globs { wanted, excluded } => wanted.is_match(name) && !excluded.is_match(name),
        }
    }
}
