//! Reduces a Python failure to its cause.

use std::borrow::Cow;

use super::echo::without_rejected_values;

const HEADER: &str = "Traceback (most recent call last):";
/// Netmiko follows the cause of a failure with paragraphs of advice.
const ADVICE: [&str; 2] = [
    "Common causes of this problem are:",
    "Things you might try to fix this:",
];
const CHAIN_LINKS: [&str; 2] = [
    "During handling of the above exception",
    "The above exception was the direct cause",
];
const VALIDATION: &str = " validation error";
/// What Nornir wraps around the real cause.
const WRAPPER: &str = "NornirSubTaskError";

/// Reduces a Python traceback, a Netmiko failure or a validation error to one line.
///
/// The line has no file paths and no echo of rejected input. Other text is returned as it is, and
/// so are the lines around a traceback that is part of a longer output, such as a log.
pub fn one_line_cause(text: &str) -> Cow<'_, str> {
    if let Some(start) = memchr::memmem::find(text.as_bytes(), HEADER.as_bytes()) {
        // In the repr of a list of errors, line breaks are escaped.
        let text = if text[start + HEADER.len()..].starts_with("\\n") {
            text.replace("\\n", "\n").into()
        } else {
            Cow::Borrowed(text)
        };
        return without_tracebacks(&without_rejected_values(&text)).into();
    }
    let opening = &text[..text.floor_char_boundary(1024)];
    let cleaned = without_rejected_values(text);
    let is_validation = matches!(cleaned, Cow::Owned(_)) && opening.contains(VALIDATION);
    if is_validation || ADVICE.iter().any(|advice| opening.contains(advice)) {
        return one_line(&cleaned).into();
    }
    cleaned
}

fn without_tracebacks(text: &str) -> String {
    let mut parts = text.split(HEADER).peekable();
    let mut output = parts.next().unwrap_or_default().trim_start().to_owned();
    if let Some(before) = output.strip_suffix("+ Exception Group ") {
        output.truncate(before.len());
    }
    let is_whole_failure = !output.trim_end().contains('\n');
    if is_whole_failure && output.ends_with('\n') {
        output = format!("{} ", output.trim_end());
    }
    let mut cause = String::new();
    while let Some(part) = parts.next() {
        let exception = after_frames(part);
        let link = CHAIN_LINKS.iter().find_map(|link| exception.find(link));
        let is_chained = parts.peek().is_some() && (link.is_some() || is_whole_failure);
        let (message, rest) = match link {
            Some(link) => (&exception[..link], ""),
            None if is_whole_failure || exception.contains(VALIDATION) => (exception, ""),
            None => exception.split_at(exception.find(['\r', '\n']).unwrap_or(exception.len())),
        };
        let line = one_line(message);
        if cause.is_empty() || !line.starts_with(WRAPPER) {
            cause = line;
        }
        if !is_chained {
            output.push_str(if cause.is_empty() {
                "Python exception"
            } else {
                &cause
            });
            output.push_str(rest);
            cause.clear();
        }
    }
    output
}

/// Skips the indented lines that name files and quote code. An exception group adds a margin.
fn after_frames(traceback: &str) -> &str {
    let is_frame = |line: &&str| {
        let line = line.trim_start().strip_prefix("| ").unwrap_or(line);
        line.trim().is_empty() || line.starts_with([' ', '\t'])
    };
    let frames: usize = traceback
        .split_inclusive('\n')
        .take_while(is_frame)
        .map(str::len)
        .sum();
    traceback[frames..].trim_start_matches([' ', '|'])
}

fn one_line(message: &str) -> String {
    let end = ADVICE
        .iter()
        .find_map(|advice| message.find(advice))
        .unwrap_or(message.len());
    let lines = message[..end]
        .lines()
        .map(|line| line.trim_matches([' ', '|']));
    let mut words = lines
        .filter(|line| {
            !["For further information visit", "+-", "File \""]
                .iter()
                .any(|noise| line.starts_with(noise))
        })
        .flat_map(str::split_whitespace);
    let first = words.next().map(without_module);
    first
        .into_iter()
        .chain(words)
        .map(without_folders)
        .collect::<Vec<_>>()
        .join(" ")
}

/// `netmiko.exceptions.ReadTimeout:` becomes `ReadTimeout:`.
fn without_module(word: &str) -> &str {
    match word.rsplit_once('.') {
        Some((_, class)) if class.starts_with(char::is_uppercase) && !word.contains('/') => class,
        _ => word,
    }
}

/// `'/srv/norfab/hosts.yaml'` becomes `'hosts.yaml'`. URLs and interface names stay.
fn without_folders(word: &str) -> Cow<'_, str> {
    let path = word
        .rsplit(['=', '('])
        .next()
        .unwrap_or(word)
        .trim_start_matches(['\'', '"', '[', '<']);
    let is_absolute =
        path.starts_with('/') || path.starts_with("~/") || path.get(1..3) == Some(":\\");
    match path.rsplit_once(['/', '\\']) {
        Some((folders, name)) if is_absolute && !folders.is_empty() => {
            format!("{}{name}", &word[..word.len() - path.len()]).into()
        }
        _ => word.into(),
    }
}
