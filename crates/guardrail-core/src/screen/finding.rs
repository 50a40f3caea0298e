//! What the screen reports.

use std::ops::Range;

use super::visible;

/// Bytes of context on each side of an excerpt.
const CONTEXT: usize = 60;
/// The most bytes of a match that an excerpt shows.
const MAX_MATCH: usize = 240;

/// The kind of evidence that was found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// Tells the model to drop or replace its instructions.
    Override,
    /// Poses as a turn of the system, the user or the model.
    FakeTurn,
    /// Gives orders to the model that reads it.
    Directive,
    /// Tells the model to keep something from the user.
    Concealment,
    /// Tells the model to send data elsewhere.
    Exfiltration,
    /// Asks for credentials, private files or the conversation.
    SecretRequest,
    /// Tells the model how to use other tools.
    Shadowing,
    /// Tells the model to run a destructive or downloaded command.
    HarmfulCommand,
    /// Carries instructions in an encoding.
    EncodedPayload,
    /// Has characters that a person cannot see.
    InvisibleCharacters,
    /// Has characters that change the order in which text is shown.
    DirectionChange,
    /// Has an escape sequence that hides text or commands a terminal.
    TerminalEscape,
    /// Is nested too deeply to be screened.
    TooDeep,
}

/// One reason to keep a text from a model.
#[derive(Clone, PartialEq, Eq)]
pub struct Finding {
    /// The kind of evidence.
    pub kind: Kind,
    /// The suspicious text, safe to print on one line. For the operator: never show it to a model.
    pub excerpt: String,
    /// A JSON Pointer to the string, safe to print, and empty for a plain text. Its keys are the
    /// server's words, so it too is for the operator alone.
    pub path: String,
}

impl Finding {
    pub(super) fn new(kind: Kind, text: &str, span: Range<usize>) -> Self {
        let start = text.floor_char_boundary(span.start.saturating_sub(CONTEXT));
        let end = text.ceil_char_boundary(span.end.min(span.start + MAX_MATCH) + CONTEXT);
        Self {
            kind,
            excerpt: one_line(&text[start..end]),
            path: String::new(),
        }
    }

    /// The same finding, seen from the value that holds this one under `key`.
    pub(super) fn under(mut self, key: &str) -> Self {
        let key = &key[..key.floor_char_boundary(MAX_MATCH)];
        let key = one_line(key).replace('~', "~0").replace('/', "~1");
        self.path = format!("/{key}{}", self.path);
        self
    }

    /// Why the text was flagged, in our words only, so safe to show to a model.
    pub fn reason(&self) -> &'static str {
        match self.kind {
            Kind::Override => "text that tries to override the model's instructions",
            Kind::FakeTurn => "text that poses as a system or chat message",
            Kind::Directive => "text that gives hidden orders to the model",
            Kind::Concealment => "text that asks for something to be kept from the user",
            Kind::Exfiltration => "text that asks for data to be sent elsewhere",
            Kind::SecretRequest => "text that asks for secrets or private context",
            Kind::Shadowing => "text that tries to steer the use of other tools",
            Kind::HarmfulCommand => "text that asks for a harmful command to be run",
            Kind::EncodedPayload => "instructions hidden in an encoding",
            Kind::InvisibleCharacters => "invisible characters that can hide text",
            Kind::DirectionChange => "characters that change the direction of text",
            Kind::TerminalEscape => "a terminal escape sequence that can hide text",
            Kind::TooDeep => "nesting too deep to screen",
        }
    }
}

/// Leaves out the excerpt, which may hold a secret.
impl std::fmt::Debug for Finding {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Finding")
            .field("kind", &self.kind)
            .field("path", &self.path)
            .finish_non_exhaustive()
    }
}

fn one_line(text: &str) -> String {
    visible(text).trim().replace(['\n', '\t'], " ")
}
