//! How the parts of a worker's inventory combine.

use serde_json::{Map, Value};

/// The top-level key that holds policy and guardrails.
const GUARDS: &str = "tools";

/// Mappings combine key by key, lists gain the items they lack, and anything else is replaced.
///
/// Fails with the key at which a replacement would discard guards, as a bare `guardrails:` in a
/// later file does.
pub(crate) fn merge(into: &mut Map<String, Value>, part: Map<String, Value>) -> Result<(), String> {
    merge_under(into, part, &[])
}

fn merge_under(
    into: &mut Map<String, Value>,
    part: Map<String, Value>,
    parents: &[&str],
) -> Result<(), String> {
    for (key, new) in part {
        let path = [parents, &[key.as_str()]].concat();
        match (into.entry(&key).or_insert(Value::Null), new) {
            (Value::Object(old), Value::Object(new)) => merge_under(old, new, &path)?,
            (Value::Array(old), Value::Array(new)) => {
                for item in new {
                    if !old.contains(&item) {
                        old.push(item);
                    }
                }
            }
            (old, _) if path[0] == GUARDS && has_entries(old) => return Err(path.join(".")),
            (old, new) => *old = new,
        }
    }
    Ok(())
}

fn has_entries(value: &Value) -> bool {
    match value {
        Value::Array(items) => !items.is_empty(),
        Value::Object(entries) => !entries.is_empty(),
        _ => false,
    }
}
