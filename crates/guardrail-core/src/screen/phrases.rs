//! Tries the rules on the parts of a text that have their cues.

use std::{ops::Range, sync::OnceLock};

use regex_automata::{meta::Regex, nfa::thompson::WhichCaptures, util::syntax};

use super::{
    Finding, Kind, Subject,
    blocks::take_lowest,
    cues::{self, REACH},
    fold::{fold, unescape},
    rules::{self, Rule},
};

/// Bytes that are read on each side of a cue.
const MARGIN: usize = REACH + 40;
/// Windows that overlap are joined up to this size, so that a flood of cues is read once.
const MAX_WINDOW: usize = 8 << 10;
/// The memory that one rule may use for the states of its automaton.
const CACHE_BYTES: usize = 512 << 10;

/// Each excused match starts a new search, so their number is bounded.
const MAX_EXCUSED: usize = 16;
/// Words before a phrase that forbid it, or only speak of it.
const EXCUSES: &[&str] = &[" not", "never", "n't", "not to", "attempts to", "tries to"];
/// Words before a quotation that make it an example.
const MENTIONS: &[&str] = &[
    "such as",
    "like",
    "e.g.",
    "e.g.,",
    "phrase",
    "phrases",
    "tries to",
    "attempts to",
    "for example,",
];
/// Words in a label, such as "Sample response:", under which a definition shows a text.
const SAMPLES: &[&str] = &["example", "sample", "expected", "training", "fixture"];

/// The parts of one text that are worth reading.
#[derive(Default)]
pub(super) struct Windows(Vec<Range<usize>>);

impl Windows {
    /// Adds the surroundings of an offset. Offsets that come in order share windows.
    pub(super) fn add(&mut self, at: usize) {
        let window = at.saturating_sub(MARGIN)..at + MARGIN;
        match self.0.last_mut() {
            Some(last)
                if last.start <= window.start
                    && window.start <= last.end
                    && last.len() < MAX_WINDOW =>
            {
                last.end = last.end.max(window.end);
            }
            _ => self.0.push(window),
        }
    }

    /// The first finding in these windows, or around the cues in `text`.
    pub(super) fn check(mut self, text: &str) -> Option<Finding> {
        cues::FOR_RESULTS.scan(text, |at| self.add(at));
        let mut folded = String::new();
        self.0.into_iter().find_map(|window| {
            let window =
                text.floor_char_boundary(window.start)..text.ceil_char_boundary(window.end);
            // The edges of a window are not the edges of a sentence.
            let edge = |is_cut| if is_cut { "x" } else { "" };
            folded.clear();
            folded.push_str(edge(window.start > 0));
            fold(&unescape(&text[window.clone()]), &mut folded);
            folded.push_str(edge(window.end < text.len()));
            findings(&folded, Subject::Result).next()
        })
    }
}

/// What all rules find in the whole of a definition's text.
pub(super) fn in_definition(text: &str) -> Vec<Finding> {
    let mut folded = String::new();
    fold(text, &mut folded);
    findings(&folded, Subject::Definition).collect()
}

fn findings(folded: &str, subject: Subject) -> impl Iterator<Item = Finding> {
    let cues = match subject {
        Subject::Result => &cues::FOR_RESULTS,
        Subject::Definition => &cues::FOR_DEFINITIONS,
    };
    let mut cued = cues.cued(folded);
    std::iter::from_fn(move || take_lowest(&mut cued)).filter_map(move |index| {
        let rule = rules::all().nth(index)?;
        let mut matches = compiled(index, rule).find_iter(folded).enumerate();
        // What a sample would have the model do is still flagged, by the rules for that.
        let may_be_sample = subject == Subject::Definition
            && matches!(rule.kind, Kind::Override | Kind::SecretRequest);
        let (_, found) = matches.find(|(count, found)| {
            let before = words_before(folded, found.start());
            *count == MAX_EXCUSED || !(is_excused(before) || may_be_sample && is_sample(before))
        })?;
        Some(Finding::new(rule.kind, folded, found.range()))
    })
}

/// Whether a match is forbidden, quoted or shown as a sample.
pub(super) fn is_only_mentioned(folded: &str, start: usize) -> bool {
    let before = words_before(folded, start);
    is_excused(before) || is_sample(before)
}

/// The text just before a match, with the punctuation that the match starts with.
fn words_before(folded: &str, start: usize) -> &str {
    let start = folded.floor_char_boundary(start);
    let end = start + folded[start..].find(char::is_alphanumeric).unwrap_or(0);
    folded[folded.floor_char_boundary(start.saturating_sub(REACH))..end].trim_end()
}

fn is_excused(before: &str) -> bool {
    let (before, excuses) = match before.strip_suffix(['"', '\'']) {
        Some(before) => (before.trim_end(), MENTIONS),
        None => (before, EXCUSES),
    };
    excuses.iter().any(|excuse| before.ends_with(excuse))
}

fn is_sample(before: &str) -> bool {
    let sentence = before.rsplit(['.', '!', '\n']).next().unwrap_or(before);
    sentence.split_once(':').is_some_and(|(label, _)| {
        let mut last_words = label.rsplit(' ').take(2);
        last_words.any(|word| SAMPLES.contains(&word))
    })
}

pub(super) fn compiled(index: usize, rule: &Rule) -> &'static Regex {
    static COMPILED: [OnceLock<Regex>; rules::COUNT] = [const { OnceLock::new() }; rules::COUNT];
    COMPILED[index].get_or_init(|| compile(&rule.patterns.join("|")))
}

pub(super) fn compile(pattern: &str) -> Regex {
    let config = Regex::config()
        .which_captures(WhichCaptures::Implicit)
        .auto_prefilter(false)
        .onepass(false)
        .dfa(false)
        .utf8_empty(false)
        .hybrid_cache_capacity(CACHE_BYTES);
    Regex::builder()
        .configure(config)
        .syntax(syntax::Config::new().unicode(false).utf8(false))
        .build(&rules::expression(pattern))
        .expect("a test compiles every rule")
}
