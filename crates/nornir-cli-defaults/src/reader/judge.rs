//! Decides what a line does on one platform, and on a target that may be any of several.

use super::allowed::AllowedCommand;
use super::grammar::{Grammar, RegexPipes};
use super::lexer::{Angle, Flaw, Joint, Line, Stage, Syntax, Words};
use super::platform::{Platform, PlatformSet, Target};
use super::rules::{Role, Rule};
use super::survey::REFUSING;

/// Why one platform does not pass a line.
#[derive(Clone, Copy)]
pub(super) struct Objection {
    pub(super) platform: Platform,
    pub(super) cause: Cause,
}

#[derive(Clone, Copy)]
pub(super) enum Cause {
    Flaw(Flaw),
    /// The stage with this index matches no rule, or one that does not pass it.
    Stage(usize, Option<&'static Rule>),
}

impl Cause {
    /// Of two causes, the one that understood more of the line explains it better.
    fn depth(self) -> (usize, bool) {
        match self {
            Self::Flaw(_) => (0, true),
            Self::Stage(index, rule) => (index, rule.is_some()),
        }
    }
}

/// What one platform makes of a line.
enum Reading {
    ReadOnly,
    /// Another platform may vouch for the line.
    NotUnderstood(Cause),
    /// None may.
    Disruptive(Cause),
}

/// A platform on which the line passes, or the most telling objection to it.
pub(super) fn judge(
    typed: &str,
    target: Target,
    allowed: &[AllowedCommand],
) -> Result<Platform, Objection> {
    let uninformed = matches!(target, Target::Unknown | Target::AnyOf(PlatformSet::EMPTY));
    let read_on = |line: &mut Line<'_>, platform| {
        let grammar = Grammar::of(platform);
        let any_case = grammar.syntax != Syntax::Shell;
        line.split(grammar.syntax);
        read(line, grammar, uninformed, |stage| {
            allowed
                .iter()
                .any(|allowance| allowance.covers(&typed[stage.typed()], platform, any_case))
        })
    };
    let mut line = Line::new(typed);
    let mut unread = target.platforms().iter();
    let mut best: Option<Objection> = None;
    let vouching = loop {
        let Some(platform) = unread.next() else {
            return Err(best.expect("a target has at least one platform"));
        };
        match read_on(&mut line, platform) {
            Reading::ReadOnly => break platform,
            Reading::Disruptive(cause) => return Err(Objection { platform, cause }),
            Reading::NotUnderstood(cause)
                if best.is_none_or(|best| cause.depth() > best.cause.depth()) =>
            {
                best = Some(Objection { platform, cause });
            }
            Reading::NotUnderstood(_) => {}
        }
    };
    let unread: PlatformSet = unread.collect();
    if !unread.is_empty() {
        for platform in REFUSING.narrow(&mut line, unread).iter() {
            if let Reading::Disruptive(cause) = read_on(&mut line, platform) {
                return Err(Objection { platform, cause });
            }
        }
    }
    Ok(vouching)
}

/// Whether a word is a read-only line of `platform`, as the argument of `vtysh -c` must be.
pub(super) fn is_read_only(word: &[u8], platform: Platform) -> bool {
    str::from_utf8(word).is_ok_and(|typed| judge(typed, platform.into(), &[]).is_ok())
}

/// Reads on past a stage that is not understood, as a later one may be disruptive.
fn read(
    line: &Line<'_>,
    grammar: &'static Grammar,
    uninformed: bool,
    is_allowed: impl Fn(&Stage) -> bool,
) -> Reading {
    if line.flaw == Some(Flaw::TooComplex) {
        return Reading::Disruptive(Cause::Flaw(Flaw::TooComplex));
    }
    let mut doubt = None;
    // A network CLI rejects a command that it does not know, filters and all. A shell goes on.
    let mut runs = false;
    let mut selecting = false;
    for (index, stage) in line.stages().iter().enumerate() {
        let words = line.words(stage);
        let is_command = stage.joint == Joint::Command;
        if is_command && index > 0 && words.len() == 0 || !is_command && !runs {
            continue;
        }
        let (rule, _) = grammar.find(stage, words);
        let role = rule.map(|rule| rule.role);
        let passes = matches!(role, Some(Role::Read | Role::Select | Role::Reshape))
            || is_command && is_allowed(stage);
        runs |= passes || rule.is_some() || grammar.syntax == Syntax::Shell;

        let is_text = stage.joint == Joint::QuotedPipe
            || selecting && may_be_regex(stage.joint, grammar.regex_pipes);
        selecting = selecting && is_text || role == Some(Role::Select);
        let is_understood = passes || rule.is_some() || is_text;
        if is_understood && redirects(stage.angle, selecting, grammar.regex_pipes) {
            return Reading::Disruptive(Cause::Flaw(Flaw::Redirect));
        }
        if passes {
            continue;
        }
        let is_disruptive = match role {
            Some(Role::Refuse(_)) => !(uninformed && is_command && is_short_show(words, grammar)),
            None if !is_command && grammar.pipes_reach_shell() => {
                !uninformed || names_path_or_option(words)
            }
            _ => false,
        };
        if is_disruptive {
            return Reading::Disruptive(line.flaw.map_or(Cause::Stage(index, rule), Cause::Flaw));
        } else if !is_text {
            doubt = doubt.or(Some(Cause::Stage(index, rule)));
        }
    }
    match (line.flaw, doubt) {
        (Some(flaw @ Flaw::Punctuation(_)), _) => Reading::NotUnderstood(Cause::Flaw(flaw)),
        (Some(flaw), _) if runs => Reading::Disruptive(Cause::Flaw(flaw)),
        (flaw, doubt) => doubt
            .or(flaw.map(Cause::Flaw))
            .map_or(Reading::ReadOnly, Reading::NotUnderstood),
    }
}

/// Tells `|/sbin/halt` and `|wipefs -a` from the second half of `include Gi|Te`.
fn names_path_or_option(words: Words<'_>) -> bool {
    words
        .texts()
        .any(|word| matches!(word, [b'/' | b'-' | b'~', _, ..] | [b'.', b'/' | b'.', ..]))
}

fn may_be_regex(joint: Joint, pipes: RegexPipes) -> bool {
    match joint {
        Joint::Command | Joint::QuotedPipe => false,
        Joint::Pipe => pipes == RegexPipes::All,
        Joint::TightPipe => pipes != RegexPipes::None,
    }
}

/// A `>` is text only in a regular expression, as in `show ip bgp | include *>`.
fn redirects(angle: Angle, selecting: bool, pipes: RegexPipes) -> bool {
    match angle {
        Angle::None => false,
        Angle::Quoted => !selecting,
        Angle::InsideWord => !selecting || pipes != RegexPipes::All,
        Angle::StartsWord => true,
    }
}

/// `sh version` at a shell, as opposed to `sh -c ...` or `sh script.sh`.
fn is_short_show(words: Words<'_>, grammar: &Grammar) -> bool {
    let is_keyword = |word: &[u8]| {
        word.first().is_some_and(u8::is_ascii_alphanumeric)
            && word
                .iter()
                .all(|&byte| byte.is_ascii_alphanumeric() || byte == b'-')
    };
    let mut words = words.texts();
    grammar.syntax == Syntax::Shell
        && words.next() == Some(b"sh")
        && words.next().is_some_and(is_keyword)
}
