use guardrail_core::redaction::MARKER;
use nornir_cli_defaults::secrets::{find, redact_value};
use serde_json::{Value, json};

fn assert_becomes(mut value: Value, expected: &Value) {
    for _ in 0..2 {
        redact_value(&mut value);
        assert_eq!(value.to_string(), expected.to_string());
    }
}

/// Builds a value twice: around a secret, and around the marker.
fn assert_removed(build: impl Fn(&str) -> Value) {
    assert_becomes(build("swordfish"), &build(MARKER));
}

fn assert_untouched(value: Value) {
    assert_becomes(value.clone(), &value);
}

#[test]
fn secret_names_count_in_any_spelling() {
    let names = "password PASSWORD enable_secret authKey AUTH_KEY pre-shared-key preSharedKey wpa2_psk \
        passwordHash ansible_ssh_pass api_token token community SNMP_COMMUNITY community_string \
        oc-sys:secret-key @password privpwd md5_key key_string";
    for name in names.split(' ') {
        assert_removed(|secret| json!({name: secret, "port": 22}));
    }
}

#[test]
fn inventories_and_parsed_output_lose_their_secrets() {
    assert_removed(|secret| {
        json!({"hosts": {"router-1": {
            "username": "noc",
            "password": secret,
            "connection_options": {"netmiko": {"extras": {"secret": secret, "key_file": "id_rsa"}}},
            "data": {"snmp": {"communities": [secret]}, "tacacs": [{"host": "192.0.2.1", "key": secret}]},
        }}})
    });
    assert_removed(
        |secret| json!({"users": {"noc": {"level": 15, "password": secret, "sshkeys": []}}}),
    );
    assert_removed(
        |secret| json!({"show snmp community": [{"name": secret, "index": secret, "storage_type": "nonvolatile"}]}),
    );
    assert_removed(
        |secret| json!({"snmp": {"community": [{"name": secret, "authorization": "read-only"}]}}),
    );
    assert_removed(|secret| json!({"password": {"encryption": "7", "#text": secret}}));
    assert_removed(|secret| json!({"passwords": {"noc": secret}}));
    assert_removed(|secret| json!({"env": [{"name": "DB_PASSWORD", "value": secret}]}));
}

#[test]
fn keys_that_hold_secrets_are_redacted_in_place() {
    assert_removed(|secret| json!({"a": 1, format!("enable secret {secret}"): "ok", "z": 2}));
    assert_becomes(
        json!({"community": {"public": {"mode": "ro"}, "private": {"mode": "rw"}}}),
        &json!({"community": {MARKER: {"mode": "ro"}, format!("{MARKER} #2"): {"mode": "rw"}}}),
    );
}

#[test]
fn numbers_go_and_empty_values_stay() {
    assert_becomes(json!({"password": 1234}), &json!({"password": MARKER}));
    assert_untouched(
        json!({"password": null, "secret": "", "use_keys": true, "psk": false, "key": 1}),
    );
}

#[test]
fn a_command_that_names_a_secret_keeps_its_output() {
    assert_untouched(json!({
        "show running-config | include password": "service password-encryption",
        "show vtp password": "The VTP password is not configured.",
        "cat /etc/passwd": "noc:x:1000:1000::/home/noc:/bin/sh",
    }));
}

#[test]
fn routing_communities_public_keys_and_schemas_stay() {
    assert_untouched(
        json!({"communities": ["64500:1", "no-export"], "public_key": "q7Zk2LmP9xVb4NcR8tYw"}),
    );
    assert_untouched(
        json!({"policy-options": {"community": [{"name": "CUSTOMERS", "members": ["64500:1"]}]}}),
    );
    assert_untouched(
        json!({"tags": [{"key": "site", "value": "lon"}], "next_token": "q7Zk2LmP9xVb4NcR8tYw"}),
    );
    assert_untouched(json!({
        "properties": {
            "password": {"type": "string", "title": "Password", "description": "The password to log in with"},
            "community": {"anyOf": [{"type": "string"}], "not": {"const": ""}},
        },
        "required": ["password"],
    }));
}

#[test]
fn a_redundancy_group_loses_its_authentication_text() {
    assert_removed(|secret| json!({"standby_router": "local", "authentication": secret}));
    assert_untouched(json!({"standby_router": "local", "authentication": "MD5"}));
    assert_untouched(json!({"ssid": "Lab", "authentication": "WPA2-Personal"}));
}

#[test]
fn a_large_value_is_searched_as_it_was_before_rules_rewrote_it() {
    let config = |keyword: &str, secret: &str| {
        let filler = " no shutdown\n".repeat(100_000);
        json!({"r1": format!("{filler}enable {keyword} {secret}\n")})
    };
    let found = find(&config("password", "swordfish"));
    let mut rewritten = config("REDACTED", "swordfish");
    assert!(!found.is_empty());
    found.remove(&mut rewritten);
    assert!(rewritten == config("REDACTED", MARKER));
}
