//! One line typed at a device, and everything that comes back until its next prompt.
//!
//! A byte stream does not say where output ends: a log or a banner can hold the device's exact
//! prompt, and a packet can end just after it. So a prompt is put to the test with a bare Enter.
//! A device that was waiting shows the prompt again; one that was still printing prints on.

use std::time::Duration;

use super::dialect::{Dialect, Mark};
use super::echo::Echo;
use super::screen::Screen;
use super::transcript::Transcript;

/// The most that one command may print.
const MAX_OUTPUT_BYTES: usize = 16 << 20;

/// Silence for this long shows that a line which looks like a question is one.
const SHORT_SILENCE: Duration = Duration::from_secs(1);

/// Silence for this long shows that a line which looks like another prompt is one.
const LONG_SILENCE: Duration = Duration::from_secs(10);

/// A device that stops at its prompt this often, and never just repeats it, never will.
const MAX_FAILED_TESTS: usize = 8;

/// What the driver needs next.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Next<'a> {
    /// More bytes.
    Read,
    /// More bytes or, if none come for this long, a call of [`Exchange::fell_silent`].
    ReadWithin(Duration),
    /// This typed, and then more bytes.
    Type(&'a str),
    /// Nothing: the device is at its prompt.
    Done,
}

/// Why a session can no longer be trusted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Doubt {
    #[error("the device asked {0:?}; questions are never answered, so the session was closed")]
    Question(String),
    #[error("the device's pager waits at {0:?}; turn paging off for this account")]
    StuckPager(String),
    #[error("the prompt changed to {0:?}, so the session was closed")]
    PromptChanged(String),
    #[error(
        "the device prints other text with each {0:?} prompt, so the end of its output cannot \
         be told; correct the host's `platform`"
    )]
    NoisyPrompt(String),
    #[error("the device did not echo the command, so its output cannot be told from other text")]
    NoEcho,
    #[error(
        "the login led to a Unix shell ({0:?}), not to this platform's command line; \
         correct the host's `platform` or the account's shell"
    )]
    UnixShell(String),
    #[error("the output is over {} MiB; narrow the command with a filter", MAX_OUTPUT_BYTES >> 20)]
    TooLong,
}

/// When a prompt may be believed without the test.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Trust {
    Never,
    /// After this many lines, which is where the same command's tested output ended last time.
    AfterLines(usize),
    /// Output cannot contain the prompt.
    Always,
}

/// What a device answered.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Reply {
    pub(crate) output: String,
    pub(crate) prompt: String,
    pub(crate) echoed: bool,
    /// How far to trust the prompt when this command is next sent.
    pub(crate) trust: Trust,
}

pub(crate) struct Exchange<'a> {
    screen: &'a mut Screen,
    transcript: Transcript<'a>,
    trust: Trust,
    /// What to type, once, if the device asks for a password.
    secret: Option<&'a str>,
    /// Whether a banner may still ask for a key.
    in_banner: bool,
    test: Option<Test>,
    failed_tests: usize,
    /// The number of the line at which a page was last turned.
    paged_at: Option<usize>,
    received: usize,
}

/// An Enter that was typed at what looked like the prompt.
struct Test {
    prompt: String,
    at_line: usize,
}

impl<'a> Exchange<'a> {
    /// Reads a login's banner, up to the first prompt.
    pub(crate) fn login(screen: &'a mut Screen, dialect: &'a Dialect) -> Self {
        screen.clear();
        Self {
            screen,
            transcript: Transcript::new(dialect),
            trust: Trust::Never,
            secret: None,
            in_banner: true,
            test: None,
            failed_tests: 0,
            paged_at: None,
            received: 0,
        }
    }

    /// Reads the answer to a line that prepares the session, and may change the prompt.
    pub(crate) fn setup(screen: &'a mut Screen, dialect: &'a Dialect, line: &str) -> Self {
        let mut exchange = Self::login(screen, dialect);
        exchange.transcript.echo = Some(Echo::new(line));
        exchange.trust = Trust::Always;
        exchange.in_banner = false;
        exchange
    }

    /// Answers one request for a password with `keys`.
    pub(crate) fn with_secret(mut self, keys: Option<&'a str>) -> Self {
        self.secret = keys;
        self
    }

    /// Makes this a command: it must end at `prompt` and, if the device echoes, begin with its echo.
    pub(crate) fn ending_at(mut self, prompt: &'a str, echoes: bool, trust: Trust) -> Self {
        self.transcript.prompt = Some(prompt);
        self.transcript.echo_required = echoes;
        self.trust = trust;
        self
    }

    /// Takes the next bytes, cut anywhere.
    pub(crate) fn feed(&mut self, bytes: &[u8]) -> Result<Next<'a>, Doubt> {
        // Cursor movements make text longer than its bytes, so both are measured, and often.
        for piece in bytes.chunks(4096) {
            self.received += piece.len();
            self.screen.feed(piece, |line| self.transcript.add(&line));
            if self.received.max(self.transcript.text.len()) > MAX_OUTPUT_BYTES {
                return Err(Doubt::TooLong);
            }
        }
        Ok(self
            .screen
            .tail()
            .map_or(Next::Read, |tail| self.decide(tail)))
    }

    fn decide(&mut self, tail: String) -> Next<'a> {
        let dialect = self.transcript.dialect;
        if self.transcript.is_prompt(&tail) {
            return self.at_prompt(tail);
        }
        let last_words = if tail.is_empty() {
            self.transcript.last_line()
        } else {
            &tail
        };
        if self.in_banner && Mark::AnyKey.is_in(last_words) {
            self.in_banner = false;
            return Next::Type(dialect.enter);
        }
        // Only a space is ever typed, since it does no harm if the mark was output after all.
        if Mark::Pager.is_in(&tail) && self.paged_at != Some(self.transcript.lines) {
            self.paged_at = Some(self.transcript.lines);
            self.screen.clear();
            return Next::Type(" ");
        }
        if let Some(keys) = self.secret.take_if(|_| Mark::Password.is_in(&tail)) {
            self.screen.clear();
            return Next::Type(keys);
        }
        if self.transcript.awaits_echo() {
            return Next::Read;
        }
        if self.may_end_in_prompt(&tail) {
            return Next::ReadWithin(SHORT_SILENCE);
        }
        match self.suspect(tail) {
            Some(Doubt::PromptChanged(_)) => Next::ReadWithin(LONG_SILENCE),
            Some(_) => Next::ReadWithin(SHORT_SILENCE),
            None => Next::Read,
        }
    }

    fn at_prompt(&mut self, prompt: String) -> Next<'a> {
        let transcript = &self.transcript;
        if transcript.awaits_echo() {
            return Next::ReadWithin(LONG_SILENCE);
        }
        let Some(test) = &self.test else {
            return if self.believes_prompt() {
                Next::Done
            } else {
                self.start_test(prompt)
            };
        };
        if transcript.lines == test.at_line {
            return Next::Read;
        }
        let same = |other: &str| transcript.dialect.is_same_prompt(other, &prompt);
        let repeated = (transcript.last_prompt.as_ref())
            .is_some_and(|(last, line)| *line >= test.at_line && same(last));
        // A prompt that is still being learnt may have more lines than the one that we see.
        if repeated || transcript.prompt.is_none() && same(&test.prompt) {
            return Next::Done;
        }
        // The tested line was output. The Enter is answered next, unless the device discarded it.
        Next::ReadWithin(SHORT_SILENCE)
    }

    fn believes_prompt(&self) -> bool {
        let transcript = &self.transcript;
        match self.trust {
            Trust::Never => false,
            Trust::AfterLines(_) => self.trust == transcript.trust(),
            Trust::Always => transcript.echoed,
        }
    }

    fn start_test(&mut self, prompt: String) -> Next<'a> {
        let at_line = self.transcript.lines;
        self.test = Some(Test { prompt, at_line });
        Next::Type(self.transcript.dialect.enter)
    }

    /// Whether this could be output with no line break of its own, and then the prompt.
    fn may_end_in_prompt(&self, tail: &str) -> bool {
        let transcript = &self.transcript;
        // If the Enter brought such a line again, it is another prompt.
        transcript.split_line.is_none()
            && transcript.prompt.is_some_and(|ours| tail.ends_with(ours))
            && !Mark::Question.is_in(tail)
    }

    /// What is wrong if the device stays at this unfinished line.
    fn suspect(&self, tail: String) -> Option<Doubt> {
        let learning = self.transcript.prompt.is_none();
        if Mark::Question.is_in(&tail) || Mark::Password.is_in(&tail) {
            Some(Doubt::Question(tail))
        } else if Mark::Pager.is_in(&tail) || tail == ":" {
            Some(Doubt::StuckPager(tail))
        } else if learning {
            Mark::UnixPrompt
                .is_in(&tail)
                .then_some(Doubt::UnixShell(tail))
        } else {
            let changed = self.transcript.dialect.resembles_prompt(&tail);
            changed.then_some(Doubt::PromptChanged(tail))
        }
    }

    /// Takes the news that nothing came within the time that [`Next::ReadWithin`] gave.
    pub(crate) fn fell_silent(&mut self) -> Result<Next<'a>, Doubt> {
        let tail = self.screen.tail().unwrap_or_default();
        if self.transcript.awaits_echo() {
            return Err(Doubt::NoEcho);
        }
        if self.transcript.is_prompt(&tail) {
            self.failed_tests += 1;
            if self.failed_tests == MAX_FAILED_TESTS {
                return Err(Doubt::NoisyPrompt(tail));
            }
            return Ok(self.start_test(tail));
        }
        if self.may_end_in_prompt(&tail) {
            self.transcript.split_line = Some(self.transcript.lines + 1);
            return Ok(self.start_test(tail));
        }
        self.suspect(tail).map_or(Ok(Next::Read), Err)
    }

    /// The answer, once the driver is [`Next::Done`].
    pub(crate) fn into_reply(self) -> Reply {
        let trust = self.transcript.trust();
        Reply {
            prompt: self.screen.tail().unwrap_or_default(),
            echoed: self.transcript.echoed,
            trust,
            output: self.transcript.into_output(),
        }
    }
}

/// Whether bytes that came to an idle session leave it at `prompt`, having said nothing.
pub(crate) fn is_quiet(screen: &mut Screen, dialect: &Dialect, prompt: &str, bytes: &[u8]) -> bool {
    let mut quiet = true;
    screen.feed(bytes, |line| {
        let words = line.text.trim();
        quiet &= dialect.is_filler(words) || dialect.is_same_prompt(prompt, words);
    });
    quiet && (screen.tail()).is_some_and(|tail| dialect.is_same_prompt(prompt, &tail))
}
