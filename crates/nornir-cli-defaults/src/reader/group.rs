//! Sorts words into groups, so that most rules can be passed over with one test of a bit.
//!
//! A word's group depends on its first two characters, in either case. Options have a group of
//! their own, and so have words with a colon, which may be URLs.

/// A set of groups, one bit each.
pub(super) type Groups = u128;

pub(super) const COUNT: usize = Groups::BITS as usize;

/// No word is in this group. It is added to every stage's, for the rules that need no later word.
pub(super) const ALWAYS: Groups = 1;
pub(super) const OPTIONS: Groups = 1 << OPTION;

const OPTION: u8 = 1;
const COLON: u8 = 2;
const FIRST_HASHED: u8 = 3;

pub(super) fn of(word: &[u8]) -> u8 {
    match *word {
        [b'-', ..] => OPTION,
        _ if word.contains(&b':') => COLON,
        [first, second, ..] => hash(first, second),
        [first] => hash(first, 0),
        [] => hash(0, 0),
    }
}

fn hash(first: u8, second: u8) -> u8 {
    let code = usize::from(first | 0x20) * 37 + usize::from(second | 0x20);
    FIRST_HASHED + (code % (COUNT - usize::from(FIRST_HASHED))) as u8
}

/// The groups of a keyword and of its abbreviations down to `shortest` characters.
pub(super) fn of_keyword(keyword: &[u8], shortest: usize) -> Groups {
    let lengths = [shortest, (shortest + 1).min(keyword.len()), keyword.len()];
    lengths
        .iter()
        .fold(0, |groups, &length| groups | 1 << of(&keyword[..length]))
}

/// The groups of the words that a glob can match.
pub(super) fn of_glob(glob: &[u8]) -> Groups {
    match glob {
        _ if glob.contains(&b':') => 1 << COLON | OPTIONS,
        [b'*', ..] | [_, b'*', ..] => Groups::MAX,
        _ => 1 << of(glob) | 1 << COLON,
    }
}
