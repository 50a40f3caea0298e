//! SNMP communities, which share their keyword with BGP's and often have none at all.

use guardrail_core::redaction::Span;

use super::clues::Clues;
use super::site::{Site, Token};
use super::words::{self, Form, Role};
use super::{commands, statements, unix};

pub(super) static ROUTING_CONTEXT: Clues = Clues::new(&[
    "bgp", "policy", "route", "routing", "neighbor", "match", "apply", "term ", "from", "then",
    "prefix", "vrf-", "extended", "large", "vlan",
]);
static SNMP_CONTEXT: Clues = Clues::new(&["snmp", "trap", "v2c"]);

/// Whether a lower-case value is written as a BGP community is.
pub(super) fn is_bgp_community(value: &str) -> bool {
    const NAMES: [&str; 13] = [
        "no-export",
        "no_export",
        "no-advertise",
        "no_advertise",
        "no-peer",
        "local-as",
        "internet",
        "gshut",
        "graceful-shutdown",
        "graceful_shutdown",
        "blackhole",
        "accept-own",
        "llgr-stale",
    ];
    let value = value.trim_start_matches(['<', '(', '[', '^']);
    let is_numbered = value.split_once(':').is_some_and(|(left, right)| {
        right.starts_with(|c: char| c.is_ascii_digit() || "*.[".contains(c))
            && (left
                .bytes()
                .all(|byte| byte.is_ascii_digit() || b".*".contains(&byte))
                || ["target", "origin", "large", "rt", "soo", "encap", "color"].contains(&left))
    });
    is_numbered || NAMES.iter().any(|name| value.starts_with(name))
}

fn names_snmp(site: &Site<'_>) -> bool {
    const QUALIFIERS: [&str; 7] = ["ro", "rw", "read", "write", "notify", "usm", "auth"];
    SNMP_CONTEXT.are_in(site.before)
        || SNMP_CONTEXT.are_in(site.name)
        || QUALIFIERS
            .iter()
            .any(|qualifier| site.name.starts_with(qualifier))
}

/// Whether the nearest enclosing line that tells is about SNMP rather than routing.
fn is_enclosed_by_snmp(site: &Site<'_>) -> Option<bool> {
    site.enclosing_lines().find_map(|line| {
        let is_snmp = SNMP_CONTEXT.are_in(line);
        (is_snmp || ROUTING_CONTEXT.are_in(line)).then_some(is_snmp)
    })
}

/// Whether the value of a pair named `community` is SNMP's.
pub(super) fn is_community_value(site: &Site<'_>, token: &Token<'_>) -> bool {
    names_snmp(site)
        || !is_bgp_community(token.lower)
            && !ROUTING_CONTEXT.are_in(site.before)
            && is_enclosed_by_snmp(site).unwrap_or_else(|| {
                words::form(token.raw) != Form::Number
                    && (site.name != "communities" || !site.is_capitalised())
            })
}

/// `community SECRET`, and the blocks and menus of that name.
pub(super) fn community(site: &Site<'_>, found: &mut Vec<Span>) {
    let is_named = names_snmp(site);
    if is_named && site.before.ends_with("config system snmp ") {
        return fortios_names(site, found);
    }
    if is_named && (site.before.ends_with("/snmp ") || site.before.ends_with("/snmp/")) {
        return routeros_names(site, found);
    }
    // ProCurve: `community index 1 name SECRET`.
    if is_named && site.text.lower[site.end..].starts_with(" index ") {
        let name = site
            .tokens(site.end)
            .take(4)
            .skip_while(|token| token.lower != "name")
            .nth(1);
        return found.extend(name.map(|name| site.span(&name)));
    }
    let candidate = if site.name == "authcommunity" {
        let types = site.next_token(site.end);
        types.and_then(|types| {
            statements::candidate(&Site {
                end: types.next,
                ..*site
            })
        })
    } else {
        statements::candidate(site)
    };
    let Some(candidate) = candidate else {
        return found.extend(is_named.then(|| named_like_syntax(site)).flatten());
    };
    let token = &candidate.token;
    let is_snmp = is_named
        || !is_bgp_community(token.lower)
            && !site
                .text
                .ahead(token.next)
                .trim_start_matches([' ', '{', '\r', '\n'])
                .starts_with("member")
            && match site.previous_word() {
                "" if site.after().starts_with(" add ") => false,
                "" => is_enclosed_by_snmp(site).unwrap_or(words::form(token.raw) != Form::Number),
                "set" => is_enclosed_by_snmp(site) == Some(true),
                _ => site.before.contains("host "),
            };
    if is_snmp && statements::is_secret(site, &candidate) {
        found.push(site.span(token));
    } else if is_named {
        found.extend(named_like_syntax(site));
    }
}

/// A community spelt like a known word, as in `community read-only RO`, known by its access level.
fn named_like_syntax(site: &Site<'_>) -> Option<Span> {
    let mut tokens = site.tokens(site.end);
    let name = tokens.next()?;
    let is_name = match tokens.next() {
        Some(access) => matches!(
            access.lower,
            "ro" | "rw" | "group" | "authorization" | "view"
        ),
        None => site.previous_word() == "snmp-server" && name.start == site.end + 1,
    };
    (is_name && words::form(name.raw) != Form::Mask).then(|| site.span(&name))
}

/// FortiOS: each `set name` up to the block's own `end`.
fn fortios_names(site: &Site<'_>, found: &mut Vec<Span>) {
    let mut depth = 1;
    for (at, line) in lines_below(site) {
        let command = line.trim_start_matches([' ', '\t', '+', '-']);
        depth += i32::from(command.starts_with("config ")) - i32::from(command.trim_end() == "end");
        if depth == 0 || command.contains("system snmp ") {
            return;
        }
        if command.starts_with("set name ") {
            let name = site
                .tokens(at + line.len() - command.len() + "set name".len())
                .next();
            found.extend(name.map(|name| site.span(&name)));
        }
    }
}

/// RouterOS: each `name=` on this line and up to the next menu.
fn routeros_names(site: &Site<'_>, found: &mut Vec<Span>) {
    let first = (site.end, site.after());
    let below =
        lines_below(site).take_while(|(_, line)| !line.starts_with('/') && !line.contains("/snmp"));
    for (at, line) in std::iter::once(first).chain(below) {
        if let Some(offset) = line.find(" name=") {
            let value = at + offset + " name=".len();
            let value = site
                .text
                .skip(value, |byte| byte == b'\\' || byte.is_ascii_whitespace());
            found.extend(site.token_at(value).map(|name| site.span(&name)));
        }
    }
}

/// The lines below a heading, in lower case, with their offsets. A heading in the middle of a long line has none.
fn lines_below<'a>(site: &Site<'a>) -> impl Iterator<Item = (usize, &'a str)> {
    let mut at = site.end + site.after().len();
    let is_heading = site.after().trim().is_empty() && site.text.raw[at..].starts_with('\n');
    let below = if is_heading {
        &site.text.lower[at..]
    } else {
        ""
    };
    below.split_inclusive('\n').map(move |line| {
        at += line.len();
        (at - line.len(), line)
    })
}

/// The keys of the JSON object whose first key is at `at`, where each is a community's name.
pub(super) fn community_keys(site: &Site<'_>, mut at: usize, found: &mut Vec<Span>) {
    if is_enclosed_by_snmp(site) == Some(false) && !names_snmp(site) {
        return;
    }
    while let Some(key) = site.token_at(at).filter(|key| key.quoted) {
        let settings = site.text.ahead(key.next);
        let is_object = settings.trim_start_matches([':', ' ']).starts_with('{');
        if !is_object || is_bgp_community(key.lower) || key.lower.contains("communit") {
            return;
        }
        found.push(site.span(&key));
        let Some(close) = settings
            .find('}')
            .filter(|&close| !settings[..close].contains("communit"))
        else {
            return;
        };
        at = site.text.skip(key.next + close + 1, |byte| {
            byte.is_ascii_whitespace() || byte == b','
        });
    }
}

/// A word that contains `snmp`: a host line, or one of Net-SNMP's tools.
pub(super) fn command(site: &Site<'_>, found: &mut Vec<Span>) {
    match site.name {
        "snmp" if site.after().starts_with(" user add ") => unix::create_user(site, found),
        "snmp-server" | "snmp" => found.extend(host_community(site)),
        "snmpwalk" | "snmpget" | "snmpgetnext" | "snmpset" | "snmpbulkwalk" | "snmpbulkget"
        | "snmptrap" | "snmpinform" | "snmptable" | "snmpbulktable" | "snmpstatus" | "trapsess" => {
            commands::options(site, &["-c", "-A", "-X"], found);
        }
        _ => {}
    }
}

/// `snmp-server host [interface] ADDRESS [options] SECRET [traps]`. Version 3 names a user instead.
fn host_community(site: &Site<'_>) -> Option<Span> {
    let mut tokens = site.tokens(site.end).take(16);
    tokens.next().filter(|token| token.lower == "host")?;
    tokens.next()?;
    while let Some(token) = tokens.next() {
        match token.lower {
            "3" | "v3" | "community" | "user" => return None,
            "vrf" | "use-vrf" | "filter-vrf" | "use_vrf" | "udp-port" | "port"
            | "source-interface" | "trap-level" => drop(tokens.next()),
            "trap" | "traps" | "inform" | "informs" | "poll" | "version" | "1" | "2" | "2c"
            | "v1" | "v2c" => {}
            _ if words::role(token.lower) == Some(Role::Encoding) => {}
            _ => match words::form(token.raw) {
                Form::Reference => {}
                Form::Mask => return None,
                _ => return Some(site.span(&token)),
            },
        }
    }
    None
}

/// `rmon event NUMBER [log] trap SECRET`.
pub(super) fn event_community(site: &Site<'_>, found: &mut Vec<Span>) {
    let mut tokens = site
        .tokens(site.end)
        .take(4)
        .skip_while(|token| !matches!(token.lower, "trap" | "log-trap"));
    let community = tokens
        .nth(1)
        .filter(|token| !matches!(token.lower, "description" | "owner"));
    commands::push(site, community, found);
}

/// VRP and Comware: `params securityname [cipher] SECRET [v1 | v2c]`.
pub(super) fn security_name(site: &Site<'_>, found: &mut Vec<Span>) {
    if site.previous_word() == "community" {
        return;
    }
    let Some(candidate) = statements::candidate(site) else {
        return;
    };
    let is_user = site
        .next_token(candidate.token.next)
        .is_some_and(|next| next.lower == "v3");
    if !is_user && statements::is_secret(site, &candidate) {
        found.push(site.span(&candidate.token));
    }
}

/// IOS `show snmp host`: `user: SECRET security model: v2c`.
pub(super) fn notification_user(site: &Site<'_>, found: &mut Vec<Span>) {
    let is_community = site.after().starts_with(": v1") || site.after().starts_with(": v2");
    if is_community && let Some(offset) = site.before.rfind("user: ") {
        let user = site
            .tokens(site.line_start() + offset + "user:".len())
            .next();
        found.extend(
            user.filter(|user| user.start < site.start)
                .map(|user| site.span(&user)),
        );
    }
}
