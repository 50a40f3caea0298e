//! The kinds of argument, and which values each accepts.

use std::sync::OnceLock;

use regex::Regex;
use serde::Deserialize;
use serde_json::Value;
use task_metadata::Object;

use super::files::Files;
use super::refusal::Problem;
use super::values;

/// What an argument carries. The strings complete the sentence "It ...".
#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum Kind {
    /// Any value is harmless.
    Inert,
    /// Only a boolean is: other types have other meanings.
    Flag,
    /// A flag that turns on a stock parser.
    Parser,
    OneOf(Vec<String>),
    Range(f64, f64),
    Pattern {
        regex: LazyRegex,
        expects: String,
    },
    /// Any value that mentions none of these, in any case.
    Without(Vec<String>),
    /// Accepted only while another argument is absent or has one of these values.
    OnlyWith {
        argument: String,
        values: Vec<String>,
        kind: Box<Kind>,
    },
    Filter,
    /// `FR`, a host filter that is also a [`Kind::Regex`].
    RegexFilter,
    /// `FO`, which can read any attribute of a host and call its methods.
    QueryFilter,
    /// A regular expression that the worker evaluates with no time limit.
    Regex,
    Oid,
    /// Operational commands, for the reader.
    Commands,
    /// What stands for a line break in the commands.
    Separator,
    /// Configuration or other text that the worker renders.
    Text,
    /// A NETCONF subtree filter, which the worker renders too.
    Subtree,
    /// A `ttp://` template from the ttp_templates package.
    StockTemplate,
    /// The name of a getter in that package.
    StockGetter,
    /// Only a file that the operator lists.
    File(String),
    /// The same, where any other value would run code.
    CodeFile(String),
    /// Only a folder of such files.
    Folder,
    Refused(String),
    Code(String),
    /// The worker supplies it, though its schema asks the caller for it.
    Internal,
}

/// Compiled when first used, as most workers never need it and it would slow their start.
#[derive(Debug, Deserialize)]
#[serde(transparent)]
pub(super) struct LazyRegex {
    source: String,
    #[serde(skip)]
    compiled: OnceLock<Option<Regex>>,
}

impl LazyRegex {
    pub(super) fn get(&self) -> Option<&Regex> {
        let compile = || Regex::new(&self.source).ok();
        self.compiled.get_or_init(compile).as_ref()
    }
}

impl Kind {
    /// Why the argument is refused whatever its value, if it is.
    pub(super) fn never_passes(&self, files: &Files) -> Option<Problem> {
        let refused = |why: &str| Some(Problem::Refused(why.to_owned()));
        match self {
            Self::Refused(why) => refused(why),
            Self::Code(why) => Some(Problem::Code(why.clone())),
            Self::Separator => refused("splits one command into several"),
            Self::Internal => refused("is set by the worker"),
            Self::File(_) | Self::CodeFile(_) | Self::Folder if files.is_empty() => {
                Some(self.unlisted())
            }
            _ => None,
        }
    }

    fn unlisted(&self) -> Problem {
        let why = match self {
            Self::File(why) | Self::CodeFile(why) => why,
            _ => "is a path among the shared files",
        };
        Problem::Unlisted {
            why: why.to_owned(),
            runs_code: matches!(self, Self::CodeFile(_)),
        }
    }

    /// Checks a value. `arguments` are all those of the call.
    pub(super) fn check(
        &self,
        value: &Value,
        arguments: &Object,
        files: &Files,
    ) -> Result<(), Problem> {
        if let Some(problem) = self.never_passes(files) {
            return Err(problem);
        }
        match self {
            // Null is the default of every argument; the schema decides where it may be spelt out.
            _ if value.is_null() => Ok(()),
            Self::Inert | Self::Filter => Ok(()),
            Self::Text | Self::Commands => check_not_rendered(value, files),
            Self::Subtree => {
                check_not_rendered(value, files)?;
                self.check_items(value, files)
            }
            Self::OnlyWith {
                argument,
                values,
                kind,
            } => match arguments.get(argument).and_then(Value::as_str) {
                Some(other) if !values.iter().any(|allowed| allowed == other) => {
                    Err(Problem::OnlyWith(argument.clone(), values.join(" or ")))
                }
                _ => kind.check(value, arguments, files),
            },
            _ => self.check_items(value, files),
        }
    }

    fn check_items(&self, value: &Value, files: &Files) -> Result<(), Problem> {
        let is_flag = matches!(self, Self::Flag | Self::Parser);
        let items = if is_flag {
            std::slice::from_ref(value)
        } else {
            values::items(value)
        };
        if items.iter().all(|item| self.accepts(item, files)) {
            return Ok(());
        }
        Err(self
            .expected()
            .map_or_else(|| self.unlisted(), Problem::Expected))
    }

    fn accepts(&self, item: &Value, files: &Files) -> bool {
        match (self, item) {
            (Self::Flag | Self::Parser, _) => item.is_boolean(),
            (Self::Range(least, most), _) => {
                item.as_f64().is_some_and(|n| (*least..=*most).contains(&n))
            }
            (Self::Without(words), _) => !values::any_text(item, &|text| {
                let text = text.to_lowercase();
                words.iter().any(|word| text.contains(word))
            }),
            (Self::QueryFilter, Value::Object(query)) => values::is_harmless_query(query),
            (_, Value::String(text)) => self.accepts_text(text, files),
            _ => false,
        }
    }

    fn accepts_text(&self, text: &str, files: &Files) -> bool {
        match self {
            Self::OneOf(allowed) => allowed.iter().any(|value| value == text),
            Self::Pattern { regex, .. } => regex.get().is_some_and(|r| r.is_match(text)),
            Self::Regex | Self::RegexFilter => values::is_quick_regex(text),
            Self::Oid => values::is_harmless_oid(text),
            Self::Subtree => values::is_plain_xml(text) || files.allows(text),
            Self::StockTemplate => values::is_stock_template(text) || files.allows(text),
            Self::StockGetter => values::is_stock_getter(text),
            Self::File(_) | Self::CodeFile(_) => files.allows(text),
            Self::Folder => files.allows_folder(text),
            _ => false,
        }
    }

    /// Completes the sentence "It must be ...".
    fn expected(&self) -> Option<String> {
        let words = match self {
            Self::OneOf(allowed) => return Some(format!("one of {}", allowed.join(", "))),
            Self::Range(least, most) => return Some(format!("a number from {least} to {most}")),
            Self::Without(words) => return Some(format!("free of {}", words.join(", "))),
            Self::Pattern { expects, .. } => expects,
            Self::Flag | Self::Parser => "true or false",
            Self::Regex | Self::RegexFilter => {
                "a short regular expression, with few repetitions and none on a group"
            }
            Self::QueryFilter => {
                "a query on name, hostname, platform, groups, role, site or the like, \
                 as other attributes hold credentials"
            }
            Self::Oid => {
                "a numeric OID that is neither inside nor above the tables that hold communities \
                 (1.3.6.1.6 and 1.3.6.1.2.1.47.1.2)"
            }
            Self::Subtree => "plain XML elements, without declarations or comments",
            Self::StockTemplate => {
                "a stock template such as ttp://platform/cisco_ios_show_ip_arp.txt, other than \
                 those for ping, or a file listed in tools.hardening.files"
            }
            Self::StockGetter => "the name of a stock getter such as interfaces, other than ping",
            _ => return None,
        };
        Some(words.to_owned())
    }

    pub(super) fn is_filter(&self) -> bool {
        matches!(self, Self::Filter | Self::RegexFilter | Self::QueryFilter)
    }

    pub(super) fn is_parser(&self) -> bool {
        match self {
            Self::OnlyWith { kind, .. } => kind.is_parser(),
            other => matches!(other, Self::Parser),
        }
    }
}

/// Refuses text, at any depth, that the worker would replace before it is sent.
pub(super) fn check_not_rendered(value: &Value, files: &Files) -> Result<(), Problem> {
    if values::any_text(value, &values::is_template) {
        return Err(Problem::Template);
    }
    if values::any_text(value, &|text| values::is_url(text) && !files.allows(text)) {
        return Err(Problem::Url);
    }
    Ok(())
}
