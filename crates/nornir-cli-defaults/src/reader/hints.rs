//! What the other guards need to know about a command besides whether it is read-only.

use super::grammar::Grammar;
use super::guard::{check_characters, lines};
use super::judge::judge;
use super::lexer::{Flaw, Joint, Line, Stage, Words};
use super::pattern::glob_matches;
use super::platform::{Platform, Target};
use super::rules::Role;
use super::survey::FILTERING;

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
    let grammar = Grammar::of(judge(typed, target, &[]).ok()?);
    let mut line = Line::new(typed);
    line.split(grammar.syntax);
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

/// Whether the output can hold secrets, as that of `show running-config` can.
pub(crate) fn may_print_secrets(command: &str, target: Target) -> bool {
    lines(command).any(|typed| {
        let mut line = Line::new(typed);
        target.platforms().iter().any(|platform| {
            let grammar = Grammar::of(platform);
            line.split(grammar.syntax);
            let is_source = |stage: &Stage| {
                let (_, wrappers) = grammar.find(stage, line.words(stage));
                let words = line.words(stage).skip(wrappers);
                (stage.joint == Joint::Command || grammar.pipes_reach_shell())
                    && grammar.sensitive.find(words).0.is_some()
            };
            // A line that cannot be split may hold anything, unless the platform rejects it.
            (line.flaw.is_some() || line.stages().iter().any(is_source))
                && may_run_on(platform, typed, target)
        })
    })
}

/// Whether the device would cut up or re-encode output that can hold secrets, as
/// `show running-config | cut -f 5` does, so that a redactor could not recognise them.
///
/// Filters that keep or drop whole lines leave a secret beside its keyword, and do not count
/// unless they can separate a private key from its `BEGIN` line.
pub fn may_hide_secret_context(command: &str, target: Target) -> bool {
    lines(command).any(|typed| {
        let mut line = Line::new(typed);
        let platforms = match target {
            Target::Platform(platform) => platform.into(),
            _ => FILTERING.narrow(&mut line, target.platforms()),
        };
        platforms.iter().any(|platform| {
            let grammar = Grammar::of(platform);
            line.split(grammar.syntax);
            hides_context(&line, grammar) && may_run_on(platform, typed, target)
        })
    })
}

/// A platform that rejects a line prints nothing. But a line that all of the target's platforms
/// reject may be one that the operator has allowed.
fn may_run_on(platform: Platform, typed: &str, target: Target) -> bool {
    judge(typed, platform.into(), &[]).is_ok() || judge(typed, target, &[]).is_err()
}

fn hides_context(line: &Line<'_>, grammar: &Grammar) -> bool {
    let stages = line.stages();
    // What the pipeline so far can print.
    let mut source = None;
    line.flaw == Some(Flaw::TooComplex)
        || stages.iter().any(|stage| {
            let (rule, wrappers) = grammar.find(stage, line.words(stage));
            let role = rule.map(|rule| rule.role);
            if stages.len() == 1 && !matches!(role, Some(Role::Select | Role::Reshape)) {
                return false;
            }
            let words = line.words(stage).skip(wrappers);
            let is_filter = stage.joint != Joint::Command;
            let own = grammar.sensitive.find(words).0.map(|rule| rule.role);
            if !is_filter {
                source = own;
            } else if grammar.pipes_reach_shell() && source != Some(Role::Keys) {
                // A shell filter can read a file of its own: `true | cut -c 5- /etc/shadow`.
                source = own.or(source);
            }
            match (source, role) {
                (None, _) => false,
                (_, Some(Role::Reshape)) => true,
                (Some(Role::Keys), _) => is_filter || role == Some(Role::Select),
                (_, Some(Role::Select) | None) => names_pem_marker(words),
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
    words.texts().any(is_marker)
}
