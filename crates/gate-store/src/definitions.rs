//! Servers' definitions, and what the operator has decided about each.

use std::collections::HashMap;

use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ValueRef};
use rusqlite::{Connection, TransactionBehavior, params};

use crate::{Store, StoreError};

/// Where a definition stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// A server offers it, and nobody has decided.
    Pending,
    /// It is pinned, and may be shown to a model.
    Accepted,
    /// It stays hidden, and is not asked about again.
    Rejected,
}

impl Standing {
    fn as_str(self) -> &'static str {
        match self {
            Self::Pending => "pending",
            Self::Accepted => "accepted",
            Self::Rejected => "rejected",
        }
    }
}

impl FromSql for Standing {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        let (text, all) = (
            value.as_str()?,
            [Self::Pending, Self::Accepted, Self::Rejected],
        );
        all.into_iter()
            .find(|standing| standing.as_str() == text)
            .ok_or(FromSqlError::InvalidType)
    }
}

/// One version of one definition.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DefinitionRecord {
    /// Covers the definition, its kind and the server's identity.
    pub digest: String,
    /// The server's canonical identity.
    pub identity: String,
    /// The operator's name for the server.
    pub server: String,
    /// The server's command or URL, for a person.
    pub origin: String,
    /// Such as `tool`.
    pub kind: String,
    /// Unique among the server's definitions of this kind.
    pub name: String,
    /// The definition, as JSON.
    pub definition: String,
}

/// The definitions in a [`Store`].
#[derive(Clone, Copy, Debug)]
pub struct Definitions<'a>(&'a Store);

impl Store {
    /// Servers' definitions, and the decisions about them.
    pub fn definitions(&self) -> Definitions<'_> {
        Definitions(self)
    }
}

impl Definitions<'_> {
    /// A number that changes with every decision, in any process.
    pub fn revision(self) -> Result<i64, StoreError> {
        let connection = self.0.connection();
        let mut query = connection.prepare_cached("SELECT revision FROM review_revision")?;
        Ok(query.query_row([], |row| row.get(0))?)
    }

    /// Where one server's definitions stand, by digest.
    pub fn standings(self, identity: &str) -> Result<HashMap<String, Standing>, StoreError> {
        let connection = self.0.connection();
        let mut query = connection
            .prepare_cached("SELECT digest, standing FROM definitions WHERE identity = ?1")?;
        let rows = query.query_map([identity], |row| Ok((row.get(0)?, row.get(1)?)))?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    /// Every server's definitions of one standing, in a stable order.
    pub fn list(self, standing: Standing) -> Result<Vec<DefinitionRecord>, StoreError> {
        let connection = self.0.connection();
        let mut query = connection.prepare(
            "SELECT digest, identity, server, origin, kind, name, definition FROM definitions
             WHERE standing = ?1 ORDER BY server, identity, kind, name, digest",
        )?;
        let rows = query.query_map([standing.as_str()], |row| {
            Ok(DefinitionRecord {
                digest: row.get(0)?,
                identity: row.get(1)?,
                server: row.get(2)?,
                origin: row.get(3)?,
                kind: row.get(4)?,
                name: row.get(5)?,
                definition: row.get(6)?,
            })
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    /// Makes the undecided ones among `offered` all that is pending for this server.
    pub fn set_pending(
        self,
        identity: &str,
        server: &str,
        offered: &[DefinitionRecord],
    ) -> Result<(), StoreError> {
        self.write(|connection| {
            connection.execute(
                "DELETE FROM definitions WHERE identity = ?1 AND server = ?2 AND standing = 'pending'", [identity, server],
            )?;
            offered
                .iter()
                .try_for_each(|record| insert(connection, record, Standing::Pending))
        })
    }

    /// Records decisions, all or none. An accepted version replaces the one accepted before
    /// under the same server name: two servers may share a command, and differ in their environment.
    pub fn decide<'r>(
        self,
        decisions: impl IntoIterator<Item = (&'r DefinitionRecord, Standing)>,
    ) -> Result<(), StoreError> {
        self.write(|connection| {
            for (record, standing) in decisions {
                connection.execute(
                    "DELETE FROM definitions WHERE digest = ?1",
                    [&record.digest],
                )?;
                if standing == Standing::Accepted {
                    connection.execute(
                        "DELETE FROM definitions
                         WHERE identity = ?1 AND kind = ?2 AND name = ?3 AND server = ?4
                           AND standing = 'accepted'",
                        [&record.identity, &record.kind, &record.name, &record.server],
                    )?;
                }
                insert(connection, record, standing)?;
            }
            connection
                .execute("UPDATE review_revision SET revision = revision + 1", [])
                .map(drop)
        })
    }

    fn write(
        self,
        change: impl FnOnce(&Connection) -> rusqlite::Result<()>,
    ) -> Result<(), StoreError> {
        let mut connection = self.0.connection();
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        change(&transaction)?;
        Ok(transaction.commit()?)
    }
}

fn insert(
    connection: &Connection,
    record: &DefinitionRecord,
    standing: Standing,
) -> rusqlite::Result<()> {
    let DefinitionRecord {
        digest,
        identity,
        server,
        origin,
        kind,
        name,
        definition,
    } = record;
    let mut statement = connection.prepare_cached(
        "INSERT INTO definitions (digest, identity, server, origin, kind, name, definition, standing)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8) ON CONFLICT DO NOTHING",
    )?;
    statement
        .execute(params![
            digest,
            identity,
            server,
            origin,
            kind,
            name,
            definition,
            standing.as_str()
        ])
        .map(drop)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn version(digest: &str) -> DefinitionRecord {
        DefinitionRecord {
            digest: digest.to_owned(),
            identity: "i".to_owned(),
            server: "s".to_owned(),
            origin: "o".to_owned(),
            kind: "tool".to_owned(),
            name: "read".to_owned(),
            definition: "{}".to_owned(),
        }
    }

    #[test]
    fn a_decision_covers_the_version_shown_though_the_server_has_moved_on() {
        let store = Store::in_memory().unwrap();
        let definitions = store.definitions();
        definitions
            .set_pending("i", "s", &[version("shown")])
            .unwrap();
        definitions
            .set_pending("i", "s", &[version("later")])
            .unwrap();
        let before = definitions.revision().unwrap();

        definitions
            .decide([(&version("shown"), Standing::Accepted)])
            .unwrap();
        assert_ne!(definitions.revision().unwrap(), before);
        assert_eq!(
            definitions.list(Standing::Accepted).unwrap(),
            [version("shown")]
        );
        assert_eq!(
            definitions.list(Standing::Pending).unwrap(),
            [version("later")]
        );

        definitions
            .decide([(&version("later"), Standing::Accepted)])
            .unwrap();
        definitions
            .set_pending("i", "s", &[version("later")])
            .unwrap();
        let standings = definitions.standings("i").unwrap();
        assert_eq!(
            standings,
            HashMap::from([("later".to_owned(), Standing::Accepted)])
        );
    }
}
