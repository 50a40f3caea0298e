//! The folder that holds what mcpguard remembers between runs.

use std::path::PathBuf;

use etcetera::BaseStrategy;
use gate_store::Store;

use crate::failure::Failure;

/// `MCPGUARD_STATE_DIR`, or else the platform's place for state.
pub(crate) fn folder() -> Result<PathBuf, Failure> {
    if let Some(folder) = chosen_folder() {
        return Ok(folder);
    }
    let platform = etcetera::base_strategy::choose_native_strategy().map_err(|_| {
        Failure::Usage(
            "there is no home folder to keep state in; set MCPGUARD_STATE_DIR".to_owned(),
        )
    })?;
    Ok(platform
        .state_dir()
        .unwrap_or_else(|| platform.data_dir())
        .join("mcpguard"))
}

pub(crate) fn chosen_folder() -> Option<PathBuf> {
    std::env::var_os("MCPGUARD_STATE_DIR")
        .filter(|folder| !folder.is_empty())
        .map(PathBuf::from)
}

pub(crate) fn store() -> Result<Store, Failure> {
    Ok(Store::open(&folder()?)?)
}
