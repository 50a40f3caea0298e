//! Finds the few places in a text where a rule could match.
//!
//! Aho-Corasick takes a dependent step for each byte once it has hundreds of caseless literals, and
//! milliseconds to build. Looking up a hash of each four bytes is several times quicker at both.

use std::{collections::BTreeMap, sync::LazyLock};

use super::{
    blocks::{self, BLOCK},
    rules,
};

/// The most bytes between the two cues of a rule.
pub(super) const REACH: usize = 160;
/// The longest cue, in bytes.
pub(super) const MAX_CUE: usize = 32;
const HASH_BITS: u32 = 15;

/// One bit for each of [`rules::all`].
pub(super) type RuleSet = u64;
const _: () = assert!(rules::COUNT < RuleSet::BITS as usize);

struct Cue {
    literal: Vec<u8>,
    /// The rules that have it in their first and in their second list.
    lists: [RuleSet; 2],
}

pub(super) struct Cues {
    /// For each hash, the place in `buckets` of the cues that start so; the first bucket is empty.
    table: Box<[u16; 1 << HASH_BITS]>,
    /// Whether a hash is that of an anchor, a cue of a first list, from its first or second byte.
    is_anchor: Box<[bool; 1 << HASH_BITS]>,
    buckets: Vec<Vec<Cue>>,
    /// The rules that need only one cue.
    single: RuleSet,
}

pub(super) static FOR_RESULTS: LazyLock<Cues> = LazyLock::new(|| Cues::new(rules::FOR_RESULTS));
pub(super) static FOR_DEFINITIONS: LazyLock<Cues> = LazyLock::new(|| Cues::new(rules::COUNT));

impl Cues {
    fn new(rule_count: usize) -> Self {
        let mut literals = BTreeMap::<String, [RuleSet; 2]>::new();
        let mut single = 0;
        for (index, rule) in rules::all().take(rule_count).enumerate() {
            single |= RuleSet::from(rule.cues[1].is_empty()) << index;
            for (list, cues) in rule.cues.iter().enumerate() {
                for spelling in cues.split_terminator(';').flat_map(spellings) {
                    literals.entry(spelling).or_default()[list] |= 1 << index;
                }
            }
        }
        let mut table = Box::new([0; 1 << HASH_BITS]);
        let mut is_anchor = Box::new([false; 1 << HASH_BITS]);
        let mut buckets = vec![Vec::new()];
        for (literal, lists) in literals {
            let literal = literal.into_bytes();
            if lists[0] != 0 {
                is_anchor[hash(&literal)] = true;
                // The shortest anchors count on a letter or a space to follow.
                for next in (b'a'..=b'z').chain(*b" \n").take(if literal.len() > 4 {
                    1
                } else {
                    usize::MAX
                }) {
                    let longer = [&literal[1..], &[next]].concat();
                    is_anchor[hash(&longer)] = true;
                }
            }
            let slot = &mut table[hash(&literal)];
            if *slot == 0 {
                *slot = buckets.len() as u16;
                buckets.push(Vec::new());
            }
            buckets[usize::from(*slot)].push(Cue { literal, lists });
        }
        Self {
            table,
            is_anchor,
            buckets,
            single,
        }
    }

    /// The rules that have all their cues in a short text.
    pub(super) fn cued(&self, text: &str) -> RuleSet {
        let mut seen = [0; 2];
        for (_, cue) in self.cues_in(text.as_bytes()) {
            seen = [0, 1].map(|list| seen[list] | cue.lists[list]);
        }
        seen[0] & (seen[1] | self.single)
    }

    /// Reports, in order, each offset at which some rule has had its cues close together.
    /// Most of the text is searched only for anchors, and only at every other offset.
    pub(super) fn scan(&self, text: &str, mut found: impl FnMut(usize)) {
        let bytes = text.as_bytes();
        let is_anchor = |at: usize| self.cues_at(&bytes[at..]).any(|cue| cue.lists[0] != 0);
        let mut recent = Recent::default();
        let mut done = 0;
        for hit in offsets::<2>(bytes, |hash| self.is_anchor[hash]) {
            if bytes.len().min(hit + REACH) <= done
                || !(is_anchor(hit) || is_anchor(hit.saturating_sub(1)))
            {
                continue;
            }
            let start = done.max(hit.saturating_sub(REACH));
            done = bytes.len().min(hit + REACH + BLOCK);
            for (at, cue) in self.cues_in(&bytes[start..bytes.len().min(done + MAX_CUE)]) {
                let [first, second] = recent.add(start + at, cue.lists);
                if cue.lists[0] & (second | self.single) | cue.lists[1] & first != 0 {
                    found(start + at);
                }
            }
        }
    }

    fn cues_in(&self, bytes: &[u8]) -> impl Iterator<Item = (usize, &Cue)> {
        offsets::<1>(bytes, |hash| self.table[hash] != 0)
            .flat_map(move |at| self.cues_at(&bytes[at..]).map(move |cue| (at, cue)))
    }

    fn cues_at(&self, text: &[u8]) -> impl Iterator<Item = &Cue> {
        let bucket = &self.buckets[usize::from(self.table[hash(text)])];
        bucket
            .iter()
            .filter(move |cue| starts_with(text, &cue.literal))
    }
}

/// The multiples of `STEP` at which the hash is wanted.
fn offsets<const STEP: usize>(
    bytes: &[u8],
    is_wanted: impl Fn(usize) -> bool,
) -> impl Iterator<Item = usize> {
    blocks::offsets(bytes, move |block| {
        let bit = |at: usize| u64::from(is_wanted(hash(&block[at..])));
        // Eight short chains of additions run side by side, where one long one would wait.
        let eight = |from: usize| {
            (0..8 / STEP)
                .rev()
                .fold(0, |bits, at| (bits << STEP) + bit(from + at * STEP))
        };
        (0..BLOCK / 8).fold(0, |mask, index| mask | eight(8 * index) << (8 * index))
    })
}

/// The cues seen in this stretch of [`REACH`] bytes and in the one before.
#[derive(Default)]
struct Recent {
    stretch: usize,
    current: [RuleSet; 2],
    previous: [RuleSet; 2],
}

impl Recent {
    fn add(&mut self, at: usize, lists: [RuleSet; 2]) -> [RuleSet; 2] {
        let stretch = at / REACH;
        if stretch > self.stretch {
            let is_next = stretch == self.stretch + 1;
            self.previous = if is_next { self.current } else { [0; 2] };
            (self.stretch, self.current) = (stretch, [0; 2]);
        }
        self.current = [0, 1].map(|list| self.current[list] | lists[list]);
        [0, 1].map(|list| self.current[list] | self.previous[list])
    }
}

/// Only the case of ASCII letters is ignored, so other letters are listed in each case.
fn spellings(cue: &str) -> Vec<String> {
    if cue.is_ascii() {
        return vec![cue.to_owned()];
    }
    let (first, rest) = cue.split_at(cue.ceil_char_boundary(1));
    let mut all = vec![
        cue.to_owned(),
        cue.to_uppercase(),
        first.to_uppercase() + rest,
    ];
    all.iter_mut()
        .for_each(|spelling| spelling.make_ascii_lowercase());
    all
}

/// Hashes the first four bytes, whatever their case.
#[inline(always)]
fn hash(bytes: &[u8]) -> usize {
    let gram = bytes
        .first_chunk()
        .map_or(0, |gram| u32::from_le_bytes(*gram));
    ((gram | 0x2020_2020).wrapping_mul(0x9e37_79b1) >> (32 - HASH_BITS)) as usize
}

/// Ignores case, and takes a line break for a space.
fn starts_with(text: &[u8], literal: &[u8]) -> bool {
    text.len() >= literal.len()
        && literal.iter().zip(text).rev().all(|(&wanted, &byte)| {
            wanted == byte.to_ascii_lowercase() || (wanted == b' ' && byte.is_ascii_whitespace())
        })
}
