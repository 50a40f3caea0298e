//! Searching for many patterns in one pass.

use std::sync::OnceLock;

use regex_automata::nfa::thompson::WhichCaptures;
use regex_automata::{Input, MatchKind, meta};

use super::engine::compile_regular;
use super::translate::{self, Ending, TextKind};
use super::{MatchError, Pattern};

/// Room for the DFA states of thousands of patterns. It is taken only as states are reached.
const DFA_CACHE_BYTES: usize = 16 << 20;

/// Patterns that share one automaton, so that the cost of a search barely grows with their number.
#[derive(Clone, Debug, Default)]
pub(crate) struct PatternSet {
    patterns: Vec<Pattern>,
    /// The relaxed patterns, for text that is not ASCII and for text that is.
    filters: [OnceLock<Result<meta::Regex, MatchError>>; 2],
}

impl PatternSet {
    pub(crate) fn new(patterns: Vec<Pattern>) -> Self {
        Self {
            patterns,
            filters: Default::default(),
        }
    }

    /// The index of the first pattern that matches, or that could not be run.
    pub(crate) fn first_match(&self, text: &str) -> Option<(usize, Option<MatchError>)> {
        if self.patterns.is_empty() {
            return None;
        }
        let filter = match self.filter(text.is_ascii()) {
            Ok(filter) => filter,
            Err(error) => return Some((0, Some(error.clone()))),
        };
        if !filter.is_match(text) {
            return None;
        }
        let mut candidates = regex_automata::PatternSet::new(self.patterns.len());
        filter.which_overlapping_matches(&Input::new(text), &mut candidates);
        candidates
            .iter()
            .find_map(|id| match self.patterns[id].search(text) {
                Ok(false) => None,
                outcome => Some((id.as_usize(), outcome.err())),
            })
    }

    fn filter(&self, ascii: bool) -> &Result<meta::Regex, MatchError> {
        self.filters[usize::from(ascii)].get_or_init(|| {
            // What is relaxed enough for a last newline serves the other endings too.
            let kind = TextKind {
                ascii,
                ending: Ending::Newline,
            };
            let trees = self.patterns.iter().map(|pattern| &pattern.0.tree);
            let sources: Vec<_> = trees
                .map(|tree| translate::regular(tree, kind).source)
                .collect();
            let config = meta::Config::new()
                .match_kind(MatchKind::All)
                .which_captures(WhichCaptures::None)
                .auto_prefilter(false)
                .hybrid_cache_capacity(DFA_CACHE_BYTES);
            compile_regular(&sources, config)
        })
    }
}
