//! Ordered lists of rules, indexed so that a look-up tries only a few of them.

use super::group::{self, Groups};
use super::lexer::Words;
use super::pattern::Pattern;

/// What a stage that matches a rule does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// Reads, or harmlessly formats what was read.
    Read,
    /// Keeps or drops whole lines by a regular expression.
    Select,
    /// Reads, but cuts or re-encodes lines.
    Reshape,
    /// Runs the command that follows it.
    Wrap,
    /// Is disruptive, in this way.
    Refuse(&'static str),
    /// Is not known to be either, for this reason. Another platform may vouch for it.
    Doubt(&'static str),
    /// Prints something that can hold secrets.
    Secrets,
    /// Prints a private key, which is recognised only when whole.
    Keys,
}

pub(super) struct Rule {
    pub(super) role: Role,
    pub(super) pattern: Pattern,
    /// The pattern as written in its file.
    pub(super) source: &'static str,
}

impl Rule {
    /// If the rule matches, how many leading words it takes as a wrapper.
    pub(super) fn apply(&self, words: Words<'_>) -> Option<usize> {
        match self.role {
            Role::Wrap => self.pattern.matches_start(words),
            _ => self.pattern.matches(words).then_some(0),
        }
    }
}

/// As in an access list, the first rule that matches decides.
#[derive(Default)]
pub(super) struct Rules {
    rules: Vec<Rule>,
    index: Index,
}

impl Rules {
    pub(super) fn push(&mut self, rule: Rule) {
        self.index.insert(&rule.pattern, self.rules.len());
        self.rules.push(rule);
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Rule> {
        self.rules.iter()
    }

    /// The rule that decides these words, if any, and how many leading words are wrappers.
    pub(super) fn find(&self, words: Words<'_>) -> (Option<&Rule>, usize) {
        let mut wrappers = 0;
        loop {
            let rest = words.skip(wrappers);
            let mut candidates = self.index.candidates(rest).map(|place| &self.rules[place]);
            match candidates.find_map(|rule| Some((rule, rule.apply(rest)?))) {
                Some((_, count @ 1..)) => wrappers += count,
                found => return (found.map(|(rule, _)| rule), wrappers),
            }
        }
    }
}

/// For each group of a first word, the patterns worth trying, in the order of insertion.
pub(super) struct Index([Vec<Candidate>; group::COUNT]);

struct Candidate {
    place: usize,
    /// Each of these sets must have a group in common with the later words.
    needs: [Groups; 2],
}

impl Default for Index {
    fn default() -> Self {
        Self([const { Vec::new() }; _])
    }
}

impl Index {
    pub(super) fn insert(&mut self, pattern: &Pattern, place: usize) {
        let mut narrowest: Vec<Groups> = pattern.later_groups().collect();
        narrowest.sort_by_key(|groups| groups.count_ones());
        let needs = [0, 1].map(|rank| narrowest.get(rank).copied().unwrap_or(Groups::MAX));
        let mut first = pattern.first_groups();
        while let Some(candidates) = self.0.get_mut(first.trailing_zeros() as usize) {
            candidates.push(Candidate { place, needs });
            first &= first - 1;
        }
    }

    /// The places of the patterns that may match.
    pub(super) fn candidates(&self, words: Words<'_>) -> impl Iterator<Item = usize> {
        let present = words.later | group::ALWAYS;
        let first = words.iter().next();
        let candidates = first.map_or(&[][..], |word| &self.0[usize::from(word.group)]);
        candidates
            .iter()
            .filter(move |candidate| candidate.needs.iter().all(|needed| needed & present != 0))
            .map(|candidate| candidate.place)
    }
}
