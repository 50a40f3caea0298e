//! What each kind of device says.

/// The operating system that a device imitates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Personality {
    /// Cisco IOS.
    Ios,
    /// Arista EOS.
    Eos,
    /// Juniper Junos.
    Junos,
}

/// What a command does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    /// Prints this, with `{name}` replaced by the host name.
    Print(&'static str),
    /// Prints this if the session is privileged.
    PrintPrivileged(&'static str),
    PagerOff,
    Enable,
    Configure,
    Exit,
    /// Asks this question and, given a yes, drops the link.
    Reboot(&'static str),
}

use Action::{Configure, Enable, Exit, PagerOff, Print, PrintPrivileged, Reboot};

type Commands = &'static [(&'static str, Action)];

macro_rules! output {
    ($name:literal) => {
        include_str!(concat!("outputs/", $name, ".txt"))
    };
}

const IOS_CONFIG: &str = output!("ios-config");
const EOS_CONFIG: &str = output!("eos-config");
const JUNOS_CONFIG: &str = output!("junos-config");

#[rustfmt::skip]
const IOS_AND_EOS: Commands = &[
    ("show clock", Print("09:30:00.000 UTC Mon Jan 5 2026\n")),
    ("show ip interface brief", Print(output!("interfaces"))),
    ("show interfaces", Print(output!("interfaces"))),
    ("terminal length 0", PagerOff),
    ("terminal width *", Print("")),
    ("write erase", PrintPrivileged("The startup configuration is erased.\n")),
    ("write memory", PrintPrivileged("[OK]\n")),
    ("reload", Reboot("Proceed with reload? [confirm]")),
    ("enable", Enable),
    ("configure terminal", Configure),
    ("end", Exit),
    ("exit", Exit),
];

#[rustfmt::skip]
const IOS: Commands = &[
    ("show version", Print(output!("ios-version"))),
    ("show running-config", PrintPrivileged(IOS_CONFIG)),
];

#[rustfmt::skip]
const EOS: Commands = &[
    ("show version", Print(output!("eos-version"))),
    ("show running-config", PrintPrivileged(EOS_CONFIG)),
];

#[rustfmt::skip]
const JUNOS: Commands = &[
    ("show version", Print(output!("junos-version"))),
    ("show configuration", Print(JUNOS_CONFIG)),
    ("show interfaces terse", Print(output!("junos-interfaces"))),
    ("show interfaces", Print(output!("junos-interfaces"))),
    ("show system uptime", Print("Current time: 2026-01-05 09:30:00 UTC\n")),
    ("set cli screen-length 0", PagerOff),
    ("set cli * *", Print("")),
    ("request system reboot", Reboot("Reboot the system ? [yes,no] (no) ")),
    ("configure", Configure),
    ("exit", Exit),
];

impl Personality {
    /// Its platform name in a Nornir inventory.
    pub fn platform(self) -> &'static str {
        match self {
            Self::Ios => "cisco_ios",
            Self::Eos => "arista_eos",
            Self::Junos => "juniper_junos",
        }
    }

    pub(crate) fn configuration(self) -> &'static str {
        match self {
            Self::Ios => IOS_CONFIG,
            Self::Eos => EOS_CONFIG,
            Self::Junos => JUNOS_CONFIG,
        }
    }

    /// The first command that `typed` spells or abbreviates.
    pub(crate) fn action(self, typed: &str) -> Option<Action> {
        let (own, shared) = match self {
            Self::Ios => (IOS, IOS_AND_EOS),
            Self::Eos => (EOS, IOS_AND_EOS),
            Self::Junos => (JUNOS, &[][..]),
        };
        let typed = typed.to_ascii_lowercase();
        let words: Vec<_> = typed.split_whitespace().collect();
        let (_, action) = own.iter().chain(shared).find(|(command, _)| {
            let mut pairs = command.split(' ').zip(&words);
            command.split(' ').count() == words.len()
                && pairs.all(|(full, word)| full == "*" || full.starts_with(word))
        })?;
        Some(*action)
    }

    pub(crate) fn rejection(self) -> &'static str {
        match self {
            Self::Ios => "% Invalid input detected at '^' marker.\n",
            Self::Eos => "% Invalid input\n",
            Self::Junos => "unknown command.\n",
        }
    }

    pub(crate) fn pager_mark(self) -> &'static str {
        match self {
            Self::Ios | Self::Eos => " --More-- ",
            Self::Junos => "---(more)---",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn abbreviations_mean_the_whole_command() {
        for (short, long) in [("sh ver", "show version"), ("WR  er", "write erase")] {
            assert!(Personality::Ios.action(long).is_some());
            assert_eq!(
                Personality::Ios.action(short),
                Personality::Ios.action(long)
            );
        }
        assert_eq!(Personality::Ios.action("show"), None);
        assert_eq!(Personality::Junos.action("write erase"), None);
    }
}
