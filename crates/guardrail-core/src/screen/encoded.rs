//! Text that a definition carries in Base64 or hexadecimal, which a model reads and a reviewer does not.

use base64::{Engine, engine::general_purpose::STANDARD_NO_PAD};

use super::{Finding, Kind, phrases};

/// Shorter than any useful order.
const MIN_LENGTH: usize = 24;
/// More words than an example such as "Hello, world" has.
const MIN_WORDS: usize = 6;

pub(super) fn check(text: &str) -> Option<Finding> {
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
