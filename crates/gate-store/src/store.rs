//! Opens the database and keeps its schema current.

use std::fs::{DirBuilder, OpenOptions};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rusqlite::{Connection, TransactionBehavior};

/// Each entry takes the schema one version further. Released entries never change.
const MIGRATIONS: &[&str] = &[
    include_str!("migrations/1-tokens.sql"),
    include_str!("migrations/2-definitions-and-evidence.sql"),
];

/// A handle on the database. Clones share one connection.
#[derive(Clone, Debug)]
pub struct Store {
    connection: Arc<Mutex<Connection>>,
}

/// Why the store could not be opened, read or written.
#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    /// The folder or the file is out of reach.
    #[error("cannot create {}: {source}; set MCPGUARD_STATE_DIR to a folder that you can write", path.display())]
    Create {
        /// The database file.
        path: PathBuf,
        /// The cause.
        source: std::io::Error,
    },
    /// A later release has migrated the database.
    #[error("the store has schema version {0}, which a newer mcpguard wrote; upgrade this one")]
    TooNew(u32),
    /// SQLite failed.
    #[error("the store failed: {0}")]
    Database(#[from] rusqlite::Error),
}

impl Store {
    /// Opens the store in a state folder, creating both for the owner's eyes only.
    pub fn open(folder: &Path) -> Result<Self, StoreError> {
        let path = folder.join("mcpguard.db");
        create_private(folder, &path).map_err(|source| StoreError::Create {
            path: path.clone(),
            source,
        })?;
        let connection = Connection::open(&path)?;
        connection.busy_timeout(Duration::from_secs(5))?;
        connection.pragma_update(None, "journal_mode", "WAL")?;
        Self::of(connection)
    }

    /// A store that ends with the process.
    pub fn in_memory() -> Result<Self, StoreError> {
        Self::of(Connection::open_in_memory()?)
    }

    fn of(mut connection: Connection) -> Result<Self, StoreError> {
        migrate(&mut connection)?;
        Ok(Self {
            connection: Arc::new(Mutex::new(connection)),
        })
    }

    pub(crate) fn connection(&self) -> MutexGuard<'_, Connection> {
        self.connection
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }
}

/// A time as the tables hold it.
pub(crate) fn time_of(milliseconds: i64) -> jiff::Timestamp {
    jiff::Timestamp::from_millisecond(milliseconds).unwrap_or(jiff::Timestamp::MAX)
}

/// SQLite gives its journal files the mode of the database, so this covers them too.
fn create_private(folder: &Path, file: &Path) -> std::io::Result<()> {
    let (mut folders, mut files) = (DirBuilder::new(), OpenOptions::new());
    #[cfg(unix)]
    {
        use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
        folders.mode(0o700);
        files.mode(0o600);
    }
    folders.recursive(true).create(folder)?;
    // Closing a second descriptor of an open database would drop this process's locks on it.
    match files.write(true).create_new(true).open(file) {
        Err(error) if error.kind() != std::io::ErrorKind::AlreadyExists => Err(error),
        _ => Ok(()),
    }
}

fn migrate(connection: &mut Connection) -> Result<(), StoreError> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let version: u32 = transaction.pragma_query_value(None, "user_version", |row| row.get(0))?;
    let pending = MIGRATIONS
        .get(version as usize..)
        .ok_or(StoreError::TooNew(version))?;
    for (migration, reached) in pending.iter().zip(version + 1..) {
        transaction.execute_batch(migration)?;
        transaction.pragma_update(None, "user_version", reached)?;
    }
    Ok(transaction.commit()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_store_from_a_later_release_is_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(folder.path()).unwrap();
        store
            .connection()
            .pragma_update(None, "user_version", 999)
            .unwrap();
        let error = Store::open(folder.path()).unwrap_err();
        assert!(
            error
                .to_string()
                .contains("version 999, which a newer mcpguard wrote")
        );
    }

    #[cfg(unix)]
    #[test]
    fn only_the_owner_can_read_the_store() {
        use std::os::unix::fs::PermissionsExt;
        let parent = tempfile::tempdir().unwrap();
        let folder = parent.path().join("state");
        let _store = Store::open(&folder).unwrap();
        let files = folder
            .read_dir()
            .unwrap()
            .map(|entry| entry.unwrap().path());
        for path in files.chain([folder.clone()]) {
            assert_eq!(
                path.metadata().unwrap().permissions().mode() & 0o077,
                0,
                "{path:?}"
            );
        }
    }
}
