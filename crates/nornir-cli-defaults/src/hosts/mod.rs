//! Which devices a call is for: nornir-salt's host filters, and the hosts of a NorFab's workers.
//!
//! ```
//! use nornir_cli_defaults::hosts::{Filters, Host};
//! use serde_json::json;
//!
//! let hosts = [Host::named("spine-1"), Host::named("leaf-1"), Host::named("leaf-2")];
//! let arguments = serde_json::from_value(json!({"FB": "leaf-*", "FX": "*-2"}))?;
//! assert_eq!(Filters::from_arguments(&arguments)?.select(&hosts)?, [&hosts[1]]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod arguments;
mod filters;
mod fleet;
mod prefix;
#[cfg(test)]
mod tests;

pub use arguments::{FILTER_NAMES, empty_filter};
pub use filters::{FilterError, Filters};
pub use fleet::{Fleet, FleetError, Target, Targets};

/// What filters see of a device. It holds no credentials, so of Nornir's `data` only the tags.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Host {
    /// The name in the inventory.
    pub name: String,
    /// The address or DNS name.
    pub hostname: Option<String>,
    /// The port, if the inventory gives one.
    pub port: Option<u16>,
    /// The platform as the inventory spells it.
    pub platform: Option<String>,
    /// The groups that the host itself lists.
    pub groups: Vec<String>,
    /// Those groups and all their ancestors; `None` if they are not known.
    pub all_groups: Option<Vec<String>>,
    /// The `tags` of its data, inherited or its own; `None` if they are not known.
    pub tags: Option<Vec<String>>,
}

impl Host {
    /// A host of which only the name is known.
    pub fn named(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            ..Self::default()
        }
    }
}

impl AsRef<Host> for Host {
    fn as_ref(&self) -> &Host {
        self
    }
}
