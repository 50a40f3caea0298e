//! Many substitutions in turn, for little more than the cost of reading the text once.
//!
//! One scan finds the keywords of all patterns. Each pattern then runs only on the lines around its
//! own, and the places of the others follow its edits.

use std::collections::BTreeMap;
use std::ops::Range;

use memchr::memmem::Finder;

use super::keyword::{Keyword, LOOK_ALIKES};
use super::{MatchError, Replacement};

/// Occurrences this close share a span, which bounds the memory that spans take.
const MERGE_GAP: usize = 64;
/// The text is lower-cased in pieces that stay in the fastest cache while every word is sought.
const CHUNK_BYTES: usize = 16 << 10;

#[derive(Clone, Debug)]
pub(crate) struct Rewriter {
    steps: Vec<(Replacement, Option<Keyword>)>,
    /// Each word to seek, and the steps that it wakes, in order.
    words: Vec<(Finder<'static>, Vec<usize>)>,
    longest_word: usize,
}

/// For each step, ordered spans that hold every occurrence of its keyword. Empty if none has any.
type Places = Vec<Vec<Range<usize>>>;

/// Where a substitution happened, in the text before and after.
struct Edit {
    old: Range<usize>,
    new: Range<usize>,
}

impl Rewriter {
    pub(crate) fn new(replacements: Vec<Replacement>) -> Self {
        let with_keyword = |replacement: Replacement| {
            let keyword = Keyword::of(&replacement.pattern.0.tree);
            (replacement, keyword)
        };
        let steps: Vec<_> = replacements.into_iter().map(with_keyword).collect();
        let mut woken = BTreeMap::<String, Vec<usize>>::new();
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
        let longest_word = woken.keys().map(String::len).max().unwrap_or(0);
        let words = woken
            .into_iter()
            .map(|(word, steps)| (Finder::new(&word).into_owned(), steps));
        Self {
            steps,
            words: words.collect(),
            longest_word,
        }
    }

    /// Makes each substitution on what the one before it left, and counts the matches.
    pub(crate) fn rewrite(&self, text: &mut String) -> Result<usize, MatchError> {
        let mut places = self.scan(text, std::iter::once(0..text.len()), 0);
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

    /// The places within `spans` of the steps from `first_step` on.
    fn scan(
        &self,
        text: &str,
        spans: impl Iterator<Item = Range<usize>>,
        first_step: usize,
    ) -> Places {
        let mut places = Places::new();
        let mut chunk = Vec::new();
        for span in spans {
            for start in span.clone().step_by(CHUNK_BYTES) {
                let end = span.end.min(start + CHUNK_BYTES + self.longest_word);
                chunk.clear();
                chunk.extend(
                    text.as_bytes()[start..end]
                        .iter()
                        .map(u8::to_ascii_lowercase),
                );
                let ascii = chunk.is_ascii();
                for (word, steps) in &self.words {
                    if steps.last() < Some(&first_step) || ascii && !word.needle().is_ascii() {
                        continue;
                    }
                    let mut from = 0;
                    while let Some(offset) = word.find(&chunk[from..]) {
                        let at = start + from + offset;
                        places.resize(self.steps.len(), Vec::new());
                        for &step in steps {
                            insert_merged(&mut places[step], at..at + word.needle().len());
                        }
                        from += offset + 1;
                    }
                }
            }
        }
        places
    }

    /// Brings the places of the steps from `first_step` on up to date with the edited text.
    fn follow(&self, edits: &[Edit], text: &str, places: &mut Places, first_step: usize) {
        let margin = self.longest_word;
        let mut around = Vec::new();
        for Edit { new, .. } in edits {
            insert_merged(
                &mut around,
                new.start.saturating_sub(margin)..text.len().min(new.end + margin),
            );
        }
        let mut fresh = self.scan(text, around.into_iter(), first_step);
        fresh.resize(self.steps.len(), Vec::new());
        places.resize(self.steps.len(), Vec::new());
        for (spans, fresh) in places.iter_mut().zip(fresh).skip(first_step) {
            shift(spans, edits);
            if !fresh.is_empty() {
                let mut all = std::mem::replace(spans, Vec::with_capacity(fresh.len()));
                all.extend(fresh);
                all.sort_by_key(|span| span.start);
                all.into_iter().for_each(|span| insert_merged(spans, span));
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

/// Adds a span near the end of ordered spans, joining it with those that it touches or precedes.
fn insert_merged(spans: &mut Vec<Range<usize>>, mut span: Range<usize>) {
    while let Some(last) = spans.pop_if(|last| span.start <= last.end + MERGE_GAP) {
        span = last.start.min(span.start)..last.end.max(span.end);
    }
    spans.push(span);
}
