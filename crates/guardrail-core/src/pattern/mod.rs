//! Regular expressions that mean what they mean in Python.

mod cursor;
mod engine;
mod keyword;
mod lines;
mod many;
mod parse;
mod replacement;
mod rewriter;
mod set;
mod tail;
mod translate;
mod tree;

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use engine::Engine;
pub(crate) use many::PatternSet;
use parse::Groups;
pub use replacement::Replacement;
pub(crate) use rewriter::Rewriter;
use translate::{Ending, TextKind};
use tree::{Anchor, Node};

const MAX_SOURCE_BYTES: usize = 64 << 10;
/// Enough for `\w{1,500}` or `.{50000}`.
const MAX_WEIGHT: u64 = 400_000;

/// A regular expression with the syntax and meaning of Python 3.11's `re`.
///
/// A pattern is checked in full by [`Pattern::new`] and compiled when first used. Clones share
/// that work. Matching takes linear time unless the pattern needs backtracking, which is limited:
/// look-around, back-references, conditions and atomic groups do, as do `\b` in text that is not
/// ASCII and `$` in text that ends with a newline.
///
/// ```
/// use guardrail_core::{Pattern, Replacement};
///
/// assert!(Pattern::new("^reload$")?.search("reload\n")?);
/// let hide = Replacement::new(Pattern::new(r"(key )\S+")?, r"\1X")?;
/// assert_eq!(hide.sub("key s3cret")?, "key X");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Differences from Python
///
/// These are refused by [`Pattern::new`] or [`Replacement::new`], with a message that says so:
///
/// - `\N{name}`, the flag `t`, and group names that are not ASCII;
/// - a condition on a group that has not ended before it;
/// - a repeated group that can match nothing, such as `(a*)*`, in a substitution or beside a
///   back-reference, condition or atomic group;
/// - more than 64 KiB, groups nested more than 16 deep, or repeats far beyond `\w{1,500}`.
///
/// These are accepted and can differ:
///
/// - With the flag `i`, a back-reference compares letters beyond ASCII by case folding where Python
///   compares their lower case, so `ς` repeats `σ` and `K` (the kelvin sign) does not repeat `k`.
/// - With the flag `i`, a capital beyond U+FFFF in a set matches both of its cases; Python 3.11
///   can miss it.
#[derive(Clone)]
pub struct Pattern(Arc<Shared>);

struct Shared {
    source: String,
    tree: Node,
    groups: Groups,
    has_last_line_end: bool,
    engines: [OnceLock<Result<Box<Engine>, MatchError>>; TextKind::COUNT],
}

/// Why a pattern or a replacement was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PatternError {
    /// Python refuses it too.
    #[error("{cause}, at character {position}")]
    Invalid {
        /// What is wrong.
        cause: String,
        /// How many characters had been read.
        position: usize,
    },
    /// It could not be made to mean exactly what it means in Python.
    #[error("cannot reproduce Python's meaning of {0}")]
    Unsupported(String),
    /// It is past a limit.
    #[error("the pattern is too large: {0}; simplify or split it")]
    TooLarge(String),
}

/// Why a search could not be finished. The text may or may not match, so the caller must refuse.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum MatchError {
    /// The backtracking limit was reached.
    #[error("the pattern backtracks too much on this text")]
    TooMuchBacktracking,
    /// The regex engine could not compile the pattern for this kind of text.
    #[error("the regex engine failed: {0}")]
    Engine(String),
}

impl Pattern {
    /// Reads a pattern, as `re.compile` does.
    pub fn new(source: &str) -> Result<Self, PatternError> {
        if source.len() > MAX_SOURCE_BYTES {
            return Err(PatternError::TooLarge(format!(
                "it has more than {MAX_SOURCE_BYTES} bytes"
            )));
        }
        let (tree, groups) = parse::parse(source)?;
        if tree.weight() > MAX_WEIGHT {
            return Err(PatternError::TooLarge(
                "its repeats and sets expand too far".to_owned(),
            ));
        }
        if tree.any(Node::depends_on_path) && tree.any(Node::is_empty_loop) {
            return Err(PatternError::empty_loop(
                "beside a back-reference, condition or atomic group",
            ));
        }
        if tree.any(|node| node.depends_on_path() || matches!(node, Node::Look { .. })) {
            let kind = TextKind {
                ascii: true,
                ending: Ending::Newline,
            };
            engine::compile_backtracking(&translate::backtracking(&tree, kind), 0)
                .map_err(|error| PatternError::Unsupported(format!("this pattern ({error})")))?;
        }
        let source = source.to_owned();
        let has_last_line_end = tree.any(|node| matches!(node, Node::Anchor(Anchor::LastLineEnd)));
        Ok(Self(Arc::new(Shared {
            source,
            tree,
            groups,
            has_last_line_end,
            engines: Default::default(),
        })))
    }

    /// The pattern as it was written.
    pub fn as_str(&self) -> &str {
        &self.0.source
    }

    /// Whether the pattern matches anywhere in `text`, as `re.search` tells.
    pub fn search(&self, text: &str) -> Result<bool, MatchError> {
        self.engine(text, 0..text.len())?
            .is_match(&self.0.tree, text)
    }

    /// The engine for matches that read nothing of `text` outside `span`.
    fn engine(&self, text: &str, span: Range<usize>) -> Result<&Engine, MatchError> {
        let ending = match Ending::of(text) {
            Ending::Newline if !self.0.has_last_line_end => Ending::Other,
            ending => ending,
        };
        let kind = TextKind {
            ascii: text[span].is_ascii(),
            ending,
        };
        let compile = || Engine::new(&self.0.tree, kind).map(Box::new);
        self.0.engines[kind.index()]
            .get_or_init(compile)
            .as_deref()
            .map_err(Clone::clone)
    }
}

impl PatternError {
    fn empty_loop(context: &str) -> Self {
        Self::Unsupported(format!(
            "a repeated group that can match nothing, such as (a*)*, {context}; \
             make the group match at least one character"
        ))
    }
}

impl fmt::Debug for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}
