//! NFP's frames. Every message begins with an empty frame, a header and a command.

use bytes::Bytes;
use omq_tokio::Message;
use serde_json::{Value, json};

const CLIENT: &str = "NFPC01";
const WORKER: &str = "NFPW01";
const BROKER: &str = "NFPB01";

// The services that the broker provides itself.
pub(crate) const MANAGEMENT_SERVICE: &str = "mmi.service.broker";
pub(crate) const INVENTORY_SERVICE: &str = "sid.service.broker";

// Commands are four ASCII characters, not single bytes.
pub(crate) const READY: &str = "0x01";
pub(crate) const KEEPALIVE: &str = "0x02";
pub(crate) const DISCONNECT: &str = "0x03";
pub(crate) const POST: &str = "0x04";
pub(crate) const RESPONSE: &str = "0x05";
pub(crate) const GET: &str = "0x06";
pub(crate) const EVENT: &str = "0x08";
pub(crate) const MMI: &str = "0x11";

pub(crate) const WAITING_FOR_INPUT: u16 = 102;
pub(crate) const OK: u16 = 200;
pub(crate) const ACCEPTED: u16 = 201;
pub(crate) const DISPATCHED: u16 = 202;
pub(crate) const PENDING: u16 = 300;
pub(crate) const NO_SUCH_WORKER: u16 = 400;
pub(crate) const NO_SUCH_JOB: u16 = 404;

/// From a client, for the workers of `service` that `target` names.
pub(crate) fn request(
    command: &str,
    service: &str,
    target: &str,
    id: &str,
    body: Bytes,
) -> Message {
    message(&["", CLIENT, command, service, target, id], Some(body))
}

/// From a client, for one worker's result.
pub(crate) fn get(service: &str, worker: &str, id: &str) -> Message {
    request(GET, service, &json!([worker]).to_string(), id, "{}".into())
}

/// From a worker, about itself.
pub(crate) fn announcement(command: &str, service: &str) -> Message {
    message(&["", WORKER, command, service], None)
}

/// From a worker, for the client that sent `request`.
pub(crate) fn answer(command: &str, to: &Origin, status: u16, body: Bytes) -> Message {
    let status = status.to_string();
    message(
        &["", WORKER, command, &to.client, "", &to.id, &status],
        Some(body),
    )
}

fn message(head: &[&str], body: Option<Bytes>) -> Message {
    let head = head
        .iter()
        .map(|text| Bytes::copy_from_slice(text.as_bytes()));
    Message::multipart(head.chain(body))
}

/// What a client receives.
pub(crate) struct Reply {
    pub(crate) id: String,
    pub(crate) is_event: bool,
    pub(crate) status: u16,
    pub(crate) body: Bytes,
}

impl Reply {
    /// `None` for a malformed message, a file stream, and the second copy of a broker's answer.
    pub(crate) fn parse(message: &Message) -> Option<Self> {
        let is_event = match command(message)? {
            EVENT => true,
            RESPONSE => false,
            _ => return None,
        };
        Some(Self {
            id: text(message, 4)?.to_owned(),
            is_event,
            status: text(message, 5)?.parse().ok()?,
            body: message.part_bytes(6)?,
        })
    }

    /// The body's JSON. If that is malformed, every key of it reads as null.
    pub(crate) fn details(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_default()
    }
}

/// What a worker receives.
pub(crate) enum Order {
    Keepalive,
    Disconnect,
    Post(Origin, Bytes),
    Get(Origin),
}

/// Which client speaks of which job.
#[derive(Clone)]
pub(crate) struct Origin {
    pub(crate) client: String,
    pub(crate) id: String,
}

impl Order {
    /// `None` for a malformed message, and for commands that need no answer.
    pub(crate) fn parse(message: &Message) -> Option<Self> {
        let origin = || {
            Some(Origin {
                client: text(message, 3)?.to_owned(),
                id: text(message, 5)?.to_owned(),
            })
        };
        match command(message)? {
            KEEPALIVE => Some(Self::Keepalive),
            POST => Some(Self::Post(origin()?, message.part_bytes(6)?)),
            GET => Some(Self::Get(origin()?)),
            // In this one message the broker puts the service before the command.
            _ => (text(message, 3)? == DISCONNECT).then_some(Self::Disconnect),
        }
    }
}

fn command(message: &Message) -> Option<&str> {
    text(message, 2).filter(|_| text(message, 1) == Some(BROKER))
}

fn text(message: &Message, index: usize) -> Option<&str> {
    str::from_utf8(message.part_slice(index)?).ok()
}
