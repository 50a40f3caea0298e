//! `mcpguard review`

use std::io::{self, Write};
use std::process::ExitCode;

use anstyle::{AnsiColor, Style};
use gate_store::{DefinitionRecord, Standing, Store};
use guardrail_core::screen::visible;
use host_wrapper::Settings;
use host_wrapper::review::{self, Candidate, Line, Survey};

use super::servers::Servers;
use super::serving::{Threads, block_on};
use crate::failure::{FINDING, Failure, Outcome};
use crate::state;

const HEADING: Style = Style::new().bold();
const ADDED: Style = AnsiColor::Green.on_default();
const REMOVED: Style = AnsiColor::Red.on_default();
const WARNING: Style = AnsiColor::Yellow.on_default().bold();
const ASIDE: Style = Style::new().dimmed();

#[derive(clap::Args)]
#[command(after_help = "With no server, it reviews what running proxies have seen and hold.")]
pub(crate) struct Arguments {
    /// Accept without asking, except what the screen flags, which is left for a person
    #[arg(long)]
    accept_all: bool,
    /// Go through the rejected definitions again
    #[arg(long, conflicts_with = "accept_all")]
    rejected: bool,
    #[command(flatten)]
    servers: Servers,
}

#[derive(Default)]
struct Tally {
    accepted: usize,
    rejected: usize,
    left: usize,
}

pub(crate) fn run(arguments: &Arguments) -> Outcome {
    let (settings, store) = (arguments.servers.settings()?, state::store()?);
    let standing = if arguments.rejected {
        Standing::Rejected
    } else {
        Standing::Pending
    };
    let (surveys, all_reached) = survey(&settings)?;
    let mut candidates = Vec::new();
    if settings.servers.is_empty() {
        candidates = review::candidates(&store, standing)?;
    }
    for survey in surveys {
        candidates.extend(survey.candidates(&store, standing)?);
    }

    let mut out = anstream::stdout().lock();
    let Tally {
        accepted,
        rejected,
        left,
    } = decide(&mut out, &store, &candidates, arguments.accept_all)?;
    match candidates.len() {
        0 if !all_reached => {}
        0 => writeln!(out, "Nothing awaits review.")?,
        _ => writeln!(
            out,
            "{accepted} accepted, {rejected} rejected, {left} left for review."
        )?,
    }
    Ok(if left == 0 && all_reached {
        ExitCode::SUCCESS
    } else {
        ExitCode::from(FINDING)
    })
}

/// Reads all the servers at once, and tells whether each could be read.
pub(super) fn survey(settings: &Settings) -> Result<(Vec<Survey>, bool), Failure> {
    let surveys = settings.servers.iter().map(async |server| {
        let report = |error| eprintln!("error: server '{}': {error}", server.name());
        Survey::of(server, &settings.limits)
            .await
            .map_err(report)
            .ok()
    });
    let surveys = block_on(Threads::One, async {
        Ok(futures_util::future::join_all(surveys).await)
    })?;
    let all_reached = surveys.iter().all(Option::is_some);
    Ok((surveys.into_iter().flatten().collect(), all_reached))
}

fn decide(
    out: &mut impl Write,
    store: &Store,
    candidates: &[Candidate],
    mut accepts_all: bool,
) -> Result<Tally, Failure> {
    let (mut tally, mut can_ask) = (Tally::default(), !accepts_all);
    for candidate in candidates {
        let answer = if accepts_all && candidate.findings.is_empty() {
            writeln!(out, "accepted {}", title(&candidate.record))?;
            Answer::Accept
        } else {
            show(out, candidate)?;
            if can_ask {
                ask(out, candidate.findings.is_empty())?
            } else {
                Answer::Skip
            }
        };
        match answer {
            Answer::Accept | Answer::AcceptAll => {
                candidate.accept(store)?;
                tally.accepted += 1;
                accepts_all |= matches!(answer, Answer::AcceptAll);
            }
            Answer::Reject => {
                candidate.reject(store)?;
                tally.rejected += 1;
            }
            Answer::Skip => tally.left += 1,
            Answer::NobodyThere => (tally.left, can_ask) = (tally.left + 1, false),
        }
    }
    Ok(tally)
}

enum Answer {
    Accept,
    AcceptAll,
    Reject,
    Skip,
    NobodyThere,
}

/// A flagged definition is accepted only by a yes of its own.
fn ask(out: &mut impl Write, offers_all: bool) -> io::Result<Answer> {
    let all = if offers_all {
        ", [a]ll that are not flagged"
    } else {
        ""
    };
    loop {
        write!(out, "Accept it? [y]es, [n]o, [s]kip{all}: ")?;
        out.flush()?;
        let mut line = String::new();
        if io::stdin().read_line(&mut line)? == 0 {
            writeln!(out)?;
            return Ok(Answer::NobodyThere);
        }
        match line.trim().to_lowercase().as_str() {
            "y" | "yes" => return Ok(Answer::Accept),
            "a" | "all" if offers_all => return Ok(Answer::AcceptAll),
            "n" | "no" => return Ok(Answer::Reject),
            "s" | "skip" => return Ok(Answer::Skip),
            _ => {}
        }
    }
}

/// Such as `tool "read_file" of server 'files'`.
pub(super) fn title(record: &DefinitionRecord) -> String {
    let (kind, server) = (record.kind.replace('_', " "), record.server.escape_debug());
    match record.name.as_str() {
        "" => format!("the {kind} of server '{server}'"),
        name => format!("{kind} {name:?} of server '{server}'"),
    }
}

pub(super) fn show(out: &mut impl Write, candidate: &Candidate) -> io::Result<()> {
    let (record, change) = (
        &candidate.record,
        if candidate.is_changed() {
            "Changed"
        } else {
            "New"
        },
    );
    writeln!(out, "\n{HEADING}{change}: {}{HEADING:#}", title(record))?;
    writeln!(
        out,
        "{ASIDE}from {}\n{}{ASIDE:#}",
        visible(&record.origin),
        record.digest
    )?;
    if record.kind == "resources" {
        writeln!(
            out,
            "  Clients may list and read its resources, which are screened like any result."
        )?;
        return Ok(());
    }
    for line in candidate.lines() {
        match line {
            Line::Added(text) => writeln!(out, "{ADDED}+ {text}{ADDED:#}")?,
            Line::Removed(text) => writeln!(out, "{REMOVED}- {text}{REMOVED:#}")?,
            Line::Same(text) => writeln!(out, "  {text}")?,
            Line::Gap => writeln!(out, "{ASIDE}  ...{ASIDE:#}")?,
        }
    }
    for finding in &candidate.findings {
        writeln!(
            out,
            "{WARNING}! Flagged for {}{WARNING:#} at {}: {}",
            finding.reason(),
            finding.path,
            finding.excerpt
        )?;
    }
    Ok(())
}
