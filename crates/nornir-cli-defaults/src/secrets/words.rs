//! What a word near a keyword is: part of the syntax, or possibly the secret.

use std::sync::LazyLock;

use foldhash::HashMap;
use guardrail_core::redaction::MARKER;

use super::bytes::{self, DIGIT, JOINT, LOWER, UPPER};
use super::clues::Clues;

/// The part that a known word plays after a keyword.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// Says how the secret is written, so one follows: `cipher`, `md5`.
    Encoding,
    /// May stand between keyword and secret: `local`.
    Filler,
    /// The same, and takes an argument: `level 15`.
    Qualifier,
    /// Another keyword, which is read in its own turn.
    Keyword,
    /// Says whether there is a secret: `none`.
    Status,
    /// Names a setting, or an option that follows a secret: `min-length`.
    Setting,
    /// Occurs in sentences and never in commands.
    Prose,
}

const LONGEST_WORD: usize = 24;

const ENCODINGS: &str = "ascii ascii-text cipher ciphertext clear cleartext clear-text enc \
    encrypted hash hash2 hashed hex hexadecimal irreversible-cipher pass-phrase plain plain-text \
    plaintext simple-text raw-key scrypt simple text unencrypted pbkdf2 bcrypt type6 type7 40bit 104bit 128bit";

const FILLERS: &str = "-- accounting add all authentication authorization bidirectional both \
    inbound key-id keyid local manager mode nonstandard operator outbound password-encrypt \
    port-access read redacted remote string type usual value version write ipv4 ipv6 is";

const QUALIFIERS: &str = "address eigrp hostname level peer role size user-name";

const KEYWORDS: &str = "auth auth-pass authentication-key community key key-string passphrase \
    password priv priv-pass privacy psk secret set-key";

const STATUSES: &str = "absent active available changed configured default deleted disable \
    disabled empty enable enabled error expired failed false hidden inactive incorrect invalid \
    locked masked mismatch missing n/a na never nil no none not null off ok on optional present \
    removed required set supported true unavailable unconfigured undefined unknown unset valid yes ~";

const SETTINGS: &str = "aaa accept accepted access acl action additive age agent aging akm alert \
    algorithm algorithms allow allowed attempt attempts attribute attributes auto based bits \
    bootstrap brief cache cert certificate chain chains change changes chap character characters \
    check checking class command complexity composition config configuration context control count \
    create created creation data days delay delete description detail details dhcp dictionary \
    digit digits dot1x dsa duration eap ecdsa ed25519 edit enforce enforcement encryption engineid \
    entry exchange expiration expire expires expiry export failure failures fallback field file \
    files filter fingerprint format from generate generated generation group groups history hold \
    host hosts id identifier idle import in index info information interactive interface interval \
    key-chain keyboard keyboard-interactive keychain keypair keyring keys label ldap len length \
    lifetime limit line list localizedkey localizedv2key lock lockout log logging login lower \
    lowercase management match max maximum members message-digest method methods mgmt min minimum \
    mschap mypubkey name new nt-encrypted number numeric old only option options order out \
    pair pap period permissions pki policies policy port pre-share prefer print privilege profile \
    prompt protected protection protocol provided pubkey pubkey-chain publickey quality radius \
    recovery rekey remove replace request requirements reset restricted restriction retries retransmit retry \
    reuse ring ro rollover rotation rsa rule rules rw secure security send server servers service \
    session settings show sign source special ssh ssl state statistics status storage store \
    strength strong successful sufficient requisite include substack summary support table tacacs \
    tacacs+ test time timeout timer tls to transmit-key trustpoint unrestricted update updated \
    upper uppercase usage use used user username users validation validity verification verify \
    view vlan vrf warn warning window zeroize level-1 level-2 for at as by per via all-ports";

const PROSE: &str = "a about after again an and are be because been before but can cannot could \
    did do does each enter entered has have here how if into it its may must need needs of or our \
    please should so than that the their then there these they this until using was we were what \
    when where which will with without would you your";

static ROLES: LazyLock<HashMap<&str, Role>> = LazyLock::new(|| {
    [
        (PROSE, Role::Prose),
        (SETTINGS, Role::Setting),
        (STATUSES, Role::Status),
        (KEYWORDS, Role::Keyword),
        (QUALIFIERS, Role::Qualifier),
        (FILLERS, Role::Filler),
        (ENCODINGS, Role::Encoding),
    ]
    .into_iter()
    .flat_map(|(words, role)| words.split_ascii_whitespace().map(move |word| (word, role)))
    .collect()
});

/// The role of a lower-case word.
pub(super) fn role(word: &str) -> Option<Role> {
    if word.len() > LONGEST_WORD || matches!(word.as_bytes(), [b'0'..=b'9']) {
        return None;
    }
    ROLES
        .get(word)
        .copied()
        .or_else(|| is_algorithm(word).then_some(Role::Encoding))
}

/// Whether a lower-case word shows that its line is a sentence. `a` may be a name.
pub(super) fn is_prose(word: &str) -> bool {
    word == "is" || word.len() > 1 && ROLES.get(word) == Some(&Role::Prose)
}

/// Whether a lower-case word names a digest or cipher, however a vendor spells it: `hmac-sha2-256`.
pub(super) fn is_algorithm(word: &str) -> bool {
    static FAMILIES: Clues = Clues::new(&[
        "ah-",
        "md5",
        "sha",
        "hmac",
        "aes",
        "des",
        "3des",
        "cmac",
        "sm3",
        "sm4",
        "keyed",
        "ietf",
        "m-md5",
        "m-sha",
        "met-",
        "meticulous",
    ]);
    const DETAILS: [&str; 23] = [
        "-", "_", "cbc", "cfb", "gcm", "ctr", "ede", "128", "160", "192", "224", "256", "384",
        "512", "96", "56", "12", "20", "1", "2", "3", "a", "c",
    ];
    if word.len() > LONGEST_WORD || FAMILIES.opening(word).is_none() {
        return false;
    }
    let mut rest = word;
    let detail = |rest: &str| DETAILS.into_iter().find(|part| rest.starts_with(part));
    while let Some(part) = FAMILIES.opening(rest).or_else(|| detail(rest)) {
        rest = &rest[part.len()..];
    }
    rest.is_empty()
}

/// What an unknown word looks like.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    Number,
    /// Letters in one case or capitalised, perhaps hyphenated.
    Word,
    /// An address, a time, a path or a public key.
    Reference,
    /// Stands for a secret that is not shown: `*****`, `<removed>`, `{{ password }}`.
    Mask,
    Opaque,
}

pub(super) fn form(raw: &str) -> Form {
    let mut word = raw.as_bytes();
    while let [rest @ .., b'.' | b':' | b')' | b'?' | b','] = word {
        word = rest;
    }
    let (first, rest) = word.split_at(word.len().min(1));
    let (first, rest) = (bytes::classes(first), bytes::classes(rest));
    if is_mask(raw) {
        Form::Mask
    } else if first | rest == DIGIT && word.len() == raw.len() {
        Form::Number
    } else if matches!(first, LOWER | UPPER) && matches!(rest & !JOINT, 0 | LOWER | UPPER) {
        Form::Word
    } else if (first | rest) & !(LOWER | UPPER | DIGIT) != 0 && is_reference(raw)
        || raw.len() > 40 && raw.starts_with("AAAA")
    {
        Form::Reference
    } else {
        Form::Opaque
    }
}

fn is_mask(raw: &str) -> bool {
    let encloses_words = |close: char| {
        let inside = raw[1..].strip_suffix(close).unwrap_or(&raw[1..]);
        inside
            .bytes()
            .all(|byte| byte.is_ascii_alphabetic() || b" -_".contains(&byte))
            && (inside.len() + 1 < raw.len() || role(&inside.to_ascii_lowercase()).is_some())
    };
    match raw.as_bytes() {
        [] | [b'{', b'{' | b'%', ..] | [b'$', b'{' | b'(', ..] | [b'-', b'-', b'-', b'-', ..] => {
            true
        }
        [b'/', b'*', ..] | [b'#', b'#'] | [b'{' | b'[' | b'}', b'}' | b']'] => true,
        [only] => !only.is_ascii_alphanumeric(),
        [b'<', ..] => encloses_words('>') || raw.trim_matches(['<', '>', '*']).is_empty(),
        [b'(', ..] => encloses_words(')'),
        [b'[', ..] => encloses_words(']') || raw.starts_with("[success="),
        [first @ (b'*' | b'x' | b'X' | b'.' | b'-' | b'#'), rest @ ..] => {
            rest.iter().all(|byte| byte == first)
        }
        _ => raw.starts_with(MARKER),
    }
}

fn is_reference(raw: &str) -> bool {
    static PLACES: Clues = Clues::new(&[
        "/etc/",
        "/var/",
        "/usr/",
        "/home/",
        "/root",
        "/opt/",
        "/tmp",
        "/config/",
        "/run/",
        "flash:",
        "bootflash:",
        "http://",
        "https://",
        "ssh-",
        "ecdsa-",
        "SHA256:",
    ]);
    raw.bytes()
        .all(|byte| byte.is_ascii_digit() || matches!(byte, b'.' | b':' | b'/' | b'-'))
        && raw.contains(['.', ':', '/'])
        || raw
            .bytes()
            .all(|byte| byte.is_ascii_hexdigit() || matches!(byte, b':' | b'/'))
            && raw.contains("::")
        || raw.starts_with("~/")
        || PLACES.opening(raw).is_some()
}

/// Whether a hyphenated lower-case word is made from a setting's name: `min-length`.
pub(super) fn is_compound_setting(word: &str) -> bool {
    word.contains('-')
        && word
            .split('-')
            .any(|part| matches!(role(part), Some(Role::Setting | Role::Status)))
}

/// Whether a value is too irregular to be a name: a long run that mixes letters and digits, or
/// changes case often.
pub(super) fn looks_generated(raw: &str) -> bool {
    let class = |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_uppercase());
    raw.split(['-', '_', '.', ':', ' ']).any(|run| {
        let changes = run
            .as_bytes()
            .windows(2)
            .filter(|pair| class(&pair[0]) != class(&pair[1]));
        run.len() >= 12 && changes.count() * 4 > run.len()
    })
}

/// Whether a value is made as people make passwords: long enough, with digits and more than one
/// other kind of character.
pub(super) fn looks_like_password(raw: &str) -> bool {
    let classes = bytes::classes(raw.as_bytes()) & !JOINT;
    raw.len() >= 8
        && classes & DIGIT != 0
        && classes.count_ones() >= 3
        && !raw.contains([':', '/', '.', ' '])
}
