//! Substitution, as Python's `re.sub` does it.

use std::borrow::Cow;
use std::ops::Range;

use super::cursor::{Cursor, Numbered, Parsed, control_character};
use super::engine::{Budget, Slots};
use super::keyword::Keyword;
use super::tail::Tail;
use super::tree::Node;
use super::{MatchError, Pattern, PatternError};
use crate::bytes::common_prefix;

/// A [`Pattern`] with the text that replaces its matches.
///
/// In the text, `\1`, `\g<1>` and `\g<name>` stand for groups, a group that took no part in the
/// match is empty, and `$` is an ordinary character.
#[derive(Clone, Debug)]
pub struct Replacement {
    pub(super) pattern: Pattern,
    parts: Vec<Part>,
    keyword: Option<Keyword>,
    /// If the template needs no other group than the one before this.
    tail: Option<Tail>,
    /// How many groups the engine must find, the whole match included.
    groups: usize,
}

/// Where a substitution happened, in the text before and after.
pub(super) struct Edit {
    pub old: Range<usize>,
    pub new: Range<usize>,
    /// The first byte of the old text that is not the same in the new.
    pub first_change: usize,
}

#[derive(Clone, Debug)]
enum Part {
    Text(String),
    Group(usize),
}

impl Replacement {
    /// Checks `template` against the groups of `pattern`.
    pub fn new(pattern: Pattern, template: &str) -> Result<Self, PatternError> {
        let mut cursor = Cursor::new(template);
        let mut parts = Vec::new();
        while let Some(c) = cursor.next() {
            let part = match c {
                '\\' => escape(&mut cursor, &pattern)?,
                _ => Part::Text(c.into()),
            };
            match (parts.last_mut(), part) {
                (Some(Part::Text(text)), Part::Text(more)) => text.push_str(&more),
                (_, part) => parts.push(part),
            }
        }
        if pattern.0.tree.any(Node::is_empty_loop) {
            return Err(PatternError::empty_loop("in a substitution"));
        }
        let used = parts.iter().filter_map(|part| match part {
            Part::Group(group) => Some(*group),
            Part::Text(_) => None,
        });
        let last_group = used.max().unwrap_or(0);
        let tail = Tail::of(&pattern.0.tree).filter(|_| last_group == 1);
        Ok(Self {
            keyword: Keyword::of(&pattern.0.tree),
            groups: if tail.is_some() { 1 } else { last_group + 1 },
            tail,
            pattern,
            parts,
        })
    }

    /// `text` with every match replaced.
    pub fn sub<'t>(&self, text: &'t str) -> Result<Cow<'t, str>, MatchError> {
        let mut output = String::new();
        Ok(match self.substitute(text, &mut output)? {
            0 => Cow::Borrowed(text),
            _ => Cow::Owned(output),
        })
    }

    /// Replaces and counts the matches. The memory of `spare` is used for the new text.
    pub(super) fn rewrite(
        &self,
        text: &mut String,
        spare: &mut String,
    ) -> Result<usize, MatchError> {
        let count = self.substitute(text, spare)?;
        if count > 0 {
            std::mem::swap(text, spare);
        }
        Ok(count)
    }

    /// As [`Self::rewrite`], given that no match is empty, and that each starts where one of the
    /// ordered `spans` does and reads nothing past it.
    pub(super) fn rewrite_at(
        &self,
        text: &mut String,
        spans: impl Iterator<Item = Range<usize>>,
        spare: &mut String,
    ) -> Result<Vec<Edit>, MatchError> {
        let mut spans = spans.peekable();
        let mut edits = Vec::new();
        if spans.peek().is_none() {
            return Ok(edits);
        }
        let slots = &mut vec![None; 2 * self.groups];
        let budget = &mut Budget::for_text(text);
        let mut copied = 0;
        spare.clear();
        for span in spans {
            let engine = self.pattern.engine(text, span.clone())?;
            if span.start >= copied
                && engine.find_at(&self.pattern.0.tree, text, span, slots, budget)?
                && let Some(old) = group_span(slots, 0)
            {
                let new = self.append(text, copied..old.start, slots, spare);
                copied = old.end;
                let same =
                    common_prefix(text[old.clone()].as_bytes(), spare[new.clone()].as_bytes());
                edits.push(Edit {
                    first_change: old.start + same,
                    old,
                    new,
                });
            }
        }
        if !edits.is_empty() {
            spare.push_str(&text[copied..]);
            std::mem::swap(text, spare);
        }
        Ok(edits)
    }

    /// Counts the matches and, if there are any, makes `output` the new text.
    fn substitute(&self, text: &str, output: &mut String) -> Result<usize, MatchError> {
        let (mut count, mut copied) = (0, 0);
        output.clear();
        self.for_each_match(text, |found, slots| {
            self.append(text, copied..found.start, slots, output);
            (count, copied) = (count + 1, found.end);
        })?;
        if count > 0 {
            output.push_str(&text[copied..]);
        }
        Ok(count)
    }

    /// Visits the matches in order.
    fn for_each_match(
        &self,
        text: &str,
        mut visit: impl FnMut(Range<usize>, &Slots),
    ) -> Result<(), MatchError> {
        let spans = match &self.keyword {
            Some(keyword) => keyword.windows(text),
            None => std::iter::once(0..text.len()).collect(),
        };
        if spans.is_empty() {
            return Ok(());
        }
        let tree = &self.pattern.0.tree;
        let slots = &mut vec![None; 2 * self.groups];
        let budget = &mut Budget::for_text(text);
        for Range { mut start, end } in spans {
            let engine = self.pattern.engine(text, start..end)?;
            while engine.find(tree, text, start..end, slots, budget)? {
                let Some(found) = group_span(slots, 0) else {
                    break;
                };
                start = found.end;
                visit(found.clone(), slots);
                if !found.is_empty() {
                    continue;
                }
                // After an empty match, Python looks for a longer one at the same place.
                if start == end {
                    break;
                } else if engine.find_not_empty_at(tree, text, start, slots, budget)?
                    && let Some(longer) = group_span(slots, 0)
                {
                    start = longer.end;
                    visit(longer, slots);
                } else {
                    start = text.ceil_char_boundary(start + 1);
                }
            }
        }
        Ok(())
    }

    /// Appends the text `before` a match and then its replacement, whose place it returns.
    fn append(
        &self,
        text: &str,
        before: Range<usize>,
        slots: &Slots,
        output: &mut String,
    ) -> Range<usize> {
        output.reserve(text.len() - before.start);
        output.push_str(&text[before]);
        let start = output.len();
        let group = |group| group_span(slots, group).map_or("", |span| &text[span]);
        for part in &self.parts {
            output.push_str(match (part, &self.tail) {
                (Part::Text(literal), _) => literal,
                (Part::Group(1), Some(tail)) => tail.strip(group(0)),
                (Part::Group(number), _) => group(*number),
            });
        }
        start..output.len()
    }
}

fn group_span(slots: &Slots, group: usize) -> Option<Range<usize>> {
    Some(slots[2 * group]?.get()..slots[2 * group + 1]?.get())
}

/// Reads what follows a backslash.
fn escape(cursor: &mut Cursor<'_>, pattern: &Pattern) -> Parsed<Part> {
    let groups = &pattern.0.groups;
    let group = if cursor.eat("g<") {
        groups.resolve(cursor.name('>')?)
    } else {
        match cursor.numbered()? {
            Some(Numbered::Group(group)) => Some(group),
            Some(Numbered::Code(code)) => return Ok(Part::Text(char::from(code).into())),
            None => return escaped_text(cursor).map(Part::Text),
        }
    };
    match group {
        Some(group) if group <= groups.count() => Ok(Part::Group(group)),
        _ => Err(cursor.invalid(format!("the pattern {pattern:?} has no such group"))),
    }
}

fn escaped_text(cursor: &mut Cursor<'_>) -> Parsed<String> {
    let c = cursor.next_in("escape")?;
    match control_character(c) {
        Some(control) => Ok(control.into()),
        None if c == '\\' => Ok(c.into()),
        None if c.is_ascii_alphabetic() => Err(cursor.invalid(format!(r"bad escape \{c}"))),
        None => Ok(format!(r"\{c}")),
    }
}
