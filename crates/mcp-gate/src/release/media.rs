//! Keeps the guards on text away from what is not text, which they could only corrupt.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD};
use serde_json::Value;

use super::{Form, ResultLimits};

/// The lists of an MCP result that hold content.
pub(super) const LISTS: [&str; 3] = ["content", "messages", "contents"];

/// What was taken out of a result, by JSON Pointer.
#[derive(Default)]
pub(super) struct Opaque(Vec<(String, Aside)>);

enum Aside {
    /// Binary content, or a server's continuation state.
    Whole(Value),
    /// Text that came in base64. It stays in the result, decoded, to be guarded like other text,
    /// and goes out as it came unless a guard changes it.
    Text { encoded: Value, decoded: String },
}

/// Checks each piece of binary content, and takes it out.
pub(super) fn set_aside(
    result: &mut Value,
    limits: &ResultLimits,
    form: Form,
) -> Result<Opaque, String> {
    if form != Form::Relayed {
        return Ok(Opaque::default());
    }
    let mut opaque = Vec::new();
    if let Some(state) = result.get_mut("requestState") {
        opaque.push(("/requestState".to_owned(), Aside::Whole(state.take())));
    }
    for list in LISTS {
        let items = result
            .get_mut(list)
            .and_then(Value::as_array_mut)
            .into_iter()
            .flatten();
        for (index, item) in items.enumerate() {
            for holder in ["", "/resource", "/content", "/content/resource"] {
                let Some(block) = item.pointer_mut(holder) else {
                    continue;
                };
                for field in ["data", "blob"] {
                    if let Some(aside) = take_binary(block, field, limits)? {
                        opaque.push((format!("/{list}/{index}{holder}/{field}"), aside));
                    }
                }
            }
        }
    }
    Ok(Opaque(opaque))
}

fn take_binary(
    block: &mut Value,
    field: &str,
    limits: &ResultLimits,
) -> Result<Option<Aside>, String> {
    let Some(encoded) = block[field].as_str() else {
        return Ok(None);
    };
    let declared = block["mimeType"]
        .as_str()
        .unwrap_or("application/octet-stream");
    let media_type = declared
        .split(';')
        .next()
        .unwrap_or_default()
        .trim()
        .to_ascii_lowercase();
    let family = block["type"]
        .as_str()
        .filter(|kind| matches!(*kind, "image" | "audio"));
    if !limits.allows_media(&media_type)
        || family.is_some_and(|family| !media_type.starts_with(family))
    {
        return Err(
            "It has content of a media type that is not allowed there (`limits.media_types`)."
                .to_owned(),
        );
    }
    let bytes = decode(encoded).ok_or("It has binary content that is not in base64.")?;
    // A client may decode it for the model: by its type, or because it looks like text.
    let is_textual = ["text/", "json", "xml", "yaml"]
        .iter()
        .any(|mark| media_type.contains(mark));
    let decoded = match String::from_utf8_lossy(&bytes) {
        text if is_textual || !text.contains(['\0', char::REPLACEMENT_CHARACTER]) => {
            text.into_owned()
        }
        _ => return Ok(Some(Aside::Whole(block[field].take()))),
    };
    let encoded = std::mem::replace(&mut block[field], decoded.clone().into());
    Ok(Some(Aside::Text { encoded, decoded }))
}

/// As leniently as clients do: with line breaks, without padding, or in the URL alphabet.
fn decode(encoded: &str) -> Option<Vec<u8>> {
    let symbols = encoded
        .bytes()
        .filter(|byte| !byte.is_ascii_whitespace() && *byte != b'=');
    let standard = symbols.map(|byte| match byte {
        b'-' => b'+',
        b'_' => b'/',
        other => other,
    });
    STANDARD_NO_PAD.decode(standard.collect::<Vec<_>>()).ok()
}

impl Opaque {
    /// The size of what is missing from the result.
    pub(super) fn bytes(&self) -> usize {
        let size = |(_, aside): &(String, Aside)| match aside {
            Aside::Whole(value) => value.as_str().map_or(0, str::len),
            Aside::Text { .. } => 0,
        };
        self.0.iter().map(size).sum()
    }

    pub(super) fn restore(self, result: &mut Value) {
        for (pointer, aside) in self.0 {
            let Some(place) = result.pointer_mut(&pointer) else {
                continue;
            };
            *place = match aside {
                Aside::Whole(value) => value,
                Aside::Text { encoded, decoded } if *place == decoded => encoded,
                Aside::Text { .. } => STANDARD.encode(place.as_str().unwrap_or_default()).into(),
            };
        }
    }
}
