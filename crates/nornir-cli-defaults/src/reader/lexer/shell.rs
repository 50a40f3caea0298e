//! The part of an interactive POSIX shell whose meaning does not depend on the shell's state.

use super::{Flaw, Joint, Line};

/// Redirections that write no file.
const DISCARDS: [&[u8]; 5] = [
    b"2>&1",
    b"2>/dev/null",
    b"2> /dev/null",
    b">/dev/null",
    b"> /dev/null",
];

pub(super) fn split(line: &mut Line, typed: &[u8], mut at: usize) {
    while at < typed.len() {
        let rest = &typed[at..];
        if !line.in_word
            && let Some(length) = discard(rest)
        {
            at += length;
            continue;
        }
        at += match rest {
            [letter, ..] if letter.is_ascii_alphabetic() => line.push_run(rest),
            [b'\'' | b'"', ..] => quoted(line, rest),
            [b'\\', escaped, ..] => {
                line.push(*escaped);
                2
            }
            [b'&', b'&', after @ ..] | [b'|', b'|', after @ ..] => {
                if after.trim_ascii().is_empty() {
                    line.note(Flaw::Unfinished);
                }
                line.next_stage(at..at + 2, Joint::Command);
                2
            }
            _ => {
                unquoted(line, rest, at);
                1
            }
        };
    }
}

fn discard(rest: &[u8]) -> Option<usize> {
    let found = DISCARDS.iter().find(|discard| rest.starts_with(discard))?;
    matches!(rest.get(found.len()), None | Some(b' ' | b'|' | b';')).then_some(found.len())
}

fn unquoted(line: &mut Line, rest: &[u8], at: usize) {
    match rest[0] {
        b' ' => line.end_word(),
        b';' => line.next_stage(at..at + 1, Joint::Command),
        b'|' => line.next_stage(at..at + 1, Joint::Pipe),
        b'&' => line.note(Flaw::Ampersand),
        b'<' | b'>' => line.note(Flaw::Redirect),
        b'\\' => line.note(Flaw::Unfinished),
        b'?' => line.note(Flaw::Help),
        b'#' if !line.in_word => line.note(Flaw::Punctuation('#')),
        // `show () ( reboot )` defines a function for a later command to call.
        b'(' if rest[1..].trim_ascii_start().starts_with(b")") => line.note(Flaw::Script('(')),
        b'{' => line.note(Flaw::Expansion('{')),
        byte @ (b'(' | b')') => line.note(Flaw::Punctuation(byte.into())),
        _ => expandable(line, rest, b" |"),
    }
}

/// Reads the quotation that `rest` starts with, and returns its length.
fn quoted(line: &mut Line, rest: &[u8]) -> usize {
    let quote = rest[0];
    line.in_word = true;
    let mut at = 1;
    while at < rest.len() {
        match rest[at..] {
            [byte, ..] if byte == quote => return at + 1,
            [byte, ..] if quote == b'\'' => line.push(byte),
            [b'\\', escaped @ (b'"' | b'\\' | b'$' | b'`'), ..] => {
                line.push(escaped);
                at += 1;
            }
            _ => expandable(line, &rest[at..], b" |\""),
        }
        at += 1;
    }
    line.note(Flaw::Unfinished);
    at
}

/// Takes one character from where the shell expands variables, commands and history.
/// `$` and `!` are plain text at the end of the line and before one of `inert`.
fn expandable(line: &mut Line, rest: &[u8], inert: &[u8]) {
    match *rest {
        [b'`', ..] | [b'$', b'(', ..] => line.note(Flaw::Substitution),
        [sign @ (b'$' | b'!'), next, ..] if !inert.contains(&next) => {
            line.note(Flaw::Expansion(sign.into()));
        }
        _ => line.push(rest[0]),
    }
}
