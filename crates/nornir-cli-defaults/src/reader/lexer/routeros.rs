//! The RouterOS console, where `/ip/route/print` is `/ip route print` and `[ ]` runs a command.

use super::{Flaw, Joint, Line};

pub(super) fn split(line: &mut Line, typed: &[u8]) {
    let mut quoted = false;
    // After `=` or `~` a slash belongs to a value, not to a menu path.
    let mut in_value = false;
    let mut bracket = None;
    for (at, &byte) in typed.iter().enumerate() {
        let after = &typed[at + 1..];
        match byte {
            b'?' => line.note(Flaw::Help),
            b'$' if !(quoted && after.starts_with(b"\"")) => line.note(Flaw::Script('$')),
            b'\\' if !quoted || after.starts_with(b"\"") => line.note(Flaw::Script('\\')),
            b'"' => quoted = !quoted,
            _ if quoted => line.push(byte),
            b' ' => {
                line.end_word();
                in_value = false;
            }
            b'/' if !in_value => line.end_word(),
            b';' if bracket.is_none() => line.next_stage(at..at + 1, Joint::Command),
            b'[' if bracket.is_none()
                && (after.starts_with(b"find ") || after.starts_with(b"find]")) =>
            {
                line.end_word();
                bracket = Some(Bracket::Find);
            }
            b'[' if bracket.is_none() => {
                line.next_stage(at..at + 1, Joint::Command);
                (bracket, in_value) = (Some(Bracket::Command), false);
            }
            b']' => match bracket.take() {
                Some(Bracket::Find) => line.end_word(),
                // More words would belong to the outer command, which has already been closed.
                Some(Bracket::Command) if after.is_empty() => {}
                _ => line.note(Flaw::Script(']')),
            },
            b';' | b'[' | b'{' | b'}' | b'(' | b')' | b'|' | b'&' | b'`' | b'#' => {
                line.note(Flaw::Script(byte.into()));
            }
            b'>' if !line.in_word => line.note(Flaw::Redirect),
            _ => {
                in_value |= matches!(byte, b'=' | b'~');
                line.push(byte);
            }
        }
    }
    if quoted || bracket.is_some() {
        line.note(Flaw::Unfinished);
    }
}

enum Bracket {
    /// `[find ...]` only picks items, so its words stay with the command around it.
    Find,
    /// Any other is judged as a command of its own.
    Command,
}
