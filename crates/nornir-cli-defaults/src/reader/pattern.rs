//! The patterns that grammars are written in. `docs/commands.md` describes the notation.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};

use super::group::{self, Groups};
use super::judge;
use super::lexer::{Word, Words};
use super::platform::Platform;

/// How short a keyword of a passing rule may be cut, unless it says otherwise.
const SHORTEST_ABBREVIATION: usize = 3;

/// The lists of words that a grammar has named.
pub(super) type Lists = HashMap<&'static str, Vec<&'static str>>;

/// How loosely the words of a pattern match.
#[derive(Clone, Copy)]
pub(super) struct Style {
    /// Keywords may be abbreviated, and case does not matter.
    pub(super) abbreviated: bool,
    /// The rule refuses, so whatever might be meant matches. Otherwise only what must be meant.
    pub(super) wary: bool,
}

/// A sequence of terms, matched against all the words of a stage in one pass.
pub(super) struct Pattern {
    terms: Vec<Term>,
    /// Bit `n` is set if term `n` may be left out.
    optional: u32,
    /// Bit `n` is set if term `n` may match again.
    repeated: u32,
    /// The bit of a final `...`.
    open_end: u32,
}

impl Pattern {
    pub(super) fn parse(text: &'static str, style: Style, lists: &Lists) -> Result<Self, String> {
        let mut pattern = Self {
            terms: Vec::new(),
            optional: 0,
            repeated: 0,
            open_end: 0,
        };
        for (index, term) in text.split_ascii_whitespace().enumerate() {
            if index == 31 {
                return Err("a pattern has at most 31 terms".into());
            }
            let bit = 1 << index;
            pattern.open_end = if term == "..." { bit } else { 0 };
            let choices = if let Some(choices) = term.strip_suffix("...") {
                pattern.repeated |= bit;
                pattern.optional |= bit;
                if choices.is_empty() { "*" } else { choices }
            } else if let Some(choices) = term.strip_suffix('?') {
                pattern.optional |= bit;
                choices
            } else {
                term
            };
            pattern.terms.push(Term::parse(choices, style, lists)?);
        }
        Ok(pattern)
    }

    pub(super) fn matches(&self, words: Words<'_>) -> bool {
        let mut states = self.skip_optional(1);
        for word in words.iter() {
            if states & self.open_end != 0 {
                return true;
            }
            states = self.step(states, word);
            if states == 0 {
                return false;
            }
        }
        self.is_complete(states)
    }

    /// How many leading words match, at most, with at least one left over.
    pub(super) fn matches_start(&self, words: Words<'_>) -> Option<usize> {
        let mut states = self.skip_optional(1);
        let mut longest = None;
        for (count, word) in (1..words.len()).zip(words.iter()) {
            states = self.step(states, word);
            if states == 0 {
                break;
            } else if self.is_complete(states) {
                longest = Some(count);
            }
        }
        longest
    }

    /// Bit `n` of `states` is set where the next word could be matched by term `n`.
    fn step(&self, states: u32, word: Word<'_>) -> u32 {
        let mut matched = 0;
        let mut left = states;
        while let Some(term) = self.terms.get(left.trailing_zeros() as usize) {
            if term.matches(word) {
                matched |= 1 << left.trailing_zeros();
            }
            left &= left - 1;
        }
        self.skip_optional(matched << 1 | matched & self.repeated)
    }

    fn skip_optional(&self, mut states: u32) -> u32 {
        loop {
            let more = states | (states & self.optional) << 1;
            if more == states {
                return states;
            }
            states = more;
        }
    }

    fn is_complete(&self, states: u32) -> bool {
        states >> self.terms.len() != 0
    }

    /// The groups that the first word can be in.
    pub(super) fn first_groups(&self) -> Groups {
        let leading = self
            .terms
            .iter()
            .take(self.optional.trailing_ones() as usize + 1);
        leading.fold(0, |groups, term| groups | term.groups)
    }

    /// For each term that some word after the first must match, the groups that it accepts.
    pub(super) fn later_groups(&self) -> impl Iterator<Item = Groups> {
        let terms = self.terms.iter().enumerate();
        let required = terms.filter(|(index, _)| self.optional >> index & 1 == 0);
        required.skip(1).map(|(_, term)| term.groups)
    }

    /// For each of the words, which match this pattern, the keyword that it stands for.
    pub(super) fn keywords(&self, words: Words<'_>) -> Vec<Option<String>> {
        let mut states = self.skip_optional(1);
        let keyword_of = |word: Word<'_>| {
            let terms = self.terms.iter().enumerate();
            let mut candidates = terms.filter(|(index, _)| states >> index & 1 != 0);
            let keyword = candidates.find_map(|(_, term)| term.keyword(word.text));
            states = self.step(states, word);
            keyword
        };
        words.iter().map(keyword_of).collect()
    }
}

/// The choices for one word.
struct Term {
    choices: Vec<(Groups, Choice)>,
    groups: Groups,
    style: Style,
}

impl Term {
    fn parse(text: &'static str, style: Style, lists: &Lists) -> Result<Self, String> {
        let mut choices = Vec::new();
        for choice in text.split('|') {
            if choice.starts_with('$') {
                let list = lists
                    .get(choice)
                    .ok_or_else(|| format!("no list is named {choice}"))?;
                for word in list {
                    choices.push(Choice::parse(word, style)?);
                }
            } else {
                choices.push(Choice::parse(choice, style)?);
            }
        }
        let choices: Vec<_> = choices
            .into_iter()
            .map(|choice| (choice.groups(), choice))
            .collect();
        let groups = choices.iter().fold(0, |all, (groups, _)| all | groups);
        Ok(Self {
            choices,
            groups,
            style,
        })
    }

    fn matches(&self, word: Word<'_>) -> bool {
        let group = 1 << word.group;
        let fits = |(groups, choice): &(Groups, Choice)| {
            groups & group != 0 && choice.matches(word.text, self.style)
        };
        self.groups & group != 0 && self.choices.iter().any(fits)
    }

    fn keyword(&self, word: &[u8]) -> Option<String> {
        let choices = self.choices.iter().map(|(_, choice)| choice);
        let matching = choices.filter(|choice| choice.matches(word, self.style));
        let keywords = matching.filter_map(|choice| match choice {
            Choice::Keyword { keyword, .. } => Some(keyword.to_string()),
            Choice::Flags(_) => Some(String::from_utf8_lossy(word).into_owned()),
            _ => None,
        });
        // A keyword typed in full is not an abbreviation of a longer one.
        keywords.min_by_key(|keyword| keyword.len() != word.len())
    }
}

enum Choice {
    /// `*`
    Any,
    /// `sh[ow]`, `reload`, `--output`
    Keyword {
        keyword: Cow<'static, str>,
        shortest: usize,
    },
    /// `*.log`
    Glob(&'static str),
    /// `-<abc>`
    Flags(&'static str),
    /// `<arg>`
    Operand,
    /// `<option>`
    Option,
    /// `<132+>`
    AtLeast(u64),
    /// `<frr>`
    Command(Platform),
    /// `~regex`. Few commands need one, so it is compiled on first use.
    Regex(&'static str, OnceLock<Option<Regex>>),
}

impl Choice {
    fn parse(text: &'static str, style: Style) -> Result<Self, String> {
        let between = |open, close| text.strip_prefix(open)?.strip_suffix(close);
        Ok(if text == "*" {
            Self::Any
        } else if let Some(source) = text.strip_prefix('~') {
            Self::Regex(source, OnceLock::new())
        } else if let Some(letters) = between("-<", ">") {
            Self::Flags(letters)
        } else if let Some(number) = between("<", "+>") {
            Self::AtLeast(
                number
                    .parse()
                    .map_err(|_| format!("{text} needs a number"))?,
            )
        } else if let Some(name) = between("<", ">") {
            match name {
                "arg" => Self::Operand,
                "option" => Self::Option,
                _ => Self::Command(name.parse().map_err(|_| format!("{text} means nothing"))?),
            }
        } else if text.contains('*') {
            Self::Glob(text)
        } else if text.is_empty() || text.starts_with('[') {
            return Err("a keyword needs at least one letter".into());
        } else if let Some((start, end)) = between("", "]").and_then(|text| text.split_once('[')) {
            Self::Keyword {
                keyword: [start, end].concat().into(),
                shortest: start.len(),
            }
        } else {
            let shortest = match (style.abbreviated, style.wary) {
                (_, true) if text.starts_with("--") => "--x".len(),
                (true, true) => 1,
                (true, false) => SHORTEST_ABBREVIATION,
                (false, _) => text.len(),
            };
            Self::Keyword {
                keyword: text.into(),
                shortest: shortest.min(text.len()),
            }
        })
    }

    fn groups(&self) -> Groups {
        match self {
            Self::Keyword { keyword, shortest } => group::of_keyword(keyword.as_bytes(), *shortest),
            Self::Glob(glob) => group::of_glob(glob.as_bytes()),
            Self::Flags(_) | Self::Option => group::OPTIONS,
            _ => Groups::MAX,
        }
    }

    fn matches(&self, word: &[u8], style: Style) -> bool {
        match self {
            Self::Any => true,
            Self::Keyword { keyword, shortest } => {
                let word = if keyword.starts_with("--") {
                    option_name(word)
                } else {
                    word
                };
                let start = keyword.as_bytes().get(..word.len());
                word.len() >= *shortest
                    && start.is_some_and(|start| same(start, word, style.abbreviated))
            }
            Self::Glob(glob) => glob_matches(glob.as_bytes(), word, style.abbreviated),
            Self::Flags(letters) => {
                let listed = |flag| letters.as_bytes().contains(flag);
                match word {
                    [b'-', b'-', ..] | [b'-'] => false,
                    [b'-', flags @ ..] if style.wary => flags.iter().any(listed),
                    [b'-', flags @ ..] => flags
                        .iter()
                        .all(|flag| listed(flag) || flag.is_ascii_digit()),
                    _ => false,
                }
            }
            Self::Operand => !word.starts_with(b"-"),
            Self::Option => word.starts_with(b"-"),
            Self::AtLeast(least) => {
                let number = str::from_utf8(word)
                    .ok()
                    .and_then(|word| word.parse::<u64>().ok());
                number.is_some_and(|number| number >= *least)
            }
            Self::Command(platform) => judge::is_read_only(word, *platform),
            Self::Regex(source, compiled) => match compiled.get_or_init(|| compile(source).ok()) {
                Some(regex) => regex.is_match(word),
                None => style.wary,
            },
        }
    }
}

/// `--output` for `--output=FILE`.
fn option_name(word: &[u8]) -> &[u8] {
    word.split(|&byte| byte == b'=').next().unwrap_or(word)
}

/// Compiles a regular expression that must match a whole word.
pub(super) fn compile(source: &str) -> Result<Regex, regex::Error> {
    RegexBuilder::new(&format!("^(?:{source})$"))
        .unicode(false)
        .build()
}

fn same(expected: &[u8], typed: &[u8], any_case: bool) -> bool {
    if any_case {
        expected.eq_ignore_ascii_case(typed)
    } else {
        expected == typed
    }
}

/// Whether `word` matches `glob`, in which `*` stands for any characters.
pub(super) fn glob_matches(glob: &[u8], word: &[u8], any_case: bool) -> bool {
    let equal = |part: &[u8], typed: &[u8]| same(part, typed, any_case);
    let mut parts = glob.split(|&byte| byte == b'*');
    let (Some(first), Some(last)) = (parts.next(), parts.next_back()) else {
        return equal(glob, word);
    };
    let Some(end) = word
        .len()
        .checked_sub(last.len())
        .filter(|&end| end >= first.len())
    else {
        return false;
    };
    let mut middle = &word[first.len()..end];
    equal(first, &word[..first.len()])
        && equal(last, &word[end..])
        && parts.filter(|part| !part.is_empty()).all(|part| {
            let found = middle
                .windows(part.len())
                .position(|typed| equal(part, typed));
            found
                .map(|at| middle = &middle[at + part.len()..])
                .is_some()
        })
}
