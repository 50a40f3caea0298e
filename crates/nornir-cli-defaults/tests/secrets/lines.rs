use guardrail_core::redaction::MARKER;
use nornir_cli_defaults::secrets::{self, one_line_cause, redact};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

const SECRET_LINES: &str = include_str!("secret_lines.txt");
const HARMLESS_LINES: &str = include_str!("harmless_lines.txt");

/// Each case as its input and its expected output.
fn cases(file: &str) -> Vec<(String, String)> {
    let lines = file.lines().filter(|line| !line.starts_with("//"));
    lines
        .map(|line| {
            let line = line.replace('⏎', "\n");
            let kept: Vec<_> = line.split(['«', '»']).step_by(2).collect();
            (line.replace(['«', '»'], ""), kept.join(MARKER))
        })
        .collect()
}

fn assert_cases(file: &str, dress: impl Fn(&str) -> String) {
    let wrong: Vec<_> = cases(file)
        .into_iter()
        .map(|(input, expected)| (redact(&dress(&input)).into_owned(), dress(&expected)))
        .filter(|(actual, expected)| actual != expected)
        .collect();
    assert!(wrong.is_empty(), "(actual, expected): {wrong:#?}");
}

#[test]
fn secrets_go_and_the_rest_of_the_line_stays() {
    assert_cases(SECRET_LINES, str::to_owned);
}

#[test]
fn harmless_lines_are_untouched() {
    assert_cases(HARMLESS_LINES, str::to_owned);
}

#[test]
fn surrounding_lines_and_crlf_change_nothing() {
    for file in [SECRET_LINES, HARMLESS_LINES] {
        assert_cases(file, |case| format!("hostname r1\n{case}\n\nend\n"));
        assert_cases(file, |case| format!("{case}\n").replace('\n', "\r\n"));
    }
}

#[test]
fn redacted_lines_are_left_as_they_are() {
    for (_, redacted) in cases(SECRET_LINES) {
        assert_eq!(redact(&redacted), redacted);
    }
}

#[test]
fn a_rule_that_replaces_any_other_word_does_not_save_a_secret() {
    for (input, expected) in cases(SECRET_LINES) {
        let Some(word) = expected
            .split_whitespace()
            .find(|word| !word.contains(MARKER))
        else {
            continue;
        };
        let found = secrets::find(&json!(format!("dropped\n{input}")));
        let mut value = json!(input.replacen(word, "HIDDEN", 1));
        found.remove(&mut value);
        let text = value.as_str().unwrap();
        assert!(text.contains(MARKER), "{text}");
        for secret in [
            "swordfish",
            "Tr0ub4dor",
            "public",
            "two words",
            "0822455D0A16",
        ] {
            assert!(!text.contains(secret), "{text}");
        }
    }
}

/// The words of all cases, and the signs that steer the scanner.
fn soup() -> impl Strategy<Value = String> {
    let signs = [
        "\n", "\r\n", "\"", "'", "\\", "\\n", "=", ":", "<", ">", "</", "[", "{", "é", "\u{2028}",
        "$", "  ",
    ];
    let words = SECRET_LINES
        .split([' ', '\n', '«', '»', '⏎'])
        .chain(HARMLESS_LINES.split([' ', '\n']));
    let piece = prop_oneof![3 => select(words.collect::<Vec<_>>()), 1 => select(signs.to_vec())];
    let pieces = prop::collection::vec((piece, select(vec![" ", " ", ""])), 0..24);
    pieces.prop_map(|pieces| {
        pieces
            .into_iter()
            .flat_map(|(piece, gap)| [piece, gap])
            .collect()
    })
}

proptest! {
    #![proptest_config(Config { cases: 1000, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_text_and_no_rewrite_panics(original in soup(), rewritten in soup()) {
        let mut value = json!({&original: rewritten});
        secrets::find(&json!({&original: original})).remove(&mut value);
        prop_assert_eq!(value.as_object().unwrap().len(), 1);
        let failure = format!("Traceback (most recent call last):\n{original}");
        prop_assert!(!one_line_cause(&failure).contains('\n'));
    }

    #[test]
    fn redacting_twice_changes_nothing(
        chosen in prop::collection::vec(select([cases(SECRET_LINES), cases(HARMLESS_LINES)].concat()), 1..6),
    ) {
        let text: String = chosen.iter().map(|(input, _)| format!("{input}\n\n")).collect();
        let once = redact(&text);
        prop_assert_eq!(redact(&once), &*once);
    }

    #[test]
    fn any_generated_secret_goes(
        secret in "[A-Za-z]{2}[0-9][A-Za-z0-9!#%&*+./@^_~-]{5,30}",
        (before, after) in select(vec![
            ("username noc password 0 ", ""),
            ("crypto isakmp key ", " address 192.0.2.1"),
            ("snmp-server community ", " RO"),
            ("snmp-server host 192.0.2.1 version 2c ", ""),
            (" ospf authentication-mode md5 1 plain ", ""),
            ("add name=noc password=", " profile=default"),
            ("  password: ", ""),
            ("<secret>", "</secret>"),
        ]),
    ) {
        let line = format!("{before}{secret}{after}");
        prop_assert_eq!(redact(&line), format!("{before}{MARKER}{after}"));
    }
}

#[test]
fn no_break_spaces_hide_no_secret() {
    let pasted = |line: &str| line.replace(' ', "\u{a0}");
    assert_eq!(
        nornir_cli_defaults::secrets::redact(&pasted("snmp-server community Zq81x RO")),
        pasted("snmp-server community REDACTED_BY_MCPGUARD RO")
    );
}
