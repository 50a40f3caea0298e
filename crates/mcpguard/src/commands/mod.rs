//! One module for each subcommand, and what they share.

pub(crate) mod check;
pub(crate) mod demo;
pub(crate) mod evidence;
pub(crate) mod pins;
pub(crate) mod proxy;
pub(crate) mod redact;
pub(crate) mod review;
pub(crate) mod screen;
mod servers;
pub(crate) mod serving;
pub(crate) mod token;
pub(crate) mod worker;

use std::path::Path;

use fastmcp_worker::Settings;
use mcp_gate::settings::SettingsError;
use serde_json::Value;

use crate::failure::Failure;

/// The worker settings in a `--config` file, or the defaults.
fn worker_settings(config: Option<&Path>) -> Result<Settings, Failure> {
    read_settings(config, Settings::parse)
}

fn read_settings<T>(
    config: Option<&Path>,
    parse: impl FnOnce(Value) -> Result<T, SettingsError>,
) -> Result<T, Failure> {
    let source = config.map(norfab_inventory::read_file).transpose()?;
    let origin = config
        .map(|path| path.display().to_string())
        .unwrap_or_default();
    parse(source.unwrap_or_default()).map_err(|source| Failure::Settings { origin, source })
}
