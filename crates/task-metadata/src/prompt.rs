//! Prompts that a task publishes beside its tool.

use serde::{Deserialize, Serialize};

/// A prompt template.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Prompt {
    /// The name, unique within the task.
    pub name: String,
    /// A title for people.
    pub title: String,
    /// What the prompt is for.
    pub description: String,
    /// The variables that the messages use.
    #[serde(default)]
    pub arguments: Vec<PromptArgument>,
    /// The messages, whose texts are Jinja templates.
    pub messages: Vec<PromptMessage>,
}

/// A variable of a [`Prompt`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PromptArgument {
    /// The variable's name.
    pub name: String,
    /// What to put in it.
    #[serde(default)]
    pub description: String,
    /// An optional argument that is left out renders as empty text.
    #[serde(default)]
    pub required: bool,
}

/// A message of a [`Prompt`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PromptMessage {
    /// Who speaks.
    pub role: Role,
    /// What is said.
    pub content: PromptContent,
}

/// The speaker of a [`PromptMessage`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// The person.
    User,
    /// The model.
    Assistant,
}

/// The content of a [`PromptMessage`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum PromptContent {
    /// Text, the only kind that NorFab has.
    Text {
        /// A Jinja template.
        text: String,
    },
}
