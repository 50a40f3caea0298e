//! Commands that the operator allows although they are not known to be read-only.

use std::fmt;
use std::str::FromStr;

use serde::Deserialize;
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, Deserializer, MapAccess, Visitor};

use super::pattern::glob_matches;
use super::platform::{Platform, PlatformSet};

/// One entry of `tools.hardening.allow_commands`.
///
/// It is the words of one command, in which `*` stands for any characters within a word and a
/// final `...` for any further words. What is chained or piped to the command is still judged.
///
/// ```yaml
/// - clear counters ...
/// - command: test cable-diagnostics tdr interface *
///   platforms: [cisco_ios, cisco_xe]
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AllowedCommand {
    words: Vec<String>,
    open_ended: bool,
    platforms: PlatformSet,
}

/// Why an [`AllowedCommand`] cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum InvalidAllowance {
    /// It is empty, or would match every command.
    #[error(
        "an allowed command must start with a word that has no wildcard, as in `clear counters ...`"
    )]
    NoVerb,
    /// It is more than one plain command.
    #[error("an allowed command is one plain command, so it cannot contain {0:?}")]
    Character(char),
    /// It has `...` before its end.
    #[error("`...` can only be the last word of an allowed command; use `*` for one word")]
    Ellipsis,
    /// It applies nowhere.
    #[error(
        "`platforms` is empty; name a platform, or leave the key out to allow the command on all"
    )]
    NoPlatforms,
}

impl AllowedCommand {
    /// Limits the allowance to these platforms.
    pub fn only_on(self, platforms: PlatformSet) -> Self {
        Self { platforms, ..self }
    }

    pub(super) fn covers(&self, command: &str, platform: Platform, any_case: bool) -> bool {
        let mut typed = command.split_ascii_whitespace();
        self.platforms.contains(platform)
            && self.words.iter().all(|glob| {
                typed
                    .next()
                    .is_some_and(|word| glob_matches(glob.as_bytes(), word.as_bytes(), any_case))
            })
            && (self.open_ended || typed.next().is_none())
    }
}

impl FromStr for AllowedCommand {
    type Err = InvalidAllowance;

    fn from_str(text: &str) -> Result<Self, InvalidAllowance> {
        let is_special = |c: &char| !matches!(c, ' '..='~') || ";|&<>`?".contains(*c);
        if let Some(special) = text.trim().chars().find(is_special) {
            return Err(InvalidAllowance::Character(special));
        }
        let mut words: Vec<String> = text.split_whitespace().map(str::to_owned).collect();
        let open_ended = words.pop_if(|word| word == "...").is_some();
        if words.iter().any(|word| word.contains("...")) {
            return Err(InvalidAllowance::Ellipsis);
        }
        if words.first().is_none_or(|verb| verb.contains('*')) {
            return Err(InvalidAllowance::NoVerb);
        }
        Ok(Self {
            words,
            open_ended,
            platforms: PlatformSet::ALL,
        })
    }
}

impl<'de> Deserialize<'de> for AllowedCommand {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(TextOrTable)
    }
}

/// Unlike an untagged enum, this keeps the error that names a misspelt key or platform.
struct TextOrTable;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    command: String,
    platforms: Option<Vec<Platform>>,
}

impl<'de> Visitor<'de> for TextOrTable {
    type Value = AllowedCommand;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a command, or a mapping with `command` and `platforms`")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<AllowedCommand, E> {
        text.parse().map_err(E::custom)
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<AllowedCommand, A::Error> {
        let table = Table::deserialize(MapAccessDeserializer::new(map))?;
        let platforms = table
            .platforms
            .map_or(PlatformSet::ALL, PlatformSet::from_iter);
        if platforms.is_empty() {
            return Err(de::Error::custom(InvalidAllowance::NoPlatforms));
        }
        Ok(self
            .visit_str::<A::Error>(&table.command)?
            .only_on(platforms))
    }
}
