//! `mcpguard check`

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use fastmcp_worker::CommandCheck;
use nornir_cli_defaults::reader::Platform;
use serde::Deserialize;

use crate::failure::{FINDING, Outcome};
use crate::jsonl;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The worker's settings, for its guardrails and hardening
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// The device's platform, such as cisco_ios, eos, junos or linux
    #[arg(long)]
    platform: Option<Platform>,
    /// Read rows of {"command", "platform"} from standard input, and write {"allowed", "read_only", "reason"}
    #[arg(long, conflicts_with = "command")]
    jsonl: bool,
    /// The commands, each in quotes
    #[arg(required_unless_present = "jsonl")]
    command: Vec<String>,
}

#[derive(Deserialize)]
struct Row {
    command: String,
    platform: Option<String>,
}

pub(crate) fn run(arguments: &Arguments) -> Outcome {
    let check = CommandCheck::new(&super::worker_settings(arguments.config.as_deref())?);
    if arguments.jsonl {
        let expected = r#"a JSON object such as {"command": "show version"}"#;
        return jsonl::answer_rows(io::stdin().lock(), expected, |row: Row| {
            // A platform that we have no grammar for counts as unknown, as it does in the worker.
            let platform = row
                .platform
                .map_or(arguments.platform, |name| Platform::from_name(&name));
            check.judge(&row.command, platform)
        });
    }

    let (mut output, mut all_allowed) = (io::stdout().lock(), true);
    for command in &arguments.command {
        let judgement = check.judge(command, arguments.platform);
        let verdict = if judgement.allowed {
            "allowed"
        } else {
            "refused"
        };
        writeln!(
            output,
            "{verdict}  {command:?}\n         {}",
            judgement.reason
        )?;
        all_allowed &= judgement.allowed;
    }
    if all_allowed {
        return Ok(ExitCode::SUCCESS);
    }
    if arguments.command.len() > 1
        && !arguments
            .command
            .iter()
            .any(|command| command.contains(' '))
    {
        eprintln!("Each argument is one command. If you meant one, put it in quotes.");
    }
    Ok(ExitCode::from(FINDING))
}
