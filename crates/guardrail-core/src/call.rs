//! Guardrails on the arguments of a call.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt;

use aho_corasick::AhoCorasick;
use serde::{Deserialize, Deserializer, Serialize, de};
use serde_json::{Map, Value};

use crate::pattern::PatternSet;
use crate::rule::Fault;
use crate::{Checks, MatchError, Pattern, RuleError, python_str};

const DEFAULT_MESSAGE: &str = "MCP guardrail rejected the tool call";
const UNCHECKED_MESSAGE: &str =
    "MCP guardrail could not finish checking the arguments; send shorter or simpler ones";

/// A rule that rejects calls by the value of one argument. It is compiled by [`CallRules::new`].
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Guardrail {
    /// An explanation for operators; may be empty.
    #[serde(default)]
    pub description: String,
    /// The top-level argument to inspect.
    #[serde(deserialize_with = "argument_name")]
    pub field: String,
    /// How the checks are compared with the argument.
    pub r#type: MatchType,
    /// The checks.
    pub r#match: Checks,
    /// What a rejected client is told; may be empty.
    #[serde(default)]
    pub message: String,
}

/// How a [`Guardrail`] compares its checks with an argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase", try_from = "String")]
pub enum MatchType {
    /// The check occurs in the value, in any case.
    Contains,
    /// The check is the value, in any case.
    Equals,
    /// The check is a [`Pattern`] found in the value.
    Regex,
}

/// A tool's guardrails, ready to check calls.
#[derive(Clone, Debug, Default)]
pub struct CallRules {
    rules: Vec<Guardrail>,
    fields: Vec<FieldChecks>,
}

/// A call that must not be made.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", self.message())]
pub struct Rejection<'r> {
    /// The first rule that matched, or whose check could not run.
    pub rule: &'r Guardrail,
    /// Why the check could not run; `None` when the rule matched.
    pub unchecked: Option<MatchError>,
}

/// All checks on one argument, merged by type. Each `usize` is the index of a check's rule.
#[derive(Clone, Debug)]
struct FieldChecks {
    name: String,
    equals: HashMap<String, usize>,
    contains: Option<(AhoCorasick, Vec<usize>)>,
    regex: (PatternSet, Vec<usize>),
}

/// A rule that stops the call, by its index, and why its check could not run if it could not.
type Hit = (usize, Option<MatchError>);

impl CallRules {
    /// Validates and compiles the rules, which keep their order.
    pub fn new(rules: Vec<Guardrail>) -> Result<Self, RuleError> {
        let mut by_field: HashMap<&str, Vec<_>> = HashMap::new();
        for (index, rule) in rules.iter().enumerate() {
            let patterns = rule.patterns().map_err(|fault| fault.at(index))?;
            by_field
                .entry(&rule.field)
                .or_default()
                .push((index, rule, patterns));
        }
        let fields = by_field
            .into_iter()
            .map(|(name, rules)| FieldChecks::new(name, rules));
        let fields = fields.collect::<Result<_, _>>()?;
        Ok(Self { rules, fields })
    }

    /// The rules, in order.
    pub fn rules(&self) -> &[Guardrail] {
        &self.rules
    }

    /// Passes the call unless a rule matches it or cannot check it.
    ///
    /// A list is checked item by item, at any depth; any other value as its [`python_str`]. A
    /// missing or null argument matches nothing.
    pub fn check(&self, arguments: &Map<String, Value>) -> Result<(), Rejection<'_>> {
        let hits = self
            .fields
            .iter()
            .filter_map(|field| field.check(arguments.get(&field.name)?));
        match earliest(hits) {
            Some((index, unchecked)) => Err(Rejection {
                rule: &self.rules[index],
                unchecked,
            }),
            None => Ok(()),
        }
    }
}

impl<'r> Rejection<'r> {
    /// What the client is told: the rule's message, or a general one.
    pub fn message(&self) -> &'r str {
        match self.rule.message.as_str() {
            _ if self.unchecked.is_some() => UNCHECKED_MESSAGE,
            "" => DEFAULT_MESSAGE,
            message => message,
        }
    }
}

impl Guardrail {
    /// The rule's checks if they are patterns.
    pub(crate) fn patterns(&self) -> Result<Vec<Pattern>, Fault> {
        match self.r#type {
            MatchType::Regex => self.r#match.patterns(),
            MatchType::Contains | MatchType::Equals => Ok(Vec::new()),
        }
    }
}

impl FieldChecks {
    fn new(name: &str, rules: Vec<(usize, &Guardrail, Vec<Pattern>)>) -> Result<Self, RuleError> {
        let mut equals = HashMap::new();
        let (mut needles, mut needle_rules) = (Vec::new(), Vec::new());
        let (mut patterns, mut pattern_rules) = (Vec::new(), Vec::new());
        for (index, rule, rule_patterns) in rules {
            let lowered = rule
                .r#match
                .as_slice()
                .iter()
                .map(|check| check.to_lowercase());
            match rule.r#type {
                MatchType::Equals => {
                    lowered.for_each(|check| _ = equals.entry(check).or_insert(index))
                }
                MatchType::Contains => needles.extend(lowered),
                MatchType::Regex => patterns.extend(rule_patterns),
            }
            needle_rules.resize(needles.len(), index);
            pattern_rules.resize(patterns.len(), index);
        }
        let contains = needle_rules.last().map(|&index| {
            AhoCorasick::new(needles)
                .map_err(|error| Fault::new("match", error.to_string()).at(index))
        });
        Ok(Self {
            name: name.to_owned(),
            equals,
            contains: contains.transpose()?.map(|finder| (finder, needle_rules)),
            regex: (PatternSet::new(patterns), pattern_rules),
        })
    }

    fn check(&self, value: &Value) -> Option<Hit> {
        match value {
            Value::Null => None,
            Value::Array(items) => earliest(items.iter().filter_map(|item| self.check(item))),
            _ => self.check_text(&python_str(value)),
        }
    }

    fn check_text(&self, text: &str) -> Option<Hit> {
        let (patterns, rules) = &self.regex;
        let by_regex = patterns
            .first_match(text)
            .map(|(index, error)| (rules[index], error));
        if self.equals.is_empty() && self.contains.is_none() {
            return by_regex;
        }
        let lowered = lowercase(text);
        let by_equals = self.equals.get(&*lowered).copied();
        let by_contains = self.contains.as_ref().and_then(|(finder, rules)| {
            finder
                .find_overlapping_iter(&*lowered)
                .map(|found| rules[found.pattern()])
                .min()
        });
        let by_text = by_equals.into_iter().chain(by_contains);
        earliest(by_text.map(|index| (index, None)).chain(by_regex))
    }
}

fn earliest(hits: impl Iterator<Item = Hit>) -> Option<Hit> {
    hits.min_by_key(|(index, unchecked)| (*index, unchecked.is_some()))
}

fn lowercase(text: &str) -> Cow<'_, str> {
    if text
        .bytes()
        .all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase())
    {
        Cow::Borrowed(text)
    } else {
        Cow::Owned(text.to_lowercase())
    }
}

fn argument_name<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    let name = String::deserialize(deserializer)?;
    if name.is_empty() {
        return Err(de::Error::invalid_length(0, &"the name of an argument"));
    }
    Ok(name)
}

impl TryFrom<String> for MatchType {
    type Error = String;

    fn try_from(word: String) -> Result<Self, String> {
        let known = [Self::Contains, Self::Equals, Self::Regex];
        let found = known.into_iter().find(|known| known.to_string() == word);
        found.ok_or_else(|| {
            format!("unknown type {word:?}, expected `contains`, `equals` or `regex`")
        })
    }
}

impl fmt::Display for MatchType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
