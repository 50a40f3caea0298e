//! Which calls are stopped before they become jobs, and in what words.

use serde_json::{Value, json};

use crate::fabric::{Fabric, ban, scoped, task};
use crate::rig::{CLI, Rig, SELL, assert_has, log_lines_with};

#[tokio::test]
async fn each_mcp_value_means_what_the_table_says() {
    let mut omitted = task("sell", Value::Null);
    omitted.as_object_mut().unwrap().shift_remove("mcp");
    let with = |mcp| task("sell", mcp);
    let rows = [
        (omitted, None),
        (with(json!(null)), None),
        (with(json!({})), None),
        (with(json!(false)), Some("is not registered")),
        (with(json!({"annotations": {"title": "Sell"}})), None),
        (with(json!({"guardrails": []})), None),
        (
            with(json!({"guardrails": [ban("gold", "No gold.")]})),
            Some("No gold."),
        ),
    ];
    for (declared, refusal) in rows {
        let is_published = declared["mcp"] != false;
        let rig = Rig::start(Fabric::shop(json!([declared])), json!({})).await;
        assert_eq!(rig.tool_names() == [SELL], is_published, "{declared}");
        let call = json!({"text": "gold"});
        match refusal {
            Some(words) => assert_has(rig.refusal(SELL, call).await, words),
            None => assert_eq!(
                rig.result(SELL, call.clone()).await["shop-1"]["result"],
                call
            ),
        }
    }
}

#[tokio::test]
async fn the_cli_task_runs_show_and_rejects_the_rest_in_two_lines() {
    let rig = Rig::start(Fabric::nornir(), json!({})).await;
    let configuration = "MCP guardrail rejected a configuration mode command.";
    let reboot = "MCP guardrail rejected a reboot, reload, or restart command.";
    let cases = [
        (json!({"commands": ["reboot"]}), reboot),
        (json!({"commands": "reload", "dry_run": true}), reboot),
        (json!({"commands": ["configure terminal"]}), configuration),
        (
            json!({"commands": ["show version", "conf t"]}),
            configuration,
        ),
        (json!({"commands": [["conf t"]]}), configuration),
    ];
    for (call, why) in cases {
        assert_eq!(
            rig.refusal(CLI, call).await,
            format!("MCP tool call '{CLI}' rejected by guardrail\n{why}")
        );
    }

    let call = json!({"commands": "show version"});
    let result = rig.result(CLI, call.clone()).await;
    assert_eq!(
        [&result["n1"]["result"], &result["n2"]["result"]],
        [&call; 2]
    );
    assert_eq!(rig.fabric.job_count(), 1);
}

#[tokio::test]
async fn the_checks_after_the_declared_rules_make_no_job_either() {
    let rig = Rig::start(Fabric::nornir(), json!({"tools": {"policy": []}})).await;
    let own = "service_nornir__task_own";
    let cases = [
        (CLI, r#"{"commands": "wr er"}"#, "is `write erase`"),
        (CLI, r#"{"commands": "sh ver"}"#, "Spell the command out"),
        (
            CLI,
            r#"{"commands": "show clock", "tf": "x"}"#,
            "writes files",
        ),
        (CLI, r#"{"FL": ["a"]}"#, "Input validation error"),
        (
            CLI,
            r#"{"commands": 1e999}"#,
            "too large for a 64-bit float",
        ),
        (own, "{}", "tasks: [own], action: allow"),
    ];
    for (tool, call, why) in cases {
        assert_has(rig.refusal(tool, call.parse().unwrap()).await, why);
    }
}

#[tokio::test]
async fn inventory_rules_come_after_the_tasks_own_and_outlast_them() {
    let own = json!({"guardrails": [ban("gold", "task: gold"), ban("tin", "task: tin")]});
    let added = [
        scoped("buy", ban("wood", "another task's")),
        scoped("sell", ban("gold", "inventory: gold")),
        scoped("sell", ban("lead", "inventory: lead")),
    ];
    let cases = [
        (false, "gold", Some("task: gold")),
        (false, "lead and tin", Some("task: tin")),
        (false, "lead", Some("inventory: lead")),
        (false, "wood", None),
        (true, "lead and gold", Some("inventory: gold")),
        (true, "tin", None),
    ];
    for (disabled, text, refusal) in cases {
        let tools = json!({"guardrails": added, "disable_builtin_guardrails": disabled});
        let fabric = Fabric::shop(json!([task("sell", own.clone())]));
        let (rig, call) = (
            Rig::start(fabric, json!({"tools": tools})).await,
            json!({"text": text}),
        );
        match refusal {
            Some(words) => assert_has(rig.refusal(SELL, call).await, words),
            None => assert_eq!(rig.result(SELL, call).await["shop-1"]["failed"], false),
        }
    }
}

#[tokio::test]
async fn disabling_the_builtin_rules_turns_the_reader_off_unless_it_is_asked_for() {
    let reload = json!({"commands": "reload"});
    let mut tools = json!({"disable_builtin_guardrails": true});
    let rig = Rig::start(Fabric::nornir(), json!({"tools": tools})).await;
    assert_eq!(
        rig.result(CLI, reload.clone()).await["n1"]["result"],
        reload
    );

    tools["hardening"] = json!({"commands": true});
    let rig = Rig::start(Fabric::nornir(), json!({"tools": tools})).await;
    assert_has(rig.refusal(CLI, reload).await, "Only read-only commands");
}

#[tokio::test]
async fn a_rejection_is_logged_without_the_arguments() {
    let declared = task("logged", json!({"guardrails": [ban("gold", "")]}));
    let rig = Rig::start(Fabric::shop(json!([declared])), json!({})).await;
    let call = json!({"text": "gold for-no-log", "note": "for-no-log"});
    assert_has(
        rig.refusal("service_shop__task_logged", call).await,
        "\nMCP guardrail rejected the tool call",
    );
    assert_eq!(
        log_lines_with("task_logged"),
        [
            "WARN Rejected MCP tool call 'service_shop__task_logged' by guardrail: \
          service='shop', task='logged', field='text', type='contains'"
        ]
    );
    assert_eq!(log_lines_with("for-no-log"), [""; 0]);
}

#[tokio::test]
async fn policy_hides_a_tool_and_its_prompts_before_guardrails_are_considered() {
    let open = Rig::start(Fabric::nornir(), json!({})).await;
    assert_eq!(open.worker.gate().catalog().prompts().count(), 2);

    let policy = json!([{"tasks": ["get_*"], "action": "allow"}, {"action": "reject"}]);
    let rig = Rig::start(Fabric::nornir(), json!({"tools": {"policy": policy}})).await;
    assert_eq!(rig.tool_names(), ["service_nornir__task_get_nornir_hosts"]);
    assert_eq!(rig.worker.gate().catalog().prompts().count(), 0);
    for command in ["show version", "reboot"] {
        let refusal = rig.refusal(CLI, json!({"commands": command})).await;
        assert_has(refusal, "is not registered");
    }
}

#[tokio::test]
async fn the_job_argument_is_never_asked_of_a_client() {
    let mut echo = task("echo", json!({}));
    echo["inputSchema"] = json!({"type": "object", "properties": {"job": {}}, "required": ["job"]});
    for is_hardened in [true, false] {
        let settings = json!({"tools": {"hardening": {"arguments": is_hardened}}});
        let rig = Rig::start(Fabric::shop(json!([echo])), settings).await;
        let name = "service_shop__task_echo";
        assert!(!rig.listed(name)["inputSchema"].to_string().contains("job"));
        assert_eq!(rig.result(name, json!({})).await["shop-1"]["failed"], false);
    }
}
