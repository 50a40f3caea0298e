//! The credentials that we hand a server, which it may echo in an error or a log.

use std::borrow::Cow;

use guardrail_core::redaction::MARKER;
use reqwest::Url;

use crate::ServerSettings;

/// A shorter value is more likely a word than a secret, and removing it would damage other text.
const SHORTEST: usize = 8;
/// A path segment this long is taken for a key, as some hosted servers put theirs there.
const SHORTEST_IN_PATH: usize = 24;
/// The last word of a name that holds a secret. `KEY_FILE` or `TOKEN_URL` does not.
const SECRET_ENDINGS: &[&str] = &[
    "auth",
    "authorization",
    "cookie",
    "key",
    "pass",
    "passwd",
    "password",
    "secret",
    "token",
];

/// Known by their value, whatever their form.
#[derive(Clone, Default)]
pub(crate) struct OwnSecrets(Vec<String>);

impl OwnSecrets {
    pub(crate) fn of(entry: &ServerSettings) -> Self {
        let is_secret = |name: &str| {
            SECRET_ENDINGS
                .iter()
                .any(|ending| name.to_ascii_lowercase().ends_with(ending))
        };
        let named = entry
            .env
            .iter()
            .chain(&entry.headers)
            .filter(|(name, _)| is_secret(name));
        // The last word leaves out a scheme such as `Bearer`.
        let mut secrets: Vec<_> = named
            .filter_map(|(_, value)| value.0.split(' ').next_back().map(str::to_owned))
            .collect();

        if let Some(Ok(url)) = entry.url.as_deref().map(Url::parse) {
            let pairs = url
                .query()
                .into_iter()
                .flat_map(|query| query.split('&'))
                .filter_map(|pair| pair.split_once('='));
            let in_query = pairs
                .filter(|(name, _)| is_secret(name))
                .map(|(_, value)| value);
            let in_path = url
                .path()
                .split('/')
                .filter(|segment| segment.len() >= SHORTEST_IN_PATH);
            secrets.extend(
                in_query
                    .chain(in_path)
                    .chain(url.password())
                    .map(str::to_owned),
            );
        }
        secrets.retain(|secret| secret.len() >= SHORTEST);
        Self(secrets)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn remove<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let present = self
            .0
            .iter()
            .filter(|secret| text.contains(secret.as_str()));
        present.fold(text.into(), |text, secret| {
            text.replace(secret, MARKER).into()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_server_was_given_as_a_secret_goes_and_the_rest_stays() {
        let entry = serde_json::from_value(serde_json::json!({
            "env": {"API_KEY": "k9f3-77aa-01", "KEY_FILE": "/etc/app/key", "DB_PASS": "short"},
            "headers": {"Authorization": "Bearer opaque-value"},
            "url": "https://h.example/mcp?key=in-the-query&team=operations",
        }));
        let text = "k9f3-77aa-01 /etc/app/key short opaque-value in-the-query operations";
        let removed = OwnSecrets::of(&entry.unwrap())
            .remove(text)
            .replace(MARKER, "X");
        assert_eq!(removed, "X /etc/app/key short X X operations");
    }
}
