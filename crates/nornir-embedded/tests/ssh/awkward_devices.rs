//! Devices that make their output hard to read.

use std::time::Duration;

use device_sim::{Device, Personality, Quirks, Step};

use crate::lab::{Lab, ios};

const PAUSE: Step = Step::Pause(Duration::from_millis(50));

#[tokio::test]
async fn quirks_do_not_change_the_output() {
    let plain = Quirks::default;
    let banner = vec![
        Step::text("########\nkeep-out#"),
        PAUSE,
        Step::text("\nAuthorized use only\n"),
    ];
    let any_key = vec![Step::Ask("Press any key to continue".to_owned())];
    let awkward = [
        Quirks { banner, ..plain() },
        Quirks {
            banner: any_key,
            ..plain()
        },
        Quirks {
            ansi: true,
            stubborn_pager: true,
            ..plain()
        },
        Quirks {
            wrap_echo_at: Some(7),
            ..plain()
        },
        Quirks {
            trickle: Some(1),
            ansi: true,
            stubborn_pager: true,
            ..plain()
        },
    ];
    for (personality, command, last_line) in [
        (Personality::Ios, "show running-config", "\nend"),
        (Personality::Eos, "sh run", "\nend"),
        (Personality::Junos, "show configuration", "\n}"),
    ] {
        let device = Device::start("r1", personality, plain()).await.unwrap();
        let expected = Lab::of([&device]).start().ask(command).await.unwrap();
        assert!(
            expected.ends_with(last_line) && expected.lines().count() > 15,
            "{expected}"
        );

        for quirks in &awkward {
            let device = Device::start("r1", personality, quirks.clone())
                .await
                .unwrap();
            let service = Lab::of([&device]).start();
            for _ in 0..2 {
                assert_eq!(
                    service.ask(command).await.as_ref(),
                    Ok(&expected),
                    "{quirks:?}"
                );
            }
            assert_eq!(device.connections_accepted(), 1, "{quirks:?}");
        }
    }
}

#[tokio::test]
async fn the_exact_prompt_at_the_end_of_a_packet_does_not_end_the_output() {
    let steps = [
        Step::text("a\nr1#"),
        PAUSE,
        Step::text("\nb\nr1#"),
        PAUSE,
        Step::text("c\n"),
    ];
    let device = ios("r1", Quirks::default().script("show logging", steps)).await;
    let service = Lab::of([&device]).start();
    for _ in 0..2 {
        assert_eq!(
            service.ask("show logging").await.unwrap(),
            "a\nr1#\nb\nr1#c"
        );
        service.assert_works().await;
    }
    assert_eq!(device.connections_accepted(), 1);
}

#[tokio::test]
async fn a_question_is_quoted_and_never_answered() {
    let question = Step::Ask("This takes a while. Continue? [confirm]".to_owned());
    let device = ios("r1", Quirks::default().script("show inventory", [question])).await;
    let service = Lab::of([&device]).start();
    service
        .assert_fails(
            "show inventory",
            r#"asked "This takes a while. Continue? [confirm]""#,
        )
        .await;
    service.assert_works().await;
    assert!(
        !device
            .received()
            .iter()
            .any(|line| line.starts_with("answer"))
    );
    assert_eq!(device.connections_accepted(), 2);
}

#[tokio::test]
async fn large_output_arrives_whole_and_huge_output_is_refused() {
    let lines = |count| format!("{}\n", "0123456789".repeat(10)).repeat(count);
    let quirks = Quirks::default()
        .script("show logging", [Step::text(&lines(30_000))])
        .script("show inventory", [Step::Send(vec![0; 17 << 20])]);
    let device = ios("r1", quirks).await;
    let service = Lab::of([&device]).start();
    assert!(service.ask("show logging").await.unwrap() == lines(30_000).trim_end());
    service.assert_fails("show inventory", "over 16 MiB").await;
    service.assert_works().await;
}

#[tokio::test]
async fn a_router_is_not_taken_for_a_unix_shell() {
    let device = ios("r1", Quirks::default()).await;
    let mut lab = Lab::of([&device]);
    lab.hosts = lab.hosts.replace("cisco_ios", "linux");
    lab.start()
        .assert_fails("uptime", "led to a router's command line (\"r1#\")")
        .await;
    assert!(!device.received().contains(&"uptime".to_owned()));
}

#[tokio::test]
async fn enable_uses_the_secret_once() {
    let enable_password = Some("FAKE-enable".to_owned());
    let device = ios(
        "r1",
        Quirks {
            enable_password,
            ..Quirks::default()
        },
    )
    .await;

    let without = Lab::of([&device]).start();
    assert!(
        without
            .ask("show run")
            .await
            .unwrap()
            .starts_with("% Invalid input")
    );

    let with = Lab::of([&device])
        .with_extras("secret: FAKE-enable")
        .start();
    assert!(with.ask("show run").await.unwrap().contains("hostname r1"));

    let wrong = Lab::of([&device]).with_extras("secret: FAKE-wrong").start();
    wrong
        .assert_fails("show run", "refused `enable`; check the host's `secret`")
        .await;
    assert!(!device.received().concat().contains("FAKE"));
}
