//! Bounds on what another server may return.

use guardrail_core::Glob;
use serde::Deserialize;
use serde_json::Value;

/// Passed only where `media_types` names them exactly.
const EXECUTABLES: &[&str] = &[
    "application/java-archive",
    "application/vnd.microsoft.portable-executable",
    "application/x-dosexec",
    "application/x-executable",
    "application/x-mach-binary",
    "application/x-msdownload",
    "application/x-sharedlib",
];

/// Bounds on a relayed result. Its size and time are bounded where it is read.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ResultLimits {
    /// Content blocks, messages or resource contents in one result.
    pub result_items: usize,
    /// Levels of arrays and objects.
    pub result_nesting: usize,
    /// The media types of binary content.
    pub media_types: Vec<Glob>,
}

impl Default for ResultLimits {
    fn default() -> Self {
        Self {
            result_items: 10_000,
            result_nesting: 100,
            media_types: vec![Glob::new("*")],
        }
    }
}

impl ResultLimits {
    /// The keys of these settings.
    pub const KEYS: &[&str] = &["result_items", "result_nesting", "media_types"];

    pub(super) fn check(&self, result: &Value) -> Result<(), String> {
        let (items, nesting) = (self.result_items, self.result_nesting);
        let mut lists = super::media::LISTS
            .iter()
            .filter_map(|name| result[name].as_array());
        if lists.any(|list| list.len() > items) {
            return Err(format!(
                "It has more items than the limit of {items} (`limits.result_items`)."
            ));
        }
        if guardrail_core::nests_past(result, nesting) {
            return Err(format!(
                "It nests deeper than the limit of {nesting} levels (`limits.result_nesting`)."
            ));
        }
        Ok(())
    }

    pub(super) fn allows_media(&self, media_type: &str) -> bool {
        let is_executable = EXECUTABLES.contains(&media_type);
        let mut allowed = self.media_types.iter();
        allowed.any(|glob| {
            if is_executable {
                glob.as_str() == media_type
            } else {
                glob.matches(media_type)
            }
        })
    }
}
