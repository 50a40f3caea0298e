//! Who gets through the HTTP edge, and what each era of client sees there.

use fastmcp_worker::Settings;
use mcp_gate::HttpServer;
use serde_json::{Value, json};

use crate::fabric::{Fabric, Reply};
use crate::jobs::shop_with_job_tasks;
use crate::rig::{CLI, SELL, assert_has};
use crate::wire::Server;

const WITH_SESSIONS: [&str; 3] = ["2025-03-26", "2025-06-18", "2025-11-25"];

fn call(tool: &str, arguments: Value) -> Value {
    json!({"name": tool, "arguments": arguments})
}

async fn authenticating(fabric: Fabric) -> Server {
    Server::start(fabric, json!({"authentication_enabled": true})).await
}

#[tokio::test]
async fn every_revision_gets_results_and_rejections_as_tool_results() {
    let server = Server::start(Fabric::nornir(), json!({})).await;
    let ask = async |revision: Option<&str>, command| {
        let params = call(CLI, json!({"commands": command}));
        let request = match revision {
            Some(revision) => server.session(revision).await.asking("tools/call", params),
            None => server.stateless("tools/call", params),
        };
        request.reply().await["result"].take()
    };
    for revision in WITH_SESSIONS.map(Some).into_iter().chain([None]) {
        let (shown, rejected) = (
            ask(revision, "show clock").await,
            ask(revision, "conf t").await,
        );
        assert_eq!([&shown["isError"], &rejected["isError"]], [false, true]);
        assert_eq!(
            shown["structuredContent"]["n1"]["result"]["commands"],
            "show clock"
        );
        assert_eq!(
            rejected["content"][0]["text"],
            "MCP tool call 'service_nornir__task_cli' rejected by guardrail\n\
             MCP guardrail rejected a configuration mode command."
        );
    }
    assert_eq!(server.rig.fabric.job_count(), 4);
}

#[tokio::test]
async fn the_path_the_host_the_origin_and_the_size_are_checked() {
    let settings =
        json!({"allowed_hosts": ["mcp.example"], "allowed_origins": ["https://app.example"]});
    let server = Server::start(shop_with_job_tasks(), settings).await;
    let request = server.stateless("tools/call", call(SELL, json!({})));
    let cases = [
        (request.to("POST /mcp"), 200),
        (request.to("POST /mcp/"), 200),
        (request.to("POST /mcp/more"), 404),
        (request.with("host", "localhost:1"), 200),
        (request.with("host", "[::1]:1"), 200),
        (request.with("host", "MCP.example"), 200),
        (request.with("host", "other.example"), 403),
        (request.with("host", "localhost.other.example"), 403),
        (request.with("origin", "http://localhost:3000"), 200),
        (request.with("origin", "https://app.example"), 200),
        (request.with("origin", "https://other.example"), 403),
        (request.with("origin", "null"), 403),
        (request.carrying(&json!("x".repeat(16 << 20))), 413),
    ];
    for (index, (request, status)) in cases.iter().enumerate() {
        assert_eq!(request.send().await.status, *status, "case {index}");
    }
    let passed = cases.iter().filter(|(_, status)| *status == 200);
    assert_eq!(server.rig.fabric.job_count(), passed.count());
}

#[tokio::test]
async fn only_a_stored_token_gets_in() {
    let server = authenticating(shop_with_job_tasks()).await;
    let request = server.stateless("tools/call", call(SELL, json!({})));
    let strangers = [
        request.clone(),
        request.by("nobody"),
        request.with("authorization", "Basic FAKE-alice"),
    ];
    for stranger in strangers {
        let response = stranger.send().await;
        assert_eq!(response.status, 401);
        assert_has(
            &response.headers["www-authenticate"],
            "/.well-known/oauth-protected-resource",
        );
    }
    assert_eq!(server.rig.fabric.job_count(), 0);
    assert_eq!(request.by("alice").send().await.status, 200);

    let metadata = request
        .to("GET /.well-known/oauth-protected-resource")
        .reply()
        .await;
    assert_eq!(metadata["bearer_methods_supported"], json!(["header"]));

    server
        .rig
        .ask("bearer_token_delete", json!({"username": "alice"}))
        .await;
    assert_eq!(request.by("alice").send().await.status, 401);
}

#[tokio::test]
async fn a_token_without_a_required_scope_is_forbidden() {
    let bearer = json!({"required_scopes": ["read", "write"], "token_scopes": ["read"]});
    let settings = json!({"authentication_enabled": true, "auth_bearer": bearer});
    let server = Server::start(Fabric::default(), settings).await;
    let mut response = server
        .stateless("tools/list", json!({}))
        .by("alice")
        .send()
        .await;
    assert_eq!(response.status, 403);
    assert_has(response.message().await, "lacks the scope write");
}

#[tokio::test]
async fn one_users_session_and_jobs_are_nothing_to_another() {
    let server = authenticating(shop_with_job_tasks()).await;
    let session = server.session("2025-11-25").await;
    let sell = session.asking("tools/call", call(SELL, json!({})));
    for request in [
        sell.clone(),
        session.to("GET /mcp"),
        session.to("DELETE /mcp"),
    ] {
        assert_eq!(request.by("bob").send().await.status, 404);
    }

    let job = sell.reply().await["result"]["structuredContent"]["shop-1"]["juuid"].take();
    let details = call("service_shop__task_job_details", json!({"uuid": job}));
    let details = server.stateless("tools/call", details);
    assert_eq!(
        details.by("alice").reply().await["result"]["isError"],
        false
    );
    assert_has(
        details.by("bob").reply().await,
        "one of your own recent calls",
    );
}

#[tokio::test]
async fn a_token_that_is_deleted_while_its_call_waits_sends_nothing() {
    let server = authenticating(Fabric::nornir()).await;
    let (rig, show) = (&server.rig, json!({"commands": "show clock"}));
    rig.fabric.reply(Reply::Held);
    let _first = rig.begin(CLI, show.clone());
    rig.fabric.wait_for_jobs(1).await;

    let session = server.session("2025-11-25").await;
    let mut waiting = session.asking("tools/call", call(CLI, show)).send().await;
    rig.ask("bearer_token_delete", json!({"username": "alice"}))
        .await;
    rig.fabric.end(0);
    assert_has(
        waiting.message().await,
        "deleted while the call waited. Nothing was sent.",
    );
    assert_eq!(rig.fabric.job_count(), 1);
}

#[tokio::test]
async fn clients_of_both_eras_hear_that_the_lists_changed() {
    let server = Server::start(Fabric::nornir(), json!({})).await;
    let in_session = server
        .session("2025-11-25")
        .await
        .to("GET /mcp")
        .send()
        .await;
    let wanted = json!({"notifications": {"toolsListChanged": true, "promptsListChanged": true}});
    let mut subscribed = server
        .stateless("subscriptions/listen", wanted)
        .send()
        .await;
    assert_has(subscribed.message().await, "acknowledged");

    server.rig.fabric.state().members.clear();
    server.rig.ask("discover", json!({})).await;
    for mut stream in [in_session, subscribed] {
        for list in ["tools", "prompts"] {
            assert_eq!(
                stream.message().await["method"],
                format!("notifications/{list}/list_changed")
            );
        }
    }
}

#[tokio::test]
async fn listening_beyond_loopback_needs_authentication() {
    // An address kept for documentation, which could not be bound even without the check.
    let settings = Settings::parse(json!({"host": "192.0.2.1"})).unwrap();
    let error = HttpServer::bind(settings.http).await.unwrap_err();
    assert_has(
        &error,
        "reachable from other machines, and authentication is off",
    );
    assert_has(&error, "danger_allow_unauthenticated");
}
