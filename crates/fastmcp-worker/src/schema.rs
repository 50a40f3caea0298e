//! The output schema of a tool, which is not the one that its task declares.

use serde_json::{Value, json};
use task_metadata::Object;

/// A task declares one worker's Result, but its tool returns one for each worker.
///
/// Of the declared `result` only the outer type is promised. It may also be null after a failure
/// or a notice from a guardrail, and redaction may put text where a number was.
pub(crate) fn tool_output(declared: &Object) -> Object {
    let declared_result = declared
        .get("properties")
        .map_or(&Value::Null, |fields| &fields["result"]);
    let mut result = Object::new();
    if let Some(mut types) = outer_types(declared_result) {
        types.extend(["string", "null"]);
        types.sort_unstable();
        types.dedup();
        result.insert("type".to_owned(), json!(types));
    }
    if let Some(description) = declared_result.get("description") {
        result.insert("description".to_owned(), description.clone());
    }
    let texts = json!({"type": ["array", "null"], "items": {"type": "string"}});
    let one_result = json!({
        "type": "object",
        "properties": {
            "result": result,
            "failed": {"type": ["boolean", "null"]},
            "errors": texts,
            "messages": texts,
            "status": {"type": ["string", "null"]},
            "juuid": {"type": ["string", "null"], "description": "The job's id"},
        },
        "required": ["result", "failed"],
    });
    Object::from_iter([
        ("type".to_owned(), json!("object")),
        (
            "description".to_owned(),
            json!("Each worker's result, by the worker's name"),
        ),
        ("additionalProperties".to_owned(), one_result),
    ])
}

/// The JSON types that a schema allows, where it says so plainly.
fn outer_types(schema: &Value) -> Option<Vec<&str>> {
    match (&schema["type"], &schema["anyOf"]) {
        (Value::String(name), _) => Some(vec![name]),
        (Value::Array(names), _) => names.iter().map(Value::as_str).collect(),
        (_, Value::Array(choices)) => Some(
            choices
                .iter()
                .map(outer_types)
                .collect::<Option<Vec<_>>>()?
                .concat(),
        ),
        _ => None,
    }
}
