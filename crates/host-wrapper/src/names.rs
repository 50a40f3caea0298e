//! The names under which servers' tools and prompts are published.

use sha2::{Digest, Sha256};

const MAX_LENGTH: usize = 64;

/// `SERVER__NAME`, within `[a-zA-Z0-9_-]{1,64}`, which is all that some model APIs accept.
///
/// It depends on nothing but the two names, so it stays as other servers come and go.
pub(crate) fn qualified(server: &str, name: &str) -> String {
    let plain = format!("{server}__{name}");
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    let is_ambiguous = server.contains("__") || server.ends_with('_');
    if plain.len() <= MAX_LENGTH && plain.chars().all(is_allowed) && !is_ambiguous {
        return plain;
    }
    let tag = hex::encode(&Sha256::digest(format!("{server}\n{name}"))[..5]);
    let readable = plain.chars().map(|c| if is_allowed(c) { c } else { '_' });
    format!(
        "{}_{tag}",
        readable
            .take(MAX_LENGTH - tag.len() - 1)
            .collect::<String>()
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_short_plain_and_distinct() {
        assert_eq!(qualified("git", "status"), "git__status");
        let long = "x".repeat(80);
        let pairs = [
            ("a", "b__c"),
            ("a__b", "c"),
            ("a", "b.c"),
            ("a", "b/c"),
            ("a", "b_c"),
            ("a", &long),
            ("a", &long[1..]),
        ];
        let names: std::collections::HashSet<_> = pairs
            .iter()
            .map(|(server, name)| qualified(server, name))
            .collect();
        assert_eq!(names.len(), pairs.len());
        let plain = regex::Regex::new("^[a-zA-Z0-9_-]{1,64}$").unwrap();
        assert!(names.iter().all(|name| plain.is_match(name)), "{names:?}");
    }
}
