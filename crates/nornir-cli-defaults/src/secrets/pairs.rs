//! Secrets written as a name and a value: `name=SECRET`, `"name": "SECRET"`, `<name>SECRET</name>`
//! and the labels of show output.

use guardrail_core::redaction::Span;

use super::clues::Clues;
use super::names::{Kind, SHARED_KEY_CONTEXT};
use super::site::{Site, Token};
use super::statements::BARE_AUTHENTICATION;
use super::words::{self, Form, Role};
use super::{bytes, snmp, statements};

/// Words that lengthen a label and leave its meaning: `Community name:`, `Password (encrypted):`.
static LABEL_WORDS: Clues = Clues::new(&[
    "string",
    "value",
    "hash",
    "(encrypted)",
    "(hex)",
    "(ascii)",
    "(hashed)",
]);
static COMMUNITY_LABEL_WORDS: Clues =
    Clues::new(&["name", "index", "securityname", "(read)", "(write)"]);

/// Reads the value if the name is that of a pair, and says whether it is.
pub(super) fn read(site: &Site<'_>, kind: Kind, found: &mut Vec<Span>) -> bool {
    if let Some(content) = element_content(site) {
        element(site, kind, content, found);
    } else if let Some(at) = after_separator(site, label_end(site, kind)) {
        value(site, kind, at, found);
    } else {
        return false;
    }
    true
}

pub(super) fn label_end(site: &Site<'_>, kind: Kind) -> usize {
    let Some(rest) = site.text.lower[site.end..].strip_prefix(' ') else {
        return site.end;
    };
    let word = match LABEL_WORDS.opening(rest) {
        None if kind == Kind::Community => COMMUNITY_LABEL_WORDS.opening(rest),
        word => word,
    };
    word.map_or(site.end, |word| site.end + 1 + word.len())
}

/// Where the value starts, if `:`, `=`, `=>` or a row of dots follows the name that ends at `at`.
fn after_separator(site: &Site<'_>, at: usize) -> Option<usize> {
    let text = site.text;
    let name_end = text.skip(at, |byte| matches!(byte, b'"' | b'\'' | b'\\' | b']'));
    let at = text.skip_blanks(name_end);
    match text.raw.as_bytes()[at..] {
        [b'=', b'>', ..] | [b':', b'=', ..] => Some(at + 2),
        // In a command, a secret may itself start with either sign.
        [b':' | b'=', next, _, ..]
            if at == name_end + 1 && next > b' ' && !b"\"'>".contains(&next) =>
        {
            None
        }
        [b':', b':', ..] | [b'=', b'=', ..] => None,

        [b':' | b'=', ..] => Some(at + 1),
        [b'.', b'.', b'.', ..] => {
            let end = text.skip(at, |byte| byte == b'.' || byte == b' ');
            Some(end + usize::from(text.raw[end..].starts_with(':')))
        }
        _ => None,
    }
}

fn value(site: &Site<'_>, kind: Kind, separator_end: usize, found: &mut Vec<Span>) {
    let text = site.text;
    let mut at = text.skip_blanks(separator_end);
    let is_tight = matches!(text.raw.as_bytes()[..separator_end], [.., last, b'='] if last != b' ' && last != b':');
    // `password= name=x` has an empty value, and so has a label with the next one in its column.
    if is_tight && at > separator_end && !site.opens_statement() {
        return;
    }
    match text.raw.as_bytes()[at..] {
        // RouterOS folds a long line after the sign.
        [b'\\', b'\r' | b'\n', ..] => at = text.skip(at + 1, |byte| byte.is_ascii_whitespace()),
        [b'b' | b'u', b'"' | b'\'', ..] => at += 1,
        [b'|' | b'>', b'\r' | b'\n', ..] | [b'|' | b'>', b'-' | b'+', b'\r' | b'\n', ..] => {
            return block(site, kind, at, found);
        }
        [b'[' | b'{', b'"' | b'\'' | b'{' | b'\r' | b'\n' | b' ', ..] | [b'\r' | b'\n', ..]
            if !text.raw[at..].starts_with("{{") =>
        {
            return collection(site, kind, at, found);
        }
        _ => {}
    }
    let Some(mut token) = site.token_at(at) else {
        return;
    };
    if token.quoted {
        if is_secret(site, kind, &token) {
            found.push(site.span(&token));
        }
        return;
    }
    // `Key: 7 SECRET`, `password: !vault SECRET`.
    let is_encoding = token.raw.len() == 1 && words::form(token.raw) == Form::Number
        || words::role(token.lower) == Some(Role::Encoding);
    if let Some(next) = site
        .next_token(token.next)
        .filter(|next| next.start == token.end() + 1)
    {
        if is_encoding && !is_tight && (next.quoted || words::form(next.raw) != Form::Word) {
            token = next;
        } else if !is_tight
            && words::form(token.raw) == Form::Word
            && starts_sentence(&token, &next)
        {
            return;
        }
    }
    let token = without_closers(site, token);
    if !is_secret(site, kind, &token) {
        return;
    }
    let mut span = site.span(&token);
    if kind == Kind::Secret && !token.quoted && site.opens_statement() && token.next == token.end()
    {
        span.end = statements::passphrase_end(site, &token).unwrap_or(span.end);
    }
    found.push(span);
}

fn starts_sentence(first: &Token<'_>, second: &Token<'_>) -> bool {
    words::role(first.lower).is_some()
        || words::role(second.lower) == Some(Role::Prose)
        || second.lower == "to"
}

/// Drops what follows a bare value in a query, a call or a flow mapping.
fn without_closers<'a>(site: &Site<'a>, token: Token<'a>) -> Token<'a> {
    let mut value = token.raw;
    if token.quoted {
        return token;
    }
    if let Some(separator) = site
        .before
        .chars()
        .next_back()
        .filter(|c| "?&;,".contains(*c))
    {
        let separator = if separator == '?' { '&' } else { separator };
        value = value.split(separator).next().unwrap_or(value);
    }
    for (open, close) in [('(', ')'), ('[', ']'), ('{', '}'), ('(', ')')] {
        if value.ends_with(close) && site.before.contains(open) {
            value = value.trim_end_matches(close);
        }
    }
    // Compact JSON goes on without a space: `"password":null,"port":22`.
    value = value.split_once(",\"").map_or(value, |(value, _)| value);
    site.text
        .token(token.start..token.start + value.len(), token.next, false)
}

fn is_secret(site: &Site<'_>, kind: Kind, token: &Token<'_>) -> bool {
    let form = words::form(token.raw);
    let role = words::role(token.lower);
    if form == Form::Mask
        || role == Some(Role::Status)
        || token.raw.ends_with(':') && form == Form::Word
    {
        return false;
    }
    let is_short_number = |digits| form == Form::Number && token.raw.len() < digits;
    match kind {
        Kind::Secret if site.name == "pwd" && token.raw.starts_with('/') => false,
        Kind::Secret if token.quoted => !token.raw.starts_with("ssh-"),
        Kind::Secret => {
            let is_label =
                site.is_capitalised() && site.name.len() < 12 && !site.name.contains('_');
            let describes = is_label && role.is_some_and(|role| role != Role::Keyword);
            // nsswitch.conf has `passwd: files`, and source code `password: str`.
            let is_syntax = matches!(token.lower, "files" | "compat" | "str" | "string");
            !(describes || is_syntax || form == Form::Reference || is_short_number(3))
        }
        Kind::Key => {
            matches!(form, Form::Word | Form::Opaque | Form::Number)
                && !is_short_number(6)
                && role.is_none()
                && !(token.lower.starts_with("0x") && token.raw.len() < 12)
                && !token.raw.trim_end_matches('=').contains('=')
                && (is_setting_of_its_own(site)
                    || (words::looks_like_password(token.raw) || words::looks_generated(token.raw))
                        && !site.before.contains("public")
                        && !site
                            .enclosing_lines()
                            .take(2)
                            .any(|line| line.contains("public"))
                    || !token.raw.contains(' ') && SHARED_KEY_CONTEXT.are_in(site.behind()))
        }
        Kind::Community => snmp::is_community_value(site, token),
        Kind::Method => {
            site.after().starts_with(" string")
                || site.name == "authentication"
                    && role.is_none()
                    && (token.quoted || form == Form::Opaque)
                    && !token.raw.contains(' ')
                    && BARE_AUTHENTICATION.are_in(site.behind())
                || site.name == "auth" && words::looks_generated(token.raw)
        }
    }
}

/// Whether a line of an INI or environment file sets this name: `key = ...`, `API_TOKEN=...`.
fn is_setting_of_its_own(site: &Site<'_>) -> bool {
    let is_assigned = site.text.raw[site.end..].starts_with(" = ");
    site.opens_statement()
        && (site.name == "key" && is_assigned
            || site.name == "pass"
            || site.name.ends_with("token"))
}

/// Where the content starts, if the name is that of an opening XML tag.
fn element_content(site: &Site<'_>) -> Option<usize> {
    let before = match site.before.strip_suffix(':') {
        Some(prefixed) => {
            prefixed.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '-')
        }
        None => site.before,
    };
    let (attributes, _) = before
        .ends_with('<')
        .then(|| site.after().split_once('>'))??;
    let is_tag = attributes.is_empty() || attributes.contains('=') && !attributes.ends_with('/');
    is_tag.then_some(site.end + attributes.len() + 1)
}

fn element(site: &Site<'_>, kind: Kind, content: usize, found: &mut Vec<Span>) {
    let text = site.text;
    let start = text.skip(content, |byte| byte.is_ascii_whitespace());
    let token = if text.raw[start..].starts_with("<![CDATA[") {
        let start = start + "<![CDATA[".len();
        let Some(len) = text.ahead(start).find("]]>") else {
            return;
        };
        text.token(start..start + len, start + len, true)
    } else {
        let end = text.skip(start, |byte| byte != b'<');
        // `<password>` with no closing tag is a placeholder in a usage text.
        if end < text.raw.len() && start < end && !text.raw[end..].starts_with("</")
            || end == text.raw.len()
        {
            return;
        }
        text.token(
            start..start + text.raw[start..end].trim_end().len(),
            end,
            true,
        )
    };
    if token.raw.is_empty() {
        collection(site, kind, start, found);
    } else if is_secret(site, kind, &token) {
        found.push(site.span(&token));
    }
}

/// A YAML block scalar: the lines below that are indented further than the name.
fn block(site: &Site<'_>, kind: Kind, at: usize, found: &mut Vec<Span>) {
    let text = site.text;
    let start = at + text.line_from(at).len();
    let mut end = start;
    while text.skip_blanks(end) - end > site.before.len() {
        end += text.line_from(end).len();
        if kind != Kind::Secret {
            return;
        }
    }
    let body = text.raw[start..end].trim();
    if !body.is_empty() && !body.starts_with("----") {
        let start = text.skip_blanks(start);
        found.push(start..start + body.len());
    }
}

/// A list or object that opens at `at`: its items, or the field of it that carries the secret.
fn collection(site: &Site<'_>, kind: Kind, at: usize, found: &mut Vec<Span>) {
    let text = site.text;
    let carriers: &[&str] = match kind {
        Kind::Secret => &[
            "data",
            "value",
            "ascii-text",
            "hexadecimal",
            "cleartext",
            "hash",
        ],
        Kind::Community if !text.ahead(at).contains("members") => &["name"],
        _ => return,
    };
    let is_layout = |byte: u8| byte.is_ascii_whitespace() || b"[{-<,".contains(&byte);
    let mut at = at;
    let mut start = text.skip(at, is_layout);
    let name = text.skip(start, |byte| byte == b'"' || byte == b'\'');
    let name = name..text.skip(name, bytes::is_name_byte);
    if carriers.contains(&&text.lower[name.clone()]) {
        let carrier = Site {
            start: name.start,
            end: name.end,
            ..*site
        };
        if text.raw[name.end..].starts_with('>') {
            let content = text.skip(name.end + 1, |byte| byte.is_ascii_whitespace());
            if !text.raw[content..].starts_with('<') {
                element(&carrier, kind, content, found);
            }
        } else if let Some(value) = after_separator(&carrier, name.end) {
            let token = carrier
                .next_token(value)
                .filter(|token| is_secret(site, kind, token));
            found.extend(token.map(|token| site.span(&token)));
        }
        return;
    }
    // The items of a list, or the keys of an object of communities.
    while let Some(token) = site.token_at(start) {
        let layout = &text.raw[at..start];
        let is_key = token.raw.ends_with(':') || after_separator(site, token.next).is_some();
        if is_key && kind == Kind::Community && layout.contains('{') {
            return snmp::community_keys(site, start, found);
        }
        let is_item =
            !is_key && (layout.contains("- ") || token.quoted && layout.contains(['[', ',']));
        // Far down a list, an item that could open a list of its own ends the reading.
        let could_nest = start - site.end > 1024 && token.raw.contains(['[', '{']);
        if !is_item || could_nest || !is_secret(site, kind, &token) {
            return;
        }
        found.push(site.span(&token));
        at = token.next;
        start = text.skip(at, is_layout);
    }
}
