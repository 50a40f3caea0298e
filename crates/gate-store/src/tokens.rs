//! Bearer tokens, of which only a digest is ever stored.

use std::time::Duration;

use jiff::Timestamp;
use rusqlite::{OptionalExtension, params};
use sha2::{Digest, Sha256};

use crate::store::time_of;
use crate::{Store, StoreError};

/// The realm of tokens that every endpoint on this store accepts.
const EVERYWHERE: &str = "";

/// The SHA-256 of a token.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TokenDigest(String);

impl TokenDigest {
    /// Digests a token.
    pub fn of(token: &str) -> Self {
        Self(hex::encode(Sha256::digest(token)))
    }

    /// Enough of the digest to tell tokens apart in a list.
    pub fn fingerprint(&self) -> String {
        format!("sha256:{:.12}", self.0)
    }
}

/// A stored token.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TokenRecord {
    /// Its digest.
    pub digest: TokenDigest,
    /// Who it stands for.
    pub username: String,
    /// When it was first stored.
    pub created: Timestamp,
    /// When it stops working.
    pub expires: Option<Timestamp>,
}

/// The tokens of one realm.
#[derive(Clone, Debug)]
pub struct Tokens {
    store: Store,
    realm: String,
}

impl Store {
    /// The tokens of a named realm, or those that hold in every realm.
    ///
    /// Realms keep workers of different fabrics apart when they share a state folder.
    pub fn tokens(&self, realm: Option<&str>) -> Tokens {
        Tokens {
            store: self.clone(),
            realm: realm.unwrap_or(EVERYWHERE).to_owned(),
        }
    }
}

impl Tokens {
    /// The tokens that hold in every realm, and so in this one too.
    pub fn shared(&self) -> Self {
        self.store.tokens(None)
    }

    /// Stores a token. Storing it again sets its owner and lifetime anew.
    pub fn insert(
        &self,
        username: &str,
        digest: &TokenDigest,
        lifetime: Option<Duration>,
    ) -> Result<(), StoreError> {
        let now = Timestamp::now();
        let expires = lifetime.map(|lifetime| now.checked_add(lifetime).unwrap_or(Timestamp::MAX));
        let (now, expires) = (now.as_millisecond(), expires.map(Timestamp::as_millisecond));
        let connection = self.store.connection();
        connection.execute("DELETE FROM tokens WHERE expires_ms <= ?1", [now])?;
        connection.execute(
            "INSERT INTO tokens (digest, realm, username, created_ms, expires_ms)
             VALUES (?1, ?2, ?3, ?4, ?5)
             ON CONFLICT (digest, realm) DO UPDATE SET username = ?3, expires_ms = ?5",
            params![digest.0, self.realm, username, now, expires],
        )?;
        Ok(())
    }

    /// Who a token stands for, if it is valid here and now.
    pub fn owner(&self, digest: &TokenDigest) -> Result<Option<String>, StoreError> {
        let connection = self.store.connection();
        let mut query = connection.prepare_cached(
            "SELECT username FROM tokens
             WHERE digest = ?1 AND realm IN (?2, ?3) AND (expires_ms IS NULL OR expires_ms > ?4)
             ORDER BY realm",
        )?;
        let now = Timestamp::now().as_millisecond();
        let parameters = params![digest.0, self.realm, EVERYWHERE, now];
        Ok(query.query_row(parameters, |row| row.get(0)).optional()?)
    }

    /// This realm's live tokens, oldest first.
    pub fn list(&self) -> Result<Vec<TokenRecord>, StoreError> {
        let connection = self.store.connection();
        let mut query = connection.prepare(
            "SELECT digest, username, created_ms, expires_ms FROM tokens
             WHERE realm = ?1 AND (expires_ms IS NULL OR expires_ms > ?2) ORDER BY created_ms",
        )?;
        let rows = query.query_map(
            params![self.realm, Timestamp::now().as_millisecond()],
            |row| {
                Ok(TokenRecord {
                    digest: TokenDigest(row.get(0)?),
                    username: row.get(1)?,
                    created: time_of(row.get(2)?),
                    expires: row.get::<_, Option<i64>>(3)?.map(time_of),
                })
            },
        )?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    /// Deletes the tokens that `doomed` picks, and counts them.
    pub fn delete(&self, doomed: impl Fn(&TokenRecord) -> bool) -> Result<usize, StoreError> {
        let mut deleted = 0;
        for record in self.list()?.into_iter().filter(doomed) {
            deleted += self.store.connection().execute(
                "DELETE FROM tokens WHERE digest = ?1 AND realm = ?2",
                params![record.digest.0, self.realm],
            )?;
        }
        Ok(deleted)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn store() -> (tempfile::TempDir, Store) {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(folder.path()).unwrap();
        (folder, store)
    }

    #[test]
    fn a_token_outlives_the_process_but_is_never_written_down() {
        let (folder, store) = store();
        let digest = TokenDigest::of("plain-text-token");
        store.tokens(None).insert("alice", &digest, None).unwrap();
        drop(store);
        let bytes = std::fs::read(folder.path().join("mcpguard.db")).unwrap();
        assert!(!String::from_utf8_lossy(&bytes).contains("plain-text-token"));
        let reopened = Store::open(folder.path()).unwrap().tokens(None);
        assert_eq!(reopened.owner(&digest).unwrap().as_deref(), Some("alice"));
    }

    #[test]
    fn an_expired_token_is_neither_valid_nor_listed() {
        let (_folder, store) = store();
        let (tokens, digest) = (store.tokens(None), TokenDigest::of("t"));
        tokens
            .insert("alice", &digest, Some(Duration::ZERO))
            .unwrap();
        assert_eq!(tokens.owner(&digest).unwrap(), None);
        assert_eq!(tokens.list().unwrap(), []);
        tokens
            .insert("alice", &digest, Some(Duration::MAX))
            .unwrap();
        assert_eq!(tokens.list().unwrap().len(), 1);
    }

    #[test]
    fn a_token_of_one_realm_opens_no_other() {
        let (_folder, store) = store();
        let (lab, shared) = (TokenDigest::of("lab"), TokenDigest::of("shared"));
        store
            .tokens(Some("lab"))
            .insert("alice", &lab, None)
            .unwrap();
        store.tokens(None).insert("bob", &shared, None).unwrap();
        let production = store.tokens(Some("production"));
        assert_eq!(production.owner(&lab).unwrap(), None);
        assert_eq!(production.owner(&shared).unwrap().as_deref(), Some("bob"));
        assert_eq!(production.delete(|_| true).unwrap(), 0);
        assert_eq!(
            store
                .tokens(Some("lab"))
                .delete(|token| token.username == "alice")
                .unwrap(),
            1
        );
    }
}
