//! `mcpguard screen`

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use guardrail_core::screen::{self, Finding};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::failure::{FINDING, Outcome};
use crate::input::Input;
use crate::jsonl;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Read rows of {"tool"} or {"text"}, and write rows of {"flagged", "reason"}
    #[arg(long)]
    jsonl: bool,
    /// A file of UTF-8 text; by default, standard input
    file: Option<PathBuf>,
}

#[derive(Deserialize)]
struct Fields {
    tool: Option<Value>,
    text: Option<String>,
}

#[derive(Deserialize)]
#[serde(try_from = "Fields")]
struct Row(Fields);

impl TryFrom<Fields> for Row {
    type Error = &'static str;

    fn try_from(fields: Fields) -> Result<Self, Self::Error> {
        (fields.tool.is_some() || fields.text.is_some())
            .then_some(Self(fields))
            .ok_or("nothing to screen")
    }
}

pub(crate) fn run(arguments: &Arguments) -> Outcome {
    let input = Input::open(arguments.file.as_deref())?;
    if arguments.jsonl {
        return jsonl::answer_rows(
            input.reader,
            r#"a JSON object with "tool" or "text""#,
            |Row(row)| {
                let in_tool = row
                    .tool
                    .and_then(|tool| screen::definition(&tool).into_iter().next());
                let finding = in_tool.or_else(|| screen::text(&row.text?));
                json!({"flagged": finding.is_some(), "reason": finding.as_ref().map_or("", Finding::reason)})
            },
        );
    }
    let Some(finding) = screen::text(&input.text()?) else {
        writeln!(io::stdout(), "Nothing flagged.")?;
        return Ok(ExitCode::SUCCESS);
    };
    writeln!(
        io::stdout(),
        "Flagged for {}: {}",
        finding.reason(),
        finding.excerpt
    )?;
    Ok(ExitCode::from(FINDING))
}
