//! Which platforms a call's commands must be read for.

use guardrail_core::Glob;
use indexmap::IndexMap;

use crate::hosts::{Fleet, Host};
use crate::reader::{Platform, PlatformSet, Target};

#[derive(Debug)]
pub(super) struct Platforms {
    pins: Vec<(Glob, Platform)>,
    assumed: PlatformSet,
}

/// A command must pass for each of these.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Readings {
    certain: PlatformSet,
    uncertain: Option<Target>,
}

impl Readings {
    pub(super) fn iter(self) -> impl Iterator<Item = Target> {
        let certain = self.certain.iter().map(Target::Platform);
        certain.chain(self.uncertain)
    }
}

impl Platforms {
    pub(super) fn new(pins: IndexMap<String, Platform>, assumed: Vec<Platform>) -> Self {
        let pins = pins.into_iter().map(|(glob, pin)| (Glob::new(&glob), pin));
        Self {
            pins: pins.collect(),
            assumed: assumed.into_iter().collect(),
        }
    }

    pub(super) fn of(&self, host: &Host) -> Option<Platform> {
        match self.pins.iter().find(|(glob, _)| glob.matches(&host.name)) {
            Some(&(_, pinned)) => Some(pinned),
            None => Platform::from_name(host.platform.as_deref()?),
        }
    }

    /// For a call that reaches each of these hosts.
    pub(super) fn for_hosts<'a>(&self, hosts: impl Iterator<Item = &'a Host>) -> Readings {
        let mut readings = Readings::default();
        let mut previous = None;
        for host in hosts {
            // Hosts come in runs of one platform, whose name need be read only once.
            if self.pins.is_empty() && previous.replace(&host.platform) == Some(&host.platform) {
                continue;
            }
            match self.of(host) {
                Some(platform) => readings.certain.insert(platform),
                None if !self.assumed.is_empty() => readings.uncertain = Some(self.assumed.into()),
                // A platform that the reader does not know may well be a kind of Linux.
                None if host.platform.is_some() => {
                    readings.uncertain = Some(PlatformSet::ALL.into());
                }
                None => readings.uncertain = readings.uncertain.or(Some(Target::Unknown)),
            }
        }
        readings
    }

    /// For a call that could reach any host.
    pub(super) fn for_any_host(&self, fleet: &Fleet) -> Readings {
        let known = self.for_hosts(fleet.hosts().map(|target| target.host));
        let pinned = self.pins.iter().map(|&(_, platform)| platform);
        let named: PlatformSet = known.certain.iter().chain(pinned).collect();
        let all_pinned = self.pins.iter().any(|(glob, _)| glob.as_str() == "*");
        let unnamed = match known.uncertain {
            None if known.certain.is_empty() && !all_pinned => Some(self.assumed.into()),
            uncertain => uncertain,
        };
        let target = match unnamed {
            Some(target) if named.is_empty() => target,
            Some(target) => {
                PlatformSet::from_iter(target.platforms().iter().chain(named.iter())).into()
            }
            None => named.into(),
        };
        Readings {
            certain: PlatformSet::EMPTY,
            uncertain: Some(target),
        }
    }
}
