//! The settings of the HTTP edge, under the names that NorFab's worker uses.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

/// Where to listen, and who may call.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct HttpSettings {
    /// The address or name to listen on.
    pub host: String,
    /// The port; 0 takes a free one.
    #[serde(deserialize_with = "port")]
    pub port: u16,
    /// Whether every request needs a bearer token.
    #[serde(deserialize_with = "switch")]
    pub authentication_enabled: bool,
    /// How tokens are treated.
    pub auth_bearer: BearerSettings,
    /// The names that clients may use for this server, besides `localhost`.
    pub allowed_hosts: Vec<String>,
    /// The web origins that may call, besides those on loopback.
    pub allowed_origins: Vec<String>,
    /// Permits listening beyond loopback without authentication.
    #[serde(deserialize_with = "switch")]
    pub danger_allow_unauthenticated: bool,
}

impl HttpSettings {
    /// The keys of these settings.
    pub const KEYS: &[&str] = &[
        "host",
        "port",
        "authentication_enabled",
        "auth_bearer",
        "allowed_hosts",
        "allowed_origins",
        "danger_allow_unauthenticated",
    ];
}

impl Default for HttpSettings {
    fn default() -> Self {
        Self {
            host: "127.0.0.1".to_owned(),
            port: 8001,
            authentication_enabled: false,
            auth_bearer: BearerSettings::default(),
            allowed_hosts: Vec::new(),
            allowed_origins: Vec::new(),
            danger_allow_unauthenticated: false,
        }
    }
}

/// The `auth_bearer` settings.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BearerSettings {
    /// The seconds that a token lasts when it is stored without a lifetime of its own.
    pub token_ttl: Option<u64>,
    /// The authorization server named in the resource metadata.
    pub issuer_url: Option<String>,
    /// This server's public URL.
    pub resource_server_url: Option<String>,
    /// The scopes that every request needs.
    pub required_scopes: Option<Vec<String>>,
    /// The scopes that a stored token has; by default, the required ones.
    pub token_scopes: Option<Vec<String>>,
}

/// A scalar as text, since a value that came through Jinja is often quoted.
fn scalar_text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    Ok(match Value::deserialize(deserializer)? {
        Value::String(text) => text.trim().to_lowercase(),
        other => other.to_string(),
    })
}

fn port<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u16, D::Error> {
    scalar_text(deserializer)?
        .parse()
        .map_err(|_| D::Error::custom("expected a port number up to 65535"))
}

fn switch<'de, D: Deserializer<'de>>(deserializer: D) -> Result<bool, D::Error> {
    match scalar_text(deserializer)?.as_str() {
        "true" | "yes" | "on" | "1" => Ok(true),
        "false" | "no" | "off" | "0" => Ok(false),
        _ => Err(D::Error::custom("expected true or false")),
    }
}
