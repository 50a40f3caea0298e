//! What the tests share.

use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use device_sim::{Device, Personality, Quirks};
use nornir_cli_defaults::hardening::Hardening;
use nornir_embedded::inventory::Inventory;
use nornir_embedded::{EmbeddedNornir, HostKeyOptions, Options};
use serde_json::{Value, json};
use task_metadata::{Job, JobUpdate, Recipients, TaskRunner};
use tempfile::TempDir;

pub(crate) const CLOCK: &str = "09:30:00.000 UTC Mon Jan 5 2026";

pub(crate) async fn ios(name: &str, quirks: Quirks) -> Device {
    Device::start(name, Personality::Ios, quirks).await.unwrap()
}

/// The files and options of a service, for a test to adjust.
pub(crate) struct Lab {
    pub(crate) hosts: String,
    pub(crate) options: Options,
    folder: Arc<TempDir>,
}

impl Lab {
    pub(crate) fn of<'a>(devices: impl IntoIterator<Item = &'a Device> + Clone) -> Self {
        let folder = Arc::new(TempDir::new().unwrap());
        let host_keys = HostKeyOptions {
            known_hosts: vec![folder.path().join("known_hosts")],
            state_file: Some(folder.path().join("state/known_hosts")),
            accept_new: false,
        };
        let lab = Self {
            hosts: devices
                .clone()
                .into_iter()
                .map(Device::inventory_entry)
                .collect(),
            options: Options {
                host_keys,
                agent_socket: None,
                ..Options::default()
            },
            folder,
        };
        lab.write(
            "known_hosts",
            &String::from_iter(devices.into_iter().map(Device::known_hosts)),
        );
        lab
    }

    /// Adds lines to the last host's entry.
    pub(crate) fn with(mut self, lines: &str) -> Self {
        self.hosts
            .extend(lines.lines().map(|line| format!("  {line}\n")));
        self
    }

    pub(crate) fn with_extras(self, extras: &str) -> Self {
        self.with(&format!(
            "connection_options: {{netmiko: {{extras: {{{extras}}}}}}}"
        ))
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, text: &str) -> PathBuf {
        fs::write(self.path(name), text).unwrap();
        self.path(name)
    }

    pub(crate) fn start(&self) -> Service {
        let inventory = Inventory::load(self.write("hosts.yaml", &self.hosts)).unwrap();
        Service {
            nornir: EmbeddedNornir::new(inventory, Hardening::default(), self.options.clone()),
            _folder: self.folder.clone(),
        }
    }
}

pub(crate) struct Service {
    pub(crate) nornir: EmbeddedNornir,
    _folder: Arc<TempDir>,
}

pub(crate) fn job(task: &str, arguments: Value) -> Job {
    Job {
        id: "job-1".to_owned(),
        service: "nornir".to_owned(),
        recipients: Recipients::All,
        task: task.to_owned(),
        arguments: serde_json::from_value(arguments).unwrap(),
        timeout: Duration::from_secs(120),
    }
}

impl Service {
    pub(crate) async fn updates(&self, job: Job) -> Vec<JobUpdate> {
        let updates = Mutex::new(Vec::new());
        self.nornir
            .run(job, &|update| updates.lock().unwrap().push(update))
            .await
            .unwrap();
        updates.into_inner().unwrap()
    }

    pub(crate) async fn answer(&self, job: Job) -> Value {
        match self.updates(job).await.pop() {
            Some(JobUpdate::Finished { result, .. }) => result,
            other => panic!("the last update was {other:?}"),
        }
    }

    pub(crate) async fn cli(&self, arguments: Value) -> Value {
        self.answer(job("cli", arguments)).await
    }

    /// What `r1` answers to one command, or why it failed.
    pub(crate) async fn ask(&self, command: &str) -> Result<String, String> {
        let answer = self
            .cli(json!({"commands": command, "FL": "r1", "to_dict": false}))
            .await;
        let last = answer["result"]
            .as_array()
            .and_then(|records| records.last());
        let text = last.unwrap_or_else(|| panic!("{answer}"))["result"]
            .as_str()
            .unwrap()
            .to_owned();
        if answer["failed"] == true {
            Err(text)
        } else {
            Ok(text)
        }
    }

    pub(crate) async fn assert_works(&self) {
        assert_eq!(self.ask("show clock").await.as_deref(), Ok(CLOCK));
    }

    pub(crate) async fn assert_fails(&self, command: &str, words: &str) {
        let cause = self.ask(command).await.unwrap_err();
        assert!(cause.contains(words), "{cause}");
    }
}

pub(crate) fn times_received(device: &Device, command: &str) -> usize {
    device
        .received()
        .iter()
        .filter(|line| *line == command)
        .count()
}

pub(crate) async fn until(condition: impl Fn() -> bool) {
    for _ in 0..3000 {
        if condition() {
            return;
        }
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    panic!("the condition never came true");
}
