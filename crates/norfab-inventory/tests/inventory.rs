//! Agreement with NorFab's own loader, and what is refused beyond that.

#![expect(clippy::unwrap_used, reason = "test helpers")]

use std::fs;

use norfab_inventory::{Error, Inventory, read_file};
use serde_json::{Value, json};
use tempfile::TempDir;

const FIXTURES: &str = include_str!("../../../fixtures/norfab-inventories.jsonl");
const KEY: &str = "a#b=c{d}e.-:+^!/*?&<>()[]@%$0123456789AB";
const KEY_FILE: &str = "__norfab__/files/broker/public_keys/broker.key";

fn folder<'a>(files: impl IntoIterator<Item = (&'a str, &'a str)>) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

fn load(folder: &TempDir) -> Result<Inventory, Error> {
    Inventory::load(folder.path().join("inventory.yaml"))
}

fn read(text: &str, dotenv: &str) -> Result<Value, Error> {
    read_file(
        folder([("a.yaml", text), (".env", dotenv)])
            .path()
            .join("a.yaml"),
    )
}

#[track_caller]
fn assert_says(error: Error, words: &str) {
    let shown = format!("{error} {error:?}");
    assert!(shown.contains(words), "{shown}");
    assert!(!shown.contains("hunter2"), "{shown}");
}

#[test]
fn workers_get_what_norfab_gives_them() {
    let mut differences = Vec::new();
    for line in FIXTURES.lines() {
        let row: Value = serde_json::from_str(line).unwrap();
        let files = row["files"].as_object().unwrap();
        let folder = folder(
            files
                .iter()
                .map(|(name, text)| (name.as_str(), text.as_str().unwrap())),
        );
        let ours = load(&folder).unwrap().worker("mcp-1");
        if ours
            .as_ref()
            .ok()
            .and_then(Option::as_ref)
            .unwrap_or(&Value::Null)
            != &row["worker"]
        {
            differences.push(format!(
                "{line}\n  ours: {:?}",
                ours.map(|ours| json!(ours).to_string())
            ));
        }
    }
    assert!(FIXTURES.lines().count() > 40);
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

#[test]
fn faults_name_the_line_and_no_value() {
    let cases = [
        (
            "guardrails: [a]\nx: 1\nguardrails: [b]",
            "line 3: key \"guardrails\" appears twice",
        ),
        ("a: 1\nb: !hunter2", "line 2: unknown YAML tag"),
        ("a: *hunter2", "line 1: not valid YAML"),
        ("a: 1\nb: {{ env.P }}: x", "line 2: not valid YAML"),
        ("a: {{ env.P + 1 }}", "line 1: Jinja: invalid operation"),
        ("a: {{ env.P | float }}{{ x.y }}", "line 1: Jinja"),
        ("\n\na: {{ 1 | gone }}", "line 3: Jinja: unknown filter"),
        ("{#\n#}a: 1\nb: !x y", "lines are counted after Jinja"),
        ("a: &a [*a]", "inside its own anchor"),
        ("a: 1\n\0b: 2", "line 2: a NUL byte"),
        ("a: .inf", "out of range"),
        // PyYAML lets this pass, against the specification.
        ("a: 'x'#c", "comments must be separated"),
        ("a: 123456789012345678901234567890", "put it in quotes"),
    ];
    for (text, words) in cases {
        assert_says(read(text, "P=hunter2").unwrap_err(), words);
    }
    assert_says(
        read("", "A=1\n\nP=\"hunter2\n").unwrap_err(),
        ".env\", line 3: expected NAME=value",
    );
}

#[test]
fn text_in_another_encoding_is_refused() {
    let folder = folder([]);
    let path = folder.path().join("a.yaml");
    fs::write(&path, b"a: 1\nb: \xf8\n").unwrap();
    assert_says(read_file(path).unwrap_err(), "line 2: this is not UTF-8");
}

#[test]
fn nesting_and_expansion_are_bounded() {
    let chain = |link: fn(usize) -> String, links| (1..links).map(link).collect::<String>();
    let doubling = chain(|n| format!("a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1), 40);
    assert_says(
        read(&format!("a0: &a0 x\n{doubling}"), "").unwrap_err(),
        "aliases expand",
    );
    let deepening = chain(|n| format!("a{n}: &a{n} [*a{}]\n", n - 1), 100);
    assert_says(
        read(&format!("a0: &a0 x\n{deepening}"), "").unwrap_err(),
        "more than 64 deep",
    );
    assert_says(
        read(&"- ".repeat(100), "").unwrap_err(),
        "more than 64 deep",
    );
    assert_says(read(&"[".repeat(100_000), "").unwrap_err(), "line 1");
    let dotenv = format!("A=x\n{}", "A=${A}${A}\n".repeat(60));
    assert_says(read("", &dotenv).unwrap_err(), "more than 16 MiB");
    let flood = "{% set s = 'x' * 1000000 %}{% for i in range(100) %}{{ s }}{% endfor %}";
    assert_says(read(flood, "").unwrap_err(), "limit of 64 MiB");
}

#[test]
fn the_process_environment_is_read_and_not_changed() {
    let value = read(
        "a: {{ env.CARGO_PKG_NAME }}\nb: {{ env.ONLY_IN_FILE }}",
        "ONLY_IN_FILE=1",
    );
    assert_eq!(value.unwrap(), json!({"a": "norfab-inventory", "b": 1}));
    assert!(std::env::var_os("ONLY_IN_FILE").is_none());
}

#[test]
fn a_later_file_cannot_discard_guardrails() {
    let inventory = "broker: {endpoint: e}\nworkers: {w: [{tools: {guardrails: [a]}}, b.yaml]}";
    for (later, key) in [
        ("tools:", "tools"),
        ("tools:\n  guardrails:", "tools.guardrails"),
    ] {
        let folder = folder([("inventory.yaml", inventory), ("b.yaml", later)]);
        let error = load(&folder).unwrap().worker("w").unwrap_err();
        assert_says(
            error,
            &format!("b.yaml\", key {key:?}: would discard the rules"),
        );
    }
}

#[test]
fn the_broker_key_comes_from_its_file_and_then_the_inventory() {
    let key_of = |broker: &str, certificate: Option<&str>| {
        let text = format!("broker:\n  endpoint: e\n  {broker}");
        let files = [("inventory.yaml", text.as_str())].into_iter();
        let folder = folder(files.chain(certificate.map(|text| (KEY_FILE, text))));
        load(&folder).unwrap().broker_public_key()
    };
    let certificate = format!("# public-key = \"x\"\r\ncurve\r\n    public-key = \"{KEY}\"\r\n");
    let other = format!("shared_key: {}", "z".repeat(40));
    assert_eq!(key_of(&other, Some(&certificate)).unwrap().unwrap(), KEY);
    assert_eq!(
        key_of(&format!("shared_key: '{KEY}'"), None)
            .unwrap()
            .unwrap(),
        KEY
    );
    assert_eq!(key_of("zmq_auth: off", Some(&certificate)).unwrap(), None);
    assert_says(
        key_of("zmq_auth: 'false'", None).unwrap_err(),
        "start the broker from this folder",
    );
    assert_says(
        key_of("shared_key: hunter2", None).unwrap_err(),
        "40 Z85 characters",
    );
    assert_says(
        key_of(&other, Some("curve")).unwrap_err(),
        "broker.key\": has no line",
    );
}

#[test]
fn an_inventory_needs_an_endpoint_and_shows_nothing_else() {
    assert_says(load(&folder([])).unwrap_err(), "cannot read");
    assert_says(
        load(&folder([("inventory.yaml", "- a")])).unwrap_err(),
        "key \"broker.endpoint\"",
    );
    let text = "broker: {endpoint: e, shared_key: hunter2}";
    let inventory = load(&folder([("inventory.yaml", text), (".env", "P=hunter2")])).unwrap();
    assert_eq!(inventory.endpoint(), "e");
    assert!(!format!("{inventory:?}").contains("hunter2"));
}
