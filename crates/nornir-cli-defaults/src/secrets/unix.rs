//! Unix files and command lines in which only its position marks a secret.

use guardrail_core::redaction::Span;

use super::site::{Site, Token};
use super::words::{self, Form};

fn push(site: &Site<'_>, token: Option<Token<'_>>, found: &mut Vec<Span>) {
    let secret = token.filter(|token| words::form(token.raw) != Form::Mask);
    found.extend(secret.map(|token| site.span(&token)));
}

/// The arguments of a command's options, written apart or joined: `-c SECRET`, `-cSECRET`.
pub(super) fn options(site: &Site<'_>, flags: &[&str], found: &mut Vec<Span>) {
    let mut tokens = site.tokens(site.end).take(24);
    while let Some(token) = tokens.next() {
        match flags.iter().find(|flag| token.raw.starts_with(**flag)) {
            Some(flag) if token.raw == *flag => push(site, tokens.next(), found),
            Some(flag) => push(site, site.token_at(token.start + flag.len()), found),
            // What follows is the command that `sshpass` runs, with a `-p` of its own.
            None if matches!(token.raw, "ssh" | "|" | "&&") => return,
            None => {}
        }
    }
}

/// `curl -u USER:SECRET`.
pub(super) fn curl_user(site: &Site<'_>, found: &mut Vec<Span>) {
    let mut tokens = site
        .tokens(site.end)
        .take(24)
        .skip_while(|token| !matches!(token.raw, "-u" | "--user"));
    if let Some(login) = tokens.nth(1)
        && let Some((user, password)) = login.raw.split_once(':')
        && words::form(password) != Form::Mask
    {
        found.push(login.start + user.len() + 1..login.end());
    }
}

/// snmpd.conf: `com2sec [-Cn CONTEXT] NAME SOURCE SECRET`.
pub(super) fn com2sec(site: &Site<'_>, found: &mut Vec<Span>) {
    let skipped = if site.after().trim_start().starts_with("-cn") {
        4
    } else {
        2
    };
    push(site, site.tokens(site.end).nth(skipped), found);
}

/// snmpd.conf: `trap2sink HOST SECRET [PORT]`.
pub(super) fn trap_sink(site: &Site<'_>, found: &mut Vec<Span>) {
    if matches!(site.name, "trapsink" | "trap2sink" | "informsink") {
        push(site, site.tokens(site.end).nth(1), found);
    }
}

/// snmpd.conf: `createUser NAME SHA SECRET AES SECRET`.
pub(super) fn create_user(site: &Site<'_>, found: &mut Vec<Span>) {
    let mut tokens = site.tokens(site.end).take(10);
    while tokens.any(|token| words::is_algorithm(token.lower)) {
        push(
            site,
            tokens.find(|token| !matches!(token.raw, "-l" | "-m")),
            found,
        );
    }
}

/// /etc/shadow with a hash that has no `$` prefix: `USER:SECRET:19000:0:99999:7:::`.
pub(super) fn shadow_entry(site: &Site<'_>, found: &mut Vec<Span>) {
    if let [_, _, hash, ..] = site.before.rsplit(':').take(3).collect::<Vec<_>>()[..]
        && hash.len() >= 13
        && let Some(offset) = site.before.rfind(hash)
    {
        let start = site.line_start() + offset;
        found.push(start..start + hash.len());
    }
}

/// chap-secrets and pap-secrets: `CLIENT SERVER SECRET [ADDRESS]`, with the hit on the server.
pub(super) fn chap_secret(site: &Site<'_>, found: &mut Vec<Span>) {
    if site.before.split_ascii_whitespace().take(2).count() != 1 {
        return;
    }
    let fields: Vec<_> = site.tokens(site.line_start()).take(5).collect();
    let (secret, address) = match &fields[..] {
        [_, _, secret] => (secret, None),
        [_, _, secret, address] => (secret, Some(address)),
        _ => return,
    };
    let is_entry = match address {
        Some(address) if address.raw == "*" => true,
        Some(address) if words::form(address.raw) != Form::Reference => false,
        _ => {
            secret.quoted || words::looks_generated(secret.raw) || site.behind().contains("secret")
        }
    };
    if is_entry
        && matches!(fields[1].lower, "*" | "pptpd" | "l2tpd" | "xl2tpd")
        && matches!(words::form(secret.raw), Form::Word | Form::Opaque)
    {
        found.push(site.span(secret));
    }
}

/// ntp.keys and chrony.keys: `NUMBER ALGORITHM SECRET`, with the hit on the algorithm.
pub(super) fn ntp_key(site: &Site<'_>, found: &mut Vec<Span>) {
    if words::form(site.before.trim_matches([' ', '\t', '+', '-'])) != Form::Number {
        return;
    }
    let mut rest = site
        .tokens(site.end)
        .take_while(|token| !token.raw.starts_with('#'));
    if let (Some(key), None) = (rest.next(), rest.next())
        && key.start > site.end
        && words::role(key.lower).is_none()
    {
        push(site, Some(key), found);
    }
}
