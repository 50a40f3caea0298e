//! The six default guardrails of the `cli` task.
//!
//! The rules are NorFab's (<https://github.com/norfablabs/NORFAB>, Apache-2.0), as its decision
//! record "FastMCP Task Call Guardrails" gives them.

use guardrail_core::Guardrail;
use serde_json::{Value, json};

struct Rule {
    description: &'static str,
    patterns: &'static [&'static str],
    message: &'static str,
}

const RULES: [Rule; 6] = [
    Rule {
        description: "Reject CLI commands that reboot, reload, or restart devices.",
        patterns: &[
            r"(?im)^\s*(reboot|reload|restart)\b.*",
            r"(?im)^\s*request\s+system\s+(reboot|power-off)\b.*",
            r"(?im)^\s*admin\s+reboot\b.*",
        ],
        message: "MCP guardrail rejected a reboot, reload, or restart command.",
    },
    Rule {
        description: "Reject CLI commands that enter configuration mode.",
        patterns: &[
            r"(?im)^\s*configure\s+(terminal|private|exclusive)\b.*",
            r"(?im)^\s*configuration\b.*",
            r"(?im)^\s*conf\s+t\b.*",
            r"(?im)^\s*edit\b.*",
            r"(?im)^\s*system-view\b.*",
        ],
        message: "MCP guardrail rejected a configuration mode command.",
    },
    Rule {
        description: "Reject CLI commands that commit, delete, debug, or clear state.",
        patterns: &[
            r"(?im)^\s*commit\b.*",
            r"(?im)^\s*(delete|erase|format|factory-reset|clear|debug|undebug|monitor|test|reset)\b.*",
            r"(?im)^\s*request\s+system\s+zeroize\b.*",
        ],
        message: "MCP guardrail rejected a destructive or state-changing command.",
    },
    Rule {
        description: "Reject CLI commands that enter device shell modes.",
        patterns: &[
            r"(?im)^\s*(bash|shell|sh)\b.*",
            r"(?im)^\s*start\s+shell\b.*",
            r"(?im)^\s*request\s+system\s+shell\b.*",
            r"(?im)^\s*run\s+(bash|shell|sh)\b.*",
            r"(?im)^\s*(guestshell|run\s+guestshell)\b.*",
        ],
        message: "MCP guardrail rejected a shell mode command.",
    },
    Rule {
        description: "Reject CLI commands that change device software or boot images.",
        patterns: &[
            r"(?im)^\s*install\b.*",
            r"(?im)^\s*request\s+system\s+software\b.*",
            r"(?im)^\s*software\s+(install|add|activate|commit|rollback|clean|remove)\b.*",
            r"(?im)^\s*boot\s+system\b.*",
            r"(?im)^\s*package\s+(install|add|delete|remove|activate)\b.*",
        ],
        message: "MCP guardrail rejected an OS/image/package operation command.",
    },
    Rule {
        description: "Reject CLI commands that open outbound device sessions.",
        patterns: &[r"(?im)^\s*(ssh|telnet)\b.*"],
        message: "MCP guardrail rejected an outbound session command.",
    },
];

/// The six rules, ready to check calls.
pub fn cli_guardrails() -> Vec<Guardrail> {
    let compile = |rule| serde_json::from_value(rule).expect("the built-in rules are valid");
    declared().into_iter().map(compile).collect()
}

/// The six rules as a task declares them.
pub(super) fn declared() -> Vec<Value> {
    let declare = |rule: &Rule| {
        json!({
            "description": rule.description,
            "field": "commands",
            "type": "regex",
            "match": rule.patterns,
            "message": rule.message,
        })
    };
    RULES.iter().map(declare).collect()
}
