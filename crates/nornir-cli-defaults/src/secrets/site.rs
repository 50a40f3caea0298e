//! A keyword's place in a text, and the tokens around it.

use guardrail_core::redaction::Span;
use memchr::memchr;

use super::bytes::{self, is_name_byte};

/// How far back a keyword's line is read.
const LINE_REACH: usize = 200;
/// How far the lines above and below a keyword are read.
const BLOCK_REACH: usize = 600;
/// How much of a token is read to judge it.
const TOKEN_REACH: usize = 256;

/// A text, and the same in ASCII lower case, so that offsets hold for both.
#[derive(Clone, Copy)]
pub(super) struct Text<'a> {
    pub raw: &'a str,
    pub lower: &'a str,
}

/// A keyword in a text.
#[derive(Clone, Copy)]
pub(super) struct Site<'a> {
    pub text: Text<'a>,
    pub start: usize,
    pub end: usize,
    /// The keyword, in lower case.
    pub name: &'a str,
    /// The line up to the keyword, in lower case.
    pub before: &'a str,
    /// Whether the line may lie inside a string literal that opened out of sight.
    pub in_literal: bool,
}

/// A word, or the inside of a pair of quotes.
#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub raw: &'a str,
    pub lower: &'a str,
    pub start: usize,
    /// Where the next token may start.
    pub next: usize,
    pub quoted: bool,
}

impl Token<'_> {
    pub(super) fn end(&self) -> usize {
        self.start + self.raw.len()
    }
}

impl<'a> Text<'a> {
    /// Widens a span to the whole name, but not to before `floor`.
    pub(super) fn name_around(self, span: Span, floor: usize) -> Span {
        let bytes = self.lower.as_bytes();
        let back = bytes[floor..span.start]
            .iter()
            .rev()
            .take_while(|&&byte| is_name_byte(byte));
        let mut start = span.start - back.count();
        if start < span.start && bytes[..=start].ends_with(b"\\n") {
            start += 1;
        }
        start += bytes[start..span.start]
            .iter()
            .take_while(|&&byte| byte == b'-')
            .count();
        start..self.skip(span.end, is_name_byte)
    }

    pub(super) fn skip(self, at: usize, accept: impl Fn(u8) -> bool) -> usize {
        bytes::skip(self.raw, at, accept)
    }

    pub(super) fn skip_blanks(self, at: usize) -> usize {
        self.skip(at, |byte| byte == b' ' || byte == b'\t')
    }

    /// The line that starts at `at`, with its line break.
    pub(super) fn line_from(self, at: usize) -> &'a str {
        let rest = &self.raw[at..];
        memchr(b'\n', rest.as_bytes()).map_or(rest, |end| &rest[..=end])
    }

    /// The text that follows `at`, as far as a block reaches, in lower case.
    pub(super) fn ahead(self, at: usize) -> &'a str {
        &self.lower[at..self.lower.floor_char_boundary(at + BLOCK_REACH)]
    }

    pub(super) fn site(self, span: Span) -> Site<'a> {
        let floor = self
            .lower
            .ceil_char_boundary(span.start.saturating_sub(LINE_REACH));
        let window = &self.lower[floor..span.start];
        // One search serves the usual line, which has no backslash.
        let stop = memchr::memrchr3(b'\n', b'\r', b'\\', window.as_bytes());
        let has_backslash = stop.is_some_and(|at| window.as_bytes()[at] == b'\\');
        let line_break = if has_backslash {
            memchr::memrchr2(b'\n', b'\r', window.as_bytes())
        } else {
            stop
        };
        let line = line_break.map_or(window, |at| &window[at + 1..]);
        let escape = if has_backslash {
            line.rfind("\\n")
        } else {
            None
        };
        Site {
            text: self,
            start: span.start,
            end: span.end,
            name: &self.lower[span],
            before: escape.map_or(line, |at| &line[at + 2..]),
            in_literal: escape.is_some() || line_break.is_none() && floor > 0,
        }
    }

    #[inline]
    pub(super) fn token(self, span: Span, next: usize, quoted: bool) -> Token<'a> {
        let (raw, lower) = (&self.raw[span.clone()], &self.lower[span.clone()]);
        Token {
            raw,
            lower,
            start: span.start,
            next,
            quoted,
        }
    }
}

impl<'a> Site<'a> {
    pub(super) fn line_start(&self) -> usize {
        self.start - self.before.len()
    }

    /// The rest of the keyword's line, as far as a block reaches, in lower case.
    pub(super) fn after(&self) -> &'a str {
        let ahead = self.text.ahead(self.end);
        memchr(b'\n', ahead.as_bytes()).map_or(ahead, |end| &ahead[..end])
    }

    /// The text that precedes the keyword, as far as a block reaches, in lower case.
    pub(super) fn behind(&self) -> &'a str {
        let lower = self.text.lower;
        &lower[lower.ceil_char_boundary(self.start.saturating_sub(BLOCK_REACH))..self.start]
    }

    /// The word before the keyword, if only blanks lie between.
    pub(super) fn previous_word(&self) -> &'a str {
        let before = self.before.trim_ascii_end();
        let len = before
            .bytes()
            .rev()
            .take_while(|&byte| is_name_byte(byte))
            .count();
        &before[bytes::skip(before, before.len() - len, |byte| byte == b'-')..]
    }

    /// Whether the keyword opens a statement: only indentation, a diff's sign, a prompt, a log's
    /// label or a quote precedes it.
    pub(super) fn opens_statement(&self) -> bool {
        self.previous_word().is_empty() && !self.before.trim_ascii_end().ends_with(['.', '/', ')'])
    }

    /// Commands are in lower case; labels and prose often are not.
    pub(super) fn is_capitalised(&self) -> bool {
        self.text.raw.as_bytes()[self.start].is_ascii_uppercase()
    }

    /// The lines above that enclose this one, by indentation, nearest first.
    pub(super) fn enclosing_lines(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let indentation =
            |line: &str| line.len() - line.trim_start_matches([' ', '\t', '+', '-']).len();
        let mut depth = indentation(self.before);
        self.behind().rsplit('\n').skip(1).filter(move |line| {
            let encloses = indentation(line) < depth && !line.trim().is_empty();
            if encloses {
                depth = indentation(line);
            }
            encloses
        })
    }

    /// The tokens from `at` to the end of the line.
    pub(super) fn tokens(&self, at: usize) -> impl Iterator<Item = Token<'a>> + Clone {
        let mut at = at;
        std::iter::from_fn(move || {
            let token = self.next_token(at)?;
            at = token.next;
            Some(token)
        })
    }

    /// The first token from `at` on this line.
    pub(super) fn next_token(&self, at: usize) -> Option<Token<'a>> {
        self.token_at(self.text.skip_blanks(at))
    }

    /// The token that starts exactly at `at`.
    pub(super) fn token_at(&self, at: usize) -> Option<Token<'a>> {
        let bytes = self.text.raw.as_bytes();
        match bytes[at..] {
            [quote @ (b'"' | b'\''), ..] if !self.closes_literal(at, quote) => {
                Some(self.quoted(at + 1, &bytes[at..=at]))
            }
            [b'\\', b'"' | b'\'', ..] => Some(self.quoted(at + 2, &bytes[at..at + 2])),
            _ => {
                let limit = self.text.raw.floor_char_boundary(at + TOKEN_REACH);
                let next = self.word_end(at, limit);

                let end = next - usize::from(matches!(bytes[at..next], [.., b';' | b',']));
                (at < end).then(|| self.text.token(at..end, next, false))
            }
        }
    }

    /// All of a token, even the part beyond what was read to judge it.
    pub(super) fn span(&self, token: &Token<'_>) -> Span {
        if token.quoted {
            // SR OS puts the encoding inside the quotes.
            let value = [" hash2", " hash", " custom"]
                .iter()
                .find_map(|end| token.raw.strip_suffix(end));
            return token.start..token.start + value.unwrap_or(token.raw).len();
        }
        if token.raw.len() + 4 < TOKEN_REACH {
            return token.start..token.end();
        }
        token.start..self.word_end(token.start, self.text.raw.len())
    }

    fn quoted(&self, start: usize, quote: &[u8]) -> Token<'a> {
        let bytes = self.text.raw.as_bytes();
        let mut end = start;
        let mut escaped_quote = None;
        while end < bytes.len() && !matches!(bytes[end], b'\n' | b'\r') {
            if bytes[end] == quote[0] && bytes[end..].starts_with(quote) {
                return self.text.token(start..end, end + quote.len(), true);
            }
            if let [b'\\', next @ (b'\\' | b'"' | b'\''), ..] = bytes[end..] {
                escaped_quote = (next == quote[0]).then_some(end + 1).or(escaped_quote);
                end += 1;
            }
            end += 1;
        }
        // Where a backslash escapes nothing, a value may end with one.
        let close = escaped_quote.filter(|at| bytes[at + 1..end].iter().all(|&byte| byte == b';'));
        self.text.token(start..close.unwrap_or(end), end, true)
    }

    #[inline]
    fn word_end(&self, start: usize, limit: usize) -> usize {
        let bytes = self.text.raw.as_bytes();
        let ends_word = |at: usize| match bytes[at] {
            0..=b' ' => true,
            quote @ (b'"' | b'\'') => self.closes_literal(at, quote),
            b'\\' => {
                matches!(bytes.get(at + 1), Some(b'n' | b'r' | b'"'))
                    && (self.in_literal || self.before.contains(['"', '\'']))
            }
            b'<' => bytes.get(at + 1) == Some(&b'/') && self.before.contains('>'),
            _ => false,
        };
        let mut at = start;
        while let Some(offset) = bytes[at..limit]
            .iter()
            .position(|&byte| bytes::may_end_word(byte))
        {
            if ends_word(at + offset) {
                return at + offset;
            }
            at += offset + 1;
        }
        limit
    }

    /// Whether the quote at `at` ends a string literal that holds the keyword.
    fn closes_literal(&self, at: usize, quote: u8) -> bool {
        let bytes = self.text.raw.as_bytes();
        let ends_item = bytes
            .get(at + 1)
            .is_none_or(|byte| b" \t\r\n,;:)]}".contains(byte));
        let opens_value = matches!(bytes[..at].last(), Some(b' ' | b'=' | b':'));
        ends_item && !opens_value && (self.in_literal || self.before.as_bytes().contains(&quote))
    }
}
