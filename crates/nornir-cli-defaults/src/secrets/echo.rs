//! Takes the rejected value out of a validation error.
//!
//! A worker validates results and files too, so the value need not be the caller's own, and the
//! error shows it without the words that would mark it as a secret.

use std::borrow::Cow;

use memchr::memmem;

const INPUT: &str = ", input_value=";
const INPUT_TYPE: &str = ", input_type=";
/// The pydantic errors whose message is free to quote the input.
const QUOTING_KINDS: [&str; 2] = ["[type=value_error", "[type=assertion_error"];

const FAILED_KEYWORD: &str = "\n\nFailed validating '";
const INSTANCE: &str = "\n\nOn instance";

/// The text without the values that pydantic or jsonschema echo. Borrowed if it has none.
pub(super) fn without_rejected_values(text: &str) -> Cow<'_, str> {
    let contains = |needle: &str| memmem::find(text.as_bytes(), needle.as_bytes()).is_some();
    let mut output = Cow::Borrowed(text);
    if contains(INPUT) && contains(" validation error") {
        output = without_pydantic_input(text).into();
    }
    if contains(INSTANCE) {
        output = without_jsonschema_instance(&output).into();
    }
    output
}

/// pydantic ends each error's line with `[type=KIND, input_value=..., input_type=TYPE]`.
fn without_pydantic_input(text: &str) -> String {
    let mut parts = text.split(INPUT);
    let mut message = parts.next().unwrap_or_default();
    let mut output = String::new();
    for part in parts {
        // The input may itself hold any of this text, but the last `input_type` is pydantic's.
        let (input, rest) = part.rsplit_once(INPUT_TYPE).unwrap_or((part, ""));
        push_message(&mut output, message, input.trim_matches(['\'', '"']));
        message = &rest[rest.find(']').unwrap_or(0)..];
    }
    output + message
}

fn push_message(output: &mut String, message: &str, input: &str) {
    let (before, line) = message.split_at(message.rfind('\n').unwrap_or(0));
    let kind = QUOTING_KINDS.iter().find(|kind| line.ends_with(**kind));
    match kind.filter(|_| input.len() > 3) {
        Some(kind) => {
            let words = line[..line.len() - kind.len()].replace(input, "...");
            output.extend([before, &words, kind]);
        }
        None => output.push_str(message),
    }
}

/// jsonschema shows the value twice: in its one-line message, and in an indented block at the end.
///
/// ```text
/// 'x' is too short
///
/// Failed validating 'minLength' in schema['properties']['key']:
///     {'minLength': 8}
///
/// On instance['key']:
///     'x'
/// ```
fn without_jsonschema_instance(mut text: &str) -> String {
    let mut output = String::new();
    while let Some((before, rest)) = text.split_once(FAILED_KEYWORD)
        && let Some((schema, rest)) = rest.split_once(INSTANCE)
    {
        let (earlier, message) = before.split_at(before.rfind('\n').map_or(0, |at| at + 1));
        let keyword = schema.split('\'').next().unwrap_or_default();
        let mut lines = rest.split_inclusive('\n');
        let heading = lines.next().unwrap_or_default();
        let place = heading.trim_end().trim_end_matches(':');

        output.push_str(earlier);
        if keyword == "required" {
            output.extend([message, ", so "]);
        } else {
            output.push_str(label(message));
        }
        output.extend(["instance", place, " fails the schema's '", keyword, "'"]);

        let block = lines.take_while(|line| line.starts_with(' '));
        let (echo, after) = rest.split_at(heading.len() + block.map(str::len).sum::<usize>());
        if echo.ends_with('\n') {
            output.push('\n');
        }
        text = after;
    }
    output + text
}

/// The `SomeError: ` in front of a message, if no value can have begun before it ends.
fn label(message: &str) -> &str {
    let plain = message.find(['\'', '"', '[', '{', '(']);
    let plain = &message[..plain.unwrap_or(message.len())];
    plain.rfind(": ").map_or("", |at| &plain[..at + 2])
}
