//! `mcpguard token`

use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Duration;

use clap::builder::NonEmptyStringValueParser;
use gate_store::TokenDigest;
use uuid::Uuid;

use crate::failure::{FINDING, Outcome};
use crate::state;

#[derive(clap::Subcommand)]
pub(crate) enum Action {
    /// Make a token and print it, this once
    Create {
        /// Who the token stands for
        #[arg(value_parser = NonEmptyStringValueParser::new())]
        username: String,
        /// Its lifetime; by default it has no end
        #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..))]
        expire: Option<u64>,
    },
    /// List the tokens by fingerprint
    List,
    /// Delete a token, or all of one user's
    Delete {
        /// A fingerprint from the list, or a username
        which: String,
    },
}

pub(crate) fn run(action: Action) -> Outcome {
    let (tokens, mut output) = (state::store()?.tokens(None), io::stdout().lock());
    match action {
        Action::Create { username, expire } => {
            let token = format!(
                "mcpguard_{}{}",
                Uuid::new_v4().simple(),
                Uuid::new_v4().simple()
            );
            tokens.insert(
                &username,
                &TokenDigest::of(&token),
                expire.map(Duration::from_secs),
            )?;
            writeln!(output, "{token}")?;
        }
        Action::List => {
            for record in tokens.list()? {
                let expires = record
                    .expires
                    .map_or("never".to_owned(), |time| format!("{time:.0}"));
                let (fingerprint, username) =
                    (record.digest.fingerprint(), record.username.escape_debug());
                writeln!(
                    output,
                    "{fingerprint}  {username}  created {:.0}  expires {expires}",
                    record.created
                )?;
            }
        }
        Action::Delete { which } => {
            let deleted = tokens.delete(|record| {
                record.username == which || record.digest.fingerprint() == which
            })?;
            writeln!(output, "deleted {deleted}")?;
            if deleted == 0 {
                return Ok(ExitCode::from(FINDING));
            }
        }
    }
    Ok(ExitCode::SUCCESS)
}
