//! The grammar of Python's regular expressions.

use std::collections::HashMap;

use super::cursor::{Cursor, Numbered, Parsed};
use super::tree::{Anchor, Node, Width};
use super::{PatternError, set};
use crate::unicode;

/// A level can become three in translation, and `fancy-regex` stops at 64.
const MAX_NESTING: usize = 16;

#[derive(Clone, Copy, Default)]
pub(super) struct Flags {
    pub ascii: bool,
    pub ignore_case: bool,
    multiline: bool,
    dot_all: bool,
    verbose: bool,
}

/// The capture groups of a pattern, numbered from 1.
#[derive(Clone, Debug, Default)]
pub(super) struct Groups {
    /// Each group's width, once it is closed.
    widths: Vec<Option<Width>>,
    names: HashMap<String, usize>,
}

impl Groups {
    pub(super) fn count(&self) -> usize {
        self.widths.len()
    }

    /// The number of the group that has this name or number.
    pub(super) fn resolve(&self, name: &str) -> Option<usize> {
        name.parse().ok().or_else(|| self.names.get(name).copied())
    }
}

struct Parser<'s> {
    cursor: Cursor<'s>,
    flags: Flags,
    groups: Groups,
    depth: usize,
    /// Inside a look-behind, how many groups were opened before it.
    groups_before_look_behind: Option<usize>,
}

pub(super) fn parse(source: &str) -> Parsed<(Node, Groups)> {
    let mut parser = Parser {
        cursor: Cursor::new(source),
        flags: Flags::default(),
        groups: Groups::default(),
        depth: 0,
        groups_before_look_behind: None,
    };
    parser.global_flags()?;
    let tree = parser.alternatives()?;
    match parser.cursor.next() {
        None => Ok((tree, parser.groups)),
        Some(_) => Err(parser.cursor.invalid("this ) closes nothing")),
    }
}

impl Parser<'_> {
    fn global_flags(&mut self) -> Parsed<()> {
        let mut letters = String::new();
        loop {
            self.skip_ignored()?;
            let mut ahead = self.cursor;
            let more = if ahead.eat("(?") {
                flag_letters(&mut ahead)
            } else {
                String::new()
            };
            if more.is_empty() || !ahead.eat(")") {
                return Ok(());
            }
            self.cursor = ahead;
            letters.extend(
                more.chars()
                    .filter(|&c| !letters.contains(c))
                    .collect::<Vec<_>>(),
            );
            self.set_flags(&letters, true)?;
        }
    }

    fn set_flags(&mut self, letters: &str, on: bool) -> Parsed<()> {
        if letters.contains('a') && letters.contains('u') {
            return Err(self.cursor.invalid("the flags a and u exclude each other"));
        }
        for letter in letters.chars() {
            match letter {
                'i' => self.flags.ignore_case = on,
                'm' => self.flags.multiline = on,
                's' => self.flags.dot_all = on,
                'x' => self.flags.verbose = on,
                'a' | 'u' if on => self.flags.ascii = letter == 'a',
                't' => return Err(self.cursor.unsupported("the flag t; remove it")),
                _ => return Err(self.cursor.invalid(format!("bad use of the flag {letter}"))),
            }
        }
        Ok(())
    }

    /// Skips comments and, under the `x` flag, white space.
    fn skip_ignored(&mut self) -> Parsed<()> {
        loop {
            let verbose = self.flags.verbose;
            if self.cursor.eat("(?#") {
                if !self.cursor.skip_comment(')')? {
                    return Err(self.cursor.invalid("unfinished comment: a ) is missing"));
                }
            } else if verbose && self.cursor.eat("#") {
                self.cursor.skip_comment('\n')?;
            } else if verbose && matches!(self.cursor.peek(), Some(' ' | '\t'..='\r')) {
                self.cursor.next();
            } else {
                return Ok(());
            }
        }
    }

    fn alternatives(&mut self) -> Parsed<Node> {
        let mut branches = vec![self.sequence()?];
        while self.cursor.eat("|") {
            branches.push(self.sequence()?);
        }
        Ok(match <[Node; 1]>::try_from(branches) {
            Ok([only]) => only,
            Err(branches) => Node::Either(branches),
        })
    }

    fn sequence(&mut self) -> Parsed<Node> {
        let mut nodes = Vec::new();
        let mut repeatable = false;
        loop {
            self.skip_ignored()?;
            if matches!(self.cursor.peek(), None | Some('|' | ')')) {
                return Ok(Node::Sequence(nodes));
            }
            let Some((min, max)) = self.quantifier()? else {
                let node = self.atom()?;
                repeatable = !matches!(node, Node::Anchor(_));
                nodes.push(node);
                continue;
            };
            let Some(body) = nodes.pop().filter(|_| repeatable).map(Box::new) else {
                return Err(self.cursor.invalid("nothing to repeat"));
            };
            let lazy = self.cursor.eat("?");
            let possessive = !lazy && self.cursor.eat("+");
            nodes.push(if possessive {
                // Python gives nothing back within a round either.
                let body = match *body {
                    Node::Char(_) => body,
                    _ => Box::new(Node::Atomic(body)),
                };
                Node::Atomic(Box::new(Node::Repeat {
                    body,
                    min,
                    max,
                    lazy,
                }))
            } else {
                Node::Repeat {
                    body,
                    min,
                    max,
                    lazy,
                }
            });
            repeatable = false;
        }
    }

    /// Takes a quantifier if one is next. Braces that do not form one are ordinary characters.
    fn quantifier(&mut self) -> Parsed<Option<(u32, Option<u32>)>> {
        let mut ahead = self.cursor;
        let bounds = match ahead.next() {
            Some('*') => (0, None),
            Some('+') => (1, None),
            Some('?') => (0, Some(1)),
            Some('{') if ahead.peek() != Some('}') => {
                let min = ahead.digits(10, usize::MAX);
                let max = if ahead.eat(",") {
                    ahead.digits(10, usize::MAX)
                } else {
                    min
                };
                if !ahead.eat("}") {
                    return Ok(None);
                }
                let count = |digits: &str| {
                    let count = (!digits.is_empty()).then(|| digits.parse()).transpose();
                    count.map_err(|_| ahead.invalid("the repeat count is too large"))
                };
                (count(min)?.unwrap_or(0), count(max)?)
            }
            _ => return Ok(None),
        };
        if bounds.1.is_some_and(|max| max < bounds.0) {
            return Err(ahead.invalid("the repeat's minimum is above its maximum"));
        }
        self.cursor = ahead;
        Ok(Some(bounds))
    }

    fn atom(&mut self) -> Parsed<Node> {
        let flags = self.flags;
        Ok(match self.cursor.next_in("pattern")? {
            '(' => self.group()?,
            '[' => Node::Char(set::bracketed(&mut self.cursor, flags)?),
            '\\' => self.escape()?,
            '^' if flags.multiline => Node::Anchor(Anchor::LineStart),
            '^' => Node::Anchor(Anchor::TextStart),
            '$' if flags.multiline => Node::Anchor(Anchor::LineEnd),
            '$' => Node::Anchor(Anchor::LastLineEnd),
            '.' => {
                let mut set = unicode::set_of((!flags.dot_all).then_some('\n'));
                set.negate();
                Node::Char(set)
            }
            c => Node::Char(set::literal(c.into(), flags)),
        })
    }

    fn escape(&mut self) -> Parsed<Node> {
        let ascii = self.flags.ascii;
        let anchor = match self.cursor.peek() {
            Some('A') => Anchor::TextStart,
            Some('Z') => Anchor::TextEnd,
            Some(c @ ('b' | 'B')) => Anchor::WordBoundary {
                negated: c == 'B',
                ascii,
            },
            _ => {
                return match self.cursor.numbered()? {
                    Some(Numbered::Group(group)) => self.backreference(group),
                    Some(Numbered::Code(code)) => {
                        Ok(Node::Char(set::literal(code.into(), self.flags)))
                    }
                    None => set::escape(&mut self.cursor, self.flags).map(Node::Char),
                };
            }
        };
        self.cursor.next();
        Ok(Node::Anchor(anchor))
    }

    fn backreference(&self, group: usize) -> Parsed<Node> {
        let Some(width) = self.closed_width(group) else {
            let cause = format!("group {group} must end before a reference to it");
            return Err(self.cursor.invalid(cause));
        };
        let ignore_case = self.flags.ignore_case;
        Ok(Node::Backreference {
            group,
            ignore_case,
            width,
        })
    }

    /// The width of a group that can be referred to from here.
    fn closed_width(&self, group: usize) -> Option<Width> {
        let visible = self
            .groups_before_look_behind
            .unwrap_or(self.groups.count());
        *self.groups.widths[..visible].get(group.checked_sub(1)?)?
    }

    /// Reads what follows a `(`.
    fn group(&mut self) -> Parsed<Node> {
        if self.depth == MAX_NESTING {
            return Err(PatternError::TooLarge(format!(
                "groups nest more than {MAX_NESTING} deep"
            )));
        }
        let outer_flags = self.flags;
        self.depth += 1;
        let node = self.group_body()?;
        self.depth -= 1;
        self.flags = outer_flags;
        Ok(node)
    }

    fn group_body(&mut self) -> Parsed<Node> {
        if !self.cursor.eat("?") {
            self.capture()
        } else if self.cursor.eat("P<") {
            let name = self.cursor.name('>')?;
            let taken = self
                .groups
                .names
                .insert(name.to_owned(), self.groups.count() + 1);
            if taken.is_some() || name.starts_with(|c: char| c.is_ascii_digit()) {
                return Err(self
                    .cursor
                    .invalid(format!("bad or repeated group name {name:?}")));
            }
            self.capture()
        } else if self.cursor.eat("P=") {
            let name = self.cursor.name(')')?;
            match self.groups.names.get(name) {
                Some(&group) => self.backreference(group),
                None => Err(self.cursor.invalid(format!("unknown group name {name:?}"))),
            }
        } else if self.cursor.eat(">") {
            Ok(Node::Atomic(Box::new(self.until_close()?)))
        } else if self.cursor.eat("(") {
            self.conditional()
        } else if let Some(kind) = ["=", "!", "<=", "<!"].iter().find(|k| self.cursor.eat(k)) {
            self.look(kind.starts_with('<'), kind.ends_with('!'))
        } else {
            self.scoped_flags()?;
            self.until_close()
        }
    }

    fn until_close(&mut self) -> Parsed<Node> {
        let node = self.alternatives()?;
        self.cursor.next_in("group: a ) is missing")?;
        Ok(node)
    }

    fn capture(&mut self) -> Parsed<Node> {
        let index = self.groups.count();
        self.groups.widths.push(None);
        let body = self.until_close()?;
        self.groups.widths[index] = Some(body.width());
        Ok(Node::Capture(Box::new(body)))
    }

    fn look(&mut self, behind: bool, negated: bool) -> Parsed<Node> {
        let outer = self.groups_before_look_behind;
        self.groups_before_look_behind = outer.or(behind.then_some(self.groups.count()));
        let body = Box::new(self.until_close()?);
        self.groups_before_look_behind = outer;
        let width = body.width();
        if behind && width.min != width.max {
            return Err(self.cursor.invalid("a look-behind must have a fixed width"));
        }
        Ok(Node::Look {
            body,
            behind,
            negated,
        })
    }

    fn conditional(&mut self) -> Parsed<Node> {
        let name = self.cursor.name(')')?;
        let Some(group) = self.groups.resolve(name).filter(|&group| group > 0) else {
            return Err(self.cursor.invalid(format!("unknown group {name:?}")));
        };
        if self.closed_width(group).is_none() {
            return Err(self
                .cursor
                .unsupported("a condition on a group that has not ended before it"));
        }
        let yes = self.sequence()?;
        let no = if self.cursor.eat("|") {
            self.sequence()?
        } else {
            Node::Sequence(Vec::new())
        };
        if !self.cursor.eat(")") {
            return Err(self
                .cursor
                .invalid("expected a ) after at most two branches"));
        }
        Ok(Node::Conditional {
            group,
            branches: Box::new([yes, no]),
        })
    }

    /// Reads the `i-s:` of `(?i-s:...)`, which may be a bare `:`.
    fn scoped_flags(&mut self) -> Parsed<()> {
        let on = flag_letters(&mut self.cursor);
        let off = self.cursor.eat("-").then(|| flag_letters(&mut self.cursor));
        if !on.is_empty() && off.is_none() && self.cursor.eat(")") {
            return Err(self
                .cursor
                .invalid("flags for the whole pattern must come first"));
        }
        if off.as_deref() == Some("") || !self.cursor.eat(":") {
            return Err(self
                .cursor
                .invalid("unknown kind of group or flag after (?"));
        }
        let off = off.unwrap_or_default();
        if off.contains(|c| on.contains(c)) {
            return Err(self.cursor.invalid("a flag is turned both on and off"));
        }
        self.set_flags(&on, true)?;
        self.set_flags(&off, false)
    }
}

fn flag_letters(cursor: &mut Cursor<'_>) -> String {
    let mut letters = String::new();
    while cursor.peek().is_some_and(|c| "aiLmstux".contains(c)) {
        letters.extend(cursor.next());
    }
    letters
}
