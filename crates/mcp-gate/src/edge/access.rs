//! Decides who an HTTP request comes from, before any of its body is read.

use std::net::{IpAddr, SocketAddr};

use gate_store::Tokens;
use hyper::header::{AUTHORIZATION, HOST};
use hyper::http::uri::Authority;
use hyper::{HeaderMap, StatusCode, Uri};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::HttpSettings;
use crate::Caller;

pub(super) const METADATA_PATH: &str = "/.well-known/oauth-protected-resource";

/// An HTTP refusal.
pub(super) struct Denied {
    pub(super) status: StatusCode,
    /// OAuth's name for the cause.
    pub(super) error: &'static str,
    pub(super) description: String,
}

impl Denied {
    pub(super) fn new(
        status: StatusCode,
        error: &'static str,
        description: impl Into<String>,
    ) -> Self {
        Self {
            status,
            error,
            description: description.into(),
        }
    }
}

pub(super) struct Access {
    settings: HttpSettings,
    address: SocketAddr,
    /// Absent when authentication is off.
    tokens: Option<Tokens>,
    allowed_hosts: Vec<String>,
    session_key: uuid::Uuid,
}

impl Access {
    pub(super) fn new(settings: HttpSettings, address: SocketAddr, tokens: Tokens) -> Self {
        let public_url = settings.auth_bearer.resource_server_url.iter();
        let names = settings
            .allowed_hosts
            .iter()
            .chain(public_url)
            .chain([&settings.host]);
        let hosts = names.filter_map(|name| Some(name.parse::<Uri>().ok()?.host()?.to_owned()));
        Self {
            allowed_hosts: hosts.chain(["localhost".to_owned()]).collect(),
            tokens: settings.authentication_enabled.then_some(tokens),
            session_key: uuid::Uuid::new_v4(),
            settings,
            address,
        }
    }

    /// Stops DNS rebinding. That attack needs a name, so our own addresses need no listing.
    pub(super) fn check_host(&self, headers: &HeaderMap) -> Result<(), Denied> {
        let authority = headers
            .get(HOST)
            .and_then(|host| Authority::try_from(host.as_bytes()).ok());
        let host = authority.as_ref().map_or("", Authority::host);
        let is_our_address = host
            .trim_matches(['[', ']'])
            .parse::<IpAddr>()
            .is_ok_and(|ip| ip.is_loopback() || !self.address.ip().is_loopback());
        if is_our_address
            || self
                .allowed_hosts
                .iter()
                .any(|name| name.eq_ignore_ascii_case(host))
        {
            return Ok(());
        }
        let why = "the Host header is not one of this server's names; add it to `allowed_hosts`";
        Err(Denied::new(StatusCode::FORBIDDEN, "invalid_host", why))
    }

    pub(super) fn authenticate(&self, headers: &HeaderMap) -> Result<Caller, Denied> {
        let Some(tokens) = &self.tokens else {
            return Ok(Caller::local());
        };
        let unauthorized = |why| Denied::new(StatusCode::UNAUTHORIZED, "invalid_token", why);
        let token = bearer_token(headers).ok_or_else(|| unauthorized("send a bearer token"))?;
        let caller = Caller::bearing(token, tokens).map_err(|error| {
            tracing::error!("cannot check a token: {error}");
            Denied::new(
                StatusCode::SERVICE_UNAVAILABLE,
                "server_error",
                "tokens cannot be checked now",
            )
        })?;
        let caller = caller.ok_or_else(|| unauthorized("the token is unknown or has expired"))?;

        let bearer = &self.settings.auth_bearer;
        let is_granted = |scope: &&String| {
            bearer
                .token_scopes
                .as_ref()
                .is_none_or(|held| held.contains(scope))
        };
        match bearer
            .required_scopes
            .iter()
            .flatten()
            .find(|scope| !is_granted(scope))
        {
            Some(scope) => {
                let why = format!("the token lacks the scope {scope}");
                Err(Denied::new(
                    StatusCode::FORBIDDEN,
                    "insufficient_scope",
                    why,
                ))
            }
            None => Ok(caller),
        }
    }

    /// The `WWW-Authenticate` value for a refusal, where OAuth defines one.
    pub(super) fn challenge(&self, denied: &Denied) -> Option<String> {
        matches!(denied.error, "invalid_token" | "insufficient_scope").then(|| {
            let url = self.public_url();
            let path = url
                .parse::<Uri>()
                .map(|uri| uri.path().trim_end_matches('/').to_owned());
            let path = path.unwrap_or_default();
            let origin = url
                .trim_end_matches('/')
                .strip_suffix(&path)
                .unwrap_or(&url);
            format!(
                r#"Bearer error="{}", resource_metadata="{origin}{METADATA_PATH}{path}""#,
                denied.error
            )
        })
    }

    /// The protected resource metadata of RFC 9728, when authentication is on.
    pub(super) fn metadata(&self) -> Option<Value> {
        let bearer = &self.settings.auth_bearer;
        self.tokens.as_ref().map(|_| {
            json!({
                "resource": self.public_url(),
                "authorization_servers": [bearer.issuer_url.clone().unwrap_or_else(|| self.public_url())],
                "scopes_supported": bearer.required_scopes.as_deref().unwrap_or_default(),
                "bearer_methods_supported": ["header"],
            })
        })
    }

    fn public_url(&self) -> String {
        let configured = self.settings.auth_bearer.resource_server_url.clone();
        configured.unwrap_or_else(|| format!("http://{}", self.address))
    }

    /// The id that a client gets for a session: knowing it is no use to another actor.
    pub(super) fn seal_session(&self, id: &str, caller: &Caller) -> String {
        let actor = Sha256::digest(caller.actor());
        let seal = Sha256::new()
            .chain_update(actor)
            .chain_update(id)
            .chain_update(self.session_key);
        format!("{id}.{}", hex::encode(&seal.finalize()[..16]))
    }

    /// The session behind a sealed id, if it is this caller's.
    pub(super) fn open_session<'a>(&self, sealed: &'a str, caller: &Caller) -> Option<&'a str> {
        let (id, _) = sealed.rsplit_once('.')?;
        // Compared as digests, so that timing tells nothing about the right seal.
        (Sha256::digest(self.seal_session(id, caller)) == Sha256::digest(sealed)).then_some(id)
    }
}

fn bearer_token(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}
