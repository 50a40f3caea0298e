use nornir_cli_defaults::reader::Platform::*;
use nornir_cli_defaults::reader::{Target, may_hide_secret_context, spell_out};

use crate::{IOS, LINUX, passes};

#[test]
fn an_abbreviated_reading_verb_is_spelled_out() {
    for (command, target, expected) in [
        ("sh ver", IOS, Some("show ver")),
        ("SH run | i  x", Target::Unknown, Some("show run | i  x")),
        ("do sh clock", IOS, Some("do show clock")),
        ("dis cur", Target::Unknown, Some("display cur")),
        ("show ver", IOS, None),
        ("relo", IOS, None),
        ("sh ver", LINUX, None),
        ("sh ver\nreload", IOS, None),
    ] {
        assert_eq!(
            spell_out(command, target).as_deref(),
            expected,
            "{command:?}"
        );
    }
}

#[test]
fn cutting_up_secret_output_is_noticed() {
    for (platform, command) in [
        (CiscoNxos, "sh run | include password | cut -d ' ' -f 5"),
        (CiscoNxos, "show running-config | tr a-z b-za"),
        (CiscoIos, "more /binary nvram:startup-config"),
        (
            JuniperJunos,
            "file show /config/juniper.conf encoding base64",
        ),
        (Linux, "cmp -l /etc/shadow /dev/zero"),
        (CiscoXr, "show running-config | utility cut -f 3"),
        (AristaEos, "show running-config | awk '{print $NF}'"),
        (
            AristaEos,
            "show version | cut -c 9- /mnt/flash/startup-config",
        ),
        (JuniperJunos, "show configuration | trim 20"),
        (JuniperJunos, "show system rollback 1 | trim 20"),
        (Fortinet, "show full-configuration | grep -v BEGIN"),
        (MikrotikRouteros, ":put [/ppp secret get 0 password]"),
        (Linux, "sudo base64 /etc/shadow"),
        (Linux, "grep -o '[^ ]*$' /etc/frr/frr.conf"),
        (Linux, "cat /etc/frr/frr.conf | rev"),
        (Linux, "vtysh -c 'show run' | sed s/password//"),
        (Linux, "true | cut -c 9- secrets"),
        (Linux, "tail -n +2 /etc/ssh/ssh_host_rsa_key"),
        (Linux, "cat server.key | sort"),
    ] {
        assert!(passes(command, platform), "{command:?}");
        assert!(
            may_hide_secret_context(command, platform.into()),
            "{command:?}"
        );
        assert!(
            may_hide_secret_context(command, Target::Unknown),
            "{command:?}"
        );
    }
}

#[test]
fn whole_lines_and_harmless_output_may_be_filtered() {
    for (platform, command) in [
        (CiscoIos, "show running-config | include password"),
        (CiscoNxos, "show interface brief | cut -c 1-20"),
        (
            JuniperJunos,
            "show configuration | display set | match snmp",
        ),
        (MikrotikRouteros, ":put [/system resource get uptime]"),
        (Linux, "grep neighbor /etc/frr/frr.conf | head -n 5"),
        (Linux, "ip address | awk '/inet /{print $2}'"),
        (Linux, "ps aux | cut -d ' ' -f 1"),
        (Linux, "cat server.key"),
    ] {
        assert!(passes(command, platform), "{command:?}");
        assert!(
            !may_hide_secret_context(command, platform.into()),
            "{command:?}"
        );
    }
}
