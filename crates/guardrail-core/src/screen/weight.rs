//! Adds up the signs of poisoning that stand close together in a definition's text.

use std::{cmp::Reverse, ops::Range, sync::LazyLock};

use regex_automata::meta::Regex;

use super::{Finding, Kind, fold::fold, phrases, rules::SIGNS};

/// More than any one sign weighs.
const ENOUGH: u8 = 4;
/// Signs count together within this many bytes, so that a long text gains nothing by its length.
const REACH: usize = 240;
/// Shorter than a text with two signs and a purpose.
const MIN_LENGTH: usize = 30;

static COMPILED: LazyLock<Vec<Regex>> =
    LazyLock::new(|| SIGNS.iter().map(|sign| phrases::compile(sign.1)).collect());

struct Seen {
    sign: usize,
    span: Range<usize>,
}

pub(super) fn check(text: &str) -> Option<Finding> {
    if text.len() < MIN_LENGTH {
        return None;
    }
    let mut folded = String::new();
    fold(text, &mut folded);
    let seen = signs_in(&folded);
    seen.iter().enumerate().find_map(|(index, first)| {
        let mut weights = [0; SIGNS.len()];
        let mut near =
            (seen[index..].iter()).take_while(|next| next.span.start < first.span.start + REACH);
        let last = near.find(|next| {
            weights[next.sign] = SIGNS[next.sign].0;
            // Honest definitions are full of the lightest signs, so together those weigh as one.
            let heavy: u8 = weights.iter().filter(|&&weight| weight > 1).sum();
            heavy + u8::from(weights.contains(&1)) >= ENOUGH
        })?;
        Some(Finding::new(
            Kind::Directive,
            &folded,
            first.span.start..last.span.end,
        ))
    })
}

/// In the order of the text. Words that are part of two signs count once.
fn signs_in(folded: &str) -> Vec<Seen> {
    let mut seen = Vec::new();
    for (sign, regex) in COMPILED.iter().enumerate() {
        let spans = regex.find_iter(folded).map(|found| found.range());
        let meant = spans.filter(|span| !phrases::is_only_mentioned(folded, span.start));
        seen.extend(meant.map(|span| Seen { sign, span }));
    }
    seen.sort_by_key(|seen| (seen.span.start, Reverse(SIGNS[seen.sign].0)));
    seen.dedup_by(|next, kept| next.span.end <= kept.span.end);
    seen
}
