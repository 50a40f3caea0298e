//! The profiles: what each task really does, and what each of its arguments carries.

use std::collections::HashMap;
use std::sync::LazyLock;

use indexmap::IndexMap;
use serde::Deserialize;

use super::JobAccess;
use super::kind::Kind;

const SHARED: &str = include_str!("profiles/shared.yaml");

/// A service's later files add sets and tasks to its first.
const SERVICES: [(&str, &str); 12] = [
    ("agent", include_str!("profiles/agent.yaml")),
    ("containerlab", include_str!("profiles/containerlab.yaml")),
    ("fakenos", include_str!("profiles/fakenos.yaml")),
    ("fastapi", include_str!("profiles/fastapi.yaml")),
    ("fastmcp", include_str!("profiles/fastmcp.yaml")),
    ("filesharing", include_str!("profiles/filesharing.yaml")),
    ("netbox", include_str!("profiles/netbox.yaml")),
    ("nornir", include_str!("profiles/nornir.yaml")),
    ("nornir", include_str!("profiles/nornir-inventory.yaml")),
    ("nornir", include_str!("profiles/nornir-netconf.yaml")),
    ("nornir", include_str!("profiles/nornir-snmp.yaml")),
    ("workflow", include_str!("profiles/workflow.yaml")),
];

static CATALOG: LazyLock<Catalog> = LazyLock::new(Catalog::load);

/// What one task does.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Profile {
    /// Completes the sentence "The task ...".
    pub(super) does: String,
    pub(super) effect: Effect,
    #[serde(default)]
    pub(super) reach: Extent,
    #[serde(default)]
    pub(super) changes_fleet: bool,
    /// Whether the output always goes through a parser.
    #[serde(default)]
    pub(super) parses: bool,
    pub(super) jobs: Option<JobAccess>,
    #[serde(default)]
    uses: Vec<String>,
    #[serde(default)]
    pub(super) arguments: Arguments,
    /// Arguments that the task needs but that its schema leaves out.
    #[serde(default)]
    pub(super) undeclared: Arguments,
}

type Arguments = IndexMap<String, Kind>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Effect {
    Reads,
    Changes,
    /// Returns what belongs to other callers.
    Exposes,
}

/// Which devices a task works on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Extent {
    #[default]
    Nothing,
    FilteredHosts,
    HostsOfMatchingWorkers,
    Service,
}

/// How much is known of a task.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Known {
    Task,
    /// Only its service, whose tasks render templates and fetch URLs.
    Service,
    Nothing,
}

/// The profile that applies to a task.
#[derive(Debug)]
pub(super) struct Found {
    pub(super) profile: &'static Profile,
    pub(super) known: Known,
    /// The profile's arguments, with those of the sets that it uses.
    pub(super) kinds: IndexMap<&'static str, &'static Kind>,
}

pub(super) fn has_profiles(service: &str) -> bool {
    CATALOG.services.contains_key(service)
}

pub(super) fn find(service: &str, task: &str) -> Found {
    let Catalog { shared, services } = &*CATALOG;
    let own = services.get(service);
    let files = || own.into_iter().chain([shared]);
    let (profile, known) = match (files().find_map(|file| file.tasks.get(task)), own) {
        (Some(profile), _) => (profile, Known::Task),
        (None, Some(file)) => (&file.unprofiled, Known::Service),
        (None, None) => (&shared.unprofiled, Known::Nothing),
    };
    let set = |name| files().find_map(|file| file.sets.get(name));
    let sets = profile.uses.iter().filter_map(set);
    let kinds = sets.chain([&profile.arguments, &profile.undeclared]);
    let kinds = kinds.flatten().map(|(name, kind)| (name.as_str(), kind));
    Found {
        profile,
        known,
        kinds: kinds.collect(),
    }
}

struct Catalog {
    shared: File,
    services: HashMap<&'static str, File>,
}

impl Catalog {
    fn load() -> Self {
        let read = |text| serde_yaml::from_str(text).expect("the tests load every profile");
        let mut services = HashMap::<_, File>::new();
        for (service, text) in SERVICES {
            let file: File = read(text);
            if let Some(first) = services.get_mut(service) {
                first.sets.extend(file.sets);
                first.tasks.extend(file.tasks);
            } else {
                services.insert(service, file);
            }
        }
        Self {
            shared: read(SHARED),
            services,
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default = "unprofiled")]
    unprofiled: Profile,
    #[serde(default)]
    sets: HashMap<String, Arguments>,
    tasks: HashMap<String, Profile>,
}

fn unprofiled() -> Profile {
    Profile {
        does: "has no profile and may change things".to_owned(),
        effect: Effect::Changes,
        reach: Extent::Nothing,
        changes_fleet: false,
        parses: false,
        jobs: None,
        uses: Vec::new(),
        arguments: Arguments::new(),
        undeclared: Arguments::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_profile_loads_and_names_sets_that_exist() {
        let Catalog { shared, services } = &*CATALOG;
        for file in services.values().chain([shared]) {
            let profiles = file.tasks.values().chain([&file.unprofiled]);
            for set in profiles.flat_map(|profile| &profile.uses) {
                let exists = file.sets.contains_key(set) || shared.sets.contains_key(set);
                assert!(exists, "no set is named {set}");
            }
        }
    }

    #[test]
    fn every_pattern_compiles() {
        let Catalog { shared, services } = &*CATALOG;
        for file in services.values().chain([shared]) {
            let own = file
                .tasks
                .values()
                .flat_map(|task| [&task.arguments, &task.undeclared]);
            for (name, kind) in own.chain(file.sets.values()).flatten() {
                if let Kind::Pattern { regex, .. } = kind {
                    assert!(regex.get().is_some(), "{name}");
                }
            }
        }
    }

    #[test]
    fn every_device_task_refuses_the_result_processors() {
        for (name, profile) in &CATALOG.services["nornir"].tasks {
            if profile.uses.iter().any(|set| set == "results") {
                let kinds = find("nornir", name).kinds;
                assert!(matches!(kinds["tests"], Kind::Code(_)), "{name}");
                assert_ne!(profile.reach, Extent::Nothing, "{name}");
            }
        }
    }
}
