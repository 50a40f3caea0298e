//! The HTTP edge on loopback, and a client that sends exactly what a test says.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::time::Duration;

use gate_store::TokenDigest;
use mcp_gate::HttpServer;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::net::TcpStream;

use crate::fabric::Fabric;
use crate::rig::Rig;

const STATELESS: &str = "2026-07-28";

pub(crate) struct Server {
    pub(crate) rig: Rig,
    address: SocketAddr,
}

#[derive(Clone)]
pub(crate) struct Request {
    address: SocketAddr,
    target: String,
    headers: BTreeMap<&'static str, String>,
    body: String,
}

pub(crate) struct Response {
    pub(crate) status: u16,
    pub(crate) headers: BTreeMap<String, String>,
    body: Lines<BufReader<TcpStream>>,
}

impl Server {
    /// The users `alice` and `bob` have the tokens `FAKE-alice` and `FAKE-bob`.
    pub(crate) async fn start(fabric: Fabric, mut settings: Value) -> Self {
        settings["port"] = json!(0);
        let rig = Rig::start(fabric, settings).await;
        for user in ["alice", "bob"] {
            let digest = TokenDigest::of(&format!("FAKE-{user}"));
            rig.tokens.insert(user, &digest, None).unwrap();
        }
        let server = HttpServer::bind(rig.settings.http.clone()).await.unwrap();
        let address = server.address();
        tokio::spawn(server.serve(rig.worker.gate(), rig.tokens.clone()));
        Self { rig, address }
    }

    fn post(&self) -> Request {
        let headers = [
            ("host", self.address.to_string()),
            ("accept", "application/json, text/event-stream".to_owned()),
            ("content-type", "application/json".to_owned()),
        ];
        Request {
            address: self.address,
            target: "POST /mcp".to_owned(),
            headers: headers.into(),
            body: String::new(),
        }
    }

    /// A request of the revision that has no sessions.
    pub(crate) fn stateless(&self, method: &str, mut params: Value) -> Request {
        params["_meta"] = json!({
            "io.modelcontextprotocol/protocolVersion": STATELESS,
            "io.modelcontextprotocol/clientCapabilities": {},
        });
        let mut request = self.post().with("mcp-protocol-version", STATELESS);
        if let Some(name) = params["name"].as_str() {
            request = request.with("mcp-name", name);
        }
        request.with("mcp-method", method).asking(method, params)
    }

    pub(crate) async fn rpc(&self, method: &str, params: Value) -> Value {
        self.stateless(method, params).reply().await
    }

    /// Opens a session as `alice`, and gives what each request in it starts from.
    pub(crate) async fn session(&self, revision: &str) -> Request {
        let client = json!({"name": "test", "version": "1"});
        let params = json!({"protocolVersion": revision, "capabilities": {}, "clientInfo": client});
        let request = self.post().by("alice");
        let mut opened = request.asking("initialize", params).send().await;
        assert_eq!(
            opened.message().await["result"]["protocolVersion"],
            revision
        );

        let session = request
            .with("mcp-session-id", &opened.headers["mcp-session-id"])
            .with("mcp-protocol-version", revision);
        let ready = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
        assert_eq!(session.carrying(&ready).send().await.status, 202);
        session
    }
}

impl Request {
    pub(crate) fn with(&self, header: &'static str, value: &str) -> Self {
        let mut request = self.clone();
        request.headers.insert(header, value.to_owned());
        request
    }

    pub(crate) fn by(&self, user: &str) -> Self {
        self.with("authorization", &format!("Bearer FAKE-{user}"))
    }

    /// Sets the method and the path.
    pub(crate) fn to(&self, target: &str) -> Self {
        Self {
            target: target.to_owned(),
            ..self.clone()
        }
    }

    pub(crate) fn carrying(&self, body: &Value) -> Self {
        Self {
            body: body.to_string(),
            ..self.clone()
        }
    }

    pub(crate) fn asking(&self, method: &str, params: Value) -> Self {
        self.carrying(&json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}))
    }

    /// HTTP/1.0 keeps the answer free of chunks.
    pub(crate) async fn send(&self) -> Response {
        let mut text = format!("{} HTTP/1.0\r\n", self.target);
        for (name, value) in &self.headers {
            text += &format!("{name}: {value}\r\n");
        }
        text += &format!("content-length: {}\r\n\r\n{}", self.body.len(), self.body);
        let mut stream = TcpStream::connect(self.address).await.unwrap();
        // A server that refuses a body need not read all of it.
        _ = stream.write_all(text.as_bytes()).await;

        let mut body = BufReader::new(stream).lines();
        let status = next_line(&mut body)
            .await
            .split(' ')
            .nth(1)
            .unwrap()
            .parse();
        let mut headers = BTreeMap::new();
        while let Some((name, value)) = next_line(&mut body).await.split_once(": ") {
            headers.insert(name.to_owned(), value.to_owned());
        }
        Response {
            status: status.unwrap(),
            headers,
            body,
        }
    }

    pub(crate) async fn reply(&self) -> Value {
        self.send().await.message().await
    }
}

impl Response {
    /// The JSON body, or the next event of a stream.
    pub(crate) async fn message(&mut self) -> Value {
        loop {
            let line = next_line(&mut self.body).await;
            if let Ok(message) = line.trim_start_matches("data:").parse() {
                return message;
            }
        }
    }
}

async fn next_line(lines: &mut Lines<BufReader<TcpStream>>) -> String {
    let line = tokio::time::timeout(Duration::from_secs(60), lines.next_line()).await;
    let line = line.expect("the server fell silent").unwrap();
    line.expect("the answer ended early")
}
