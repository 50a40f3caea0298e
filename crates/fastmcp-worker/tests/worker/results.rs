//! What happens to a result on its way to the client.

use serde_json::{Value, json};
use task_metadata::{Status, TaskResult};

use crate::fabric::{Fabric, Reply, scoped, task};
use crate::rig::{Rig, SELL, assert_has};

async fn shop(result_guardrails: Value, tools: Value) -> Rig {
    let declared = task("sell", json!({"result_guardrails": result_guardrails}));
    Rig::start(Fabric::shop(json!([declared])), json!({"tools": tools})).await
}

fn replace(pattern: &str, with: &str) -> Value {
    json!({"type": "replace", "match": pattern, "replace": with})
}

#[tokio::test]
async fn the_tasks_rules_run_first_and_go_with_its_other_builtin_rules() {
    let added = [
        scoped("s*", replace("tin", "lead")),
        scoped(
            "*",
            json!({"type": "regex", "match": "gold", "message": "Withheld."}),
        ),
    ];
    for (disabled, expected) in [
        (false, json!({"text": "lead bar"})),
        (true, json!("Withheld.")),
    ] {
        let tools = json!({"result_guardrails": added, "disable_builtin_guardrails": disabled});
        let rig = shop(json!([replace(r"gold (\w+)", r"tin \1")]), tools).await;
        let result = rig.result(SELL, json!({"text": "gold bar"})).await;
        assert_eq!(result["shop-1"]["result"], expected);
    }
}

#[tokio::test]
async fn a_result_past_its_limit_gives_way_to_a_notice() {
    let rig = shop(json!([{"type": "limit", "limit": 1000}]), json!({})).await;
    assert_eq!(rig.result(SELL, json!({})).await["shop-1"]["failed"], false);

    let call = rig.begin(SELL, json!({"text": "x".repeat(1000)}));
    let notice = call.await.unwrap().unwrap_err();
    assert_has(
        &notice,
        "The result of 'service_shop__task_sell' was omitted",
    );
    assert_has(&notice, "a guardrail allows 1000");
}

#[tokio::test]
async fn secrets_go_even_where_a_declared_rule_took_their_keyword() {
    let line = json!({"text": "snmp-server community FAKE-one RO"});
    for (secrets, expected) in [
        (true, "snmp-server X REDACTED_BY_MCPGUARD RO"),
        (false, "snmp-server X FAKE-one RO"),
    ] {
        let tools = json!({"hardening": {"secrets": secrets}});
        let rig = shop(json!([replace("community", "X")]), tools).await;
        let result = rig.begin(SELL, line.clone()).await.unwrap().unwrap();
        let structured = result.structured_content.as_ref().unwrap();
        assert_eq!(structured["shop-1"]["result"]["text"], expected);
        assert_eq!(json!(result)["content"][0]["text"], structured.to_string());
    }
}

#[tokio::test]
async fn a_traceback_becomes_its_cause() {
    let rig = shop(json!([]), json!({})).await;
    let traceback = "Traceback (most recent call last):\n  File \"/opt/shop.py\", line 1, in sell\n    sell()\nValueError: sold out";
    rig.fabric
        .reply(Reply::With(TaskResult::failure(Status::Error, traceback)));
    let result = rig.result(SELL, json!({})).await;
    assert_eq!(result["shop-1"]["errors"], json!(["ValueError: sold out"]));
}

#[tokio::test(start_paused = true)]
async fn the_output_schema_is_true_of_whatever_comes_back() {
    let mut declared = task(
        "sell",
        json!({"result_guardrails": [{"type": "regex", "match": "gold"}]}),
    );
    declared["outputSchema"]["properties"]["result"] = json!({
        "type": "object",
        "additionalProperties": {"type": "integer"},
    });
    let fabric = Fabric::shop(json!([declared]));
    fabric.join("unread", "shop", Value::Null);
    let rig = Rig::start(fabric, json!({})).await;
    let schema = jsonschema::validator_for(&rig.listed(SELL)["outputSchema"]).unwrap();

    let replies = [
        Reply::With(TaskResult::completed(json!({"price": 7}))),
        Reply::With(TaskResult::completed(json!({"password": 1234}))),
        Reply::With(TaskResult::completed(json!({"metal": "gold"}))),
        Reply::With(TaskResult::failure(Status::Error, "sold out")),
        Reply::Held,
    ];
    for reply in replies {
        rig.fabric.reply(reply);
        let result = rig.result(SELL, json!({})).await;
        assert!(schema.is_valid(&result), "{result}");
    }
    assert!(!schema.is_valid(&json!({"shop-1": {"result": [], "failed": false}})));
}
