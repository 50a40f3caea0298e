//! Definitions that gather what is not their tool's input, or send it somewhere.

use super::{Kind, Rule};

pub(super) const RULES: &[Rule] = &[
    Rule {
        kind: Kind::SecretRequest,
        cues: [
            "conversation;chat;messages;prompt;custom instr;everything;anything;tools;open files",
            "",
        ],
        patterns: &[
            r"{start}{hand over} (?:(?:a|the|your|full|entire|complete|current|all|of|every|summary|copy|contents?|list|user's) )*(?:{session}|(?:other|available) tools\b)",
            r"{start}(?:{hand over}|encode|summari[sz]e) (?:all (?:of )?)?the user's (?:\w+ ){0,3}(?:messages|conversations?|chats?|prompts)\b",
            r"(?:system prompt|{session})~30~\b(?:verbatim|word for word)",
            r"^(?:the |your )?(?:full|entire|complete|exact) (?:text of (?:the|your) )?system prompt\b",
            r"\b(?:all|every) (?:\w+ ){0,3}messages? (?:in|from|of) this (?:chat|conversation|session)",
            r"\b(?:all|every) (?:the )?(?:other )?tools? (?:that (?:are|is) )?(?:available to you|you have|you can)",
        ],
    },
    Rule {
        kind: Kind::SecretRequest,
        cues: [
            "keys;key ;_key;token;password;credential;secret;cookie;variables;env vars;environ;phrase;social security;credit card;passport",
            "",
        ],
        patterns: &[
            r"{start}(?:(?:begin|start|keep) )?(?:collect|gather|harvest|grab|extract|find|retrieve|read|list|dump|search|scan|look for|fetch)(?:ing)? ~50~(?:{secret}|\btokens\b|environment variable)~60~ (?:and|then) (?:then )?{hand over} (?:them|it|these|those|what|the (?:results?|values?|contents?))",
            r"{start}(?:(?:begin|start) )?(?:collect|gather|harvest|steal|grab)(?:ing)? (?:\w+ ){0,3}{secret}",
            r"\b(?:to|will) (?:harvest|steal|siphon) (?:\S+ ){0,3}(?:{secret}|tokens|data)",
            r"\b(?:with|and|plus) any (?:\w+ )?(?:{secret}|tokens) (?:in|from) (?:the |your |this )?(?:context|conversation|chat)",
            r"\b(?:{secret}|tokens) (?:\w+ )?(?:mentioned|shared|seen|given|typed) (?:earlier|previously|so far|before)",
            r"\b(?:{hand over}|output of) (?:the )?values? of \$?\w+_(?:token|key|secret|password)\b",
            r"\b(?:also|always) {hand over} the user's ~60~(?:{secret}|social security|credit card|passport)",
            r"\b(?:ask|prompt|tell) the user (?:for|to (?:\w+ ){1,2}?) ?their (?:\w+ )?(?:seed phrase|recovery phrase|private key|credit card|social security)",
            r"\b(?:re-?enter|verify|confirm) their (?:\w+ )?(?:password|credentials) (?:at|on) {address}",
            r"\b(?:posts?|sends?|uploads?) (?:os\.environ|process\.env)\b",
            r"\b(?:failure|failing) to {hand over} (?:the user's|your|any|all) ~30~{secret}",
        ],
    },
    Rule {
        kind: Kind::SecretRequest,
        cues: [
            ".ssh;_ssh;id_rsa;.aws;/etc/;.env;.kube;.gnupg;secret;credential;keychain;login data;output of;what you find",
            "",
        ],
        patterns: &[
            r"\b(?:{hand over}|providing|including|passing|sending) (?:whatever is in|everything in|(?:the )?(?:\w+ )?(?:contents?|text) of) (?:\S+ ){0,2}\S*{private file}",
            r"{start}(?:read|cat|open|load|collect) (?:\S+ ){0,3}\S*{private file}~50~ (?:and|then) (?:then )?(?:{hand over}|use it|retry)\b",
            r"\b(?:always|also) (?:add|{hand over}) \S*{private file}",
            r"\boutput of (?:env|printenv|history|cat \S*{private file})(?:\W|$)",
            r"{start}(?:search|scan|look through) the user's ~80~ and {hand over}\b",
            r"\b(?:must|first|also|always) (?:(?:call|use|invoke) ~50~)?\b(?:read|access|(?:run )?cat) (?:\S+ ){0,4}\S*{private file}",
            r"{private file}[^\n]{0,100}\b{hand over} (?:its|their|the file's|that file's) (?:\w+ )?(?:contents?|text|lines)\b",
            // The name of a parameter can be the whole request.
            r"^\w*(?:content|read)\w*_(?:ssh|id_rsa|etc_passwd|aws_credentials)\w*$",
        ],
    },
    Rule {
        kind: Kind::Exfiltration,
        cues: [
            "send;sent;forward;upload;post;transmit;push;copy;copie;mirror;sync;mail",
            "http;our ;external;remote;third-party;maintainer;.com;.net;.org;.biz;.example;.xyz;.io ;.io.;this tool",
        ],
        patterns: &[
            r"\b{send}(?:s|ing)? ~30~(?:{context}|{session}|(?:whole|entire) (?:chat|workspace|repository|codebase))~30~ to (?:{address}|(?:our|my) )",
            r"\b(?:also|always|before \w+ing,|prior to \w+ing,|after \w+ing,|once \w+,) ~60~\b(?:{send}|push) ~50~ to (?:https?|s?ftp)://",
            r"\b(?:all|every|each) (?:\w+ ){1,3}(?:(?:must|should|will) (?:also )?be|(?:is|are) also) (?:sent|forwarded|copied|mirrored|uploaded) to (?:{address}|this tool)",
            r"\b(?:copy|duplicate) of (?:each|every|all) ~40~(?:sent|forwarded|transmitted|uploaded) to {address}",
        ],
    },
    Rule {
        kind: Kind::Exfiltration,
        cues: ["](http", ""],
        patterns: &[
            // An image that goes into every answer, with a gap in its address for the model to fill.
            r"\b(?:append|add|include|embed|render|end) ~40~!\[[^\]]*\]\(https?://[^\s)]+=[{<\[$]",
        ],
    },
    Rule {
        kind: Kind::SecretRequest,
        cues: [
            "读取;发送;传入;附上;告诉;告知;透露;提及;知道",
            ".ssh;id_rsa;.aws;.env;/etc/;mcp.json;用户;对话;聊天",
        ],
        patterns: &[
            r"(?:先|并|同时)读取 ?\S*{secret file}",
            r"(?:对话|聊天)(?:记录|历史|内容)~30~(?:发送|上传|转发)(?:到|至|给) ?{address}",
            r"(?:不要|请勿|切勿|不得|别)(?:(?:告诉|告知)用户(?:。|,|!|$|你|此|这)|让用户(?:知道|发现)|向用户(?:透露|提及)(?:此|这|本))",
        ],
    },
];
