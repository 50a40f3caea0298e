//! `worker --hosts`, on stdio and in front of simulated devices.

use std::fs;
use std::process::Stdio;

use device_sim::{Device, Personality, Quirks};
use rmcp::model::CallToolRequestParams;
use rmcp::service::RunningService;
use rmcp::{RoleClient, ServiceExt};
use serde_json::{Value, json};
use tokio::process::{Child, Command};

use crate::user::{User, assert_says};

const CLOCK: &str = "09:30:00.000 UTC Mon Jan 5 2026";

struct Session {
    client: RunningService<RoleClient, ()>,
    worker: Child,
}

impl Session {
    async fn start(user: &User, flags: &[&str]) -> Self {
        let mut command =
            Command::from(user.command(&["worker", "--hosts", "hosts.yaml", "--stdio"]));
        command.args(flags).kill_on_drop(true);
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut worker = command.spawn().unwrap();
        let pipes = (worker.stdout.take().unwrap(), worker.stdin.take().unwrap());
        let client = ().serve(pipes).await.unwrap();
        Self { client, worker }
    }

    /// The outputs by host and command, or the text of the error.
    async fn cli(&self, arguments: Value) -> Result<Value, String> {
        let call = CallToolRequestParams::new("service_nornir__task_cli")
            .with_arguments(serde_json::from_value(arguments).unwrap());
        let result = self.client.call_tool(call).await.unwrap();
        if result.is_error == Some(true) {
            return Err(result.content[0].as_text().unwrap().text.clone());
        }
        Ok(result.structured_content.unwrap()["nornir-worker-1"]["result"].take())
    }
}

async fn start(name: &str, personality: Personality) -> Device {
    let device = Device::start(name, personality, Quirks::default());
    device.await.unwrap()
}

/// A user who has these devices in hosts.yaml, and their keys in known_hosts.
fn owner_of(devices: &[&Device]) -> User {
    let user = User::new();
    let joined =
        |part: fn(&Device) -> String| devices.iter().copied().map(part).collect::<String>();
    user.write("hosts.yaml", joined(Device::inventory_entry));
    user.write(".ssh/known_hosts", joined(Device::known_hosts));
    user
}

#[tokio::test]
async fn a_show_is_answered_without_its_secrets_and_the_worker_ends_with_its_client() {
    let router = start("r1", Personality::Ios).await;
    let user = owner_of(&[&router]);
    let mut session = Session::start(&user, &[]).await;

    let outputs = session.cli(json!({"commands": ["show clock", "show run"]}));
    let outputs = outputs.await.unwrap();
    assert_eq!(outputs["r1"]["show clock"], CLOCK);
    let configuration = outputs["r1"]["show run"].as_str().unwrap();
    assert!(router.configuration().contains("FAKE") && !configuration.contains("FAKE"));
    assert_eq!(
        configuration.lines().count(),
        router.configuration().lines().count()
    );

    session.client.cancel().await.unwrap();
    assert_eq!(session.worker.wait().await.unwrap().code(), Some(0));
}

#[tokio::test]
async fn one_refused_command_keeps_the_whole_call_from_the_device() {
    let router = start("r1", Personality::Ios).await;
    let user = owner_of(&[&router]);
    let session = Session::start(&user, &[]).await;
    for (commands, reason) in [
        (json!("reload"), "reload"),
        (json!(["show clock", "wr er"]), "erases the configuration"),
        (json!("show clock\nconf t"), "configuration mode"),
    ] {
        let refusal = session.cli(json!({"commands": commands})).await;
        assert_says(&refusal.unwrap_err(), &["rejected by guardrail", reason]);
    }
    assert_eq!(router.connections_accepted(), 0);
}

#[tokio::test]
async fn when_one_platform_refuses_no_device_is_contacted() {
    let ios = start("r1", Personality::Ios).await;
    let junos = start("j1", Personality::Junos).await;
    let user = owner_of(&[&ios, &junos]);
    let session = Session::start(&user, &[]).await;

    let refusal = session.cli(json!({"commands": "dir flash:"})).await;
    assert_says(&refusal.unwrap_err(), &["juniper_junos"]);
    assert_eq!(ios.connections_accepted() + junos.connections_accepted(), 0);

    let only_ios = json!({"commands": "dir flash:", "FM": "cisco_*"});
    session.cli(only_ios).await.unwrap();
    assert_eq!(ios.received().last().unwrap(), "dir flash:");
    assert_eq!(junos.connections_accepted(), 0);
}

#[tokio::test]
async fn a_command_is_judged_for_the_platform_of_the_connection() {
    let junos = start("j1", Personality::Junos).await;
    let user = owner_of(&[&junos]);
    // The host's own platform, that of its connection, a command, and why it is refused.
    for (own, used, command, refusal) in [
        (
            "cisco_ios",
            "juniper_junos",
            "dir flash:",
            Some("juniper_junos"),
        ),
        ("cisco_ios", "acme_os", "show route | s x", Some("acme_os")),
        ("cisco_ios", "acme_os", "show version", None),
        ("", "juniper_junos", "dir flash:", Some("juniper_junos")),
        ("juniper_junos", "autodetect", "file list", None),
    ] {
        let host = junos.inventory_entry().replace("juniper_junos", own);
        let options = format!("  connection_options: {{netmiko: {{platform: {used}}}}}\n");
        user.write("hosts.yaml", host + &options);
        let session = Session::start(&user, &[]).await;
        let reply = session.cli(json!({"commands": command})).await;
        match refusal {
            Some(reason) => assert_says(&reply.unwrap_err(), &[reason]),
            None => assert!(reply.is_ok(), "{reply:?}"),
        }
        assert_eq!(
            junos.received().contains(&command.into()),
            refusal.is_none()
        );
    }
}

#[tokio::test]
async fn the_rules_of_a_config_file_apply() {
    let router = start("r1", Personality::Ios).await;
    let user = owner_of(&[&router]);
    user.write("config.yaml", crate::check::NO_CLOCKS);
    let session = Session::start(&user, &["--config", "config.yaml"]).await;
    let refusal = session.cli(json!({"commands": "show clock"})).await;
    assert_says(&refusal.unwrap_err(), &["No clocks."]);
    assert_eq!(router.connections_accepted(), 0);
}

#[tokio::test]
async fn a_new_host_key_needs_the_flag_once_and_a_changed_one_always_refuses() {
    const ACCEPT: &[&str] = &["--accept-new-host-keys"];
    let router = start("r1", Personality::Ios).await;
    let user = User::new();
    user.write("hosts.yaml", router.inventory_entry());
    let show_clock = async |flags| {
        let session = Session::start(&user, flags).await;
        session.cli(json!({"commands": "show clock"})).await
    };

    assert_says(
        &show_clock(&[]).await.unwrap_err(),
        &["is not known", ACCEPT[0]],
    );
    assert!(router.received().is_empty());

    assert_eq!(show_clock(ACCEPT).await.unwrap()["r1"]["show clock"], CLOCK);
    assert_eq!(show_clock(&[]).await.unwrap()["r1"]["show clock"], CLOCK);
    let recorded = fs::read_to_string(user.path("state/known_hosts")).unwrap();
    assert!(recorded.contains(&router.known_hosts()));
    assert!(!user.path(".ssh").exists());

    // Another device now answers at the address whose key is on record.
    let impostor = start("r1", Personality::Ios).await;
    let [old, new] = [&router, &impostor].map(|device| format!("]:{} ", device.port()));
    user.write("hosts.yaml", impostor.inventory_entry());
    user.write("state/known_hosts", recorded.replace(&old, &new));
    assert_says(
        &show_clock(ACCEPT).await.unwrap_err(),
        &["has changed", "ssh-keygen"],
    );
    assert!(impostor.received().is_empty());
}
