use serde_json::{Value, json};

use super::*;

/// Loads the first of these files, with the others beside it.
fn load(files: &[(&str, &str)]) -> Result<Inventory, InventoryError> {
    let folder = tempfile::tempdir().unwrap();
    // Keeps the login of whoever runs the tests out of them.
    std::fs::write(
        folder.path().join(".env"),
        "NORNIR_USERNAME=\nNORNIR_PASSWORD=",
    )
    .unwrap();
    for (name, text) in files {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    Inventory::load(folder.path().join(files[0].0))
}

fn connections(files: &[(&str, &str)]) -> Vec<Result<Connection, Unreachable>> {
    let devices = load(files).unwrap().devices;
    devices
        .into_iter()
        .map(|device| device.connection)
        .collect()
}

fn connection(host: &str) -> Connection {
    let hosts = format!("r1: {{hostname: h, {host}}}");
    connections(&[("hosts.yaml", &hosts)]).remove(0).unwrap()
}

fn exposed(secret: &Option<Secret>) -> Option<&str> {
    secret.as_ref().map(Secret::expose)
}

#[test]
fn hosts_inherit_as_in_nornir() {
    let fixtures = include_str!("../../../../fixtures/nornir-inventories.jsonl");
    assert!(fixtures.lines().count() > 10);
    for line in fixtures.lines() {
        let row: Value = serde_json::from_str(line).unwrap();
        let files = row["files"].as_object().unwrap().iter();
        let files: Vec<_> = files
            .map(|(name, text)| (&**name, text.as_str().unwrap()))
            .collect();
        let devices = load(&files).unwrap().devices.into_iter().map(|device| {
            let (host, connection) = (device.host, device.connection.unwrap());
            let login = connection.login;
            let port = host.port.map(|port| port.to_string());
            json!({
                "host": [host.name, host.hostname, port, device.username, host.platform],
                "groups": host.all_groups,
                "tags": host.tags,
                "login": [
                    login.address, login.port.to_string(), login.username, exposed(&login.password),
                    exposed(&connection.enable_secret), exposed(&login.passphrase),
                    connection.platform,
                ],
            })
        });
        assert_eq!(devices.collect::<Value>(), row["hosts"], "{files:?}");
    }
}

#[test]
fn each_plugins_extras_give_the_same_login() {
    let options = [
        "netmiko: {port: 2, extras: {secret: s, key_file: /k, passphrase: p, conn_timeout: 3}}",
        "scrapli: {port: 2, extras: {auth_secondary: s, auth_private_key: /k, \
         auth_private_key_passphrase: p, timeout_socket: 3.0}}, napalm: {port: 443}",
        "napalm: {extras: {optional_args: {port: 2, secret: s, key_file: /k, passphrase: p, \
         conn_timeout: 3}}}",
        "paramiko: {extras: {port: 2, key_filename: [/k], passphrase: p, timeout: 3}}",
    ];
    for options in options {
        let ours = connection(&format!("platform: ios, connection_options: {{{options}}}"));
        let login = Login {
            address: "h".to_owned(),
            port: 2,
            username: None,
            password: None,
            key_file: Some("/k".into()),
            passphrase: Some("p".into()),
            use_agent: false,
            danger_legacy_algorithms: false,
            connect_timeout: Some(Duration::from_secs(3)),
        };
        assert_eq!(ours.login, login, "{options}");
        let secret = (!options.starts_with("paramiko")).then_some("s");
        assert_eq!(exposed(&ours.enable_secret), secret, "{options}");
    }
}

#[test]
fn the_port_of_an_api_is_not_used_for_ssh() {
    let eos = connection("platform: eos, connection_options: {napalm: {port: 443, username: u}}");
    assert_eq!(
        (eos.login.port, eos.login.username.as_deref()),
        (22, Some("u"))
    );
}

#[test]
fn the_agent_is_used_when_asked_for_or_when_there_is_nothing_else() {
    assert!(connection("password: ''").login.use_agent);
    assert!(!connection("password: p").login.use_agent);
    let asked = "password: p, connection_options: {netmiko: {extras: {allow_agent: True}}}";
    assert!(connection(asked).login.use_agent);
}

#[test]
fn a_jump_host_has_its_own_login() {
    let ours = connection(
        "password: p, data: {danger_legacy_algorithms: true, \
         jumphost: {hostname: j, port: '2', username: u, key_filename: keys/j}}",
    );
    let jump = ours.jump_host.unwrap();
    assert_eq!((&*jump.address, jump.port, jump.password), ("j", 2, None));
    assert!(
        jump.key_file
            .is_some_and(|file| file.is_absolute() && file.ends_with("keys/j"))
    );
    assert!(ours.login.danger_legacy_algorithms && !jump.danger_legacy_algorithms);

    let ours = connection("data: {jumphost: {host: j, key_file: /keys/j}}");
    assert_eq!(ours.jump_host.unwrap().key_file, Some("/keys/j".into()));

    let hosts = "a: {}\nb: {data: {jumphost: }}\nc: {data: {jumphost: false}}";
    let defaults = "{hostname: h, data: {jumphost: {hostname: j}}}";
    let all = connections(&[("hosts.yml", hosts), ("defaults.yml", defaults)]);
    let jumps: Vec<_> = all
        .into_iter()
        .map(|c| c.unwrap().jump_host.is_some())
        .collect();
    assert_eq!(jumps, [true, false, false]);
}

#[test]
fn passwords_stay_as_written_and_out_of_debug_output() {
    for password in ["0123", "1.50", "1e3", "0x1F", "no", "12:30"] {
        let ours = connection(&format!("password: {password}"));
        assert_eq!(exposed(&ours.login.password), Some(password));
        assert!(!format!("{ours:?}").contains(password));
    }
}

#[test]
fn credentials_come_from_the_environment() {
    let passwords = |files: &[(&str, &str)]| -> Vec<String> {
        let shown = |connection: Result<Connection, Unreachable>| match connection {
            Ok(connection) => exposed(&connection.login.password).unwrap().to_owned(),
            Err(reason) => reason.to_string(),
        };
        connections(files).into_iter().map(shown).collect()
    };
    let hosts = "a: {groups: [g]}\nb: {groups: [g], password: own}\n\
                 c: {data: {mcpguard_env: {password: NOT_SET}}}";
    let mut files = [
        ("hosts.yaml", hosts),
        (
            "groups.yaml",
            "g: {data: {mcpguard_env: {password: OF_GROUP}}}",
        ),
        ("defaults.yaml", "hostname: h"),
        (".env", "OF_GROUP=group\nNORNIR_PASSWORD="),
    ];
    let unset = "the environment variable that the host's `mcpguard_env.password` names is not set";
    assert_eq!(passwords(&files), ["group", "own", unset]);
    files[3].1 = "OF_GROUP=group\nNORNIR_PASSWORD=all";
    assert_eq!(passwords(&files), ["group", "all", unset]);

    let worker = "\u{feff}service: nornir\r\ndefaults: {hostname: h}\r\nhosts:\r\n  a:\r\n    \
                  password: {{ env.OF_GROUP }}\r\n  b: {}\r\n";
    files[0].1 = worker;
    assert_eq!(passwords(&files), ["group", "all"]);
}

#[test]
fn a_host_that_cannot_be_reached_leaves_the_others_alone() {
    let hosts = "a:\nb: {hostname: h, platform: cisco_ios_telnet}\n\
                 c: {hostname: h, data: {jumphost: {port: 22}}}\nd: {hostname: h}";
    let reasons: Vec<_> = connections(&[("hosts.yaml", hosts)])
        .into_iter()
        .map(Result::err)
        .collect();
    let telnet = Unreachable::NotSsh("cisco_ios_telnet".to_owned());
    assert_eq!(
        reasons,
        [
            Some(Unreachable::NoHostname),
            Some(telnet),
            Some(Unreachable::NoJumpHostname),
            None
        ]
    );
}

#[test]
fn faults_name_the_file_and_the_key_and_no_value() {
    let chain: String = (1..70)
        .map(|n| format!("g{n}: {{groups: [g{}]}}\n", n - 1))
        .collect();
    let chain = format!("g0: {{}}\n{chain}");
    let cases = [
        (
            "r: {groups: [x]}",
            "",
            "hosts.yaml\", key \"r.groups\": there is no group \"x\"",
        ),
        (
            "r: {}",
            "a: {groups: [x]}",
            "groups.yaml\", key \"a.groups\": there is no group",
        ),
        (
            "r: {}",
            "a: {groups: [b]}\nb: {groups: [a]}",
            "inherit from each other: [\"a\", \"b\"]",
        ),
        ("r: {}", &chain, "nested more than 64 deep"),
        (
            "r: {groups: a}",
            "",
            "key \"r.groups\": must be a list of names",
        ),
        (
            "r: {port: hunter2}",
            "",
            "key \"r.port\": must be a number from 1 to 65535",
        ),
        (
            "r: {password: [hunter2]}",
            "",
            "key \"r.password\": must be text",
        ),
        (
            "r: {data: {jumphost: hunter2}}",
            "",
            "key \"r.data.jumphost\": must be a mapping",
        ),
        (
            "r: {data: {mcpguard_env: {pasword: X}}}",
            "",
            "unknown key; use username, password",
        ),
        (
            "r: {hostname: a}\nr: {hostname: b}",
            "",
            "line 2: key \"r\" appears twice",
        ),
        (
            "r:\n  password: {{ env.X }}",
            "",
            "line 2: a key must be text",
        ),
        ("- r", "", "must hold a YAML mapping"),
        ("", "", "no host here has a `hostname`"),
        ("broker: {endpoint: e}", "", "no host here has a `hostname`"),
    ];
    for (hosts, groups, words) in cases {
        let error = load(&[("hosts.yaml", hosts), ("groups.yaml", groups)])
            .unwrap_err()
            .to_string();
        assert!(
            error.contains(words) && !error.contains("hunter2"),
            "{error}"
        );
    }
    let both = load(&[("hosts.yaml", ""), ("groups.yaml", ""), ("groups.yml", "")]);
    assert!(
        both.unwrap_err()
            .to_string()
            .contains("keep one of the two")
    );
}
