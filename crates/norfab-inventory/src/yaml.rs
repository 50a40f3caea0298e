//! Builds a value from YAML events: anchors, merge keys, repeated keys and limits.

use std::collections::HashMap;

use granit_parser::{Event, Parser, ScalarStyle, StrInput, Tag};
use serde_json::map::Entry;
use serde_json::{Map, Value};

use crate::Scalars;

const MAX_DEPTH: usize = 64;

/// The parser numbers anchors from 1.
const NO_ANCHOR: usize = 0;

/// The values that anchors and aliases may copy. Each 64 bytes of text count as one more.
const MAX_COPIED: usize = 1_000_000;

pub(crate) struct Fault {
    pub(crate) line: usize,
    pub(crate) problem: String,
}

pub(crate) fn parse(text: &str, scalars: Scalars) -> Result<Value, Fault> {
    let options = granit_parser::options! { block_scalar_eof_without_line_feed: true };
    let mut builder = Builder {
        parser: Parser::new_from_str_with_options(text, options),
        scalars,
        anchors: HashMap::new(),
        copied: 0,
        line: 1,
    };
    let mut document = None;
    loop {
        match builder.next()? {
            Event::StreamEnd { .. } => return Ok(document.unwrap_or_default()),
            Event::DocumentStart { .. } if document.is_some() => {
                return Err(builder.fault("a second YAML document begins; remove the `---`"));
            }
            Event::StreamStart { .. } | Event::DocumentStart { .. } | Event::DocumentEnd { .. } => {
            }
            event => document = Some(builder.value(event, 0)?),
        }
    }
}

struct Builder<'a> {
    parser: Parser<'a, StrInput<'a>>,
    scalars: Scalars,
    anchors: HashMap<usize, Value>,
    copied: usize,
    /// The line of the latest event.
    line: usize,
}

impl<'a> Builder<'a> {
    fn next(&mut self) -> Result<Event<'a>, Fault> {
        match self.parser.next() {
            Some(Ok((event, span))) => {
                self.line = span.start.line();
                Ok(event)
            }
            Some(Err(error)) => Err(Fault {
                line: error.marker().line(),
                problem: format!("not valid YAML: {}", error.info()),
            }),
            None => Err(self.fault("the YAML ends early")),
        }
    }

    fn value(&mut self, event: Event<'a>, depth: usize) -> Result<Value, Fault> {
        if depth > MAX_DEPTH {
            return Err(self.too_deep());
        }
        let (value, anchor) = match event {
            Event::Scalar {
                value: text,
                style,
                anchor_id: anchor,
                tag,
                ..
            } => {
                let value = match self.tag_name(tag.as_deref())? {
                    Some(tag) => self.scalars.resolve_as(tag, &text),
                    None if matches!(style, ScalarStyle::Plain { .. }) => {
                        self.scalars.resolve(&text)
                    }
                    None => Ok(text.into()),
                };
                (value.map_err(|problem| self.fault(problem))?, anchor)
            }
            Event::SequenceStart {
                anchor_id: anchor,
                tag,
                ..
            } => {
                self.expect_tag(tag.as_deref(), "seq")?;
                (self.sequence(depth + 1)?, anchor)
            }
            Event::MappingStart {
                anchor_id: anchor,
                tag,
                ..
            } => {
                self.expect_tag(tag.as_deref(), "map")?;
                (self.mapping(depth + 1)?, anchor)
            }
            Event::Alias {
                anchor_id: anchor, ..
            } => {
                let value = self.anchors.get(&anchor).cloned();
                let value = value.ok_or_else(|| self.fault("an alias is inside its own anchor"))?;
                self.count_copy(&value, depth)?;
                return Ok(value);
            }
            _ => return Err(self.fault("expected a value")),
        };
        if anchor != NO_ANCHOR {
            self.keep(anchor, value.clone(), depth)?;
        }
        Ok(value)
    }

    fn keep(&mut self, anchor: usize, value: Value, depth: usize) -> Result<(), Fault> {
        self.count_copy(&value, depth)?;
        self.anchors.insert(anchor, value);
        Ok(())
    }

    fn sequence(&mut self, depth: usize) -> Result<Value, Fault> {
        let mut items = Vec::new();
        loop {
            match self.next()? {
                Event::SequenceEnd { .. } => return Ok(items.into()),
                event => items.push(self.value(event, depth)?),
            }
        }
    }

    fn mapping(&mut self, depth: usize) -> Result<Value, Fault> {
        let mut own = Map::new();
        let mut merged = Map::new();
        loop {
            let key = match self.next()? {
                Event::MappingEnd { .. } if merged.is_empty() => return Ok(own.into()),
                Event::MappingEnd { .. } => return Ok(merged.into_iter().chain(own).collect()),
                event if matches!(event.scalar(), Some(("<<", ScalarStyle::Plain { .. }))) => None,
                event => Some(self.key(event, depth)?),
            };
            let line = self.line;
            let event = self.next()?;
            let value = self.value(event, depth)?;
            let added = match key {
                Some(key) => insert(&mut own, key, value),
                None => merge(&mut merged, value),
            };
            added.map_err(|problem| Fault { line, problem })?;
        }
    }

    /// Keys are text as written, even `on` and `010`: JSON has no other kind.
    fn key(&mut self, event: Event<'a>, depth: usize) -> Result<String, Fault> {
        if let Event::Scalar {
            value, anchor_id, ..
        } = event
        {
            if anchor_id != NO_ANCHOR {
                self.keep(anchor_id, value.as_ref().into(), depth)?;
            }
            return Ok(value.into_owned());
        }
        match self.value(event, depth)? {
            Value::String(key) => Ok(key),
            _ => Err(self.fault("a key must be text; quote a value that starts with { or [")),
        }
    }

    fn tag_name<'t>(&self, tag: Option<&'t Tag>) -> Result<Option<&'t str>, Fault> {
        let unknown = || self.fault("unknown YAML tag; quote a value that starts with !");
        tag.map(|tag| tag.core_suffix().ok_or_else(unknown))
            .transpose()
    }

    fn expect_tag(&self, tag: Option<&Tag>, expected: &str) -> Result<(), Fault> {
        match self.tag_name(tag)? {
            Some(name) if name != expected => Err(self.fault("this YAML tag is not supported")),
            _ => Ok(()),
        }
    }

    fn count_copy(&mut self, value: &Value, depth: usize) -> Result<(), Fault> {
        self.copied += 1 + value.as_str().map_or(0, |text| text.len() / 64);
        if self.copied > MAX_COPIED {
            return Err(self.fault(format!("aliases expand to more than {MAX_COPIED} values")));
        }
        if depth > MAX_DEPTH {
            return Err(self.too_deep());
        }
        match value {
            Value::Array(items) => items.iter().try_for_each(|v| self.count_copy(v, depth + 1)),
            Value::Object(entries) => entries.iter().try_for_each(|(key, value)| {
                self.copied += key.len() / 64;
                self.count_copy(value, depth + 1)
            }),
            _ => Ok(()),
        }
    }

    fn too_deep(&self) -> Fault {
        self.fault(format!("nested more than {MAX_DEPTH} deep"))
    }

    fn fault(&self, problem: impl Into<String>) -> Fault {
        Fault {
            line: self.line,
            problem: problem.into(),
        }
    }
}

/// PyYAML keeps the last of two equal keys, which can drop a list of guardrails without a word.
/// Nobody can tell which was meant, so only an exact repeat passes.
fn insert(mapping: &mut Map<String, Value>, key: String, value: Value) -> Result<(), String> {
    match mapping.entry(key) {
        Entry::Vacant(entry) => drop(entry.insert(value)),
        Entry::Occupied(entry) if *entry.get() == value => {}
        Entry::Occupied(entry) => {
            let key = entry.key();
            return Err(format!(
                "key {key:?} appears twice with different values; make them one"
            ));
        }
    }
    Ok(())
}

/// The value of a `<<` key: a mapping, or a list of mappings of which the earlier win.
fn merge(merged: &mut Map<String, Value>, value: Value) -> Result<(), String> {
    let sources = match value {
        Value::Array(sources) => sources,
        source => vec![source],
    };
    for source in sources.into_iter().rev() {
        let Value::Object(entries) = source else {
            return Err("`<<` needs a mapping or a list of mappings".to_owned());
        };
        merged.extend(entries);
    }
    Ok(())
}
