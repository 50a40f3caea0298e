//! SHA-256 over an encoding of our own, so that no library's upgrade can void a pin.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest as _, Sha256};

use super::number;

const PREFIX: &str = "sha256:";

/// The digest of a definition, written `sha256:` and 64 hexadecimal digits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Digest([u8; 32]);

/// A text that is not a [`Digest`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("not a digest: write `sha256:` and 64 hexadecimal digits")]
pub struct DigestError;

impl Digest {
    /// Each part is a tag, a length in eight bytes (big-endian) and its text. An object gives its
    /// keys and then its values, in the order in which it holds them.
    pub(super) fn of(context: &[&str], value: &Value) -> Self {
        let mut hash = Sha256::new();
        let mut part = |tag: u8, length: usize, text: &str| {
            hash.update([tag]);
            hash.update((length as u64).to_be_bytes());
            hash.update(text);
        };
        for text in context {
            part(b's', text.len(), text);
        }
        let mut pending = vec![value];
        while let Some(value) = pending.pop() {
            match value {
                Value::Null => part(b'z', 0, ""),
                Value::Bool(true) => part(b't', 0, ""),
                Value::Bool(false) => part(b'f', 0, ""),
                Value::Number(value) => {
                    let text = number::spelling(value);
                    part(b'n', text.len(), &text);
                }
                Value::String(text) => part(b's', text.len(), text),
                Value::Array(items) => {
                    part(b'a', items.len(), "");
                    pending.extend(items.iter().rev());
                }
                Value::Object(members) => {
                    part(b'o', members.len(), "");
                    members.keys().for_each(|key| part(b's', key.len(), key));
                    pending.extend(members.values().rev());
                }
            }
        }
        Self(hash.finalize().into())
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(PREFIX)?;
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for Digest {
    type Err = DigestError;

    fn from_str(text: &str) -> Result<Self, DigestError> {
        let hex = text
            .strip_prefix(PREFIX)
            .filter(|hex| hex.len() == 64 && hex.bytes().all(|byte| byte.is_ascii_hexdigit()))
            .ok_or(DigestError)?;
        let mut bytes = [0; 32];
        for (index, byte) in bytes.iter_mut().enumerate() {
            *byte = u8::from_str_radix(&hex[2 * index..][..2], 16).map_err(|_| DigestError)?;
        }
        Ok(Self(bytes))
    }
}

impl TryFrom<String> for Digest {
    type Error = DigestError;

    fn try_from(text: String) -> Result<Self, DigestError> {
        text.parse()
    }
}

impl From<Digest> for String {
    fn from(digest: Digest) -> Self {
        digest.to_string()
    }
}
