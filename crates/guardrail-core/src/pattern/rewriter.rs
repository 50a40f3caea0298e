//! Many substitutions in turn, each on what the one before it left.

use std::sync::Arc;

use super::lines::{self, LineStarts};
use super::{MatchError, Replacement};

/// Fewer patterns than this find their keywords sooner than one automaton tries every line.
const MIN_SHARING: usize = 4;

#[derive(Clone, Debug)]
pub(crate) struct Rewriter(Arc<[Stage]>);

#[derive(Debug)]
enum Stage {
    Alone(Box<Replacement>),
    Together(Box<LineStarts>),
}

impl Rewriter {
    pub(crate) fn new(replacements: &[Replacement]) -> Self {
        let mut stages = Vec::new();
        let runs = replacements.chunk_by(|a, b| lines::suits(a) && lines::suits(b));
        for run in runs.flat_map(|run| run.chunks(lines::MAX_PATTERNS)) {
            if run.len() >= MIN_SHARING {
                stages.push(Stage::Together(Box::new(LineStarts::new(run.to_vec()))));
            } else {
                stages.extend(run.iter().cloned().map(Box::new).map(Stage::Alone));
            }
        }
        Self(stages.into())
    }

    /// Makes the substitutions, and counts the matches.
    pub(crate) fn rewrite(&self, text: &mut String) -> Result<usize, MatchError> {
        let spare = &mut String::new();
        let rewrite = |stage: &Stage| match stage {
            Stage::Alone(replacement) => replacement.rewrite(text, spare),
            Stage::Together(lines) => lines.rewrite(text, spare),
        };
        self.0.iter().map(rewrite).sum()
    }
}
