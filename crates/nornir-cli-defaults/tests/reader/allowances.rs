use nornir_cli_defaults::reader::{AllowedCommand, CommandGuard, Platform};

use crate::{IOS, LINUX, any_of};

fn guard() -> CommandGuard {
    let yaml = "
        - clear counters ...
        - {command: test cable-diagnostics tdr interface Gi*, platforms: [ios]}
        - systemctl restart *
    ";
    CommandGuard::new(serde_yaml::from_str(yaml).expect("valid allowances"))
}

#[test]
fn an_allowed_command_passes() {
    for (command, target) in [
        ("clear counters", IOS),
        ("CLEAR  counters Gi0/1", IOS),
        ("test cable-diagnostics tdr interface Gi0/1", IOS),
        ("systemctl restart frr && uptime", LINUX),
    ] {
        assert_eq!(
            guard().explain(command, target).unwrap(),
            "allowed by `tools.hardening.allow_commands`"
        );
    }
}

#[test]
fn an_allowance_covers_nothing_more() {
    for (command, target) in [
        ("clear ip bgp *", IOS),
        ("clear counters ; reload", IOS),
        ("clear counters\nreload", IOS),
        ("clear counters\rreload", IOS),
        ("clear counters _br_ reload", IOS),
        ("clear counters | redirect flash:x", IOS),
        ("clear counters > flash:x", IOS),
        ("test cable-diagnostics tdr interface Te0/1", IOS),
        (
            "test cable-diagnostics tdr interface Gi0/1",
            Platform::CiscoNxos.into(),
        ),
        ("systemctl restart frr sshd", LINUX),
        ("systemctl restart $(reboot)", LINUX),
        ("systemctl restart frr|sh", LINUX),
        (
            "systemctl restart a;reboot",
            any_of(&[Platform::CiscoIos, Platform::Linux]),
        ),
        (
            "clear counters [/system reboot]",
            Platform::MikrotikRouteros.into(),
        ),
    ] {
        assert!(guard().check(command, target).is_err(), "{command:?}");
    }
}

#[test]
fn a_bad_allowance_names_its_fault() {
    for (yaml, words) in [
        ("'*'", "must start with a word that has no wildcard"),
        ("'...'", "must start with a word"),
        ("clear ... counters", "`...` can only be the last word"),
        ("show clock; reload", "cannot contain ';'"),
        (
            "{command: reload, platform: ios}",
            "unknown field `platform`",
        ),
        (
            "{command: reload, platforms: [ois]}",
            "unknown platform \"ois\"",
        ),
        ("{command: reload, platforms: []}", "`platforms` is empty"),
        ("[reload]", "a command, or a mapping"),
    ] {
        let error = serde_yaml::from_str::<AllowedCommand>(yaml)
            .unwrap_err()
            .to_string();
        assert!(error.contains(words), "{error:?} lacks {words:?}");
    }
}
