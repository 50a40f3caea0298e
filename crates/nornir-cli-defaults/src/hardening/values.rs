//! Tests on single values, each mirroring what a worker does with them.

use serde_json::Value;
use task_metadata::Object;

/// Tables whose values or indexes are communities and keys, under no name that marks them:
/// the SNMP engine's own configuration, and entLogicalTable.
const SECRET_OIDS: [&[u32]; 2] = [&[1, 3, 6, 1, 6], &[1, 3, 6, 1, 2, 1, 47, 1, 2]];

const QUERY_FIELDS: [&str; 16] = [
    "groups", "hostname", "location", "model", "name", "os", "platform", "port", "region", "role",
    "site", "status", "tags", "tenant", "type", "vendor",
];

const QUERY_OPERATORS: [&str; 8] = [
    "all",
    "any",
    "contains",
    "endswith",
    "eq",
    "in",
    "ne",
    "startswith",
];

/// The items of a list, or a lone value as a list of one.
pub(super) fn items(value: &Value) -> &[Value] {
    match value {
        Value::Array(list) => list,
        other => std::slice::from_ref(other),
    }
}

/// Whether a filter's value may be empty, or may have an empty item between commas.
pub(super) fn may_be_empty(value: &Value) -> bool {
    let is_one_name = |item: &Value| {
        item.as_str()
            .is_some_and(|t| !t.is_empty() && !t.contains(','))
    };
    items(value).is_empty() || !items(value).iter().all(is_one_name)
}

/// Whether any string or key, at any depth, passes the test.
pub(super) fn any_text(value: &Value, test: &impl Fn(&str) -> bool) -> bool {
    match value {
        Value::String(text) => test(text),
        Value::Array(list) => list.iter().any(|item| any_text(item, test)),
        Value::Object(map) => map.iter().any(|(key, v)| test(key) || any_text(v, test)),
        _ => false,
    }
}

/// Whether the text holds the word, other than as part of a longer one.
pub(super) fn has_word(text: &str, word: &str) -> bool {
    text.split(|c: char| !c.is_alphanumeric() && c != '_')
        .any(|found| found == word)
}

/// Whether a worker would hand the text to Jinja.
pub(super) fn is_template(text: &str) -> bool {
    let bytes = text.as_bytes();
    memchr::memchr_iter(b'{', bytes).any(|at| matches!(bytes.get(at + 1), Some(b'{' | b'%' | b'#')))
}

/// Whether a worker would replace the text with a file's contents.
pub(super) fn is_url(text: &str) -> bool {
    let text = text.trim_start();
    text.starts_with("nf://") || text.starts_with("git://")
}

/// Whether the text is a path that cannot lead out of its folder.
pub(super) fn is_plain_path(path: &str) -> bool {
    let plain = |c: char| c.is_alphanumeric() || " +,-.=@_".contains(c);
    let is_name =
        |name: &str| !name.is_empty() && !name.starts_with('.') && name.chars().all(plain);
    path.split('/').all(is_name)
}

pub(super) fn is_stock_template(text: &str) -> bool {
    let path = text.strip_prefix("ttp://");
    path.is_some_and(|path| path.ends_with(".txt") && is_stock_getter(path))
}

/// The ping templates send a bare `ping`, which leaves a dialogue open for the next command.
pub(super) fn is_stock_getter(name: &str) -> bool {
    is_plain_path(name) && !name.split(['/', '_', '.']).any(|word| word == "ping")
}

/// Rules out entities, and anything in which NETCONF's end-of-message mark would survive parsing.
pub(super) fn is_plain_xml(text: &str) -> bool {
    text.trim_start().starts_with('<') && !["<!", "<?", "]]>"].iter().any(|m| text.contains(m))
}

/// Whether Python's backtracking engine is sure to finish soon on a name.
///
/// Each repetition or group multiplies the work, and a repeated group makes it exponential.
pub(super) fn is_quick_regex(pattern: &str) -> bool {
    let count = |marks: &[char]| pattern.matches(marks).count();
    // Verbose mode and comments would let a repetition stand apart from its group.
    let is_plain_group = |rest: &str| {
        !rest.starts_with('?')
            || ["?:", "?!", "?=", "?i)"]
                .iter()
                .any(|start| rest.starts_with(start))
    };
    pattern.len() <= 256
        && count(&['*', '+', '{']) <= 4
        && count(&['(', '?']) <= 6
        && count(&['|']) <= 16
        && pattern.split('(').skip(1).all(is_plain_group)
        && ![")*", ")+", "){"].iter().any(|m| pattern.contains(m))
}

/// Whether a Nornir `F` query, such as `{"data__role__contains": "core"}`, stays with fields that
/// are no secret. An empty one matches every host.
pub(super) fn is_harmless_query(query: &Object) -> bool {
    let is_harmless = |key: &String| {
        let key = key.strip_prefix("data__").unwrap_or(key);
        let (field, operator) = key.split_once("__").unwrap_or((key, "eq"));
        QUERY_FIELDS.contains(&field) && QUERY_OPERATORS.contains(&operator)
    };
    !query.is_empty() && query.keys().all(is_harmless)
}

pub(super) fn is_harmless_oid(oid: &str) -> bool {
    let arcs = oid.strip_prefix('.').unwrap_or(oid).split('.');
    let Ok(arcs) = arcs.map(str::parse).collect::<Result<Vec<u32>, _>>() else {
        return false;
    };
    let overlaps = |table: &&[u32]| arcs.starts_with(table) || table.starts_with(&arcs);
    // BER packs the first two arcs into one number, so 0.43 would be another way to write 1.3.
    arcs.first() == Some(&1) && !SECRET_OIDS.iter().any(overlaps)
}
