//! Edits the texts of a JSON value.

use std::borrow::Cow;

use serde_json::Value;

/// Replaces each string, at any depth, for which `edit` gives a new text. Keys stay.
pub fn edit_strings(value: &mut Value, edit: &impl Fn(&str) -> Cow<'_, str>) {
    match value {
        Value::String(text) => {
            if let Cow::Owned(edited) = edit(text) {
                *text = edited;
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| edit_strings(item, edit)),
        Value::Object(fields) => fields
            .values_mut()
            .for_each(|field| edit_strings(field, edit)),
        _ => {}
    }
}
