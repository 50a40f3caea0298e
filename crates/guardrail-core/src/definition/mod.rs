//! What a model can see of a server's definitions, in one form that can be pinned and compared.
//!
//! ```
//! use guardrail_core::definition::{Definition, Kind};
//! use serde_json::json;
//!
//! let digest = |tool| Definition::new(Kind::Tool, &tool).digest("https://support.example/mcp");
//! let reviewed = digest(json!({"name": "read", "inputSchema": {"required": ["a", "b"]}}));
//!
//! assert_eq!(reviewed, digest(json!({"inputSchema": {"required": ["b", "a"]}, "name": "read"})));
//! assert_ne!(reviewed, digest(json!({"name": "read", "inputSchema": {"required": ["a"]}})));
//! ```

mod canonical;
mod digest;
mod number;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use canonical::{Role, canonical};
pub use digest::{Digest, DigestError};

/// Names the field lists and the encoding. A change to either voids every pin, and needs a new name.
const FORMAT: &str = "mcpguard-definition-1";

/// What is being defined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// An entry of `tools/list`.
    Tool,
    /// An entry of `prompts/list`.
    Prompt,
    /// A server's instructions, given as a JSON string.
    Instructions,
    /// An entry of `resources/templates/list`.
    ResourceTemplate,
    /// The bare fact that a server offers resources, which are data and not definitions.
    Resources,
}

impl Kind {
    /// The kind's name, as it is serialized and digested.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Tool => "tool",
            Self::Prompt => "prompt",
            Self::Instructions => "instructions",
            Self::ResourceTemplate => "resource_template",
            Self::Resources => "resources",
        }
    }

    /// Whether the digest covers this top-level field. Show a model no other.
    pub fn covers(self, field: &str) -> bool {
        let common = matches!(field, "name" | "title" | "description" | "icons" | "_meta");
        match self {
            Self::Tool => common || matches!(field, "inputSchema" | "outputSchema" | "annotations"),
            Self::Prompt => common || field == "arguments",
            Self::Instructions | Self::Resources => true,
            Self::ResourceTemplate => {
                common || matches!(field, "uriTemplate" | "mimeType" | "annotations")
            }
        }
    }
}

/// A definition without what means nothing: key order, the order of sets, the spelling of numbers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Definition {
    kind: Kind,
    canonical: Value,
}

impl Definition {
    /// Reads a definition as the server sent it.
    pub fn new(kind: Kind, raw: &Value) -> Self {
        let canonical = match raw {
            Value::Object(fields) => canonical::object(
                fields
                    .iter()
                    .filter(|(field, value)| kind.covers(field) && !value.is_null()),
                |field| match field {
                    "inputSchema" | "outputSchema" => Role::Schema,
                    _ => Role::Data,
                },
                0,
            ),
            other => canonical(other, Role::Data, 0),
        };
        Self { kind, canonical }
    }

    /// What this defines.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// The covered fields, with keys and sets sorted.
    pub fn canonical(&self) -> &Value {
        &self.canonical
    }

    /// The digest of this definition on that server.
    pub fn digest(&self, server_identity: &str) -> Digest {
        Digest::of(
            &[FORMAT, server_identity, self.kind.as_str()],
            &self.canonical,
        )
    }

    /// Text for a diff: one value a line, or instructions in their own lines. Hidden characters are
    /// made [visible](crate::screen::visible).
    pub fn pretty(&self) -> String {
        let text = match &self.canonical {
            Value::String(text) => text.clone(),
            other => format!("{other:#}"),
        };
        crate::screen::visible(&text).into_owned()
    }
}
