//! `mcpguard redact`

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use nornir_cli_defaults::secrets;
use serde::{Deserialize, Serialize};

use crate::failure::Outcome;
use crate::input::Input;
use crate::jsonl;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Read rows of {"text"}, and write rows of {"text"}
    #[arg(long)]
    jsonl: bool,
    /// A file of UTF-8 text; by default, standard input
    file: Option<PathBuf>,
}

#[derive(Deserialize, Serialize)]
struct Row {
    text: String,
}

pub(crate) fn run(arguments: &Arguments) -> Outcome {
    let input = Input::open(arguments.file.as_deref())?;
    if arguments.jsonl {
        let expected = r#"a JSON object such as {"text": "..."}"#;
        return jsonl::answer_rows(input.reader, expected, |row: Row| Row {
            text: secrets::redact(&row.text).into_owned(),
        });
    }
    let text = input.text()?;
    io::stdout()
        .lock()
        .write_all(secrets::redact(&text).as_bytes())?;
    Ok(ExitCode::SUCCESS)
}
