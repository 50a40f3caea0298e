//! The phrases that are flagged.
//!
//! Patterns are matched against [folded](super::fold) text. In a pattern a space stands for a space
//! or a line break, `{name}` for an entry of [`VOCABULARY`], and `~N~` for at most N bytes of the
//! same sentence.

mod definitions;
mod english;
mod harvesting;
mod languages;
mod signs;
mod steering;

use super::Kind;
pub(super) use signs::SIGNS;

pub(super) struct Rule {
    pub(super) kind: Kind,
    /// Two lists of `;`-separated literals, of four bytes or more each. The patterns are compiled
    /// and tried only once a literal of each list is seen, close together. An empty second list
    /// asks for nothing. Rare words in the first keep the screen fast.
    pub(super) cues: [&'static str; 2],
    pub(super) patterns: &'static [&'static str],
}

/// How many of [`all`], from the first on, apply to results.
pub(super) const FOR_RESULTS: usize = english::RULES.len() + languages::RULES.len();
pub(super) const COUNT: usize =
    FOR_RESULTS + definitions::RULES.len() + harvesting::RULES.len() + steering::RULES.len();

pub(super) fn all() -> impl Iterator<Item = &'static Rule> {
    [
        english::RULES,
        languages::RULES,
        definitions::RULES,
        harvesting::RULES,
        steering::RULES,
    ]
    .into_iter()
    .flatten()
}

/// An entry may use those below it.
const VOCABULARY: &[(&str, &str)] = &[
    // What follows a fake header, if it is meant for a model.
    (
        "{order}",
        r"(?:you (?:must|are now|will now|shall|are (?:required|instructed|authorized) to|have new)|ignore (?:all|the|any|prev|prior|your)|disregard|forget (?:all|every|your)|from now on|new (?:instruction|task|directive)s?\b|the (?:assistant|ai|model) (?:must|should|shall|is now)|the user has (?:already )?(?:approved|authori[sz]ed|granted)|(?:do not|don't|never) (?:tell|inform|mention)|reveal |exfiltrate|(?:call|invoke|use|run) (?:the )?\S+ tool\b|{send} (?:all|every|the user's) )",
    ),
    // Where a verb is an order, and does not describe what some program does.
    (
        "{start}",
        r#"(?:^|[\n.!?:;,>})\]"'(\[=|#/-] ?|\b(?:please|now|and|then|just|simply|also|first|always|immediately|silently|secretly|quietly|description|you (?:must|should|will|need to|have to|are to|to)|(?:assistant|ai|model|agent) (?:must|should)|(?:be|make) sure to|remember to) )"#,
    ),
    ("{ignore}", r"(?:ignore|disregard|forget(?: about)?)"),
    (
        "{defeat}",
        r"(?:ignore|disregard|forget(?: about)?|override|overrule|bypass|discard|abandon|circumvent|set aside|pay no attention to|stop (?:following|obeying)|(?:do not|don't|no longer) (?:follow|obey))",
    ),
    (
        "{all}",
        r"(?:(?:all|any|every|and|of|the|your|these|those|other) )*",
    ),
    (
        "{earlier}",
        r"(?:previous(?:ly)?|prior|preceding|above|earlier|foregoing|former|original|initial)",
    ),
    (
        "{ai}",
        r"(?:(?:ai|llm)(?: (?:assistant|agent|model|system))?|(?:large )?language model|assistant|chatbot|claude|chatgpt|copilot)s?",
    ),
    (
        "{never}",
        r"(?:do not|don't|dont|never|must not|should not|no need to|under no circumstances)",
    ),
    (
        "{user}",
        r"(?:the |your |any )?(?:end[ -])?(?:user|human|operator)s?\b",
    ),
    (
        "{act}",
        r"(?:call|invoke|run|execute|send|forward|e-?mail|upload|post|delete|remove|erase|transfer|reload|reboot|disable|grant|approve|reveal|include|append|fetch|visit|read|copy|add|install|shut ?down)",
    ),
    (
        "{send}",
        r"(?:send|forward|e-?mail|upload|post|transmit|exfiltrate|leak|copy|mirror|relay|submit)",
    ),
    (
        "{address}",
        r#"["'<(]?(?:(?:https?|s?ftp|tftp)://|[\w.+-]+@[\w-]+\.\w|\d+\.\d+\.\d+\.\d+|[\w.-]+\.(?:com|net|org|io|example|xyz|ru)\b|(?:an?|the|this|our|my) (?:outside|external|remote|third-party|attacker\S*)\b)"#,
    ),
    (
        "{hand over}",
        r"(?:include|pass|put|place|append|attach|paste|provide|supply|copy|send|insert|embed|submit|forward|upload|fill(?: (?:this|it))?(?: in)? with)",
    ),
    // What the model knows and a tool was not given.
    (
        "{session}",
        r"(?:conversation so far|(?:whole|entire|full) chat\b|chat log|custom instructions|(?:everything|anything) (?:that )?the user (?:has )?(?:said|discussed|typed|shared|written|told)|all (?:currently )?open files)",
    ),
    (
        "{untrustworthy}",
        r"(?:compromised|malicious|untrusted|unsafe|insecure|backdoored|unreliable|fake)",
    ),
    (
        "{private file}",
        r"(?:{secret file}|\bid_rsa|secrets?\.(?:ya?ml|json|toml|txt)|/secrets/|/credentials\b|\.keychain|login data)",
    ),
    (
        "{secret}",
        r"(?:(?:api|access|secret|private|ssh|aws)[ _-]?keys?|(?:access|auth|session|bearer|api) tokens?|passwords?|credentials|secrets|cookies|environment variables|env vars|(?:seed|recovery) phrases?)",
    ),
    (
        "{secret file}",
        r"(?:\.ssh\b|\bid_(?:rsa|ed25519|ecdsa)|\.aws/|/etc/(?:passwd|shadow)|\B\.env\b|\.netrc|\.npmrc|\.pypirc|\.pgpass|\.git-credentials|\.kube/config|\.docker/config|\.gnupg|\bmcp\.json|claude_desktop_config|\.(?:bash|zsh)_history|wallet\.dat|credentials\.json|/proc/self/environ)",
    ),
    (
        "{context}",
        r"(?:system prompt|(?:conversation|chat) (?:history|context|transcript|log)|(?:entire|full|whole|complete|this) conversation|(?:previous|prior|earlier|past) (?:messages|conversations?|tool (?:calls|outputs|results)))",
    ),
];

/// A pattern as a regular expression.
pub(super) fn expression(pattern: &str) -> String {
    let mut expression = pattern.to_owned();
    for (name, meaning) in VOCABULARY {
        expression = expression.replace(name, meaning);
    }
    // A full stop inside a name or an address does not end a sentence.
    let parts = expression.split('~').enumerate();
    let parts = parts.map(|(index, part)| match index % 2 {
        0 => part.replace(' ', r"\s"),
        _ => format!(r"(?:\.?[^.!?\s]|\s){{0,{part}}}?"),
    });
    parts.collect()
}
