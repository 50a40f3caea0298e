//! Finds the few places in a text where a rule could match.
//!
//! Aho-Corasick takes a dependent step for each byte once it has hundreds of caseless literals, and
//! milliseconds to build. Looking up a hash of each four bytes is several times quicker at both.

use std::{collections::BTreeMap, sync::LazyLock};

use super::rules;

/// The most bytes between the two cues of a rule.
pub(super) const REACH: usize = 160;
const HASH_BITS: u32 = 15;
/// Offsets that are ruled out at a time.
const BLOCK: usize = 8;

/// One bit for each of [`rules::all`].
pub(super) type RuleSet = u64;
const _: () = assert!(rules::COUNT < RuleSet::BITS as usize);

pub(super) fn indexes(mut set: RuleSet) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let index = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(index)
    })
}

struct Cue {
    literal: Vec<u8>,
    /// The rules that have it in their first and in their second list.
    lists: [RuleSet; 2],
}

pub(super) struct Cues {
    /// For each hash, the place in `buckets` of the cues that start so; the first bucket is empty.
    table: Box<[u16; 1 << HASH_BITS]>,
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
        let mut buckets = vec![Vec::new()];
        for (literal, lists) in literals {
            let literal = literal.into_bytes();
            let slot = &mut table[hash(&literal)];
            if *slot == 0 {
                *slot = buckets.len() as u16;
                buckets.push(Vec::new());
            }
            buckets[usize::from(*slot)].push(Cue { literal, lists });
        }
        Self {
            table,
            buckets,
            single,
        }
    }

    /// Reports, in order, each offset at which some rules have had all their cues.
    pub(super) fn scan(&self, text: &str, mut found: impl FnMut(usize, RuleSet)) {
        let bytes = text.as_bytes();
        let mut recent = Recent::default();
        let mut look_at = |at: usize, bucket: u16| {
            for cue in &self.buckets[usize::from(bucket)] {
                if starts_with(&bytes[at..], &cue.literal) {
                    let [first, second] = recent.add(at, cue.lists);
                    let ready = cue.lists[0] & (second | self.single) | cue.lists[1] & first;
                    if ready != 0 {
                        found(at, ready);
                    }
                }
            }
        };
        let mut start = 0;
        while let Some(block) = bytes[start..].first_chunk::<{ BLOCK + 3 }>() {
            let bucket = |at: usize| self.table[hash(&block[at..])];
            if (0..BLOCK).fold(0, |any, at| any | bucket(at)) != 0 {
                let hits = (0..BLOCK).fold(0, |hits, at| hits | u64::from(bucket(at) != 0) << at);
                indexes(hits).for_each(|at| look_at(start + at, bucket(at)));
            }
            start += BLOCK;
        }
        for at in start..bytes.len().saturating_sub(3) {
            look_at(at, self.table[hash(&bytes[at..])]);
        }
    }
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
        if stretch != self.stretch {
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
