//! Reading the pieces that patterns and replacements share.

use super::PatternError;
use crate::unicode;

pub(super) type Parsed<T> = Result<T, PatternError>;

/// A position in the source of a pattern or replacement.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'s> {
    source: &'s str,
    rest: &'s str,
}

/// What a backslash and digits stand for outside a set.
pub(super) enum Numbered {
    Code(u8),
    Group(usize),
}

impl<'s> Cursor<'s> {
    pub(super) fn new(source: &'s str) -> Self {
        Self {
            source,
            rest: source,
        }
    }

    pub(super) fn peek(&self) -> Option<char> {
        self.rest.chars().next()
    }

    pub(super) fn next(&mut self) -> Option<char> {
        let c = self.peek()?;
        self.rest = &self.rest[c.len_utf8()..];
        Some(c)
    }

    /// The next character, which must exist because `what` is unfinished.
    pub(super) fn next_in(&mut self, what: &str) -> Parsed<char> {
        self.next()
            .ok_or_else(|| self.invalid(format!("unfinished {what}")))
    }

    pub(super) fn eat(&mut self, prefix: &str) -> bool {
        let rest = self.rest.strip_prefix(prefix);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    /// Takes up to `most` digits.
    pub(super) fn digits(&mut self, radix: u32, most: usize) -> &'s str {
        let digits = self
            .rest
            .chars()
            .take(most)
            .take_while(|c| c.is_digit(radix));
        let (digits, rest) = self.rest.split_at(digits.count());
        self.rest = rest;
        digits
    }

    /// Takes the rest of an escape that is a group's number or an octal code.
    pub(super) fn numbered(&mut self) -> Parsed<Option<Numbered>> {
        if self.peek() == Some('0') || { *self }.digits(8, 3).len() == 3 {
            return self.octal().map(|code| Some(Numbered::Code(code)));
        }
        Ok(self.digits(10, 2).parse().ok().map(Numbered::Group))
    }

    pub(super) fn octal(&mut self) -> Parsed<u8> {
        u8::from_str_radix(self.digits(8, 3), 8)
            .map_err(|_| self.invalid(r"an octal escape is at most \377"))
    }

    /// Takes a group's name or number, and the character that ends it.
    pub(super) fn name(&mut self, end: char) -> Parsed<&'s str> {
        let Some((name, rest)) = self.rest.split_once(end) else {
            return Err(self.invalid(format!("a group name lacks its closing {end}")));
        };
        if !name.is_ascii() && name.chars().all(|c| unicode::contains(&unicode::WORD, c)) {
            return Err(self.unsupported("a group name that is not ASCII; rename the group"));
        }
        if name.is_empty() || !name.bytes().all(|b| b == b'_' || b.is_ascii_alphanumeric()) {
            return Err(self.invalid(format!("bad group name {name:?}")));
        }
        self.rest = rest;
        Ok(name)
    }

    /// Skips a comment and its end, and tells whether it had one. An escaped end does not count.
    pub(super) fn skip_comment(&mut self, end: char) -> Parsed<bool> {
        while let Some(c) = self.next() {
            if c == end {
                return Ok(true);
            }
            if c == '\\' {
                self.next_in("escape")?;
            }
        }
        Ok(false)
    }

    pub(super) fn invalid(&self, cause: impl Into<String>) -> PatternError {
        let read = &self.source[..self.source.len() - self.rest.len()];
        PatternError::Invalid {
            cause: cause.into(),
            position: read.chars().count(),
        }
    }

    pub(super) fn unsupported(&self, what: &str) -> PatternError {
        PatternError::Unsupported(what.to_owned())
    }
}

/// The control character that a backslash and this letter stand for.
pub(super) fn control_character(letter: char) -> Option<char> {
    Some(match letter {
        'a' => '\x07',
        'b' => '\x08',
        'f' => '\x0c',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'v' => '\x0b',
        _ => return None,
    })
}
