//! The marker, well-known credentials, and secrets that outlive a rewrite.

use guardrail_core::redaction::{
    Found, MARKER, Shapes, Span, contains_marker, credentials, splice,
};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

/// Made-up key material. Credentials are built from it, so that no file holds one for scanners to flag.
const NOISE: &str = "q7Zk2LmP9xVb4NcR8tYw1HsJ6dFg3KaE5uIo0pXzMnB4vCq7Zk2LmP9xVb4NcR8t";

fn redact(text: &str) -> String {
    splice(text, credentials::find(text)).into_owned()
}

fn fence(edge: &str, label: &str) -> String {
    format!("-----{edge} {label}-----")
}

#[test]
fn the_marker_is_found_anywhere_in_any_case() {
    let has = |value: Value| contains_marker(value.as_object().unwrap());
    assert!(has(
        json!({"config": [{"line": format!("é key {}", MARKER.to_lowercase())}]})
    ));
    assert!(has(json!({"a": {MARKER: 1}})));
    assert!(!has(json!({"note": "REDACTED_BY hand", "n": 1})));
}

#[test]
fn spans_may_overlap_and_come_in_any_order() {
    assert_eq!(
        splice("abcdéf", vec![5..6, 1..3, 0..2, 3..3]),
        format!("{MARKER}d{MARKER}f")
    );
}

#[test]
fn credentials_go_and_their_surroundings_stay() {
    let (begin, end) = (
        fence("BEGIN", "EC PRIVATE KEY"),
        fence("END", "EC PRIVATE KEY"),
    );
    let body = format!("{NOISE}\n{NOISE}\nAb1c");
    let cases = [
        (
            "token ".to_owned(),
            format!("ghp_{}", &NOISE[..36]),
            ".".to_owned(),
        ),
        ("\"".into(), format!("sk-proj-{NOISE}"), "\"".into()),
        ("".into(), format!("xoxb-1234-{NOISE}"), "".into()),
        (
            "id=".into(),
            format!("AKIA{}", NOISE[..16].to_uppercase()),
            "\n".into(),
        ),
        (
            "(".into(),
            format!("eyJ{NOISE}.eyJ{NOISE}.{NOISE}"),
            ")".into(),
        ),
        (
            "redis://:".into(),
            "p@ss:w0rd".into(),
            "@cache:6379/0".into(),
        ),
        (
            "https://example.net/?a=1&access_token=".into(),
            "abc123".into(),
            "&b=2".into(),
        ),
        (
            "Authorization: Basic ".into(),
            "bm9jOnB3".into(),
            "\r\n".into(),
        ),
        (
            "{\"authorization\": \"Token ".into(),
            NOISE.into(),
            "\"}".into(),
        ),
        ("Set-Cookie: id=".into(), "abc123".into(), "; Path=/".into()),
        (format!("{begin}\n"), body.clone(), format!("\n{end}\nnext")),
        (
            format!("{begin}\r\n"),
            body.replace('\n', "\r\n"),
            format!("\r\n{end}"),
        ),
        (
            format!("\"{begin}\\n"),
            body.replace('\n', "\\n"),
            format!("\\n{end}\""),
        ),
        (
            format!("+{begin}\n"),
            format!("+{}", body.replace('\n', "\n+")),
            format!("\n+{end}"),
        ),
        (
            format!("-{begin}\n"),
            format!("-{}", body.replace('\n', "\n-")),
            format!("\n-{end}"),
        ),
        (
            format!("{begin}\n"),
            format!("Proc-Type: 4,ENCRYPTED\n\n{body}"),
            format!("\n{end}"),
        ),
        (
            format!("{begin}\n"),
            format!("{NOISE}\n[cut]\nshort\n{NOISE}"),
            format!("\n{end}"),
        ),
        (
            format!("{begin}\n"),
            NOISE.into(),
            "\nthe output ends here".into(),
        ),
        ("r1# more key\n".into(), body.clone(), format!("\n{end}")),
        (
            "".into(),
            format!("MIIEowIBAAKCAQEA{}\n{NOISE}", &NOISE[..48]),
            "\nnext line".into(),
        ),
        (
            "Private-Lines: 2\n".into(),
            format!("{NOISE}\nAb1c"),
            "\nPrivate-MAC: 00".into(),
        ),
    ];
    for (before, secret, after) in cases {
        let expected = format!("{before}{MARKER}{after}");
        assert_eq!(redact(&format!("{before}{secret}{after}")), expected);
        assert_eq!(redact(&expected), expected);
    }
}

#[test]
fn documents_code_and_public_material_are_untouched() {
    let (begin, end) = (fence("BEGIN", "PRIVATE KEY"), fence("END", "PRIVATE KEY"));
    let texts = [
        format!(
            "{}\n{NOISE}\n{}",
            fence("BEGIN", "CERTIFICATE"),
            fence("END", "CERTIFICATE")
        ),
        format!("if line == \"{begin}\" {{ start() }} else if line == \"{end}\" {{ stop() }}"),
        format!("A key starts with {begin} and ends with {end}."),
        format!("disk-{NOISE} ghp_{}", "x".repeat(36)),
        "commit 3f786850e387550fdab836ed7e6dc881de23001b, id 123e4567-e89b-12d3-a456-426614174000"
            .into(),
        "Authorization: Bearer <token>, Authorization: Bearer $TOKEN, Bearer tokens expire".into(),
        "postgres://user:password@db https://u:${PASS}@h ssh://git@host:22/x http://[::1]:80/a@b"
            .into(),
        "pip install sk-learn-a-very-long-package-name-indeed for ASIA".into(),
    ];
    for text in texts {
        assert_eq!(redact(&text), text);
    }
}

/// Takes the rest of a line after `secret ` for a secret.
struct AfterKeyword;

impl Shapes for AfterKeyword {
    fn in_text(&self, text: &str) -> Vec<Span> {
        let starts = text
            .match_indices("secret ")
            .map(|(at, keyword)| at + keyword.len());
        starts
            .map(|at| at..at + text[at..].find('\n').unwrap_or(text.len() - at))
            .collect()
    }
}

fn after_rewrite(original: Value, mut rewritten: Value) -> Value {
    Found::in_value(&original, &AfterKeyword).remove(&mut rewritten);
    rewritten
}

#[test]
fn secrets_are_followed_into_rewritten_text() {
    let original =
        "first\nsecret public\nthe public link to 192.0.2.1\nsecret two p@rts\nsecret swordfish\n";
    let cases = [
        (
            "first\n*** public\nthe public link to 192.0.2.1\n",
            "first\n*** █\nthe public link to 192.0.2.1\n",
        ),
        (
            "secret public\nthe public link to ADDRESS\n",
            "secret █\nthe public link to ADDRESS\n",
        ),
        ("secret HIDDEN p@rts\n", "secret HIDDEN █\n"),
        ("HIDDENswordfish", "█"),
        ("The result was withheld.", "The result was withheld."),
    ];
    for (rewritten, expected) in cases {
        assert_eq!(
            after_rewrite(json!(original), json!(rewritten)),
            expected.replace('█', MARKER)
        );
    }
}

#[test]
fn a_value_may_change_its_shape() {
    let original = json!({"result": {"r1": "secret a"}, "errors": ["x", "secret b"]});
    let rewritten = json!({"result": "withheld", "errors": ["secret b"]});
    let expected = json!({"result": "withheld", "errors": [format!("secret {MARKER}")]});
    assert_eq!(after_rewrite(original, rewritten), expected);
}

#[test]
fn debug_output_shows_no_secret() {
    assert_eq!(
        format!("{:?}", Found::in_value(&json!("secret a"), &AfterKeyword)),
        "Found { .. }"
    );
}

proptest! {
    #![proptest_config(Config { cases: 1000, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_secret_survives_rewritten_or_dropped_lines(
        lines in prop::collection::vec((any::<bool>(), "[a-f]{1,9}", 0..4u8), 1..12),
    ) {
        let (mut original, mut rewritten, mut expected) = (String::new(), String::new(), String::new());
        for (is_secret, word, fate) in lines {
            let (keyword, word) = if is_secret { ("secret", word.to_uppercase()) } else { ("name", word) };
            original += &format!("{keyword} {word}\n");
            let keyword = if fate == 1 { "é" } else { keyword };
            if fate > 0 {
                rewritten += &format!("{keyword} {word}\n");
                expected += &format!("{keyword} {}\n", if is_secret { MARKER } else { &word });
            }
        }
        prop_assert_eq!(after_rewrite(json!(original), json!(rewritten)), expected);
    }

    #[test]
    fn redacting_credentials_twice_changes_nothing(
        text in "(-----(BEGIN|END) PRIVATE KEY-----|MIIEowIBAA|Private-Lines: 2|https://|Authorization: |Bearer |Cookie: a=|eyJ|ghp_|\\?token=|q7Zk2LmP9xVb4NcR8tYw|[ \n:@é\"\\\\=.-]){0,12}",
    ) {
        let once = redact(&text);
        prop_assert_eq!(redact(&once), once);
    }
}
