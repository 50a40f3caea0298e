//! Columns of show output whose heading names a secret.

use guardrail_core::redaction::Span;

use super::names::Kind;
use super::site::Site;
use super::words::{self, Form, Role};
use super::{pairs, snmp};

/// Remembers the last table, so that none of its rows is read again as a heading.
#[derive(Default)]
pub(super) struct Tables {
    rows: Span,
}

impl Tables {
    /// Reads the column if the name heads one, and says whether it does.
    pub(super) fn read(&mut self, site: &Site<'_>, kind: Kind, found: &mut Vec<Span>) -> bool {
        if !site.is_capitalised()
            || !matches!(kind, Kind::Secret | Kind::Community)
            || self.rows.contains(&site.start)
        {
            return false;
        }
        let Some(column) = column(site, kind) else {
            return false;
        };
        let text = site.text;
        let first = site.end + site.after().len() + 1;
        let mut at = first;
        loop {
            let line = text.line_from(at);
            if line.trim().is_empty() || at > first && is_rule(line) && line.contains("==") {
                break;
            }
            found.extend(cell(line, &column).map(|cell| at + cell.start..at + cell.end));
            at += line.len();
        }
        self.rows = first..at;
        true
    }
}

/// The offsets in a line that the heading covers.
fn column(site: &Site<'_>, kind: Kind) -> Option<Span> {
    let text = site.text;
    let end = pairs::label_end(site, kind);
    let line_end = site.end + site.after().len();
    let next_line = text.ahead(line_end).strip_prefix('\n')?.lines().next()?;
    let heading = &text.raw[site.line_start()..line_end];
    let rest = &text.raw[end.min(line_end)..line_end];
    let is_shouted = !heading.bytes().any(|byte| byte.is_ascii_lowercase());
    let ends_cell = rest.starts_with("  ") || rest.trim().is_empty() || is_shouted;
    let is_heading = heading.trim().contains("  ") && !heading.contains([':', '=']);
    if !is_heading || !ends_cell || !(is_shouted || is_rule(next_line) || site.name == "key") {
        return None;
    }
    // `Preshared Key` starts a word earlier than its keyword.
    let qualifier = if site.name == "key" {
        site.previous_word().len() + 1
    } else {
        0
    };
    Some(site.before.len().saturating_sub(qualifier)..end - site.line_start())
}

fn is_rule(line: &str) -> bool {
    line.trim().len() >= 3 && line.trim().bytes().all(|byte| b"-=_+| ".contains(&byte))
}

/// The word of a row that lies under the heading, unless it is plainly not a secret.
fn cell(line: &str, column: &Span) -> Option<Span> {
    let mut start = 0;
    let word = line.split([' ', '\r', '\n']).find(|word| {
        let overlaps = !word.is_empty() && start + word.len() > column.start;
        start += if overlaps { 0 } else { word.len() + 1 };
        overlaps
    })?;
    let lower = word.to_ascii_lowercase();
    let is_secret = start < column.end
        && !is_rule(line)
        && !word.ends_with(['#', ':'])
        && matches!(words::form(word), Form::Word | Form::Opaque)
        && matches!(words::role(&lower), None | Some(Role::Keyword))
        && !snmp::is_bgp_community(&lower);
    is_secret.then_some(start..start + word.len())
}
