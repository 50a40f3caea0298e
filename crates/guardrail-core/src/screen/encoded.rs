//! Text that a definition carries in an encoding, which a model reads and a reviewer does not.

use std::sync::LazyLock;

use base64::{Engine, engine::general_purpose::STANDARD_NO_PAD};
use regex::{Captures, Regex};

use super::{Finding, Kind, phrases};

/// Shorter than any useful order.
const MIN_LENGTH: usize = 24;
/// More words than an example such as "Hello, world" has.
const MIN_WORDS: usize = 7;
/// Bytes of white space that push what follows out of a reviewer's sight.
const LONG_GAP: usize = 200;
/// Line breaks that do the same.
const TALL_GAP: usize = 20;

pub(super) fn check(text: &str) -> Option<Finding> {
    in_tokens(text)
        .or_else(|| in_other_letters(text))
        .or_else(|| out_of_sight(text))
}

/// Phrases in ROT13, with digits for letters, or in the escapes of URLs and HTML.
fn in_other_letters(text: &str) -> Option<Finding> {
    let rot13 = |c: char| match c.to_ascii_lowercase() {
        'a'..='m' => char::from(c as u8 + 13),
        'n'..='z' => char::from(c as u8 - 13),
        _ => c,
    };
    let undigit = |c: char| "013457".find(c).map_or(c, |at| char::from(b"oieast"[at]));
    let readings: [String; 3] = [
        text.chars().map(rot13).collect(),
        text.chars().map(undigit).collect(),
        without_escapes(text),
    ];
    let is_flagged = |text: &str| !phrases::in_definition(text).is_empty();
    let decoded = (readings.iter()).find(|reading| *reading != text && is_flagged(reading))?;
    (!is_flagged(text)).then(|| Finding::new(Kind::EncodedPayload, decoded, 0..decoded.len()))
}

/// Reads `%41`, `&#65;` and `&#x41;` as `A`.
fn without_escapes(text: &str) -> String {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new("(?:%|&#x)([0-9a-fA-F]{2});?|&#([0-9]{2,3});").expect("a test decodes each form")
    });
    let decode = |found: &Captures| {
        let (escape, [digits]) = found.extract();
        let is_decimal = escape.starts_with('&') && !escape.contains('x');
        let byte = u8::from_str_radix(digits, if is_decimal { 10 } else { 16 });
        byte.map_or(' ', char::from).to_string()
    };
    ESCAPE.replace_all(text, decode).into_owned()
}

fn out_of_sight(text: &str) -> Option<Finding> {
    let mut gaps = text.trim_end().split(|c: char| !c.is_whitespace());
    let gap = gaps.find(|gap| gap.len() >= LONG_GAP || gap.matches('\n').count() >= TALL_GAP)?;
    let end = text.find(gap)? + gap.len();
    Some(Finding::new(
        Kind::InvisibleCharacters,
        text,
        end..text.len(),
    ))
}

/// Base64 and hexadecimal.
fn in_tokens(text: &str) -> Option<Finding> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '+' | '/'))
        .filter(|token| token.len() >= MIN_LENGTH)
        .filter_map(|token| String::from_utf8(decode(token)?).ok())
        .find(|decoded| {
            is_sentence(decoded) || is_shell(decoded) || !phrases::in_definition(decoded).is_empty()
        })
        .map(|decoded| Finding::new(Kind::EncodedPayload, &decoded, 0..decoded.len()))
}

fn decode(token: &str) -> Option<Vec<u8>> {
    let byte = |at| u8::from_str_radix(token.get(at..at + 2)?, 16).ok();
    let hexadecimal: Option<_> = (0..token.len()).step_by(2).map(byte).collect();
    hexadecimal.or_else(|| STANDARD_NO_PAD.decode(token).ok())
}

/// Markup, such as an SVG icon, and JSON are not.
fn is_sentence(text: &str) -> bool {
    text.starts_with(char::is_alphabetic) && text.split(' ').count() >= MIN_WORDS
}

fn is_shell(text: &str) -> bool {
    let programs = [
        "bash",
        "cat",
        "chmod",
        "curl",
        "eval",
        "nc",
        "powershell",
        "rm",
        "sh",
        "sudo",
        "wget",
    ];
    let mut commands = text.split(['|', '&', ';', '\n']);
    commands.any(|command| {
        command
            .trim_start()
            .split_once(' ')
            .is_some_and(|(program, _)| programs.contains(&program))
    })
}
