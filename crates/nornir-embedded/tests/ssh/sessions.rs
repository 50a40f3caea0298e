//! The pool: reuse, bounds, and sessions in doubt.

use std::time::Duration;

use device_sim::{Device, Quirks, Step};
use futures_util::future::join_all;
use serde_json::json;
use task_metadata::Job;
use tokio::io::AsyncReadExt;
use tokio::net::{TcpListener, TcpSocket};

use crate::lab::{CLOCK, Lab, ios, job, times_received, until};

async fn stalling() -> Device {
    let steps = [
        Step::text("for the first caller\n"),
        Step::Pause(Duration::from_secs(600)),
    ];
    ios("r1", Quirks::default().script("show logging", steps)).await
}

#[tokio::test]
async fn a_session_is_kept_and_prepared_once() {
    let device = ios("r1", Quirks::default()).await;
    let service = Lab::of([&device]).start();
    service.assert_works().await;
    service.assert_works().await;
    let expected = [
        "terminal length 0",
        "terminal width 511",
        "show clock",
        "show clock",
    ];
    assert_eq!(device.received(), expected);
}

#[tokio::test]
async fn a_timeout_keeps_earlier_output_and_drops_the_session() {
    let device = stalling().await;
    let service = Lab::of([&device]).start();
    service.assert_works().await;

    let commands = json!({"commands": ["show clock", "show logging", "show version"]});
    let timeout = Duration::from_secs(2);
    let answer = service
        .answer(Job {
            timeout,
            ..job("cli", commands)
        })
        .await;
    let r1 = &answer["result"]["r1"];
    assert_eq!(r1["show clock"], CLOCK);
    assert!(
        r1["show logging"]
            .as_str()
            .unwrap()
            .contains("the command was sent"),
        "{r1}"
    );
    assert_eq!(times_received(&device, "show version"), 0);

    let answer = service
        .cli(json!({"commands": "show logging", "read_timeout": 1}))
        .await;
    assert!(
        answer.to_string().contains("within `read_timeout` (1s)"),
        "{answer}"
    );
    service.assert_works().await;
    assert_eq!(device.connections_accepted(), 3);
}

#[tokio::test]
async fn a_cancelled_job_closes_its_session() {
    let device = stalling().await;
    let service = Lab::of([&device]).start();
    tokio::select! {
        answer = service.ask("show logging") => panic!("{answer:?}"),
        () = until(|| times_received(&device, "show logging") == 1) => {}
    }
    until(|| device.connections_open() == 0).await;
    service.assert_works().await;
}

#[tokio::test]
async fn output_that_comes_between_jobs_reaches_no_one() {
    // The empty question takes the driver's Enter, so that the job ends before the late text.
    let steps = [
        Step::Prompt,
        Step::Ask(String::new()),
        Step::Prompt,
        Step::Pause(Duration::from_millis(50)),
        Step::text("\nfor the first caller\n"),
        Step::Prompt,
    ];
    let device = ios("r1", Quirks::default().script("show logging", steps)).await;
    let lab = Lab::of([&device]);
    // The next job begins before the late text comes, and then after it.
    for wait in [0, 300] {
        let service = lab.start();
        service.ask("show logging").await.unwrap();
        tokio::time::sleep(Duration::from_millis(wait)).await;
        service.assert_works().await;
    }
}

#[tokio::test]
async fn a_dead_session_is_replaced_but_a_command_is_not_sent_twice() {
    let device = ios(
        "r1",
        Quirks::default().script("show logging", [Step::HangUp]),
    )
    .await;
    let service = Lab::of([&device]).start();
    service.assert_works().await;
    device.hang_up();
    until(|| device.connections_open() == 0).await;
    tokio::time::sleep(Duration::from_millis(50)).await;
    service.assert_works().await;

    service
        .assert_fails("show logging", "closed the connection")
        .await;
    assert_eq!(times_received(&device, "show logging"), 1);
}

#[tokio::test]
async fn callers_share_a_hosts_few_sessions_and_get_their_own_output() {
    let command = |number| format!("show interfaces Ethernet{number}");
    let mut quirks = Quirks::default();
    for number in 0..20 {
        quirks = quirks.script(&command(number), [Step::text(&format!("{number}\n"))]);
    }
    let device = ios("r1", quirks).await;
    let service = Lab::of([&device]).start();
    join_all((0..20).map(async |number| {
        assert_eq!(service.ask(&command(number)).await, Ok(number.to_string()));
    }))
    .await;
    assert_eq!(device.connections_accepted(), 2);
}

#[tokio::test]
async fn the_total_is_bounded_and_idle_sessions_expire() {
    let devices =
        join_all((0..9).map(async |n| ios(&format!("r{n}"), Quirks::default()).await)).await;
    let open = || devices.iter().map(Device::connections_open).sum::<usize>();
    let mut lab = Lab::of(&devices);
    (lab.options.limits.sessions, lab.options.limits.handshakes) = (3, 1);
    let service = lab.start();
    let answer = service.cli(json!({"commands": "show clock"})).await;
    assert_eq!(answer["resources_failed"], json!([]));
    until(|| open() == 3).await;
    drop(service);
    until(|| open() == 0).await;

    lab.options.limits.idle = Duration::from_millis(20);
    let service = lab.start();
    service.assert_works().await;
    until(|| open() == 0).await;
}

#[tokio::test]
async fn a_dead_host_fails_alone() {
    let alive = ios("r1", Quirks::default()).await;
    // The port is ours, and nothing listens on it.
    let dead = TcpSocket::new_v4().unwrap();
    dead.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let port = dead.local_addr().unwrap().port();
    let mut lab = Lab::of([&alive]);
    lab.hosts += &format!("r2: {{hostname: 127.0.0.1, port: {port}, platform: ios, username: u}}");
    let service = lab.start();
    let answer = service.cli(json!({"commands": "show clock"})).await;
    assert_eq!(answer["result"]["r1"]["show clock"], CLOCK);
    assert_eq!(
        (&answer["failed"], &answer["resources_failed"]),
        (&json!(true), &json!(["r2"]))
    );
    let cause = answer["result"]["r2"]["netmiko_send_commands"]
        .as_str()
        .unwrap();
    assert!(
        cause.starts_with("cannot connect to \"127.0.0.1:"),
        "{cause}"
    );
}

#[tokio::test]
async fn a_stalled_key_exchange_times_out_and_frees_its_socket() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let port = listener.local_addr().unwrap().port();
    let mut lab = Lab::of([]);
    lab.hosts = format!("r1: {{hostname: 127.0.0.1, port: {port}, platform: ios, username: u}}");
    lab.options.limits.connect = Duration::from_millis(500);
    let service = lab.start();
    let server = async {
        let (mut socket, _) = listener.accept().await.unwrap();
        tokio::io::AsyncWriteExt::write_all(&mut socket, b"SSH-2.0-stalled\r\n")
            .await
            .unwrap();
        let mut received = Vec::new();
        let closed =
            tokio::time::timeout(Duration::from_secs(20), socket.read_to_end(&mut received));
        assert!(closed.await.is_ok());
    };
    tokio::join!(
        server,
        service.assert_fails("show clock", "login did not finish within 500ms")
    );
}
