//! Host filters, with the meaning that they have in nornir-salt's `FFun`.

use foldhash::HashSet;
use guardrail_core::{Glob, Pattern};
use task_metadata::Object;

use super::Host;
use super::arguments::{items, negated};
use super::prefix::{Prefix, parse_address};

/// Each pattern is tried on each host. Plain names are looked up, and so have no limit.
const MAX_PATTERNS: usize = 1000;

/// In `FL`, this name stands for every host.
const ALL: &str = "_all_";

/// Why the hosts of a call cannot be told.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say what each field is")]
pub enum FilterError {
    #[error("filter {filter} must be {expected}, or be left out")]
    WrongType {
        filter: &'static str,
        expected: &'static str,
    },
    #[error("filter {filter} has a pattern that cannot be used: {cause}")]
    BadPattern { filter: &'static str, cause: String },
    #[error("filter {filter} has more than {MAX_PATTERNS} patterns; list the hosts in FL instead")]
    TooManyPatterns { filter: &'static str },
    #[error("filter FO is not supported; select hosts with FL, FB, FG or another filter")]
    FilterObject,
    #[error(
        "filter {filter} needs the {missing} of host {host:?}; add a filter that leaves it out"
    )]
    MissingData {
        filter: &'static str,
        missing: &'static str,
        host: String,
    },
    #[error("no worker is known to have a host named {0:?}")]
    UnseenHost(String),
    #[error("no known host matches the filters")]
    NoKnownHost,
    #[error("the hosts of worker {0:?} are not known")]
    UnlistedWorker(String),
}

/// The host filters of one call. A host must pass them all; `FN` then selects the others.
#[derive(Clone, Debug, Default)]
pub struct Filters {
    tests: Vec<Test>,
    negated: bool,
}

impl Filters {
    /// Reads the filters among a call's arguments, and ignores the other arguments.
    pub fn from_arguments(arguments: &Object) -> Result<Self, FilterError> {
        let mut tests = Vec::new();
        // Cheap tests come first. The order does not change the selection.
        for filter in [
            "FO", "FL", "FG", "FT", "FB", "FX", "FM", "FH", "FC", "FP", "FR",
        ] {
            if let Some(items) = items(arguments, filter)? {
                tests.extend(Test::new(filter, &items)?);
            }
        }
        let negated = negated(arguments)?;
        Ok(Self { tests, negated })
    }

    /// The selected hosts, in the order given.
    ///
    /// Fails if the answer depends on something that a host lacks, such as the IP address
    /// behind a DNS name.
    pub fn select<'a, H: AsRef<Host>>(
        &self,
        hosts: impl IntoIterator<Item = &'a H> + Clone,
    ) -> Result<Vec<&'a H>, FilterError> {
        let mut selected = Vec::new();
        for host in hosts.clone() {
            if self.passes(host.as_ref())? == self.negated {
                continue;
            }
            // nornir-salt negates by handing the other hosts' names to FL.
            if self.negated && host.as_ref().name == ALL {
                return Ok(hosts.into_iter().collect());
            }
            selected.push(host);
        }
        Ok(selected)
    }

    /// The names outside which nothing is selected, if the filters list them.
    pub(super) fn only_names(&self) -> Option<&HashSet<String>> {
        let listed = self.tests.iter().find_map(|test| match test {
            Test::Listed(names) => Some(names),
            Test::Name(globs) if globs.patterns.is_empty() => Some(&globs.literals),
            _ => None,
        });
        listed.filter(|_| !self.negated)
    }

    /// The names that the filters ask for outright.
    pub(super) fn named_hosts(&self) -> impl Iterator<Item = &String> {
        let names = self.tests.iter().filter_map(|test| match test {
            Test::Listed(names) => Some(names),
            Test::Name(globs) => Some(&globs.literals),
            _ => None,
        });
        names.flatten()
    }

    /// One failed test settles the matter, even if another cannot be run.
    fn passes(&self, host: &Host) -> Result<bool, FilterError> {
        let mut verdict = Ok(true);
        for test in &self.tests {
            match test.passes(host) {
                Ok(true) => {}
                Ok(false) => return Ok(false),
                Err(error) => verdict = Err(error),
            }
        }
        verdict
    }
}

#[derive(Clone, Debug)]
enum Test {
    Listed(HashSet<String>),
    Group(String),
    Tagged(HashSet<String>),
    Name(Globs),
    NotName(Globs),
    Platform(Globs),
    Hostname(Globs),
    NameContains(Vec<String>),
    Within(Vec<Prefix>),
    NameSearch(Vec<Pattern>),
}

impl Test {
    /// `None` for a filter that every host passes.
    fn new(filter: &'static str, items: &[&str]) -> Result<Option<Self>, FilterError> {
        let owned = || items.iter().map(|&item| item.to_owned());
        Ok(Some(match filter {
            "FL" if items.contains(&ALL) => return Ok(None),
            "FL" => Self::Listed(owned().collect()),
            "FG" => Self::Group(items.concat()),
            "FT" => Self::Tagged(owned().collect()),
            "FB" => Self::Name(Globs::new(filter, items)?),
            "FX" => Self::NotName(Globs::new(filter, items)?),
            "FM" => Self::Platform(Globs::new(filter, items)?),
            "FH" => Self::Hostname(Globs::new(filter, items)?),
            _ if items.len() > MAX_PATTERNS => return Err(FilterError::TooManyPatterns { filter }),
            "FC" => Self::NameContains(owned().collect()),
            // nornir-salt passes over a prefix that it cannot read.
            "FP" => Self::Within(items.iter().copied().filter_map(Prefix::parse).collect()),
            _ => {
                let patterns = items.iter().map(|item| Pattern::new(item));
                let patterns = patterns.collect::<Result<_, _>>();
                Self::NameSearch(patterns.map_err(|cause| bad_pattern(filter, cause))?)
            }
        }))
    }

    fn passes(&self, host: &Host) -> Result<bool, FilterError> {
        let lacks = |filter, missing| FilterError::MissingData {
            filter,
            missing,
            host: host.name.clone(),
        };
        Ok(match self {
            Self::Listed(names) => names.contains(&host.name),
            Self::Group(group) if host.groups.contains(group) => true,
            Self::Group(group) => {
                let groups = host.all_groups.as_ref();
                groups
                    .ok_or_else(|| lacks("FG", "parent groups"))?
                    .contains(group)
            }
            Self::Tagged(wanted) => {
                let tags = host.tags.as_ref().ok_or_else(|| lacks("FT", "tags"))?;
                tags.iter().any(|tag| wanted.contains(tag))
            }
            Self::Name(globs) => globs.matches(&host.name),
            Self::NotName(globs) => !globs.matches(&host.name),
            Self::Platform(globs) => globs.matches(
                host.platform
                    .as_ref()
                    .ok_or_else(|| lacks("FM", "platform"))?,
            ),
            Self::Hostname(globs) => globs.matches(
                host.hostname
                    .as_ref()
                    .ok_or_else(|| lacks("FH", "hostname"))?,
            ),
            Self::NameContains(parts) => parts.iter().any(|part| host.name.contains(part)),
            Self::Within(prefixes) => {
                let address = host.hostname.as_deref().and_then(parse_address);
                let address = address.ok_or_else(|| lacks("FP", "IP address"))?;
                prefixes.iter().any(|prefix| prefix.contains(address))
            }
            Self::NameSearch(patterns) => {
                let mut searches = patterns.iter().map(|pattern| pattern.search(&host.name));
                let decisive = searches.find(|found| !matches!(found, Ok(false)));
                let found = decisive.unwrap_or(Ok(false));
                found.map_err(|cause| bad_pattern("FR", cause))?
            }
        })
    }
}

fn bad_pattern(filter: &'static str, cause: impl ToString) -> FilterError {
    let cause = cause.to_string();
    FilterError::BadPattern { filter, cause }
}

/// Globs of which any may match.
#[derive(Clone, Debug)]
struct Globs {
    literals: HashSet<String>,
    patterns: Vec<Glob>,
}

impl Globs {
    fn new(filter: &'static str, items: &[&str]) -> Result<Self, FilterError> {
        let (patterns, literals): (Vec<&str>, Vec<&str>) = items
            .iter()
            .partition(|item| item.contains(['*', '?', '[']));
        if patterns.len() > MAX_PATTERNS {
            return Err(FilterError::TooManyPatterns { filter });
        }
        Ok(Self {
            literals: literals.into_iter().map(str::to_owned).collect(),
            patterns: patterns.into_iter().map(Glob::new).collect(),
        })
    }

    fn matches(&self, text: &str) -> bool {
        self.literals.contains(text) || self.patterns.iter().any(|glob| glob.matches(text))
    }
}
