//! Command lines, as histories, logs and process lists show them, whose secret has no keyword.

use guardrail_core::redaction::Span;

use super::bytes::is_name_byte;
use super::site::{Site, Token};
use super::words::{self, Form};

/// Where an option has its secret.
#[derive(Clone, Copy)]
enum Place {
    /// `-P SECRET` or `-PSECRET`.
    Argument,
    /// Only `-pSECRET`. Alone, the option asks for it.
    Joined,
    /// `-U USER%SECRET`.
    AfterUser(char),
}

/// An option, and the commands that take a secret with it. Each option has a stem in `scan.rs`.
const OPTIONS: [(&str, Place, &[&str]); 8] = [
    (
        "-p",
        Place::Joined,
        &[
            "mysql",
            "mysqldump",
            "mysqladmin",
            "mariadb",
            "mariadb-dump",
        ],
    ),
    (
        "-p",
        Place::Argument,
        &[
            "mongo",
            "mongosh",
            "mongodump",
            "racadm",
            "useradd",
            "usermod",
            "docker login",
            "podman login",
        ],
    ),
    (
        "-P",
        Place::Argument,
        &[
            "ipmitool",
            "sqlcmd",
            "mosquitto_pub",
            "mosquitto_sub",
            "zip",
            "unzip",
        ],
    ),
    ("-a", Place::Argument, &["redis-cli", "valkey-cli"]),
    (
        "-w",
        Place::Argument,
        &[
            "ldapsearch",
            "ldapadd",
            "ldapmodify",
            "ldapdelete",
            "ldapwhoami",
        ],
    ),
    ("-k", Place::Argument, &["ipmitool", "radius", "tacacs"]),
    ("-U", Place::AfterUser('%'), &["smbclient", "rpcclient"]),
    ("-u", Place::AfterUser(','), &["lftp"]),
];

/// An option that carries a secret in the command that it belongs to.
pub(super) fn option(site: &Site<'_>, found: &mut Vec<Span>) {
    let flag = &site.text.raw[site.start + 1..site.end];
    let command = site
        .before
        .rsplit(['|', ';', '&'])
        .next()
        .unwrap_or_default();
    let is_run = |name: &&str| {
        command.match_indices(name).any(|(at, _)| {
            let starts_word = !command[..at].bytes().next_back().is_some_and(is_name_byte);
            starts_word && matches!(command.as_bytes()[at + name.len()..], [] | [b' ', ..])
        })
    };
    let known = OPTIONS
        .iter()
        .find(|(option, _, names)| *option == flag && names.iter().any(is_run));
    match known {
        Some((_, Place::Argument, _)) => push(site, site.next_token(site.end), found),
        Some((_, Place::Joined, _)) => push(site, site.token_at(site.end), found),
        Some((_, Place::AfterUser(sign), _)) => {
            found.extend(after_user(site.next_token(site.end), *sign))
        }
        None => {}
    }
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
    found.extend(after_user(tokens.nth(1), ':'));
}

/// `echo USER:SECRET | chpasswd`.
pub(super) fn piped_login(site: &Site<'_>, found: &mut Vec<Span>) {
    if let Some(echo) = site.before.rfind("echo ") {
        let login = site.next_token(site.line_start() + echo + "echo".len());
        found.extend(after_user(login, ':'));
    }
}

/// `htpasswd -b FILE USER SECRET`.
pub(super) fn batch_login(site: &Site<'_>, found: &mut Vec<Span>) {
    let tokens = site.tokens(site.end).take(8);
    let arguments = tokens.take_while(|token| !token.raw.starts_with(['|', '&', '>']));
    let is_batch = |token: Token<'_>| token.raw.starts_with('-') && token.raw.contains('b');
    if arguments.clone().any(is_batch) {
        push(site, arguments.last(), found);
    }
}

/// The word that comes after `SKIPPED` others.
pub(super) fn operand<const SKIPPED: usize>(site: &Site<'_>, found: &mut Vec<Span>) {
    push(site, site.tokens(site.end).nth(SKIPPED), found);
}

/// FortiOS: `execute backup config ftp FILE SERVER USER SECRET`.
pub(super) fn backup_login(site: &Site<'_>, found: &mut Vec<Span>) {
    if site.before.contains("backup ") || site.before.contains("restore ") {
        operand::<3>(site, found);
    }
}

/// `crypto ca import NAME pkcs12 SECRET`.
pub(super) fn bundle_passphrase(site: &Site<'_>, found: &mut Vec<Span>) {
    let mut rest = site.tokens(site.end);
    if let (Some(last), None) = (rest.next(), rest.next())
        && site.before.contains("crypto ")
        && words::role(last.lower).is_none()
        && last.lower != "terminal"
        && !last.raw.contains(':')
    {
        push(site, Some(last), found);
    }
}

/// What follows the user's name in a login such as `USER:SECRET`.
pub(super) fn after_user(login: Option<Token<'_>>, sign: char) -> Option<Span> {
    let login = login?;
    let (user, password) = login.raw.split_once(sign)?;
    (words::form(password) != Form::Mask).then(|| login.start + user.len() + 1..login.end())
}

/// Notes a token, unless it is masked already.
pub(super) fn push(site: &Site<'_>, token: Option<Token<'_>>, found: &mut Vec<Span>) {
    let secret = token.filter(|token| words::form(token.raw) != Form::Mask);
    found.extend(secret.map(|token| site.span(&token)));
}
