//! Guardrails on the result of a call.

use std::io;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::pattern::{PatternSet, Rewriter};
use crate::rule::{Fault, from_keys};
use crate::{Checks, MatchError, Replacement, RuleError};

/// A rule for results, of one of three types. It serializes as it was declared, and is compiled
/// by [`ResultRules::new`].
///
/// | `type` | Keys | Effect |
/// |---|---|---|
/// | `limit` | `limit` | A result of more bytes of JSON is omitted. |
/// | `replace` | `match`, `replace` | Each pattern in turn is substituted in every string. |
/// | `regex` | `match` | A field with a string that matches is withheld. |
///
/// Each may have a `description`, and a `message` that stands in for the default notice.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(try_from = "Map<String, Value>", into = "Map<String, Value>")]
pub struct ResultGuardrail {
    declared: Map<String, Value>,
    effect: Effect,
    message: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Effect {
    Limit(u64),
    Replace(Checks, String),
    Withhold(Checks),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Keys {
    #[serde(default, rename = "description")]
    _description: String,
    r#type: String,
    limit: Option<u64>,
    r#match: Option<Checks>,
    replace: Option<String>,
    #[serde(default)]
    message: String,
}

/// A tool's result guardrails, ready to apply.
#[derive(Clone, Debug, Default)]
pub struct ResultRules {
    rules: Vec<ResultGuardrail>,
    steps: Vec<Step>,
}

#[derive(Clone, Debug)]
pub(crate) enum Step {
    Limit(u64),
    Replace(Rewriter),
    Withhold(PatternSet),
}

/// A part of a result that `replace` and `regex` rules look at, and that is withheld as a whole.
#[derive(Debug)]
pub struct ResultField<'v> {
    /// What a notice calls it.
    pub name: &'v str,
    /// Its content. Strings are found at any depth; keys are left alone.
    pub value: &'v mut Value,
}

/// What became of a result.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub enum Applied {
    /// It may be delivered as it now is.
    Delivered {
        /// How many matches were replaced.
        replacements: usize,
        /// How many fields gave way to a notice.
        withheld_fields: usize,
    },
    /// It is past a limit and must not be delivered; later rules have not run on it.
    Omitted {
        /// What to deliver instead.
        notice: String,
    },
}

/// A rule could not be applied, so the result must not be delivered.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the result guardrail at index {index} could not check the result: {cause}")]
pub struct ApplyError {
    /// The rule's place in the list, from 0.
    pub index: usize,
    /// What stopped it.
    pub cause: MatchError,
}

/// The fields of a NorFab job's `{worker: {result, diff, ...}}`: each `result` and `diff`.
pub fn norfab_fields(result: &mut Value) -> Vec<ResultField<'_>> {
    let workers = result.as_object_mut().into_iter().flat_map(Map::values_mut);
    let entries = workers.filter_map(Value::as_object_mut).flatten();
    entries
        .filter(|(name, _)| matches!(name.as_str(), "result" | "diff"))
        .map(|(name, value)| ResultField { name, value })
        .collect()
}

impl ResultRules {
    /// Validates and compiles the rules, which keep their order.
    pub fn new(rules: Vec<ResultGuardrail>) -> Result<Self, RuleError> {
        let steps = rules.iter().enumerate();
        let steps = steps.map(|(index, rule)| rule.compile().map_err(|fault| fault.at(index)));
        let steps = steps.collect::<Result<_, _>>()?;
        Ok(Self { rules, steps })
    }

    /// The rules, in order.
    pub fn rules(&self) -> &[ResultGuardrail] {
        &self.rules
    }

    /// Whether there are no rules.
    pub fn is_empty(&self) -> bool {
        self.rules.is_empty()
    }

    /// Applies each rule to what the one before it left. A limit measures the whole of `result`;
    /// the other rules see what `fields` picks from it, such as [`norfab_fields`].
    pub fn apply(
        &self,
        tool_name: &str,
        result: &mut Value,
        fields: impl Fn(&mut Value) -> Vec<ResultField<'_>>,
    ) -> Result<Applied, ApplyError> {
        self.apply_counting(tool_name, result, 0, fields)
    }

    /// As [`apply`](Self::apply), for a result from which `bytes_aside` were taken for the time being.
    pub fn apply_counting(
        &self,
        tool_name: &str,
        result: &mut Value,
        bytes_aside: usize,
        fields: impl Fn(&mut Value) -> Vec<ResultField<'_>>,
    ) -> Result<Applied, ApplyError> {
        let (mut replacements, mut withheld_fields) = (0, 0);
        for (index, (rule, step)) in self.rules.iter().zip(&self.steps).enumerate() {
            let failed = |cause| ApplyError { index, cause };
            match step {
                Step::Limit(limit) => {
                    let size = json_size(result) + bytes_aside as u64;
                    if size > *limit && !result.is_null() {
                        let notice = rule.notice(format!(
                            "The result of '{tool_name}' was omitted: it has {size} bytes and a \
                             guardrail allows {limit}. Ask for less at a time."
                        ));
                        return Ok(Applied::Omitted { notice });
                    }
                }
                Step::Replace(rewriter) => {
                    for field in fields(result) {
                        replacements += replace_strings(field.value, rewriter).map_err(failed)?;
                    }
                }
                Step::Withhold(patterns) => {
                    for ResultField { name, value } in fields(result) {
                        if let Some(path) = matching_path(value, patterns).map_err(failed)? {
                            *value = Value::String(rule.notice(format!(
                                "This content was withheld: a guardrail matched '{name}{path}'."
                            )));
                            withheld_fields += 1;
                        }
                    }
                }
            }
        }
        Ok(Applied::Delivered {
            replacements,
            withheld_fields,
        })
    }
}

/// The bytes of a value as compact JSON, counted without building the text.
pub fn json_size(value: &Value) -> u64 {
    struct Counter(u64);
    impl io::Write for Counter {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0 += bytes.len() as u64;
            Ok(bytes.len())
        }
        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let mut counter = Counter(0);
    serde_json::to_writer(&mut counter, value).map_or(u64::MAX, |()| counter.0)
}

fn replace_strings(value: &mut Value, rewriter: &Rewriter) -> Result<usize, MatchError> {
    let replace = |item| replace_strings(item, rewriter);
    match value {
        Value::String(text) => rewriter.rewrite(text),
        Value::Array(items) => items.iter_mut().map(replace).sum(),
        Value::Object(entries) => entries.values_mut().map(replace).sum(),
        _ => Ok(0),
    }
}

/// The way from `value` to its first string that matches, such as `.r1[0]`.
fn matching_path(value: &Value, patterns: &PatternSet) -> Result<Option<String>, MatchError> {
    match value {
        Value::String(text) => {
            if let Some((_, unchecked)) = patterns.first_match(text) {
                return unchecked.map_or(Ok(Some(String::new())), Err);
            }
        }
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                if let Some(rest) = matching_path(item, patterns)? {
                    return Ok(Some(format!("[{index}]{rest}")));
                }
            }
        }
        Value::Object(entries) => {
            for (key, item) in entries {
                if let Some(rest) = matching_path(item, patterns)? {
                    return Ok(Some(format!(".{key}{rest}")));
                }
            }
        }
        _ => {}
    }
    Ok(None)
}

impl ResultGuardrail {
    pub(crate) fn compile(&self) -> Result<Step, Fault> {
        Ok(match &self.effect {
            Effect::Limit(limit) => Step::Limit(*limit),
            Effect::Withhold(checks) => Step::Withhold(PatternSet::new(checks.patterns()?)),
            Effect::Replace(checks, template) => {
                let patterns = checks.patterns()?.into_iter();
                let replacements = patterns.map(|pattern| Replacement::new(pattern, template));
                let replacements = replacements.collect::<Result<_, _>>();
                let replacements: Vec<_> =
                    replacements.map_err(|error| Fault::new("replace", error.to_string()))?;
                Step::Replace(Rewriter::new(&replacements))
            }
        })
    }

    fn notice(&self, default: String) -> String {
        self.message.clone().unwrap_or(default)
    }
}

impl TryFrom<Map<String, Value>> for ResultGuardrail {
    type Error = String;

    fn try_from(declared: Map<String, Value>) -> Result<Self, String> {
        let keys: Keys = from_keys(&declared)?;
        let checks = keys.r#match.filter(|checks| match checks {
            Checks::One(check) => !check.is_empty(),
            Checks::Many(checks) => !checks.is_empty(),
        });
        let checks = checks.ok_or("match: a pattern or a list of patterns is required");
        let (effect, foreign_keys): (_, &[_]) = match keys.r#type.as_str() {
            "limit" => {
                let limit = keys.limit.filter(|&limit| limit > 0);
                let limit = limit.ok_or("limit: a positive number of bytes is required")?;
                (Effect::Limit(limit), &["match", "replace"])
            }
            "replace" => {
                let template = keys
                    .replace
                    .ok_or("replace: the replacement text is required")?;
                (Effect::Replace(checks?, template), &["limit"])
            }
            "regex" => (Effect::Withhold(checks?), &["limit", "replace"]),
            other => {
                return Err(format!(
                    "type: unknown type {other:?}, expected `limit`, `replace` or `regex`"
                ));
            }
        };
        if let Some(key) = foreign_keys.iter().find(|&&key| declared.contains_key(key)) {
            return Err(format!(
                "{key}: a `{}` rule has no such key; remove it",
                keys.r#type
            ));
        }
        let message = Some(keys.message).filter(|message| !message.is_empty());
        Ok(Self {
            declared,
            effect,
            message,
        })
    }
}

impl From<ResultGuardrail> for Map<String, Value> {
    fn from(rule: ResultGuardrail) -> Self {
        rule.declared
    }
}
