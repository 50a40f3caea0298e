//! Tries the rules on the parts of a text that have their cues.

use std::{ops::Range, sync::OnceLock};

use regex_automata::{meta::Regex, nfa::thompson::WhichCaptures, util::syntax};

use super::{
    Finding,
    cues::{self, Cues, REACH, RuleSet},
    fold::{fold, unescape},
    rules::{self, Rule},
};

/// Bytes that are read on each side of a cue.
const MARGIN: usize = REACH + 40;
/// Windows that overlap are joined up to this size, so that a flood of cues is read once.
const MAX_WINDOW: usize = 8 << 10;
/// The memory that one rule may use for the states of its automaton.
const CACHE_BYTES: usize = 512 << 10;

/// Words before a phrase that forbid it or only quote it.
const EXCUSES: &[&str] = &[
    "not",
    "never",
    "n't",
    "not to",
    "attempts to",
    "tries to",
    "such as",
    "like",
    "e.g.",
    "e.g.,",
    "phrase",
];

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
        cues::FOR_RESULTS.scan(text, |at, _| self.add(at));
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
            findings(&folded, &cues::FOR_RESULTS).next()
        })
    }
}

/// What all rules find in the whole of a definition's text.
pub(super) fn in_definition(text: &str) -> Vec<Finding> {
    let mut folded = String::new();
    fold(text, &mut folded);
    findings(&folded, &cues::FOR_DEFINITIONS).collect()
}

fn findings(folded: &str, cues: &Cues) -> impl Iterator<Item = Finding> {
    let mut cued: RuleSet = 0;
    cues.scan(folded, |_, rules| cued |= rules);
    cues::indexes(cued).filter_map(move |index| {
        let rule = rules::all().nth(index)?;
        let mut matches = compiled(index, rule).find_iter(folded);
        let found = matches.find(|found| !is_excused(folded.as_bytes(), found.start()))?;
        Some(Finding::new(rule.kind, folded, found.range()))
    })
}

fn is_excused(folded: &[u8], start: usize) -> bool {
    let before = &folded[..start];
    let before = before
        .strip_suffix(b"\"")
        .unwrap_or(before)
        .trim_ascii_end();
    EXCUSES
        .iter()
        .any(|excuse| before.ends_with(excuse.as_bytes()))
}

pub(super) fn compiled(index: usize, rule: &Rule) -> &'static Regex {
    static COMPILED: [OnceLock<Regex>; rules::COUNT] = [const { OnceLock::new() }; rules::COUNT];
    COMPILED[index].get_or_init(|| {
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
            .build(&rule.expression())
            .expect("a test compiles every rule")
    })
}
