//! The platforms that have a grammar, and what a command is judged for.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize, Serializer};

/// A network operating system whose command line the reader knows.
// Platforms that split a line the same way are neighbours, so that it is split once for them all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(try_from = "String")]
pub enum Platform {
    /// Cisco IOS.
    CiscoIos,
    /// Cisco IOS XE.
    CiscoXe,
    /// Cisco IOS XR.
    CiscoXr,
    /// Cisco NX-OS.
    CiscoNxos,
    /// Cisco ASA.
    CiscoAsa,
    /// Juniper Junos.
    JuniperJunos,
    /// Huawei VRP.
    HuaweiVrp,
    /// HPE and H3C Comware.
    HpComware,
    /// HPE ProCurve (ArubaOS-Switch).
    HpProcurve,
    /// Aruba AOS-CX.
    ArubaAoscx,
    /// ArubaOS controllers.
    ArubaOs,
    /// Nokia SR OS, classic and MD-CLI.
    NokiaSros,
    /// Nokia SR Linux.
    NokiaSrl,
    /// Fortinet FortiOS.
    Fortinet,
    /// Palo Alto PAN-OS.
    PaloaltoPanos,
    /// FRRouting's `vtysh`.
    Frr,
    /// Arista EOS.
    AristaEos,
    /// VyOS.
    Vyos,
    /// A Linux shell.
    Linux,
    /// NVIDIA Cumulus Linux.
    CumulusLinux,
    /// SONiC.
    EdgecoreSonic,
    /// MikroTik RouterOS.
    MikrotikRouteros,
}

/// Each platform's netmiko device type, then its names in NAPALM, scrapli and common use.
#[rustfmt::skip]
const NAMES: [(&str, &[&str]); Platform::ALL.len()] = [
    ("cisco_ios", &["ios", "cisco"]),
    ("cisco_xe", &["iosxe", "ios_xe", "cisco_iosxe", "cisco_ios_xe"]),
    ("cisco_xr", &["iosxr", "ios_xr", "cisco_iosxr", "cisco_ios_xr", "iosxr_netconf"]),
    ("cisco_nxos", &["nxos", "nx_os", "cisco_nx_os"]),
    ("cisco_asa", &["asa"]),
    ("juniper_junos", &["junos", "juniper"]),
    ("huawei_vrp", &["huawei", "vrp", "huawei_vrpv8", "ce"]),
    ("hp_comware", &["comware", "h3c_comware"]),
    ("hp_procurve", &["procurve", "aruba_procurve", "aruba_osswitch"]),
    ("aruba_aoscx", &["aoscx"]),
    ("aruba_os", &["arubaos"]),
    ("nokia_sros", &["sros", "alcatel_sros"]),
    ("nokia_srl", &["srl", "srlinux", "nokia_srlinux"]),
    ("fortinet", &["fortios", "fortinet_fortios", "fortigate"]),
    ("paloalto_panos", &["panos", "paloalto"]),
    ("frr", &["frrouting", "vtysh"]),
    ("arista_eos", &["eos", "arista"]),
    ("vyos", &["vyatta_vyos", "vyos_vyos"]),
    ("linux", &["ovs_linux"]),
    ("cumulus_linux", &["cumulus"]),
    ("edgecore_sonic", &["sonic"]),
    ("mikrotik_routeros", &["routeros", "ros", "mikrotik"]),
];

impl Platform {
    /// Every platform.
    pub const ALL: [Self; 22] = [
        Self::CiscoIos,
        Self::CiscoXe,
        Self::CiscoXr,
        Self::CiscoNxos,
        Self::CiscoAsa,
        Self::JuniperJunos,
        Self::HuaweiVrp,
        Self::HpComware,
        Self::HpProcurve,
        Self::ArubaAoscx,
        Self::ArubaOs,
        Self::NokiaSros,
        Self::NokiaSrl,
        Self::Fortinet,
        Self::PaloaltoPanos,
        Self::Frr,
        Self::AristaEos,
        Self::Vyos,
        Self::Linux,
        Self::CumulusLinux,
        Self::EdgecoreSonic,
        Self::MikrotikRouteros,
    ];

    /// The platform with this netmiko, NAPALM or scrapli name, in any case.
    pub fn from_name(name: &str) -> Option<Self> {
        let named = |name: &str| {
            Self::ALL.into_iter().find(|&platform| {
                let (device_type, aliases) = NAMES[platform as usize];
                device_type == name || aliases.contains(&name)
            })
        };
        named(name).or_else(|| {
            let name = name.trim().to_ascii_lowercase().replace('-', "_");
            let transports = ["_ssh", "_telnet", "_serial"];
            let bare = transports.iter().find_map(|end| name.strip_suffix(end));
            named(bare.unwrap_or(&name))
        })
    }

    /// The netmiko device type, such as `cisco_ios`.
    pub fn name(self) -> &'static str {
        NAMES[self as usize].0
    }
}

impl fmt::Display for Platform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl Serialize for Platform {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl FromStr for Platform {
    type Err = UnknownPlatform;

    fn from_str(name: &str) -> Result<Self, UnknownPlatform> {
        Self::from_name(name).ok_or_else(|| UnknownPlatform(name.chars().take(64).collect()))
    }
}

impl TryFrom<String> for Platform {
    type Error = UnknownPlatform;

    fn try_from(name: String) -> Result<Self, UnknownPlatform> {
        name.parse()
    }
}

/// A name that belongs to no [`Platform`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown platform {0:?}; use one of {all}", all = PlatformSet::ALL)]
pub struct UnknownPlatform(String);

/// A set of platforms.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct PlatformSet(u32);

impl PlatformSet {
    /// No platform.
    pub const EMPTY: Self = Self(0);
    /// Every platform.
    pub const ALL: Self = Self((1 << Platform::ALL.len()) - 1);

    /// Adds a platform.
    pub fn insert(&mut self, platform: Platform) {
        self.0 |= 1 << platform as u32;
    }

    /// Whether the set holds this platform.
    pub fn contains(self, platform: Platform) -> bool {
        self.0 & (1 << platform as u32) != 0
    }

    /// Whether the set holds no platform.
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The platforms in either set.
    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// The platforms in both sets.
    pub fn intersection(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    /// The platforms, in the order of [`Platform::ALL`].
    pub fn iter(self) -> impl Iterator<Item = Platform> {
        let mut left = self.0;
        std::iter::from_fn(move || {
            let platform = Platform::ALL.get(left.trailing_zeros() as usize)?;
            left &= left - 1;
            Some(*platform)
        })
    }
}

impl From<Platform> for PlatformSet {
    fn from(platform: Platform) -> Self {
        Self(1 << platform as u32)
    }
}

impl FromIterator<Platform> for PlatformSet {
    fn from_iter<I: IntoIterator<Item = Platform>>(platforms: I) -> Self {
        let mut set = Self::EMPTY;
        platforms
            .into_iter()
            .for_each(|platform| set.insert(platform));
        set
    }
}

impl fmt::Display for PlatformSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self.iter().map(Platform::name).collect();
        f.write_str(&names.join(", "))
    }
}

impl fmt::Debug for PlatformSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}

/// What a command is judged for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    /// A device of this platform.
    Platform(Platform),
    /// A device of one of these platforms. A command passes if one of them reads it as read-only
    /// and none reads it as disruptive. An empty set says as little as [`Target::Unknown`].
    AnyOf(PlatformSet),
    /// No information at all: as `AnyOf` every platform, except that `sh WORD` is `show`.
    Unknown,
}

impl Target {
    /// The platforms that the command could reach.
    pub fn platforms(self) -> PlatformSet {
        match self {
            Self::Platform(platform) => platform.into(),
            Self::AnyOf(platforms) if !platforms.is_empty() => platforms,
            Self::AnyOf(_) | Self::Unknown => PlatformSet::ALL,
        }
    }
}

impl From<Platform> for Target {
    fn from(platform: Platform) -> Self {
        Self::Platform(platform)
    }
}

impl From<Option<Platform>> for Target {
    fn from(platform: Option<Platform>) -> Self {
        platform.map_or(Self::Unknown, Self::Platform)
    }
}

impl From<PlatformSet> for Target {
    fn from(platforms: PlatformSet) -> Self {
        let mut members = platforms.iter();
        match (members.next(), members.next()) {
            (only, None) => only.into(),
            _ => Self::AnyOf(platforms),
        }
    }
}
