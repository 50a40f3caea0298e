//! Reaching the broker, and saying why that fails.

use omq_tokio::CurveKeypair;
use serde_json::json;
use task_metadata::TaskRunner;
use tokio::io::AsyncWriteExt;
use tokio::net::TcpListener;

use super::fake::{Fake, SHORT};
use crate::{Broker, Client};

async fn assert_refused(broker: &Broker, words: &str, is_absent: bool) {
    let error = Client::connect(broker, "test").await.unwrap_err();
    assert!(error.to_string().contains(words), "{error}");
    assert_eq!(error.is_absent(), is_absent, "{error}");
}

#[test]
fn a_broker_is_validated_and_hides_its_key() {
    for endpoint in [
        "",
        "127.0.0.1:5555",
        "tcp://host",
        "tcp://*:1",
        "inproc://x",
        "tcp://\n:1",
    ] {
        let error = Broker::new(endpoint, None).unwrap_err();
        assert!(error.to_string().contains("write it as tcp://HOST:PORT"));
    }
    let key = CurveKeypair::generate().public.to_z85();
    for bad in [
        "",
        &key[..35],
        &"\"".repeat(40),
        &"#".repeat(40),
        &"é".repeat(20),
    ] {
        let error = Broker::new("tcp://localhost:1", Some(bad)).unwrap_err();
        assert!(error.to_string().contains("not 40 characters of Z85"));
    }
    let broker = Broker::new(" tcp://[::1]:5555\n", Some(&key)).unwrap();
    assert_eq!(
        format!("{broker:?}"),
        r#"Broker { endpoint: "tcp://[::1]:5555", curve: true }"#
    );
}

#[tokio::test]
async fn live_workers_are_listed_with_and_without_curve() {
    for keys in [None, Some(CurveKeypair::generate())] {
        let fake = Fake::bind("tcp://127.0.0.1:0", keys).await;
        let first = Client::connect(&fake.broker, "same").await.unwrap();
        let second = Client::connect(&fake.broker, "same").await.unwrap();
        for client in [first, second] {
            let workers = client.workers().await.unwrap();
            assert_eq!(
                Vec::from_iter(workers.iter().map(|worker| &worker.name)),
                ["a"]
            );
        }
    }
}

#[tokio::test]
async fn each_mismatch_of_keys_is_named() {
    let curve = Fake::start().await;
    let plain = Fake::bind("tcp://127.0.0.1:0", None).await;
    let key = CurveKeypair::generate().public.to_z85();
    for (fake, key, words) in [
        (&curve, Some(&*key), "does not accept this key"),
        (&curve, None, "requires CURVE"),
        (&plain, Some(&*key), "runs without CURVE"),
    ] {
        let broker = Broker::new(fake.broker.endpoint(), key).unwrap();
        assert_refused(&broker, words, false).await;
    }
}

#[tokio::test]
async fn a_mute_or_stopped_broker_is_absent() {
    let mut fake = Fake::start().await;
    fake.broker.limits.answer = SHORT;
    fake.freeze(true);
    assert_refused(&fake.broker, "does not answer", true).await;
    fake.stop().await;
    tokio::time::sleep(SHORT).await;
    assert_refused(&fake.broker, "start the broker", true).await;
}

#[tokio::test]
async fn another_kind_of_server_is_named() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let broker = Broker::new(&format!("tcp://{}", listener.local_addr().unwrap()), None).unwrap();
    let server = async {
        let (mut stream, _) = listener.accept().await.unwrap();
        stream
            .write_all(&b"HTTP/1.1 400 Bad Request\r\n".repeat(2))
            .await
            .unwrap();
        stream
    };
    tokio::join!(
        server,
        assert_refused(&broker, "is not a NorFab broker", false)
    );
}

#[tokio::test]
async fn an_inventory_is_found_missing_or_unanswered() {
    let mut fake = Fake::start().await;
    fake.broker.limits.answer = SHORT * 4;
    let client = Client::connect(&fake.broker, "test").await.unwrap();
    assert_eq!(
        client.inventory("known").await,
        Ok(Some(json!({"service": "fastmcp"})))
    );
    assert_eq!(client.inventory("other").await, Ok(None));
    let error = client.inventory("broken").await.unwrap_err();
    assert!(
        error
            .to_string()
            .contains("sent no inventory for \"broken\""),
        "{error}"
    );
}
