//! Private keys in PEM, OpenSSH, PGP, OpenVPN and PuTTY form.

use super::Span;

/// The labels of blocks that hold a secret key.
const LABELS: [&str; 4] = ["PRIVATE KEY", "SECRET KEY", "Static key", "PKCS12"];
const LONGEST_LABEL: usize = 64;
/// Shorter runs of base64 are taken for words, unless a longer one or an END line shows otherwise.
const SHORTEST_BODY_LINE: usize = 16;

/// The body of the block whose `BEGIN ` ends at `at`. Without an END line, as much as is there.
pub(super) fn after_begin(text: &str, at: usize) -> Option<Span> {
    let start = skip_gap(text, secret_label(text, at)?);
    let end = body_end(text, start);
    // Once a body has begun, all up to its END line goes, even a pager's prompt and what follows it.
    let fence = (end > start)
        .then(|| text[end..].find("----"))
        .flatten()
        .map(|offset| end + offset);
    let fence = fence.filter(|&at| {
        text[at..]
            .trim_start_matches(['-', ' '])
            .starts_with("END ")
    });
    let last = fence.map(|at| {
        text[..at]
            .trim_end_matches(['+', '-'])
            .trim_end_matches("\\n")
            .trim_end_matches("\\r")
            .trim_end()
            .len()
    });
    Some(start..last.unwrap_or(end).max(end))
}

/// The end of the headers and lines of base64 from `start`.
fn body_end(text: &str, start: usize) -> usize {
    let mut end = start;
    let mut cursor = start;
    loop {
        let rest = &text[cursor..];
        if rest.starts_with("----") || rest.starts_with("+----") {
            return end;
        }
        // A diff puts a sign before each line.
        let sign = usize::from(rest.starts_with('-'));
        let run = base64_run(&rest[sign..]);
        let len = match header_len(rest) {
            Some(len) => len,
            None if run >= SHORTEST_BODY_LINE => sign + run,
            None if run > 0 && (end > start || ends_block(text, cursor + run)) => {
                let last = cursor + sign + run;
                if !ends_block(text, last) && !text[..last].ends_with('=') {
                    return end;
                }
                sign + run
            }
            None => return end,
        };
        end = cursor + len;
        cursor = skip_gap(text, end);
    }
}

/// The base64 lines between `floor` and the `END ` that ends at `at`: a filter may drop the BEGIN.
pub(super) fn before_end(text: &str, floor: usize, at: usize) -> Option<Span> {
    secret_label(text, at)?;
    let before = text
        .get(floor..at - "END ".len())?
        .trim_end_matches(['-', ' '])
        .trim_end();
    let is_body = |line: &&str| base64_run(line.trim()) == line.trim().len();
    let lines = before.rsplit('\n').take_while(is_body);
    let len: usize = lines.map(|line| line.len() + 1).sum();
    let body = before[before.len().saturating_sub(len)..].trim_start();
    let end = floor + before.len();
    (body.len() >= SHORTEST_BODY_LINE).then_some(end - body.len()..end)
}

/// A key's body that starts at `at`, known by the encoding of its first bytes.
pub(super) fn bare_body(text: &str, at: usize) -> Option<Span> {
    const OPENINGS: [&str; 7] = [
        "b3BlbnNzaC1rZXktdjE", // openssh-key-v1
        "MHcCAQEE",            // P-256
        "MHQCAQEE",            // secp256k1
        "MIGkAgEB",            // P-384
        "MIHcAgEB",            // P-521
        "MIGHAgEA",            // P-256 in PKCS #8
        "MC4CAQAw",            // Ed25519 and X25519
    ];
    let head = text
        .get(at..at + 32)
        .filter(|head| base64_run(head) == head.len())?;
    // A long DER sequence whose first item is the version 0, or the PBES2 identifier.
    let is_der_key = head.starts_with("MII")
        && (head.get(6..10) == Some("IBAA")
            || head.get(6..11) == Some("IBADA")
            || head.contains("BgkqhkiG9w0BBQ0"));
    if !is_der_key && !OPENINGS.iter().any(|opening| head.starts_with(opening)) {
        return None;
    }
    let width = base64_run(&text[at..]);
    let mut end = at + width;
    let mut run = width;
    while run == width && !text[..end].ends_with('=') {
        let next = skip_gap(text, end);
        run = base64_run(&text[next..]);
        if run == 0 || run < SHORTEST_BODY_LINE && !text[..next + run].ends_with('=') {
            break;
        }
        end = next + run;
    }
    Some(at..end)
}

/// The lines that a PuTTY file counts in the number at `at`.
pub(super) fn putty_lines(text: &str, at: usize) -> Option<Span> {
    let digits = text[at..].bytes().take_while(u8::is_ascii_digit).count();
    let count: usize = text[at..at + digits].parse().ok()?;
    let start = skip_gap(text, at + digits);
    let mut end = start;
    for _ in 0..count {
        let next = skip_gap(text, end);
        match base64_run(&text[next..]) {
            0 => break,
            run if text[next + run..].starts_with(['-', '_']) => break,
            run => end = next + run,
        }
    }
    Some(start..end)
}

/// Where the label at `at` and its closing dashes end, if it names a secret key.
fn secret_label(text: &str, at: usize) -> Option<usize> {
    let mut label = text[at..].bytes().take(LONGEST_LABEL);
    let len = label.position(|byte| !byte.is_ascii_alphanumeric() && byte != b' ')?;
    let dashes = text[at + len..]
        .bytes()
        .take(5)
        .take_while(|&byte| byte == b'-')
        .count();
    let is_secret = LABELS.iter().any(|name| text[at..at + len].contains(name));
    (is_secret && dashes >= 4).then_some(at + len + dashes)
}

fn ends_block(text: &str, at: usize) -> bool {
    let rest = &text[skip_gap(text, at)..];
    rest.starts_with("----") || rest.starts_with("+----") || rest.starts_with('=')
}

/// The length of a header such as `Proc-Type: 4,ENCRYPTED` at the start of `rest`.
fn header_len(rest: &str) -> Option<usize> {
    const HEADERS: [&str; 5] = [
        "Proc-Type:",
        "DEK-Info:",
        "Version:",
        "Comment:",
        "Subject:",
    ];
    let line = rest.strip_prefix(['+', '-']).unwrap_or(rest);
    HEADERS
        .iter()
        .any(|name| line.starts_with(name))
        .then(|| rest.find(['\r', '\n', '\\']).unwrap_or(rest.len()))
}

/// Skips what may part the lines of a body: space, escaped line breaks, and marks before a line.
fn skip_gap(text: &str, mut at: usize) -> usize {
    let bytes = text.as_bytes();
    loop {
        at += match bytes[at..] {
            [b'\n', b'+', b' ' | b'\r' | b'\n', ..] | [b'\n', b'-', b' ' | b'\r' | b'\n', ..] => 2,
            [b'\n', b'#' | b'>' | b'!' | b'|', ..] | [b'\\', b'n' | b'r', ..] => 2,
            [b' ' | b'\t' | b'\r' | b'\n' | b'\\', ..] => 1,
            _ => return at,
        };
    }
}

fn base64_run(text: &str) -> usize {
    let is_base64 = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'=');
    let run = text.bytes().take_while(is_base64).count();
    // An underscore shows the run to be a name, such as the marker.
    if text[run..].starts_with('_') { 0 } else { run }
}
