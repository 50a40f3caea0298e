//! The `mcpguard` command: parses the command line, wires the crates together, and prints.

mod commands;
mod failure;
mod jsonl;
mod logging;
mod state;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use tracing::level_filters::LevelFilter;

use crate::commands::{check, demo, redact, token, worker};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Hand real tools to an AI client without handing it the power to do harm.
#[derive(Parser)]
#[command(
    version,
    after_help = "Exit status: 0 success, 1 a refusal or finding, 2 bad usage or configuration."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// See the guards at work on simulated devices; it needs no set-up
    Demo(demo::Arguments),
    /// Serve network automation tasks over MCP, behind the guards
    Worker(worker::Arguments),
    /// Tell whether device commands would pass the guards, and why
    Check(check::Arguments),
    /// Print a file with its secrets removed
    Redact(redact::Arguments),
    /// Manage bearer tokens
    #[command(subcommand)]
    Token(token::Action),
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    logging::start(match cli.command {
        Command::Demo(_) => LevelFilter::ERROR,
        _ => LevelFilter::INFO,
    });
    let outcome = match cli.command {
        Command::Demo(arguments) => commands::serve(demo::run(arguments)),
        Command::Worker(arguments) => commands::serve(worker::run(arguments)),
        Command::Check(arguments) => check::run(&arguments),
        Command::Redact(arguments) => redact::run(&arguments),
        Command::Token(action) => token::run(action),
    };
    outcome.unwrap_or_else(failure::Failure::report)
}
