//! The `get_nornir_hosts` task: list the inventory's devices.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use task_metadata::{Mcp, McpMetadata, Object, Task};

use super::annotated;
use super::filter_arguments::{WithFilters, split};
use crate::hosts::{Filters, Host};

const DESCRIPTION: &str = "Lists the network devices in the inventory, or those that the filters \
    select. No device is contacted.";

/// The declaration of `get_nornir_hosts`.
pub fn get_nornir_hosts() -> Task {
    let metadata = McpMetadata {
        tool: annotated(json!({
            "title": "Get Nornir Hosts",
            "readOnlyHint": true,
            "destructiveHint": false,
            "idempotentHint": true,
            "openWorldHint": false,
        })),
        ..McpMetadata::default()
    };
    Task::new::<WithFilters<Declared>, Output>("get_nornir_hosts", DESCRIPTION)
        .with_mcp(Mcp::Published(metadata))
}

/// The arguments of a `get_nornir_hosts` call. Deserializing refuses any others.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Object")]
pub struct GetNornirHostsArguments {
    /// The devices to list.
    pub filters: Filters,
    /// Whether to answer with [`HostDetails`] by name, rather than a list of names.
    pub details: bool,
}

impl TryFrom<Object> for GetNornirHostsArguments {
    type Error = String;

    fn try_from(arguments: Object) -> Result<Self, String> {
        let (Declared { details }, filters) = split(arguments)?;
        Ok(Self { filters, details })
    }
}

/// A device. Whatever the inventory leaves unset reads `None`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct HostDetails {
    platform: String,
    hostname: String,
    port: String,
    groups: Vec<String>,
    username: String,
}

impl HostDetails {
    /// Describes a host as NorFab does.
    pub fn new(host: &Host, username: Option<&str>) -> Self {
        let text = |value: Option<&str>| value.unwrap_or("None").to_owned();
        Self {
            platform: text(host.platform.as_deref()),
            hostname: text(host.hostname.as_deref()),
            port: text(host.port.map(|port| port.to_string()).as_deref()),
            groups: host.groups.clone(),
            username: text(username),
        }
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Declared {
    /// Give each device's platform, address, port, groups and user name too.
    #[serde(default)]
    details: bool,
}

#[derive(JsonSchema)]
#[serde(untagged)]
#[schemars(inline)]
#[expect(dead_code, reason = "only its schema is used")]
enum Output {
    /// The names.
    Names(Vec<String>),
    /// The details, by name.
    Details(BTreeMap<String, HostDetails>),
    /// No device matched.
    NoMatch,
}
