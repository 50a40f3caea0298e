//! How nornir-salt reads the value of each filter argument.

use serde_json::Value;
use task_metadata::Object;

use super::FilterError;

/// The arguments that select hosts.
pub const FILTER_NAMES: [&str; 12] = [
    "FO", "FB", "FH", "FC", "FR", "FG", "FP", "FL", "FM", "FX", "FT", "FN",
];

/// nornir-salt skips these when their value is empty. It applies the others whatever they hold.
const SKIPPED_WHEN_EMPTY: [&str; 7] = ["FO", "FB", "FH", "FC", "FR", "FG", "FP"];

/// A call has so few arguments that reading their names is quicker than hashing each filter's.
fn value_of<'a>(arguments: &'a Object, filter: &str) -> Option<&'a Value> {
    let (_, value) = arguments.iter().find(|(name, _)| *name == filter)?;
    Some(value)
}

/// The patterns or names that a filter holds, or `None` if the filter does not apply.
pub(super) fn items<'a>(
    arguments: &'a Object,
    filter: &'static str,
) -> Result<Option<Vec<&'a str>>, FilterError> {
    let Some(value) = value_of(arguments, filter) else {
        return Ok(None);
    };
    if SKIPPED_WHEN_EMPTY.contains(&filter) && (value.is_null() || is_empty(value)) {
        return Ok(None);
    }
    let wrong_type = |expected| FilterError::WrongType { filter, expected };
    let not_texts = || wrong_type("a string or a list of strings");
    let items = match (filter, value) {
        ("FO", _) => return Err(FilterError::FilterObject),
        ("FR" | "FG", Value::String(whole)) => vec![whole.as_str()],
        ("FG", _) => return Err(wrong_type("the name of one group")),
        // A lone pattern keeps its spaces; a lone name does not.
        ("FB" | "FH" | "FC" | "FM" | "FX", Value::String(one)) if !one.contains(',') => {
            vec![one.as_str()]
        }
        (_, Value::String(many)) => many.split(',').map(strip).collect(),
        (_, Value::Array(list)) => {
            let texts = list.iter().map(|item| item.as_str().ok_or_else(not_texts));
            texts.collect::<Result<_, _>>()?
        }
        // These two take `str(None)` as their pattern.
        ("FM" | "FX", Value::Null) => vec!["None"],
        _ => return Err(not_texts()),
    };
    Ok(Some(items))
}

/// Whether `FN` turns the selection round.
pub(super) fn negated(arguments: &Object) -> Result<bool, FilterError> {
    match value_of(arguments, "FN") {
        None | Some(Value::Null) => Ok(false),
        Some(Value::Bool(negated)) => Ok(*negated),
        Some(_) => Err(FilterError::WrongType {
            filter: "FN",
            expected: "true or false",
        }),
    }
}

/// The name of a filter whose empty value makes this call one for every device, if there is one.
///
/// `{"FB": ""}`, `{"FC": "core,"}` and `{"FL": [], "FN": true}` are such calls. An empty filter
/// beside one that does narrow the call is not, and nor is `null`, which is each filter's default.
pub fn empty_filter(arguments: &Object) -> Option<&'static str> {
    let given = |filter: &&str| value_of(arguments, filter).is_some_and(|value| !value.is_null());
    // FX only takes hosts away from "every device".
    let choosing = FILTER_NAMES
        .into_iter()
        .filter(|filter| !matches!(*filter, "FX" | "FN"));
    let mut reaches = choosing
        .filter(given)
        .map(|filter| (filter, reach(arguments, filter)));
    if matches!(negated(arguments), Ok(true)) {
        let (filter, _) = reaches.find(|(_, reach)| *reach == Reach::NoHost)?;
        return Some(filter);
    }
    let (first, _) = reaches.clone().next()?;
    reaches
        .all(|(_, reach)| reach == Reach::EveryHost)
        .then_some(first)
}

/// What a filter selects in NorFab because of an empty value.
#[derive(PartialEq)]
enum Reach {
    EveryHost,
    NoHost,
    NotEmpty,
}

fn reach(arguments: &Object, filter: &'static str) -> Reach {
    match items(arguments, filter) {
        Ok(None) => Reach::EveryHost,
        Ok(Some(items)) if matches!(filter, "FC" | "FR") && items.contains(&"") => Reach::EveryHost,
        Ok(Some(items)) if items.iter().all(|item| item.is_empty()) => match filter {
            // NorFab does not pass FT on to nornir-salt.
            "FT" => Reach::EveryHost,
            _ => Reach::NoHost,
        },
        _ => Reach::NotEmpty,
    }
}

fn is_empty(value: &Value) -> bool {
    match value {
        Value::String(text) => text.is_empty(),
        Value::Array(list) => list.is_empty(),
        Value::Object(object) => object.is_empty(),
        _ => false,
    }
}

/// Python's `str.strip`, to which the four separator controls are spaces too.
fn strip(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || ('\x1c'..='\x1f').contains(&c))
}
