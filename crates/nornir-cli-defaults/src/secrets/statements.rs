//! Secrets written as commands: `keyword [type] [algorithm] SECRET [options]`.

use guardrail_core::redaction::{MARKER, Span};

use super::clues::Clues;
use super::names::{self, Kind, SHARED_KEY_CONTEXT};
use super::site::{Site, Token};
use super::words::{self, Form, Role};
use super::{bytes, commands};

/// How many words may stand between a keyword and its secret.
const MOST_MODIFIERS: usize = 10;
/// The numbers by which Cisco-like systems say how a secret is encoded.
const TYPES: [&str; 11] = ["0", "2", "3", "4", "5", "6", "7", "8", "9", "10", "8a"];

/// Protocols whose `authentication` is followed by the secret itself.
pub(super) static BARE_AUTHENTICATION: Clues = Clues::new(&[
    "standby",
    "vrrp",
    "glbp",
    "hsrp",
    "nhrp",
    "snmp-server user",
    "usm-user",
]);
static FREE_TEXT: Clues = Clues::new(&["description ", "remark ", "banner ", "comment ", "alias "]);

/// The word that stands where a secret would.
pub(super) struct Candidate<'a> {
    pub token: Token<'a>,
    /// Whether a type, algorithm or encoding came before it.
    pub announced: bool,
    /// Whether `is` came before it.
    in_sentence: bool,
}

pub(super) fn read(site: &Site<'_>, kind: Kind, found: &mut Vec<Span>) {
    match site.name {
        "session-key" => hex_keys(site, found),
        "sshpass" => return commands::options(site, &["-p"], found),
        "chpasswd" => return commands::piped_login(site, found),
        "htpasswd" => return commands::batch_login(site, found),
        "wpa_passphrase" => return commands::operand::<1>(site, found),
        "authentication" if site.is_capitalised() => commands::push(site, shown_text(site), found),
        "auth" if site.previous_word() == "stats" => {
            return found.extend(commands::after_user(site.next_token(site.end), ':'));
        }
        _ => {}
    }
    let secret = candidate(site)
        .filter(|candidate| announces(site, kind, candidate) && is_secret(site, candidate));
    let Some(Candidate { token, .. }) = &secret else {
        return found.extend((kind == Kind::Secret).then(|| type_7(site)).flatten());
    };
    let mut span = site.span(token);
    if !token.quoted && takes_rest_of_line(site) {
        span.end = passphrase_end(site, token).unwrap_or(span.end);
    }
    found.push(span);
    // The word taken for the secret may be an unknown option that comes before it.
    if site.text.raw[token.next..].starts_with(" 7 ") {
        found.extend(type_7(site));
    }
    // `auth sha SECRET aes SECRET` leaves out the second keyword.
    if kind == Kind::Method {
        let mut rest = site.tokens(token.next);
        if rest
            .next()
            .is_some_and(|next| words::is_algorithm(next.lower))
        {
            let second = rest.next().filter(|second| is_unknown(second));
            found.extend(second.map(|second| site.span(&second)));
        }
    }
}

/// `show standby` and `show vrrp`: `Authentication text SECRET`, `Authentication "SECRET"`.
fn shown_text<'a>(site: &Site<'a>) -> Option<Token<'a>> {
    let first = site
        .next_token(site.end)
        .filter(|first| first.start > site.end)?;
    let text = if first.raw == "text" {
        site.next_token(first.next).filter(is_unknown)?
    } else {
        Some(first).filter(|first| first.quoted)?
    };
    let is_alone = site.before.trim_ascii().is_empty() && site.next_token(text.next).is_none();
    is_alone.then_some(text)
}

/// Whether the keyword announces a secret in this statement.
fn announces(site: &Site<'_>, kind: Kind, candidate: &Candidate<'_>) -> bool {
    let token = &candidate.token;
    match kind {
        Kind::Secret | Kind::Community => true,
        Kind::Key if is_key_name(site, token) => false,
        Kind::Key => {
            let opens = site.opens_statement() || site.previous_word() == "set";
            opens && site.name == "key" && !site.is_capitalised()
                || SHARED_KEY_CONTEXT.are_in(site.before)
                || site.name.ends_with("key")
                    && !site.is_capitalised()
                    && is_shared_key(site, candidate)
                || candidate.announced && (token.quoted || words::form(token.raw) == Form::Opaque)
                || words::looks_generated(token.raw)
        }
        Kind::Method => {
            candidate.announced && (token.quoted || !site.is_capitalised())
                || BARE_AUTHENTICATION.are_in(site.before)
                || site.opens_statement()
                    && site
                        .enclosing_lines()
                        .take(1)
                        .any(|line| BARE_AUTHENTICATION.are_in(line))
        }
    }
}

/// Whether a key of an unknown protocol is given here, rather than named.
fn is_shared_key(site: &Site<'_>, candidate: &Candidate<'_>) -> bool {
    let is_last = site.next_token(candidate.token.next).is_none();
    ["host ", "server ", "cluster "]
        .iter()
        .any(|peer| site.before.contains(peer))
        || words::looks_like_password(candidate.token.raw)
        || is_last && (candidate.announced || site.previous_word() == "set")
}

/// Whether the token names a key whose settings follow, as in BIND or in a key chain.
fn is_key_name(site: &Site<'_>, token: &Token<'_>) -> bool {
    site.text.raw[token.next..].starts_with(" {")
        || words::form(token.raw) == Form::Number
            && site
                .enclosing_lines()
                .take(1)
                .any(|line| line.contains("chain"))
}

/// Cisco's type 7 further along a line of unknown shape: `7`, two digits, then hexadecimal.
fn type_7(site: &Site<'_>) -> Option<Span> {
    let token = site
        .tokens(site.end)
        .take(MOST_MODIFIERS)
        .skip_while(|token| token.raw != "7")
        .nth(1)?;
    let is_hex = token.raw.len() >= 6 && token.raw.bytes().all(|byte| byte.is_ascii_hexdigit());
    (is_hex && token.raw.starts_with(['0', '1'])).then(|| site.span(&token))
}

/// Reads a statement whose keyword certainly announces a secret.
pub(super) fn password(site: &Site<'_>, found: &mut Vec<Span>) {
    let keyword = site.text.site(site.start..site.end - 1);
    read(&keyword, Kind::Secret, found);
}

/// Skips the modifiers after a keyword.
pub(super) fn candidate<'a>(site: &Site<'a>) -> Option<Candidate<'a>> {
    if !site.text.raw[site.end..].starts_with([' ', '\t']) {
        return None;
    }
    let mut at = site.end;
    let (mut announced, mut in_sentence) = (false, false);
    let mut previous = "";
    for _ in 0..MOST_MODIFIERS {
        let token = site.next_token(at)?;
        at = token.next;
        let is_last = || site.next_token(token.next).is_none();
        let candidate = Candidate {
            token,
            announced,
            in_sentence,
        };
        if token.quoted {
            return Some(candidate);
        }
        // What follows these is the secret even if it is spelt like a known word.
        let is_due = matches!(previous, "0" | "simple" | "plain" | "plaintext" | "cipher");
        match words::role(token.lower) {
            Some(Role::Keyword) if is_last() && (announced || previous.is_empty()) => {
                return matches!(token.raw, "password" | "secret").then_some(candidate);
            }
            Some(Role::Setting | Role::Status) if is_due && is_last() => {
                return (!site.is_capitalised() && site.name != "key").then_some(candidate);
            }
            Some(Role::Encoding) => announced = true,
            Some(Role::Filler) => in_sentence |= token.lower == "is",
            Some(Role::Qualifier) => at = site.next_token(at)?.next,
            Some(_) if token.lower == "encryption" && site.name == "hex-key" => {}
            Some(_) => return None,
            None if is_next_keyword(site, &token) => return None,
            None if is_modifier(site, &token, announced) => {
                announced |= TYPES.contains(&token.raw);
            }
            None => return Some(candidate),
        }
        previous = token.lower;
    }
    None
}

/// Whether a token is a keyword with a secret of its own, rather than a secret such as `my-key`.
fn is_next_keyword(site: &Site<'_>, token: &Token<'_>) -> bool {
    if token.raw != token.lower || names::kind(token.lower).is_none() {
        return false;
    }
    let mut rest = site.tokens(token.next);
    rest.next()
        .is_some_and(|next| match words::role(next.lower) {
            _ if next.quoted => true,
            Some(role) => role == Role::Encoding && rest.next().is_some(),
            None => next.raw.len() > 4 || rest.next().is_some(),
        })
}

/// Whether a token is a type, key number, key size or address that the secret comes after.
fn is_modifier(site: &Site<'_>, token: &Token<'_>, announced: bool) -> bool {
    if !token.raw.as_bytes()[0].is_ascii_digit() {
        // VRP and Comware put the encoding right before the secret, whatever comes earlier.
        let rest = &site.text.raw[token.next..];
        return !token.raw.starts_with(MARKER)
            && [" plain ", " simple ", " cipher "]
                .iter()
                .any(|encoding| rest.starts_with(encoding));
    }
    match words::form(token.raw) {
        Form::Number if token.raw.len() <= 2 || matches!(token.raw, "128" | "192" | "256") => true,
        Form::Number if token.raw.len() <= 10 => site.next_token(token.next).is_some_and(|next| {
            matches!(words::role(next.lower), Some(Role::Encoding | Role::Filler))
                && next.lower != "encrypted"
                || !announced && (TYPES.contains(&next.raw) || next.lower.starts_with("auth"))
        }),
        Form::Reference => token.raw.matches('.').count() == 3 || token.raw.contains("::"),
        // MACsec names its keys in hexadecimal.
        _ => {
            token.raw == "8a"
                || !announced
                    && site.next_token(token.next).is_some_and(|next| {
                        matches!(next.raw, "0" | "7") && site.next_token(next.next).is_some()
                    })
        }
    }
}

/// Whether the candidate is a secret, given that its keyword can announce one.
pub(super) fn is_secret(site: &Site<'_>, candidate: &Candidate<'_>) -> bool {
    let Candidate {
        token,
        announced,
        in_sentence,
    } = candidate;
    let form = words::form(token.raw);
    if token.quoted {
        return !matches!(form, Form::Mask) && (form != Form::Reference || *announced);
    }
    // `Password changed:` is a label, and `secret name=x` a menu with its arguments.
    let (name, value) = token.raw.split_at(bytes::skip(token.raw, 0, |byte| {
        matches!(byte, b'a'..=b'z' | b'-')
    }));
    let is_argument = value.len() > 1
        && value.starts_with('=')
        && (words::role(name).is_some() || name.contains('-'));
    match form {
        Form::Mask | Form::Reference => false,
        _ if is_argument && !announced => false,
        Form::Opaque if *announced => true,
        Form::Opaque if token.raw.starts_with("non-") => false,
        Form::Opaque if token.raw.starts_with(['-', '(']) || token.raw.ends_with(':') => {
            words::looks_generated(token.raw)
        }
        Form::Opaque => {
            // A sentence has words such as `IPsec`, `and/or` and `v2`, which a command has not.
            let is_wordlike = token.raw.len() < 6
                || token
                    .lower
                    .bytes()
                    .all(|byte| matches!(byte, b'a'..=b'z' | b'-' | b'/' | b'.'));
            !is_wordlike
                || !*in_sentence && !is_prose(site, token)
                || words::looks_generated(token.raw)
        }
        Form::Number if *announced => true,
        Form::Number => {
            token.raw.len() >= if site.name.contains("key") { 6 } else { 4 }
                && !is_prose(site, token)
        }
        Form::Word if *in_sentence || token.raw.ends_with([':', '.', ')', '?']) => false,
        Form::Word if *announced => {
            !site.is_capitalised() && !is_option(token) || !is_prose(site, token)
        }
        Form::Word if site.name.ends_with("token") || is_comment(site, token) => false,
        Form::Word => !is_option(token) && !is_prose(site, token),
    }
}

/// Whether the keyword opens a remark in words, rather than a command that is commented out.
fn is_comment(site: &Site<'_>, token: &Token<'_>) -> bool {
    matches!(site.before.trim_ascii_start(), "! " | "# ")
        && site
            .next_token(token.next)
            .is_some_and(|next| is_unknown(&next))
}

fn is_option(token: &Token<'_>) -> bool {
    token.raw == token.lower && words::is_compound_setting(token.lower)
}

/// Whether the line reads as a sentence or label rather than as a command.
fn is_prose(site: &Site<'_>, token: &Token<'_>) -> bool {
    // A log's own words end at the colon or quote before a logged command.
    let opening = site
        .before
        .bytes()
        .rposition(|byte| matches!(byte, b':' | b'"' | b'\''));
    let clause = &site.before[opening.map_or(0, |at| at + 1)..];
    site.is_capitalised() && site.name != "psk"
        || site.previous_word() == "a" && !site.before.contains("user")
        || clause
            .split_ascii_whitespace()
            .rev()
            .take(6)
            .any(words::is_prose)
        || site
            .tokens(token.next)
            .take(2)
            .any(|next| !next.quoted && words::is_prose(next.lower))
        || FREE_TEXT.are_in(site.before)
}

fn is_unknown(token: &Token<'_>) -> bool {
    token.quoted
        || words::role(token.lower).is_none()
            && matches!(words::form(token.raw), Form::Word | Form::Opaque)
}

/// Whether the command takes spaces as part of its secret.
fn takes_rest_of_line(site: &Site<'_>) -> bool {
    match site.name {
        "key-string" | "wpa-psk" | "set-key" => true,
        "password" | "secret" | "key" => {
            site.opens_statement()
                || matches!(
                    site.previous_word(),
                    "enable" | "tacacs-server" | "radius-server"
                )
                || site.before.starts_with("username ")
        }
        name => name.ends_with("passphrase"),
    }
}

/// The end of an unquoted passphrase: further words of which none is a known option.
pub(super) fn passphrase_end(site: &Site<'_>, first: &Token<'_>) -> Option<usize> {
    let mut last = *first;
    for token in site.tokens(first.next).take(16) {
        let is_adjacent = last.next == last.end() && token.start == last.next + 1;
        if !is_adjacent || token.quoted || token.raw.starts_with(['#', '!', '}']) {
            break;
        }
        let is_word = matches!(
            words::role(token.lower),
            None | Some(Role::Prose | Role::Keyword)
        );
        let is_syntax = token.raw.contains(['=', '-', ':']) || TYPES.contains(&token.raw);
        if (!is_word || is_syntax) && last.start == first.start {
            return None;
        }
        last = token;
    }
    (last.start != first.start).then(|| last.end())
}

/// Manual IPsec keys: each long hexadecimal word after an SPI.
pub(super) fn hex_keys(site: &Site<'_>, found: &mut Vec<Span>) {
    let is_key = |token: &Token<'_>| {
        let digits = token.lower.trim_start_matches("0x");
        digits.len() >= 16 && digits.bytes().all(|byte| byte.is_ascii_hexdigit())
    };
    found.extend(
        site.tokens(site.end)
            .take(12)
            .filter(is_key)
            .map(|key| site.span(&key)),
    );
}

/// `ip xfrm state`: `enc cbc(aes) 0xSECRET`.
pub(super) fn transform_key(site: &Site<'_>, found: &mut Vec<Span>) {
    if let Some("auth" | "auth-trunc" | "enc" | "aead") =
        site.before.split_ascii_whitespace().next()
    {
        hex_keys(&site.text.site(site.start..site.start + 1), found);
    }
}

/// ArubaOS: `masterip ADDRESS ipsec SECRET`.
pub(super) fn controller_key(site: &Site<'_>, found: &mut Vec<Span>) {
    const COMMANDS: [&str; 4] = ["masterip", "localip", "conductorip", "peer-ip-address"];
    if COMMANDS.iter().any(|command| {
        site.before
            .trim_start_matches([' ', '+', '-'])
            .starts_with(command)
    }) {
        password(site, found);
    }
}

/// ArubaOS: `mgmt-user NAME ROLE SECRET`.
pub(super) fn management_user(site: &Site<'_>, found: &mut Vec<Span>) {
    let arguments: Vec<_> = site.tokens(site.end).take(3).collect();
    if let [name, .., secret] = &arguments[..]
        && !matches!(
            name.lower,
            "ssh-pubkey" | "webui-cacert" | "localauth" | "console-block"
        )
        && (arguments.len() == 3 && is_unknown(secret) || words::looks_generated(secret.raw))
    {
        found.push(site.span(secret));
    }
}
