//! Durable state for the gate, in one SQLite file that many processes may share.
//!
//! ```
//! use gate_store::{Store, TokenDigest};
//!
//! let folder = tempfile::tempdir()?;
//! let store = Store::open(folder.path())?;
//! let tokens = store.tokens(None);
//! tokens.insert("alice", &TokenDigest::of("s3cret"), None)?;
//! assert_eq!(tokens.owner(&TokenDigest::of("s3cret"))?.as_deref(), Some("alice"));
//! assert_eq!(tokens.owner(&TokenDigest::of("guess"))?, None);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod definitions;
mod evidence;
mod store;
mod tokens;

pub use definitions::{DefinitionRecord, Definitions, Standing};
pub use evidence::{Evidence, EvidenceRecord, Suspect};
pub use store::{Store, StoreError};
pub use tokens::{TokenDigest, TokenRecord, Tokens};
