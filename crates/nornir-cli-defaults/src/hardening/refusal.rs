//! Why a call is refused. No message repeats a value, as values can be secret and refusals are logged.

use crate::reader;

/// The most characters of an argument's name that a message repeats.
const MAX_NAME: usize = 64;

/// A call that may not run, whoever consents.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(transparent)]
pub struct Refusal(Cause);

impl Refusal {
    /// A stable id: `hardening.` and then `commands`, `arguments`, `code` or `secrets`.
    pub fn rule(&self) -> &'static str {
        match &self.0 {
            Cause::Argument { problem, .. } if problem.runs_code() => "hardening.code",
            Cause::Argument { .. } | Cause::EmptyFilter(_) => "hardening.arguments",
            Cause::Command(_) | Cause::CommandOnSome(_) | Cause::NotText | Cause::CommandFile => {
                "hardening.commands"
            }
            Cause::Marker(_) | Cause::Reshaped | Cause::Parsed => "hardening.secrets",
        }
    }

    /// `task` is the task's place under `trust_arguments`.
    pub(super) fn argument(task: &str, name: &str, problem: Problem) -> Self {
        Self(Cause::Argument {
            task: task.escape_debug().to_string(),
            name: name.chars().take(MAX_NAME).collect(),
            problem,
        })
    }
}

impl From<Cause> for Refusal {
    fn from(cause: Cause) -> Self {
        Self(cause)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum Cause {
    #[error(
        "The argument {name:?} is refused: {problem}. The operator can trust it under \
         tools.hardening.trust_arguments.{task}."
    )]
    Argument {
        task: String,
        name: String,
        problem: Problem,
    },
    #[error(
        "The filter {0} is empty, which would select every device. Name the devices, or use \
         FB: \"*\" to mean them all."
    )]
    EmptyFilter(&'static str),
    #[error(transparent)]
    Command(reader::Refusal),
    #[error("{0} The call reaches several platforms; a filter such as FL can leave one out.")]
    CommandOnSome(reader::Refusal),
    #[error("Commands must be a string or a list of strings.")]
    NotText,
    #[error(
        "A command is the URL of a file, so what would be sent is not known. Write the commands \
         out, or have the operator list the file in tools.hardening.files."
    )]
    CommandFile,
    #[error(
        "The arguments contain {0}, which stands for a secret that was removed. Sending it \
         could overwrite the real secret. Leave that value out."
    )]
    Marker(&'static str),
    #[error(
        "The command cuts up or re-encodes output that can hold secrets, so they could not be \
         removed. Run it without that filter."
    )]
    Reshaped,
    #[error(
        "The command can print secrets, and a parser would part them from the words that mark \
         them. Run it through cli, without a parser."
    )]
    Parsed,
}

/// What is wrong with one argument.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum Problem {
    #[error("the task does not declare it. Use only the arguments in the tool's schema")]
    Undeclared,
    #[error("the task does not declare it. Spell it {0}")]
    Misspelt(String),
    #[error(
        "NorFab ignores it and would select every device. Use another filter, such as FL or FG"
    )]
    IgnoredFilter,
    #[error("it is not known to be harmless. Leave it out")]
    Unprofiled,
    #[error("it {0}. Leave it out")]
    Refused(String),
    #[error("it {0}, so no consent covers it")]
    Code(String),
    #[error("it {why}. Only an nf:// file listed in tools.hardening.files passes")]
    Unlisted { why: String, runs_code: bool },
    #[error("it must be {0}")]
    Expected(String),
    #[error("it works only when {0} is {1}")]
    OnlyWith(String, String),
    #[error("it holds a Jinja template, which runs code on the worker. Write the text out")]
    Template,
    #[error("it names a file that is not listed in tools.hardening.files. Write the text out")]
    Url,
}

impl Problem {
    fn runs_code(&self) -> bool {
        match self {
            // A file is rendered as a template.
            Self::Code(_) | Self::Template | Self::Url => true,
            Self::Unlisted { runs_code, .. } => *runs_code,
            _ => false,
        }
    }
}
