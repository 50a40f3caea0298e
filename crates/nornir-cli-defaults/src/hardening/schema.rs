//! Edits to the input schema that a client sees.

use std::collections::HashSet;

use serde_json::{Value, json};
use task_metadata::Object;

/// The names under `properties`.
pub(super) fn declared(schema: &Object) -> impl Iterator<Item = &String> {
    let properties = schema.get("properties").and_then(Value::as_object);
    properties.into_iter().flat_map(Object::keys)
}

/// Whether the task takes arguments that it does not declare.
pub(super) fn is_open(schema: &Object) -> bool {
    schema.get("additionalProperties") != Some(&Value::Bool(false))
}

/// Takes an argument out. One that the task requires stays, saying `why` it is refused: without it
/// the schema would describe calls that cannot work.
pub(super) fn refuse(schema: &mut Object, name: &str, why: &str) {
    let required = schema.get("required").and_then(Value::as_array);
    let is_required = required.is_some_and(|names| names.iter().any(|n| n == name));
    let Some(Value::Object(properties)) = schema.get_mut("properties") else {
        return;
    };
    match properties.get_mut(name) {
        Some(Value::Object(property)) if is_required => {
            property.insert("description".to_owned(), why.into());
        }
        Some(_) if !is_required => drop(properties.shift_remove(name)),
        _ => {}
    }
}

/// Leaves out `job`, which some tasks declare, and even require, although the worker supplies it.
pub(super) fn without_job(declared: &Object) -> Object {
    let mut schema = declared.clone();
    if let Some(Value::Object(properties)) = schema.get_mut("properties") {
        properties.shift_remove("job");
    }
    if let Some(Value::Array(required)) = schema.get_mut("required") {
        required.retain(|name| name != "job");
    }
    schema
}

/// Declares an argument, with any value, unless it is declared already.
pub(super) fn declare(schema: &mut Object, name: &str) {
    if let Value::Object(properties) = schema.entry("properties").or_insert_with(|| json!({})) {
        properties.entry(name).or_insert_with(|| json!({}));
    }
}

/// Drops the `$defs` to which nothing leads any more.
pub(super) fn prune_definitions(schema: &mut Object) {
    let Some(Value::Object(definitions)) = schema.get("$defs") else {
        return;
    };
    let mut used = HashSet::new();
    let outside = schema.iter().filter(|(key, _)| *key != "$defs");
    let mut pending: Vec<_> = outside.map(|(key, value)| (key.as_str(), value)).collect();
    while let Some((key, value)) = pending.pop() {
        match value {
            Value::String(target) if key == "$ref" => {
                let name = target.strip_prefix("#/$defs/");
                // Where a reference is not a plain name, what it needs cannot be told.
                let Some((name, body)) = name.and_then(|n| definitions.get_key_value(n)) else {
                    return;
                };
                if used.insert(name.clone()) {
                    pending.push(("", body));
                }
            }
            Value::Array(list) => pending.extend(list.iter().map(|item| ("", item))),
            Value::Object(map) => pending.extend(map.iter().map(|(k, v)| (k.as_str(), v))),
            _ => {}
        }
    }
    if used.is_empty() {
        schema.shift_remove("$defs");
    } else if let Some(Value::Object(definitions)) = schema.get_mut("$defs") {
        definitions.retain(|name, _| used.contains(name));
    }
}
