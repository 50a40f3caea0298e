//! Substitutions whose patterns all begin at the start of a line.
//!
//! One automaton for all of them is tried on each line, and on most it stops within a few bytes.
//! Each pattern then runs only where that automaton saw it match. After a pattern's edits, only the
//! lines whose trial read edited text are tried again.

use std::ops::Range;
use std::sync::{Mutex, OnceLock, PoisonError};

use memchr::memchr;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson::{self, WhichCaptures};
use regex_automata::util::start;
use regex_automata::{Anchored, MatchKind};

use super::replacement::Edit;
use super::translate::{self, Ending, TextKind};
use super::tree::{Anchor, Node};
use super::{MatchError, Replacement};

/// One bit for each pattern.
type Matching = u64;

pub(super) const MAX_PATTERNS: usize = Matching::BITS as usize;
/// Room for the DFA's states. It is taken only as they are reached.
const DFA_CACHE_BYTES: usize = 4 << 20;
/// Trials that read the text more often than this, as `^\s*` does on blank lines, are given up.
const MAX_READS: usize = 4;

#[derive(Debug)]
pub(super) struct LineStarts {
    replacements: Vec<Replacement>,
    /// The relaxed patterns, or `None` if they are too large to share an automaton.
    dfa: OnceLock<Option<DFA>>,
    spare_caches: Mutex<Vec<Cache>>,
}

/// The automaton's run from the start of one line. It is kept if it matched or read past that line.
struct Trial {
    /// What it read. It also depends on the byte on either side.
    read: Range<usize>,
    matching: Matching,
}

/// Whether each match begins a line, is not empty, and reads no more than its relaxed form does.
pub(super) fn suits(replacement: &Replacement) -> bool {
    let tree = &replacement.pattern.0.tree;
    matches!(tree.flattened()[..], [Node::Anchor(Anchor::LineStart), ..])
        && tree.width().min > 0
        && !tree.any(|node| node.depends_on_path() || matches!(node, Node::Look { .. }))
}

impl LineStarts {
    pub(super) fn new(replacements: Vec<Replacement>) -> Self {
        Self {
            replacements,
            dfa: OnceLock::new(),
            spare_caches: Mutex::default(),
        }
    }

    /// Makes each substitution on what the one before it left, and counts the matches.
    pub(super) fn rewrite(
        &self,
        text: &mut String,
        spare: &mut String,
    ) -> Result<usize, MatchError> {
        let mut trials = self.scan(text, |scanner| scanner.try_lines(0..text.len()));
        let mut count = 0;
        for (index, replacement) in self.replacements.iter().enumerate() {
            let Some(known) = &trials else {
                count += replacement.rewrite(text, spare)?;
                continue;
            };
            let matching = known.iter().filter(|t| t.matching >> index & 1 == 1);
            let edits = replacement.rewrite_at(text, matching.map(|t| t.read.clone()), spare)?;
            count += edits.len();
            if !edits.is_empty() && index + 1 < self.replacements.len() {
                trials = self.scan(text, |scanner| scanner.follow(known, &edits));
            }
        }
        Ok(count)
    }

    /// The trials that `work` makes, or `None` if it gave up.
    fn scan(
        &self,
        text: &str,
        work: impl FnOnce(&mut Scanner<'_>) -> Option<()>,
    ) -> Option<Vec<Trial>> {
        let dfa = self.dfa.get_or_init(|| self.compile()).as_ref()?;
        let caches = || (self.spare_caches.lock()).unwrap_or_else(PoisonError::into_inner);
        let cache = caches().pop();
        let mut scanner = Scanner {
            dfa,
            cache: cache.unwrap_or_else(|| dfa.create_cache()),
            text,
            next_line: 0,
            allowance: text.len().saturating_mul(MAX_READS),
            trials: Vec::new(),
        };
        // The cache may be full if the work was given up, so it is then dropped.
        work(&mut scanner)?;
        caches().push(scanner.cache);
        Some(scanner.trials)
    }

    fn compile(&self) -> Option<DFA> {
        // What is relaxed enough for this kind of text serves every kind.
        let kind = TextKind {
            ascii: false,
            ending: Ending::Newline,
        };
        let source = |r: &Replacement| translate::regular(&r.pattern.0.tree, kind).source;
        let sources: Vec<_> = self.replacements.iter().map(source).collect();
        let config = DFA::config()
            .match_kind(MatchKind::All)
            .cache_capacity(DFA_CACHE_BYTES)
            .minimum_cache_clear_count(Some(0));
        let nfa = thompson::Config::new()
            .which_captures(WhichCaptures::None)
            .nfa_size_limit(Some(DFA_CACHE_BYTES));
        let mut builder = DFA::builder();
        builder.configure(config).thompson(nfa);
        builder.build_many(&sources).ok()
    }
}

/// Makes trials in the order of the text. Its methods return `None` when they give up.
struct Scanner<'a> {
    dfa: &'a DFA,
    cache: Cache,
    text: &'a str,
    /// The lines that start before this are done.
    next_line: usize,
    /// How many more bytes may be read.
    allowance: usize,
    trials: Vec<Trial>,
}

impl Scanner<'_> {
    /// Moves the trials of the text before `edits` to their new places, and makes again those that
    /// the edits touch.
    fn follow(&mut self, trials: &[Trial], edits: &[Edit]) -> Option<()> {
        self.trials.reserve(trials.len());
        let mut trials = trials.iter().peekable();
        let (mut old_end, mut new_end) = (0, 0);
        for edit in edits.iter().map(Some).chain([None]) {
            let edit_start = edit.map_or(usize::MAX, |edit| edit.old.start);
            let first_change = edit.map_or(usize::MAX, |edit| edit.first_change);
            while let Some(Trial { read, matching }) = trials.next_if(|t| t.read.start < edit_start)
            {
                let Some(gap) = read.start.checked_sub(old_end) else {
                    continue;
                };
                let start = new_end + gap;
                if read.end >= first_change {
                    self.try_lines(start..start)?;
                } else if start >= self.next_line {
                    let (read, matching) = (start..start + read.len(), *matching);
                    self.trials.push(Trial { read, matching });
                }
            }
            // An edit begins a line, so no trial that was not kept has read any of it.
            if let Some(Edit { old, new, .. }) = edit {
                self.try_lines(new.clone())?;
                (old_end, new_end) = (old.end, new.end);
            }
        }
        Some(())
    }

    /// Tries the lines that start within `span` or at its end. The span's start begins a line.
    fn try_lines(&mut self, span: Range<usize>) -> Option<()> {
        let mut start = span.start.max(self.next_line);
        while start <= span.end {
            let trial = self.try_line(start)?;
            self.allowance = self.allowance.checked_sub(trial.read.len())?;
            let rest = &self.text.as_bytes()[start..];
            start += memchr(b'\n', rest).unwrap_or(rest.len()) + 1;
            if trial.matching != 0 || trial.read.end >= start {
                self.trials.push(trial);
            }
        }
        self.next_line = start;
        Some(())
    }

    fn try_line(&mut self, start: usize) -> Option<Trial> {
        let (dfa, cache, bytes) = (self.dfa, &mut self.cache, self.text.as_bytes());
        let config = start::Config::new().anchored(Anchored::Yes);
        let config = config.look_behind(bytes[..start].last().copied());
        let mut state = dfa.start_state(cache, &config).ok()?;
        let (mut end, mut matching) = (start, 0);
        loop {
            // Most steps lead to another known state, which neither matches nor is dead.
            if !state.is_tagged() {
                for &byte in &bytes[end..] {
                    let next = dfa.next_state_untagged(cache, state, byte);
                    if next.is_tagged() || next == state {
                        break;
                    }
                    (state, end) = (next, end + 1);
                }
            }
            // While the state stays the same, no step has to wait for the one before it.
            state = loop {
                let Some(&byte) = bytes.get(end) else {
                    break dfa.next_eoi_state(cache, state).ok()?;
                };
                match dfa.next_state(cache, state, byte).ok()? {
                    next if next == state => end += 1,
                    next => break next,
                }
            };
            if state.is_match() {
                for nth in 0..dfa.match_len(cache, state) {
                    matching |= 1 << dfa.match_pattern(cache, state, nth).as_usize();
                }
            }
            if state.is_dead() || end == bytes.len() {
                let read = start..self.text.ceil_char_boundary(end);
                return Some(Trial { read, matching });
            }
            end += 1;
        }
    }
}
