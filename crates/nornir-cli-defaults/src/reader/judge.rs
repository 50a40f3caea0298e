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
    /// Whether the line is read as disruptive, so that no other platform can vouch for it.
    fn is_veto(self) -> bool {
        match self {
            Self::Flaw(flaw) => !flaw.is_mild(),
            Self::Stage(_, rule) => rule.is_some_and(|rule| matches!(rule.role, Role::Refuse(_))),
        }
    }

    /// Ranks causes by how much they tell: a veto, then how far the line was understood.
    fn weight(self) -> (bool, usize, bool) {
        match self {
            Self::Flaw(flaw) => (
                self.is_veto(),
                usize::from(flaw == Flaw::Help),
                flaw == Flaw::Help,
            ),
            Self::Stage(index, rule) => (self.is_veto(), index, rule.is_some()),
        }
    }
}

/// The platforms on which a line passes, or the most telling objection to it.
pub(super) fn judge(
    typed: &str,
    target: Target,
    allowed: &[AllowedCommand],
) -> Result<PlatformSet, Objection> {
    let uninformed = matches!(target, Target::Unknown | Target::AnyOf(PlatformSet::EMPTY));
    // Without special characters, a shell and a network CLI split a line alike.
    let plain = typed
        .bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b' ' | b'*'..=b':' | b'_'));
    let mut line = Line::new();
    let mut split_as = None;
    let mut passing = PlatformSet::EMPTY;
    let mut objection: Option<Objection> = None;
    for platform in target.platforms().iter() {
        let grammar = Grammar::of(platform);
        let syntax = match grammar.syntax {
            Syntax::Shell | Syntax::CliThenShell if plain => Syntax::Cli,
            syntax => syntax,
        };
        if split_as.replace(syntax) != Some(syntax) {
            line.split(typed.as_bytes(), syntax);
        }
        let is_allowed = |stage: &Stage| {
            let any_case = grammar.syntax != Syntax::Shell;
            allowed
                .iter()
                .any(|allowance| allowance.covers(&typed[stage.typed()], platform, any_case))
        };
        match object(&line, grammar, uninformed, is_allowed) {
            None => passing.insert(platform),
            Some(cause) if cause.is_veto() => return Err(Objection { platform, cause }),
            Some(cause) if objection.is_none_or(|best| cause.weight() > best.cause.weight()) => {
                objection = Some(Objection { platform, cause });
            }
            Some(_) => {}
        }
    }
    objection
        .filter(|_| passing.is_empty())
        .map_or(Ok(passing), Err)
}

/// Whether a word is one reading command of `platform`, as the argument of `vtysh -c` must be.
pub(super) fn is_plain_reading(word: &[u8], platform: Platform) -> bool {
    str::from_utf8(word).is_ok_and(|typed| judge(typed, platform.into(), &[]).is_ok())
}

/// What one grammar has against a line. Every stage is read, as a later one may be a veto.
fn object(
    line: &Line,
    grammar: &'static Grammar,
    uninformed: bool,
    is_allowed: impl Fn(&Stage) -> bool,
) -> Option<Cause> {
    let mut mild = line.flaw.map(Cause::Flaw);
    if mild.is_some_and(Cause::is_veto) {
        return mild;
    }
    let mut selecting = false;
    for (index, stage) in line.stages().iter().enumerate() {
        let words = line.words(stage);
        let is_command = stage.joint == Joint::Command;
        if is_command && index > 0 && words.len() == 0 {
            selecting = false;
            continue;
        }
        let (rule, _) = grammar.rules_for(stage).find(words);
        let role = rule.map(|rule| rule.role);
        let is_text = selecting && may_be_regex(stage.joint, grammar.regex_pipes);
        selecting = is_text || !is_command && role == Some(Role::Select);
        if redirects(stage.angle, selecting, grammar.regex_pipes) {
            return Some(Cause::Flaw(Flaw::Redirect));
        }
        match role {
            Some(Role::Read | Role::Select | Role::Reshape) => {}
            _ if is_command && is_allowed(stage) => {}
            Some(Role::Refuse(_)) if uninformed && is_command && is_short_show(words, grammar) => {
                mild = mild.or(Some(Cause::Stage(index, None)));
            }
            Some(Role::Refuse(_)) => return Some(Cause::Stage(index, rule)),
            _ if is_text => {}
            _ => mild = mild.or(Some(Cause::Stage(index, rule))),
        }
    }
    mild
}

fn may_be_regex(joint: Joint, pipes: RegexPipes) -> bool {
    match joint {
        Joint::Command => false,
        Joint::Pipe => pipes == RegexPipes::All,
        Joint::TightPipe => pipes != RegexPipes::None,
        Joint::QuotedPipe => true,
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
    let mut words = words.iter();
    grammar.syntax == Syntax::Shell
        && words.next() == Some(b"sh")
        && words.next().is_some_and(is_keyword)
}
