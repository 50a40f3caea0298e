//! `mcpguard redact`

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use nornir_cli_defaults::secrets;
use serde::{Deserialize, Serialize};

use crate::failure::{Failure, Outcome};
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
    let path = arguments
        .file
        .as_ref()
        .filter(|path| path.as_os_str() != "-");
    let name = path.map_or("standard input".to_owned(), |path| {
        path.display().to_string()
    });
    let unreadable = |source| Failure::Read {
        name: name.clone(),
        source,
    };
    let input: Box<dyn Read> = match path {
        Some(path) => Box::new(File::open(path).map_err(unreadable)?),
        None => Box::new(io::stdin().lock()),
    };
    if arguments.jsonl {
        let expected = r#"a JSON object such as {"text": "..."}"#;
        return jsonl::answer_rows(input, expected, |row: Row| Row {
            text: secrets::redact(&row.text).into_owned(),
        });
    }
    let text = io::read_to_string(input).map_err(unreadable)?;
    io::stdout()
        .lock()
        .write_all(secrets::redact(&text).as_bytes())?;
    Ok(ExitCode::SUCCESS)
}
