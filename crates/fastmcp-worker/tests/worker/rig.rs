//! A started worker, and short ways to call it and to read its log.

use std::io;
use std::sync::{Arc, Mutex, Once};
use std::time::Duration;

use fastmcp_worker::{Settings, Worker};
use gate_store::{Store, Tokens};
use mcp_gate::mcp::CallToolResult;
use mcp_gate::{Caller, Refusal, Silent};
use serde_json::{Value, json};
use task_metadata::{Object, TaskRequest, TaskResult};
use tempfile::TempDir;
use tokio::task::JoinHandle;

use crate::fabric::Fabric;

pub(crate) const CLI: &str = "service_nornir__task_cli";
pub(crate) const SELL: &str = "service_shop__task_sell";

pub(crate) type Answer = Result<CallToolResult, Refusal>;

pub(crate) struct Rig {
    pub(crate) fabric: Arc<Fabric>,
    pub(crate) worker: Worker,
    pub(crate) settings: Settings,
    pub(crate) tokens: Tokens,
    _state: TempDir,
}

impl Rig {
    /// Unless the settings have a policy, the tasks without a profile get consent.
    pub(crate) async fn start(fabric: Fabric, mut settings: Value) -> Self {
        keep_log();
        if settings["tools"]["policy"].is_null() {
            settings["tools"]["policy"] =
                json!([{"service": "shop"}, {"service": "nornir", "tasks": ["own"]}]);
        }
        let (fabric, settings) = (Arc::new(fabric), Settings::parse(settings).unwrap());
        let worker = Worker::new(
            fabric.clone(),
            settings.clone(),
            Store::in_memory().unwrap(),
        );
        worker.start().await;
        let state = tempfile::tempdir().unwrap();
        Self {
            fabric,
            worker,
            settings,
            tokens: Store::open(state.path()).unwrap().tokens(None),
            _state: state,
        }
    }

    pub(crate) fn tool_names(&self) -> Vec<String> {
        let catalog = self.worker.gate().catalog();
        catalog.tools().map(|tool| tool.name().into()).collect()
    }

    /// The tool as `tools/list` shows it.
    pub(crate) fn listed(&self, name: &str) -> Value {
        json!(self.worker.gate().catalog().tool(name).unwrap().definition)
    }

    pub(crate) fn begin(&self, name: &str, arguments: Value) -> JoinHandle<Answer> {
        let (gate, name) = (self.worker.gate(), name.to_owned());
        tokio::spawn(async move {
            let caller = Caller::local();
            let answer = gate.call(&caller, &name, object(arguments), &Silent).await;
            answer.map(|released| match released.into_answer() {
                Ok(mcp_gate::mcp::ServerResult::CallToolResult(result)) => result,
                other => panic!("not a tool's result: {other:?}"),
            })
        })
    }

    /// The structured result of a call that must run.
    pub(crate) async fn result(&self, name: &str, arguments: Value) -> Value {
        let answer = self.begin(name, arguments).await.unwrap();
        answer.unwrap().structured_content.unwrap()
    }

    /// The words of a refusal that must come before any job.
    pub(crate) async fn refusal(&self, name: &str, arguments: Value) -> String {
        let traffic = || self.fabric.job_count() + self.fabric.state().questions;
        let before = traffic();
        let refusal = self.begin(name, arguments).await.unwrap().unwrap_err();
        assert_eq!(traffic(), before, "a job was made for: {refusal}");
        refusal.to_string()
    }

    /// Runs a task of the `fastmcp` service, as `nfcli` would.
    pub(crate) async fn ask(&self, task: &str, arguments: Value) -> TaskResult {
        let request = TaskRequest {
            id: "1".to_owned(),
            client: "nfcli".to_owned(),
            task: task.to_owned(),
            arguments: object(arguments),
            timeout: Duration::from_secs(60),
        };
        let service = self.worker.service("stdio".into(), self.tokens.clone());
        service.handle(request).await
    }
}

pub(crate) fn object(value: Value) -> Object {
    serde_json::from_value(value).unwrap()
}

/// On a paused clock, lets every task run as far as it can in this time.
pub(crate) async fn pass(seconds: u64) {
    tokio::time::sleep(Duration::from_secs(seconds)).await;
}

#[track_caller]
pub(crate) fn assert_has(text: impl ToString, words: &str) {
    let text = text.to_string();
    assert!(text.contains(words), "no {words:?} in: {text}");
}

/// What all tests have logged, since the worker logs from other threads too.
static LOG: Mutex<Vec<u8>> = Mutex::new(Vec::new());

pub(crate) fn log_lines_with(words: &str) -> Vec<String> {
    let log = String::from_utf8(LOG.lock().unwrap().clone()).unwrap();
    let lines = log.lines().filter(|line| line.contains(words));
    lines.map(|line| line.trim().to_owned()).collect()
}

fn keep_log() {
    struct Writer;
    impl io::Write for Writer {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            LOG.lock().unwrap().write(bytes)
        }
        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    static STARTED: Once = Once::new();
    STARTED.call_once(|| {
        let lines = tracing_subscriber::fmt().with_writer(|| Writer);
        let lines = lines.without_time().with_target(false).with_ansi(false);
        lines.init();
    });
}
