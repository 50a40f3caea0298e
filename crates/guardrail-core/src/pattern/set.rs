//! The parts of a pattern that match one character: literals, escapes and `[...]`.

use regex_syntax::hir::{ClassUnicode, ClassUnicodeRange};

use super::cursor::{Cursor, Parsed, control_character};
use super::parse::Flags;
use crate::unicode::{self, DIGIT, SPACE, WORD};

enum Member {
    /// Not a `char`, since Python can name a surrogate.
    Code(u32),
    Category(ClassUnicode),
}

pub(super) fn literal(code: u32, flags: Flags) -> ClassUnicode {
    with_cases(ClassUnicode::new(code_range(code, code)), flags)
}

/// Reads what follows a backslash.
pub(super) fn escape(cursor: &mut Cursor<'_>, flags: Flags) -> Parsed<ClassUnicode> {
    Ok(match escaped_member(cursor, flags)? {
        Member::Code(code) => literal(code, flags),
        Member::Category(set) => set,
    })
}

/// Reads what follows a `[`.
pub(super) fn bracketed(cursor: &mut Cursor<'_>, flags: Flags) -> Parsed<ClassUnicode> {
    let negated = cursor.eat("^");
    let mut ranges = Vec::new();
    let mut categories = ClassUnicode::empty();
    loop {
        let low = member(cursor, flags)?;
        let is_range = !{ *cursor }.eat("-]") && cursor.eat("-");
        let high = is_range.then(|| member(cursor, flags)).transpose()?;
        match (low, high) {
            (Member::Category(set), None) => categories.union(&set),
            (Member::Code(code), None) => ranges.extend(code_range(code, code)),
            (Member::Code(low), Some(Member::Code(high))) if low <= high => {
                ranges.extend(code_range(low, high));
            }
            _ => return Err(cursor.invalid("bad character range")),
        }
        if cursor.eat("]") {
            break;
        }
    }
    let mut set = with_cases(ClassUnicode::new(ranges), flags);
    set.union(&categories);
    if negated {
        set.negate();
    }
    Ok(set)
}

fn member(cursor: &mut Cursor<'_>, flags: Flags) -> Parsed<Member> {
    match cursor.next_in("character set: a ] is missing")? {
        '\\' => escaped_member(cursor, flags),
        c => Ok(Member::Code(c.into())),
    }
}

fn escaped_member(cursor: &mut Cursor<'_>, flags: Flags) -> Parsed<Member> {
    if cursor.peek().is_some_and(|c| c.is_digit(8)) {
        return Ok(Member::Code(cursor.octal()?.into()));
    }
    let c = cursor.next_in("escape")?;
    Ok(match c {
        'd' | 'D' | 's' | 'S' | 'w' | 'W' => Member::Category(category(c, flags)),
        'x' => hexadecimal(cursor, 2)?,
        'u' => hexadecimal(cursor, 4)?,
        'U' => hexadecimal(cursor, 8)?,
        'N' if cursor.eat("{") => {
            return Err(cursor.unsupported(r"\N{name}; write the character or its \u code"));
        }
        _ => match control_character(c) {
            Some(control) => Member::Code(control.into()),
            None if c.is_ascii_alphanumeric() => {
                return Err(cursor.invalid(format!(r"bad escape \{c}")));
            }
            None => Member::Code(c.into()),
        },
    })
}

fn hexadecimal(cursor: &mut Cursor<'_>, length: usize) -> Parsed<Member> {
    let digits = cursor.digits(16, length);
    match u32::from_str_radix(digits, 16) {
        Ok(code) if digits.len() == length && code <= char::MAX.into() => Ok(Member::Code(code)),
        _ => Err(cursor.invalid(format!("expected a character code of {length} hex digits"))),
    }
}

fn category(letter: char, flags: Flags) -> ClassUnicode {
    let mut set = match (letter.to_ascii_lowercase(), flags.ascii) {
        ('d', true) => unicode::range('0', '9'),
        ('d', false) => DIGIT.clone(),
        ('s', true) => unicode::set_of(" \t\n\r\x0b\x0c".chars()),
        ('s', false) => SPACE.clone(),
        (_, true) => unicode::ascii_part(&WORD),
        (_, false) => WORD.clone(),
    };
    if letter.is_ascii_uppercase() {
        set.negate();
    }
    set
}

/// The characters from `low` to `high`, less the surrogates, which no text holds.
fn code_range(low: u32, high: u32) -> Option<ClassUnicodeRange> {
    let low = char::from_u32(low).unwrap_or('\u{e000}');
    let high = char::from_u32(high).unwrap_or('\u{d7ff}');
    (low <= high).then(|| ClassUnicodeRange::new(low, high))
}

fn with_cases(mut set: ClassUnicode, flags: Flags) -> ClassUnicode {
    if flags.ignore_case {
        unicode::add_other_cases(&mut set, flags.ascii);
    }
    set
}
