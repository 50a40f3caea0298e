//! The driver against a scripted device whose bytes are cut at arbitrary places.

use std::collections::VecDeque;

use nornir_cli_defaults::reader::Platform;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const PROMPT: &str = "r1#";

fn dialect(platform: &str) -> &'static Dialect {
    Dialect::of(Some(platform.parse::<Platform>().unwrap()))
}

/// Plays a device that sends `pages`, waiting for a space between them, and that then answers
/// each Enter with `prompt`. Returns the outcome and what was typed.
fn play(
    mut exchange: Exchange<'_>,
    pages: &[&[u8]],
    prompt: &str,
    cuts: &[usize],
) -> (Result<Reply, Doubt>, String) {
    let mut pages = pages.iter();
    let mut unsent = VecDeque::from(pages.next().unwrap().to_vec());
    let mut cuts = cuts.iter().cycle();
    let (mut typed, mut next) = (String::new(), Next::Read);
    loop {
        let step = match next {
            Next::Done => return (Ok(exchange.into_reply()), typed),
            Next::Type(keys) => {
                typed.push_str(keys);
                match pages.next() {
                    Some(page) => unsent.extend(*page),
                    None => unsent.extend(format!("\r\n{prompt}").bytes()),
                }
                Ok(Next::Read)
            }
            Next::ReadWithin(_) if unsent.is_empty() => exchange.fell_silent(),
            _ => {
                assert!(!unsent.is_empty(), "the driver would wait for ever");
                let length = unsent.len().min(*cuts.next().unwrap());
                exchange.feed(&unsent.drain(..length).collect::<Vec<_>>())
            }
        };
        match step {
            Ok(step) => next = step,
            Err(doubt) => return (Err(doubt), typed),
        }
    }
}

fn run(
    command: &str,
    pages: &[&[u8]],
    trust: Trust,
    cuts: &[usize],
) -> (Result<Reply, Doubt>, String) {
    let mut screen = Screen::default();
    let exchange = Exchange::setup(&mut screen, dialect("cisco_ios"), command);
    play(exchange.ending_at(PROMPT, true, trust), pages, PROMPT, cuts)
}

/// What a device sends after `show ip route`, in pages, and the output that this holds.
#[rustfmt::skip]
const ANSWERS: &[(&[&[u8]], &str)] = &[
    (&[b"show ip route\r\nr1#"], ""),
    (&[b"show ip route\r\n\r\n  a \r\r\n\tb\n\r\r\nr1#"], "\n  a \n\tb"),
    (&[b"show ip route\r\n\x1b[1;31mred\x1b[0m\x1b]0;r1#\x07\r\n\x1b[32mr1#\x1b[0m "], "red"),
    (&[b"show ip route\r\nabc\x08\x08X\r\n10%\r100%\r\ngone\r\x1b[Kkept\x00\x07\r\nr1#"], "aXc\n100%\nkept"),
    (&[b"show ip route\r\ncaf\xc3\xa9 \xe2\x82\xac \xff!\r\nr1#"], "caf\u{e9} \u{20ac} \u{fffd}!"),
    (&[b"show ip route\r\na\r\nno line break: r1#"], "a\nno line break: "),
    (&[b"show ip route\r\nseen at r1#\r\njoinedr1# "], "seen at r1#\njoined"),
    (&[b"show ip \r route\r\nwrapped\r\nr1#"], "wrapped"),
    (&[b"show i\r\np route\r\nbroken\r\nr1#"], "broken"),
    (&[b"show ip\x08\x08\x08\x08$ ip route\r\nscrolled\r\nr1#"], "scrolled"),
    (&[b"show ip route\r\nr1#show ip route\r\ntwice\r\nr1#"], "twice"),
    (&[b"\r\nr1#show ip route\r\nafter a spare prompt\r\nr1#"], "after a spare prompt"),
    (&[b" another caller's\r\noutput\r\nr1#show ip route\r\nours\r\nr1#"], "ours"),
    (&[b"\r\nshow ip route\r\nfrom the history\r\nr1#show ip route\r\nx\r\nr1#"], "from the history\nr1#show ip route\nx"),
    (&[b"show ip route\r\na\r\nr1#\r\nb\r\nr1#show x\r\nr2#\r\nc\r\nr1#"], "a\nr1#\nb\nr1#show x\nr2#\nc"),
    (&[b"show ip route\r\nProceed? [confirm]\r\nPassword:\r\nr1#"], "Proceed? [confirm]\nPassword:"),
    (&[b"show ip route\r\na\r\n --More-- ", b"\x08\x08\x08\x08\x08\x08\x08\x08\x08\x08          \r b\r\nr1#"], "a\n b"),
    (&[b"show ip route\r\na\r\n\x1b[7m---(more 12%)---\x1b[m", b"\r\x1b[Kb\r\nr1#"], "a\nb"),
];

fn seeded() -> ProptestConfig {
    ProptestConfig {
        cases: 128,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

fn cuts() -> impl Strategy<Value = Vec<usize>> {
    prop::collection::vec(prop_oneof![Just(1), 1..12_usize, Just(4096)], 1..8)
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn output_is_the_same_however_the_bytes_are_cut(cuts in cuts()) {
        for (pages, output) in ANSWERS {
            let (reply, _) = run("show ip route", pages, Trust::Never, &cuts);
            prop_assert_eq!(&reply.unwrap().output, output);
        }
    }

    #[test]
    fn lines_that_imitate_the_prompt_are_kept(
        imitations in prop::collection::vec("(r1#|r1>|r2#|r1#[a-z ]{0,5}|[a-z?:#> ]{0,9})", 0..8),
        cuts in cuts(),
    ) {
        let lines: String = imitations.iter().map(|line| format!("{line}\nlogged\n")).collect();
        let output = format!("first\n{lines}last");
        let sent = format!("show log\n{output}\n{PROMPT}").replace('\n', "\r\n");
        let (reply, _) = run("show log", &[sent.as_bytes()], Trust::Never, &cuts);
        prop_assert_eq!(reply.unwrap().output, output);
    }

    #[test]
    fn no_control_character_gets_through(noise in prop::collection::vec(any::<u8>(), 0..400)) {
        let sent = [b"show x\r\n", &noise[..], b"\x18\r\nr1#"].concat();
        let output = run("show x", &[&sent], Trust::Never, &[4096]).0.unwrap().output;
        prop_assert!(!output.contains(|c: char| c.is_control() && !"\n\t".contains(c)));
    }

    #[test]
    fn a_question_is_reported_and_nothing_is_typed(cuts in cuts()) {
        for question in [
            "Proceed with reload? [confirm]",
            "Reboot the system ? [yes,no] (no)",
            "Do you want to continue (y/n)? [n]",
            "Continue? [Y/N]:",
            "Destination filename [startup-config]?",
            "Protocol [ip]:",
            "[sudo] password for demo:",
        ] {
            let sent = format!("show x\r\n{question} ");
            let (reply, typed) = run("show x", &[sent.as_bytes()], Trust::Never, &cuts);
            prop_assert_eq!(reply, Err(Doubt::Question(question.to_owned())));
            prop_assert_eq!(typed, "");
        }
    }

    #[test]
    fn a_banner_does_not_pass_for_the_prompt(cuts in cuts()) {
        let banner = b"#####\r\nkeep-out#\r\n<b>no</b>\r\nWhy not?\r\n\r\nr1#";
        let mut screen = Screen::default();
        let login = Exchange::login(&mut screen, dialect("cisco_ios"));
        prop_assert_eq!(play(login, &[banner], PROMPT, &cuts).0.unwrap().prompt, PROMPT);
    }
}

#[test]
fn the_prompt_is_tested_unless_it_comes_where_it_did_before() {
    let two_lines: &[&[u8]] = &[b"show x\r\na\r\nb\r\nr1#"];
    let (first, typed) = run("show x", two_lines, Trust::Never, &[4096]);
    assert_eq!(typed, "\n");
    let learnt = first.unwrap().trust;
    assert_eq!(run("show x", two_lines, learnt, &[4096]).1, "");

    let (imitated, _) = run("show x", &[b"show x\r\na\r\nr1#\r\nb\r\nr1#"], learnt, &[1]);
    let imitated = imitated.unwrap();
    assert_eq!(
        (imitated.output.as_str(), imitated.trust),
        ("a\nr1#\nb", Trust::Never)
    );
}

#[test]
fn a_test_that_the_device_discards_is_made_again() {
    let pages: &[&[u8]] = &[b"show x\r\na\r\nr1#", b" b\r\nr1#"];
    let (reply, typed) = run("show x", pages, Trust::Never, &[4096]);
    assert_eq!(
        (reply.unwrap().output.as_str(), typed.as_str()),
        ("a\nr1# b", "\n\n")
    );
}

#[test]
fn doubts_are_named() {
    let huge = [b"show x\r\n", &b"\x1b[500Cx\n".repeat(40_000)[..]].concat();
    for (sent, doubt) in [
        (
            &b"show x\r\nr1(config)#"[..],
            Doubt::PromptChanged("r1(config)#".to_owned()),
        ),
        (b"someone else's output\r\nr1#", Doubt::NoEcho),
        (b"show x\r\na\r\n:", Doubt::StuckPager(":".to_owned())),
        (&huge, Doubt::TooLong),
    ] {
        assert_eq!(run("show x", &[sent], Trust::Never, &[4096]).0, Err(doubt));
    }
}

#[test]
fn a_unix_shell_is_not_taken_for_a_router() {
    for platform in ["cisco_ios", "juniper_junos", "frr"] {
        for shell in [
            "root@r1:~#",
            "demo@r1:~$",
            "[root@r1 ~]#",
            "root@r1:RE:0%",
            "bash-5.2#",
        ] {
            let mut screen = Screen::default();
            let login = Exchange::login(&mut screen, dialect(platform));
            let (reply, _) = play(login, &[shell.as_bytes()], shell, &[4096]);
            assert_eq!(reply, Err(Doubt::UnixShell(shell.to_owned())), "{platform}");
        }
    }
}

#[test]
fn only_blank_lines_and_prompts_may_reach_an_idle_session() {
    for (bytes, quiet) in [
        (" \x1b[0m", true),
        ("\r\nr1#", true),
        ("\r\n%LINK-3-UPDOWN\r\nr1#", false),
        ("more output", false),
        ("\r\nr2#", false),
    ] {
        let (mut screen, sent) = (Screen::default(), format!("{PROMPT}{bytes}"));
        let verdict = is_quiet(&mut screen, dialect("cisco_ios"), PROMPT, sent.as_bytes());
        assert_eq!(verdict, quiet, "{bytes:?}");
    }
}

#[test]
fn a_prompt_under_a_line_that_the_dialect_lacks_is_given_up_on() {
    let mut screen = Screen::default();
    let exchange = Exchange::setup(&mut screen, dialect("cisco_ios"), "show x");
    let exchange = exchange.ending_at(PROMPT, true, Trust::Never);
    let (reply, _) = play(
        exchange,
        &[b"show x\r\nx\r\n[a]\r\nr1#"],
        "[a]\r\nr1#",
        &[4096],
    );
    assert_eq!(reply, Err(Doubt::NoisyPrompt(PROMPT.to_owned())));
}

#[test]
fn a_new_prompt_that_ends_like_the_old_one_is_not_output() {
    let pages: &[&[u8]] = &[b"show x\r\nstandby-r1#", b"\r\nstandby-r1#"];
    let (reply, typed) = run("show x", pages, Trust::Never, &[4096]);
    assert_eq!(reply, Err(Doubt::PromptChanged("standby-r1#".to_owned())));
    assert_eq!(typed, "\n");
}
