//! Splits one line into stages and words, as a platform's command line does, without allocating.

mod cli;
mod routeros;
mod shell;

use std::ops::Range;

/// The longest line, in bytes.
pub(super) const MAX_LINE: usize = 1024;
const MAX_WORDS: usize = 128;
const MAX_STAGES: usize = 32;

/// How a command line treats quotes, pipes and separators.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Syntax {
    #[default]
    Cli,
    /// A network CLI that hands all that follows the first `|` to a shell.
    CliThenShell,
    Shell,
    RouterOs,
}

/// Something in a line that no rule can vouch for, whatever the words are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub(super) enum Flaw {
    // The mildest comes first: a line is known by its worst flaw.
    #[error("has `{0}` where the device would interpret it. Put the text in single quotes")]
    Special(char),
    #[error("uses scripting (`{0}`), which cannot be checked. Send one plain command")]
    Script(char),
    #[error("has `?`, which asks for help and leaves the line half typed. Leave it out")]
    Help,
    #[error("is unfinished, so the device would join the next command to it. Close it")]
    Unfinished,
    #[error("redirects to or from a file. Leave that out; the output is returned to you")]
    Redirect,
    #[error("has `&`, which starts another command. Send each command by itself")]
    Ampersand,
    #[error("runs a command inside another. Send each command by itself")]
    Substitution,
    #[error("has over {MAX_WORDS} words or {MAX_STAGES} parts. Send a shorter command")]
    TooComplex,
}

impl Flaw {
    /// Whether the line is merely not understood, as opposed to able to do harm.
    pub(super) fn is_mild(self) -> bool {
        self <= Self::Help
    }
}

/// What comes before a stage.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Joint {
    /// The start of the line, or a separator such as `;`.
    #[default]
    Command,
    Pipe,
    /// A `|` with no space before it, which may be part of a regular expression.
    TightPipe,
    /// A `|` between double quotes, which only some network CLIs respect.
    QuotedPipe,
}

/// The most suspicious `>` in a stage on a network CLI.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Angle {
    #[default]
    None,
    Quoted,
    InsideWord,
    StartsWord,
}

/// One command, or one filter of its output.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Stage {
    pub(super) joint: Joint,
    pub(super) angle: Angle,
    /// The [`initial`] of every word after the first.
    initials: u64,
    words: (u16, u16),
    typed: (u16, u16),
}

impl Stage {
    /// Where the stage is in the line as typed.
    pub(super) fn typed(&self) -> Range<usize> {
        self.typed.0.into()..self.typed.1.into()
    }
}

/// A line of printable ASCII, split. The buffers are reused from one syntax to the next.
pub(super) struct Line {
    /// The words, end to end, without their quotes.
    text: [u8; MAX_LINE],
    length: usize,
    /// Word `n` is `text[bounds[n]..bounds[n + 1]]`.
    bounds: [u16; MAX_WORDS + 1],
    word_count: usize,
    in_word: bool,
    stages: [Stage; MAX_STAGES],
    stage_count: usize,
    open: Stage,
    pub(super) flaw: Option<Flaw>,
}

impl Line {
    pub(super) fn new() -> Self {
        Self {
            text: [0; MAX_LINE],
            length: 0,
            bounds: [0; MAX_WORDS + 1],
            word_count: 0,
            in_word: false,
            stages: [Stage::default(); MAX_STAGES],
            stage_count: 0,
            open: Stage::default(),
            flaw: None,
        }
    }

    pub(super) fn split(&mut self, typed: &[u8], syntax: Syntax) {
        (self.length, self.word_count, self.stage_count) = (0, 0, 0);
        (self.open, self.flaw) = (Stage::default(), None);
        if typed.len() > MAX_LINE {
            return self.note(Flaw::TooComplex);
        }
        match syntax {
            Syntax::Cli => cli::split(self, typed),
            Syntax::CliThenShell => {
                let pipe = memchr::memchr(b'|', typed).unwrap_or(typed.len());
                cli::split(self, &typed[..pipe]);
                shell::split(self, typed, pipe);
            }
            Syntax::Shell => shell::split(self, typed, 0),
            Syntax::RouterOs => routeros::split(self, typed),
        }
        self.next_stage(typed.len()..typed.len(), Joint::Command);
    }

    pub(super) fn stages(&self) -> &[Stage] {
        &self.stages[..self.stage_count]
    }

    pub(super) fn words(&self, stage: &Stage) -> Words<'_> {
        Words {
            text: &self.text,
            bounds: &self.bounds[stage.words.0.into()..=stage.words.1.into()],
            initials: stage.initials,
        }
    }

    fn push(&mut self, byte: u8) {
        self.text[self.length] = byte;
        self.length += 1;
        self.in_word = true;
    }

    fn end_word(&mut self) {
        if !std::mem::take(&mut self.in_word) {
            return;
        }
        if self.word_count == MAX_WORDS {
            return self.note(Flaw::TooComplex);
        }
        if self.word_count > self.open.words.0.into() {
            let start = self.bounds[self.word_count].into();
            self.open.initials |= 1 << initial(&self.text[start..self.length]);
        }
        self.word_count += 1;
        self.bounds[self.word_count] = self.length as u16;
    }

    /// Ends the open stage at `separator` and opens another after it.
    fn next_stage(&mut self, separator: Range<usize>, joint: Joint) {
        self.end_word();
        let mut stage = self.open;
        stage.words.1 = self.word_count as u16;
        stage.typed.1 = separator.start as u16;
        match self.stages.get_mut(self.stage_count) {
            Some(slot) => {
                *slot = stage;
                self.stage_count += 1;
            }
            None => self.note(Flaw::TooComplex),
        }
        self.open = Stage {
            joint,
            words: (stage.words.1, 0),
            typed: (separator.end as u16, 0),
            ..Stage::default()
        };
    }

    fn note(&mut self, flaw: Flaw) {
        self.flaw = self.flaw.max(Some(flaw));
    }
}

/// The words of a stage.
#[derive(Clone, Copy)]
pub(super) struct Words<'a> {
    text: &'a [u8],
    bounds: &'a [u16],
    /// One bit for the [`initial`] of each word after the first, and perhaps more.
    pub(super) initials: u64,
}

impl<'a> Words<'a> {
    pub(super) fn len(self) -> usize {
        self.bounds.len() - 1
    }

    pub(super) fn iter(self) -> impl Iterator<Item = &'a [u8]> {
        self.bounds
            .windows(2)
            .map(move |ends| &self.text[ends[0].into()..ends[1].into()])
    }

    pub(super) fn skip(self, count: usize) -> Self {
        Self {
            bounds: &self.bounds[count..],
            ..self
        }
    }
}

/// Sorts words into 64 groups by their first character, in either case. No word is in group 0.
pub(super) fn initial(word: &[u8]) -> usize {
    match word.first() {
        Some(letter) if letter.is_ascii_alphabetic() => usize::from(letter & 31),
        Some(other) => usize::from(other & 31) + 32,
        None => 32,
    }
}
