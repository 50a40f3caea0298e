//! A broker that answers questions about itself, and leaves every other message to the test.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use omq_tokio::{CurveKeypair, Message, Options, Socket, SocketType};
use serde_json::{Value, json};
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tokio::task::JoinHandle;
use tokio::time::{sleep, timeout};

use crate::limits::Limits;
use crate::{Broker, wire};

/// Ends a test that would hang. No test passes by waiting this long.
const PATIENCE: Duration = Duration::from_secs(30);

pub(super) const SHORT: Duration = Duration::from_millis(300);

pub(super) struct Fake {
    pub(super) broker: Broker,
    keys: Option<CurveKeypair>,
    socket: Socket,
    inbox: UnboundedReceiver<Frames>,
    frozen: Arc<AtomicBool>,
    reader: JoinHandle<()>,
}

/// A message as the broker sees it: the sender, an empty frame, the header, the command, ...
#[derive(Debug)]
pub(super) struct Frames(pub(super) Vec<String>);

impl Fake {
    /// With CURVE, and with limits that no test reaches unless it lowers them.
    pub(super) async fn start() -> Self {
        Self::bind("tcp://127.0.0.1:0", Some(CurveKeypair::generate())).await
    }

    pub(super) async fn bind(endpoint: &str, keys: Option<CurveKeypair>) -> Self {
        let socket = Socket::new(
            SocketType::Router,
            (keys.iter().cloned()).fold(Options::new(), Options::curve_server),
        );
        eventually(async || socket.bind(endpoint).await.is_ok()).await;
        let endpoint = socket.last_bound_endpoint().unwrap().to_string();
        let key = keys.as_ref().map(|keys| keys.public.to_z85());
        let mut broker = Broker::new(&endpoint, key.as_deref()).unwrap();
        broker.limits = Limits {
            keepalive: Duration::from_millis(50),
            retry: Duration::from_millis(100),
            ..Limits::DEFAULT
        };

        let (received, inbox) = unbounded_channel();
        let frozen = Arc::new(AtomicBool::new(false));
        let (router, is_frozen) = (socket.clone(), Arc::clone(&frozen));
        let reader = tokio::spawn(async move {
            while let Ok(message) = router.recv().await {
                let text = |part: bytes::Bytes| String::from_utf8_lossy(&part).into_owned();
                let frames = Frames(message.iter().map(text).collect());
                if frames.0.get(6).is_some_and(|id| id == "no-such-job") {
                    continue;
                }
                if frames.command() != wire::MMI {
                    let _ = received.send(frames);
                } else if let Some(answer) = about_the_broker(&frames.body())
                    && !is_frozen.load(Ordering::Relaxed)
                {
                    let reply = frames.reply(wire::RESPONSE, 200, &answer.to_string());
                    let _ = router.send(reply).await;
                }
            }
        });
        Self {
            broker,
            keys,
            socket,
            inbox,
            frozen,
            reader,
        }
    }

    pub(super) fn freeze(&self, is_frozen: bool) {
        self.frozen.store(is_frozen, Ordering::Relaxed);
    }

    pub(super) async fn stop(&self) {
        self.reader.abort();
        self.socket.clone().close().await.unwrap();
    }

    pub(super) async fn start_again(&mut self) {
        *self = Self::bind(self.broker.endpoint(), self.keys.clone()).await;
    }

    /// The next message that is not a keepalive, which must have this command.
    pub(super) async fn expect(&mut self, command: &str) -> Frames {
        loop {
            let frames = soon(self.inbox.recv()).await.unwrap();
            if frames.command() == command {
                return frames;
            }
            assert_eq!(frames.command(), wire::KEEPALIVE, "{frames:?}");
        }
    }

    /// Answers every message in one way until `until` is ready.
    pub(super) async fn keep_answering<T>(
        &mut self,
        answer: impl Fn(&Frames) -> (u16, Value),
        until: impl Future<Output = T>,
    ) -> T {
        let answering = async {
            while let Some(request) = self.inbox.recv().await {
                let (status, body) = answer(&request);
                self.respond(&request, status, body).await;
            }
        };
        tokio::select! {
            () = answering => panic!("the fake broker has stopped"),
            outcome = soon(until) => outcome,
        }
    }

    pub(super) async fn respond(&self, request: &Frames, status: u16, body: Value) {
        let reply = request.reply(wire::RESPONSE, status, &body.to_string());
        self.send(reply).await;
    }

    pub(super) async fn event(&self, request: &Frames, body: Value) {
        let event = request.reply(wire::EVENT, 200, &body.to_string());
        self.send(event).await;
    }

    pub(super) async fn send(&self, message: Message) {
        self.socket.send(message).await.unwrap();
    }
}

impl Frames {
    pub(super) fn command(&self) -> &str {
        &self.0[3]
    }

    pub(super) fn target(&self) -> &str {
        &self.0[5]
    }

    pub(super) fn id(&self) -> &str {
        &self.0[6]
    }

    pub(super) fn body(&self) -> Value {
        serde_json::from_str(self.0.last().unwrap()).unwrap()
    }

    pub(super) fn reply(&self, command: &str, status: u16, body: &str) -> Message {
        let (sender, service, status) = (&self.0[0], &self.0[4], status.to_string());
        message(&[
            sender,
            "",
            "NFPB01",
            command,
            service,
            self.id(),
            &status,
            body,
        ])
    }
}

pub(super) fn message(frames: &[&str]) -> Message {
    Message::multipart(frames.iter().map(|frame| frame.to_string()))
}

fn about_the_broker(question: &Value) -> Option<Value> {
    match question["kwargs"]["name"].as_str() {
        None => Some(json!([
            {"name": "a", "service": "nornir", "status": "alive", "alive (s)": "9"},
            {"name": "dead", "service": "nornir", "status": "dead", "alive (s)": "9"},
        ])),
        Some("known") => Some(json!({"service": "fastmcp"})),
        Some("broken") => None,
        Some(_) => Some(Value::Null),
    }
}

pub(super) async fn soon<T>(future: impl Future<Output = T>) -> T {
    timeout(PATIENCE, future).await.unwrap()
}

pub(super) async fn eventually(mut condition: impl AsyncFnMut() -> bool) {
    soon(async {
        while !condition().await {
            sleep(Duration::from_millis(10)).await;
        }
    })
    .await;
}
