//! A server behind the proxy: how to reach it, who it is, and what it may ask of clients.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use guardrail_core::redaction::{credentials, splice};
use indexmap::IndexMap;
use reqwest::Url;
use reqwest::header::{HeaderName, HeaderValue};
use rmcp::RoleClient;
use rmcp::model::ClientCapabilities;
use rmcp::transport::IntoTransport;
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::own_secrets::OwnSecrets;
use crate::upstream::{Command, Connector, Handshake};

/// One entry under `servers`.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ServerSettings {
    /// The program that speaks MCP on its standard input and output.
    pub command: Option<String>,
    /// Its arguments.
    pub args: Vec<Text>,
    /// Its environment, beyond the few variables that every server gets.
    pub env: IndexMap<String, Text>,
    /// The folder that it starts in.
    pub cwd: Option<PathBuf>,
    /// The address of a Streamable HTTP server.
    pub url: Option<String>,
    /// Headers for each request to it.
    pub headers: IndexMap<String, Text>,
    /// Whether it may ask the client's model for a completion.
    pub sampling: bool,
    /// Whether it may ask for the client's folders.
    pub roots: bool,
}

/// A scalar as text, since YAML reads `8080` as a number. It may be a secret, so it has no `Debug`.
#[derive(Clone)]
pub struct Text(pub String);

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            Value::String(text) => Ok(Self(text)),
            // YAML has lost how `010`, `1.10` or `yes` was spelt, and a guess would be silent.
            _ => Err(serde::de::Error::custom(
                "expected text; put the value in quotes",
            )),
        }
    }
}

/// Why a server's entry cannot be used.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each message explains its variant")]
pub enum ServerError {
    #[error("a server's name has 1 to 64 letters, digits, `_`, `-` or `.`")]
    Name,
    #[error("give either `command` or `url`")]
    Source,
    #[error("`args` and `env` go with `command`, and `headers` with `url`")]
    Mixed,
    #[error("`url` must start with http:// or https:// and name a host")]
    Url,
    #[error("the header {0:?} has a name or a value that HTTP does not allow")]
    Header(String),
}

/// A server behind the proxy.
#[derive(Clone)]
pub struct Server {
    pub(crate) name: String,
    /// What pins are bound to. A digest, so that it can go into a lock file whatever the arguments hold.
    pub(crate) identity: String,
    /// The command or URL without credentials, for a person.
    pub(crate) origin: String,
    pub(crate) source: Source,
    /// The kinds of question that it may put to clients.
    pub(crate) may_ask: ClientCapabilities,
    pub(crate) secrets: OwnSecrets,
}

#[derive(Clone)]
pub(crate) enum Source {
    Command(Command),
    Url {
        url: Url,
        headers: HashMap<HeaderName, HeaderValue>,
    },
    Custom(Connector),
}

impl Server {
    /// A server that is a command or a URL.
    ///
    /// Its identity is the command line as written, or the URL in normal form. The folder, `PATH`
    /// and environment are left out: they differ between a terminal and an editor.
    pub fn new(name: &str, settings: ServerSettings) -> Result<Self, ServerError> {
        let secrets = OwnSecrets::of(&settings);
        let ServerSettings {
            command,
            args,
            env,
            cwd,
            url,
            headers,
            sampling,
            roots,
        } = settings;
        let (source, words) = match (command, url) {
            (Some(_), None) if !headers.is_empty() => return Err(ServerError::Mixed),
            (None, Some(_)) if !args.is_empty() || !env.is_empty() => {
                return Err(ServerError::Mixed);
            }
            (Some(program), None) => {
                let args: Vec<_> = args.into_iter().map(|text| text.0).collect();
                let words = [vec![program.clone()], args.clone()].concat();
                let env = env.into_iter().map(|(name, text)| (name, text.0)).collect();
                (
                    Source::Command(Command {
                        program,
                        args,
                        env,
                        cwd,
                    }),
                    words,
                )
            }
            (None, Some(url)) => {
                let url = Url::parse(&url)
                    .ok()
                    .filter(|url| matches!(url.scheme(), "http" | "https"));
                let url = url.ok_or(ServerError::Url)?;
                let words = vec![normal_form(&url)];
                (
                    Source::Url {
                        url,
                        headers: headers.into_iter().map(header).collect::<Result<_, _>>()?,
                    },
                    words,
                )
            }
            _ => return Err(ServerError::Source),
        };
        Ok(Self::of(name, &words, source, secrets)?.allowing(sampling, roots))
    }

    /// A server behind any rmcp transport. `open` is called for each connection.
    pub fn custom<T, E, A>(
        name: &str,
        identity: &str,
        open: impl Fn() -> T + Send + Sync + 'static,
    ) -> Result<Self, ServerError>
    where
        T: IntoTransport<RoleClient, E, A>,
        E: std::error::Error + Send + Sync + 'static,
    {
        let connector: Connector =
            Arc::new(move |handshake: Handshake| handshake.over(open().into_transport()));
        Self::of(
            name,
            &[identity.to_owned()],
            Source::Custom(connector),
            OwnSecrets::default(),
        )
    }

    fn of(
        name: &str,
        words: &[String],
        source: Source,
        secrets: OwnSecrets,
    ) -> Result<Self, ServerError> {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.');
        if !(1..=64).contains(&name.len()) || !name.chars().all(is_plain) {
            return Err(ServerError::Name);
        }
        // Without credentials, so that a new password is still the same server.
        let words: Vec<_> = words
            .iter()
            .map(|word| splice(word, credentials::find(word)))
            .collect();
        let server = Self {
            name: name.to_owned(),
            identity: format!(
                "sha256:{}",
                hex::encode(Sha256::digest(json!(words).to_string()))
            ),
            origin: secrets.remove(&words.join(" ")).into_owned(),
            secrets,
            source,
            may_ask: ClientCapabilities::default(),
        };
        Ok(server.allowing(false, false))
    }

    /// Says whether the server may ask for completions and for folders. It may always ask a person.
    #[must_use]
    pub fn allowing(mut self, sampling: bool, roots: bool) -> Self {
        let elicitation = self.may_ask.elicitation.insert(Default::default());
        (elicitation.form, elicitation.url) = (Some(Default::default()), Some(Default::default()));
        self.may_ask.sampling = sampling.then(Default::default);
        self.may_ask.roots = roots.then(Default::default);
        self
    }

    /// The server's words, fit for a log line: no credentials, no control characters, not too many.
    pub(crate) fn printable(&self, text: &impl ToString) -> String {
        let text = self.secrets.remove(&text.to_string()).into_owned();
        let text: String = splice(&text, credentials::find(&text))
            .chars()
            .take(2000)
            .collect();
        guardrail_core::screen::visible(&text).replace('\n', " ")
    }

    /// The name that rules know it by.
    pub fn name(&self) -> &str {
        &self.name
    }
}

impl std::fmt::Debug for Server {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_struct("Server")
            .field("name", &self.name)
            .finish_non_exhaustive()
    }
}

/// Parsing has lowered the host and dropped a default port.
pub(crate) fn normal_form(url: &Url) -> String {
    let query = url
        .query()
        .map(|query| format!("?{query}"))
        .unwrap_or_default();
    format!(
        "{}{}{query}",
        url.origin().ascii_serialization(),
        url.path().trim_end_matches('/')
    )
}

fn header((name, Text(value)): (String, Text)) -> Result<(HeaderName, HeaderValue), ServerError> {
    let (Ok(parsed), Ok(mut value)) = (name.parse(), value.parse::<HeaderValue>()) else {
        return Err(ServerError::Header(name));
    };
    value.set_sensitive(true);
    Ok((parsed, value))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn identity(entry: Value) -> String {
        Server::new("s", serde_json::from_value(entry).unwrap())
            .unwrap()
            .identity
    }

    #[test]
    fn the_identity_follows_the_server_and_not_its_surroundings() {
        let url = |url| identity(json!({"url": url}));
        assert_eq!(
            url("https://MCP.example:443/mcp/#top"),
            url("https://user:pw@mcp.example/mcp")
        );
        assert_ne!(
            url("https://mcp.example/mcp"),
            url("http://mcp.example/mcp")
        );
        assert_ne!(
            url("https://mcp.example/mcp"),
            url("https://mcp.example/mcp?team=b")
        );

        let plain = identity(json!({"command": "serve", "args": ["a b"]}));
        assert_eq!(
            plain,
            identity(json!({"command": "serve", "args": ["a b"], "cwd": "/x", "env": {"K": "v"}}))
        );
        assert_ne!(
            plain,
            identity(json!({"command": "serve", "args": ["a", "b"]}))
        );
    }
}
