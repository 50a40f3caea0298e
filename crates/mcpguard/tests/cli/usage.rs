//! Bad usage and bad configuration.

use crate::user::{User, assert_says};

const FILES: &[(&str, &str)] = &[
    ("hosts.yaml", "r1: {hostname: 127.0.0.1, platform: ios}"),
    ("no-hosts.yaml", "broker: {endpoint: e}"),
    ("bad-port.yaml", "r1: {hostname: 127.0.0.1, port: ssh}"),
    (
        "bad-group.yaml",
        "r1: {hostname: 127.0.0.1, groups: [core]}",
    ),
    ("bad-indent.yaml", "r1:\n  hostname: 127.0.0.1\n port: 22\n"),
    ("misspelt.yaml", "tools: {guardrail: []}"),
    ("unindented.yaml", "tools:\nguardrails: []"),
];

/// A command line, and the words that its error must have.
#[rustfmt::skip]
const MISTAKES: &[(&str, &[&str])] = &[
    ("", &["Usage", "demo", "worker"]),
    ("wroker", &["similar", "worker"]),
    ("worker", &["--inventory", "--hosts"]),
    ("worker --inventory inventory.yaml", &["--name"]),
    ("worker --hosts hosts.yaml --stdio --listen 0", &["--stdio", "cannot be used with"]),
    ("worker --hosts hosts.yaml --listen localhost", &["expected HOST:PORT"]),
    ("worker --stdio --hosts missing.yaml", &["missing.yaml"]),
    ("worker --stdio --hosts no-hosts.yaml", &["no-hosts.yaml", "give Nornir's hosts.yaml"]),
    ("worker --stdio --hosts bad-port.yaml", &["bad-port.yaml", "r1.port", "1 to 65535"]),
    ("worker --stdio --hosts bad-group.yaml", &["r1.groups", "no group \"core\""]),
    ("worker --stdio --hosts bad-indent.yaml", &["bad-indent.yaml", "line 3"]),
    ("worker --stdio --hosts hosts.yaml --config missing.yaml", &["missing.yaml"]),
    ("worker --stdio --hosts hosts.yaml --config misspelt.yaml", &["misspelt.yaml", "did you mean `guardrails`"]),
    ("check", &["COMMAND"]),
    ("check --jsonl reload", &["--jsonl", "cannot be used with"]),
    ("check --platform acme reload", &["acme", "cisco_ios"]),
    ("check --config unindented.yaml reload", &["unindented.yaml", "indent this key under `tools`"]),
    ("redact missing.cfg", &["cannot read missing.cfg"]),
    ("token create", &["USERNAME"]),
    ("token create alice --expire 0", &["--expire <SECONDS>", "not in 1.."]),
    ("token create alice --expire soon", &["--expire <SECONDS>"]),
];

#[test]
fn a_mistake_exits_2_and_says_what_to_mend() {
    let user = User::new();
    for (name, content) in FILES {
        user.write(name, content);
    }
    for (line, words) in MISTAKES {
        let arguments: Vec<_> = line.split_whitespace().collect();
        let run = user.run(&arguments).exits(2);
        assert_says(&run.stderr, words);
        assert_eq!(run.stdout, "", "{line}");
    }
}

#[test]
fn a_state_folder_that_cannot_be_made_names_the_variable_to_set() {
    let user = User::new();
    user.write("state", "a file is in the way");
    let run = user.run(&["token", "list"]).exits(2);
    assert_says(&run.stderr, &["cannot create", "MCPGUARD_STATE_DIR"]);
}
