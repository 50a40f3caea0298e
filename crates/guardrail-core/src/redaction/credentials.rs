//! Credentials whose format gives them away wherever they appear.
//!
//! These are private keys, tokens with a fixed prefix, JWTs, passwords and tokens in URLs, and the
//! values of `Authorization` and cookie headers. Nothing is judged by entropy, so digests, UUIDs,
//! certificates and public keys pass.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};

use super::{MARKER, Shapes, Span, private_keys};

/// The [`Shapes`] of [`find`].
#[derive(Clone, Copy, Debug)]
pub struct Credentials;

impl Shapes for Credentials {
    fn in_text(&self, text: &str) -> Vec<Span> {
        find(text)
    }
}

#[derive(Clone, Copy)]
enum Format {
    /// One of these prefixes, then at least so many characters.
    Token(&'static [&'static str], usize),
    AwsKeyId,
    Jwt,
    Url,
    Authorization,
    Bearer,
    Cookie,
    /// The anchor is followed by the secret itself, of at least this length.
    Labelled(usize),
    KeyBegin,
    KeyEnd,
    KeyBody,
    PuttyKey,
}

use Format::*;

/// Text that each format must contain. At most 64, of three bytes or more, keeps the search on SIMD.
const ANCHORS: &[(&str, Format)] = &[
    ("BEGIN ", KeyBegin),
    ("END ", KeyEnd),
    ("MII", KeyBody),
    ("MIG", KeyBody),
    ("MIH", KeyBody),
    ("MHcC", KeyBody),
    ("MHQC", KeyBody),
    ("MC4C", KeyBody),
    ("b3Bl", KeyBody),
    ("Private-Lines: ", PuttyKey),
    ("://", Url),
    ("zation", Authorization),
    ("ZATION", Authorization),
    ("Bearer ", Bearer),
    ("ookie:", Cookie),
    ("AccountKey=", Labelled(40)),
    ("SharedAccessKey=", Labelled(40)),
    ("eyJ", Jwt),
    ("AKIA", AwsKeyId),
    ("ASIA", AwsKeyId),
    ("AIza", Token(&["AIza"], 35)),
    ("ya29.", Token(&["ya29."], 30)),
    ("GOCSPX-", Token(&["GOCSPX-"], 24)),
    ("ghp_", Token(&["ghp_"], 30)),
    ("gho_", Token(&["gho_"], 30)),
    ("ghu_", Token(&["ghu_"], 30)),
    ("ghs_", Token(&["ghs_"], 30)),
    ("ghr_", Token(&["ghr_"], 30)),
    ("github_pat_", Token(&["github_pat_"], 30)),
    ("glpat-", Token(&["glpat-"], 20)),
    ("glrt-", Token(&["glrt-"], 20)),
    ("glsa_", Token(&["glsa_"], 30)),
    (
        "xox",
        Token(&["xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xoxe-"], 20),
    ),
    ("xapp-", Token(&["xapp-"], 30)),
    ("sk-", Token(&["sk-"], 32)),
    ("sk_", Token(&["sk_live_", "sk_test_"], 20)),
    ("rk_", Token(&["rk_live_", "rk_test_"], 20)),
    ("whsec_", Token(&["whsec_"], 24)),
    ("SG.", Token(&["SG."], 60)),
    ("npm_", Token(&["npm_"], 36)),
    ("pypi-", Token(&["pypi-Ag"], 50)),
    ("hf_", Token(&["hf_"], 34)),
    ("hvs.", Token(&["hvs."], 24)),
    ("dop_v1_", Token(&["dop_v1_"], 64)),
    ("dckr_pat_", Token(&["dckr_pat_"], 24)),
    ("shpat_", Token(&["shpat_"], 32)),
    ("tskey-", Token(&["tskey-"], 24)),
    ("nbt_", Token(&["nbt_"], 40)),
    ("AGE-SECRET-KEY-", Token(&["AGE-SECRET-KEY-"], 50)),
];

static SEARCHER: LazyLock<AhoCorasick> = LazyLock::new(|| {
    AhoCorasick::builder()
        .match_kind(MatchKind::LeftmostFirst)
        .build(ANCHORS.iter().map(|(anchor, _)| anchor))
        .expect("a few short literals are within the automaton's limits")
});

/// The credentials in a text.
pub fn find(text: &str) -> Vec<Span> {
    let mut spans = Vec::new();
    // Text before this has been read as part of a credential, so that no byte is read often.
    let mut read = 0;
    for hit in SEARCHER.find_iter(text) {
        let (start, end) = (hit.start(), hit.end());
        if start < read {
            continue;
        }
        let starts_word = starts_word(text, start);
        let span = match ANCHORS[hit.pattern()].1 {
            Token(prefixes, len) if starts_word => token(text, start, prefixes, len),
            AwsKeyId if starts_word => aws_key_id(text, start),
            Jwt if starts_word => jwt(text, start),
            KeyBody if starts_word => private_keys::bare_body(text, start),
            Token(..) | AwsKeyId | Jwt | KeyBody => None,
            KeyBegin => private_keys::after_begin(text, end),
            KeyEnd => private_keys::before_end(text, std::mem::replace(&mut read, end), end),
            PuttyKey => private_keys::putty_lines(text, end),
            Authorization => authorization(text, start, end),
            Bearer => opaque(text, end, 20),
            Labelled(len) => opaque(text, end, len),
            Cookie => cookie(text, start, end),
            Url => {
                spans.extend(url_password(text, end));
                url_secrets(text, end, &mut spans);
                None
            }
        };
        if let Some(span) = span {
            read = span.end;
            spans.push(span);
        }
    }
    spans
}

fn starts_word(text: &str, at: usize) -> bool {
    match text.as_bytes()[..at] {
        [.., b'\\', b'n' | b'r' | b't'] => true,
        [.., b'\n', b'-'] | [b'-'] | [] => true,
        [.., last] => !is_token_byte(last) && last != b'.',
    }
}

fn is_token_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')
}

/// The text from `at` for as long as its bytes are accepted. Stopping only at ASCII keeps it whole.
fn run(text: &str, at: usize, accept: impl Fn(u8) -> bool) -> &str {
    let len = text[at..].bytes().take_while(|&byte| accept(byte)).count();
    &text[at..at + len]
}

/// Token characters and the full stops between them.
fn dotted(text: &str, at: usize) -> &str {
    run(text, at, |byte| is_token_byte(byte) || byte == b'.').trim_end_matches('.')
}

/// Tells generated text from a name (`sk-learn-tutorial`) or a placeholder (`ghp_xxxx`).
fn looks_generated(text: &str) -> bool {
    text.split(['-', '_', '.']).any(|part| {
        let kinds = [
            u8::is_ascii_digit,
            u8::is_ascii_lowercase,
            u8::is_ascii_uppercase,
        ];
        part.len() >= 10
            && kinds
                .iter()
                .filter(|kind| part.as_bytes().iter().any(kind))
                .count()
                > 1
    })
}

fn token(text: &str, at: usize, prefixes: &[&str], len: usize) -> Option<Span> {
    let prefix = prefixes
        .iter()
        .find(|prefix| text[at..].starts_with(**prefix))?;
    let body = dotted(text, at + prefix.len());
    (body.len() >= len && looks_generated(body)).then_some(at..at + prefix.len() + body.len())
}

fn aws_key_id(text: &str, at: usize) -> Option<Span> {
    let id = run(text, at, is_token_byte);
    let is_id = id.len() == 20
        && id
            .bytes()
            .all(|b| b.is_ascii_uppercase() || b.is_ascii_digit());
    (is_id && !id.ends_with("EXAMPLE")).then_some(at..at + id.len())
}

fn jwt(text: &str, at: usize) -> Option<Span> {
    let token = dotted(text, at);
    (token.len() >= 36 && token.split('.').count() >= 3).then_some(at..at + token.len())
}

/// A generated value of RFC 9110's `token68` characters.
fn opaque(text: &str, at: usize, len: usize) -> Option<Span> {
    let value = token68(text, at);
    (value.len() >= len && looks_generated(value)).then_some(at..at + value.len())
}

fn token68(text: &str, at: usize) -> &str {
    let value = run(text, at, |byte| {
        is_token_byte(byte) || b".~+/".contains(&byte)
    });
    let padding = run(text, at + value.len(), |byte| byte == b'=');
    text[at..at + value.len() + padding.len()].trim_end_matches('.')
}

/// A stand-in such as `$TOKEN`, `<password>`, `{key}` or `YOUR_API_KEY`.
fn is_placeholder(value: &str) -> bool {
    const WORDS: [&str; 6] = ["password", "pass", "passwd", "pwd", "token", "secret"];
    if value.starts_with(MARKER) {
        return true;
    }
    if value.len() > 64 {
        return false;
    }
    let name = value.strip_prefix('$').unwrap_or(value);
    let is_bracketed =
        name.starts_with(['<', '{', '[', '(']) && name.ends_with(['>', '}', ']', ')']);
    is_bracketed
        || value == "%s"
        || value.bytes().all(|byte| matches!(byte, b'*' | b'x' | b'.'))
        || name
            .bytes()
            .all(|byte| byte.is_ascii_uppercase() || byte == b'_')
            && (name != value || name.contains('_'))
        || WORDS.iter().any(|word| name.eq_ignore_ascii_case(word))
}

fn authorization(text: &str, start: usize, end: usize) -> Option<Span> {
    const SCHEMES: [&str; 8] = [
        "basic",
        "bearer",
        "token",
        "apikey",
        "negotiate",
        "ntlm",
        "splunk",
        "ssws",
    ];
    let name = text.get(start.checked_sub("authori".len())?..start)?;
    let separator = run(text, end, |byte| b"\"'\\:=> \t".contains(&byte));
    if !name.eq_ignore_ascii_case("authori") || !separator.contains([':', '=']) {
        return None;
    }
    let at = end + separator.len();
    let scheme = run(text, at, |byte| byte.is_ascii_alphabetic());
    let gap = run(text, at + scheme.len(), |byte| byte == b' ');
    if gap.is_empty()
        || !SCHEMES
            .iter()
            .any(|known| scheme.eq_ignore_ascii_case(known))
    {
        return opaque(text, at, 20);
    }
    let at = at + scheme.len() + gap.len();
    let value = token68(text, at);
    let is_prose = value.len() < 16
        && value
            .bytes()
            .all(|byte| byte.is_ascii_lowercase() || byte == b'-' || byte == b'_');
    (!is_prose && !is_placeholder(value)).then_some(at..at + value.len())
}

/// The value of the first cookie of a `Set-Cookie` header, or all of a `Cookie` header.
fn cookie(text: &str, start: usize, end: usize) -> Option<Span> {
    let header = text[..start].strip_suffix(['C', 'c'])?;
    let is_set = header.ends_with("et-");
    let at = end + run(text, end, |byte| byte == b' ').len();
    let name = run(text, at, |byte| is_token_byte(byte) || byte == b'.');
    let at = at + name.len() + 1;
    if name.is_empty() || text.as_bytes().get(at - 1) != Some(&b'=') {
        return None;
    }
    let value = run(text, at, |byte| {
        !(b"\r\n\"'\\".contains(&byte) || is_set && byte == b';')
    });
    (!is_placeholder(value)).then_some(at..at + value.len())
}

fn ends_url(byte: u8) -> bool {
    byte <= b' ' || matches!(byte, b'"' | b'\'' | b'`' | b'\\')
}

/// The password in the authority that starts at `at`.
fn url_password(text: &str, at: usize) -> Option<Span> {
    let authority = run(text, at, |byte| !ends_url(byte) && byte != b'/');
    let (user, password) = authority.rsplit_once('@')?.0.split_once(':')?;
    let start = at + user.len() + 1;
    // In `host:8080?to=a@b` the colon starts a port.
    let after_port = password.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_port = after_port.starts_with(['?', ',']) && after_port.len() < password.len();
    (!is_port && !user.contains(['?', '[']) && !is_placeholder(password))
        .then_some(start..start + password.len())
}

/// Tokens in the query, and the path of a webhook, of the URL whose authority starts at `at`.
fn url_secrets(text: &str, at: usize, spans: &mut Vec<Span>) {
    const WEBHOOKS: [&str; 2] = ["hooks.slack.com/services/", "discord.com/api/webhooks/"];
    const NAMES: [&str; 12] = [
        "access_token",
        "refresh_token",
        "id_token",
        "private_token",
        "token",
        "client_secret",
        "api_key",
        "apikey",
        "password",
        "sig",
        "x-amz-signature",
        "x-amz-security-token",
    ];
    // A URL inside this one is read when its own `://` comes up.
    let rest = &text.as_bytes()[at..];
    let ends = |&i: &usize| {
        ends_url(rest[i]) || matches!(rest[i], b')' | b'>') || rest[i..].starts_with(b"://")
    };
    let url = &text[at..at + (0..rest.len()).find(ends).unwrap_or(rest.len())];
    let url = url.trim_end_matches([',', '.', ';']);
    if let Some(path) = WEBHOOKS.iter().find_map(|hook| url.strip_prefix(hook)) {
        spans.extend(opaque(text, at + url.len() - path.len(), 24));
    }
    let mut start = at;
    for parameter in url.split(['?', '&', '#']) {
        if let Some((name, value)) = parameter.split_once('=')
            && NAMES.iter().any(|known| name.eq_ignore_ascii_case(known))
            && !is_placeholder(value)
            // Status badges in READMEs carry a short `token` that is meant to be public.
            && (value.len() >= 16 || name.len() > "token".len())
        {
            spans.push(start + name.len() + 1..start + parameter.len());
        }
        start += parameter.len() + 1;
    }
}
