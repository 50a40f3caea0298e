//! What the other guards need to know about a command besides whether it is read-only.

use super::grammar::{Grammar, Role};
use super::guard::{check_characters, lines};
use super::judge::judge;
use super::lexer::{Joint, Line, MAX_LINE, Words};
use super::pattern::glob_matches;
use super::platform::Target;

/// A filter with one of these in its pattern can drop the lines that mark a private key.
const PEM_MARKERS: [&str; 4] = ["*---*", "*BEGIN*", "*PRIVATE*", "*KEY*"];

/// The command with its verb in full (`show ver` for `sh ver`), if it is one read-only line
/// whose verb is abbreviated.
pub fn spell_out(command: &str, target: Target) -> Option<String> {
    check_characters(command).ok()?;
    let mut all = lines(command);
    let (Some(typed), None) = (all.next(), all.next()) else {
        return None;
    };
    let grammar = Grammar::of(judge(typed, target, &[]).ok()?.iter().next()?);
    let mut line = Line::new();
    line.split(typed.as_bytes(), grammar.syntax);
    let words = line.words(line.stages().first()?);
    let (rule, wrappers) = grammar.commands.find(words);
    let verb = rule?
        .pattern
        .keywords(words.skip(wrappers))
        .into_iter()
        .next()??;

    let mut parts: Vec<&str> = typed.split(' ').collect();
    let short = parts
        .iter_mut()
        .filter(|part| !part.is_empty())
        .nth(wrappers)?;
    if short.len() >= verb.len() || !verb[..short.len()].eq_ignore_ascii_case(short) {
        return None;
    }
    *short = &verb;
    Some(parts.join(" "))
}

/// Whether the device would cut up or re-encode output that can hold secrets, as
/// `show running-config | cut -f 5` does, so that a redactor could not recognise them.
///
/// Filters that keep or drop whole lines leave a secret beside its keyword, and do not count
/// unless they can separate a private key from its `BEGIN` line.
pub fn may_hide_secret_context(command: &str, target: Target) -> bool {
    let mut line = Line::new();
    lines(command).any(|typed| {
        if typed.len() > MAX_LINE {
            return true;
        }
        // Platforms that reject the line print nothing, unless the operator lets it through.
        let platforms = judge(typed, target, &[]).unwrap_or(target.platforms());
        let mut split_as = None;
        platforms.iter().map(Grammar::of).any(|grammar| {
            if split_as.replace(grammar.syntax) != Some(grammar.syntax) {
                line.split(typed.as_bytes(), grammar.syntax);
            }
            hides_context(&line, grammar)
        })
    })
}

fn hides_context(line: &Line, grammar: &Grammar) -> bool {
    // What the pipeline so far can print.
    let mut source = None;
    line.stages().iter().any(|stage| {
        let (rule, wrappers) = grammar.rules_for(stage).find(line.words(stage));
        let words = line.words(stage).skip(wrappers);
        let role = rule.map(|rule| rule.role);
        let is_filter = stage.joint != Joint::Command;
        if !is_filter {
            source = None;
        }
        // A shell filter can name a file of its own.
        if !is_filter || words.iter().any(|word| word.contains(&b'/')) {
            source = source.or(grammar.sensitive.find(words).0.map(|rule| rule.role));
        }
        match (source, role) {
            (None, _) => false,
            (_, Some(Role::Reshape)) => true,
            (Some(Role::Keys), _) => is_filter || role == Some(Role::Select),
            (_, Some(Role::Select) | None) => names_pem_marker(words.skip(words.len().min(1))),
            _ => false,
        }
    })
}

fn names_pem_marker(words: Words<'_>) -> bool {
    let is_marker = |word| {
        PEM_MARKERS
            .iter()
            .any(|glob| glob_matches(glob.as_bytes(), word, false))
    };
    words.iter().any(is_marker)
}
