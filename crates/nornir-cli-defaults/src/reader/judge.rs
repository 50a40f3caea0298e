//! Decides what a line does on one platform, and on a target that may be any of several.

use super::allowed::AllowedCommand;
use super::grammar::{Grammar, RegexPipes, Role, Rule};
use super::lexer::{Angle, Flaw, Joint, Line, Stage, Syntax, Words};
use super::platform::{Platform, PlatformSet, Target};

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

/// The platforms on which a line passes, or the most telling objection to it.
pub(super) fn judge(
    typed: &str,
    target: Target,
    allowed: &[AllowedCommand],
) -> Result<PlatformSet, Objection> {
    let uninformed = matches!(target, Target::Unknown | Target::AnyOf(PlatformSet::EMPTY));
    let mut line = Line::new(typed);
    let mut passing = PlatformSet::EMPTY;
    let mut objection: Option<Objection> = None;
    for platform in target.platforms().iter() {
        let grammar = Grammar::of(platform);
        line.split(grammar.syntax);
        let is_allowed = |stage: &Stage| {
            let any_case = grammar.syntax != Syntax::Shell;
            allowed
                .iter()
                .any(|allowance| allowance.covers(&typed[stage.typed()], platform, any_case))
        };
        match read(&line, grammar, uninformed, is_allowed) {
            Reading::ReadOnly => passing.insert(platform),
            Reading::Disruptive(cause) => return Err(Objection { platform, cause }),
            Reading::NotUnderstood(cause) => {
                if objection.is_none_or(|best| cause.depth() > best.cause.depth()) {
                    objection = Some(Objection { platform, cause });
                }
            }
        }
    }
    objection
        .filter(|_| passing.is_empty())
        .map_or(Ok(passing), Err)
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
        selecting = selecting && is_text || !is_command && role == Some(Role::Select);
        if runs && redirects(stage.angle, selecting, grammar.regex_pipes) {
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
