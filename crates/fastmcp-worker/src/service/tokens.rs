//! The `bearer_token_*` tasks.

use std::time::Duration;

use gate_store::{TokenDigest, TokenRecord};
use jiff::Timestamp;
use serde_json::{Value, json};

use super::declarations::{CheckToken, DeleteTokens, ListTokens, StoreToken};
use super::{Service, TaskError};

impl Service {
    pub(super) fn store_token(
        &self,
        StoreToken {
            username,
            token,
            expire,
        }: StoreToken,
    ) -> Result<Value, TaskError> {
        if username.is_empty()
            || token.is_empty()
            || !token.bytes().all(|byte| byte.is_ascii_graphic())
        {
            return Err(TaskError::Usage(
                "give a username, and a token of ASCII characters without spaces",
            ));
        }
        // As in NorFab, 0 means that no lifetime was given.
        let seconds =
            expire
                .filter(|&seconds| seconds > 0)
                .or(self.settings.http.auth_bearer.token_ttl);
        self.tokens.insert(
            &username,
            &TokenDigest::of(&token),
            seconds.map(Duration::from_secs),
        )?;
        Ok(true.into())
    }

    pub(super) fn delete_tokens(&self, request: DeleteTokens) -> Result<Value, TaskError> {
        let digest = request.token.as_deref().map(TokenDigest::of);
        let is_meant = |record: &TokenRecord| match &request.token {
            Some(token) => {
                Some(&record.digest) == digest.as_ref() || record.digest.fingerprint() == *token
            }
            None => Some(&record.username) == request.username.as_ref(),
        };
        if request.token.is_none() && request.username.is_none() {
            return Err(TaskError::Usage("give a username or a token"));
        }
        self.tokens.delete(is_meant)?;
        let is_still_valid = self.tokens.shared().list()?.iter().any(is_meant);
        if is_still_valid {
            return Err(TaskError::Usage(
                "`mcpguard token create` made such a token; delete it with `mcpguard token delete`",
            ));
        }
        Ok(true.into())
    }

    pub(super) fn list_tokens(
        &self,
        ListTokens { username }: ListTokens,
    ) -> Result<Value, TaskError> {
        let mut records = self.tokens.list()?;
        records.retain(|record| {
            username
                .as_ref()
                .is_none_or(|username| record.username == *username)
        });
        if records.is_empty() {
            // nfcli draws its table from the first row.
            return Ok(
                json!([{"username": "", "token": "", "age": "", "creation": "", "expires": ""}]),
            );
        }
        Ok(records.iter().map(row).collect())
    }

    pub(super) fn check_token(&self, CheckToken { token }: CheckToken) -> Result<Value, TaskError> {
        Ok(self
            .tokens
            .owner(&TokenDigest::of(&token))?
            .is_some()
            .into())
    }
}

fn row(record: &TokenRecord) -> Value {
    let age = Timestamp::now().duration_since(record.created).as_secs();
    json!({
        "username": record.username,
        "token": record.digest.fingerprint(),
        "age": format!("{}:{:02}:{:02}", age / 3600, age / 60 % 60, age % 60),
        "creation": format!("{:.0}", record.created),
        "expires": record.expires.map_or("None".to_owned(), |expires| format!("{expires:.0}")),
    })
}
