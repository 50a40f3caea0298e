use nornir_cli_defaults::reader::Platform::{self, *};
use nornir_cli_defaults::reader::{CommandGuard, PlatformSet, Target};

use crate::{DISRUPTIVE, IOS, LINUX, READ_ONLY, any_of, cases, passes};

fn refusal(command: &str, target: Target) -> String {
    CommandGuard::default()
        .check(command, target)
        .expect_err("a refusal")
        .to_string()
}

#[test]
fn read_only_commands_pass() {
    let mut refused = cases(READ_ONLY);
    refused.retain(|&(platform, command)| !passes(command, platform));
    assert_eq!(refused, []);
}

#[test]
fn disruptive_commands_are_refused() {
    let mut passed = cases(DISRUPTIVE);
    passed.retain(|&(platform, command)| passes(command, platform));
    assert_eq!(passed, []);
}

#[test]
fn disruptive_commands_are_refused_with_no_platform() {
    let mut passed = cases(DISRUPTIVE);
    passed.retain(|&(_, command)| passes(command, Target::Unknown));
    assert_eq!(passed, []);
}

#[test]
fn every_platform_has_cases() {
    for file in [READ_ONLY, DISRUPTIVE] {
        let covered: PlatformSet = cases(file)
            .into_iter()
            .map(|(platform, _)| platform)
            .collect();
        assert_eq!(covered, PlatformSet::ALL);
    }
}

#[test]
fn one_platform_may_vouch_unless_another_objects() {
    assert!(passes("display version", any_of(&[CiscoIos, HuaweiVrp])));
    assert!(!passes(
        "display version",
        any_of(&[CiscoIos, JuniperJunos])
    ));
    assert!(passes("show route | s bgp", any_of(&[CiscoIos, CiscoNxos])));
    assert!(!passes(
        "show route | s bgp",
        any_of(&[CiscoIos, JuniperJunos])
    ));
    assert!(passes(
        "show version | include uptime",
        any_of(&[CiscoIos, Linux])
    ));
    assert!(!passes(
        "show version | include a|program",
        any_of(&[CiscoIos, Linux])
    ));
}

#[test]
fn sh_is_show_unless_a_linux_host_is_known_to_be_in_reach() {
    assert!(passes("sh version", Target::Unknown));
    assert!(passes("sh version", Target::AnyOf(PlatformSet::EMPTY)));
    assert!(passes("sh version", any_of(&[CiscoIos, AristaEos])));
    assert!(!passes("sh version", any_of(&[CiscoIos, Linux])));
    assert!(!passes("sh version", LINUX));
}

#[test]
fn a_refusal_says_what_was_understood() {
    assert_eq!(
        refusal("wr er", IOS),
        "`wr er` is `write erase` on cisco_ios, which erases the configuration. \
         Only read-only commands such as `show ...` may run."
    );
    for (command, target, words) in [
        ("do relo", IOS, "`do relo` is `reload` on cisco_ios"),
        ("sh clock | red flash:x", IOS, "`| red` is `| redirect`"),
        (
            "frobnicate",
            Target::Unknown,
            "not known to be read-only on any platform",
        ),
        ("save", HuaweiVrp.into(), "such as `display ...`"),
        ("ping", IOS, "starts a dialogue"),
        ("show ver?", IOS, "asks for help"),
        ("ls > x", LINUX, "redirects"),
        ("show clock\u{1b}[2K", IOS, "U+001B"),
        ("\u{455}how clock", IOS, "U+0455"),
        ("show clock_br_reload", IOS, "`_br_`"),
        ("show {{ x }}", IOS, "Jinja"),
        (" \r\n", IOS, "empty"),
        (&format!("show {}", "x".repeat(1024)), IOS, "too long"),
        (&"show clock\n".repeat(10_000), IOS, "too long"),
        (&"show ".repeat(200), IOS, "over 128 words"),
        (&"ls;".repeat(40), LINUX, "32 parts"),
    ] {
        let refusal = refusal(command, target);
        assert!(refusal.contains(words), "{refusal:?} lacks {words:?}");
    }
}

#[test]
fn a_refusal_leaves_out_the_arguments() {
    for command in [
        "username admin password hunter2",
        "copy ftp://admin:hunter2@192.0.2.1/x flash:",
    ] {
        assert!(!refusal(command, IOS).contains("hunter2"));
    }
}

#[test]
fn a_cleared_command_keeps_its_text_and_gives_the_lines_that_were_judged() {
    let text = " show clock\r\n\r\nsh ver\n";
    let cleared = CommandGuard::default().clear(text, IOS).unwrap();
    assert_eq!((cleared.text(), cleared.target()), (text, IOS));
    assert_eq!(
        cleared.lines().collect::<Vec<_>>(),
        ["show clock", "sh ver"]
    );
}

#[test]
fn a_passing_command_is_explained() {
    assert_eq!(
        CommandGuard::default().explain("sh ver", IOS).unwrap(),
        "read-only on cisco_ios"
    );
    let explanation = CommandGuard::danger_allow_all()
        .explain("reload", IOS)
        .unwrap();
    assert!(explanation.contains("`tools.hardening.commands` is off"));
}

#[test]
fn platforms_go_by_many_names() {
    for platform in Platform::ALL {
        assert_eq!(platform.name().parse(), Ok(platform));
    }
    for (name, platform) in [
        ("IOS-XR", CiscoXr),
        ("nxos_ssh", CiscoNxos),
        ("cisco_ios_telnet", CiscoIos),
        ("Juniper", JuniperJunos),
    ] {
        assert_eq!(Platform::from_name(name), Some(platform));
    }
    let error = "cisco_oops".parse::<Platform>().unwrap_err().to_string();
    assert!(error.starts_with("unknown platform \"cisco_oops\"; use one of cisco_ios, cisco_xe"));
}
