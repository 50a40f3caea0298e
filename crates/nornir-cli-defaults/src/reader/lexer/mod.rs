//! Splits one line into stages and words, as a platform's command line does, without allocating.

mod cli;
mod routeros;
mod shell;

use std::ops::Range;

use super::group::{self, Groups};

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
    #[error("has `{0}` where a shell would interpret it. Put the text in single quotes")]
    Punctuation(char),
    #[error("has `{0}` where a shell would expand it. Put the text in single quotes")]
    Expansion(char),
    #[error("uses scripting (`{0}`), which cannot be checked. Send one plain command")]
    Script(char),
    #[error("has `?`, which asks for help and leaves the line half typed. Leave it out")]
    Help,
    #[error(
        "has an open quote, bracket or escape, so the device may join the next command \
         to it. Close it"
    )]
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
    /// The groups of the words after the first.
    later: Groups,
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
pub(super) struct Line<'a> {
    pub(super) typed: &'a str,
    /// It has nothing that a shell and a network CLI would split differently.
    plain: bool,
    split_as: Option<Syntax>,
    /// The words, end to end, without their quotes.
    text: [u8; MAX_LINE],
    length: usize,
    words: [Span; MAX_WORDS],
    word_count: usize,
    word_start: usize,
    in_word: bool,
    stages: [Stage; MAX_STAGES],
    stage_count: usize,
    open: Stage,
    pub(super) flaw: Option<Flaw>,
}

#[derive(Clone, Copy, Default)]
struct Span {
    start: u16,
    end: u16,
    group: u8,
}

impl<'a> Line<'a> {
    #[inline]
    pub(super) fn new(typed: &'a str) -> Self {
        Self {
            typed,
            plain: typed.bytes().fold(true, |plain, byte| {
                plain & (is_plain(byte) | (byte == b' '))
            }),
            split_as: None,
            text: [0; MAX_LINE],
            length: 0,
            words: [Span::default(); MAX_WORDS],
            word_count: 0,
            word_start: 0,
            in_word: false,
            stages: [Stage::default(); MAX_STAGES],
            stage_count: 0,
            open: Stage::default(),
            flaw: None,
        }
    }

    /// Whether this syntax gives the line the same stages and words as [`Syntax::Cli`].
    pub(super) fn splits_like_cli(&self, syntax: Syntax) -> bool {
        match syntax {
            Syntax::Cli => true,
            Syntax::Shell | Syntax::CliThenShell => self.plain,
            Syntax::RouterOs => self.plain && !self.typed.contains('/'),
        }
    }

    /// Splits the line, unless it is already split this way.
    #[inline]
    pub(super) fn split(&mut self, syntax: Syntax) {
        let syntax = if self.splits_like_cli(syntax) {
            Syntax::Cli
        } else {
            syntax
        };
        if self.split_as.replace(syntax) != Some(syntax) {
            self.split_anew(syntax);
        }
    }

    fn split_anew(&mut self, syntax: Syntax) {
        (
            self.length,
            self.word_start,
            self.word_count,
            self.stage_count,
        ) = (0, 0, 0, 0);
        (self.open, self.flaw) = (Stage::default(), None);
        let typed = self.typed.as_bytes();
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
            spans: &self.words[stage.words.0.into()..stage.words.1.into()],
            later: stage.later,
        }
    }

    fn push(&mut self, byte: u8) {
        self.text[self.length] = byte;
        self.length += 1;
        self.in_word = true;
    }

    /// Takes the first character of `rest`, and the plain ones after it. Returns how many.
    fn push_run(&mut self, rest: &[u8]) -> usize {
        let count = 1 + rest[1..].iter().take_while(|&&byte| is_plain(byte)).count();
        self.text[self.length..][..count].copy_from_slice(&rest[..count]);
        self.length += count;
        self.in_word = true;
        count
    }

    fn end_word(&mut self) {
        if !std::mem::take(&mut self.in_word) {
            return;
        }
        if self.word_count == MAX_WORDS {
            return self.note(Flaw::TooComplex);
        }
        let (start, end) = (self.word_start, self.length);
        let group = group::of(&self.text[start..end]);
        if self.word_count > self.open.words.0.into() {
            self.open.later |= 1 << group;
        }
        self.words[self.word_count] = Span {
            start: start as u16,
            end: end as u16,
            group,
        };
        self.word_count += 1;
        self.word_start = end;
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

/// A character that is only ever part of a word, to a network CLI and to a shell.
fn is_plain(byte: u8) -> bool {
    byte.is_ascii_alphabetic() | matches!(byte, b'*'..=b':' | b'_')
}

/// The words of a stage.
#[derive(Clone, Copy)]
pub(super) struct Words<'a> {
    text: &'a [u8],
    spans: &'a [Span],
    /// The groups of the words after the first, and perhaps more.
    pub(super) later: Groups,
}

#[derive(Clone, Copy)]
pub(super) struct Word<'a> {
    pub(super) text: &'a [u8],
    pub(super) group: u8,
}

impl<'a> Words<'a> {
    pub(super) fn len(self) -> usize {
        self.spans.len()
    }

    pub(super) fn iter(self) -> impl Iterator<Item = Word<'a>> {
        self.spans.iter().map(move |span| Word {
            text: &self.text[span.start.into()..span.end.into()],
            group: span.group,
        })
    }

    pub(super) fn texts(self) -> impl Iterator<Item = &'a [u8]> {
        self.iter().map(|word| word.text)
    }

    pub(super) fn skip(self, count: usize) -> Self {
        Self {
            spans: &self.spans[count..],
            ..self
        }
    }
}
