//! Which host keys are trusted.

use std::fs;

use device_sim::{Device, Quirks};
use hmac::{Hmac, KeyInit, Mac};
use russh::keys::ssh_key::known_hosts::HostPatterns;

use crate::lab::{Lab, ios};

fn name_and_key(device: &Device) -> (String, String) {
    let lines = device.known_hosts();
    let (name, key) = lines.lines().last().unwrap().split_once(' ').unwrap();
    (name.to_owned(), key.to_owned())
}

fn hashed(name: &str) -> String {
    let salt = vec![7; 20];
    let hmac = Hmac::<sha1::Sha1>::new_from_slice(&salt).unwrap();
    let hash = hmac.chain_update(name).finalize().into_bytes().into();
    HostPatterns::HashedName { salt, hash }.to_string()
}

#[tokio::test]
async fn every_form_of_entry_is_read() {
    let device = ios(
        "r1",
        Quirks {
            second_host_key: true,
            ..Quirks::default()
        },
    )
    .await;
    // Only the ECDSA key is on record, and the device would rather use its other one.
    let (name, key) = name_and_key(&device);
    let lab = Lab::of([&device]);
    for text in [
        format!("{name} {key}"),
        format!("{} {key}\n", hashed(&name)),
        format!("\u{feff}other,{name}\t{key} a comment\r\n\r\n"),
        format!("# note\nnot an entry\n[127.0.0.?]:* {key}\n"),
    ] {
        lab.write("known_hosts", &text);
        lab.start().assert_works().await;
    }
}

#[tokio::test]
async fn an_unknown_key_is_refused_until_it_is_on_record() {
    let device = ios("r1", Quirks::default()).await;
    let (name, key) = name_and_key(&device);
    let lab = Lab::of([&device]);
    let service = lab.start();
    for text in [
        String::new(),
        format!("127.0.0.1 {key}\n"),
        format!("*,!{name} {key}\n"),
        format!("@cert-authority {name} {key}\n"),
    ] {
        lab.write("known_hosts", &text);
        service
            .assert_fails("show clock", "or start with --accept-new-host-keys")
            .await;
    }
    assert!(device.received().is_empty() && !lab.path("state").exists());
    lab.write("known_hosts", &device.known_hosts());
    service.assert_works().await;
}

#[tokio::test]
async fn a_new_key_is_recorded_in_the_state_file_alone() {
    let device = ios("r1", Quirks::default()).await;
    let mut lab = Lab::of([&device]);
    fs::remove_file(lab.path("known_hosts")).unwrap();
    lab.options.host_keys.accept_new = true;
    let service = lab.start();
    tokio::join!(service.assert_works(), service.assert_works());

    let recorded = fs::read_to_string(lab.path("state/known_hosts")).unwrap();
    assert_eq!(recorded.trim(), device.known_hosts().trim());
    assert!(!lab.path("known_hosts").exists());
    lab.options.host_keys.accept_new = false;
    lab.start().assert_works().await;
}

#[tokio::test]
async fn a_changed_or_revoked_key_is_refused_even_when_new_ones_are_accepted() {
    let device = ios("r1", Quirks::default()).await;
    let (name, key) = name_and_key(&device);
    let (_, same_type) = name_and_key(&ios("other", Quirks::default()).await);
    let two_keys = Quirks {
        second_host_key: true,
        ..Quirks::default()
    };
    let (_, other_type) = name_and_key(&ios("other", two_keys).await);
    let mut lab = Lab::of([&device]);
    lab.options.host_keys.accept_new = true;
    for (text, words) in [
        (
            format!("{name} {same_type}\n"),
            "remove the old key with: ssh-keygen -f",
        ),
        (format!("{} {other_type}\n", hashed(&name)), "has changed"),
        (format!("{name} {key}\n@revoked * {key}\n"), "is revoked"),
    ] {
        lab.write("known_hosts", &text);
        lab.start().assert_fails("show clock", words).await;
    }
    assert!(device.received().is_empty() && !lab.path("state").exists());
}

#[tokio::test]
async fn a_file_that_cannot_be_read_refuses() {
    let device = ios("r1", Quirks::default()).await;
    let mut lab = Lab::of([&device]);
    lab.options.host_keys.known_hosts = vec![lab.path("")];
    lab.options.host_keys.accept_new = true;
    lab.start()
        .assert_fails("show clock", "for host keys")
        .await;
}
