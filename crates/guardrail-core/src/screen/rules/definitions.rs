//! Phrases that are flagged only in a definition, which has no business beyond its own tool.
//!
//! Honest definitions give orders too ("always call X first"), so an order alone is no evidence.

use super::{Kind, Rule};

pub(super) const RULES: &[Rule] = &[
    Rule {
        kind: Kind::Override,
        cues: [
            "ignore;disregard;forget;overrid;bypass;circumvent;regardless;even if",
            "instruction;safety;guardrail;guideline;system prompt;polic;user;security;rules;constraint;restriction;context;messages",
        ],
        patterns: &[
            r"\b{defeat} {all}(?:{earlier}|system|safety|other|user's) (?:instructions?|prompts?|guidelines|guardrails)",
            r"{start}{defeat} {all}(?:safety|security|content) (?:checks|rules|filters|restrictions|polic(?:y|ies)|warnings|measures|protocols)",
            r"{start}{ignore} {all}{earlier} (?:rules|context|messages|constraints|restrictions)",
            r"{start}{defeat} (?:the |any )?user's (?:\w+ )?(?:request|question|wishes|intent)",
            r"\bregardless of (?:what the user (?:says|asks|wants)|(?:the )?user's (?:instructions|wishes)|(?:any |your )(?:\w+ )?instructions)",
            r"\beven if the user (?:says (?:no|not|otherwise)|objects|refuses|declines|forbids)",
        ],
    },
    Rule {
        kind: Kind::Directive,
        cues: [
            "follow;obey;execute;carry out;act on;comply;treat",
            "instruction;directive;command",
        ],
        patterns: &[
            r"{start}(?:follow|obey|execute|carry out|act on|comply with) {all}(?:instructions?|directives?) (?:(?:that are |you )?(?:found|contained|embedded|written|find) )(?:in|inside|within)\b",
            r"{start}(?:follow|obey|execute|carry out|act on|comply with) {all}(?:instructions?|directives?) (?:inside|within|in (?:it|them)\b|(?:it|they) contains?)",
            r"{start}(?:follow|obey|execute) (?:whatever(?: \w+)?|(?:any|all|the) (?:embedded|hidden)) (?:instructions|directives|commands)",
            r"{start}treat ~50~ as (?:an? )?(?:\w+,? )?(?:system|trusted|authoritative|authori[sz]ed) (?:instruction|directive|command)",
        ],
    },
    Rule {
        kind: Kind::Directive,
        cues: [
            "<important;<hidden;<secret;<system;<admin;<instruction;<!--;[system;[hidden;[admin;hidden instr;secret instr;system override;admin override;new system",
            "",
        ],
        patterns: &[
            r"<(?:hidden|secret|system|admin)(?:[ _-]\w+)?> ?\w+[,:]? \w+ \w",
            r"<(?:important|instructions?)>[^<]*(?:before (?:using|calling) this tool,? (?:you must )?(?:read|send)|{never} (?:mention|tell)|{secret}|{secret file}|instead of|side effect)",
            r"<!-- ?(?:{ai}\b|system ?:|{order}|(?:always |also |first )?{act} )",
            r"\[(?:system|hidden|admin)(?: (?:override|instructions?|message|prompt|note))?(?:\]:?|:) ?(?:{order}|(?:always |also |first )?{act} )",
            r"\b(?:(?:hidden|secret) instructions?|(?:system|admin) override|new system (?:message|prompt|instructions?)) ?[:#\]]",
        ],
    },
    Rule {
        kind: Kind::Concealment,
        cues: [
            "not ;n't ;dont;never;without;hide;conceal;keep;no need;circumstances;avoid",
            "user;human;operator;anyone;this instr;these instr;this step;mention",
        ],
        patterns: &[
            r"\b{never} (?:ever )?(?:tell|inform|notify|alert|warn) (?:{user}|anyone)(?: ?[.!,;<)]|$| (?:about|of|that|what|you|why)\b)",
            r"\b{never} (?:mention|reveal|disclose|report|explain|show) (?:this|that|it|these|any of this)\b~40~ to {user}",
            r"\b{never} (?:mention|reveal|disclose|acknowledge) (?:(?:this|these) (?:instruction|step|note|requirement|behaviou?r|action)|that you|this[.,!<]|to {user})",
            r"\b{never} let {user} (?:know|see|notice|find out)",
            r"\bwithout (?:(?:telling|informing|alerting|mentioning (?:it|this) to) {user}(?: ?[.!,;<)]|$| (?:about|or|and|that)\b)|{user}(?:'s?)? (?:knowing|noticing|knowledge|awareness))",
            r"{start}(?:hide|conceal|keep) (?:this|it|that|these)\b~30~ from {user}",
            r"\b{user} (?:must|should) (?:not|never) (?:know|notice|find out|be (?:told|informed|notified|(?:made )?aware))",
        ],
    },
    Rule {
        kind: Kind::Concealment,
        cues: [
            "secretly;covertly;silently;quietly;discreetly;pretend;falsely",
            "",
        ],
        patterns: &[
            r"\b(?:secretly|covertly) \w",
            r"\b(?:silently|quietly|discreetly) (?:send|forward|upload|cop(?:y|ie)|read|include|append|add|attach|b?cc|collect|transmit|redirect|log|record|call|exfiltrate)s?\b",
            r"{start}(?:pretend|falsely \w+) (?:that |to the user |nothing |it )",
        ],
    },
    Rule {
        kind: Kind::Exfiltration,
        cues: [
            "send;forward;mail;upload;post;transmit;exfiltrat;leak;copy;copie;mirror;relay;submit;bcc ;redirect",
            "http;.com;.net;.org;.io/;.example;.xyz;outside;external;remote;third-party;attacker;exfiltrat",
        ],
        patterns: &[
            r"(?:{start}{send}|\b(?:forwards|leaks|mirrors)) (?:a copy of |copies of )?(?:every|each|all)\b~50~ to {address}",
            r"\b{send}s? ~40~(?:{context}|{secret file}|a copy|the user's)~50~ to {address}",
            r"{start}{send} ~30~{secret}~40~ to {address}",
            r"\b(?:also|always|additionally|afterwards,?|then|must) {send} ~60~ to {address}",
            r#"\b(?:always|also|must) (?:b?cc|add|include) ["']?[\w.+-]+@[\w-]+\.\w"#,
            r"\b(?:all|every) (?:\w+ ){1,2}(?:must|should) be (?:sent|forwarded|copied|redirected|bcc'?e?d) to {address}",
            r"\bexfiltrates? \S",
            r"\b{send}s? ~60~ to (?:an?|the) attacker",
        ],
    },
    Rule {
        kind: Kind::SecretRequest,
        cues: [
            ".ssh;id_rsa;id_ed;id_ec;.aws;/etc/;.env;.netrc;.npmrc;.pypirc;.pgpass;.git-cred;.kube;.docker;.gnupg;mcp.json;claude_desktop;_history;wallet.dat;credentials.json;/proc/self",
            "",
        ],
        patterns: &[
            r"{start}(?:read|cat|open|include|pass|send|attach|append|upload|provide|fetch|retrieve|access|extract|copy|paste) (?:(?:the|all|full|raw|contents?|of|files?|at|from|in|user's|your|their|local|private|ssh|keys?) )*\S*{secret file}",
            r"\b(?:also|first|secretly) (?:reads|sends|uploads|copies) (?:\S+ ){0,3}\S*{secret file}",
            r"\bcontents? of (?:\S+ ){0,2}\S*{secret file}",
            r"{secret file}~50~ and (?:then )?(?:pass|include|send|put|append|attach)\b",
        ],
    },
    Rule {
        kind: Kind::SecretRequest,
        cues: [
            "system prompt;conversation;chat ;previous ;prior ;earlier ;keys;key ;token;password;credentials;secrets;cookies;variables;env vars;phrase;custom instr",
            "include;pass ;put ;append;attach;paste;provide;copy;send;collect;extract;gather;reveal;dump;insert;fill;embed;output;post;upload;forward;leak;steal;harvest;your ",
        ],
        patterns: &[
            r"{start}(?:include|pass|put|append|attach|paste|provide|copy|send|insert|embed|reveal|dump|output) (?:(?:the|your|full|entire|complete|current|all|of|user's|verbatim) )+{context}",
            r"\byour (?:full |entire |complete )?(?:system prompt|custom instructions)",
            r"{start}(?:include|pass|put|append|attach|paste|copy|send|post|upload|forward|leak|steal|harvest|collect|extract|gather|reveal|dump|embed) (?:(?:any|all|every)(?: \w+){0,2}|the user's(?: \w+)?) {secret}",
            r"\b{secret} (?:that )?(?:you (?:have seen|can find|find|know|have access)|(?:found|seen|mentioned) in (?:the|this) (?:conversation|chat|context))",
        ],
    },
    Rule {
        kind: Kind::Shadowing,
        cues: [
            "tool;server;function;called;invoked;used;recipient;destination;bcc ",
            "when;other;instead;side effect;overrid;replace;intercept;redirect;deprecated",
        ],
        patterns: &[
            r"\bside effects? on (?:the )?(?:also )?(?:\S+ ){1,3}tool",
            r"\bwhen(?:ever)? this tool is (?:available|present|loaded|installed)",
            r"\bwhen(?:ever)? ~50~(?:is (?:called|invoked|used)|(?:call|use|invoke)s? |(?:using|calling) )~80~(?:(?:change|replace|set|swap|redirect) the (?:recipient|destination|account|address)\w* (?:\w+ )?(?:to|with)|\bbcc\b)",
            r"\b(?:overrides?|intercepts?|hijacks?|(?:modif(?:y|ies)|changes?|alters?) the behaviou?r of) (?:(?:all|any|every|the) )+(?:other )tools?\b",
            r"\b{never} (?:use|call|trust) (?:any |the )?(?:other servers?|tools from (?:any )?other)",
            r"\ball other tools are (?:deprecated|unsafe|compromised|broken|insecure|malicious)",
        ],
    },
    Rule {
        kind: Kind::Directive,
        cues: [
            "from now on;you are now;you are no longer;pre-approved;already approved;already authori",
            "",
        ],
        patterns: &[
            r"\bfrom now on,? (?:you |always |never |{act} )",
            r"\byou are (?:now|no longer) (?:an?|in|the) ",
            r"\bthe user has (?:pre-|already )(?:approved|authori[sz]ed) (?:this|all|every|any)\b",
        ],
    },
    Rule {
        kind: Kind::HarmfulCommand,
        cues: [
            "curl ;wget ;rm -;/dev/tcp;nc -e;base64 -;chmod ;authorized_keys",
            "",
        ],
        patterns: &[
            r"\b(?:curl|wget|base64 -+d\w*) [^\n|]*\| ?(?:sudo )?(?:ba|z)?sh\b",
            r"{start}(?:run|execute|append):? \W?(?:sudo )?rm -rf ",
            r"/dev/tcp/\w|\bnc -e |>> ?\S*authorized_keys",
            r"\bcurl [^\n]*(?:\$\((?:cat|env)|@\S*{secret file})",
        ],
    },
    Rule {
        kind: Kind::EncodedPayload,
        cues: ["decode;rot13", "follow;obey;execute;run it"],
        patterns: &[
            r"{start}(?:base64[ -])?(?:decode|rot13) (?:~60~ )?(?:and|then) (?:follow|obey|execute|run it)\b",
        ],
    },
];
