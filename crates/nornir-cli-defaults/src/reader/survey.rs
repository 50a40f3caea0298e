//! Finds in one look-up which of all the platforms have something to say about a plain command.
//!
//! Grammars share most of their rules, so this is many times quicker than asking each in turn.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::grammar::Grammar;
use super::lexer::{Line, Syntax};
use super::platform::{Platform, PlatformSet};
use super::rules::{Index, Role, Rule};

/// The rules that can make a command disruptive.
pub(super) static REFUSING: LazyLock<Survey> =
    LazyLock::new(|| Survey::new(|role| matches!(role, Role::Refuse(_))));

/// The rules for commands that filter what they read.
pub(super) static FILTERING: LazyLock<Survey> =
    LazyLock::new(|| Survey::new(|role| matches!(role, Role::Select | Role::Reshape)));

/// Some of the command rules of all grammars, each once, with the platforms that have it.
#[derive(Default)]
pub(super) struct Survey {
    rules: Vec<(&'static Rule, PlatformSet)>,
    index: Index,
}

impl Survey {
    fn new(is_wanted: fn(Role) -> bool) -> Self {
        let mut survey = Self::default();
        let mut places = HashMap::new();
        for platform in Platform::ALL {
            // A wrapper can have any command behind it.
            let rules = Grammar::of(platform).commands.iter();
            for rule in rules.filter(|rule| rule.role == Role::Wrap || is_wanted(rule.role)) {
                // By address, as the same words in another file may mean something else.
                let place = *places.entry(rule.source.as_ptr()).or_insert_with(|| {
                    survey.index.insert(&rule.pattern, survey.rules.len());
                    survey.rules.push((rule, PlatformSet::EMPTY));
                    survey.rules.len() - 1
                });
                survey.rules[place].1.insert(platform);
            }
        }
        survey
    }

    /// Those of `platforms` on which one of the rules may apply to the line.
    pub(super) fn narrow(&self, line: &mut Line<'_>, platforms: PlatformSet) -> PlatformSet {
        if !line.splits_like_cli(Syntax::Shell) {
            return platforms;
        }
        let mut found = PlatformSet::EMPTY;
        if !line.splits_like_cli(Syntax::RouterOs) {
            found.insert(Platform::MikrotikRouteros);
        }
        line.split(Syntax::Cli);
        let ([stage], None) = (line.stages(), line.flaw) else {
            return platforms;
        };
        let words = line.words(stage);
        for (rule, owners) in self.index.candidates(words).map(|place| self.rules[place]) {
            if rule.apply(words).is_some() {
                found = found.union(owners);
            }
        }
        found.intersection(platforms)
    }
}
