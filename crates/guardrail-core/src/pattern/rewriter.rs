//! Many substitutions in turn, for little more than the cost of reading the text once.
//!
//! One scan finds the keywords of all patterns. Each pattern then runs only on the lines around its
//! own, and the places of the others follow its edits.

use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::keyword::{Keyword, LOOK_ALIKES};
use super::{MatchError, PatternError, Replacement};

/// Occurrences this close share a span, which bounds the memory that spans take.
const MERGE_GAP: usize = 64;

#[derive(Clone, Debug)]
pub(crate) struct Rewriter {
    steps: Vec<(Replacement, Option<Keyword>)>,
    finder: AhoCorasick,
    /// For each word of `finder`, the steps that it wakes.
    woken: Vec<Vec<usize>>,
}

/// For each step, ordered spans that hold every occurrence of its keyword. Empty if none has any.
type Places = Vec<Vec<Range<usize>>>;

/// Where a substitution happened, in the text before and after.
struct Edit {
    old: Range<usize>,
    new: Range<usize>,
}

impl Rewriter {
    pub(crate) fn new(replacements: Vec<Replacement>) -> Result<Self, PatternError> {
        let with_keyword = |replacement: Replacement| {
            let keyword = Keyword::of(&replacement.pattern.0.tree);
            (replacement, keyword)
        };
        let steps: Vec<_> = replacements.into_iter().map(with_keyword).collect();
        let mut woken = std::collections::BTreeMap::<String, Vec<usize>>::new();
        for (step, (_, keyword)) in steps.iter().enumerate() {
            let Some(keyword) = keyword else { continue };
            for word in LOOK_ALIKES
                .map(String::from)
                .into_iter()
                .chain([keyword.word.clone()])
            {
                woken.entry(word).or_default().push(step);
            }
        }
        let finder = AhoCorasick::builder()
            .ascii_case_insensitive(true)
            .kind(Some(AhoCorasickKind::DFA))
            .build(woken.keys())
            .map_err(|error| PatternError::TooLarge(error.to_string()))?;
        Ok(Self {
            steps,
            finder,
            woken: woken.into_values().collect(),
        })
    }

    /// Makes each substitution on what the one before it left, and counts the matches.
    pub(crate) fn rewrite(&self, text: &mut String) -> Result<usize, MatchError> {
        let mut places = self.scan(text, std::iter::once(0..text.len()));
        let mut count = 0;
        let mut output = String::new();
        for (step, (replacement, keyword)) in self.steps.iter().enumerate() {
            let windows = match (keyword, places.get(step)) {
                (Some(keyword), Some(spans)) if !spans.is_empty() => keyword.windows(text, spans),
                (Some(_), _) => continue,
                (None, _) => std::iter::once(0..text.len()).collect(),
            };
            let mut edits: Vec<Edit> = Vec::new();
            count += replacement.substitute(text, windows, &mut output, |old, new| match edits
                .last_mut()
            {
                Some(last) if old.start <= last.old.end + MERGE_GAP => {
                    (last.old.end, last.new.end) = (old.end, new.end);
                }
                _ => edits.push(Edit { old, new }),
            })?;
            if !edits.is_empty() {
                std::mem::swap(text, &mut output);
                self.follow(&edits, text, &mut places, step + 1);
            }
        }
        Ok(count)
    }

    fn scan(&self, text: &str, spans: impl Iterator<Item = Range<usize>>) -> Places {
        let mut places = Places::new();
        for span in spans {
            let input = aho_corasick::Input::new(text).span(span);
            for found in self.finder.find_overlapping_iter(input) {
                places.resize(self.steps.len(), Vec::new());
                for &step in &self.woken[found.pattern()] {
                    push_merged(&mut places[step], found.range());
                }
            }
        }
        places
    }

    /// Brings the places of the steps from `first_step` on up to date with the edited text.
    fn follow(&self, edits: &[Edit], text: &str, places: &mut Places, first_step: usize) {
        let margin = self.finder.max_pattern_len();
        let mut around = Vec::new();
        for Edit { new, .. } in edits {
            push_merged(
                &mut around,
                new.start.saturating_sub(margin)..text.len().min(new.end + margin),
            );
        }
        let mut fresh = self.scan(text, around.into_iter());
        fresh.resize(self.steps.len(), Vec::new());
        places.resize(self.steps.len(), Vec::new());
        for (spans, fresh) in places.iter_mut().zip(fresh).skip(first_step) {
            shift(spans, edits);
            if !fresh.is_empty() {
                let mut all = std::mem::replace(spans, Vec::with_capacity(fresh.len()));
                all.extend(fresh);
                all.sort_by_key(|span| span.start);
                all.into_iter().for_each(|span| push_merged(spans, span));
            }
        }
    }
}

/// Moves ordered spans to where their text is after the edits. An end inside an edit moves to
/// that edit's end: what the edit holds is scanned again.
fn shift(spans: &mut [Range<usize>], edits: &[Edit]) {
    let mut edits = edits.iter().peekable();
    let (mut old_end, mut new_end) = (0, 0);
    for at in spans
        .iter_mut()
        .flat_map(|span| [&mut span.start, &mut span.end])
    {
        while let Some(edit) = edits.next_if(|edit| edit.old.start < *at) {
            (old_end, new_end) = (edit.old.end, edit.new.end);
        }
        *at = new_end + at.saturating_sub(old_end);
    }
}

fn push_merged(spans: &mut Vec<Range<usize>>, span: Range<usize>) {
    match spans.last_mut() {
        Some(last) if span.start <= last.end + MERGE_GAP => {
            *last = last.start.min(span.start)..last.end.max(span.end);
        }
        _ => spans.push(span),
    }
}
