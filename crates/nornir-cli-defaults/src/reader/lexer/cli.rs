//! The command lines of routers, switches and firewalls.
//!
//! They disagree on what quotes protect, so here quotes protect nothing: every `;` and `|` ends
//! a stage, and the judge decides which pipes are only text.

use super::{Angle, Flaw, Joint, Line};

pub(super) fn split(line: &mut Line, typed: &[u8]) {
    let mut quote = None;
    let mut at = 0;
    while let Some(&byte) = typed.get(at) {
        match byte {
            b' ' => line.end_word(),
            b'"' | b'\'' => {
                // To some devices this quote is text and to others it is not.
                if at > 0 && typed[at - 1] == b'\\' {
                    line.note(Flaw::Unfinished);
                }
                quote = match quote {
                    None => Some(byte),
                    Some(open) => (open != byte).then_some(open),
                };
            }
            b';' => line.next_stage(at..at + 1, Joint::Command),
            b'|' => {
                let joint = match quote {
                    Some(_) => Joint::QuotedPipe,
                    None if line.in_word => Joint::TightPipe,
                    None => Joint::Pipe,
                };
                line.next_stage(at..at + 1, joint);
            }
            b'>' => {
                let angle = match quote {
                    Some(_) => Angle::Quoted,
                    None if line.in_word => Angle::InsideWord,
                    None => Angle::StartsWord,
                };
                line.open.angle = line.open.angle.max(angle);
                line.push(byte);
            }
            b'?' => line.note(Flaw::Help),
            b'&' => {
                line.note(Flaw::Ampersand);
                line.next_stage(at..at + 1, Joint::Command);
            }
            b'`' => line.note(Flaw::Substitution),
            b'$' if matches!(typed.get(at + 1), Some(b'(' | b'{')) => line.note(Flaw::Substitution),
            _ => at += line.push_run(&typed[at..]) - 1,
        }
        at += 1;
    }
    if quote.is_some() || typed.ends_with(b"\\") {
        line.note(Flaw::Unfinished);
    }
}
