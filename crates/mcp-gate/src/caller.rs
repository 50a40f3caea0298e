//! Who is calling.

use gate_store::{StoreError, TokenDigest, Tokens};

/// An authenticated caller. It holds no token, so none can travel on.
#[derive(Clone, Debug)]
pub struct Caller {
    actor: String,
    credential: Option<(Tokens, TokenDigest)>,
}

impl Caller {
    /// The one actor that stands for everyone on stdio, or on HTTP without authentication.
    pub fn local() -> Self {
        Self {
            actor: "local".to_owned(),
            credential: None,
        }
    }

    /// The owner of a bearer token, if it is valid.
    pub(crate) fn bearing(token: &str, tokens: &Tokens) -> Result<Option<Self>, StoreError> {
        let digest = TokenDigest::of(token);
        Ok(tokens.owner(&digest)?.map(|username| Self {
            // The prefix keeps a user named "local" apart from the local actor.
            actor: format!("user:{username}"),
            credential: Some((tokens.clone(), digest)),
        }))
    }

    /// The name that this caller's state is kept under.
    pub fn actor(&self) -> &str {
        &self.actor
    }

    /// Whether the token has neither expired nor been deleted since the request came.
    pub(crate) fn is_still_valid(&self) -> bool {
        self.credential
            .as_ref()
            .is_none_or(|(tokens, digest)| matches!(tokens.owner(digest), Ok(Some(_))))
    }
}
