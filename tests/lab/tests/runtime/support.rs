use std::time::Duration;

use mcp_runtime::testing::{Connection, TestClient};
use mcp_runtime::{Options, Server, Value, json};

use lab::state::State;

/// Only so that a broken server fails a test instead of hanging it.
pub const PATIENCE: Duration = Duration::from_secs(40);

pub fn server(configure: impl FnOnce(&mut Options)) -> Server<State> {
    let mut options = Options::default();
    configure(&mut options);
    lab::server()
        .with_state(State::default())
        .with_options(options)
}

pub fn client() -> TestClient {
    TestClient::new(server(|_| {}))
}

pub fn initialize(revision: &str, capabilities: Value) -> Value {
    let client = json!({"name": "test", "version": "0"});
    let params =
        json!({"protocolVersion": revision, "capabilities": capabilities, "clientInfo": client});
    json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": params})
}

pub fn call(id: u64, tool: &str, arguments: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": {"name": tool, "arguments": arguments}})
}

pub fn cancel(id: u64) -> Value {
    json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": id}})
}

pub fn text(reply: &Value) -> &str {
    reply["result"]["content"][0]["text"]
        .as_str()
        .unwrap_or_else(|| panic!("no text in {reply}"))
}

pub async fn next(connection: &mut Connection) -> Value {
    tokio::time::timeout(PATIENCE, connection.receive())
        .await
        .expect("a message in time")
        .expect("a live server")
}

pub async fn exchange(connection: &mut Connection, message: Value) -> Value {
    connection.send(&message);
    next(connection).await
}

/// A session of the 2025-11-25 revision.
pub async fn session(configure: impl FnOnce(&mut Options)) -> Connection {
    let mut connection = Connection::new(server(configure));
    exchange(&mut connection, initialize("2025-11-25", json!({}))).await;
    connection
}

/// Asks for the tally until a counter has this value. No other reply may come meanwhile.
pub async fn await_tally(connection: &mut Connection, counter: &str, value: u64) -> Value {
    for _ in 0..4000 {
        let mut reply = exchange(connection, call(9999, "tally", json!({}))).await;
        assert_eq!(reply["id"], 9999, "{reply}");
        if reply["result"]["structuredContent"][counter] == value {
            return reply["result"]["structuredContent"].take();
        }
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    panic!("{counter} never reached {value}");
}

/// A 2026-07-28 call from a client that can show forms, with any further `params`.
pub fn modern_call(id: u64, tool: &str, arguments: Value, more: Value) -> Value {
    let mut message = call(id, tool, arguments);
    message["params"]["_meta"] = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {"elicitation": {"form": {}}},
    });
    for (key, value) in more.as_object().into_iter().flatten() {
        message["params"][key] = value.clone();
    }
    message
}

/// The `params` that answer the approval question in `asked`.
pub fn answering(asked: &Value, answer: Value) -> Value {
    assert_eq!(asked["result"]["resultType"], "input_required", "{asked}");
    json!({"requestState": asked["result"]["requestState"], "inputResponses": {"approval": answer}})
}

pub fn yes() -> Value {
    json!({"action": "accept", "content": {"approve": true}})
}

/// Every answer that is not a yes.
pub fn noes() -> Vec<Value> {
    vec![
        json!({"action": "decline", "content": {"approve": true}}),
        json!({"action": "cancel"}),
        json!({"action": "accept"}),
        json!({"action": "accept", "content": {"approve": false}}),
        json!({"action": "accept", "content": {"approve": "true"}}),
        json!({"action": "accept", "content": {"approve": 1}}),
        json!({"content": {"approve": true}}),
        json!(true),
    ]
}

pub fn respond(question: &Value, result: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": question["id"], "result": result})
}

/// A 2025-11-25 session with a client that can show forms.
pub async fn asking_session(configure: impl FnOnce(&mut Options)) -> Connection {
    let mut connection = Connection::new(server(configure));
    exchange(
        &mut connection,
        initialize("2025-11-25", json!({"elicitation": {}})),
    )
    .await;
    connection
}

/// Whom each run of `transfer` paid.
pub async fn ledger(connection: &mut Connection) -> Value {
    let reply = exchange(
        connection,
        modern_call(9998, "ledger", json!({}), json!({})),
    )
    .await;
    text(&reply).parse().expect("a list")
}
