//! Classes of bytes, looked up in a table because every word near a keyword goes through them.

pub(super) const LOWER: u8 = 1;
pub(super) const UPPER: u8 = 1 << 1;
pub(super) const DIGIT: u8 = 1 << 2;
/// `-` and `_`.
pub(super) const JOINT: u8 = 1 << 3;
/// `+`, `/` and `=`.
const BASE64_SIGN: u8 = 1 << 4;
/// Space, control characters, quotes, `\` and `<`: all that can end a word.
const BREAK: u8 = 1 << 5;
const OTHER: u8 = 1 << 6;

const CLASSES: [u8; 256] = {
    let mut classes = [OTHER; 256];
    let mut byte = 0u8;
    while byte.is_ascii() {
        classes[byte as usize] = match byte {
            b'a'..=b'z' => LOWER,
            b'A'..=b'Z' => UPPER,
            b'0'..=b'9' => DIGIT,
            b'-' | b'_' => JOINT,
            b'+' | b'/' | b'=' => BASE64_SIGN,
            0..=b' ' | b'"' | b'\'' | b'\\' | b'<' => BREAK,
            _ => OTHER,
        };
        byte += 1;
    }
    classes
};

fn is(byte: u8, classes: u8) -> bool {
    CLASSES[usize::from(byte)] & classes != 0
}

/// All the classes that occur in some bytes.
pub(super) fn classes(bytes: &[u8]) -> u8 {
    bytes
        .iter()
        .fold(0, |classes, &byte| classes | CLASSES[usize::from(byte)])
}

pub(super) fn is_name_byte(byte: u8) -> bool {
    is(byte, LOWER | UPPER | DIGIT | JOINT)
}

pub(super) fn is_base64(byte: u8) -> bool {
    is(byte, LOWER | UPPER | DIGIT | BASE64_SIGN)
}

pub(super) fn may_end_word(byte: u8) -> bool {
    is(byte, BREAK)
}

/// The first offset from `at` whose byte is not accepted.
pub(super) fn skip(text: &str, at: usize, accept: impl Fn(u8) -> bool) -> usize {
    let rest = &text.as_bytes()[at..];
    at + rest
        .iter()
        .position(|&byte| !accept(byte))
        .unwrap_or(rest.len())
}
