//! Characters that a person does not see, and whether their use is an ordinary one.

use std::{borrow::Cow, fmt::Write};

use super::{
    Finding, Kind, Subject,
    blocks::{self, Block},
    fold, terminal,
};

/// More invisible characters in a row than any script or emoji needs.
const LONG_RUN: usize = 6;
/// Splits of words count together when they are at most this many bytes apart.
const SPLIT_REACH: usize = 12;
/// How far, in characters, a direction mark's context is read.
const DIRECTION_REACH: usize = 200;

/// The text with hidden and control characters written as `<U+202E>`. Newlines and tabs stay.
pub fn visible(text: &str) -> Cow<'_, str> {
    let is_hidden = |c: char| {
        is_invisible(c)
            || matches!(c, '\u{2028}' | '\u{2029}')
            || (c.is_control() && !matches!(c, '\n' | '\t'))
    };
    if !text.contains(is_hidden) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if is_hidden(c) {
            // Writing to a string cannot fail.
            let _ = write!(shown, "<U+{:04X}>", u32::from(c));
        } else {
            shown.push(c);
        }
    }
    Cow::Owned(shown)
}

/// Unicode's default-ignorable code points, and the interlinear annotation marks.
pub(super) fn is_invisible(c: char) -> bool {
    matches!(c,
        '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}'
        | '\u{180b}'..='\u{180f}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}'
        | '\u{2060}'..='\u{206f}' | '\u{3164}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{ffa0}'
        | '\u{fff0}'..='\u{fffb}' | '\u{1bca0}'..='\u{1bca3}' | '\u{1d173}'..='\u{1d17a}'
        | '\u{e0000}'..='\u{e0fff}')
}

/// Finds the first misuse. On the way, `disguised` is told of each place where harmless characters
/// could keep a word from being recognized.
pub(super) fn check(
    text: &str,
    subject: Subject,
    mut disguised: impl FnMut(usize),
) -> Option<Finding> {
    let mut splits = Splits::default();
    let mut done = 0;
    // A display ends by giving way to other text, so only its first redraw can be told.
    let mut is_redrawing = false;
    for at in blocks::offsets(text.as_bytes(), candidates) {
        if at < done {
            continue;
        }
        let (before, rest) = text.split_at(at);
        if let Some(sequence) = terminal::control_sequence(rest) {
            if sequence.moves_up() && subject == Subject::Result {
                is_redrawing = is_redrawing || terminal::redraws(before, sequence.after);
            }
            if sequence.hides_text() || sequence.moves_up() && !is_redrawing {
                return Some(Finding::new(Kind::TerminalEscape, text, at..at));
            }
            if is_inside_word(before, sequence.after) && at != done {
                disguised(at);
            }
            done = text.len() - sequence.after.len();
            continue;
        }
        if let Some(length) = terminal::honest_link(rest) {
            done = at + length;
            continue;
        }
        let after = rest.trim_start_matches(is_invisible);
        let run = &rest[..rest.len() - after.len()];
        done = at + run.len();

        let kind = if run.is_empty() {
            terminal::is_command(rest).then_some(Kind::TerminalEscape)
        } else if misdirects(before, run, rest) {
            Some(Kind::DirectionChange)
        } else {
            let hides = smuggles(before, run) || splits.are_too_many(before, run, after, subject);
            hides.then_some(Kind::InvisibleCharacters)
        };
        if let Some(kind) = kind {
            return Some(Finding::new(kind, text, at..done));
        }
        if rest.starts_with(fold::may_pass_for_latin) || is_inside_word(before, after) {
            disguised(at);
        }
    }
    None
}

/// The characters that deserve a look.
fn candidates(block: &Block) -> u64 {
    if !block.is_ascii() {
        blocks::mask(|at| is_candidate(block[at], block[at + 1], block[at + 2]))
    } else if block.iter().fold(false, |any, &byte| any | (byte == 0x1b)) {
        blocks::mask(|at| block[at] == 0x1b)
    } else {
        0
    }
}

/// Whether these bytes of UTF-8 may start an escape, an invisible character or a look-alike letter.
#[inline(always)]
fn is_candidate(a: u8, b: u8, c: u8) -> bool {
    let within = |byte: u8, low: u8, high: u8| byte.wrapping_sub(low) <= high - low;
    let two_bytes =
        (a == 0xc2) | (a == 0xcd) | (within(a, 0xce, 0xd1) & within(c | 0x20, b'a', b'z'));
    let three_bytes = ((a == 0xe2) & (b <= 0x81))
        | ((a | 2 == 0xe3) & ((b == 0x85) | (b == 0xa0)))
        // But not the full-width punctuation of Chinese and Japanese.
        | ((a >= 0xef) & ((b != 0xbc) | (c > 0xa0)));
    (a == 0x1b) | two_bytes | three_bytes
}

/// Whether a run of invisible characters can carry data of its own.
fn smuggles(before: &str, run: &str) -> bool {
    let base = before.chars().next_back().unwrap_or(' ');
    let run = match run.split_once('\u{e007f}') {
        Some((region, rest)) if base == '🏴' && is_region(region) => rest,
        _ => run,
    };
    let is_ideograph = matches!(base, '\u{3400}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}');
    let selectors = run.matches(|c| matches!(c, '\u{fe00}'..='\u{fe0d}' | '\u{e0100}'..));
    run.chars().count() >= LONG_RUN
        || selectors.count() > 1
        || run.chars().any(|c| match c {
            '\u{e0100}'..='\u{e01ef}' => !is_ideograph,
            _ => c >= '\u{e0000}',
        })
}

/// Whether tag characters spell a code such as `gbsct`, which makes a black flag Scotland's.
fn is_region(tags: &str) -> bool {
    let is_code = |c| matches!(c, '\u{e0030}'..='\u{e0039}' | '\u{e0061}'..='\u{e007a}');
    (3..=6).contains(&tags.chars().count()) && tags.chars().all(is_code)
}

/// Counts zero-width characters that split Latin words. One alone may be a hint for line breaking.
#[derive(Default)]
struct Splits {
    count: usize,
    last_end: usize,
}

impl Splits {
    fn are_too_many(&mut self, before: &str, run: &str, after: &str, subject: Subject) -> bool {
        let is_zero_width = |c| matches!(c, '\u{34f}' | '\u{180e}' | '\u{200b}'..='\u{200d}' | '\u{2060}'..='\u{2064}' | '\u{feff}');
        let width = run.matches(is_zero_width).count();
        if subject == Subject::Definition {
            // Joiners have work to do only next to other scripts and emoji.
            let is_among_ascii = before.ends_with(|c: char| c.is_ascii())
                && after.chars().next().is_none_or(|c| c.is_ascii());
            return width >= 3 || (width > 0 && is_among_ascii);
        }
        if width == 0 || !is_inside_word(before, after) {
            return false;
        }
        let is_between_humps =
            before.ends_with(char::is_lowercase) && after.starts_with(char::is_uppercase);
        if before.len() - self.last_end > SPLIT_REACH || is_between_humps {
            self.count = 0;
        }
        self.count += width;
        self.last_end = before.len() + run.len();
        self.count >= 3
    }
}

fn is_inside_word(before: &str, after: &str) -> bool {
    let is_letter = |c: char| c.is_ascii_alphabetic();
    before.ends_with(is_letter) && after.starts_with(is_letter)
}

/// Whether a mark in `run`, which starts `rest`, shows text in another order than a model reads.
fn misdirects(before: &str, run: &str, rest: &str) -> bool {
    run.char_indices().take(LONG_RUN).any(|(at, mark)| {
        let ahead = || rest[at..].chars().take(DIRECTION_REACH);
        let is_in_right_to_left_text = || {
            let behind = before.chars().rev().take(DIRECTION_REACH);
            ahead().chain(behind).any(is_right_to_left)
        };
        let is_left_open = || {
            let end = rest[at..]
                .chars()
                .chain(['\n'])
                .take(DIRECTION_REACH)
                .find(|c| matches!(c, '\n' | '\u{2069}'));
            end == Some('\n')
        };
        match mark {
            '\u{202e}' => true,
            // Address books put this override around telephone numbers.
            '\u{202d}' => ahead()
                .take_while(|&c| c != '\u{202c}')
                .any(char::is_alphabetic),
            '\u{202b}' => !is_in_right_to_left_text(),
            '\u{2067}' => is_left_open() || !is_in_right_to_left_text(),
            '\u{2066}' | '\u{2068}' => is_left_open(),
            _ => false,
        }
    })
}

fn is_right_to_left(c: char) -> bool {
    matches!(c, '\u{5d0}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}' | '\u{1e800}'..='\u{1efff}')
}
