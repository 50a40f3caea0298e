use nornir_cli_defaults::secrets::one_line_cause;

const FRAMES: &str = "Traceback (most recent call last):\n  File \"/srv/app/worker.py\", line 9, in run\n    go()\n    ^^^^\n";
const CHAIN: &str = "\n\nDuring handling of the above exception, another exception occurred:\n\n";
const PYDANTIC: &str = "1 validation error for Input\nport\n  Input should be a valid integer \
    [type=int_parsing, input_value='swordfish', input_type=str]\n    For further information visit https://example.net/int\n";

#[test]
fn failures_become_one_line() {
    let rejected =
        "1 validation error for Input port Input should be a valid integer [type=int_parsing]";
    let cases = [
        (
            format!("{FRAMES}KeyError: 'r1'\n"),
            "KeyError: 'r1'".to_owned(),
        ),
        (
            format!("{FRAMES}KeyError: 'r1'\n").replace('\n', "\r\n"),
            "KeyError: 'r1'".into(),
        ),
        (
            format!("{FRAMES}KeyError: 'r1'").replace('\n', "\\n"),
            "KeyError: 'r1'".into(),
        ),
        (
            format!("r1 failed: {FRAMES}OSError: down"),
            "r1 failed: OSError: down".into(),
        ),
        (
            format!("{FRAMES}KeyError: 1{CHAIN}{FRAMES}ValueError: no host"),
            "ValueError: no host".into(),
        ),
        (
            format!(
                "{FRAMES}OSError: down{CHAIN}{FRAMES}nornir.core.exceptions.NornirSubTaskError: Subtask: cli (failed)"
            ),
            "OSError: down".into(),
        ),
        (
            format!("{FRAMES}FileNotFoundError: '/srv/app/hosts.yaml' for nf://a/b on Gi0/1"),
            "FileNotFoundError: 'hosts.yaml' for nf://a/b on Gi0/1".into(),
        ),
        (
            format!(
                "{FRAMES}netmiko.exceptions.ReadTimeout: \n\nNo prompt.\n\nThings you might try to fix this:\n1. Wait.\n"
            ),
            "ReadTimeout: No prompt.".into(),
        ),
        (
            "Login failed.\n\nCommon causes of this problem are:\n1. A typo\n".into(),
            "Login failed.".into(),
        ),
        (
            format!("{FRAMES}pydantic_core.ValidationError: {PYDANTIC}"),
            format!("ValidationError: {rejected}"),
        ),
        (PYDANTIC.into(), rejected.into()),
        (FRAMES.into(), "Python exception".into()),
    ];
    for (failure, cause) in cases {
        assert_eq!(one_line_cause(&failure), cause);
    }
}

#[test]
fn validation_errors_lose_the_rejected_value() {
    let rejected = |message: &str, keyword: &str| {
        format!(
            "{message}\n\nFailed validating '{keyword}' in schema['properties']['a']:\n    {{}}\n\n\
             On instance['a']:\n    {{'b': 'swordfish',\n     'c': 'swordfish'}}"
        )
    };
    let too_short = rejected("'swordfish' is too short", "minLength");
    let cause = "instance['a'] fails the schema's 'minLength'";
    let cases = [
        (too_short.clone(), cause.to_owned()),
        (
            format!("Worker experienced error: '{too_short}'"),
            format!("Worker experienced error: {cause}"),
        ),
        (
            format!("{FRAMES}jsonschema.exceptions.ValidationError: {too_short}\n"),
            format!("ValidationError: {cause}"),
        ),
        (
            format!("boot\n{too_short}\nretry\n{too_short}\ndone"),
            format!("boot\n{cause}\nretry\n{cause}\ndone"),
        ),
        (
            rejected("'d' is a required property", "required"),
            "'d' is a required property, so instance['a'] fails the schema's 'required'".into(),
        ),
        (
            "1 validation error for Input\nkey\n  Value error, swordfish is weak \
             [type=value_error, input_value='swordfish', input_type=str]"
                .into(),
            "1 validation error for Input key Value error, ... is weak [type=value_error]".into(),
        ),
    ];
    for (failure, cause) in cases {
        assert_eq!(one_line_cause(&failure), cause);
    }

    let log = "ready\n".repeat(1000);
    let cleaned = one_line_cause(&format!("{log}{PYDANTIC}")).into_owned();
    assert!(cleaned.starts_with(&log) && !cleaned.contains("swordfish"));
}

#[test]
fn a_log_keeps_the_lines_around_its_tracebacks() {
    let log = format!("boot\nready\n{FRAMES}KeyError: 1\nretry\n{FRAMES}KeyError: 2\ndone\n");
    assert_eq!(
        one_line_cause(&log),
        "boot\nready\nKeyError: 1\nretry\nKeyError: 2\ndone\n"
    );
}

#[test]
fn other_text_is_untouched() {
    let output = "-Traceback= 1A2B 3C4D\n  File system /var/log is full\n";
    assert_eq!(one_line_cause(output), output);
}
