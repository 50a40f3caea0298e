//! The ways in which a device can be made awkward.

use std::time::Duration;

use russh::keys::PublicKey;

/// Departures from a well-behaved device. The default has none.
#[derive(Clone, Debug, Default)]
pub struct Quirks {
    /// How users log in.
    pub login: Login,
    /// What happens between the login and the first prompt.
    pub banner: Vec<Step>,
    /// Sessions begin unprivileged, and `enable` asks for this password.
    pub enable_password: Option<String>,
    /// The prompt and the output are coloured.
    pub ansi: bool,
    /// The pager cannot be turned off.
    pub stubborn_pager: bool,
    /// The echo is redrawn each time it reaches this column.
    pub wrap_echo_at: Option<usize>,
    /// How long the device takes to answer each line.
    pub delay: Duration,
    /// Output leaves in packets of at most this many bytes.
    pub trickle: Option<usize>,
    /// Only SHA-1 key exchange and MACs, and CBC ciphers, are offered.
    pub legacy_only: bool,
    /// The device has an ECDSA host key as well as its Ed25519 one.
    pub second_host_key: bool,
    /// The device forwards connections, to loopback only.
    pub jump_host: bool,
    /// Commands, spelt in full, whose answer is a script.
    pub scripts: Vec<(String, Vec<Step>)>,
}

impl Quirks {
    /// Answers `command` with `steps` and then, unless one is [`Step::Prompt`], with the prompt.
    #[must_use]
    pub fn script(mut self, command: &str, steps: impl Into<Vec<Step>>) -> Self {
        self.scripts.push((command.to_owned(), steps.into()));
        self
    }
}

/// The one way of logging in that a device accepts.
#[derive(Clone, Debug, Default)]
pub enum Login {
    /// [`PASSWORD`](crate::PASSWORD).
    #[default]
    Password,
    /// The same password, asked for as a question.
    KeyboardInteractive,
    /// This key.
    Key(PublicKey),
}

/// One step of a scripted answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    /// Sends these bytes as they are.
    Send(Vec<u8>),
    /// Sends the prompt.
    Prompt,
    /// Does nothing for a while.
    Pause(Duration),
    /// Sends this question and waits for one key, which is logged as `answer: KEY`.
    Ask(String),
    /// Drops the link.
    HangUp,
}

impl Step {
    /// Sends text, with line ends as a terminal needs them.
    pub fn text(text: &str) -> Self {
        Self::Send(text.replace('\n', "\r\n").into_bytes())
    }
}
