//! Unix files in which only its position marks a secret.

use guardrail_core::redaction::Span;

use super::commands::push;
use super::site::Site;
use super::words::{self, Form};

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

/// pam_radius: `SERVER:1812 SECRET [TIMEOUT]`, with the hit on the port.
pub(super) fn radius_server(site: &Site<'_>, found: &mut Vec<Span>) {
    let mut rest = site.tokens(site.end);
    if !site.before.trim_start().contains([' ', '\t'])
        && let Some(secret) = rest.next().filter(|secret| secret.start > site.end)
        && (words::looks_like_password(secret.raw) || words::looks_generated(secret.raw))
        && rest
            .next()
            .is_none_or(|timeout| words::form(timeout.raw) == Form::Number)
    {
        push(site, Some(secret), found);
    }
}

/// pam_radius: the servers below the comment `server[:port] shared_secret timeout`.
pub(super) fn radius_servers(site: &Site<'_>, found: &mut Vec<Span>) {
    if !site.after().trim_start().starts_with("shared_secret") {
        return;
    }
    let mut at = site.end;
    for line in site.text.ahead(at).split_inclusive('\n') {
        if at > site.end && !line.trim_start().starts_with('#') {
            let mut fields = site.tokens(at);
            if !fields.next().is_some_and(|server| {
                server.raw.contains(['.', ':']) || line.split_whitespace().count() == 3
            }) {
                return;
            }
            push(site, fields.next(), found);
        }
        at += line.len();
    }
}

/// .pgpass: `HOST:5432:DATABASE:USER:SECRET`, with the hit on the port.
pub(super) fn pgpass_entry(site: &Site<'_>, found: &mut Vec<Span>) {
    if !site.before.contains([' ', ':'])
        && let Some(rest) = site.token_at(site.end)
        && let Some(secret) = rest.raw.splitn(3, ':').nth(2)
        && !rest
            .raw
            .bytes()
            .all(|byte| byte.is_ascii_hexdigit() || b":/".contains(&byte))
    {
        found.push(rest.end() - secret.len()..site.span(&rest).end);
    }
}
