//! Tells the model what was understood, and what to do.

use super::grammar::Grammar;
use super::guard::MAX_TEXT;
use super::judge::{Cause, Objection};
use super::lexer::{Joint, Line, MAX_LINE};
use super::platform::Target;
use super::rules::Role;

/// The most characters of a command that a message repeats.
const MAX_QUOTED: usize = 60;

/// Why a command may not run, in words for the model that sent it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(String);

/// Text that is refused before any platform reads it.
#[derive(Debug, thiserror::Error)]
pub(super) enum Unreadable {
    #[error("The command is empty. Send a command such as `show version`.")]
    Empty,
    #[error(
        "The command is too long. Keep a line to {MAX_LINE} bytes and the whole to {MAX_TEXT}."
    )]
    TooLong,
    #[error(
        "The command contains `_br_`, which is sent as a line break. Send each command by itself."
    )]
    LineBreakMarker,
    #[error(
        "The command contains a Jinja template, so what would be sent is not known. \
         Write the command out."
    )]
    Template,
    #[error(
        "The command contains the character U+{:04X}, which a device may take as an editing key, \
         a line break or another letter. Use printable ASCII only.",
        u32::from(*.0)
    )]
    Character(char),
}

impl From<Unreadable> for Refusal {
    fn from(cause: Unreadable) -> Self {
        Self(cause.to_string())
    }
}

impl Refusal {
    /// `typed` is printable ASCII. Only its leading words are repeated, as a later one may be a
    /// password, and refusals are logged.
    pub(super) fn of_line(typed: &str, target: Target, objection: Objection) -> Self {
        let Objection { platform, cause } = objection;
        let (index, rule) = match cause {
            Cause::Flaw(flaw) => return Self(format!("The command {flaw}.")),
            Cause::Stage(index, rule) => (index, rule),
        };
        let grammar = Grammar::of(platform);
        let mut line = Line::new(typed);
        line.split(grammar.syntax);
        let stage = &line.stages()[index];
        let words = line.words(stage);
        let (_, wrappers) = grammar.find(stage, words);
        let pipe = if stage.joint == Joint::Command {
            ""
        } else {
            "| "
        };
        let said: Vec<String> = words
            .texts()
            .map(|word| String::from_utf8_lossy(word).into())
            .collect();

        let understood = match rule.map(|rule| (rule, rule.role)) {
            Some((rule, Role::Refuse(effect) | Role::Doubt(effect))) => {
                let keywords = rule.pattern.keywords(words.skip(wrappers));
                let shown = keywords
                    .iter()
                    .rposition(Option::is_some)
                    .map_or(1, |last| last + 1);
                let pairs = keywords.into_iter().zip(&said[wrappers..]).take(shown);
                let meant: Vec<String> = pairs
                    .map(|(keyword, word)| keyword.unwrap_or_else(|| word.clone()))
                    .collect();
                let (said, meant) = (quote(pipe, &said[..wrappers + shown]), quote(pipe, &meant));
                if said == meant {
                    format!("{said} on {platform} {effect}")
                } else {
                    format!("{said} is {meant} on {platform}, which {effect}")
                }
            }
            _ => {
                let mut said = said;
                if said.len() > wrappers + 2 {
                    said.splice(wrappers + 2.., ["...".to_owned()]);
                }
                let place = match target {
                    Target::Platform(_) => platform.name(),
                    _ => "any platform that it could reach",
                };
                format!(
                    "{} is not known to be read-only on {place}",
                    quote(pipe, &said)
                )
            }
        };
        Self(format!(
            "{understood}. Only read-only commands such as `{}` may run.",
            grammar.example
        ))
    }
}

fn quote(pipe: &str, words: &[String]) -> String {
    let text = words.join(" ");
    match text
        .get(..MAX_QUOTED)
        .filter(|start| start.len() < text.len())
    {
        Some(start) => format!("`{pipe}{start}...`"),
        None => format!("`{pipe}{text}`"),
    }
}
