//! Walks a JSON value to find its secrets, and again to remove them.

use std::sync::LazyLock;
use std::{fmt, panic, thread};

use serde_json::{Map, Value};

use super::{MARKER, Span, splice, splice_tidy, survivors, tidy};

/// Less text than this is searched before a thread would pay for itself.
const BACKGROUND_BYTES: usize = 1 << 20;

/// What secrets look like.
pub trait Shapes: Sync {
    /// The secrets in a text, in any order.
    fn in_text(&self, text: &str) -> Vec<Span>;

    /// Whether a string or number is a secret as a whole, because of the field that holds it.
    fn is_secret_value(&self, _field: &Field<'_>, _value: &str) -> bool {
        false
    }

    /// Whether the field's own name is a secret as a whole.
    fn is_secret_key(&self, _field: &Field<'_>) -> bool {
        false
    }
}

/// A place in a JSON value. The items of an array share the field that holds the array.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    /// The field's name.
    pub key: &'a str,
    /// The object that has the field.
    pub object: &'a Map<String, Value>,
    /// The field that holds that object.
    pub parent: Option<&'a Field<'a>>,
}

/// The secrets of a value, noted before other rules rewrite it.
///
/// A rule that replaces the word `password` and leaves what follows would hide that secret from a
/// later search. So secrets are found first and removed last.
#[must_use = "the secrets stay in the value until `remove` is called"]
#[derive(Default)]
pub struct Found(Option<(Search, &'static dyn Shapes)>);

/// The outcome of a search, which is waited for when first needed.
type Search = LazyLock<Option<Secrets>, Box<dyn FnOnce() -> Option<Secrets> + Send>>;

/// The parts of a value that hold secrets, in the value's own shape.
enum Secrets {
    Whole,
    Text {
        original: String,
        spans: Vec<Span>,
    },
    Array {
        len: usize,
        items: Vec<(usize, Secrets)>,
    },
    Object(Vec<Entry>),
}

struct Entry {
    key: String,
    redacted_key: Option<String>,
    value: Option<Secrets>,
}

impl Found {
    /// Notes the secrets in a value.
    pub fn in_value(value: &Value, shapes: &'static dyn Shapes) -> Self {
        let search = |secrets| Search::new(Box::new(|| Some(secrets)));
        Self(find(value, None, shapes).map(|secrets| (search(secrets), shapes)))
    }

    /// As [`in_value`](Self::in_value), but a large value is copied and searched on another thread,
    /// so that the caller's own rules run meanwhile.
    pub fn in_background(value: &Value, shapes: &'static dyn Shapes) -> Self {
        if text_bytes(value) >= BACKGROUND_BYTES {
            let copy = value.clone();
            if let Ok(thread) = thread::Builder::new().spawn(move || find(&copy, None, shapes)) {
                // A search that failed must not pass for one that found nothing.
                let wait = || {
                    thread
                        .join()
                        .unwrap_or_else(|cause| panic::resume_unwind(cause))
                };
                return Self(Some((Search::new(Box::new(wait)), shapes)));
            }
        }
        Self::in_value(value, shapes)
    }

    /// Whether the value had no secrets. This waits for a search that is still running.
    pub fn is_empty(&self) -> bool {
        self.0.as_ref().is_none_or(|(search, _)| search.is_none())
    }

    /// Removes those of the secrets that are still in the value.
    pub fn remove(self, value: &mut Value) {
        if let Some((mut search, shapes)) = self.0
            && let Some(secrets) = search.take()
        {
            remove(secrets, value, shapes);
        }
    }
}

impl fmt::Debug for Found {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Found").finish_non_exhaustive()
    }
}

fn text_bytes(value: &Value) -> usize {
    match value {
        Value::String(text) => text.len(),
        Value::Array(items) => items.iter().map(text_bytes).sum(),
        Value::Object(fields) => fields.values().map(text_bytes).sum(),
        _ => 0,
    }
}

fn find(value: &Value, field: Option<&Field<'_>>, shapes: &dyn Shapes) -> Option<Secrets> {
    let is_whole = |text: &str| field.is_some_and(|field| shapes.is_secret_value(field, text));
    match value {
        Value::Null | Value::Bool(_) => None,
        Value::Number(number) => is_whole(&number.to_string()).then_some(Secrets::Whole),
        Value::String(text) if text.is_empty() || text == MARKER => None,
        Value::String(text) if is_whole(text) => Some(Secrets::Whole),
        Value::String(text) => {
            let spans = tidy(text, shapes.in_text(text));
            (!spans.is_empty()).then(|| Secrets::Text {
                original: text.clone(),
                spans,
            })
        }
        Value::Array(array) => {
            let items: Vec<_> = array
                .iter()
                .enumerate()
                .filter_map(|(index, item)| Some((index, find(item, field, shapes)?)))
                .collect();
            (!items.is_empty()).then_some(Secrets::Array {
                len: array.len(),
                items,
            })
        }
        Value::Object(object) => {
            let entries: Vec<_> = object
                .iter()
                .filter_map(|(key, value)| {
                    find_in_field(
                        &Field {
                            key,
                            object,
                            parent: field,
                        },
                        value,
                        shapes,
                    )
                })
                .collect();
            (!entries.is_empty()).then_some(Secrets::Object(entries))
        }
    }
}

fn find_in_field(field: &Field<'_>, value: &Value, shapes: &dyn Shapes) -> Option<Entry> {
    let key = field.key;
    let redacted_key = if !key.starts_with(MARKER) && shapes.is_secret_key(field) {
        Some(MARKER.to_owned())
    } else {
        let redacted = splice(key, shapes.in_text(key));
        (redacted != key).then(|| redacted.into_owned())
    };
    let value = find(value, Some(field), shapes);
    (redacted_key.is_some() || value.is_some()).then(|| Entry {
        key: key.to_owned(),
        redacted_key,
        value,
    })
}

fn remove(secrets: Secrets, value: &mut Value, shapes: &dyn Shapes) {
    match (secrets, value) {
        (Secrets::Whole, value) => *value = MARKER.into(),
        (
            Secrets::Text {
                original,
                mut spans,
            },
            Value::String(text),
        ) => {
            if *text != original {
                spans = tidy(text, survivors::find(&original, &spans, text));
            }
            *text = splice_tidy(text, &spans, original);
        }
        (Secrets::Array { len, items }, Value::Array(array)) if array.len() == len => {
            for (index, secrets) in items {
                remove(secrets, &mut array[index], shapes);
            }
        }
        (Secrets::Object(entries), Value::Object(object))
            if entries.iter().all(|entry| object.contains_key(&entry.key)) =>
        {
            remove_from_object(entries, object, shapes);
        }
        // The value changed its shape, so the notes no longer say where to look.
        (_, value) => {
            if let Some(secrets) = find(value, None, shapes) {
                remove(secrets, value, shapes);
            }
        }
    }
}

fn remove_from_object(entries: Vec<Entry>, object: &mut Map<String, Value>, shapes: &dyn Shapes) {
    let mut new_keys = std::collections::HashMap::new();
    for entry in entries {
        if let (Some(secrets), Some(value)) = (entry.value, object.get_mut(&entry.key)) {
            remove(secrets, value, shapes);
        }
        if let Some(redacted) = entry.redacted_key {
            new_keys.insert(entry.key, redacted);
        }
    }
    if new_keys.is_empty() {
        return;
    }
    // Keys that differed only in their secrets are numbered, so that no value is lost.
    let mut number = 1;
    for (key, value) in std::mem::take(object) {
        let wanted = new_keys.remove(&key).unwrap_or(key);
        let mut key = wanted.clone();
        while object.contains_key(&key) {
            number += 1;
            key = format!("{wanted} #{number}");
        }
        object.insert(key, value);
    }
}
