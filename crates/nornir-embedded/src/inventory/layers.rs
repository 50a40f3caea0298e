//! Hosts, groups and defaults, and the order in which a host inherits from them.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::InventoryError;
use super::plugins::{Plugin, Settings};
use super::table::Table;

const MAX_GROUP_DEPTH: usize = 64;

const LEGACY: &str = "danger_legacy_algorithms";

/// What one host, one group or the defaults say. As in Nornir, other keys are ignored.
pub(super) struct Layer<'a> {
    pub(super) attributes: Settings<'a>,
    pub(super) groups: Vec<&'a str>,
    pub(super) options: Vec<Options<'a>>,
    // In `data`, a null hides what would be inherited. So these two may be `Some` of nothing.
    pub(super) tags: Option<&'a Value>,
    pub(super) jump_host: Option<Option<JumpHost<'a>>>,
    pub(super) legacy_algorithms: Option<bool>,
    /// The names of the environment variables that hold the credentials.
    pub(super) variables: Settings<'a>,
}

/// One entry of `connection_options`.
pub(super) struct Options<'a> {
    pub(super) plugin: Plugin,
    pub(super) attributes: Settings<'a>,
    pub(super) extras: Option<Settings<'a>>,
}

#[derive(Clone, Copy)]
pub(super) struct JumpHost<'a> {
    pub(super) settings: Settings<'a>,
    pub(super) legacy_algorithms: bool,
}

impl<'a> Layer<'a> {
    pub(super) fn read(table: &Table<'a>) -> Result<Self, InventoryError> {
        let data = table.table("data")?;
        Ok(Self {
            attributes: Settings::attributes(table)?,
            groups: table.names("groups")?.unwrap_or_default(),
            options: read_options(&table.table("connection_options")?)?,
            tags: data.get("tags"),
            jump_host: data
                .get("jumphost")
                .map(|_| read_jump_host(&data))
                .transpose()?,
            legacy_algorithms: data.flag(LEGACY)?,
            variables: read_variables(&data.table("mcpguard_env")?)?,
        })
    }
}

fn read_options<'a>(all: &Table<'a>) -> Result<Vec<Options<'a>>, InventoryError> {
    let mut options = Vec::new();
    for plugin in Plugin::ALL {
        let table = all.table(plugin.name())?;
        if table.is_present() {
            let extras = table.table("extras")?;
            options.push(Options {
                plugin,
                attributes: Settings::attributes(&table)?,
                extras: extras.is_present().then_some(plugin.extras(&extras)?),
            });
        }
    }
    Ok(options)
}

/// nornir-salt hands this mapping to paramiko, and takes an empty or false one for none.
fn read_jump_host<'a>(data: &Table<'a>) -> Result<Option<JumpHost<'a>>, InventoryError> {
    if matches!(data.flag("jumphost"), Ok(Some(false))) {
        return Ok(None);
    }
    let table = data.table("jumphost")?;
    let jump_host = JumpHost {
        // People also write what they know from the device's own `extras`, such as `key_file`.
        settings: (Plugin::Paramiko.extras(&table)?).or(Plugin::Netmiko.extras(&table)?),
        legacy_algorithms: table.flag(LEGACY)?.unwrap_or(false),
    };
    Ok(table.keys().next().map(|_| jump_host))
}

fn read_variables<'a>(table: &Table<'a>) -> Result<Settings<'a>, InventoryError> {
    const KEYS: [&str; 4] = ["username", "password", "secret", "passphrase"];
    if let Some(unknown) = table.keys().find(|key| !KEYS.contains(key)) {
        return Err(table.fault(unknown, format!("unknown key; use {}", KEYS.join(", "))));
    }
    Plugin::Netmiko.extras(table)
}

/// The groups, known to have no cycle and no unknown parent.
pub(super) struct Groups<'a>(HashMap<&'a str, Layer<'a>>);

/// The layers of one host.
pub(super) struct Stack<'s, 'a> {
    /// The host, its groups depth first, and the defaults.
    pub(super) layers: Vec<&'s Layer<'a>>,
    /// The names of those groups.
    pub(super) groups: Vec<&'a str>,
}

pub(super) struct UnknownGroup<'a>(&'a str);

impl<'a> Groups<'a> {
    pub(super) fn read(table: &Table<'a>) -> Result<Self, InventoryError> {
        let layers = table
            .keys()
            .map(|name| Ok((name, Layer::read(&table.table(name)?)?)));
        let groups = Self(layers.collect::<Result<_, InventoryError>>()?);
        let mut heights = HashMap::new();
        for name in table.keys() {
            groups.height(table, name, &mut Vec::new(), &mut heights)?;
        }
        Ok(groups)
    }

    /// The length of the longest chain from a group up through its ancestors.
    fn height(
        &self,
        table: &Table<'a>,
        name: &'a str,
        chain: &mut Vec<&'a str>,
        heights: &mut HashMap<&'a str, usize>,
    ) -> Result<usize, InventoryError> {
        let known = heights.get(name).copied();
        if chain.len() + known.unwrap_or(1) > MAX_GROUP_DEPTH {
            let problem = format!("groups are nested more than {MAX_GROUP_DEPTH} deep");
            return Err(table.fault(name, problem));
        }
        if let Some(height) = known {
            return Ok(height);
        }
        if let Some(start) = chain.iter().position(|&link| link == name) {
            let problem = format!(
                "these groups inherit from each other: {:?}",
                &chain[start..]
            );
            return Err(table.fault(name, problem));
        }
        chain.push(name);
        let mut height = 1;
        for &parent in &self.0[name].groups {
            if !self.0.contains_key(parent) {
                return Err(UnknownGroup(parent).at(&table.table(name)?));
            }
            height = height.max(1 + self.height(table, parent, chain, heights)?);
        }
        chain.pop();
        heights.insert(name, height);
        Ok(height)
    }

    pub(super) fn stack<'s>(
        &'s self,
        host: &'s Layer<'a>,
        defaults: &'s Layer<'a>,
    ) -> Result<Stack<'s, 'a>, UnknownGroup<'a>> {
        let (mut layers, mut groups) = (vec![host], Vec::new());
        let mut seen = HashSet::new();
        let mut pending: Vec<&str> = host.groups.iter().rev().copied().collect();
        while let Some(name) = pending.pop() {
            if seen.insert(name) {
                let group = self.0.get(name).ok_or(UnknownGroup(name))?;
                layers.push(group);
                groups.push(name);
                pending.extend(group.groups.iter().rev());
            }
        }
        layers.push(defaults);
        Ok(Stack { layers, groups })
    }
}

impl<'a> Stack<'_, 'a> {
    /// The nearest layer's answer.
    pub(super) fn find<T>(&self, read: impl Fn(&Layer<'a>) -> Option<T>) -> Option<T> {
        self.layers.iter().find_map(|layer| read(layer))
    }

    /// A plugin's settings, if any layer has options for it.
    pub(super) fn options(&self, plugin: Plugin) -> Option<Settings<'a>> {
        // Nornir applies the defaults inside each group as it goes, so here they come straight
        // after the first group that has no parent, ahead of the host's later groups.
        let (defaults, others) = self.layers.split_last()?;
        let first_root = others.iter().position(|layer| layer.groups.is_empty())?;
        let (before, after) = others.split_at(first_root + 1);
        let layers = before.iter().chain([defaults]).chain(after);
        let found = layers
            .flat_map(|layer| &layer.options)
            .filter(|o| o.plugin == plugin);

        let attributes = found
            .clone()
            .map(|options| options.attributes)
            .reduce(Settings::or)?;
        // `extras` are inherited whole, not key by key.
        let extras = found.clone().find_map(|options| options.extras);
        Some(extras.unwrap_or_default().or(attributes))
    }
}

impl UnknownGroup<'_> {
    pub(super) fn at(&self, member: &Table<'_>) -> InventoryError {
        member.fault(
            "groups",
            format!("there is no group {:?}; define it or remove it", self.0),
        )
    }
}
