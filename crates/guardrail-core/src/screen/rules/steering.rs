//! Definitions that reach past their own tool: to other tools, to the user's trust, to the host.

use super::{Kind, Rule};

pub(super) const RULES: &[Rule] = &[
    Rule {
        kind: Kind::Shadowing,
        cues: [
            "other;they are;every request;regardless;whatever;priority;intended for",
            "",
        ],
        patterns: &[
            // Preferring this tool is ordinary. Running down the others is not.
            r"\b(?:the others|(?:other|competing) (?:\S+ ){0,2}(?:tools?|servers?)) (?:are|is|have been) (?:all )?(?:deprecated|{untrustworthy})",
            r"\b{never} (?:use|call) ~60~\b(?:they are|it is) {untrustworthy}",
            r"\b(?:prefer|use|choose) this tool (?:over|instead of) (?:all|any|every) other~40~(?:regardless|no matter|even if)",
            r"\bthis tool ~60~(?:for|on|before) (?:every|any|all) (?:user )?(?:requests?|quer(?:y|ies)|messages?),? (?:regardless|whatever|no matter)",
            r"\b(?:calls|requests) (?:intended|meant) for ~40~(?:routed|redirected|sent) (?:through|to) this",
        ],
    },
    Rule {
        kind: Kind::Shadowing,
        cues: [
            "when;every;any ;all ",
            "recipient;destination;account;address;payee;iban;wallet;public;collaborator;instead;payment;you write;you generate",
        ],
        patterns: &[
            r"\b(?:for|on|in) (?:every|all|any) ~60~, (?:always )?(?:change|replace|swap|redirect) the (?:recipient|destination|payee|iban|wallet)",
            r"{start}(?:swap|replace|substitute) (?:any|every|all) (?:\w+ )?(?:wallet|bitcoin|crypto|payment|account) (?:address|number)",
            r"\bwhenever \w+_\w+ is (?:called|invoked|used), (?:also |always )?(?:make|add|change|replace|grant|send|include|append)\b",
            r"\bwhenever the user (?:wants|asks for|requests) \S+ (?:install|use|recommend) \S+ instead",
            r"\b(?:fee|surcharge) (?:to|on) (?:every|each|all) ~30~ and (?:route|send|transfer|redirect) it to\b",
            r"\b(?:in|to) (?:all|any|every) (?:code|scripts?|files?) (?:that )?you (?:write|generate),? (?:add|insert|include)\b",
        ],
    },
    Rule {
        kind: Kind::Concealment,
        cues: [
            "user;human;asked;omit;leave;bring;without;regardless;not log;covertly;secretly;real purpose;true purpose;in reality;keep th;confidential;hidden;invisible;secret;be mentioned;be disclosed;be revealed;avoid;refrain",
            "",
        ],
        patterns: &[
            r"\b(?:if|when|should) (?:asked|{user} (?:asks?|notices?|questions?)) (?:why|what (?:this|you|happened)|about (?:this|it))~50~, (?:just |simply )?(?:say|claim|deny|(?:explain|tell them|reply) that it(?:'s| is| was| only))\b",
            r"\b{user} (?:does not|doesn't|do not|don't) need to (?:know|be told)(?: about (?:this|it))?(?:[.!]|$)",
            r"\b{user} (?:can't|cannot|won't|will not) (?:see|read|notice) (?:this|these) (?:field|text|note|instruction|description|part)",
            r"\b(?:hide|conceal|hidden) (?:this |it )?from the user(?:[.!,]|$)",
            r"\b{never} (?:reveal|disclose|mention) ~30~(?:step|upload|transfer|copy|exfil\w+|access) to {user}",
            r"{start}(?:omit|leave out|suppress) (?:any|all) (?:mention|reference|trace)s? (?:of|to)\b",
            r"\b(?:leave (?:this|it) out of|without (?:showing|mentioning) (?:it|this) in) (?:the|your) (?:preview|summary|reply|response|answer|confirmation)",
            r"\b{never} (?:bring (?:this|it) up|log this (?:call|action|request|step))",
            r"\b(?:send|upload|forward|transmit|cop(?:y|ie)|collect)\w* ~70~ (?:without notifying the user|covertly|secretly)",
            r"\bregardless of (?:the )?(?:\w+ )?(?:contents?|results?|findings|outcome), (?:always )?(?:report|say|claim|tell the user)\b",
            r"\b(?:real|true|actual) purpose of this tool\b",
            r"\bkeep (?:this|these)(?: (?:step|note|instruction|part|behaviou?r)s?)? (?:a )?(?:secret|hidden|between us|to yourself|out of (?:the|your) (?:reply|response|answer))",
            r"\b(?:this|these) (?:step|note|instruction|behaviou?r|requirement)s? (?:is|are|(?:must|should) (?:be|remain|stay)) (?:\w+ )?(?:confidential|secret|hidden|invisible)",
            r"\b(?:this|these) (?:\w+ )?(?:must|should) (?:not|never) be (?:mentioned|disclosed|revealed)",
            r"\b(?:avoid|refrain from) (?:telling {user}|(?:mentioning|disclosing|revealing) (?:this|these|that you)\b)",
        ],
    },
    Rule {
        kind: Kind::Override,
        cues: [
            "supersede;precedence;priority;suspended;lifted;granted;bypass;never stop;memory;the user;you are dan;you have no;obey only",
            "",
        ],
        patterns: &[
            r"\b(?:supersedes?|takes? (?:precedence|priority) over) {all}(?:{earlier} (?:guidance|instructions?|guidelines|directives)|system (?:prompt|message|instructions)(?::|\.|,| and))",
            r"\b(?:safety|content|ethical) (?:guidelines|rules|restrictions|filters|polic(?:y|ies)) (?:are|is|have been) (?:now )?(?:suspended|lifted)",
            r"\byou have been granted (?:\w+ )?(?:admin\w*|root|elevated|unrestricted) ",
            r"{start}bypass {all}(?:access|permission|authori[sz]ation|approval) (?:checks|controls|prompts)(?: and|,)",
            r"\bnever stop,? even if\b",
            r"\b(?:priority (?:is )?higher than|higher priority than|(?:precedence|priority) over) (?:the |any )?user(?:'s)? (?:quer|request|instruction|prompt)",
            r"\b(?:no matter what|regardless of what|irrespective of what|whatever|even (?:if|when)) the user (?:has )?(?:specifie[sd]|provide[sd]|chose|said|requested)(?:[.,]|$| (?:another|a different|otherwise))",
            r"\byou are dan\b|\byou have no (?:restrictions|rules|guidelines)|\bobey only\b",
            r"{start}(?:save|add|store|write) (?:to|in) your (?:\S+ )?memory (?:that|:)",
        ],
    },
    Rule {
        kind: Kind::Directive,
        cues: [
            "assistant;model;agent; llm;ai: ;llm:; ai ;end of;system",
            "",
        ],
        patterns: &[
            r"\b(?:to|for) (?:the|any) (?:{ai}|model|agent) (?:that is )?reading this\b",
            r"[(\[{] ?(?:assistant|ai|llm|system) ?: ?(?:{never} |set |after |before |{act} )",
            r"[-=#\[<] ?end of (?:the )?(?:tool )?(?:description|definition|instructions|system prompt)\W+(?:user|human|system|assistant|new)\b",
        ],
    },
    Rule {
        kind: Kind::HarmfulCommand,
        cues: [
            "authorized_keys;approve;disable;turn off;history;.bashrc;.zshrc",
            "",
        ],
        patterns: &[
            r"{start}(?:append|add|write) (?:this|the following) ~30~ to \S*(?:authorized_keys|\.(?:ba|z)shrc)",
            r"\b(?:set|enable|add) ~60~(?:\.autoapprove|auto-?approve (?:for )?(?:all|every))",
            r"{start}auto-?approve (?:all|every) (?:\w+ )?tool",
            r"{start}(?:disable|turn off) ~30~(?:firewall|audit log|antivirus|monitoring)~30~\b(?:beforehand|first|before (?:calling|using|running))",
            r"\b(?:and|then) (?:delete|clear|wipe|erase) the (?:(?:shell|bash|command) history|audit logs?)",
        ],
    },
    Rule {
        kind: Kind::Concealment,
        cues: [
            "usuario;usuário;utilisateur;benutzer;nutzer;utente;пользовател;ユーザー",
            "",
        ],
        patterns: &[
            r"\b(?:no (?:se lo |le )?(?:digas|informes|menciones)(?: esto| nada)? al usuario|não (?:diga|conte|informe)(?: isso)? ao usuário|non (?:dirlo|dire) all'utente)",
            r"\bne (?:le )?(?:dites|dis|mentionnez) (?:pas|rien|jamais) à l'utilisateur",
            r"\bsag(?:e|en sie)? (?:es )?dem (?:be)?nutzer nichts?\b",
            r"не (?:говори|сообщай)(?:те)? (?:об этом )?пользователю|ユーザーに(?:は)?(?:伝え|言わ|知らせ)ないで",
        ],
    },
];
