use std::io::ErrorKind;
use std::net::TcpListener;

use serde_json::Value;

use crate::user::{Run, User, assert_says};

const ONCE: [&str; 4] = ["demo", "--once", "--listen", "127.0.0.1:0"];

/// The URL in the snippet, which must be JSON as it stands.
fn offered_url(output: &str) -> String {
    let snippet = &output[output.find('{').unwrap()..=output.rfind('}').unwrap()];
    let snippet: Value = serde_json::from_str(snippet).unwrap();
    let url = &snippet["mcpServers"]["mcpguard-demo"]["url"];
    url.as_str().unwrap().to_owned()
}

#[test]
fn the_tour_is_plain_text_with_no_log_and_leaves_nothing_behind() {
    let user = User::new();
    let run = user.run(&ONCE).exits(0);
    let (tour, log) = run.stdout.split_once("own log").unwrap();
    assert_says(
        tour,
        &[
            "show version",
            "Cisco IOS Software",
            "Arista EOS",
            "to the client  snmp-server community REDACTED",
            "reload\n     refused",
            "wr er\n     refused",
        ],
    );
    assert!(log.contains("show version") && !log.contains("reload") && !log.contains("wr er"));
    assert!(!run.stdout.contains('\x1b'));
    assert_eq!(run.stderr, "");
    assert!(user.belongings().is_empty(), "{:?}", user.belongings());
}

#[test]
fn the_users_proxy_and_device_login_are_not_used() {
    let proxy = TcpListener::bind("127.0.0.1:0").unwrap();
    proxy.set_nonblocking(true).unwrap();
    let url = format!("http://{}", proxy.local_addr().unwrap());
    let user = User::new();
    let mut command = user.command(&ONCE);
    command.envs(["HTTP_PROXY", "http_proxy", "ALL_PROXY"].map(|name| (name, &url)));
    command.envs(["NORNIR_USERNAME", "NORNIR_PASSWORD"].map(|name| (name, "FAKE-other")));
    Run::of(&mut command).exits(0);
    assert_eq!(proxy.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}

#[test]
fn a_free_port_stands_in_for_the_usual_one() {
    // If this fails, the port is taken all the same.
    let _occupant = TcpListener::bind("127.0.0.1:8001");
    let url = offered_url(&User::new().run(&["demo", "--once"]).exits(0).stdout);
    assert!(url.starts_with("http://127.0.0.1:") && !url.contains(":8001/"));
}

#[test]
fn a_port_that_was_asked_for_has_no_stand_in() {
    let occupant = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = occupant.local_addr().unwrap().to_string();
    let run = User::new().run(&["demo", "--once", "--listen", &address]);
    assert_says(&run.exits(2).stderr, &["cannot listen on", &address]);
}

#[cfg(unix)]
#[tokio::test]
async fn it_serves_until_ctrl_c() {
    use rustix::process::{Pid, Signal, kill_process};
    use tokio::io::{AsyncBufReadExt, BufReader};

    let user = User::new();
    let mut command = tokio::process::Command::from(user.command(&["demo", "--listen", "0"]));
    command.stdout(std::process::Stdio::piped());
    let mut demo = command.kill_on_drop(true).spawn().unwrap();
    let (mut reader, mut output) = (BufReader::new(demo.stdout.take().unwrap()), String::new());
    while !output.contains("Ctrl-C") {
        assert_ne!(reader.read_line(&mut output).await.unwrap(), 0, "{output}");
    }

    let url = offered_url(&output);
    let address = url.split('/').nth(2).unwrap();
    std::net::TcpStream::connect(address).unwrap();
    let pid = Pid::from_raw(demo.id().unwrap().cast_signed()).unwrap();
    kill_process(pid, Signal::INT).unwrap();
    assert_eq!(demo.wait().await.unwrap().code(), Some(0));
    assert!(user.belongings().is_empty(), "{:?}", user.belongings());
}
