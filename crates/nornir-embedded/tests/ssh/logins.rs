//! Credentials, algorithms and jump hosts.

use device_sim::{Device, Login, PASSWORD, Quirks, USERNAME};
use russh::keys::ssh_key::private::Ed25519Keypair;
use russh::keys::{PrivateKey, ssh_key};
use serde_json::json;

use crate::lab::{Lab, ios};

async fn key_only(key: &PrivateKey) -> Device {
    let login = Login::Key(key.public_key().clone());
    ios(
        "r1",
        Quirks {
            login,
            ..Quirks::default()
        },
    )
    .await
}

fn key(seed: u8) -> PrivateKey {
    Ed25519Keypair::from_seed(&[seed; 32]).into()
}

#[tokio::test]
async fn a_password_serves_for_both_methods_and_is_never_shown() {
    for login in [Login::Password, Login::KeyboardInteractive] {
        let device = ios(
            "r1",
            Quirks {
                login,
                ..Quirks::default()
            },
        )
        .await;
        let mut lab = Lab::of([&device]);
        lab.start().assert_works().await;

        lab.hosts = lab.hosts.replace(PASSWORD, "FAKE-wrong");
        let cause = lab.start().ask("show clock").await.unwrap_err();
        assert!(
            cause.contains("was refused (tried: the password;"),
            "{cause}"
        );
        assert!(!cause.contains("FAKE"));
    }
}

#[tokio::test]
async fn a_key_file_logs_in() {
    let device = key_only(&key(1)).await;
    let lab = Lab::of([&device]);
    lab.start()
        .assert_fails("show clock", "the device accepts: publickey")
        .await;

    let path = lab.path("key");
    let lab = lab.with_extras(&format!("use_keys: true, key_file: {path:?}"));
    let save = |seed| {
        lab.write(
            "key",
            &key(seed).to_openssh(ssh_key::LineEnding::LF).unwrap(),
        )
    };
    save(1);
    lab.start().assert_works().await;
    save(2);
    lab.start()
        .assert_fails("show clock", "tried: the key file")
        .await;
    lab.write("key", "not a key");
    lab.start()
        .assert_fails("show clock", "cannot use the key file")
        .await;
}

#[cfg(unix)]
#[tokio::test]
async fn the_agent_logs_in() {
    use russh::keys::agent::{client::AgentClient, server::serve};

    let device = key_only(&key(1)).await;
    let mut lab = Lab::of([&device]);
    lab.hosts = lab.hosts.replace(&format!("  password: {PASSWORD}\n"), "");
    let socket = lab.path("agent");
    lab.options.agent_socket = Some(socket.clone());
    lab.start()
        .assert_fails("show clock", "the SSH agent, which did not answer")
        .await;

    let listener = tokio::net::UnixListener::bind(&socket).unwrap();
    let clients = futures_util::stream::poll_fn(move |context| {
        listener
            .poll_accept(context)
            .map(|accepted| Some(accepted.map(|(stream, _)| stream)))
    });
    tokio::spawn(serve(clients, ()));
    let mut agent = AgentClient::connect_uds(&socket).await.unwrap();
    for seed in [2, 1] {
        agent.add_identity(&key(seed), &[]).await.unwrap();
    }
    lab.start().assert_works().await;
}

#[tokio::test]
async fn legacy_algorithms_need_the_option_that_the_error_names() {
    const OPTION: &str = "danger_legacy_algorithms: true";
    let device = ios(
        "r1",
        Quirks {
            legacy_only: true,
            ..Quirks::default()
        },
    )
    .await;
    let lab = Lab::of([&device]);
    lab.start().assert_fails("show clock", OPTION).await;
    lab.with(&format!("data: {{{OPTION}}}"))
        .start()
        .assert_works()
        .await;
}

#[tokio::test]
async fn hosts_share_one_checked_connection_to_their_jump_host() {
    let jump = ios(
        "jump",
        Quirks {
            jump_host: true,
            ..Quirks::default()
        },
    )
    .await;
    let devices = [
        ios("r1", Quirks::default()).await,
        ios("r2", Quirks::default()).await,
    ];
    let data = format!(
        "  data: {{jumphost: {{hostname: 127.0.0.1, port: {}, username: {USERNAME}, password: {PASSWORD}}}}}\n",
        jump.port(),
    );
    let mut lab = Lab::of(&devices);
    lab.hosts = devices
        .iter()
        .map(|device| device.inventory_entry() + &data)
        .collect();
    let service = lab.start();
    let show_clock = json!({"commands": "show clock"});

    let answer = service.cli(show_clock.clone()).await;
    assert_eq!(
        answer
            .to_string()
            .matches("at the jump host: the host key")
            .count(),
        2
    );
    assert_eq!(
        (
            jump.connections_accepted(),
            devices[0].connections_accepted()
        ),
        (1, 0)
    );

    lab.write(
        "known_hosts",
        &(jump.known_hosts() + &devices[0].known_hosts()),
    );
    assert_eq!(
        service.cli(show_clock).await["resources_failed"],
        json!(["r2"])
    );
    assert_eq!(jump.connections_accepted(), 2);

    jump.hang_up();
    crate::lab::until(|| devices[0].connections_open() == 0).await;
    service.assert_works().await;
    assert_eq!((jump.connections_accepted(), jump.received().len()), (3, 0));
}
