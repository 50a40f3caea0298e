//! The guard that callers hold, and the proof that a command passed it.

use super::allowed::AllowedCommand;
use super::judge::judge;
use super::lexer::MAX_LINE;
use super::platform::{PlatformSet, Target};
use super::refusal::{Refusal, Unreadable};

/// The longest text, of all its lines together, in bytes.
pub(super) const MAX_TEXT: usize = 64 * 1024;

/// Passes the commands that are read-only, and those that the operator has allowed.
#[derive(Clone, Debug, Default)]
pub struct CommandGuard {
    allowed: Vec<AllowedCommand>,
    allow_all: bool,
}

impl CommandGuard {
    /// A guard that also passes these commands.
    pub fn new(allowed: Vec<AllowedCommand>) -> Self {
        Self {
            allowed,
            allow_all: false,
        }
    }

    /// A guard that passes any text, for an operator who has turned the reader off.
    pub fn danger_allow_all() -> Self {
        Self {
            allowed: Vec::new(),
            allow_all: true,
        }
    }

    /// Checks a command, or several on lines of their own. Passing allocates nothing.
    pub fn check(&self, text: &str, target: Target) -> Result<(), Refusal> {
        if self.allow_all {
            return Ok(());
        }
        check_characters(text)?;
        for line in lines(text) {
            judge(line, target, &self.allowed)
                .map_err(|objection| Refusal::of_line(line, target, objection))?;
        }
        Ok(())
    }

    /// Checks a command and returns the proof that it passed.
    pub fn clear(&self, text: &str, target: Target) -> Result<Cleared, Refusal> {
        self.check(text, target)?;
        Ok(Cleared {
            text: text.to_owned(),
            target,
        })
    }

    /// Checks a command, and says in one line why it passes.
    pub fn explain(&self, text: &str, target: Target) -> Result<String, Refusal> {
        self.check(text, target)?;
        if self.allow_all {
            return Ok("not read, as `tools.hardening.commands` is off".into());
        }
        let mut vouching = PlatformSet::EMPTY;
        for line in lines(text) {
            match judge(line, target, &[]) {
                Ok(platform) => vouching.insert(platform),
                Err(_) => return Ok("allowed by `tools.hardening.allow_commands`".into()),
            }
        }
        Ok(match target {
            Target::Platform(_) => format!("read-only on {vouching}"),
            _ => format!(
                "read-only on {vouching}, and disruptive on no other platform that it could reach"
            ),
        })
    }
}

/// A command that passed a [`CommandGuard`], unchanged.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cleared {
    text: String,
    target: Target,
}

impl Cleared {
    /// The text as it was given.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// What it was judged for.
    pub fn target(&self) -> Target {
        self.target
    }

    /// The lines to send, exactly as they were judged: none blank, no space around them.
    pub fn lines(&self) -> impl Iterator<Item = &str> {
        lines(&self.text)
    }
}

pub(super) fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines()
        .map(str::trim_ascii)
        .filter(|line| !line.is_empty())
}

/// Refuses text that would not reach the device as the lines that are judged.
pub(super) fn check_characters(text: &str) -> Result<(), Unreadable> {
    if text.len() > MAX_TEXT {
        return Err(Unreadable::TooLong);
    }
    let bytes = text.as_bytes();
    let mut line_start = 0;
    for (at, &byte) in bytes.iter().enumerate() {
        match byte {
            b'_' if bytes[at..].starts_with(b"_br_") => return Err(Unreadable::LineBreakMarker),
            b'{' if matches!(bytes.get(at + 1), Some(b'{' | b'%' | b'#')) => {
                return Err(Unreadable::Template);
            }
            b' '..=b'~' if at - line_start < MAX_LINE => {}
            b' '..=b'~' => return Err(Unreadable::TooLong),
            b'\n' => line_start = at + 1,
            b'\r' if bytes.get(at + 1) == Some(&b'\n') => {}
            // All before it is ASCII, so a character starts here.
            _ => {
                return Err(Unreadable::Character(
                    text[at..].chars().next().unwrap_or_default(),
                ));
            }
        }
    }
    if text.trim_ascii().is_empty() {
        Err(Unreadable::Empty)
    } else {
        Ok(())
    }
}
