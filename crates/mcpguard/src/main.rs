//! The `mcpguard` command: parses the command line, wires the crates together, and prints.

mod commands;
mod failure;
mod input;
mod jsonl;
mod logging;
mod state;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use tracing::level_filters::LevelFilter;

use crate::commands::serving::{Threads, block_on};
use crate::commands::{check, demo, evidence, pins, proxy, redact, review, screen, token, worker};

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
    /// Stand in front of any MCP server
    Proxy(proxy::Arguments),
    /// Accept or reject servers' new and changed definitions
    Review(review::Arguments),
    /// Share those decisions through a lock file
    #[command(subcommand)]
    Pins(pins::Action),
    /// Read, release or delete what the screen has quarantined
    #[command(subcommand)]
    Evidence(evidence::Action),
    /// Tell whether device commands would pass the guards, and why
    Check(check::Arguments),
    /// Print a file with its secrets removed
    Redact(redact::Arguments),
    /// Tell whether a text would be quarantined
    Screen(screen::Arguments),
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
        Command::Demo(arguments) => block_on(Threads::Many, demo::run(arguments)),
        Command::Worker(arguments) => block_on(arguments.threads(), worker::run(arguments)),
        Command::Proxy(arguments) => proxy::run(arguments),
        Command::Review(arguments) => review::run(&arguments),
        Command::Pins(action) => pins::run(&action),
        Command::Evidence(action) => evidence::run(&action),
        Command::Check(arguments) => check::run(&arguments),
        Command::Redact(arguments) => redact::run(&arguments),
        Command::Screen(arguments) => screen::run(&arguments),
        Command::Token(action) => token::run(action),
    };
    outcome.unwrap_or_else(failure::Failure::report)
}
