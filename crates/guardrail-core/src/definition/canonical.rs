//! Sorts what has no order, which takes knowing where in a JSON Schema a value stands.

use serde_json::{Map, Value};

use super::{Digest, number};

/// Deeper than serde_json parses, so only a value built in code gets here.
const MAX_DEPTH: usize = 128;

/// What a value is to the schema around it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// A schema, or a list of schemas.
    Schema,
    /// An object of schemas, whose keys are names and not keywords.
    NamedSchemas,
    /// A list whose order and repeats mean nothing.
    Set,
    /// Anything else.
    Data,
}

impl Role {
    fn of_member(self, key: &str) -> Self {
        match (self, key) {
            (Self::NamedSchemas, _) => Self::Schema,
            (Self::Set | Self::Data, _) => Self::Data,
            (_, "required" | "enum" | "type") => Self::Set,
            (
                _,
                "properties" | "patternProperties" | "$defs" | "definitions" | "dependentSchemas"
                | "dependencies",
            ) => Self::NamedSchemas,
            (
                _,
                "items"
                | "prefixItems"
                | "additionalItems"
                | "unevaluatedItems"
                | "contains"
                | "additionalProperties"
                | "unevaluatedProperties"
                | "propertyNames"
                | "allOf"
                | "anyOf"
                | "oneOf"
                | "not"
                | "if"
                | "then"
                | "else"
                | "contentSchema",
            ) => Self::Schema,
            _ => Self::Data,
        }
    }

    fn of_item(self) -> Self {
        match self {
            Self::Schema => Self::Schema,
            _ => Self::Data,
        }
    }
}

pub(super) fn canonical(value: &Value, role: Role, depth: usize) -> Value {
    if depth > MAX_DEPTH {
        // Its digest stands in for it, so that a change down here still counts.
        return Value::String(Digest::of(&[], value).to_string());
    }
    match value {
        Value::Object(members) => object(members.iter(), |key| role.of_member(key), depth),
        Value::Array(items) => {
            let mut items: Vec<_> = items
                .iter()
                .map(|item| canonical(item, role.of_item(), depth + 1))
                .collect();
            if role == Role::Set {
                items.sort_by_cached_key(|item| match item {
                    Value::String(text) => Ok(text.clone()),
                    other => Err(Digest::of(&[], other)),
                });
                items.dedup();
            }
            Value::Array(items)
        }
        Value::Number(value) => Value::Number(number::respelled(value)),
        other => other.clone(),
    }
}

pub(super) fn object<'a>(
    members: impl Iterator<Item = (&'a String, &'a Value)>,
    role_of: impl Fn(&str) -> Role,
    depth: usize,
) -> Value {
    let mut sorted: Map<_, _> = members
        .map(|(key, value)| (key.clone(), canonical(value, role_of(key), depth + 1)))
        .collect();
    sorted.sort_keys();
    Value::Object(sorted)
}
