//! Secrets in structured data, known by the names of their fields.

use guardrail_core::redaction::Field;
use serde_json::Value;

use super::names::{self, Kind, SHARED_KEY_CONTEXT};
use super::snmp::{self, ROUTING_CONTEXT};
use super::statements::BARE_AUTHENTICATION;
use super::words::{self, Form, Role};

/// Fields that carry the value of the secret that their parent names.
const CARRIERS: [&str; 18] = [
    "value",
    "data",
    "#text",
    "text",
    "string",
    "key",
    "hash",
    "hashed",
    "encrypted",
    "cleartext",
    "clear",
    "plain",
    "plaintext",
    "ascii-text",
    "hexadecimal",
    "cipher",
    "local",
    "remote",
];
/// Fields that carry the name of the community that is their parent.
const COMMUNITY_CARRIERS: [&str; 7] = [
    "name",
    "index",
    "security_name",
    "securityname",
    "string",
    "#text",
    "data",
];
/// Fields that describe a secret or a community, or belong to a JSON Schema.
const DESCRIPTIONS: [&str; 19] = [
    "type",
    "title",
    "description",
    "default",
    "format",
    "id",
    "url",
    "name",
    "config",
    "state",
    "acl",
    "access",
    "view",
    "clients",
    "authorization",
    "attributes",
    "properties",
    "items",
    "@",
];
/// How many parents, and how many siblings, are asked for context.
const REACH: usize = 6;
const SIBLINGS: usize = 24;

/// Whether a string or number is a secret because of the field that holds it.
pub(super) fn is_secret_value(field: &Field<'_>, value: &str) -> bool {
    let name = local_name(field.key);
    let kind = match kind_of(&name) {
        own @ (None | Some(Kind::Key)) => inherited_kind(field, &name).or(own),
        own => own,
    };
    let Some(kind) = kind else {
        return false;
    };
    let lower = value.to_ascii_lowercase();
    let form = words::form(value);
    let is_switch = matches!(
        &*lower,
        "true" | "false" | "yes" | "no" | "none" | "enabled" | "disabled"
    );
    if is_switch || form == Form::Mask && !value.starts_with("----") {
        return false;
    }
    match kind {
        Kind::Secret => !(name == "pwd" && value.starts_with('/')),
        Kind::Key => {
            let could_be_key = match form {
                Form::Number => value.len() >= 6,
                Form::Word | Form::Opaque => !value.contains(char::is_whitespace),
                Form::Mask | Form::Reference => false,
            };
            could_be_key
                && (name.ends_with("token")
                    || words::looks_generated(value)
                    || words::looks_like_password(value)
                    || is_shared_key(field))
        }
        Kind::Community => {
            !value.contains('\n') && !snmp::is_bgp_community(&lower) && is_snmp(field)
        }
        Kind::Method => {
            // A parser may keep all of `text, string "SECRET"`.
            let is_given = if value.contains(' ') {
                value.contains('"') && !lower.contains("chain")
            } else {
                words::role(&lower).is_none() && !words::is_compound_setting(&lower)
            };
            is_given
                && matches!(&*name, "authentication" | "auth")
                && context(field)
                    .any(|name| BARE_AUTHENTICATION.are_in(&name) || name.contains("preempt"))
        }
    }
}

/// Whether a field's own name is an SNMP community, as in `{"community": {"public": {...}}}`.
pub(super) fn is_community_name(field: &Field<'_>) -> bool {
    let Some(parent) = field.parent.filter(|parent| names_community(parent.key)) else {
        return false;
    };
    let name = local_name(field.key);
    let holds_settings = match field.object.get(field.key) {
        Some(Value::Object(settings)) => !settings.contains_key("members"),
        Some(Value::String(access)) => {
            ["ro", "rw"]
                .iter()
                .any(|level| access.eq_ignore_ascii_case(level))
                && words::role(&name).is_none()
                && !["permission", "permissions"].contains(&&*name)
                && !field
                    .object
                    .keys()
                    .take(SIBLINGS)
                    .any(|key| COMMUNITY_CARRIERS.contains(&&*local_name(key)))
        }
        _ => false,
    };
    holds_settings
        && !is_schema(parent)
        && !DESCRIPTIONS.contains(&&*name)
        && !field.object.contains_key("name")
        && kind_of(&name) != Some(Kind::Community)
        && !snmp::is_bgp_community(&name)
        && is_snmp(parent)
}

/// A name in lower case, without its XML or YANG prefix. Of a long key only the end matters.
fn local_name(key: &str) -> String {
    let end = &key[key.ceil_char_boundary(key.len().saturating_sub(80))..];
    let is_prefix = |prefix: &str| !prefix.contains(' ') && prefix.starts_with(char::is_alphabetic);
    let name = end
        .split_once(':')
        .filter(|(prefix, _)| is_prefix(prefix))
        .map_or(end, |(_, name)| name);
    name.strip_prefix('@')
        .filter(|name| !name.is_empty())
        .unwrap_or(name)
        .to_ascii_lowercase()
}

/// Results are keyed by command, and `show running-config | include password` names no secret.
fn kind_of(name: &str) -> Option<Kind> {
    let is_command = name.contains(['|', '/'])
        || name.split_once(' ').is_some_and(|(verb, rest)| {
            rest.matches(' ').count() > 1
                || [
                    "show", "display", "get", "getent", "grep", "cat", "more", "no",
                ]
                .iter()
                .any(|full| full.starts_with(verb))
        });
    if is_command { None } else { names::kind(name) }
}

fn names_community(key: &str) -> bool {
    let name = local_name(key);
    name.contains("communit")
        && (kind_of(&name) == Some(Kind::Community) || name.ends_with("snmp community"))
}

/// The kind that a field takes from its parent, or from the `name` beside a `value`.
fn inherited_kind(field: &Field<'_>, name: &str) -> Option<Kind> {
    if name == "value"
        && let Some(label) = ["name", "key", "Name", "Key"]
            .iter()
            .find_map(|key| field.object.get(*key)?.as_str())
        && let Some(kind) = kind_of(&local_name(label))
    {
        return Some(kind);
    }
    let parent = field.parent.filter(|parent| !is_schema(parent))?;
    if COMMUNITY_CARRIERS.contains(&name) && names_community(parent.key) {
        return (!field.object.contains_key("members")).then_some(Kind::Community);
    }
    let parent_name = local_name(parent.key);
    let is_entry = (parent_name.ends_with("passwords") || parent_name.ends_with("secrets"))
        && !DESCRIPTIONS.contains(&name)
        && !name.contains(' ')
        && words::role(name) != Some(Role::Setting);
    (is_entry || CARRIERS.contains(&name))
        .then(|| kind_of(&parent_name).filter(|&kind| kind == Kind::Secret))?
}

fn is_schema(field: &Field<'_>) -> bool {
    field
        .parent
        .is_some_and(|parent| matches!(parent.key, "properties" | "$defs" | "definitions"))
        && field.object.get(field.key).is_some_and(|schema| {
            ["type", "anyOf", "oneOf", "$ref"]
                .iter()
                .any(|keyword| schema.get(keyword).is_some())
        })
}

/// The names of a field and of its parents, nearest first.
fn lineage<'a>(field: &'a Field<'a>) -> impl Iterator<Item = String> {
    std::iter::successors(Some(field), |field| field.parent)
        .take(REACH)
        .map(|field| local_name(field.key))
}

/// The names of a field, its parents and its siblings.
fn context<'a>(field: &'a Field<'a>) -> impl Iterator<Item = String> {
    let siblings = field.object.keys().take(SIBLINGS);
    lineage(field).chain(siblings.map(|key| local_name(key)))
}

fn is_shared_key(field: &Field<'_>) -> bool {
    let is_map_entry = field.object.contains_key("value");
    !is_map_entry
        && context(field).any(|name| SHARED_KEY_CONTEXT.are_in(&name) || name.contains("server"))
}

/// A community is SNMP's unless the nearest name that tells is about routing.
fn is_snmp(field: &Field<'_>) -> bool {
    let verdict = lineage(field).take(4).find_map(|name| {
        let is_snmp = name.contains("snmp");
        // A host may be called `router-1`.
        (is_snmp || !name.contains("router") && ROUTING_CONTEXT.are_in(&name)).then_some(is_snmp)
    });
    verdict.unwrap_or(true)
}
