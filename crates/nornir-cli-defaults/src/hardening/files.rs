//! The shared files that the operator has listed.

use guardrail_core::Glob;
use serde::Deserialize;

use super::values::is_plain_path;

const SCHEME: &str = "nf://";

/// NorFab's own folder, which holds its keys, logs and job databases.
const PRIVATE: &str = "__norfab__";

/// Globs on `nf://` URLs.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "Vec<String>")]
pub(super) struct Files(Vec<Glob>);

impl TryFrom<Vec<String>> for Files {
    type Error = String;

    fn try_from(globs: Vec<String>) -> Result<Self, String> {
        match globs.iter().find(|glob| !glob.starts_with(SCHEME)) {
            Some(glob) => Err(format!("{glob:?} must start with {SCHEME}")),
            None => Ok(Self(globs.iter().map(|glob| Glob::new(glob)).collect())),
        }
    }
}

impl Files {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn allows(&self, url: &str) -> bool {
        is_public(url) && self.lists(url)
    }

    /// Whether the folder is listed, as by `nf://templates/*`.
    pub(super) fn allows_folder(&self, url: &str) -> bool {
        let folder = url.strip_suffix('/').unwrap_or(url);
        (url == SCHEME || is_public(folder)) && self.lists(&format!("{folder}/"))
    }

    fn lists(&self, url: &str) -> bool {
        self.0.iter().any(|glob| glob.matches(url))
    }
}

fn is_public(url: &str) -> bool {
    let path = url.strip_prefix(SCHEME);
    path.is_some_and(|path| is_plain_path(path) && !path.to_lowercase().contains(PRIVATE))
}
