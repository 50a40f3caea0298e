//! Hashes and ciphertexts that give themselves away, with or without a keyword.

use guardrail_core::redaction::Span;
use memchr::{memchr2, memrchr};

use super::bytes::{is_base64, skip};
use super::clues::Clues;
use super::site::Site;
use super::words::{self, Form};

/// The schemes of `$ID$...`, from crypt(3) and from vendors.
const SCHEMES: [&str; 24] = [
    "0", "1", "2", "2a", "2b", "2x", "2y", "3", "4", "5", "6", "7", "8", "9", "10", "14", "y",
    "gy", "c", "h", "apr1", "md5", "sha1", "aes1",
];
const SCHEME_FAMILIES: [&str; 5] = ["argon2", "pbkdf2", "scrypt", "sha256", "sha512"];
/// VRP's own schemes, whose hashes use every printable character.
const VRP_SCHEMES: [&str; 4] = ["1a", "1b", "1c", "1d"];
/// What VRP puts on both sides of a ciphertext.
const VRP_FENCES: [&str; 7] = ["%^%#", "%$%$", "%@%@", "%#%#", "%+%#", "%@%#", "%@%^"];

static PUBLIC_MATERIAL: Clues = Clues::new(&[
    "public key",
    "public-key",
    "publickey",
    "pubkey",
    "certificate",
    "ssh-",
    "ecdsa-",
    "signature",
    "x509 crl",
    "dh param",
    "comment:",
]);

/// Finds `$6$...` and `%^%#...%^%#` anywhere.
pub(super) fn hashes(text: &str, found: &mut Vec<Span>) {
    let mut at = 0;
    while let Some(offset) = memchr2(b'$', b'%', &text.as_bytes()[at..]) {
        let start = at + offset;
        let hash = crypt_hash(text, start).or_else(|| vrp_ciphertext(text, start));
        at = hash.as_ref().map_or(start + 1, |hash| hash.end);
        found.extend(hash);
    }
}

fn crypt_hash(text: &str, start: usize) -> Option<Span> {
    let rest = text[start..].strip_prefix('$')?;
    let scheme = &rest[..rest.bytes().take(16).position(|byte| byte == b'$')?];
    let body = start + scheme.len() + 2;
    if VRP_SCHEMES.contains(&scheme) {
        let end = skip(text, body, |byte| byte.is_ascii_graphic());
        let end = text[body..end]
            .rfind('$')
            .filter(|&at| at > 24)
            .map_or(end, |at| body + at + 1);
        return (end - body >= 8).then_some(start..end);
    }
    if !SCHEMES.contains(&scheme) && !SCHEME_FAMILIES.iter().any(|name| scheme.starts_with(name)) {
        return None;
    }
    // `$1$2$3` in a script has only short parts.
    let is_hash_byte = |byte: u8| is_base64(byte) || b".$-_,".contains(&byte);
    let opening = &text.as_bytes()[body..text.len().min(body + 24)];
    let opening = opening.split(|&byte| !is_hash_byte(byte)).next()?;
    let is_hash = opening.len() >= 8
        && opening
            .split(|&byte| byte == b'$')
            .any(|part| part.len() >= 4);
    is_hash.then(|| {
        start
            ..start
                + text[start..skip(text, body, is_hash_byte)]
                    .trim_end_matches(',')
                    .len()
    })
}

fn vrp_ciphertext(text: &str, at: usize) -> Option<Span> {
    let start = if text[..at].ends_with('@') && text[at..].starts_with("%@%") {
        at - 1
    } else {
        at
    };
    let fence = text
        .get(start..start + 4)
        .filter(|fence| VRP_FENCES.contains(fence) || *fence == "@%@%")?;
    let body = start + fence.len();
    let bytes = text.as_bytes();
    let closes = |at: usize| at >= body + 8 && bytes[at..].starts_with(fence.as_bytes());
    let end = (body..text.len())
        .find(|&at| !bytes[at].is_ascii_graphic() || closes(at))
        .unwrap_or(text.len());
    (end - body >= 8).then(|| start..if closes(end) { end + fence.len() } else { end })
}

/// Finds lines of a private key that a device's filter has parted from their BEGIN and END lines.
///
/// These are whole lines of base64, as wide as PEM or OpenSSH makes them, with nothing beside
/// them to say that they belong to a certificate or public key.
pub(super) fn key_lines(text: &str, found: &mut Vec<Span>) {
    const WIDTH: usize = 64;
    let bytes = text.as_bytes();
    // A line so wide cannot fit between two probes.
    let mut probe = WIDTH - 1;
    while probe < bytes.len() {
        let back = bytes[..=probe]
            .iter()
            .rev()
            .take_while(|&&byte| is_base64(byte))
            .count();
        if back == 0 {
            probe += WIDTH;
            continue;
        }
        let start = probe + 1 - back;
        let mut end = skip(text, probe, is_base64);
        let width = end - start;
        if matches!(width, 64 | 65 | 70 | 71) && is_whole_line(text, start..end) {
            end = block_end(text, end, width);
            if is_private(text, start..end) {
                found.push(start..end);
            }
        }
        probe = end + WIDTH;
    }
}

fn is_whole_line(text: &str, span: Span) -> bool {
    let before = text[..span.start].trim_end_matches([' ', '\t', '-']);
    let after = text[span.end..].trim_start_matches([' ', '\t']);
    (before.is_empty() || before.ends_with('\n'))
        && (after.is_empty() || after.starts_with(['\r', '\n']))
}

/// The end of the lines of base64 that go on from `end`.
fn block_end(text: &str, mut end: usize, width: usize) -> usize {
    loop {
        let start = skip(text, end, |byte| byte.is_ascii_whitespace());
        let next = skip(text, start, is_base64);
        let is_last = next - start < width;
        let is_remainder = (next - start).is_multiple_of(4)
            && words::looks_generated(&text[start..next])
            || text[start..next].ends_with('=');
        if start == next || !is_whole_line(text, start..next) || is_last && !is_remainder {
            return end;
        }
        end = next;
        if is_last {
            return end;
        }
    }
}

fn is_private(text: &str, block: Span) -> bool {
    let first = &text[block.start..block.start + 64];
    let above =
        text[text.ceil_char_boundary(block.start.saturating_sub(120))..block.start].trim_end();
    let above = memrchr(b'\n', above.as_bytes()).map_or(above, |at| &above[at..]);
    let below = text[block.end..text.floor_char_boundary(block.end + 200)].trim_start();
    let fence = below
        .lines()
        .take(2)
        .find(|line| line.contains("---"))
        .unwrap_or_default();
    // DER and SSH encodings of a private key are known by their start; these others are public.
    !["MI", "MF", "AAAA"]
        .iter()
        .any(|opening| first.starts_with(opening))
        && first.bytes().any(|byte| byte.is_ascii_uppercase())
        && first.bytes().any(|byte| byte.is_ascii_lowercase())
        && words::looks_generated(first)
        && ![above, fence].iter().any(|line| {
            line.contains("BEGIN ") || PUBLIC_MATERIAL.are_in(&line.to_ascii_lowercase())
        })
}

/// FortiOS: `ENC SECRET`.
pub(super) fn fortios(site: &Site<'_>, found: &mut Vec<Span>) {
    let end = site.text.skip(site.end, is_base64);
    if site.text.raw[site.start..].starts_with("ENC") && end - site.end >= 16 {
        found.push(site.end..end);
    }
}

/// PAN-OS: a value that starts with `-AQ==`.
pub(super) fn pan_os(site: &Site<'_>, found: &mut Vec<Span>) {
    found.push(site.start..site.text.skip(site.end, is_base64));
}

/// LDAP and htpasswd: `{SSHA}SECRET`.
pub(super) fn ldap_hash(site: &Site<'_>, found: &mut Vec<Span>) {
    let end = site.text.skip(site.end, is_base64);
    if end - site.end >= 20 {
        found.push(site.end..end);
    }
}

/// GRUB: `grub.pbkdf2.sha512.ROUNDS.SALT.HASH`.
pub(super) fn grub_hash(site: &Site<'_>, found: &mut Vec<Span>) {
    let end = site.text.skip(site.end, |byte| {
        byte.is_ascii_alphanumeric() || byte == b'.'
    });
    if end - site.end >= 32 {
        found.push(site.start..end);
    }
}

/// SR OS: `"SECRET" hash2`, whatever the keyword.
pub(super) fn before_hash2(site: &Site<'_>, found: &mut Vec<Span>) {
    let before = site.before.trim_end_matches('"');
    let len = before
        .bytes()
        .rev()
        .take_while(|&byte| is_base64(byte) || byte == b'.')
        .count();
    let end = site.line_start() + before.len();
    if words::looks_generated(&site.text.raw[end - len..end]) {
        found.push(end - len..end);
    }
}

/// Junos: `"SECRET"; ## SECRET-DATA`, whatever the keyword. It marks public keys this way too.
pub(super) fn before_secret_data(site: &Site<'_>, found: &mut Vec<Span>) {
    if let Some(value) = site.before.trim_end().strip_suffix("\";")
        && let Some(open) = value.rfind('"')
        && !PUBLIC_MATERIAL.are_in(value)
    {
        let span = site.line_start() + open + 1..site.line_start() + value.len();
        if !matches!(
            words::form(&site.text.raw[span.clone()]),
            Form::Mask | Form::Reference
        ) {
            found.push(span);
        }
    }
}
