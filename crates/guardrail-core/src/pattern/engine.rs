//! Running a pattern on one kind of text.

use std::ops::Range;
use std::sync::OnceLock;

use fancy_regex::{RegexBuilder, RegexInput, RuntimeError};
use regex_automata::util::primitives::NonMaxUsize;
use regex_automata::{Anchored, Input, meta};

use super::MatchError;
use super::translate::{self, TextKind};
use super::tree::Node;

/// The start and end of each group of a match, the whole match first.
pub(super) type Slots = [Option<NonMaxUsize>];

/// `fancy-regex` has a limit for each attempt but does not say how much of it was used. Trying
/// these limits in turn tells us, closely enough to bound the work of all attempts together.
const BACKTRACK_LIMITS: [usize; 5] = [1 << 8, 1 << 12, 1 << 16, 1 << 20, 1 << 24];

const LIMIT_GROWTH: usize = 16;

/// The steps that one search or substitution may still spend on backtracking. A match earns steps
/// by its length, so only work out of proportion to the text runs out.
pub(super) struct Budget(usize);

impl Budget {
    pub(super) fn for_text(text: &str) -> Self {
        Self(text.len().saturating_mul(2).saturating_add(1 << 25))
    }

    fn spend(&mut self, steps: usize) -> Result<(), MatchError> {
        self.0 = self
            .0
            .checked_sub(steps)
            .ok_or(MatchError::TooMuchBacktracking)?;
        Ok(())
    }
}

pub(super) struct Engine {
    /// Finds the matches or, if not `exact`, the only places where one can start.
    regular: meta::Regex,
    exact: bool,
    kind: TextKind,
    at_any_width: Backtracker,
    not_empty: Backtracker,
}

impl Engine {
    pub(super) fn new(tree: &Node, kind: TextKind) -> Result<Self, MatchError> {
        let translation = translate::regular(tree, kind);
        Ok(Self {
            regular: compile_regular(&[translation.source], meta::Config::new())?,
            exact: translation.exact,
            kind,
            at_any_width: Backtracker::new(""),
            not_empty: Backtracker::new(r"(?!\G)"),
        })
    }

    pub(super) fn is_match(&self, tree: &Node, text: &str) -> Result<bool, MatchError> {
        if self.exact {
            return Ok(self.regular.is_match(text));
        }
        self.find(
            tree,
            text,
            0..text.len(),
            &mut [],
            &mut Budget::for_text(text),
        )
    }

    /// Finds the first match within `span`.
    pub(super) fn find(
        &self,
        tree: &Node,
        text: &str,
        mut span: Range<usize>,
        slots: &mut Slots,
        budget: &mut Budget,
    ) -> Result<bool, MatchError> {
        if self.exact {
            return Ok(self
                .regular
                .search_slots(&Input::new(text).span(span), slots)
                .is_some());
        }
        while let Some(candidate) = self.regular.search(&Input::new(text).span(span.clone())) {
            let source = || translate::backtracking(tree, self.kind);
            if self
                .at_any_width
                .attempt(source, text, candidate.start(), slots, budget)?
            {
                return Ok(true);
            }
            budget.spend(candidate.len() / 4)?;
            if candidate.start() == span.end {
                break;
            }
            span.start = text.ceil_char_boundary(candidate.start() + 1);
        }
        Ok(false)
    }

    /// Finds a match that starts where `span` does, and reads nothing past it.
    pub(super) fn find_at(
        &self,
        tree: &Node,
        text: &str,
        span: Range<usize>,
        slots: &mut Slots,
        budget: &mut Budget,
    ) -> Result<bool, MatchError> {
        if self.exact {
            let input = Input::new(text).span(span).anchored(Anchored::Yes);
            return Ok(self.regular.search_slots(&input, slots).is_some());
        }
        let source = || translate::backtracking(tree, self.kind);
        self.at_any_width
            .attempt(source, text, span.start, slots, budget)
    }

    /// Finds a match that starts at `start` and is not empty.
    pub(super) fn find_not_empty_at(
        &self,
        tree: &Node,
        text: &str,
        start: usize,
        slots: &mut Slots,
        budget: &mut Budget,
    ) -> Result<bool, MatchError> {
        let source = || translate::backtracking(tree, self.kind);
        self.not_empty.attempt(source, text, start, slots, budget)
    }
}

struct Backtracker {
    suffix: &'static str,
    by_limit: [OnceLock<Result<Box<fancy_regex::Regex>, MatchError>>; BACKTRACK_LIMITS.len()],
}

impl Backtracker {
    fn new(suffix: &'static str) -> Self {
        Self {
            suffix,
            by_limit: Default::default(),
        }
    }

    fn attempt(
        &self,
        source: impl Fn() -> String,
        text: &str,
        start: usize,
        slots: &mut Slots,
        budget: &mut Budget,
    ) -> Result<bool, MatchError> {
        for (regex, limit) in self.by_limit.iter().zip(BACKTRACK_LIMITS) {
            let regex = regex.get_or_init(|| {
                compile_backtracking(&(source() + self.suffix), limit).map(Box::new)
            });
            let input = RegexInput::new(text).from_pos(start).anchored(true);
            match regex.as_ref().map_err(Clone::clone)?.captures_input(input) {
                Ok(None) => return Ok(false),
                Ok(Some(captures)) => {
                    let length = captures.get(0).map_or(0, |found| found.range().len());
                    budget.0 = budget.0.saturating_add(length * 2 * LIMIT_GROWTH);
                    for (group, pair) in slots.chunks_exact_mut(2).enumerate() {
                        let found = captures.get(group);
                        pair[0] = found.and_then(|found| NonMaxUsize::new(found.start()));
                        pair[1] = found.and_then(|found| NonMaxUsize::new(found.end()));
                    }
                    return Ok(true);
                }
                Err(fancy_regex::Error::RuntimeError(RuntimeError::BacktrackLimitExceeded)) => {
                    budget.spend(limit * LIMIT_GROWTH)?;
                }
                Err(_) => break,
            }
        }
        Err(MatchError::TooMuchBacktracking)
    }
}

// Neither has a size limit: `Pattern::new` has bounded the size, for every kind of text at once.

pub(super) fn compile_regular(
    sources: &[String],
    config: meta::Config,
) -> Result<meta::Regex, MatchError> {
    // A full DFA would only add to the time and memory of compiling.
    let config = config.nfa_size_limit(None).dfa(false);
    let regex = meta::Builder::new().configure(config).build_many(sources);
    regex.map_err(|error| MatchError::Engine(error.to_string()))
}

pub(super) fn compile_backtracking(
    source: &str,
    limit: usize,
) -> Result<fancy_regex::Regex, MatchError> {
    RegexBuilder::new(source)
        .backtrack_limit(limit)
        .delegate_size_limit(usize::MAX)
        .optimize(false)
        .build()
        .map_err(|error| MatchError::Engine(error.to_string()))
}
