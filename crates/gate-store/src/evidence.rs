//! Texts that the screen kept from the model, for the operator's eyes only.

use jiff::{SignedDuration, Timestamp};
use rusqlite::{OptionalExtension, params};
use sha2::{Digest, Sha256};

use crate::store::time_of;
use crate::{Store, StoreError};

const KEPT_FOR: SignedDuration = SignedDuration::from_hours(30 * 24);
const KEPT_TEXTS: i64 = 1000;
const KEPT_BYTES: i64 = 256 * 1024 * 1024;

/// A flagged text, and where it came from.
#[derive(Clone, Copy, Debug)]
pub struct Suspect<'a> {
    /// The server or service.
    pub server: &'a str,
    /// The tool or task.
    pub tool: &'a str,
    /// Who made the call.
    pub actor: &'a str,
    /// What the screen saw in it.
    pub reason: &'a str,
    /// The text.
    pub text: &'a str,
}

impl Suspect<'_> {
    /// Names this very text from this very tool, which is all that a release covers.
    pub fn id(&self) -> String {
        let digests = [self.server, self.tool, self.text].map(Sha256::digest);
        hex::encode(&Sha256::digest(digests.concat())[..16])
    }
}

/// A kept text, without the text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EvidenceRecord {
    /// See [`Suspect::id`].
    pub id: String,
    /// The server or service.
    pub server: String,
    /// The tool or task.
    pub tool: String,
    /// Who made the call.
    pub actor: String,
    /// What the screen saw in it.
    pub reason: String,
    /// When it last came.
    pub seen: Timestamp,
    /// Whether the operator has let it pass.
    pub released: bool,
}

/// The evidence in a [`Store`]: the latest 1,000 texts, up to 256 MiB, for 30 days.
#[derive(Clone, Copy, Debug)]
pub struct Evidence<'a>(&'a Store);

impl Store {
    /// The texts that the screen kept from the model.
    pub fn evidence(&self) -> Evidence<'_> {
        Evidence(self)
    }
}

impl Evidence<'_> {
    /// Keeps a text.
    pub fn keep(self, suspect: &Suspect<'_>) -> Result<(), StoreError> {
        let Suspect {
            server,
            tool,
            actor,
            reason,
            text,
        } = suspect;
        let now = Timestamp::now().as_millisecond();
        self.0.connection().execute(
            "INSERT INTO evidence (id, server, tool, actor, reason, seen_ms, bytes, text)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8) ON CONFLICT (id) DO UPDATE SET actor = ?4, seen_ms = ?6",
            params![suspect.id(), server, tool, actor, reason, now, text.len() as i64, text],
        )?;
        self.expire()
    }

    fn expire(self) -> Result<(), StoreError> {
        let oldest = (Timestamp::now() - KEPT_FOR).as_millisecond();
        self.0.connection().execute(
            "DELETE FROM evidence WHERE id IN (
                 SELECT id FROM (
                     SELECT id, seen_ms, COUNT(*) OVER newer AS texts, SUM(bytes) OVER newer AS total
                     FROM evidence WINDOW newer AS (ORDER BY seen_ms DESC, id)
                 ) AS ranked WHERE seen_ms < ?1 OR texts > ?2 OR total > ?3)",
            [oldest, KEPT_TEXTS, KEPT_BYTES],
        )?;
        Ok(())
    }

    /// What is kept, oldest first.
    pub fn list(self) -> Result<Vec<EvidenceRecord>, StoreError> {
        self.expire()?;
        let connection = self.0.connection();
        let mut query = connection.prepare(
            "SELECT id, server, tool, actor, reason, seen_ms, id IN (SELECT id FROM released_texts)
             FROM evidence ORDER BY seen_ms",
        )?;
        let rows = query.query_map([], |row| {
            Ok(EvidenceRecord {
                id: row.get(0)?,
                server: row.get(1)?,
                tool: row.get(2)?,
                actor: row.get(3)?,
                reason: row.get(4)?,
                seen: time_of(row.get(5)?),
                released: row.get(6)?,
            })
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    /// One text.
    pub fn text(self, id: &str) -> Result<Option<String>, StoreError> {
        self.expire()?;
        let query = "SELECT text FROM evidence WHERE id = ?1";
        Ok(self
            .0
            .connection()
            .query_row(query, [id], |row| row.get(0))
            .optional()?)
    }

    /// Lets a kept text pass from now on, even after the text itself has expired.
    pub fn release(self, id: &str) -> Result<bool, StoreError> {
        let statement = "INSERT INTO released_texts SELECT id FROM evidence WHERE id = ?1 ON CONFLICT DO NOTHING";
        self.0.connection().execute(statement, [id])?;
        self.is_released(id)
    }

    /// Whether the operator has released this text.
    pub fn is_released(self, id: &str) -> Result<bool, StoreError> {
        let query = "SELECT EXISTS (SELECT 1 FROM released_texts WHERE id = ?1)";
        Ok(self
            .0
            .connection()
            .query_row(query, [id], |row| row.get(0))?)
    }

    /// Deletes a text and its release, and tells whether there was either.
    pub fn delete(self, id: &str) -> Result<bool, StoreError> {
        let connection = self.0.connection();
        let texts = connection.execute("DELETE FROM evidence WHERE id = ?1", [id])?;
        Ok(texts + connection.execute("DELETE FROM released_texts WHERE id = ?1", [id])? > 0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SUSPECT: Suspect<'_> = Suspect {
        server: "s",
        tool: "t",
        actor: "a",
        reason: "r",
        text: "text",
    };

    #[test]
    fn a_release_covers_one_text_of_one_tool_until_it_is_deleted() {
        let store = Store::in_memory().unwrap();
        let (evidence, id) = (store.evidence(), SUSPECT.id());
        assert!(!evidence.release(&id).unwrap());
        evidence.keep(&SUSPECT).unwrap();
        assert!(evidence.release(&id).unwrap());
        for other in [
            Suspect {
                text: "text.",
                ..SUSPECT
            },
            Suspect {
                tool: "u",
                ..SUSPECT
            },
        ] {
            assert!(!evidence.is_released(&other.id()).unwrap());
        }
        assert!(evidence.delete(&id).unwrap());
        assert!(!evidence.is_released(&id).unwrap());
    }

    #[test]
    fn old_evidence_expires() {
        let store = Store::in_memory().unwrap();
        store.evidence().keep(&SUSPECT).unwrap();
        assert_eq!(
            store.evidence().text(&SUSPECT.id()).unwrap().as_deref(),
            Some("text")
        );
        store
            .connection()
            .execute("UPDATE evidence SET seen_ms = 0", [])
            .unwrap();
        assert_eq!(store.evidence().list().unwrap(), []);
    }
}
