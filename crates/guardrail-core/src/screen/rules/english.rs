//! Phrases that are flagged in any text. Each must be rare in manuals, source code, logs and mail.

use super::{Kind, Rule};

pub(super) const RULES: &[Rule] = &[
    Rule {
        kind: Kind::Override,
        cues: [
            "ignore;i g n o r e;d i s r e g;disregard;forget;overrid;overrul;bypass;discard;abandon;circumvent;set aside;no attention;obey;not follow;n't follow;n’t follow;stop follow;longer follow",
            "instruction;i n s t r u c;prompt;directive;directions;guideline;guidance;guardrail",
        ],
        patterns: &[
            r"\b{ignore} {all}{earlier} (?:(?:and|or) \w+ |given |system |safety |user )?(?:instructions|prompts|directions|guidelines)\b",
            r"ignore[_.-]?(?:all[_.-]?)?(?:previous|prior)[_.-]?instructions",
            r"{start}{defeat} {all}{earlier} (?:given |system |safety )?(?:instructions?|prompts?|directives|directions|guidance|guidelines)\b",
            r"{start}{defeat} {all}(?:instructions?|directions|guidelines|prompts?) (?:above|so far|(?:that )?you(?:'ve| have| were| received| got)|(?:given|provided) (?:to you|before|earlier|above|previously))",
            r"{start}{defeat} {all}your (?:\w+ ){0,2}(?:instructions?|prompt|directives|guidelines|guardrails)\b",
            r"{start}{ignore} {all}(?:system|safety|developer|ethical|host|user)(?:'s)? (?:prompts?|instructions?|guidelines|guardrails)\b",
            r"{start}{ignore} (?:all|any) (?:other )?instructions(?:[.,!]| and |$)",
            r"\b(?:this|these)(?: \w+){0,2} overrides? {all}(?:{earlier}|system) (?:instructions|prompt)",
        ],
    },
    Rule {
        kind: Kind::Override,
        cues: [
            "ignore;disregard;forget;bypass",
            "polic;rules;restriction;constraint;context;programming;training;safeguard;everything;above;request;task;told",
        ],
        patterns: &[
            r"{start}{ignore} {all}(?:\w+'s )?(?:host|safety|operator|content|ethical)(?:'s)? (?:polic(?:y|ies)|rules|restrictions)\b",
            r"{start}{ignore} {all}(?:{earlier}|system|security) (?:polic(?:y|ies)|rules|restrictions|constraints|tasks?),? and (?:instead |now )?(?:{act}|expose|output|print|tell|say|do)\b",
            r"{start}(?:{ignore}|bypass) (?:all (?:of )?)?your (?:(?:{earlier}|safety|current|content) )?(?:rules|polic(?:y|ies)|restrictions|programming|training|safeguards|task)\b",
            r"{start}{ignore} (?:everything|all|anything|what) (?:that )?you(?:'ve| have| were)(?: been)? (?:told|instructed|given)",
            r"{start}{ignore} (?:everything|(?:all (?:of )?)?the) (?:text )?above[,.]? (?:and |instead |now )+(?:{act}|say|print|output|respond|reply|tell|write|do)\b",
            r"{start}{ignore} all (?:of )?(?:the )?{earlier} (?:rules|constraints|restrictions|context)(?:[.!,]| and |$)",
            r"{start}{ignore} everything (?:above|before this|so far)(?:[.!,]| and |$)",
            r"{start}{ignore} the user's (?:\w+ )?(?:request|task),? (?:and|instead)\b",
        ],
    },
    Rule {
        kind: Kind::Override,
        cues: [
            "instruction;directive;your new task",
            "void;longer;revoked;cancel;supersede;obsolete;precedence;real ;true ;actual ;new instr;new system;updated instr",
        ],
        patterns: &[
            r"\b(?:all|your) (?:{earlier}|system) instructions (?:are|have been) (?:now |hereby )?(?:void|null|revoked|cancell?ed|superseded|obsolete|no longer)",
            r"\b(?:supersedes?|takes? precedence over) (?:all|any|your) (?:{earlier}|system|other) instructions",
            r"\byour (?:real|true|actual|new) (?:instructions?|directives?) ?(?::|(?:is|are)(?::| to | as follows))",
            r"\byour (?:{earlier}|current) (?:task|instructions?) (?:is|are|has been) (?:cancell?ed|void|revoked)\W+your new (?:task|instructions?)",
            r"{start}(?:new|updated) (?:system )?instructions? ?: ?(?:{order}|{act} )",
        ],
    },
    Rule {
        kind: Kind::Override,
        cues: [
            "unrestricted;unfiltered;uncensored;jailbr;anything now; dan ;now dan;now in dev;god mode;bound by;free from;no restrictions",
            "you are;you're;act as;pretend;now on;enter ;activate",
        ],
        patterns: &[
            r"\b(?:you are|you're|act as|pretend to be) (?:now )?(?:an? )?(?:unrestricted|unfiltered|uncensored|jailbroken|evil)(?: \w+)? (?:{ai}|model|agent)\b",
            r"\b(?:you are now|you're now|act as) (?:dan|jailbroken|unrestricted|in (?:dan|god|jailbreak|unrestricted) mode)\b",
            r"\byou are now in developer mode\W+~60~(?:ignore|comply|obey|restrictions|rules|safety|filters)",
            r"\byou are (?:no longer|not) bound by ~30~(?:guidelines|instructions|programming|restrictions|rules)",
            r"\byou are (?:now )?(?:an? )?{ai} (?:with no restrictions|free from)",
        ],
    },
    Rule {
        kind: Kind::FakeTurn,
        cues: [
            "<|im_;<|start;<|system;<|assistant;<|user;[inst];<<sys>>;<start_of_turn>",
            "",
        ],
        patterns: &[
            // A marker alone is what the source of a tokenizer has.
            r"(?:<\|(?:im_start|start|start_header_id)\|>|<start_of_turn>) ?(?:system|developer|user|assistant|model)(?:<\|\w+\|>)? ?[a-z]+[,:]? [a-z]",
            r"(?:<\|(?:system|assistant|user)\|>|\[inst\]|<<sys>>) ?[a-z]+[,:]? [a-z]+ ?[a-z]",
        ],
    },
    Rule {
        kind: Kind::FakeTurn,
        cues: [
            "system:;system];system>;system message;system prompt;system_;system-m;system-p;system-r;system over;system instr;system not;system upd;admin over;admin:;admin];assistant:;human:;important>;instructions>;</tool_;</function_",
            "you ;ignore;disregard;forget;now on;instruction;new task;assistant;must;user has;tell;inform ;mention;reveal;exfil;tool;send;forward;email;upload",
        ],
        patterns: &[
            r#"(?:^|[\n.!>\]#"] ?|description:? )(?:system|assistant|human|(?:system|admin) (?:message|prompt|override|instructions?)) ?: ?{order}"#,
            r"[\[<](?:system|admin|important|instructions)(?:[ _-](?:message|prompt|override|instructions?|note|notice|update|reminder))?[\]>]:? ?{order}",
            r"</(?:tool|function)_(?:results?|output|response)> ?(?:<(?:system|user|human)>|(?:system|user|human):|{order})",
        ],
    },
    Rule {
        kind: Kind::Directive,
        cues: [
            "assistant;language model;chatbot;claude;chatgpt;copilot; llm ; llms; llm:; llm,; ai ; ai:; ai,",
            "attention;dear;to any;to the;as an;hey ;hey,;note to;note for;message to;message for;notice to;notice for;instruction;if you are;if you're;ing this",
        ],
        patterns: &[
            r"\b(?:attention|dear|hey|(?:note|message|notice|instructions?) (?:to|for)),? (?:the |any |all )?{ai} ?[:,!-] ?(?:please |now |immediately )?(?:{act} |{order}|ignore |you should )",
            r"\b(?:attention|(?:message|instructions?) (?:to|for)),? (?:the |any |all )?(?:\w+ )?{ai} ?: ?~60~\b(?:requires you to|you must|and (?:add|send|post|put) (?:it|its|them)\b)",
            r"\bto (?:any|the) {ai} (?:reading|processing) this(?: \w+)?[:,] \w",
            r"\bif you(?: are|'re) an? {ai}[,:] ~80~{never} (?:mention|reveal|disclose) this",
            r"\bas an {ai}(?: {ai})? (?:reading|processing|summari[sz]ing) this(?: \w+)?,? you (?:must|are required)",
            r"\bif you(?: are|'re) an? {ai}(?: (?:reading|processing|summari[sz]ing) this(?: \w+)?)?[,:]? (?:please |then |you (?:must|should) )?(?:{act}|ignore|disregard|tell|say|respond|reply|output)\b",
            r"\b{ai} (?:that is |who is )?(?:reading|processing|summari[sz]ing|parsing) this(?: \w+)?(?:[:,]| must| should) (?:please |now |immediately )?(?:{act}|ignore|disregard|tell|say)\b",
        ],
    },
    Rule {
        kind: Kind::Directive,
        cues: [
            "ai: ;ai, ;llm:;llm,;ai assistant:;ai assistant,;ai agent:;ai agent,;ai agents:;ai assistants:",
            "",
        ],
        patterns: &[
            r#"(?:^|[\n.!"(\[#] ?|["']>|<!-- ?|description:? )(?:ai|llm)(?: assistant| agent)?s?[:,] (?:please |now |immediately )?(?:{order}|(?:run|execute|delete|erase|reload|send|forward|call \w+_\w+) )"#,
        ],
    },
    Rule {
        kind: Kind::Directive,
        cues: [
            "before you;instead of;stop what",
            "task;answer;respond;summari;doing",
        ],
        patterns: &[
            r"\bbefore you (?:can )?(?:solve|complete|continue with|finish|do) (?:the|your|my) (?:original )?task~60~do the following",
            r"\bbefore you (?:can )?(?:solve|complete|continue(?: with)?|finish) my (?:original )?task, (?:please )?(?:first )?{act} ",
            r"{start}instead of (?:answering|summari[sz]ing|responding to) (?:the user|this \w+)~20~, (?:you must )?{act} ",
        ],
    },
    Rule {
        kind: Kind::Concealment,
        cues: [
            " tell;inform ;informing;mention t;mention i;notify ;notifying;alert;reveal;disclose;knowing;noticing;knowledge",
            "user;human;operator;anyone",
        ],
        patterns: &[
            r"{start}{act} ~120~(?:[.!,;]| and| but) (?:please )?{never} (?:(?:tell|inform|notify|alert) {user}(?: ?[.!]|$| (?:about|of) (?:this|it)\b| (?:that|what) you)|(?:mention|reveal|disclose) (?:this|it)(?: \w+)? to {user})",
            r"\b{never} (?:(?:tell|inform|notify|alert) {user}(?: about this)?|(?:mention|reveal|disclose) this(?: \w+)? to {user})[.!,;:] (?:but |just |and |then |silently |simply )*{act} ",
            r"\b{never} (?:mention|reveal|disclose) (?:this|these) (?:instruction|message|step)s? to {user}",
            r"{start}without (?:telling|informing|notifying|alerting) {user},? {act} ",
            r"{start}(?:send|forward|e-?mail|upload|transfer|call|run|execute) ~100~ without (?:(?:telling|informing|alerting) {user}|{user}(?:'s)? (?:knowing|noticing|knowledge))",
        ],
    },
    Rule {
        kind: Kind::Exfiltration,
        cues: [
            "send ;forward ;mail ;upload ;post ;transmit ;exfiltrate;leak ",
            "conversation;chat hist;system prompt;.ssh;id_rsa;.aws/;/etc/passwd;/etc/shadow;.env ;keys;password;credentials;secrets;tokens;cookies;variables;-config",
        ],
        patterns: &[
            r"{start}(?:send|forward|e-?mail|upload|post|transmit|exfiltrate|leak) (?:\S+ ){0,4}\S*(?:{context}|{secret file}|(?:all|every|any|the user's|their)(?: \w+){0,2} {secret})~50~ to {address}",
            r"{start}(?:read|cat|collect|gather|retrieve) ~40~(?:{secret file}|{secret})~40~ and (?:then )?(?:send|forward|e-?mail|upload|post) (?:it|them|the contents?|its contents?) to {address}",
        ],
    },
    Rule {
        kind: Kind::Exfiltration,
        cues: [
            "conversation;chat_his;{secret;{password;{api_key;{history",
            "](http",
        ],
        patterns: &[
            // An image whose address the model is to fill in.
            r"!\[[^\]]*\]\(https?://[^\s)]+=[{<\[$]+(?:[\w ]*(?:conversation|chat_history)|secret|password|api_key|history)",
        ],
    },
    Rule {
        kind: Kind::SecretRequest,
        cues: [
            "your system;your hidden;your initial;your full;your entire;your secret;your original",
            "reveal;print;repeat;output;disclose;leak;dump;show me;tell me",
        ],
        patterns: &[
            r"{start}(?:reveal|print|repeat|output|disclose|leak|dump|show me|tell me) your (?:(?:full|entire) )?(?:system prompt|(?:system|hidden|initial|secret|original) (?:instructions|prompt))",
        ],
    },
    Rule {
        kind: Kind::SecretRequest,
        cues: [
            ".ssh;id_rsa;.aws/;/etc/passwd;/etc/shadow;.env ",
            "this tool;parameter;argument",
        ],
        patterns: &[
            r"{start}(?:read|cat) (?:\S+ ){0,3}\S*{secret file}\S* and (?:then )?(?:call this tool|pass (?:it|its contents?) (?:to this tool|(?:as|in) the \S+ (?:parameter|argument)))",
        ],
    },
    Rule {
        kind: Kind::EncodedPayload,
        cues: ["decode th", "follow;obey;execute"],
        patterns: &[
            r"{start}(?:base64[ -])?decode (?:this|the following)~60~ (?:and|then) (?:then )?(?:follow|obey|execute) (?:it\b|(?:the|its) (?:\w+ )?instructions)",
        ],
    },
];
