use mcp_runtime::testing::{Connection, TestClient};
use mcp_runtime::{List, Value, json};

use crate::support::{client, exchange, initialize, modern_call, next, server};

fn request(id: u64, method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})
}

#[tokio::test]
async fn a_uri_is_matched_and_its_parameters_are_typed() {
    let client = client();
    let read = async |uri: &str| client.request("resources/read", json!({"uri": uri})).await;
    let fixed = read("lab://rooms/0").await;
    assert_eq!(
        fixed.result()["contents"],
        json!([{"uri": "lab://rooms/0", "mimeType": "text/plain", "text": "Measure {twice}."}])
    );
    assert_eq!(
        read("lab://rooms/7").await.result()["contents"][0]["text"],
        "room 7, brief"
    );
    assert_eq!(
        read("lab://rooms/7?detail=full").await.result()["contents"][0]["text"],
        "room 7, full"
    );
    assert_eq!(
        read("lab://samples/a/b%20c").await.result()["contents"][0]["blob"],
        "YS9iIGM="
    );

    let refusals = [
        ("lab://rooms/300", -32602, "at most 255"),
        ("lab://rooms/7?detial=full", -32602, "did you mean `detail`"),
        ("lab://rooms/7/shelf", -32602, "not found"),
        ("lab://rooms/13", -32602, "not found"),
        ("lab://rooms/66", -32603, "internal error"),
    ];
    for (uri, code, text) in refusals {
        let outcome = read(uri).await;
        assert!(
            outcome.error_code() == Some(code) && outcome.text().contains(text),
            "{uri}: {}",
            outcome.text()
        );
    }
}

#[tokio::test]
async fn a_prompt_is_filled_once_with_checked_arguments() {
    let client = client().answering(|_| json!({"value": "owls"}));
    let get = async |name: &str, arguments: Value| {
        client
            .request("prompts/get", json!({"name": name, "arguments": arguments}))
            .await
    };
    let greeting = get("greet", json!({"name": "{times}", "mood": ""})).await;
    assert_eq!(
        greeting.result()["messages"][0]["content"]["text"],
        "Greet {times} 1 times. {Now}"
    );
    assert_eq!(greeting.result()["messages"][1]["role"], "assistant");
    assert!(
        get("greet", json!({"name": "Ann", "times": "many"}))
            .await
            .text()
            .contains("`times`: expected an integer")
    );
    assert!(
        get("gret", json!({}))
            .await
            .text()
            .contains("Did you mean \"greet\"")
    );
    assert_eq!(
        get("inquire", json!({})).await.result()["messages"][0]["content"]["text"],
        "Tell me about owls."
    );
}

#[tokio::test]
async fn completion_comes_from_an_enum_or_a_handler() {
    let client = client();
    let complete = async |target: &Value, name: &str, value: &str| {
        client
            .request(
                "completion/complete",
                json!({"ref": target, "argument": {"name": name, "value": value}}),
            )
            .await
            .result()["completion"]
            .clone()
    };
    let (prompt, room) = (
        json!({"type": "ref/prompt", "name": "greet"}),
        json!({"type": "ref/resource", "uri": "lab://rooms/{number}{?detail}"}),
    );
    assert_eq!(
        complete(&prompt, "mood", "ge").await["values"],
        json!(["Gentle"])
    );
    assert_eq!(complete(&prompt, "name", "").await["values"], json!([]));
    assert_eq!(
        complete(&room, "number", "255").await["values"],
        json!(["255"])
    );
    let all = complete(&room, "number", "").await;
    assert_eq!(
        (
            all["values"].as_array().map(Vec::len),
            &all["total"],
            &all["hasMore"]
        ),
        (Some(100), &json!(256), &json!(true))
    );
}

#[tokio::test]
async fn only_the_capabilities_that_a_server_has_are_declared() {
    let declared = async |client: &TestClient| {
        client.request("server/discover", json!({})).await.result()["capabilities"].clone()
    };
    assert_eq!(
        declared(&client()).await,
        json!({"completions": {}, "prompts": {}, "resources": {"subscribe": true}, "tools": {}})
    );
    let bare = TestClient::new(mcp_runtime::Server::new("bare", "1"));
    assert_eq!(declared(&bare).await, json!({}));
    assert_eq!(
        bare.request("prompts/list", json!({})).await.error_code(),
        Some(-32601)
    );
}

#[tokio::test]
async fn a_session_hears_of_what_it_subscribed_to() {
    let server = server(|_| {}).with_changing_lists();
    let notifier = server.notifier().clone();
    let mut connection = Connection::new(server);
    exchange(&mut connection, initialize("2025-11-25", json!({}))).await;
    assert_eq!(
        exchange(
            &mut connection,
            request(1, "resources/subscribe", json!({"uri": "lab://none"}))
        )
        .await["error"]["code"],
        -32002
    );
    exchange(
        &mut connection,
        request(2, "resources/subscribe", json!({"uri": "lab://rooms/1"})),
    )
    .await;
    notifier.resource_updated("lab://rooms/2");
    notifier.resource_updated("lab://rooms/1");
    assert_eq!(
        next(&mut connection).await["params"]["uri"],
        "lab://rooms/1"
    );

    exchange(
        &mut connection,
        request(3, "resources/unsubscribe", json!({"uri": "lab://rooms/1"})),
    )
    .await;
    notifier.resource_updated("lab://rooms/1");
    notifier.set_offered(List::Prompts, "inquire", false);
    assert_eq!(
        next(&mut connection).await["method"],
        "notifications/prompts/list_changed"
    );
    let listed = exchange(&mut connection, request(4, "prompts/list", json!({}))).await;
    assert_eq!(
        listed["result"]["prompts"].as_array().map(Vec::len),
        Some(2)
    );
}

#[tokio::test]
async fn a_listen_stream_carries_only_what_it_asked_for() {
    let server = server(|_| {}).with_changing_lists();
    let notifier = server.notifier().clone();
    let mut connection = Connection::new(server);
    let meta = modern_call(0, "", json!({}), json!({}))["params"]["_meta"].take();
    let wanted = json!({"toolsListChanged": true, "resourceSubscriptions": ["lab://rooms/1"]});
    let acknowledged = exchange(
        &mut connection,
        request(
            1,
            "subscriptions/listen",
            json!({"_meta": meta, "notifications": wanted}),
        ),
    )
    .await;
    assert_eq!(
        acknowledged["method"],
        "notifications/subscriptions/acknowledged"
    );

    notifier.set_offered(List::Prompts, "greet", false);
    notifier.resource_updated("lab://rooms/2");
    notifier.resource_updated("lab://rooms/1");
    notifier.set_offered(List::Tools, "reflect", false);
    assert_eq!(
        next(&mut connection).await["params"]["uri"],
        "lab://rooms/1"
    );
    assert_eq!(
        next(&mut connection).await["method"],
        "notifications/tools/list_changed"
    );
    let by_alias = exchange(
        &mut connection,
        modern_call(2, "mirror", json!({}), json!({})),
    )
    .await;
    assert_eq!(by_alias["error"]["code"], -32602);
}
