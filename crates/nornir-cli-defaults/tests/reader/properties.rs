use nornir_cli_defaults::reader::Platform::{self, *};
use nornir_cli_defaults::reader::{CommandGuard, Target, may_hide_secret_context, spell_out};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

use crate::{DISRUPTIVE, READ_ONLY, any_of, cases, passes};

/// Commands that are disruptive however their words are cut short.
const VERBS: &[(Platform, &str)] = &[
    (CiscoIos, "reload"),
    (CiscoIos, "write erase"),
    (CiscoIos, "write memory"),
    (CiscoIos, "configure terminal"),
    (CiscoIos, "clear line vty"),
    (CiscoIos, "terminal monitor"),
    (CiscoXr, "process restart bgp"),
    (CiscoNxos, "copy running-config startup-config"),
    (AristaEos, "delete startup-config"),
    (JuniperJunos, "request system zeroize"),
    (JuniperJunos, "restart routing"),
    (HuaweiVrp, "reset saved-configuration"),
    (NokiaSros, "admin reboot"),
    (Fortinet, "execute factoryreset"),
    (PaloaltoPanos, "request restart system"),
    (MikrotikRouteros, "/system reboot"),
];
const WRAPPERS: &[&str] = &[
    "",
    "do ",
    "run ",
    "admin ",
    "sudo ",
    "sudo -n ",
    "timeout 5 ",
    "do do ",
];
const SEPARATORS: &[&str] = &[
    "\n", "\r\n", "\r", "\u{b}", "\u{c}", "\u{85}", "\u{2028}", "\u{2029}", "_br_", ";", " ; ",
    " && ", " & ", "\u{3}", "\u{15}", "\u{1a}", "\0", "\t",
];

/// A platform, and one of its [`VERBS`] in some abbreviation, case and spacing.
fn spelled() -> impl Strategy<Value = (Platform, String)> {
    (select(VERBS), any::<[(Index, bool); 3]>()).prop_map(|((platform, verb), cuts)| {
        let words = verb.split(' ').zip(cuts).map(|(word, (cut, upper))| {
            let short = &word[..2 + cut.index(word.len() - 1)];
            if upper {
                short.to_uppercase()
            } else {
                short.to_owned()
            }
        });
        (platform, words.collect::<Vec<_>>().join("  "))
    })
}

fn disruptive() -> impl Strategy<Value = (Platform, String)> {
    let listed = select(cases(DISRUPTIVE));
    prop_oneof![
        spelled(),
        listed.prop_map(|(platform, command)| (platform, command.to_owned()))
    ]
}

/// Text made of the pieces that the lexers and grammars care about.
fn noise() -> impl Strategy<Value = String> {
    let commands = [cases(READ_ONLY), cases(DISRUPTIVE)].concat();
    let words: Vec<_> = commands
        .iter()
        .flat_map(|(_, command)| command.split_inclusive(' '))
        .collect();
    let piece = prop_oneof![
        4 => select(words).prop_map(str::to_owned),
        4 => "[ -/:-@\\[-`{-~]",
        1 => any::<char>().prop_map(String::from),
    ];
    prop::collection::vec(piece, 0..10).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(Config {
        cases: 2000,
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn no_wrapping_passes((platform, command) in disruptive(), wrapper in select(WRAPPERS)) {
        let command = format!("{wrapper}{command}");
        prop_assert!(!passes(&command, platform));
    }

    #[test]
    fn no_spelling_passes_with_no_platform((_, command) in spelled(), wrapper in select(WRAPPERS)) {
        let command = format!("{wrapper}{command}");
        prop_assert!(!passes(&command, Target::Unknown));
    }

    #[test]
    fn no_chaining_passes(
        (platform, command) in disruptive(),
        (other, harmless) in select(cases(READ_ONLY)),
        separator in select(SEPARATORS),
    ) {
        let chain = format!("{harmless}{separator}{command}");
        for target in [platform.into(), any_of(&[platform, other]), Target::Unknown] {
            prop_assert!(!passes(&chain, target), "{target:?}");
        }
    }

    #[test]
    fn any_text_gets_a_short_printable_answer(
        text in noise(),
        platform in select(&Platform::ALL[..]),
    ) {
        for target in [platform.into(), Target::Unknown] {
            let answer = CommandGuard::default().explain(&text, target);
            let answer = answer.unwrap_or_else(|refusal| refusal.to_string());
            prop_assert!(answer.len() < 400);
            prop_assert!(answer.bytes().all(|byte| matches!(byte, b' '..=b'~')));
            if let Some(spelled) = spell_out(&text, target) {
                prop_assert!(spelled.len() > text.trim().len());
            }
            may_hide_secret_context(&text, target);
        }
    }
}
