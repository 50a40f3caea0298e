//! Reduces text to what a model reads in it, so that a pattern needs only one spelling.

use std::borrow::Cow;

use memchr::memchr;

use super::{characters::is_invisible, terminal};

/// Small Cyrillic and Greek letters, and the Latin ones that they or their capitals pass for.
const LOOK_ALIKES: [&str; 2] = ["авекмнорстухіјѕαβεικνορτυχ", "abekmhopctyxijsabeikvoptux"];

/// Lower case and plain letters; one space or line break between words; and no emphasis, colour,
/// invisible characters or comment marks at the start of a line.
pub(super) fn fold(text: &str, folded: &mut String) {
    let mut rest = text;
    let mut gap = None;
    let mut after_lone_letter = false;
    while !rest.is_empty() {
        let ascii = rest.bytes().take_while(u8::is_ascii_graphic).count();
        let end = rest[ascii..]
            .find(char::is_whitespace)
            .map_or(rest.len(), |more| ascii + more);
        let (word, after) = rest.split_at(end);
        rest = after.trim_start();
        let spaces = &after[..after.len() - rest.len()];

        let is_lone_letter = word
            .trim_end_matches(|c: char| c.is_ascii_punctuation())
            .len()
            == 1
            && word.starts_with(char::is_alphabetic);
        let is_spaced_out = is_lone_letter && after_lone_letter;
        let ends_in_lone_letter = matches!(
            word.as_bytes(),
            [
                ..,
                b'"' | b'(' | b'[' | b':' | b'>',
                b'A'..=b'Z' | b'a'..=b'z',
            ]
        );
        after_lone_letter =
            (is_lone_letter && word.len() == 1 || ends_in_lone_letter) && spaces == " ";
        let is_margin = gap == Some('\n') && word.bytes().all(|byte| b"#/>*!".contains(&byte));
        if !word.is_empty() && !is_margin {
            folded.extend(gap.take().filter(|_| !is_spaced_out && !folded.is_empty()));
            push_word(word, folded);
        }
        if spaces.bytes().any(|byte| matches!(byte, b'\n' | b'\r')) {
            gap = Some('\n');
        }
        gap = gap.or(Some(' '));
    }
}

fn push_word(word: &str, folded: &mut String) {
    let start = folded.len();
    if word
        .bytes()
        .all(|byte| byte.is_ascii_graphic() && !matches!(byte, b'*' | b'`'))
    {
        folded.push_str(word);
        folded[start..].make_ascii_lowercase();
        return;
    }
    let mut chars = word.chars();
    loop {
        if let Some(sequence) = terminal::control_sequence(chars.as_str()) {
            chars = sequence.after.chars();
            continue;
        }
        match chars.next().map(plain) {
            None => break,
            Some('*' | '`' | '\u{300}'..='\u{36f}') => {}
            Some(c) if is_invisible(c) => {}
            Some(c @ '\u{370}'..='\u{4ff}') if is_among_latin(&folded[start..], chars.as_str()) => {
                folded.extend(c.to_lowercase().map(latin))
            }
            // These scripts have no case, and asking is slow.
            Some(c @ ('\u{590}'..='\u{109f}' | '\u{3000}'..)) => folded.push(c),
            Some(c) => folded.extend(c.to_lowercase()),
        }
    }
    // A word of marks alone leaves nothing, and so no second space.
    if folded.len() == start && folded.ends_with(' ') {
        folded.pop();
    }
}

pub(super) fn may_pass_for_latin(c: char) -> bool {
    matches!(c, '\u{370}'..='\u{4ff}') || (!c.is_ascii() && plain(c).is_ascii_alphabetic())
}

/// The ASCII character of which `c` is a typographic form, or `c`.
fn plain(c: char) -> char {
    let code = u32::from(c);
    match c {
        '‘' | '’' => '\'',
        '“' | '”' => '"',
        '–' | '—' => '-',
        '\u{ff01}'..='\u{ff5e}' => char::from((code - 0xfee0) as u8),
        // Thirteen mathematical alphabets, each of capital and then small letters.
        '\u{1d400}'..='\u{1d6a3}' => char::from(b'a' + ((code - 0x1d400) % 26) as u8),
        _ => c,
    }
}

fn is_among_latin(before: &str, after: &str) -> bool {
    let mut ahead = after.chars().take(4).take_while(|c| c.is_alphabetic());
    before.ends_with(|c: char| c.is_ascii_alphabetic()) || ahead.any(|c| c.is_ascii())
}

fn latin(c: char) -> char {
    let mut pairs = LOOK_ALIKES[0].chars().zip(LOOK_ALIKES[1].chars());
    pairs.find(|pair| pair.0 == c).map_or(c, |pair| pair.1)
}

/// Undoes JSON's escapes, however many times the text was serialized.
pub(super) fn unescape(text: &str) -> Cow<'_, str> {
    if memchr(b'\\', text.as_bytes()).is_none() {
        return Cow::Borrowed(text);
    }
    let mut plain = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(at) = memchr(b'\\', rest.as_bytes()) {
        plain.push_str(&rest[..at]);
        let escape = rest[at..].trim_start_matches('\\');
        let (c, after) = match escape.as_bytes().first() {
            Some(b'n' | b'r') => ('\n', &escape[1..]),
            Some(b't') => ('\t', &escape[1..]),
            Some(&quoted @ (b'"' | b'/')) => (char::from(quoted), &escape[1..]),
            _ => unicode_escape(escape).unwrap_or(('\\', escape)),
        };
        plain.push(c);
        rest = after;
    }
    plain.push_str(rest);
    Cow::Owned(plain)
}

/// Reads `u00e9`, or a surrogate pair, and gives the text after it.
fn unicode_escape(text: &str) -> Option<(char, &str)> {
    fn unit(text: &str) -> Option<(u16, &str)> {
        let (digits, rest) = text.strip_prefix('u')?.split_at_checked(4)?;
        Some((u16::from_str_radix(digits, 16).ok()?, rest))
    }
    let (first, rest) = unit(text)?;
    if let Some(c) = char::from_u32(first.into()) {
        return Some((c, rest));
    }
    let (second, rest) = unit(rest.trim_start_matches('\\'))?;
    Some((char::decode_utf16([first, second]).next()?.ok()?, rest))
}
