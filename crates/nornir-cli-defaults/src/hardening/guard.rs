//! The guard of one task: its profile, applied to the operator's settings and policy.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashMap;
use guardrail_core::Policy;
use guardrail_core::redaction::{MARKER, contains_marker};
use serde::Deserialize;
use serde_json::Value;
use task_metadata::{Object, Task};

use super::commands::{Commands, spelt_out};
use super::consent::{self, ConsentNeeded};
use super::kind::{Kind, check_not_rendered};
use super::platforms::Readings;
use super::profile::{self, Effect, Extent, Known, Profile};
use super::refusal::{Cause, Problem, Refusal};
use super::{Layers, schema, values};
use crate::hosts::{Fleet, Targets, empty_filter};

/// What the result guardrails that NorFab declares put in place of a secret.
const NORFAB_MARKER: &str = "REDACTED";

/// What may become of a call that is not refused.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub enum Verdict {
    /// It may run.
    Runs,
    /// It may run only if a person agrees.
    NeedsConsent(ConsentNeeded),
}

/// The devices that a call occupies while it runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reach {
    /// None.
    Nothing,
    /// These, each as the names of a worker and of its host.
    Hosts(Vec<(String, String)>),
    /// Any device of the Nornir service.
    Service,
}

/// How a task reads a worker's jobs, which belong to the callers who started them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum JobAccess {
    /// It returns the job that its `uuid` argument names.
    Details,
    /// It returns a list of jobs, each with a `uuid`.
    List,
}

/// Checks the calls to one task.
#[derive(Clone, Debug)]
pub struct TaskGuard {
    layers: Arc<Layers>,
    profile: &'static Profile,
    known: Known,
    rules: HashMap<String, Rule>,
    /// The task's place under `trust_arguments`.
    path: String,
    missing_consent: Option<ConsentNeeded>,
}

/// What the profile, the schema and the operator say of one argument.
#[derive(Clone, Copy, Debug, Default)]
struct Rule {
    kind: Option<&'static Kind>,
    declared: bool,
    trusted: bool,
}

/// What a call's arguments ask for, as far as the checks on commands go.
#[derive(Default)]
struct Request<'a> {
    commands: Option<(&'a Value, Rule)>,
    separator: Option<&'a str>,
    template: Option<&'a str>,
    parsed: bool,
    /// Whether a filter is worth the full test for emptiness.
    suspect_filter: bool,
}

impl TaskGuard {
    pub(super) fn new(layers: Arc<Layers>, service: &str, task: &Task, policy: &Policy) -> Self {
        let found = profile::find(service, &task.name);
        let mut rules = HashMap::<String, Rule>::default();
        for (&name, &kind) in &found.kinds {
            rules.entry(name.to_owned()).or_default().kind = Some(kind);
        }
        let input_schema = schema::without_job(&task.input_schema);
        let is_open = schema::is_open(&input_schema);
        let also_taken = found.profile.undeclared.keys().filter(|_| is_open);
        for name in schema::declared(&input_schema).chain(also_taken) {
            rules.entry(name.clone()).or_default().declared = true;
        }
        let trusted = layers.trust_arguments.get(service);
        for name in trusted
            .and_then(|t| t.get(&task.name))
            .into_iter()
            .flatten()
        {
            rules.entry(name.clone()).or_default().trusted = true;
        }
        let needs_consent = layers.arguments
            && found.profile.effect != Effect::Reads
            && !consent::is_given(policy, service, &task.name);
        Self {
            layers,
            profile: found.profile,
            known: found.known,
            rules,
            path: format!("{service}.{}", task.name),
            missing_consent: needs_consent.then(|| ConsentNeeded {
                service: service.to_owned(),
                task: task.name.clone(),
                does: &found.profile.does,
            }),
        }
    }

    /// Decides on a call. The arguments may be of any type: the schema is checked afterwards.
    pub fn check(&self, arguments: &Object, fleet: &Fleet) -> Result<Verdict, Refusal> {
        if let Some(marker) = self.marker_in(arguments) {
            return Err(Cause::Marker(marker).into());
        }
        let mut request = Request::default();
        for (name, value) in arguments {
            let rule = self.rules.get(name).copied().unwrap_or_default();
            if self.layers.arguments && !rule.trusted {
                self.check_argument(name, value, rule, arguments)
                    .map_err(|problem| Refusal::argument(&self.path, name, problem))?;
            }
            request.note(value, rule);
        }
        if self.layers.arguments
            && request.suspect_filter
            && let Some(filter) = empty_filter(arguments)
        {
            return Err(Cause::EmptyFilter(filter).into());
        }
        self.check_commands(&request, arguments, fleet)?;
        let missing_consent = self.missing_consent.clone();
        Ok(missing_consent.map_or(Verdict::Runs, Verdict::NeedsConsent))
    }

    /// NorFab's marker is an ordinary word, which a reading task may well search for.
    fn marker_in(&self, arguments: &Object) -> Option<&'static str> {
        if !self.layers.secrets {
            return None;
        }
        if contains_marker(arguments) {
            return Some(MARKER);
        }
        let has_word = |text: &str| values::has_word(text, NORFAB_MARKER);
        let is_written = self.profile.effect != Effect::Reads
            && arguments.values().any(|v| values::any_text(v, &has_word));
        is_written.then_some(NORFAB_MARKER)
    }

    fn check_argument(
        &self,
        name: &str,
        value: &Value,
        rule: Rule,
        arguments: &Object,
    ) -> Result<(), Problem> {
        if let Some(problem) = self.never_passes(name, rule) {
            return Err(problem);
        }
        match (rule.kind, self.known) {
            (Some(kind), _) => kind.check(value, arguments, &self.layers.files),
            (None, Known::Nothing) => Ok(()),
            (None, _) => check_not_rendered(value, &self.layers.files),
        }
    }

    /// Why the argument is refused whatever its value, if it is.
    fn never_passes(&self, name: &str, rule: Rule) -> Option<Problem> {
        let by_kind = rule.kind.and_then(|k| k.never_passes(&self.layers.files));
        // Only a service that declares FT applies it.
        if name == "FT" && rule.kind.is_some() && !rule.declared {
            return Some(Problem::IgnoredFilter);
        }
        if by_kind.is_some() || self.known != Known::Task {
            return by_kind;
        }
        if rule.declared {
            return rule.kind.is_none().then_some(Problem::Unprofiled);
        }
        let loose = name.replace('-', "_");
        let declared = self.rules.iter().filter(|(_, rule)| rule.declared);
        let names = declared.map(|(name, _)| name);
        let meant = names.filter(|name| name.eq_ignore_ascii_case(&loose)).min();
        Some(meant.map_or(Problem::Undeclared, |m| Problem::Misspelt(m.clone())))
    }

    fn check_commands(
        &self,
        request: &Request<'_>,
        arguments: &Object,
        fleet: &Fleet,
    ) -> Result<(), Cause> {
        let Some((value, rule)) = request.commands.filter(|(value, _)| !value.is_null()) else {
            return Ok(());
        };
        let commands = Commands {
            layers: &self.layers,
            readings: self.readings(arguments, fleet),
            trusted: rule.trusted,
            separator: request.separator,
            parsed: request.parsed || self.profile.parses,
            template: request.template,
        };
        let mut items = values::items(value).iter();
        items.try_for_each(|item| commands.check(item.as_str().ok_or(Cause::NotText)?))
    }

    fn readings(&self, arguments: &Object, fleet: &Fleet) -> Readings {
        let platforms = &self.layers.platforms;
        let Targets::Known(targets) = fleet.targets(arguments) else {
            return platforms.for_any_host(fleet);
        };
        if self.profile.reach != Extent::HostsOfMatchingWorkers {
            return platforms.for_hosts(targets.iter().map(|target| target.host));
        }
        let workers: BTreeSet<_> = targets.iter().map(|target| target.worker).collect();
        let reached = fleet.hosts().filter(|t| workers.contains(t.worker));
        platforms.for_hosts(reached.map(|target| target.host))
    }

    /// What to add when a declared rule rejects a harmless short form, such as `sh ver`.
    pub fn hint(&self, arguments: &Object, fleet: &Fleet) -> Option<String> {
        let kind_of = |name: &String| self.rules.get(name)?.kind;
        let carries_commands = |name| matches!(kind_of(name), Some(Kind::Commands));
        let (_, value) = arguments.iter().find(|&(name, _)| carries_commands(name))?;
        let readings = self.readings(arguments, fleet);
        let texts = values::items(value).iter().filter_map(Value::as_str);
        let full = texts
            .flat_map(str::lines)
            .find_map(|c| spelt_out(c, readings))?;
        Some(format!("Spell the command out, as in `{full}`."))
    }

    /// The input schema of the guard's own `task`, without the arguments that are refused whatever
    /// their value.
    pub fn published_schema(&self, task: &Task) -> Object {
        let mut published = schema::without_job(&task.input_schema);
        if !self.layers.arguments || self.known == Known::Nothing {
            return published;
        }
        let mut rules: Vec<_> = self.rules.iter().collect();
        rules.sort_unstable_by_key(|&(name, _)| name);
        for (name, &rule) in rules {
            match self.never_passes(name, rule).filter(|_| !rule.trusted) {
                Some(problem) => {
                    let refusal = Refusal::argument(&self.path, name, problem);
                    schema::refuse(&mut published, name, &refusal.to_string());
                }
                None if self.known == Known::Task && schema::is_open(&task.input_schema) => {
                    schema::declare(&mut published, name);
                }
                None => {}
            }
        }
        if self.known == Known::Task {
            published.insert("additionalProperties".to_owned(), false.into());
        }
        schema::prune_definitions(&mut published);
        published
    }

    /// The devices that the call occupies, whatever the switches are.
    pub fn reach(&self, arguments: &Object, fleet: &Fleet) -> Reach {
        match self.profile.reach {
            Extent::Nothing => Reach::Nothing,
            Extent::HostsOfMatchingWorkers | Extent::Service => Reach::Service,
            Extent::FilteredHosts => match fleet.targets(arguments) {
                Targets::Unknown(_) => Reach::Service,
                Targets::Known(targets) => {
                    let names = targets
                        .iter()
                        .map(|t| (t.worker.to_owned(), t.host.name.clone()));
                    Reach::Hosts(names.collect())
                }
            },
        }
    }

    /// Whether the workers may have other hosts after the task has run.
    pub fn changes_fleet(&self) -> bool {
        self.profile.changes_fleet
    }

    /// How the task reads jobs, if it does. Who owns which job is for the caller to enforce.
    pub fn job_access(&self) -> Option<JobAccess> {
        self.profile.jobs
    }
}

impl<'a> Request<'a> {
    fn note(&mut self, value: &'a Value, rule: Rule) {
        match rule.kind {
            Some(Kind::Commands) => self.commands = Some((value, rule)),
            Some(Kind::Separator) => self.separator = value.as_str(),
            Some(Kind::StockTemplate) => self.template = value.as_str(),
            Some(kind) if kind.is_filter() => self.suspect_filter |= values::may_be_empty(value),
            Some(kind) if kind.is_parser() => self.parsed |= !value.is_null() && value != false,
            _ => {}
        }
    }
}
