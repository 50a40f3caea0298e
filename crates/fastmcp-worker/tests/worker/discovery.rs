//! What is published, as workers come, go and disagree.

use serde_json::{Value, json};

use crate::fabric::{Fabric, ban, recipients, scoped, task};
use crate::rig::{Rig, SELL, assert_has, log_lines_with, pass};

fn selling(guardrails: &[Value]) -> Value {
    json!([task("sell", json!({"guardrails": guardrails}))])
}

#[tokio::test]
async fn bad_metadata_withholds_that_one_tool_and_names_the_place() {
    let rule = |kind, check| json!([{"field": "text", "type": kind, "match": check}]);
    let cases = [
        (
            "bad_type",
            json!({"guardrails": rule("glob", "x")}),
            "mcp.guardrails[0].type",
        ),
        (
            "bad_regex",
            json!({"guardrails": rule("regex", "(open")}),
            "guardrails",
        ),
        (
            "no_list",
            json!({"guardrails": ban("x", "")}),
            "mcp.guardrails",
        ),
        (
            "misspelt",
            json!({"guardrail": []}),
            "did you mean `guardrails`?",
        ),
        (
            "no_limit",
            json!({"result_guardrails": [{"type": "limit"}]}),
            "mcp.result_guardrails[0]",
        ),
        (
            "bad_schema",
            json!({"inputSchema": {"type": 7}}),
            "inputSchema",
        ),
        ("no_object", json!("yes"), "`mcp` must be"),
    ];
    for (name, mcp, place) in cases {
        let fabric = Fabric::shop(json!([task(name, mcp), task("sell", json!({}))]));
        assert_eq!(Rig::start(fabric, json!({})).await.tool_names(), [SELL]);
        let line = format!(r#"ERROR task "{name}" of service "shop" is withheld"#);
        assert_has(log_lines_with(&line).concat(), place);
    }
}

#[tokio::test]
async fn where_workers_disagree_every_rule_applies() {
    let fabric = Fabric::shop(selling(&[ban("gold", "No gold.")]));
    fabric.join(
        "shop-2",
        "shop",
        selling(&[ban("gold", "No gold."), ban("tin", "No tin.")]),
    );
    fabric.join("shop-3", "shop", selling(&[]));
    let rig = Rig::start(fabric, json!({})).await;
    for metal in ["gold", "tin"] {
        assert_has(rig.refusal(SELL, json!({"text": metal})).await, metal);
    }
    let tools = rig.ask("get_tools", json!({})).await.result;
    assert_eq!(tools[SELL]["guardrails"].as_array().unwrap().len(), 2);
}

#[tokio::test]
async fn one_worker_that_hides_a_task_or_declares_it_badly_withholds_it() {
    for mcp in [json!(false), json!({"guardrails": [{"type": "glob"}]})] {
        let fabric = Fabric::shop(selling(&[]));
        fabric.join("shop-2", "shop", json!([task("sell", mcp)]));
        assert_eq!(Rig::start(fabric, json!({})).await.tool_names(), [""; 0]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_job_goes_only_to_workers_whose_declaration_was_read() {
    let fabric = Fabric::shop(selling(&[]));
    fabric.join("unread", "shop", json!("not a list"));
    fabric.join("without", "shop", json!([]));
    let rig = Rig::start(fabric, json!({})).await;

    let result = rig.result(SELL, json!({})).await;
    assert_eq!(recipients(&rig.fabric.state().jobs[0]), ["shop-1"]);
    assert_has(&result["unread"]["errors"], "was not sent the job");

    rig.fabric.state().members.get_mut("unread").unwrap().tasks = selling(&[]);
    pass(13).await;
    rig.result(SELL, json!({})).await;
    assert_eq!(
        recipients(&rig.fabric.state().jobs[1]),
        ["shop-1", "unread"]
    );
}

#[tokio::test(start_paused = true)]
async fn tools_follow_workers_that_come_late_restart_and_go() {
    let rig = Rig::start(Fabric::default(), json!({})).await;
    assert_eq!(rig.tool_names(), [""; 0]);

    rig.fabric.join("shop-1", "shop", selling(&[]));
    pass(3).await;
    assert_eq!(rig.tool_names(), [SELL]);

    rig.fabric
        .join("shop-1", "shop", selling(&[ban("gold", "No gold.")]));
    pass(3).await;
    assert_has(rig.refusal(SELL, json!({"text": "gold"})).await, "No gold.");

    rig.fabric.state().broker_is_away = true;
    rig.fabric.state().members.clear();
    pass(3).await;
    assert_eq!(rig.tool_names(), [SELL]);

    rig.fabric.state().broker_is_away = false;
    pass(3).await;
    assert_eq!(rig.tool_names(), [""; 0]);
}

#[tokio::test(start_paused = true)]
async fn an_idle_worker_makes_no_jobs() {
    let rig = Rig::start(Fabric::nornir(), json!({})).await;
    let at_start = rig.fabric.state().questions;
    pass(600).await;
    assert_eq!(rig.fabric.state().questions, at_start);
}

#[tokio::test(start_paused = true)]
async fn rules_that_match_nothing_are_reported_once() {
    let mut wrong_field = scoped("sell", ban("x", ""));
    wrong_field["field"] = json!("typo_field");
    let tools = json!({
        "policy": [{"service": "typo_service"}, {"tasks": ["sell"]}],
        "guardrails": [scoped("sell", ban("x", "")), scoped("typo_task", ban("x", "")), wrong_field],
        "result_guardrails": [scoped("typo_*", json!({"type": "limit", "limit": 1}))],
    });
    let rig = Rig::start(Fabric::shop(selling(&[])), json!({"tools": tools})).await;
    rig.fabric.join("shop-2", "shop", selling(&[]));
    pass(3).await;
    assert_eq!(
        log_lines_with("typo_"),
        [
            r#"WARN a guardrail of service_shop__task_sell matches nothing: the task has no argument "typo_field""#,
            r#"WARN tools.guardrails[1] matches nothing: service "shop" has no task "typo_task" now"#,
            r#"WARN tools.policy[0] matches nothing: service "typo_service" has no task "*" now"#,
            r#"WARN tools.result_guardrails[0] matches nothing: service "shop" has no task "typo_*" now"#,
        ]
    );
}
