//! Follows secrets from a text into its rewritten form.
//!
//! Lines, and starts of lines, that are the same in both keep their spans. Elsewhere, a word that
//! was part of a secret is removed, unless its neighbours show it to be a harmless use of
//! the same word.

use foldhash::{HashMap, HashSet};
use memchr::{memchr, memrchr};

use super::Span;
use crate::bytes::common_prefix;

/// A rule may join other text to a secret or cut into it, so a word is known by either end.
const END_BYTES: usize = 7;

/// The spans of `rewritten` that hold what is left of the sorted `secrets` of `original`.
pub(super) fn find(original: &str, secrets: &[Span], rewritten: &str) -> Vec<Span> {
    let (old, new) = (original.as_bytes(), rewritten.as_bytes());
    let (mut survivors, changes) = align(old, secrets, new);
    let mut known = Known::default();
    let mut ahead = secrets;
    for (range, _) in &changes {
        known.learn_secret_words(old, range, overlapping(&mut ahead, range));
    }
    let suspects: Vec<Word> = changes
        .iter()
        .flat_map(|(_, range)| words(new, range.clone()))
        .filter(|span| known.has(&new[span.clone()]))
        .map(|span| Word::at(new, span))
        .collect();
    if suspects.is_empty() {
        return survivors;
    }
    let mut neighbours = Neighbours::of(&suspects);
    let mut ahead = secrets;
    for (range, _) in &changes {
        neighbours.learn(old, range, overlapping(&mut ahead, range));
    }
    let mut last_end = None;
    for word in suspects.iter().filter(|word| !neighbours.clear(word)) {
        // The sign inside `p@ss` goes too.
        let joined = last_end.filter(|&end| end + 1 == word.span.start && new[end] != b'\n');
        survivors.push(joined.unwrap_or(word.span.start)..word.span.end);
        last_end = Some(word.span.end);
    }
    survivors
}

/// Walks both texts in step. Returns the secrets of the equal parts and, for lines that differ,
/// the old ones and what follows the equal words of the new ones.
///
/// Once a line has vanished the rest differs throughout, which is slower and still right.
fn align(old: &[u8], secrets: &[Span], new: &[u8]) -> (Vec<Span>, Vec<(Span, Span)>) {
    let mut kept = Vec::new();
    let mut changes: Vec<(Span, Span)> = Vec::new();
    let (mut old_at, mut new_at) = (0, 0);
    let mut ahead = secrets;
    while old_at < old.len() || new_at < new.len() {
        let common = common_prefix(&old[old_at..], &new[new_at..]);
        let common = &old[old_at..old_at + common];
        let equal_lines = memrchr(b'\n', common).map_or(0, |at| at + 1);
        let equal = common
            .iter()
            .rposition(|&byte| is_separator(byte))
            .map_or(0, |at| at + 1);
        let moved = |at: usize| at.clamp(old_at, old_at + equal) - old_at + new_at;
        let in_equal = overlapping(&mut ahead, &(old_at..old_at + equal)).iter();
        kept.extend(in_equal.map(|span| moved(span.start)..moved(span.end)));

        let (old_start, new_start) = (old_at + equal_lines, new_at + equal);
        (old_at, new_at) = (next_line(old, old_at + equal), next_line(new, new_start));
        match changes.last_mut() {
            Some(last) if equal == 0 => (last.0.end, last.1.end) = (old_at, new_at),
            _ => changes.push((old_start..old_at, new_start..new_at)),
        }
    }
    (kept, changes)
}

fn next_line(text: &[u8], at: usize) -> usize {
    memchr(b'\n', &text[at..]).map_or(text.len(), |offset| at + offset + 1)
}

/// A word, known by its two ends, and a trace of each word beside it on its line.
struct Word {
    span: Span,
    head: u64,
    tail: u64,
    previous: u64,
    next: u64,
}

fn is_separator(byte: u8) -> bool {
    const SEPARATORS: [bool; 256] = {
        let signs = b" \t\r\n\"'=:;,@&*<>()[]{}";
        let mut table = [false; 256];
        let mut index = 0;
        while index < signs.len() {
            table[signs[index] as usize] = true;
            index += 1;
        }
        table
    };
    SEPARATORS[usize::from(byte)]
}

/// Whether a byte parts two words of one line.
fn is_gap(byte: u8) -> bool {
    byte != b'\n' && is_separator(byte)
}

/// A word's first and last bytes, each as a number.
fn ends(word: &[u8]) -> [u64; 2] {
    if let (Some(head), Some(tail)) = (word.first_chunk(), word.last_chunk()) {
        let spare_bits = 8 * (size_of::<u64>() - END_BYTES);
        let (head, tail) = (u64::from_be_bytes(*head), u64::from_be_bytes(*tail));
        return [head >> spare_bits, tail << spare_bits >> spare_bits];
    }
    let pack = |packed: u64, &byte: &u8| packed << 8 | u64::from(byte);
    [word.iter().fold(0, pack); 2]
}

/// The tail of the last word of `before`, if that is on its last line.
fn last_tail(before: &[u8]) -> u64 {
    let gap = before.iter().rev().take_while(|&&byte| is_gap(byte));
    let before = &before[..before.len() - gap.count()];
    let tail = before.iter().rev().take(END_BYTES);
    let length = tail.take_while(|&&byte| !is_separator(byte)).count();
    ends(&before[before.len() - length..])[1]
}

fn words(text: &[u8], range: Span) -> impl Iterator<Item = Span> {
    let text = &text[..range.end];
    let mut at = range.start;
    std::iter::from_fn(move || {
        let start = at + text[at..].iter().position(|&byte| !is_separator(byte))?;
        let length = text[start..].iter().position(|&byte| is_separator(byte));
        at = length.map_or(text.len(), |length| start + length);
        Some(start..at)
    })
}

/// The secrets that overlap a range. Those before it are dropped from `ahead`.
fn overlapping<'a>(ahead: &mut &'a [Span], range: &Span) -> &'a [Span] {
    let passed = ahead.iter().take_while(|span| span.end <= range.start);
    *ahead = &ahead[passed.count()..];
    let within = ahead.iter().take_while(|span| span.start < range.end);
    &ahead[..within.count()]
}

/// The ends of the words that secrets are made of.
#[derive(Default)]
struct Known(HashSet<u64>);

impl Known {
    fn learn_secret_words(&mut self, text: &[u8], range: &Span, secrets: &[Span]) {
        for secret in secrets {
            let part = &text[secret.start.max(range.start)..secret.end.min(range.end)];
            let words = part.split(|&byte| is_separator(byte));
            self.0
                .extend(words.filter(|word| !word.is_empty()).flat_map(ends));
        }
    }

    fn has(&self, word: &[u8]) -> bool {
        ends(word).iter().any(|end| self.0.contains(end))
    }
}

/// Whether a word stood beside a given neighbour as a secret, harmlessly, or both.
struct Neighbours {
    /// The ends of the words in question.
    words: HashSet<[u64; 2]>,
    pairings: HashMap<Pairing, Uses>,
}

/// A word's two ends, and what precedes it (`true`) or follows it.
type Pairing = (u64, u64, u64, bool);

#[derive(Clone, Copy, Default)]
struct Uses {
    secret: bool,
    harmless: bool,
}

impl Word {
    fn at(text: &[u8], span: Span) -> Self {
        let [head, tail] = ends(&text[span.clone()]);
        let next = text[span.end..].iter().find(|&&byte| !is_gap(byte));
        Self {
            head,
            tail,
            previous: last_tail(&text[..span.start]),
            next: next
                .filter(|&&byte| byte != b'\n')
                .map_or(0, |&byte| byte.into()),
            span,
        }
    }

    fn pairings(&self) -> [Pairing; 2] {
        [
            (self.head, self.tail, self.previous, true),
            (self.head, self.tail, self.next, false),
        ]
    }
}

impl Neighbours {
    fn of(suspects: &[Word]) -> Self {
        let mut pairings = HashMap::default();
        for pairing in suspects.iter().flat_map(Word::pairings) {
            pairings.insert(pairing, Uses::default());
        }
        let words = suspects.iter().map(|word| [word.head, word.tail]).collect();
        Self { words, pairings }
    }

    fn learn(&mut self, text: &[u8], range: &Span, secrets: &[Span]) {
        let mut secrets = secrets.iter().peekable();
        for span in words(text, range.clone()) {
            if !self.words.contains(&ends(&text[span.clone()])) {
                continue;
            }
            let word = Word::at(text, span);
            while secrets
                .next_if(|span| span.end <= word.span.start)
                .is_some()
            {}
            let secret = secrets
                .peek()
                .is_some_and(|span| span.start < word.span.end);
            for pairing in word.pairings() {
                if let Some(uses) = self.pairings.get_mut(&pairing) {
                    uses.secret |= secret;
                    uses.harmless |= !secret;
                }
            }
        }
    }

    /// Whether one neighbour speaks for the word and none against it.
    fn clear(&self, word: &Word) -> bool {
        let uses = word
            .pairings()
            .map(|pairing| self.pairings.get(&pairing).copied().unwrap_or_default());
        uses.iter().any(|uses| uses.harmless && !uses.secret)
            && !uses.iter().any(|uses| uses.secret && !uses.harmless)
    }
}
