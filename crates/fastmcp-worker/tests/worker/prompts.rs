//! A task's prompts, through the wire.

use serde_json::{Value, json};

use crate::fabric::{Fabric, task};
use crate::rig::{SELL, assert_has};
use crate::wire::Server;

fn prompt(name: &str, text: &str) -> Value {
    json!({
        "name": name,
        "title": "A title",
        "description": "A prompt.",
        "arguments": [{"name": "item", "required": true}, {"name": "price"}],
        "messages": [{"role": "user", "content": {"type": "text", "text": text}}],
    })
}

#[tokio::test]
async fn prompts_are_listed_and_filled_in_without_a_job() {
    let prompts = [
        prompt(
            "offer",
            "Sell {{ item }}{% if price %} for {{ price }}{% endif %}.",
        ),
        prompt("broken", "{% if %}"),
    ];
    let fabric = Fabric::shop(json!([task("sell", json!({"prompts": prompts}))]));
    let server = Server::start(fabric, json!({})).await;
    let offer = format!("{SELL}__prompt_offer");

    let listed = server.rpc("prompts/list", json!({})).await;
    let listed = listed["result"]["prompts"].as_array().unwrap();
    assert_eq!(
        Vec::from_iter(listed.iter().map(|prompt| &prompt["name"])),
        [&offer]
    );

    let (text, error) = ("/result/messages/0/content/text", "/error/message");
    let cases = [
        (json!({"item": "tin"}), text, "Sell tin."),
        (
            json!({"item": "<{{ 6 * 7 }}>", "price": "5"}),
            text,
            "Sell <{{ 6 * 7 }}> for 5.",
        ),
        (json!({}), error, "`item` is required"),
        (json!({"item": 7}), error, "`item` must be a string"),
        (
            json!({"item": "tin", "size": "L"}),
            error,
            r#"there is no argument "size""#,
        ),
    ];
    for (arguments, place, expected) in cases {
        let reply = server
            .rpc(
                "prompts/get",
                json!({"name": offer, "arguments": arguments}),
            )
            .await;
        assert_has(
            reply.pointer(place).and_then(Value::as_str).unwrap(),
            expected,
        );
    }
    let reply = server
        .rpc(
            "prompts/get",
            json!({"name": format!("{SELL}__prompt_broken")}),
        )
        .await;
    assert_has(&reply["error"]["message"], "is not registered");
    assert_eq!(server.rig.fabric.job_count(), 0);
}
