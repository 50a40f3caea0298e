//! A parsed pattern, with its flags already applied.

use regex_syntax::hir::ClassUnicode;

#[derive(Clone, Debug)]
pub(super) enum Node {
    /// One character of a set.
    Char(ClassUnicode),
    Anchor(Anchor),
    Sequence(Vec<Node>),
    Either(Vec<Node>),
    Repeat {
        body: Box<Node>,
        min: u32,
        max: Option<u32>,
        lazy: bool,
    },
    Capture(Box<Node>),
    Atomic(Box<Node>),
    Look {
        body: Box<Node>,
        behind: bool,
        negated: bool,
    },
    Backreference {
        group: usize,
        ignore_case: bool,
        width: Width,
    },
    /// Two branches: the first if the group has matched, else the second.
    Conditional {
        group: usize,
        branches: Box<[Node; 2]>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Anchor {
    TextStart,
    TextEnd,
    LineStart,
    LineEnd,
    /// `$` without the `m` flag: the end, or just before a last newline.
    LastLineEnd,
    WordBoundary {
        negated: bool,
        ascii: bool,
    },
}

/// The fewest and the most characters that a node can match.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Width {
    pub min: u64,
    pub max: u64,
}

impl Node {
    pub(super) fn children(&self) -> &[Node] {
        match self {
            Self::Char(_) | Self::Anchor(_) | Self::Backreference { .. } => &[],
            Self::Sequence(nodes) | Self::Either(nodes) => nodes,
            Self::Conditional { branches, .. } => &**branches,
            Self::Repeat { body, .. }
            | Self::Look { body, .. }
            | Self::Capture(body)
            | Self::Atomic(body) => std::slice::from_ref(body),
        }
    }

    /// The nodes that match one after another, with the groups around them opened.
    pub(super) fn flattened(&self) -> Vec<&Node> {
        match self {
            Self::Sequence(_) | Self::Capture(_) => {
                self.children().iter().flat_map(Node::flattened).collect()
            }
            _ => vec![self],
        }
    }

    /// Whether this node or one below it passes the test.
    pub(super) fn any(&self, test: fn(&Node) -> bool) -> bool {
        test(self) || self.children().iter().any(|child| child.any(test))
    }

    pub(super) fn width(&self) -> Width {
        let children = self.children().iter().map(Node::width);
        let in_a_row = |a: Width, b: Width| Width {
            min: a.min.saturating_add(b.min),
            max: a.max.saturating_add(b.max),
        };
        let one_of = |a: Width, b: Width| Width {
            min: a.min.min(b.min),
            max: a.max.max(b.max),
        };
        match self {
            Self::Char(_) => Width { min: 1, max: 1 },
            Self::Anchor(_) | Self::Look { .. } => Width::default(),
            Self::Backreference { width, .. } => *width,
            Self::Either(_) | Self::Conditional { .. } => {
                children.reduce(one_of).unwrap_or_default()
            }
            Self::Sequence(_) | Self::Capture(_) | Self::Atomic(_) => {
                children.fold(Width::default(), in_a_row)
            }
            Self::Repeat { body, min, max, .. } => {
                let once = body.width();
                Width {
                    min: once.min.saturating_mul((*min).into()),
                    max: once.max.saturating_mul(max.map_or(u64::MAX, u64::from)),
                }
            }
        }
    }

    /// A measure of the largest automaton that this node compiles to.
    pub(super) fn weight(&self) -> u64 {
        let children = self.children().iter().map(Node::weight);
        let below = children.fold(1, u64::saturating_add);
        match self {
            Self::Char(set) => set.ranges().len() as u64 + 1,
            Self::Repeat { min, max, .. } => {
                below.saturating_mul(max.unwrap_or(*min).max(1).into())
            }
            _ => below,
        }
    }

    /// Whether this is a loop whose body can match nothing. Engines agree on whether such a loop
    /// matches, but not on where it stops or what it captures.
    pub(super) fn is_empty_loop(&self) -> bool {
        matches!(self, Self::Repeat { body, max, .. }
            if max.is_none_or(|max| max > 1) && body.width().min == 0)
    }

    /// Whether this node's verdict depends on the path by which other nodes matched.
    pub(super) fn depends_on_path(&self) -> bool {
        matches!(
            self,
            Self::Atomic(_) | Self::Backreference { .. } | Self::Conditional { .. }
        )
    }
}
