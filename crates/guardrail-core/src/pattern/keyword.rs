//! A word that every match of a pattern contains, and how far from it a match can reach.

use std::ops::Range;

use memchr::memmem::{self, Finder};
use memchr::{memchr, memrchr};
use regex_syntax::hir::ClassUnicode;

use super::tree::Node;
use crate::unicode;

/// Beyond ASCII, only these match an ASCII letter when case is ignored.
const LOOK_ALIKES: [char; 4] = ['İ', 'ı', 'ſ', '\u{212a}'];

/// A pattern that reaches further gains little from a keyword.
const MAX_LINES: u32 = 32;
/// The text is lower-cased in pieces that stay in the fastest cache.
const CHUNK_BYTES: usize = 16 << 10;
/// Occurrences this close share a span, which bounds the memory that spans take.
const MERGE_GAP: usize = 32;

#[derive(Clone, Debug)]
pub(super) struct Keyword {
    /// In lower case. A match has it in some case, or with one of the [`LOOK_ALIKES`].
    word: Finder<'static>,
    /// The shorter words that a match also has.
    other_words: Vec<Finder<'static>>,
    /// How many other lines with text on them a match can read, or `None` if any number.
    reach: Option<Reach>,
}

#[derive(Clone, Copy, Debug)]
struct Reach {
    before: u32,
    after: u32,
}

impl Keyword {
    /// The longest run of plain characters outside every branch and repeat.
    pub(super) fn of(tree: &Node) -> Option<Self> {
        let nodes = tree.flattened();
        let letters: Vec<_> = nodes.iter().map(|node| letter(node)).enumerate().collect();
        let mut runs: Vec<_> = letters.split(|(_, letter)| letter.is_none()).collect();
        runs.sort_by_key(|run| run.len());
        let run = runs.pop()?;
        let word = |run: &[(usize, Option<char>)]| {
            let word: String = run.iter().filter_map(|(_, letter)| *letter).collect();
            Finder::new(&word).into_owned()
        };
        let (before, after) = nodes.split_at(run.first()?.0);
        let lines = |nodes: &[&Node]| {
            nodes
                .iter()
                .map(|node| line_breaks(node))
                .fold(0, u32::saturating_add)
        };
        // A look-around on one side of the word can read across it.
        let (before, after) = if tree.any(|node| matches!(node, Node::Look { .. })) {
            (lines(&nodes), lines(&nodes))
        } else {
            (lines(before), lines(after))
        };
        Some(Self {
            word: word(run),
            other_words: runs
                .into_iter()
                .filter(|run| !run.is_empty())
                .map(word)
                .collect(),
            reach: (before.max(after) <= MAX_LINES).then_some(Reach { before, after }),
        })
    }

    /// Disjoint runs of lines that hold all that a match can read.
    pub(super) fn windows(&self, text: &str) -> Vec<Range<usize>> {
        let spans = self.occurrences(text.as_bytes());
        let Some(reach) = self.reach else {
            return spans.first().map(|_| 0..text.len()).into_iter().collect();
        };
        let bytes = text.as_bytes();
        let line_start = |at: usize| memrchr(b'\n', &bytes[..at]).map_or(0, |newline| newline + 1);
        let line_end =
            |at: usize| memchr(b'\n', &bytes[at..]).map_or(text.len(), |length| at + length);
        let mut windows: Vec<Range<usize>> = Vec::new();
        let mut covered = 0;
        for span in spans {
            // Widening each line only once keeps the work linear on one long line.
            if span.end <= covered {
                continue;
            }
            covered = line_end(span.end);
            let end = (0..reach.after).fold(covered, |at, _| {
                line_end(text.len() - text[at..].trim_start_matches(is_space).len())
            });
            let start = (0..reach.before).fold(line_start(span.start), |at, _| {
                line_start(text[..at].trim_end_matches(is_space).len())
            });
            match windows.last_mut() {
                Some(last) if start <= last.end => last.end = end,
                _ => windows.push(start..end),
            }
        }
        let lowered = &mut Vec::new();
        windows.retain(|window| self.may_have_other_words(&text[window.clone()], lowered));
        windows
    }

    /// Ordered spans that hold every occurrence of the word.
    fn occurrences(&self, text: &[u8]) -> Vec<Range<usize>> {
        let length = self.word.needle().len();
        let mut spans: Vec<Range<usize>> = Vec::new();
        let mut note = |span: Range<usize>| match spans.last_mut() {
            Some(last) if span.start <= last.end + MERGE_GAP => last.end = span.end.max(last.end),
            _ => spans.push(span),
        };
        let mut chunk = Vec::new();
        for start in (0..text.len()).step_by(CHUNK_BYTES) {
            let end = text
                .len()
                .min(start + CHUNK_BYTES + length + char::MAX.len_utf8());
            chunk.clear();
            chunk.extend(text[start..end].iter().map(u8::to_ascii_lowercase));
            if has_look_alike(&chunk) {
                note(start..end);
                continue;
            }
            let mut from = 0;
            while let Some(offset) = self.word.find(&chunk[from..]) {
                note(start + from + offset..start + from + offset + length);
                from += offset + 1;
            }
        }
        spans
    }

    fn may_have_other_words(&self, window: &str, lowered: &mut Vec<u8>) -> bool {
        if self.other_words.is_empty() || !window.is_ascii() {
            return true;
        }
        lowered.clear();
        lowered.extend(window.bytes().map(|byte| byte.to_ascii_lowercase()));
        let mut words = self.other_words.iter();
        words.all(|word| word.find(lowered).is_some())
    }
}

fn has_look_alike(text: &[u8]) -> bool {
    let has = |c: &char| memmem::find(text, c.encode_utf8(&mut [0; 4]).as_bytes()).is_some();
    !text.is_ascii() && LOOK_ALIKES.iter().any(has)
}

fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\x1c'..='\x1f')
}

fn members(set: &ClassUnicode) -> impl Iterator<Item = char> {
    set.ranges()
        .iter()
        .flat_map(|range| range.start()..=range.end())
}

/// The visible ASCII character that the node matches, if it matches no other but by case.
fn letter(node: &Node) -> Option<char> {
    let Node::Char(set) = node else { return None };
    let letter = members(set)
        .next()
        .filter(char::is_ascii_graphic)?
        .to_ascii_lowercase();
    members(set)
        .all(|c| c.eq_ignore_ascii_case(&letter) || LOOK_ALIKES.contains(&c))
        .then_some(letter)
}

/// How often the node can move on to another line, where a run of white space counts once.
fn line_breaks(node: &Node) -> u32 {
    let children = node.children().iter().map(line_breaks);
    match node {
        Node::Char(set) => unicode::contains(set, '\n').into(),
        Node::Backreference { .. } => u32::MAX,
        Node::Either(_) | Node::Conditional { .. } => children.max().unwrap_or(0),
        Node::Repeat { body, max, .. } => match &**body {
            Node::Char(set) if members(set).all(is_space) => line_breaks(body),
            _ => line_breaks(body).saturating_mul(max.unwrap_or(u32::MAX)),
        },
        _ => children.fold(0, u32::saturating_add),
    }
}
