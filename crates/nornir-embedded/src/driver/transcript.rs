//! Sorts the lines that a device sends into echo, output and prompts.

use super::dialect::Dialect;
use super::echo::{Echo, Likeness};
use super::exchange::Trust;
use super::screen::Line;

/// The finished lines of an exchange.
pub(super) struct Transcript<'a> {
    pub(super) dialect: &'a Dialect,
    /// `None` while the prompt is being learnt.
    pub(super) prompt: Option<&'a str>,
    pub(super) echo: Option<Echo>,
    pub(super) echo_required: bool,
    pub(super) echoed: bool,
    /// Something other than an exact echo came first, so the true echo may be yet to come.
    unclear_start: bool,
    /// The output has a line that begins with the prompt.
    imitates_prompt: bool,
    pub(super) text: String,
    /// The length of `text` without the blank lines and prompts at its end.
    output_length: usize,
    pub(super) lines: usize,
    /// The latest prompt that has no output after it, and its line's number.
    pub(super) last_prompt: Option<(String, usize)>,
    /// The line, counted from 1, that seems to be the end of the output joined to the prompt.
    pub(super) split_line: Option<usize>,
}

impl<'a> Transcript<'a> {
    pub(super) fn new(dialect: &'a Dialect) -> Self {
        Self {
            dialect,
            prompt: None,
            echo: None,
            echo_required: false,
            echoed: false,
            unclear_start: false,
            imitates_prompt: false,
            text: String::new(),
            output_length: 0,
            lines: 0,
            last_prompt: None,
            split_line: None,
        }
    }

    pub(super) fn add(&mut self, line: &Line<'_>) {
        self.lines += 1;
        if self.is_echo(line) {
            return;
        }
        if self.split_line == Some(self.lines)
            && let Some(prompt) = self.prompt
            && let Some(output) = line.text.trim_end().strip_suffix(prompt)
        {
            self.push(output);
            return self.push(prompt);
        }
        self.push(line.text);
    }

    fn push(&mut self, line: &str) {
        self.text.push_str(line);
        let words = line.trim();
        if self.is_prompt(words) {
            self.last_prompt = Some((words.to_owned(), self.lines - 1));
        } else if !self.dialect.is_filler(words) {
            self.imitates_prompt |= self.last_prompt.take().is_some()
                || self.prompt.is_some_and(|prompt| words.starts_with(prompt));
            self.output_length = self.text.len();
        }
        self.text.push('\n');
    }

    /// Whether the line belongs to the echo, or to whatever came before it.
    fn is_echo(&mut self, line: &Line<'_>) -> bool {
        let prompt = self.prompt.unwrap_or_default();
        let Some(echo) = &mut self.echo else {
            return false;
        };
        if self.echoed {
            // A terminal echoes early typing at once, and its program echoes it again.
            let may_repeat = self.unclear_start || self.output_length == 0;
            if !(may_repeat && self.prompt.is_some() && echo.follows(prompt, line.text)) {
                return false;
            }
        } else {
            let likeness = echo.compare(line, prompt);
            self.unclear_start |= matches!(likeness, Likeness::Altered | Likeness::Unrelated);
            if matches!(likeness, Likeness::Partial | Likeness::Unrelated) {
                return self.echo_required;
            }
            if self.prompt.is_some() && !self.echo_required && self.output_length > 0 {
                return false;
            }
        }
        self.echoed = true;
        self.text.clear();
        self.output_length = 0;
        self.last_prompt = None;
        true
    }

    pub(super) fn awaits_echo(&self) -> bool {
        self.echo_required && !self.echoed
    }

    pub(super) fn is_prompt(&self, line: &str) -> bool {
        match self.prompt {
            Some(prompt) => self.dialect.is_same_prompt(prompt, line),
            None => self.dialect.is_login_prompt(line),
        }
    }

    pub(super) fn last_line(&self) -> &str {
        let output = &self.text[..self.output_length];
        let recent = &output[output.floor_char_boundary(output.len().saturating_sub(200))..];
        recent.rsplit('\n').next().unwrap_or_default()
    }

    pub(super) fn trust(&self) -> Trust {
        if self.unclear_start || self.imitates_prompt || !self.echoed {
            return Trust::Never;
        }
        Trust::AfterLines(self.text[..self.output_length].lines().count())
    }

    pub(super) fn into_output(mut self) -> String {
        self.text.truncate(self.output_length);
        self.text
    }
}
