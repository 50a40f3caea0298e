//! What users of the rules rely on beyond the recorded verdicts: errors, limits and long texts.

#![cfg(test)]

use guardrail_core::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, from_value, json};

fn call_rules(rules: Value) -> CallRules {
    CallRules::new(from_value(rules).unwrap()).unwrap()
}

fn arguments(json: &str) -> Map<String, Value> {
    serde_json::from_str(json).unwrap()
}

fn error_of<T: DeserializeOwned>(value: Value) -> String {
    serde_path_to_error::deserialize::<_, T>(value)
        .err()
        .unwrap()
        .to_string()
}

fn replaced(patterns: Value, template: &str, text: &str) -> Result<Value, ApplyError> {
    let rule = json!([{"type": "replace", "match": patterns, "replace": template}]);
    let rules = ResultRules::new(from_value(rule).unwrap()).unwrap();
    let mut result = json!({"w": {"result": text}});
    let applied = rules.apply("tool", &mut result, norfab_fields);
    applied.map(|_| result["w"]["result"].take())
}

#[test]
fn each_type_matches_strings_and_lists_but_not_a_missing_field() {
    for kind in ["contains", "equals", "regex"] {
        for checks in [json!("reload"), json!(["wipe", "reload"])] {
            let rules = call_rules(json!([{"field": "c", "type": kind, "match": checks}]));
            for rejected in [
                r#"{"c": "reload"}"#,
                r#"{"c": ["show", "reload"], "dry_run": true}"#,
            ] {
                let rejection = rules.check(&arguments(rejected)).unwrap_err();
                assert_eq!(rejection.message(), "MCP guardrail rejected the tool call");
                assert_eq!(rejection.rule.r#type.to_string(), kind);
            }
            for passed in [
                r#"{"c": ["show"]}"#,
                r#"{"other": "reload"}"#,
                r#"{"c": null}"#,
            ] {
                assert_eq!(rules.check(&arguments(passed)), Ok(()));
            }
        }
    }
}

#[test]
fn an_invalid_regex_is_named_by_rule_and_key() {
    let rule = |checks| json!({"field": "c", "type": "regex", "match": checks});
    let rules = from_value(json!([rule(json!("a")), rule(json!(["b", "(c"]))])).unwrap();
    assert_eq!(
        CallRules::new(rules).unwrap_err().to_string(),
        "rule at index 1: match[1]: invalid regex: unfinished group: a ) is missing, at character 2"
    );
}

#[test]
fn bad_inventory_entries_name_their_place() {
    for (key, value, words) in [
        ("type", json!("glob"), r#"[0]: type: unknown type "glob""#),
        (
            "match",
            json!("*"),
            "[0]: match: invalid regex: nothing to repeat",
        ),
        ("mesage", json!("No."), "unknown field `mesage`"),
        (
            "task",
            json!(["cli"]),
            "[0]: task: expected the name of a task",
        ),
    ] {
        let mut entry = json!({"service": "s", "task": "t", "type": "regex", "match": "a"});
        entry[key] = value;
        let error = error_of::<Vec<ScopedResultGuardrail>>(json!([entry]));
        assert!(error.contains(words), "{error}");
        entry["field"] = json!("c");
        let error = error_of::<Vec<ScopedGuardrail>>(json!([entry]));
        assert!(error.contains(words), "{error}");
    }
    let error = error_of::<Policy>(json!([{}, {"action": "deny"}]));
    assert_eq!(
        error,
        r#"[1].action: unknown action "deny", expected `allow` or `reject`"#
    );
    assert!(error_of::<Policy>(json!([{"task": "cli"}])).contains("unknown field `task`"));
}

#[test]
fn call_rules_are_scoped_by_exact_names_and_result_rules_by_globs() {
    let call =
        json!({"service": "n*", "task": "cli", "field": "c", "type": "equals", "match": "a"});
    let call: ScopedGuardrail = from_value(call).unwrap();
    assert!(call.applies_to("n*", "cli") && !call.applies_to("nornir", "cli"));

    let result = json!({"service": "n*", "task": "cli", "type": "limit", "limit": 9});
    let result: ScopedResultGuardrail = from_value(result).unwrap();
    assert!(result.applies_to("nornir", "cli") && !result.applies_to("nornir", "cfg"));
    assert_eq!(json!(result.rule), json!({"type": "limit", "limit": 9}));
}

#[test]
fn patterns_past_our_reach_are_refused_up_front() {
    for (pattern, words) in [
        (r"\N{DASH}".to_owned(), "cannot reproduce Python's meaning"),
        (r"(a*)*\1".to_owned(), "can match nothing"),
        ("(a{999}){999}".to_owned(), "expand too far"),
        ("(".repeat(9999), "nest more than 16 deep"),
        ("a".repeat(99_999), "more than 65536 bytes"),
    ] {
        let error = Pattern::new(&pattern).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
    let deepest = format!("{}a{}$", "(a|b".repeat(16), ")+".repeat(16));
    assert_eq!(Pattern::new(&deepest).unwrap().search("éa\n"), Ok(true));
}

#[test]
fn a_check_that_cannot_finish_rejects() {
    let rules = call_rules(json!([{"field": "c", "type": "regex", "match": r"(?=(a|b)*\1c)"}]));
    let call = from_value(json!({"c": "a".repeat(2 << 20)})).unwrap();
    let rejection = rules.check(&call).unwrap_err();
    assert_eq!(rejection.unchecked, Some(MatchError::TooMuchBacktracking));
    assert!(rejection.message().contains("could not finish"));
}

#[test]
fn a_long_text_alone_does_not_exhaust_backtracking() {
    let filler = "\n".repeat(2 << 20);
    let output = replaced(
        json!(r"(?s)<(\w+)>.*?</\1>"),
        "X",
        &format!("{filler}<k>1</k>"),
    );
    assert!(output.unwrap() == filler + "X");
}

#[test]
fn a_keyword_is_found_wherever_it_lies_in_a_long_text() {
    for padding in 16_370..16_390 {
        let filler = "\n".repeat(padding);
        let output = replaced(json!("(?i)secret"), "X", &format!("{filler}SECRET"));
        assert!(
            output.unwrap() == filler + "X",
            "missed after {padding} bytes"
        );
    }
}

#[test]
fn arguments_that_would_harm_a_worker_are_refused() {
    let nested = |depth| {
        arguments(&format!(
            r#"{{"a": {}{}}}"#,
            "[".repeat(depth),
            "]".repeat(depth)
        ))
    };
    assert_eq!(check_arguments_shape(&nested(64)), Ok(()));
    assert_eq!(
        check_arguments_shape(&nested(65)),
        Err(ShapeError::TooDeep("a".into()))
    );

    let fine = arguments(r#"{"a": [18446744073709551615, -9223372036854775808, 1e308, -0]}"#);
    assert_eq!(check_arguments_shape(&fine), Ok(()));
    let infinite = arguments(r#"{"a": {"b": [-1e999]}}"#);
    assert_eq!(
        check_arguments_shape(&infinite),
        Err(ShapeError::NotFinite("a".into()))
    );
    let huge = arguments(r#"{"a": 18446744073709551616}"#);
    assert_eq!(
        check_numbers(&huge),
        Err(ShapeError::IntegerTooLarge("a".into()))
    );
    assert_eq!(check_nesting(&huge), Ok(()));
}

fn in_turn(patterns: &[String], template: &str, text: &str) -> String {
    patterns.iter().fold(text.to_owned(), |text, pattern| {
        let pattern = Pattern::new(pattern).expect("a pattern");
        let replacement = Replacement::new(pattern, template).expect("a template");
        replacement.sub(&text).expect("a substitution").into_owned()
    })
}

#[test]
fn patterns_that_begin_lines_match_after_many_blank_lines() {
    let patterns = ["a", "b", "c", "d"].map(|word| format!(r"(?m)^(\s*{word}\s+)\S+"));
    let blank = "\n".repeat(5000);
    let output = replaced(json!(patterns), r"\1X", &format!("{blank}d 1\n a 2"));
    assert!(output.unwrap() == blank + "d X\n a X");
}

#[test]
fn a_lazy_run_stops_at_the_first_place_where_the_rest_matches() {
    let body = "x".repeat(100);
    let text = format!("<a>{body}</b>{body}</a>{body}</a>");
    let output = replaced(json!(r"<(\w)>.*?</\1>"), "X", &text);
    assert_eq!(output.unwrap(), format!("X{body}</a>"));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_replace_rule_equals_its_substitutions_in_turn(
        patterns in prop::collection::vec(r"\(\?im\)(ask|key|a|\\s\+|\\S\+|\^|\\b|\(\?=\\s\*k\)){1,4}", 1..4),
        template in "(key|as|\n|x{80})?",
        text in "(ask|KEY|aſk|k|ey|é| |\n|\n\n|x{70}|(y\n){40}){0,30}",
    ) {
        prop_assert_eq!(replaced(json!(patterns), &template, &text).unwrap(), in_turn(&patterns, &template, &text));
    }

    #[test]
    fn patterns_that_begin_lines_see_each_others_edits(
        patterns in prop::collection::vec(r"\(\?m\)\^\((\\s\*|a|k|\\s\+|\\S\+|\\b){0,3}\)(\\S\+|k|\\n)", 4..8),
        template in r"(\\1|k|a| |\n){0,3}",
        text in "(a|k|é| |\n){0,60}",
    ) {
        prop_assert_eq!(replaced(json!(patterns), &template, &text).unwrap(), in_turn(&patterns, &template, &text));
    }
}
