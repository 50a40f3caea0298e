//! Telling where the group of a pattern such as `(password\s+)\S+` ends, from the match alone.
//!
//! An engine finds a match several times faster than it finds the groups in it.

use regex_syntax::hir::ClassUnicode;

use super::tree::Node;
use crate::unicode;

/// The characters of a run that follows a pattern's first group and ends the pattern. The group
/// starts the match, and cannot end with one of them.
#[derive(Clone, Debug)]
pub(super) struct Tail {
    set: ClassUnicode,
    ascii: [bool; 128],
}

impl Tail {
    pub(super) fn of(tree: &Node) -> Option<Self> {
        let Node::Sequence(nodes) = tree else {
            return None;
        };
        let [
            anchors @ ..,
            Node::Capture(group),
            Node::Repeat { body, .. },
        ] = &nodes[..]
        else {
            return None;
        };
        let Node::Char(set) = &**body else {
            return None;
        };
        let group_is_first = anchors.iter().all(|node| matches!(node, Node::Anchor(_)));
        (group_is_first && ends_outside(group, set)).then(|| Self {
            set: set.clone(),
            ascii: std::array::from_fn(|code| unicode::contains(set, char::from(code as u8))),
        })
    }

    /// The part of a match that is the group.
    pub(super) fn strip<'t>(&self, found: &'t str) -> &'t str {
        found.trim_end_matches(|c| match self.ascii.get(c as usize) {
            Some(&is_member) => is_member,
            None => unicode::contains(&self.set, c),
        })
    }
}

/// Whether all that the node matches ends with a character that is not in the set.
fn ends_outside(node: &Node, set: &ClassUnicode) -> bool {
    match node {
        Node::Char(own) => {
            let mut shared = own.clone();
            shared.intersect(set);
            shared.ranges().is_empty()
        }
        Node::Sequence(nodes) => nodes.last().is_some_and(|last| ends_outside(last, set)),
        Node::Repeat { body, min: 1.., .. } => ends_outside(body, set),
        _ => false,
    }
}
