use crate::user::{User, assert_says};

pub(crate) const NO_CLOCKS: &str = "\
tools:
  guardrails:
    - {service: nornir, task: cli, field: commands, type: contains, match: clock, message: No clocks.}
";

#[test]
fn the_status_tells_whether_every_command_passes() {
    let user = User::new();
    for (arguments, status, words) in [
        (&["show version"][..], 0, &["allowed", "read-only"][..]),
        (
            &["--platform", "ios", "dir flash:"],
            0,
            &["allowed", "cisco_ios"],
        ),
        (
            &["--platform", "linux", "ip -br addr show"],
            0,
            &["allowed", "linux"],
        ),
        (
            &["--platform", "junos", "dir flash:"],
            1,
            &["refused", "juniper_junos"],
        ),
        (
            &["show ver", "wr er"],
            1,
            &["allowed", "refused", "erases the configuration"],
        ),
        (&["show \x1b[2J"], 1, &["refused", r"\u{1b}"]),
    ] {
        let run = user.run(&[&["check"], arguments].concat()).exits(status);
        assert_says(&run.stdout, words);
        assert!(!run.stdout.contains('\x1b'));
    }
    assert!(user.belongings().is_empty());
}

#[test]
fn a_command_without_quotes_gets_a_hint() {
    let run = User::new().run(&["check", "show", "version"]).exits(1);
    assert_says(&run.stderr, &["put it in quotes"]);
}

#[test]
fn a_config_file_changes_what_is_allowed_but_not_what_is_read_only() {
    let user = User::new();
    for config in [
        NO_CLOCKS,
        &format!("\u{feff}{}", NO_CLOCKS.replace('\n', "\r\n")),
    ] {
        user.write("config.yaml", config);
        let row = r#"{"command": "show clock"}"#;
        let run = user.pipe(row, &["check", "--jsonl", "--config", "config.yaml"]);
        let expected = r#"{"allowed":false,"read_only":true,"reason":"No clocks."}"#;
        assert_eq!(run.exits(0).stdout.trim_end(), expected);
    }
}

#[test]
fn rows_are_answered_in_order_however_the_file_was_saved() {
    let rows = [
        r#"{"command": "dir flash:", "id": 7}"#,
        r#"{"command": "dir flash:", "platform": "junos"}"#,
        r#"{"command": "reload", "platform": null}"#,
    ];
    let user = User::new();
    for input in [
        rows.join("\n") + "\n",
        format!("\u{feff}{}", rows.join("\r\n\r\n  ")),
    ] {
        let run = user.pipe(input, &["check", "--jsonl", "--platform", "ios"]);
        let rows = run.exits(0).rows();
        let allowed: Vec<_> = rows.iter().map(|row| &row["allowed"]).collect();
        assert_eq!(allowed, [true, false, false]);
    }
}

#[test]
fn a_bad_row_keeps_its_place_and_fails_the_run() {
    for bad in [
        &b"show clock"[..],
        br#"{"cmd": "x"}"#,
        b"{\"command\": \"\xff\"}",
    ] {
        let good = br#"{"command": "show clock"}"#;
        let input = [good, bad, good].join(&b'\n');
        let run = User::new().pipe(input, &["check", "--jsonl"]).exits(2);
        let [first, second, third] = run.rows().try_into().unwrap();
        assert!(first["allowed"] == true && second["error"].is_string() && third == first);
        assert_says(&run.stderr, &["line 2", r#"such as {"command""#]);
    }
}
