//! Searches a text for the stems of keywords, and hands each hit to the rule for that stem.
//!
//! A rule looks only a bounded way around its hit, and the search goes on after what the rule
//! found, so time is linear whatever the lines look like.

use foldhash::HashMap;
use guardrail_core::redaction::{Span, credentials};

use super::clues::Clues;
use super::names::{self, Kind};
use super::site::{Site, Text};
use super::{commands, formats, pairs, snmp, statements, tables, unix};

type Rule = fn(&Site<'_>, &mut Vec<Span>);

#[derive(Clone, Copy)]
enum Stem {
    /// Part of a name that [`names::kind`] judges.
    Name,
    /// Part of a word, all of which the rule is shown.
    Word(Rule),
    /// Text that the rule is shown as it is.
    Exact(Rule),
    /// A command's option, which may as well be the start of a name: ` -p`, ` -password`.
    Flag,
}

use Stem::{Exact, Flag, Name, Word};

/// Lower case. At most 64, of three bytes or more.
const STEMS: &[(&str, Stem)] = &[
    ("pass", Name),
    ("pwd", Name),
    ("rootpw", Name),
    ("-pw", Name),
    ("_pw", Name),
    ("bindpw", Name),
    ("phash", Name),
    ("secret", Name),
    ("key", Name),
    ("psk", Name),
    ("cak", Name),
    ("pmk", Name),
    ("token", Name),
    ("credential", Name),
    ("communit", Name),
    ("trap-group", Name),
    ("auth", Name),
    ("priv", Name),
    ("encrypt-", Name),
    ("ciphertext", Name),
    ("snmp", Word(snmp::command)),
    ("securityname", Word(snmp::security_name)),
    ("security model", Exact(snmp::notification_user)),
    ("rmon event ", Exact(snmp::event_community)),
    ("com2sec", Word(unix::com2sec)),
    ("sink", Word(unix::trap_sink)),
    ("createuser", Word(unix::create_user)),
    ("trapsess", Word(snmp::command)),
    (" -p", Flag),
    (" -a", Flag),
    (" -w", Flag),
    (" -k", Flag),
    (" -u", Flag),
    ("curl ", Exact(commands::curl_user)),
    ("=key,", Exact(commands::operand::<0>)),
    ("test aaa group ", Exact(commands::operand::<2>)),
    // AireOS has `mgmtuser` and `netuser`.
    ("tuser add ", Exact(commands::operand::<1>)),
    ("config ftp ", Exact(commands::backup_login)),
    ("pkcs12 ", Exact(commands::bundle_passphrase)),
    (":1812", Exact(unix::radius_server)),
    ("[:port]", Exact(unix::radius_servers)),
    (":5432:", Exact(unix::pgpass_entry)),
    (") 0x", Exact(statements::transform_key)),
    ("grub.pbkdf2.", Exact(formats::grub_hash)),
    (":99999:", Exact(unix::shadow_entry)),
    (" * ", Exact(unix::chap_secret)),
    ("\t*\t", Exact(unix::chap_secret)),
    ("pptpd", Exact(unix::chap_secret)),
    ("l2tpd", Exact(unix::chap_secret)),
    (": eap ", Exact(statements::password)),
    ("= cleartext ", Exact(statements::password)),
    ("= des ", Exact(statements::password)),
    ("md5", Exact(unix::ntp_key)),
    ("sha1", Exact(unix::ntp_key)),
    ("sha256", Exact(unix::ntp_key)),
    (" spi ", Exact(statements::hex_keys)),
    (" ipsec ", Exact(statements::controller_key)),
    ("mgmt-user ", Exact(statements::management_user)),
    (" hash2", Exact(formats::before_hash2)),
    ("## secret-data", Exact(formats::before_secret_data)),
    ("enc ", Exact(formats::fortios)),
    ("-aq==", Exact(formats::pan_os)),
    ("sha}", Exact(formats::ldap_hash)),
];

static SEARCHER: Clues = Clues::new(&STEM_TEXTS);
const STEM_TEXTS: [&str; STEMS.len()] = {
    let mut texts = [""; STEMS.len()];
    let mut index = 0;
    while index < STEMS.len() {
        texts[index] = STEMS[index].0;
        index += 1;
    }
    texts
};

/// Every secret in a text. The spans may overlap.
pub(super) fn find(raw: &str) -> Vec<Span> {
    // Text pasted from a page or a mail has no-break spaces. Two spaces keep every offset.
    if raw.contains('\u{a0}') {
        return find(&raw.replace('\u{a0}', "  "));
    }
    let mut found = credentials::find(raw);
    formats::hashes(raw, &mut found);
    formats::key_lines(raw, &mut found);

    let lower = raw.to_ascii_lowercase();
    let text = Text { raw, lower: &lower };
    let mut reader = NameReader::default();
    let mut at = 0;
    // Where the last name or secret ended. No name starts before it.
    let mut floor = 0;
    while let Some((start, index)) = SEARCHER.find(&lower, at) {
        let known = found.len();
        let (piece, stem) = STEMS[index];
        let hit = start..start + piece.len();
        let span = match stem {
            Exact(_) | Flag => hit,
            Name | Word(_) => text.name_around(hit, floor),
        };
        match stem {
            Exact(rule) => rule(&text.site(span.clone()), &mut found),
            Flag => {
                commands::option(&text.site(span.clone()), &mut found);
                if found.len() == known {
                    at = span.start + 1;
                    continue;
                }
            }
            Word(rule) => {
                rule(&text.site(span.clone()), &mut found);
                reader.read(text, span.clone(), &mut found);
            }
            Name => reader.read(text, span.clone(), &mut found),
        }
        // A secret right after the hit is skipped. One further on may have others before it.
        at = match found.get(known) {
            Some(secret) if secret.start <= span.end + 16 => secret.end.max(span.end),
            // The blank that ends one stem may begin the next.
            _ => span.end - usize::from(lower[..span.end].ends_with(' ')),
        };
        if !matches!(stem, Exact(_)) || at > span.end {
            floor = at;
        }
    }
    found
}

#[derive(Default)]
struct NameReader<'a> {
    /// A configuration uses few keywords many times.
    kinds: HashMap<&'a str, Option<Kind>>,
    tables: tables::Tables,
}

impl<'a> NameReader<'a> {
    fn kind(&mut self, name: &'a str) -> Option<Kind> {
        const MOST_REMEMBERED: usize = 256;
        if let Some(&kind) = self.kinds.get(name) {
            return kind;
        }
        let kind = names::kind(name);
        if self.kinds.len() < MOST_REMEMBERED {
            self.kinds.insert(name, kind);
        }
        kind
    }

    fn read(&mut self, text: Text<'a>, name: Span, found: &mut Vec<Span>) {
        let Some(kind) = self.kind(&text.lower[name.clone()]) else {
            return;
        };
        let site = text.site(name);
        let Some(kind) = names::in_context(kind, &site) else {
            return;
        };
        if pairs::read(&site, kind, found) || self.tables.read(&site, kind, found) {
            return;
        }
        match kind {
            Kind::Community => snmp::community(&site, found),
            _ => statements::read(&site, kind, found),
        }
    }
}
