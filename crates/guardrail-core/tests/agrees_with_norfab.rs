//! Our verdicts against those recorded from NorFab by `cargo xtask fixtures`.

#![cfg(test)]

use guardrail_core::{
    Applied, CallRules, Glob, Pattern, Policy, Replacement, ResultRules, norfab_fields, python_str,
};
use serde::Deserialize;
use serde_json::{Value, json};

const FIXTURES: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../../fixtures/guardrails.jsonl"
);

#[test]
fn every_recorded_verdict_is_ours() {
    let mut inputs = Vec::new();
    let mut agreed = 0;
    let mut disagreements = Vec::new();
    for line in std::fs::read_to_string(FIXTURES).unwrap().lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        if let Value::Array(next) = &case["inputs"] {
            inputs.clone_from(next);
            continue;
        }
        match verdict(&case, &inputs).unwrap_or(json!("invalid")) {
            ours if ours == case["verdict"] => agreed += 1,
            ours => disagreements.push(format!("{line}\n  ours: {ours}")),
        }
    }
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
    assert!(agreed > 300, "only {agreed} cases were read");
}

/// `None` if we refuse the case's pattern or rules.
fn verdict(case: &Value, inputs: &[Value]) -> Option<Value> {
    let texts = inputs.iter().map(text);
    Some(match text(&case["kind"]) {
        "search" => {
            let pattern = Pattern::new(text(&case["pattern"])).ok()?;
            let rule = json!([{"field": "x", "type": "regex", "match": case["pattern"]}]);
            let rules = CallRules::new(Vec::deserialize(rule).unwrap()).unwrap();
            let search = |text| {
                let found = pattern.search(text).unwrap();
                let rejected = rejecting_rule(&rules, &json!({"x": text})).is_some();
                assert_eq!(found, rejected, "{pattern:?} on {text:?}");
                found
            };
            texts.map(search).collect()
        }
        "sub" => {
            let pattern = Pattern::new(text(&case["pattern"])).ok()?;
            let replacement = Replacement::new(pattern, text(&case["replace"])).ok()?;
            texts.map(|text| replacement.sub(text).unwrap()).collect()
        }
        "glob" => {
            let glob = Glob::new(text(&case["glob"]));
            texts.filter(|text| glob.matches(text)).collect()
        }
        "policy" => {
            let policy = Policy::deserialize(&case["rules"]).ok()?;
            inputs
                .iter()
                .map(|task| policy.allows(text(&task[0]), text(&task[1])))
                .collect()
        }
        "str" => python_str(&case["value"]).into(),
        "call" => {
            let rules = CallRules::new(Vec::deserialize(&case["rules"]).ok()?).ok()?;
            let rejected_by: Value = inputs
                .iter()
                .map(|call| rejecting_rule(&rules, call))
                .collect();
            json!({"rules": rules.rules(), "rejected_by": rejected_by})
        }
        "result" => {
            let rules = ResultRules::new(Vec::deserialize(&case["rules"]).ok()?).ok()?;
            assert_eq!(json!(rules.rules()), case["rules"]);
            inputs
                .iter()
                .map(|result| delivered(&rules, result.clone()))
                .collect()
        }
        other => panic!("unknown kind {other}"),
    })
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn rejecting_rule(rules: &CallRules, arguments: &Value) -> Option<usize> {
    let rejection = rules.check(arguments.as_object().unwrap()).err()?;
    assert_eq!(rejection.unchecked, None);
    rules
        .rules()
        .iter()
        .position(|rule| std::ptr::eq(rule, rejection.rule))
}

/// What the rules leave, with each notice reduced to its facts.
fn delivered(rules: &ResultRules, mut result: Value) -> Value {
    if let Applied::Omitted { notice } = rules.apply("tool", &mut result, norfab_fields).unwrap() {
        let words = notice.split([' ', '.']);
        return json!({"omitted": words.filter_map(|word| word.parse().ok()).collect::<Vec<u64>>()});
    }
    for field in norfab_fields(&mut result) {
        let notice = field
            .value
            .as_str()
            .filter(|text| text.contains("was withheld"));
        if let Some(path) = notice.and_then(|notice| notice.split('\'').nth(1)) {
            *field.value = json!({"withheld": path});
        }
    }
    result
}
