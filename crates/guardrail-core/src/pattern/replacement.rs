//! Substitution, as Python's `re.sub` does it.

use std::borrow::Cow;
use std::ops::Range;

use super::cursor::{Cursor, Numbered, Parsed, control_character};
use super::engine::{Budget, Slots};
use super::tree::Node;
use super::{MatchError, Pattern, PatternError};

/// A [`Pattern`] with the text that replaces its matches.
///
/// In the text, `\1`, `\g<1>` and `\g<name>` stand for groups, a group that took no part in the
/// match is empty, and `$` is an ordinary character.
#[derive(Clone, Debug)]
pub struct Replacement {
    pub(super) pattern: Pattern,
    parts: Vec<Part>,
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
        Ok(Self { pattern, parts })
    }

    /// `text` with every match replaced.
    pub fn sub<'t>(&self, text: &'t str) -> Result<Cow<'t, str>, MatchError> {
        let mut output = String::new();
        let whole = std::iter::once(0..text.len());
        Ok(
            match self.substitute(text, whole, &mut output, |_, _| ())? {
                0 => Cow::Borrowed(text),
                _ => Cow::Owned(output),
            },
        )
    }

    /// Counts the matches and, if there are any, makes `output` the new text. `edited` is told each
    /// match's span in `text` and its replacement's in `output`.
    pub(super) fn substitute(
        &self,
        text: &str,
        spans: impl IntoIterator<Item = Range<usize>>,
        output: &mut String,
        mut edited: impl FnMut(Range<usize>, Range<usize>),
    ) -> Result<usize, MatchError> {
        let (mut count, mut copied) = (0, 0);
        output.clear();
        self.for_each_match(text, spans, |found, slots| {
            output.reserve(text.len() - copied);
            output.push_str(&text[copied..found.start]);
            let start = output.len();
            self.expand(text, slots, output);
            (count, copied) = (count + 1, found.end);
            edited(found, start..output.len());
        })?;
        if count > 0 {
            output.push_str(&text[copied..]);
        }
        Ok(count)
    }

    /// Visits the matches in order. All that a match reads must lie within one of `spans`.
    fn for_each_match(
        &self,
        text: &str,
        spans: impl IntoIterator<Item = Range<usize>>,
        mut visit: impl FnMut(Range<usize>, &Slots),
    ) -> Result<(), MatchError> {
        let tree = &self.pattern.0.tree;
        let slots = &mut vec![None; 2 * (self.pattern.0.groups.count() + 1)];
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

    fn expand(&self, text: &str, slots: &Slots, output: &mut String) {
        for part in &self.parts {
            output.push_str(match part {
                Part::Text(literal) => literal,
                Part::Group(group) => group_span(slots, *group).map_or("", |span| &text[span]),
            });
        }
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
