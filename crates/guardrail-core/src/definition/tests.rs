use serde_json::{Value, json};

use super::*;

fn digest(tool: &Value) -> Digest {
    Definition::new(Kind::Tool, tool).digest("server")
}

fn schema_digest(schema: &str) -> Digest {
    digest(&json!({"inputSchema": schema.parse::<Value>().unwrap()}))
}

/// If this fails, every user's pins are void.
#[test]
fn the_format_is_pinned() {
    let schema = json!({"required": ["b", "a"], "default": [null, true, false, 0.25, 1e2]});
    assert_eq!(
        digest(&json!({"name": "café", "inputSchema": schema})).to_string(),
        "sha256:0ffbd3072cfacd373b5eaeebdb054c895b13d3f6eccc5a511356a78f7fc42dac"
    );
}

#[test]
fn lists_are_sets_only_as_schema_keywords() {
    let cases = [
        (r#"{"required": LIST}"#, true),
        (r#"{"items": [{"type": LIST}]}"#, true),
        (r#"{"properties": {"default": {"enum": LIST}}}"#, true),
        (r#"{"$defs": {"a": {"anyOf": [{"enum": LIST}]}}}"#, true),
        (r#"{"properties": {"required": LIST}}"#, false),
        (r#"{"default": {"required": LIST}}"#, false),
        (r#"{"const": {"enum": LIST}}"#, false),
        (r#"{"examples": [{"type": LIST}]}"#, false),
        (r#"{"enum": [LIST]}"#, false),
        (r#"{"prefixItems": LIST}"#, false),
    ];
    for (schema, same) in cases {
        let with = |list| schema_digest(&schema.replace("LIST", list));
        let (one, other) = (with(r#"["a", 1, "b", {}]"#), with(r#"[{}, "b", "a", 1]"#));
        assert_eq!(one == other, same, "{schema}");
    }
}

#[test]
fn numbers_are_exact_in_any_spelling() {
    let id = "1234567890123456789012345678901234567";
    let groups = [
        "1 1.0 10e-1 0.01E+2".to_owned(),
        "0 -0.0 0e5".to_owned(),
        "-1".to_owned(),
        "1200 1.2e3".to_owned(),
        "12.5 125e-1".to_owned(),
        "0.0000001 1e-7".to_owned(),
        "1e300 10.0e299".to_owned(),
        "1e-300 0.1e-299".to_owned(),
        "1e99999999999999999999".to_owned(),
        format!("{id}8 {id}8.0"),
        format!("{id}9"),
    ];
    let mut seen = std::collections::HashSet::new();
    for group in groups {
        let digests: Vec<_> = group.split(' ').map(schema_digest).collect();
        assert!(digests.iter().all(|one| *one == digests[0]), "{group}");
        assert!(seen.insert(digests[0]), "{group}");
    }
}

#[test]
fn each_visible_field_counts_and_no_other() {
    let cases = [
        (Kind::Tool, "inputSchema outputSchema annotations"),
        (Kind::Prompt, "arguments"),
        (Kind::ResourceTemplate, "uriTemplate mimeType annotations"),
    ];
    for (kind, own) in cases {
        let digest = |raw| Definition::new(kind, &raw).digest("server");
        for field in format!("name title description icons _meta {own}").split(' ') {
            assert_ne!(digest(json!({field: "a"})), digest(json!({field: "b"})));
            assert_eq!(digest(json!({field: null})), digest(json!({})));
        }
        assert_eq!(digest(json!({"unknown": 1})), digest(json!({})));
    }
    assert_ne!(schema_digest(r#"{"default": null}"#), schema_digest("{}"));
}

#[test]
fn a_digest_is_bound_to_server_and_kind() {
    let raw = json!({"name": "a"});
    assert_ne!(digest(&raw), Definition::new(Kind::Tool, &raw).digest("b"));
    assert_ne!(
        digest(&raw),
        Definition::new(Kind::Prompt, &raw).digest("server")
    );
}

#[test]
fn a_change_below_the_depth_limit_counts() {
    let nested = |leaf| (0..300).fold(leaf, |inner, _| Value::Array(vec![inner]));
    assert_ne!(digest(&nested(json!(1))), digest(&nested(json!(2))));
}

#[test]
fn digests_are_read_back() {
    let digest = digest(&json!({}));
    assert_eq!(
        serde_json::from_value::<Digest>(json!(digest)).unwrap(),
        digest
    );
    for bad in [
        "".to_owned(),
        "sha256:00".to_owned(),
        format!("sha256:{}", "é".repeat(32)),
    ] {
        let error = bad.parse::<Digest>().unwrap_err();
        assert!(error.to_string().contains("64 hexadecimal digits"));
    }
}

#[test]
fn pretty_text_is_sorted_and_safe_to_print() {
    let tool = Definition::new(Kind::Tool, &json!({"title": "a\u{202e}", "name": "b"}));
    assert_eq!(
        tool.pretty(),
        "{\n  \"name\": \"b\",\n  \"title\": \"a<U+202E>\"\n}"
    );
    assert_eq!(
        Definition::new(Kind::Instructions, &json!("a\nb")).pretty(),
        "a\nb"
    );
}
