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
