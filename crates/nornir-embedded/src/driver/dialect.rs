//! What differs between platforms, as data.
//!
//! Setup lines last for the session only. Where turning the pager off would change the
//! configuration, as on FortiOS, there is no such line and the driver turns the pages.

use std::sync::LazyLock;

use nornir_cli_defaults::reader::Platform;
use regex::Regex;

/// In a setup line, this stands for a random word.
pub(crate) const NONCE: &str = "{nonce}";

type Pattern = LazyLock<Regex>;

macro_rules! pattern {
    ($($part:literal),+ $(,)?) => {{
        static PATTERN: Pattern =
            LazyLock::new(|| Regex::new(concat!($($part),+)).expect("a fixed pattern is valid"));
        &PATTERN
    }};
}

pub(crate) struct Dialect {
    /// What a prompt looks like. The exact one is learnt at login.
    prompt: &'static Pattern,
    /// Characters that come and go in the prompt.
    volatile: &'static [char],
    /// A line that belongs to the prompt and stands above it.
    preamble: Option<&'static Pattern>,
    /// How the device says that it did not understand.
    rejection: &'static Pattern,
    /// Whether the command line is, rightly, a Unix shell.
    unix: bool,
    /// The command that asks for privileges, if the host has a `secret`.
    pub(crate) enable: Option<&'static str>,
    /// Lines that turn paging and wrapping off.
    pub(crate) setup: &'static [&'static str],
    pub(crate) enter: &'static str,
    /// Terminal options that the device takes after the user's name.
    pub(crate) username_suffix: &'static str,
}

/// What most platforms share.
const GENERIC: Dialect = Dialect {
    prompt: pattern!(r"^[<\[(*]?[[:alnum:]][[:graph:]]*( \(\S+\))? ?[>#]$"),
    volatile: &[],
    preamble: None,
    rejection: pattern!(
        r"(?i-u)^\s*(% ?(invalid|incomplete|ambiguous|unknown|unrecognized|authorization)",
        r"|(syntax |parsing |command parse )?error[:,. ]|unknown (command|action)|bad command",
        r"|invalid (input|syntax|command)|command authorization failed|minor: )",
    ),
    unix: false,
    enable: None,
    setup: &[],
    enter: "\n",
    username_suffix: "",
};

const IOS: Dialect = Dialect {
    prompt: pattern!(r"^[[:alnum:]][[:word:].:/@()+~-]*[>#]$"),
    enable: Some("enable"),
    setup: &["terminal length 0", "terminal width 511"],
    ..GENERIC
};

const ASA: Dialect = Dialect {
    setup: &["terminal pager 0"],
    ..IOS
};

const FRR: Dialect = Dialect {
    setup: &["no terminal paginate"],
    ..IOS
};

const JUNOS: Dialect = Dialect {
    prompt: pattern!(r"^[[:alnum:]][[:word:].:@()-]*>$"),
    preamble: Some(pattern!(
        r"^\{+(master|backup|primary|secondary|linecard)[[:word:]:-]*\}+$"
    )),
    setup: &[
        "set cli complete-on-space off",
        "set cli screen-length 0",
        "set cli screen-width 511",
    ],
    ..GENERIC
};

/// For a host of no known platform, to which nothing is sent but its commands.
const UNKNOWN: Dialect = Dialect {
    preamble: JUNOS.preamble,
    ..GENERIC
};

const PANOS: Dialect = Dialect {
    preamble: None,
    setup: &["set cli pager off", "set cli terminal width 500"],
    ..JUNOS
};

const VRP: Dialect = Dialect {
    prompt: pattern!(r"^((HRP|RBM)_[A-Z])?<[^<>]+>$"),
    setup: &["screen-length 0 temporary"],
    ..GENERIC
};

const COMWARE: Dialect = Dialect {
    setup: &["screen-length disable"],
    ..VRP
};

const PROCURVE: Dialect = Dialect {
    prompt: pattern!(r"^[[:alnum:]][[:word:] .()/-]*[>#]$"),
    setup: &["no page"],
    ..IOS
};

const AOSCX: Dialect = Dialect {
    setup: &["no page"],
    enter: "\r",
    ..IOS
};

const ARUBA_OS: Dialect = Dialect {
    prompt: pattern!(r"^(\([^()]+\)[ *^]*(\[[^\[\]]+\][ *^]*)?|[[:alnum:]][[:word:].:-]*)[>#]$"),
    volatile: &['*', '^'],
    setup: &["no paging"],
    enter: "\r",
    ..IOS
};

const SROS: Dialect = Dialect {
    prompt: pattern!(r"^[*!]*[A-D]:[[:word:].@-]+#$"),
    volatile: &['*', '!'],
    preamble: Some(pattern!(r"^[*!]*\[/?\]$")),
    // The classic CLI takes the first line and MD-CLI the others.
    setup: &[
        "environment no more",
        "environment more false",
        "environment console width 511",
    ],
    ..GENERIC
};

const SR_LINUX: Dialect = Dialect {
    preamble: Some(pattern!(r"^--\{.*\}--\[.*\]--$")),
    setup: &[
        "environment cli-engine type basic",
        "environment complete-on-space false",
    ],
    ..SROS
};

const FORTIOS: Dialect = Dialect {
    prompt: pattern!(r"^[[:alnum:]][[:word:].~()-]*( \([[:word:]-]+\))? [#$]$"),
    ..GENERIC
};

const ROUTEROS: Dialect = Dialect {
    prompt: pattern!(r"^\[[^\[\]@]+@[^\[\]]+\] >$"),
    enter: "\r",
    username_suffix: "+ct511w4098h",
    ..GENERIC
};

const LINUX: Dialect = Dialect {
    prompt: pattern!(r"^([^#*=].*)?[$#%>❯]$"),
    rejection: pattern!(r"^\S+: (.+: )+(command )?not found$"),
    unix: true,
    // The prompt becomes one that no output holds, on a line of its own. The leading space keeps
    // this out of many shells' history, and the empty `histchars` makes `!` plain text.
    // `sudo` drops the pager variables but keeps `TERM`, and systemd never pages a dumb terminal.
    setup: &[concat!(
        " export PAGER=cat GIT_PAGER=cat SYSTEMD_PAGER=cat VTYSH_PAGER=cat TERM=dumb; ",
        "histchars=; unset PROMPT_COMMAND PS0 RPROMPT precmd_functions; ",
        "PS1=\"$(printf '\\n{nonce}> ')\"",
    )],
    ..GENERIC
};

const VYOS: Dialect = Dialect {
    prompt: pattern!(r"^\S+@\S+\$$"),
    unix: true,
    setup: &["set terminal length 0", "set terminal width 511"],
    ..GENERIC
};

impl Dialect {
    pub(crate) fn of(platform: Option<Platform>) -> &'static Self {
        use Platform::*;
        let Some(platform) = platform else {
            return &UNKNOWN;
        };
        match platform {
            CiscoIos | CiscoXe | CiscoXr | CiscoNxos | AristaEos => &IOS,
            CiscoAsa => &ASA,
            Frr => &FRR,
            JuniperJunos => &JUNOS,
            PaloaltoPanos => &PANOS,
            HuaweiVrp => &VRP,
            HpComware => &COMWARE,
            HpProcurve => &PROCURVE,
            ArubaAoscx => &AOSCX,
            ArubaOs => &ARUBA_OS,
            NokiaSros => &SROS,
            NokiaSrl => &SR_LINUX,
            Fortinet => &FORTIOS,
            MikrotikRouteros => &ROUTEROS,
            Linux | CumulusLinux | EdgecoreSonic => &LINUX,
            Vyos => &VYOS,
        }
    }

    /// Whether this output opens with the device's refusal of the command.
    pub(crate) fn is_rejection(&self, output: &str) -> bool {
        output
            .lines()
            .take(4)
            .any(|line| self.rejection.is_match(line))
    }

    /// Whether this could be the prompt of the command line that commands were judged for.
    pub(super) fn is_login_prompt(&self, line: &str) -> bool {
        self.prompt.is_match(line)
            && (self.unix || !Mark::UnixPrompt.is_in(line) && !line.contains("(config"))
    }

    /// Whether a Unix shell was expected, and this prompt, which setup did not change, is a router's.
    pub(crate) fn is_router_in_disguise(&self, prompt: &str) -> bool {
        self.unix && IOS.prompt.is_match(prompt) && !Mark::UnixPrompt.is_in(prompt)
    }

    pub(super) fn resembles_prompt(&self, line: &str) -> bool {
        self.prompt.is_match(line) || GENERIC.prompt.is_match(line)
    }

    pub(super) fn is_same_prompt(&self, a: &str, b: &str) -> bool {
        let is_stable = |character: &char| !self.volatile.contains(character);
        a.chars().filter(is_stable).eq(b.chars().filter(is_stable))
    }

    /// Whether a trimmed line is no output when only the prompt follows it.
    pub(super) fn is_filler(&self, line: &str) -> bool {
        line.is_empty()
            || self
                .preamble
                .is_some_and(|preamble| preamble.is_match(line))
    }
}

/// An unfinished line that means the same on every platform.
#[derive(Clone, Copy)]
pub(super) enum Mark {
    Pager,
    AnyKey,
    Password,
    Question,
    UnixPrompt,
}

impl Mark {
    pub(super) fn is_in(self, line: &str) -> bool {
        let pattern = match self {
            Self::Pager => pattern!(
                r"(?i-u)^(-- ?more ?--(\(\d+%\))?|---- more ----|---\(more( \d+%)?\)---",
                r"|\(end\)|<--- more --->|-- more --, next page: [ -~]* quit: (control-c|q)",
                r"|--more-- \(q\)uit \(u\)pageup [ -~]*repeat|-- \[q quit\|[ -~]*\]",
                r"|lines \d+-\d+(/\d+)?( \d+%| \(end\))?|press return to continue",
                r"|press any key to continue \(q to quit\)|press q to quit, [ -~]* next page\.)$",
            ),
            Self::AnyKey => pattern!(r"(?i-u)\b(press|hit) (any key|<?(enter|return)>? to)"),
            Self::Password => pattern!(r"(?i-u)(password|passphrase|secret)( for [ -~]+)? ?:$"),
            Self::Question => pattern!(
                r"(?i-u)(\[confirm\]|[\[(]y(es)? ?[/,|] ?no?[ -~]{0,20}|[\w\])'\x22] ?\?|\] ?:",
                r"|\? ?[\[(][ -~]{1,20}[\])]:?|press '\w' to accept\):)$",
            ),
            Self::UnixPrompt => pattern!(
                r"^(\S+@\S*:\S* ?[$#%]|\[\S+@\S+ \S+\] ?[$#]|-?[a-z]*sh-[0-9]+\.[0-9.]+[$#]|[$#])$",
            ),
        };
        pattern.is_match(line)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_platform_knows_its_prompts() {
        for (platform, prompt) in [
            ("cisco_ios", "edge-1.lab>"),
            ("cisco_xr", "RP/0/RP0/CPU0:core#"),
            ("cisco_asa", "fw/pri/act#"),
            ("arista_eos", "leaf(s1)(vrf:mgmt)#"),
            ("juniper_junos", "ops@mx-re0>"),
            ("paloalto_panos", "ops@fw(active)>"),
            ("huawei_vrp", "HRP_M<fw 1>"),
            ("hp_comware", "<sw>"),
            ("hp_procurve", "Floor 2 switch#"),
            ("aruba_aoscx", "sw#"),
            ("aruba_os", "(wlc) *[mynode] #"),
            ("nokia_sros", "*A:ops@pe1#"),
            ("nokia_srl", "A:leaf1#"),
            ("fortinet", "fw-1 (root) #"),
            ("mikrotik_routeros", "[ops@Home AP] >"),
            ("vyos", "ops@gw:~$"),
            ("frr", "r1#"),
            ("linux", "[ops@web ~]$"),
            ("linux", "#"),
        ] {
            let dialect = Dialect::of(Platform::from_name(platform));
            assert!(dialect.is_login_prompt(prompt), "{platform}: {prompt}");
            assert!(!dialect.is_login_prompt("########"), "{platform}");
            assert!(
                !dialect.is_filler(prompt) && !dialect.is_rejection(prompt),
                "{platform}"
            );
        }
    }
}
