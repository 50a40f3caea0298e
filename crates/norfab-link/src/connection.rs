//! One TCP connection to the broker.
//!
//! ZeroMQ would redial by itself and then deliver whatever was queued during the outage. Here a
//! socket never redials: its queue ends with its connection, and the next one starts empty.

use std::time::Duration;

use omq_tokio::{
    CurveKeypair, DisconnectReason, Message, MonitorEvent, MonitorStream, Options, ReconnectPolicy,
    Socket, SocketType,
};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::time::{sleep, timeout};

use crate::{Broker, LinkError};

/// Leaves room for a client's suffix within ZeroMQ's 255 bytes.
const MAX_NAME_BYTES: usize = 200;
const SEND_QUEUE_MESSAGES: u32 = 4096;
/// No event tells of a peer that hangs up during the handshake, so we look this often.
const HANDSHAKE_CHECK: Duration = Duration::from_millis(50);
const FIRST_RETRY: Duration = Duration::from_millis(25);

/// The start of a ZMTP 3 greeting, which makes the peer send the rest of its own.
const GREETING_START: &[u8] = b"\xFF\0\0\0\0\0\0\0\0\x7F\x03";

pub(crate) struct Connection {
    socket: Socket,
    events: MonitorStream,
}

/// Hands messages to one connection, and to no later one.
#[derive(Clone)]
pub(crate) struct Sender(Socket);

/// Why a connection ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Closed {
    #[error("the connection closed")]
    Dropped,
    #[error("it has gone silent")]
    Silent,
    #[error("it sent a message over the size limit")]
    Oversized,
}

pub(crate) fn check_name(name: &str) -> Result<(), LinkError> {
    if name.is_empty() || name.len() > MAX_NAME_BYTES || name.contains(char::is_control) {
        return Err(LinkError::BadName(name.to_owned()));
    }
    Ok(())
}

impl Connection {
    /// Returns once the broker has completed the handshake.
    pub(crate) async fn open(broker: &Broker, identity: &str) -> Result<Self, LinkError> {
        check_greeting(broker).await?;
        let mut options = Options::new()
            .identity(identity.to_owned())
            .reconnect(ReconnectPolicy::Disabled)
            .send_hwm(SEND_QUEUE_MESSAGES)
            .max_message_size(broker.limits.message_bytes);
        if let Some(key) = broker.public_key {
            options = options.curve_client(CurveKeypair::generate(), key);
        }
        let socket = Socket::try_new(SocketType::Dealer, options)
            .map_err(|_| LinkError::BadName(identity.to_owned()))?;
        let events = socket.monitor();
        let mut connection = Self { socket, events };
        timeout(broker.limits.answer, connection.shake_hands(broker))
            .await
            .map_err(|_| silent(broker))??;
        Ok(connection)
    }

    async fn shake_hands(&mut self, broker: &Broker) -> Result<(), LinkError> {
        let dialled = self.socket.connect(broker.endpoint()).await;
        dialled.map_err(|error| absent(broker, &error))?;
        let mut id = None;
        loop {
            match timeout(HANDSHAKE_CHECK, self.events.recv()).await {
                Ok(Ok(MonitorEvent::Connected { connection_id, .. })) => id = Some(connection_id),
                Ok(Ok(MonitorEvent::HandshakeSucceeded { .. })) => return Ok(()),
                Ok(Ok(MonitorEvent::HandshakeFailed { reason, .. })) => {
                    return Err(refusal(broker, &reason).await);
                }
                Ok(Ok(_)) => {}
                Ok(Err(error)) => return Err(absent(broker, &error)),
                Err(_) => {
                    if let Some(id) = id
                        && let Ok(None) = self.socket.connection_info(id).await
                    {
                        return Err(refusal(broker, "").await);
                    }
                }
            }
        }
    }

    /// Ends this connection, and tries until there is a new one.
    pub(crate) async fn replace(&mut self, broker: &Broker, identity: &str, why: Closed) {
        let endpoint = broker.endpoint();
        tracing::warn!("{identity} lost the NorFab broker at {endpoint}: {why}; reconnecting");
        self.close(Duration::ZERO).await;
        let mut pause = FIRST_RETRY;
        let mut reported = None;
        *self = loop {
            sleep(pause).await;
            pause = (pause * 2).min(broker.limits.retry / 4);
            match Self::open(broker, identity).await {
                Ok(connection) => break connection,
                Err(error) if error.is_absent() || reported.as_ref() == Some(&error) => {}
                Err(error) => tracing::error!("{}", reported.insert(error)),
            }
        };
        tracing::info!("{identity} is back with the NorFab broker at {endpoint}");
    }

    /// Ends the connection, after at most `linger` for what is still queued.
    pub(crate) async fn close(&self, linger: Duration) {
        // An error says that it has ended already.
        let _ = self.socket.clone().close_with_linger(Some(linger)).await;
    }

    pub(crate) fn sender(&self) -> Sender {
        Sender(self.socket.clone())
    }

    /// The next message. Safe to cancel.
    pub(crate) async fn receive(&mut self) -> Result<Message, Closed> {
        loop {
            let event = tokio::select! {
                biased;
                message = self.socket.recv() => return message.map_err(|_| Closed::Dropped),
                event = self.events.recv() => event,
            };
            match event {
                Ok(MonitorEvent::Disconnected {
                    reason: DisconnectReason::Error(text),
                    ..
                }) if text.contains("too large") => return Err(Closed::Oversized),
                Ok(MonitorEvent::Disconnected { .. }) | Err(_) => return Err(Closed::Dropped),
                Ok(_) => {}
            }
        }
    }
}

impl Sender {
    /// Whether the message was taken. If not, it will never be sent.
    pub(crate) fn send(&self, message: Message) -> bool {
        self.0.try_send(message).is_ok()
    }
}

/// Reads the peer's greeting over plain TCP, because to a ZeroMQ socket an absent broker, a
/// frozen one and one with other security settings all look like silence.
async fn check_greeting(broker: &Broker) -> Result<(), LinkError> {
    let endpoint = broker.endpoint().to_owned();
    let address = endpoint.trim_start_matches("tcp://");
    let mut stream = timeout(broker.limits.answer, TcpStream::connect(address))
        .await
        .map_err(|_| absent(broker, &"timed out"))?
        .map_err(|error| absent(broker, &error))?;

    let mut greeting = [0; 32];
    let exchange = async {
        stream.write_all(GREETING_START).await?;
        stream.read_exact(&mut greeting).await
    };
    let is_whole = matches!(timeout(broker.limits.answer, exchange).await, Ok(Ok(_)));
    match (greeting[0], is_whole) {
        (0xFF, true) => {}
        (0xFF | 0, false) => return Err(silent(broker)),
        _ => return Err(LinkError::NotABroker { endpoint }),
    }
    match (&greeting[12..17], broker.public_key.is_some()) {
        (b"CURVE", true) | (b"NULL\0", false) => Ok(()),
        (b"CURVE", false) => Err(LinkError::KeyRequired { endpoint }),
        (b"NULL\0", true) => Err(LinkError::KeyUnexpected { endpoint }),
        _ => Err(LinkError::NotABroker { endpoint }),
    }
}

/// A broker that cannot decrypt our first message hangs up. One that can, but does not allow our
/// address, sends the status 400.
async fn refusal(broker: &Broker, reason: &str) -> LinkError {
    // A broker that is going down hangs up too.
    if let Err(error) = check_greeting(broker).await {
        return error;
    }
    let endpoint = broker.endpoint().to_owned();
    match broker.public_key {
        Some(_) if reason.contains("400") => LinkError::Denied { endpoint },
        Some(_) => LinkError::WrongKey { endpoint },
        None => silent(broker),
    }
}

pub(crate) fn absent(broker: &Broker, cause: &dyn std::fmt::Display) -> LinkError {
    LinkError::Absent {
        endpoint: broker.endpoint().to_owned(),
        cause: cause.to_string(),
    }
}

pub(crate) fn silent(broker: &Broker) -> LinkError {
    LinkError::Silent {
        endpoint: broker.endpoint().to_owned(),
    }
}
