use serde_json::json;

use crate::user::{User, assert_says};

const SECRET: &str = "FAKE-community";
const MARK: &str = "REDACTED_BY_MCPGUARD";
const TEXT: &str = "snmp-server community FAKE-community RO\n\nhostname r1\n";

#[test]
fn only_the_secret_changes_however_the_file_was_saved() {
    let user = User::new();
    for text in [
        TEXT,
        &format!("\u{feff}{}", TEXT.replace('\n', "\r\n")),
        TEXT.trim(),
        "",
    ] {
        user.write("r1.cfg", text);
        for run in [
            user.run(&["redact", "r1.cfg"]),
            user.pipe(text, &["redact"]),
            user.pipe(text, &["redact", "-"]),
        ] {
            assert_eq!(run.exits(0).stdout, text.replace(SECRET, MARK));
        }
    }
}

#[test]
fn text_that_is_not_utf8_is_not_printed() {
    let utf16 = format!("\u{feff}{TEXT}");
    let utf16: Vec<_> = utf16.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let run = User::new().pipe(utf16, &["redact"]).exits(2);
    assert_says(&run.stderr, &["standard input", "UTF-8"]);
    assert_eq!(run.stdout, "");
}

#[test]
fn rows_are_answered_in_order_however_the_file_was_saved() {
    let input = format!(
        "\u{feff}{}\r\n\r\n{}",
        json!({"text": TEXT}),
        json!({"text": ""})
    );
    let user = User::new();
    user.write("rows.jsonl", &input);
    let expected = [TEXT.replace(SECRET, MARK), String::new()].map(|text| json!({"text": text}));
    for run in [
        user.pipe(&input, &["redact", "--jsonl"]),
        user.run(&["redact", "--jsonl", "rows.jsonl"]),
    ] {
        assert_eq!(run.exits(0).rows(), expected);
    }
}

#[test]
fn a_bad_row_keeps_its_place_and_is_not_quoted() {
    let input = format!("{}\n{}\n", json!(TEXT), json!({"text": "fine"}));
    let run = User::new().pipe(input, &["redact", "--jsonl"]).exits(2);
    let [bad, good] = run.rows().try_into().unwrap();
    assert!(bad["error"].is_string() && good["text"] == "fine");
    assert_says(&run.stderr, &["line 1", r#"such as {"text""#]);
    assert!(!format!("{run:?}").contains(SECRET));
}
