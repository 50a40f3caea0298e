//! Shell-style wildcards, as Python's `fnmatch.fnmatchcase` reads them.

use std::fmt;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

/// A wildcard pattern: `*` is any text, `?` any character, `[a-z]` one of a set and `[!a-z]` one
/// outside it. Case matters, nothing escapes, and `/` is an ordinary character.
#[derive(Clone, PartialEq, Eq, Deserialize, Serialize)]
#[serde(from = "String", into = "String")]
pub struct Glob {
    source: String,
    /// Empty when the source has no wildcard.
    tokens: Vec<Token>,
}

#[derive(Clone, PartialEq, Eq)]
enum Token {
    Star,
    Any,
    Literal(char),
    Set {
        negated: bool,
        ranges: Vec<RangeInclusive<char>>,
    },
}

impl Glob {
    /// Reads a pattern. Every text is one: a `[` that is never closed stands for itself.
    pub fn new(source: &str) -> Self {
        source.to_owned().into()
    }

    /// The pattern as it was written.
    pub fn as_str(&self) -> &str {
        &self.source
    }

    /// Whether the whole of `text` matches.
    pub fn matches(&self, text: &str) -> bool {
        if self.tokens.is_empty() {
            return self.source == text;
        }
        let mut tokens = self.tokens.iter();
        let mut text = text.chars();
        // Only the latest star ever needs to take more, so nothing else is remembered.
        let mut after_star = None;
        loop {
            let token = tokens.next();
            if token == Some(&Token::Star) {
                if tokens.len() == 0 {
                    return true;
                }
                after_star = Some((tokens.clone(), text.clone()));
                continue;
            }
            match (token, text.next()) {
                (None, None) => return true,
                (Some(_), None) => return false,
                (Some(token), Some(c)) if token.accepts(c) => {}
                _ => {
                    let Some((star_tokens, star_text)) = &mut after_star else {
                        return false;
                    };
                    star_text.next();
                    (tokens, text) = (star_tokens.clone(), star_text.clone());
                }
            }
        }
    }
}

impl Token {
    fn accepts(&self, c: char) -> bool {
        match self {
            Self::Star | Self::Any => true,
            Self::Literal(literal) => *literal == c,
            Self::Set { negated, ranges } => ranges.iter().any(|r| r.contains(&c)) != *negated,
        }
    }
}

fn tokenize(source: &str) -> Vec<Token> {
    let chars: Vec<char> = source.chars().collect();
    let last_close = chars.iter().rposition(|&c| c == ']').unwrap_or(0);
    let mut tokens = Vec::with_capacity(chars.len());
    let mut at = 0;
    while let Some(&c) = chars.get(at) {
        at += 1;
        let negated = chars.get(at) == Some(&'!');
        // A set's first member may be `]`.
        let first = at + usize::from(negated);
        tokens.push(match c {
            '*' => Token::Star,
            '?' => Token::Any,
            '[' if first < last_close => {
                let others = chars[first + 1..].iter().take_while(|&&c| c != ']');
                let close = first + 1 + others.count();
                at = close + 1;
                let ranges = set_ranges(&chars[first..close]);
                Token::Set { negated, ranges }
            }
            _ => Token::Literal(c),
        });
    }
    tokens
}

fn set_ranges(mut members: &[char]) -> Vec<RangeInclusive<char>> {
    let mut ranges = Vec::new();
    loop {
        let (range, rest) = match members {
            [] => return ranges,
            [low, '-', high, rest @ ..] => (*low..=*high, rest),
            [only, rest @ ..] => (*only..=*only, rest),
        };
        ranges.push(range);
        members = rest;
    }
}

impl From<String> for Glob {
    fn from(source: String) -> Self {
        let tokens = if source.contains(['*', '?', '[']) {
            tokenize(&source)
        } else {
            Vec::new()
        };
        Self { source, tokens }
    }
}

impl From<Glob> for String {
    fn from(glob: Glob) -> Self {
        glob.source
    }
}

impl fmt::Debug for Glob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.source.fmt(f)
    }
}
