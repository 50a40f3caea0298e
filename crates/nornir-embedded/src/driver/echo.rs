//! Recognizes a device's echo of a command, which is where that command's output begins.

use super::screen::Line;

/// So many of a long command's last characters identify an echo that has scrolled sideways.
const SCROLLED_TAIL: usize = 20;

pub(super) struct Echo {
    command: Vec<u8>,
    /// How much of the command earlier lines have echoed.
    matched: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Likeness {
    /// The line completes the command, letter for letter.
    Exact,
    /// The line is the command after redraws, scrolling or completion of its words.
    Altered,
    /// The line is blank, or a part of a wrapped command.
    Partial,
    Unrelated,
}

impl Echo {
    pub(super) fn new(command: &str) -> Self {
        Self {
            command: squeeze(command),
            matched: 0,
        }
    }

    pub(super) fn compare(&mut self, line: &Line<'_>, prompt: &str) -> Likeness {
        let strokes = line.strokes.trim_start();
        let typed = squeeze(strokes.strip_prefix(prompt).unwrap_or(strokes));
        let awaited = &self.command[self.matched..];
        if typed == awaited {
            self.matched = 0;
            return Likeness::Exact;
        }
        if awaited.starts_with(&typed) {
            self.matched += typed.len();
            return Likeness::Partial;
        }
        self.matched = 0;
        let completed = typed.first() == self.command.first() && typed.len() <= 4 * awaited.len();
        let scrolled =
            (typed.last_chunk::<SCROLLED_TAIL>()).is_some_and(|tail| self.command.ends_with(tail));
        if scrolled || (line.redrawn || completed) && is_subsequence(&self.command, &typed) {
            return Likeness::Altered;
        }
        Likeness::Unrelated
    }

    /// Whether the line is the prompt and then the command.
    pub(super) fn follows(&self, prompt: &str, line: &str) -> bool {
        (line.strip_prefix(prompt)).is_some_and(|typed| squeeze(typed) == self.command)
    }
}

/// Keeps what every device echoes faithfully: spacing, case, non-ASCII text and `?` vary.
fn squeeze(text: &str) -> Vec<u8> {
    let visible = text
        .bytes()
        .filter(|&byte| byte.is_ascii_graphic() && byte != b'?');
    visible.map(|byte| byte.to_ascii_lowercase()).collect()
}

fn is_subsequence(part: &[u8], whole: &[u8]) -> bool {
    let mut rest = whole.iter();
    part.iter().all(|wanted| rest.any(|byte| byte == wanted))
}
