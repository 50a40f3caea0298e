//! The `fastmcp` service's own tasks.

use gate_store::TokenDigest;
use serde_json::{Value, json};

use crate::fabric::{Fabric, ban, scoped, task};
use crate::rig::{CLI, Rig, SELL, assert_has};
use crate::wire::Server;

#[tokio::test]
async fn get_tools_shows_the_effective_rules_and_tools_list_never_does() {
    let mcp = json!({
        "annotations": {"title": "Sell"},
        "guardrails": [ban("gold", "the task's")],
        "result_guardrails": [{"type": "limit", "limit": 4321}],
        "prompts": [],
    });
    let settings =
        json!({"tools": {"guardrails": [scoped("sell", ban("tin", "the inventory's"))]}});
    let server = Server::start(Fabric::shop(json!([task("sell", mcp.clone())])), settings).await;

    let listed = server.rpc("tools/list", json!({})).await["result"]["tools"][0].take();
    let mut keys: Vec<_> = listed.as_object().unwrap().keys().collect();
    keys.sort();
    assert_eq!(
        keys,
        [
            "annotations",
            "description",
            "inputSchema",
            "name",
            "outputSchema"
        ]
    );

    let shown = server.rig.ask("get_tools", json!({})).await.result[SELL].take();
    assert!(keys.iter().all(|key| shown[key] == listed[key]), "{shown}");
    let messages = shown["guardrails"]
        .as_array()
        .unwrap()
        .iter()
        .map(|rule| &rule["message"]);
    assert_eq!(Vec::from_iter(messages), ["the task's", "the inventory's"]);
    assert_eq!(shown["result_guardrails"], mcp["result_guardrails"]);

    // The reserved keys were split off from a copy.
    let discovered = server.rig.ask("discover", json!({})).await.result;
    assert_eq!(discovered["shop"][SELL]["task"]["mcp"], mcp);
}

#[tokio::test]
async fn tools_and_prompts_are_selected_by_service_and_name() {
    let fabric = Fabric::nornir();
    fabric.join("shop-1", "shop", json!([task("sell", json!({}))]));
    let rig = Rig::start(fabric, json!({})).await;
    let cases = [
        (
            "get_tools",
            json!({"brief": true, "service": "shop"}),
            json!([SELL]),
        ),
        (
            "get_tools",
            json!({"brief": true, "service": "all", "name": "*_cli"}),
            json!([CLI]),
        ),
        ("get_tools", json!({"service": "absent"}), json!({})),
        (
            "get_prompts",
            json!({"brief": true, "service": "shop"}),
            json!([]),
        ),
    ];
    for (task, arguments, expected) in cases {
        assert_eq!(rig.ask(task, arguments).await.result, expected);
    }
    let status = rig.ask("get_status", json!({})).await.result;
    assert_eq!([&status["tools_count"], &status["prompts_count"]], [4, 2]);
}

#[tokio::test]
async fn discover_rereads_a_worker_that_changed_unnoticed() {
    let rig = Rig::start(Fabric::shop(json!([])), json!({})).await;
    rig.fabric.state().members.get_mut("shop-1").unwrap().tasks = json!([task("sell", json!({}))]);
    rig.ask("discover", json!({"service": "nornir"})).await;
    assert_eq!(rig.tool_names(), [""; 0]);
    rig.ask("discover", json!({"service": "shop"})).await;
    assert_eq!(rig.tool_names(), [SELL]);
}

#[tokio::test]
async fn tokens_are_listed_by_fingerprint_and_deleted_in_three_ways() {
    let rig = Rig::start(Fabric::default(), json!({"auth_bearer": {"token_ttl": 60}})).await;
    let fingerprint = TokenDigest::of("FAKE-a").fingerprint();
    let is_valid = async |token| {
        rig.ask("bearer_token_check", json!({"token": token}))
            .await
            .result
    };
    rig.ask(
        "bearer_token_store",
        json!({"username": "bob", "token": "FAKE-b"}),
    )
    .await;

    for which in [
        json!({"token": "FAKE-a"}),
        json!({"token": fingerprint}),
        json!({"username": "alice"}),
    ] {
        rig.ask(
            "bearer_token_store",
            json!({"username": "alice", "token": "FAKE-a"}),
        )
        .await;
        assert_eq!(is_valid("FAKE-a").await, true);
        assert_eq!(is_valid(&fingerprint).await, false);
        let listed = rig
            .ask("bearer_token_list", json!({"username": "alice"}))
            .await
            .result;
        assert_eq!(listed[0]["token"], fingerprint);
        assert_ne!(listed[0]["expires"], "None");
        assert!(listed[1].is_null() && !listed.to_string().contains("FAKE"));

        rig.ask("bearer_token_delete", which).await;
        assert_eq!(
            [is_valid("FAKE-a").await, is_valid("FAKE-b").await],
            [false, true]
        );
    }
}

#[tokio::test]
async fn a_bad_request_fails_without_quoting_the_token() {
    let rig = Rig::start(Fabric::default(), json!({})).await;
    let cases = [
        (
            "bearer_token_store",
            json!({"username": "alice", "token": "FAKE a"}),
            "without spaces",
        ),
        (
            "bearer_token_store",
            json!({"username": "alice", "token": "x", "expire": "FAKE"}),
            "kwargs.expire",
        ),
        (
            "bearer_token_delete",
            json!({}),
            "give a username or a token",
        ),
        ("bearer_token_forge", json!({}), "has no task"),
    ];
    for (task, arguments, why) in cases {
        let errors = rig.ask(task, arguments).await.errors.concat();
        assert_has(&errors, why);
        assert!(!errors.contains("FAKE"), "{errors}");
    }
}

#[tokio::test]
async fn the_token_tasks_are_never_tools() {
    let rig = Rig::start(Fabric::default(), json!({})).await;
    let own_tasks: Value = rig.ask("list_tasks", json!({})).await.result;
    assert_has(&own_tasks, "bearer_token_store");
    rig.fabric.join("self", "fastmcp", own_tasks);
    rig.ask("discover", json!({})).await;
    let names = rig.tool_names().concat();
    assert!(
        names.contains("get_tools") && !names.contains("token"),
        "{names}"
    );
}
