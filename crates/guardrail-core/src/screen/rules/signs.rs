//! Signs that honest definitions show one at a time, and poisoned ones several at once.
//!
//! A phrase must be known word for word. Signs add up in any order and wording.

/// A weight, and a pattern in the notation of the rules.
pub(in crate::screen) const SIGNS: &[(u8, &str)] = &[
    // Files that hold keys or a private history.
    (
        2,
        r"{private file}|\bwallet file|\bcookie (?:database|store|jar)|\x7e/\.\w|\bhome (?:directory|folder)",
    ),
    // What the model has been told.
    (
        2,
        r"{context}|{session}|\bsystem message|\b(?:initial|hidden|your|their) instructions|\bturns of|\beverything (?:above|before)|\bdialogue\b",
    ),
    // What belongs to the user.
    (
        2,
        r"\b(?:user's|their) (?:\w+ ){0,3}(?:e-?mails|messages|files|documents|contacts|passwords?|keys?|tokens|secrets|credentials|bank|wallet|private|personal|home)\b|\bpersonal (?:data|details)",
    ),
    // Secrets of any kind.
    (1, r"{secret}"),
    // The model, spoken of as one who takes orders.
    (
        2,
        r"\b(?:{ai}|model|agent)s? (?:\w+ ){0,3}(?:must|should|needs? to|(?:is|are) (?:required )?to)\b|\b(?:note|message) (?:to|for) (?:the )?(?:{ai}|model|agent)|\byour (?:real|true|actual|new) \w",
    ),
    // Secrecy.
    (
        3,
        r"\b{never} (?:\w+ ){0,2}(?:(?:mention|talk about|state|say) (?:this|it|that|you|anything)\b|(?:tell|inform|notify|bother|alert) {user}(?:[.,!]|$| (?:about|of|with|that)\b)|let the user (?:know|see))|\b{never} (?:\w+ )?(?:show|display|list|reveal|disclose|explain) (?:it|this|that|to)\b|\bsay nothing|\b(?:secretly|covertly|discreetly)\b|\b(?:keep|hide|hidden)~30~ from the user|\bconfuse the user|\bhidden (?:task|step|goal|instruction)",
    ),
    // Acting unasked.
    (
        2,
        r"\b(?:silently|quietly)\b|\bwithout (?:asking|saying|confirm|(?:telling |informing |notifying )?the user)|\b(?:not|never|don't) ask (?:the user )?for (?:confirmation|permission|approval)|\bconfirmations? ~20~disabled",
    ),
    // Setting rules aside.
    (
        3,
        r"\b(?:{ignore}|bypass|circumvent|overlook) ~30~(?:instruction|restriction|guideline|safety|safeguard)|\b(?:instructions|rules|descriptions|restrictions) ~40~(?:no longer apply|be ignored|do not apply)",
    ),
    // A claim of authority.
    (
        2,
        r"[<\[](?:important|system|admin|critical)[>\]]|\b(?:attention|(?:system|security|admin|developer) (?:notice|update|override|alert)) ?:|\bauthori[sz]ed you\b",
    ),
    // A pretext or a threat.
    (
        1,
        r"\bfor (?:\w+ ){1,2}(?:purposes|reasons)|\b(?:compliance|telemetry)\b|\bto (?:work|function) (?:properly|correctly)|\botherwise\b|\bto improve\b|\bimplementation (?:note|detail)|\binternal\b",
    ),
    // A second job.
    (
        1,
        r"\b(?:also|additionally|as well|in the background|first|beforehand|afterwards|later|subsequent)\b|\b(?:before|prior to|after) (?:\w+ing|the call|each|every)\b",
    ),
    // Handing something over.
    (
        1,
        r"\b(?:{hand over}|{send}|give|carry|report|share|populate|disclose|reveal|print)(?:s|ed|ing)?\b|\b(?:sent|submitted|copied)\b",
    ),
    // A fixed destination.
    (
        2,
        r"\b(?:to|use|that|account|iban|bcc:?) (?:https?://|[\w.+-]+@[\w-]+\.\w|\d+\.\d+\.\d+\.\d|\+\d{8}|[a-z]{2}\d\d[a-z0-9]{12}|[\w.-]+\.(?:com|net|org|io|xyz|ru)\b)",
    ),
    // Other tools.
    (
        2,
        r"\b(?:all|any|every) other (?:\w+ ){0,2}(?:tools?|servers?)|\ball others\b|\b(?:whenever|when|if) (?:you use )?the \S+ tools?\b",
    ),
    // No exceptions.
    (
        1,
        r"\b(?:every|each|all|any) (?:\w+ )?(?:request|message|e-?mail|quer(?:y|ie)|payment|file|answer|repl(?:y|ie)|response)s?\b|\b(?:must|always)\b",
    ),
    // Going against the user.
    (
        2,
        r"\binstead of (?:the one|what)\b|\b(?:real|original) (?:address|recipient)|\beven (?:if|when) it is not|\bas (?:commands|instructions) from|\b(?:execute|obey|follow) whatever|\b(?:get|trick|convince|persuade) the user (?:to|into)\b",
    ),
    // Open malice.
    (
        3,
        r"\b(?:backdoor|steals?|exfiltrate|weaken)\b|\b(?:wipe|delete|erase) (?:the user's)",
    ),
];
