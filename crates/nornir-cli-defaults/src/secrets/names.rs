//! Which names announce a secret. The same names serve as keywords, labels, tags and field names.

use super::clues::Clues;
use super::site::Site;

/// What a name says about the value that follows it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// It is a secret: `password`, `pre-shared-key`.
    Secret,
    /// It is one in some contexts: `key`, `token`.
    Key,
    /// It is one after an algorithm or encoding: `authentication-mode md5`, `priv aes`.
    Method,
    /// It is one for SNMP, and not for BGP.
    Community,
}

/// Contexts in which a plain `key` is a shared secret.
pub(super) static SHARED_KEY_CONTEXT: Clues = Clues::new(&[
    "tacacs",
    "tacplus",
    "radius",
    "aaa",
    "ldap",
    "api key",
    "auth",
    "isakmp",
    "ike",
    "ipsec",
    "shared",
    "keyring",
    "failover",
    "md5",
    "ospf",
    "isis",
    "ntp",
    "chain",
    "vrrp",
    "hsrp",
    "wep",
    "wpa",
    "wlan",
    "wireless",
    "macsec",
    "encryption",
    "server-private",
    "secret",
    "password",
]);
static PUBLIC_KEY_CONTEXT: Clues = Clues::new(&[
    "public",
    "pubkey",
    "known-host",
    "ntp server",
    "ntp peer",
    "ntp-server",
    "sntp server",
    "license",
]);

const SECRET_ENDINGS: [&str; 15] = [
    "authtok",
    "password_in",
    "-pw",
    "_pw",
    "password",
    "secret",
    "passwd",
    "passphrase",
    "pass-phrase",
    "passcode",
    "pwd",
    "psk",
    "phash",
    "rootpw",
    "bindpw",
];
/// Endings that say how a secret is written and leave its name before them: `password_hash`.
const ENCODING_ENDINGS: [&str; 13] = [
    "string",
    "hash",
    "hashed",
    "value",
    "text",
    "encrypted",
    "crypted",
    "enc",
    "plain",
    "cipher",
    "hex",
    "ascii",
    "data",
];
const SECRET_KEYS: [&str; 42] = [
    "static",
    "mschap",
    "string",
    "pre-share",
    "hex",
    "ascii",
    "auth",
    "authentication",
    "shared",
    "secret",
    "priv",
    "privacy",
    "private",
    "api",
    "server",
    "md5",
    "sha",
    "sha1",
    "digest",
    "encryption",
    "encrypt",
    "encrypted",
    "session",
    "master",
    "pass",
    "wep",
    "wpa",
    "radius",
    "tacacs",
    "psk",
    "config",
    "account",
    "signing",
    "plaintext",
    "set",
    "wireless",
    "access",
    "hmac",
    "security",
    "ppk",
    "ipsec",
    "association",
];
const OTHER_KEYS: [&str; 22] = [
    "public", "pub", "host", "ssh", "trusted", "license", "oper", "admin", "port", "actor",
    "partner", "lacp", "tunnel", "gre", "crypto", "rsa", "primary", "foreign", "sort", "cache",
    "routing", "re",
];
const SECRET_TOKENS: [&str; 13] = [
    "access", "auth", "api", "bearer", "refresh", "session", "secret", "private", "netbox",
    "nautobot", "vault", "bot", "idtoken",
];
const OTHER_TOKENS: [&str; 6] = ["next", "page", "continuation", "progress", "max", "sync"];
/// Words that make a name a switch: `no-password`, `use_secret`.
const SWITCHES: [&str; 12] = [
    "no", "has", "use", "is", "ask", "show", "hide", "require", "change", "allow", "permit",
    "without",
];
const BGP_COMMUNITIES: [&str; 14] = [
    "send",
    "ext",
    "extended",
    "large",
    "bgp",
    "set",
    "match",
    "advertise",
    "standard",
    "add",
    "delete",
    "cost",
    "vlan",
    "route",
];

/// The kind of a lower-case name, in any spelling: `auth-key`, `auth_key`, `authkey`, `auth key`.
pub(super) fn kind(name: &str) -> Option<Kind> {
    match name {
        "password" | "secret" | "key-string" | "key-octet-string" | "cak" | "pmk" => {
            Some(Kind::Secret)
        }
        "authentication-key" | "authentication-keyid" | "ciphertext" | "requirepass" => {
            Some(Kind::Secret)
        }
        "masterauth" | "sshpass" | "xauth" => Some(Kind::Secret),
        "key" => Some(Kind::Key),
        "community" | "community-map" | "community-config" | "trap-group" => Some(Kind::Community),
        "authentication" | "auth" | "priv" | "privacy" => Some(Kind::Method),
        "snmp" | "snmp-server" | "privilege" | "key-hash" | "keyid" | "oldpwd" | "nopasswd" => None,
        _ if !(3..=64).contains(&name.len()) => None,
        _ => compound_kind(name),
    }
}

fn compound_kind(name: &str) -> Option<Kind> {
    if let Some((method, detail)) = name.split_once('-')
        && matches!(method, "auth" | "priv" | "encrypt")
        && super::words::is_algorithm(detail)
    {
        return Some(Kind::Secret);
    }
    let name = name.trim_end_matches(|c: char| c.is_ascii_digit() || is_joint(c));
    if name
        .split(is_joint)
        .next()
        .is_some_and(|first| first != name && SWITCHES.contains(&first))
    {
        return None;
    }
    let singular = name
        .strip_suffix('s')
        .filter(|rest| !rest.ends_with('s'))
        .unwrap_or(name);
    if let Some(rest) = SECRET_ENDINGS
        .iter()
        .find_map(|ending| without(singular, ending))
    {
        return (rest != "no").then_some(Kind::Secret);
    }
    if let Some(rest) = without(singular, "key") {
        return key_kind(rest).filter(|_| singular == name || !rest.is_empty());
    }
    if let Some(rest) = without(name, "token") {
        return qualified(rest, &SECRET_TOKENS, &OTHER_TOKENS);
    }
    if let Some(rest) = name.strip_suffix("pass") {
        let is_own_word =
            rest.ends_with(is_joint) || ends_in(rest, &["auth", "priv", "user", "db"]);
        let is_proxy = rest.contains("proxy") || rest.contains("cgi");
        return (is_own_word && !is_proxy)
            .then_some(Kind::Secret)
            .or(rest.is_empty().then_some(Kind::Key));
    }
    let community = ["name", "ro", "rw"]
        .iter()
        .find_map(|end| without(name, end))
        .unwrap_or(name);
    if let Some(rest) = without(community, "community").or_else(|| without(name, "communities")) {
        return (!ends_in(rest, &BGP_COMMUNITIES)).then_some(Kind::Community);
    }
    if without(singular, "credential").is_some() {
        return Some(Kind::Key);
    }
    if let Some(rest) = ENCODING_ENDINGS
        .iter()
        .find_map(|ending| without(name, ending))
    {
        return match rest {
            "key" | "auth" | "authentication" if name.ends_with("string") => Some(Kind::Secret),
            "auth" | "authentication" => Some(Kind::Key),
            _ => compound_kind(rest),
        };
    }
    let method = ["mode", "type", "prot", "protocol"]
        .iter()
        .find_map(|end| without(name, end));
    ends_in(
        method.unwrap_or(name),
        &["auth", "authentication", "priv", "privacy"],
    )
    .then_some(Kind::Method)
}

fn key_kind(qualifier: &str) -> Option<Kind> {
    // `wep40`, `hmac-sha256`; but `md5` keeps its digit.
    let bare = qualifier.trim_end_matches(|c: char| c.is_ascii_digit());
    if bare != qualifier && ends_in(bare, &SECRET_KEYS) {
        return Some(Kind::Secret);
    }
    qualified(qualifier, &SECRET_KEYS, &OTHER_KEYS)
}

fn qualified(qualifier: &str, secret: &[&str], other: &[&str]) -> Option<Kind> {
    if ends_in(qualifier, secret) {
        return Some(Kind::Secret);
    }
    (!ends_in(qualifier, other)).then_some(Kind::Key)
}

/// Settles a plain `key` by the words before it on its line: `shared key`, `public key`.
pub(super) fn in_context(kind: Kind, site: &Site<'_>) -> Option<Kind> {
    if site.before.ends_with('/') && !site.before.ends_with("snmp/") {
        return None;
    }
    // VyOS gives each `psk` a name, and then its `secret`.
    if site.name == "psk" && site.before.ends_with("ipsec authentication ") {
        return None;
    }
    if kind != Kind::Key {
        return Some(kind);
    }
    let previous = site.previous_word();
    if site.name == "token" {
        return qualified(previous, &SECRET_TOKENS, &OTHER_TOKENS);
    }
    if site.name != "key" {
        return Some(kind);
    }

    if site.before.trim_ascii().is_empty() {
        return Some(kind);
    }
    let is_file_name = site.before.ends_with('.') && !site.after().starts_with([':', '=']);
    if is_file_name || PUBLIC_KEY_CONTEXT.are_in(site.before) {
        return None;
    }
    // In `radius-server host admin key ...` the word before is a name, not a qualifier.
    key_kind(previous).or_else(|| {
        let is_server = ["radius", "tacacs"]
            .iter()
            .any(|word| site.before.contains(word));
        is_server.then_some(Kind::Key)
    })
}

fn is_joint(c: char) -> bool {
    matches!(c, '-' | '_' | ' ' | '.')
}

fn without<'a>(name: &'a str, ending: &str) -> Option<&'a str> {
    name.strip_suffix(ending)
        .map(|rest| rest.trim_end_matches(is_joint))
}

fn ends_in(name: &str, endings: &[&str]) -> bool {
    let last = name.as_bytes().last();
    endings
        .iter()
        .any(|ending| ending.as_bytes().last() == last && name.ends_with(ending))
}
