//! The filter arguments that both tasks take.

use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use task_metadata::Object;

use crate::hosts::{FILTER_NAMES, Filters};

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a string or a list of strings")]
#[schemars(inline)]
pub(super) enum Texts {
    One(String),
    Many(Vec<String>),
}

// A task's own arguments, and the filters beside them.
#[derive(JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "UPPERCASE")]
#[expect(
    dead_code,
    reason = "only its schema is used; `Filters` reads the values"
)]
pub(super) struct WithFilters<Own> {
    #[serde(flatten)]
    own: Own,
    /// Exact host names. With several filters, a host must pass them all; with none, every host
    /// is selected.
    fl: Option<Texts>,
    /// Globs on the host name, such as `leaf-*`.
    fb: Option<Texts>,
    /// Text that the host name contains.
    fc: Option<Texts>,
    /// Regular expressions to search for in the host name.
    fr: Option<Texts>,
    /// A group that the host is in, directly or through another group.
    fg: Option<String>,
    /// Globs on the platform, such as `cisco_*`.
    fm: Option<Texts>,
    /// Globs on the host's address.
    fh: Option<Texts>,
    /// IP prefixes that hold the host's address, such as `192.0.2.0/24`.
    fp: Option<Texts>,
    /// Tags, of which the host needs one.
    ft: Option<Texts>,
    /// Globs on the names of hosts to leave out.
    fx: Option<Texts>,
    /// Select the hosts that the other filters do not.
    r#fn: Option<bool>,
}

/// Parts a call's arguments into the task's own and the filters.
pub(super) fn split<Own: DeserializeOwned>(
    mut arguments: Object,
) -> Result<(Own, Filters), String> {
    let filters = Filters::from_arguments(&arguments).map_err(|error| error.to_string())?;
    arguments.retain(|name, _| !FILTER_NAMES.contains(&name.as_str()));
    let own = serde_path_to_error::deserialize(Value::Object(arguments));
    // The message may quote an argument's name, which is the caller's text.
    let own = own.map_err(|error| error.to_string().replace(char::is_control, "\u{fffd}"))?;
    Ok((own, filters))
}
