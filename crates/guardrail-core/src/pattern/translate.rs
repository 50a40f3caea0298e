//! Writing a parsed pattern in the syntax of the Rust engines.
//!
//! A translation is made for one kind of text. Most text is ASCII with no last newline, and there
//! Python's `\w`, `\b` and `$` have small, regular equivalents.

use regex_syntax::hir::ClassUnicode;

use super::tree::{Anchor, Node};
use crate::unicode;

const NEVER: &str = r"[^\x00-\x{10FFFF}]";
/// The most characters in one step of a lazy run. Steps are what the backtracking limit counts.
const STRIDE: usize = 32;

/// What a translation may assume about the text.
#[derive(Clone, Copy)]
pub(super) struct TextKind {
    pub ascii: bool,
    pub ending: Ending,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ending {
    Empty,
    Newline,
    Other,
}

impl TextKind {
    pub(super) const COUNT: usize = 6;

    pub(super) fn index(self) -> usize {
        self.ending as usize * 2 + usize::from(self.ascii)
    }
}

impl Ending {
    pub(super) fn of(text: &str) -> Self {
        match text.as_bytes().last() {
            None => Self::Empty,
            Some(b'\n') => Self::Newline,
            Some(_) => Self::Other,
        }
    }
}

pub(super) struct Translation {
    pub source: String,
    /// Whether the source matches just what Python matches, rather than more.
    pub exact: bool,
    kind: TextKind,
    backtracking: bool,
}

/// For `regex`. What it cannot express is relaxed: every true match is still a match.
pub(super) fn regular(tree: &Node, kind: TextKind) -> Translation {
    Translation::new(tree, kind, false)
}

/// For `fancy-regex`, which can express everything.
pub(super) fn backtracking(tree: &Node, kind: TextKind) -> String {
    Translation::new(tree, kind, true).source
}

impl Translation {
    fn new(tree: &Node, kind: TextKind, backtracking: bool) -> Self {
        let mut translation = Self {
            source: String::new(),
            exact: true,
            kind,
            backtracking,
        };
        translation.node(tree);
        translation
    }

    fn node(&mut self, node: &Node) {
        match node {
            Node::Char(set) => self.source += &self.class(set),
            Node::Anchor(anchor) => self.anchor(*anchor),
            Node::Sequence(nodes) => {
                for (index, node) in nodes.iter().enumerate() {
                    match nodes
                        .get(index + 1)
                        .and_then(|next| self.in_strides(node, next))
                    {
                        Some(source) => self.source += &source,
                        None => self.node(node),
                    }
                }
            }
            Node::Either(branches) => self.group("(?:", branches),
            Node::Capture(_) => self.group("(", node.children()),
            Node::Repeat {
                body,
                min,
                max,
                lazy,
            } => self.repeat(body, *min, *max, *lazy),
            _ if !self.backtracking => self.relax(node),
            Node::Atomic(_) => self.group("(?>", node.children()),
            Node::Look {
                behind, negated, ..
            } => {
                let direction = if *behind { "<" } else { "" };
                let sense = if *negated { '!' } else { '=' };
                self.group(&format!("(?{direction}{sense}"), node.children());
            }
            Node::Backreference {
                group, ignore_case, ..
            } => {
                let flag = if *ignore_case { "i" } else { "" };
                self.source += &format!(r"(?{flag}:\k<{group}>)");
            }
            Node::Conditional { group, branches } => {
                // With two empty branches, fancy-regex would require the group to have matched.
                self.source += &format!("(?({group})(?!{NEVER})");
                self.node(&branches[0]);
                self.source.push('|');
                self.node(&branches[1]);
                self.source.push(')');
            }
        }
    }

    /// A lazy run such as `.*?` can end only where `next` can start, so it need not try every place.
    fn in_strides(&self, node: &Node, next: &Node) -> Option<String> {
        let Node::Repeat {
            body,
            min: 0,
            max: None,
            lazy: true,
        } = node
        else {
            return None;
        };
        let (true, Node::Char(set), [Node::Char(first), ..]) =
            (self.backtracking, &**body, &next.flattened()[..])
        else {
            return None;
        };
        let (mut stops, mut others) = (set.clone(), set.clone());
        stops.intersect(first);
        others.difference(first);
        let (stops, others) = (self.class(&stops), self.class(&others));
        Some(format!("(?:{stops}|(?>{others}{{1,{STRIDE}}}))*?"))
    }

    fn relax(&mut self, node: &Node) {
        self.exact = false;
        match node {
            Node::Look { .. } => {}
            Node::Backreference { .. } if self.kind.ascii => self.source += r"[\x00-\x7f]*?",
            Node::Backreference { .. } => self.source += "(?s:.*?)",
            _ => self.group("(?:", node.children()),
        }
    }

    fn group(&mut self, opening: &str, branches: &[Node]) {
        self.source += opening;
        for (index, branch) in branches.iter().enumerate() {
            if index > 0 {
                self.source.push('|');
            }
            self.node(branch);
        }
        self.source.push(')');
    }

    fn repeat(&mut self, body: &Node, min: u32, max: Option<u32>, lazy: bool) {
        let body = std::slice::from_ref(body);
        // The engines refuse to repeat what has no width, and forget the groups in `(a){0}`.
        if max == Some(0) || body[0].width().max == 0 {
            let (opening, closing) = match (min, max, lazy) {
                (_, Some(0), _) => (format!("(?:|{NEVER}(?:"), "))"),
                (0, _, true) => ("(?:|(?:".to_owned(), "))"),
                (0, _, false) => ("(?:(?:".to_owned(), ")|)"),
                _ => ("(?:".to_owned(), ")"),
            };
            self.source += &opening;
            self.node(&body[0]);
            self.source += closing;
            return;
        }
        self.group("(?:", body);
        let max = max.map(|max| max.to_string()).unwrap_or_default();
        self.source += &format!("{{{min},{max}}}{}", if lazy { "?" } else { "" });
    }

    fn anchor(&mut self, anchor: Anchor) {
        let ending = self.kind.ending;
        let text = match anchor {
            Anchor::TextStart => r"\A",
            Anchor::TextEnd => r"\z",
            Anchor::LineStart => "(?m:^)",
            Anchor::LineEnd => "(?m:$)",
            Anchor::LastLineEnd if ending != Ending::Newline => r"\z",
            Anchor::LastLineEnd if self.backtracking => r"(?=\n?\z)",
            Anchor::LastLineEnd => {
                self.exact = false;
                "(?m:$)"
            }
            Anchor::WordBoundary { .. } if ending == Ending::Empty => NEVER,
            Anchor::WordBoundary { negated, ascii } => return self.word_boundary(negated, ascii),
        };
        self.source += text;
    }

    /// Beyond ASCII, Rust's `\b` has other word characters than Python's, and stops the DFA.
    fn word_boundary(&mut self, negated: bool, ascii_flag: bool) {
        let boundary = if negated { r"\B" } else { r"\b" };
        match (self.kind.ascii, self.backtracking) {
            (true, true) => self.source += boundary,
            (true, false) => self.source += &format!("(?-u:{boundary})"),
            (false, false) => self.exact = false,
            (false, true) => {
                let word = if ascii_flag {
                    "[0-9A-Z_a-z]".to_owned()
                } else {
                    self.class(&unicode::WORD)
                };
                let (after_word, after_other) = if negated { ('=', '!') } else { ('!', '=') };
                self.source += &format!(
                    "(?:(?<={word})(?{after_word}{word})|(?<!{word})(?{after_other}{word}))"
                );
            }
        }
    }

    fn class(&self, set: &ClassUnicode) -> String {
        let ranges = set
            .ranges()
            .iter()
            .map(|range| (range.start(), range.end()));
        let last = if self.kind.ascii { '\x7f' } else { char::MAX };
        let members: String = ranges
            .take_while(|&(low, _)| low <= last)
            .map(|(low, high)| {
                format!(
                    r"\x{{{:x}}}-\x{{{:x}}}",
                    u32::from(low),
                    u32::from(high.min(last))
                )
            })
            .collect();
        if members.is_empty() {
            NEVER.to_owned()
        } else {
            format!("[{members}]")
        }
    }
}
