//! The thread that reads also starts calls. Nothing may wait for it because of that.

use std::sync::{Barrier, Condvar, Mutex};

use mcp_runtime::testing::Connection;
use mcp_runtime::{Value, json, mcp_tool};

use crate::support::{call, cancel, exchange, initialize, next, server, text};

/// More than the runtime has workers.
const CROWD: u64 = 12;

/// Block until the whole crowd is here.
#[mcp_tool(effect = "read")]
async fn meet() -> &'static str {
    static EVERYONE: Barrier = Barrier::new(CROWD as usize);
    EVERYONE.wait();
    "met"
}

static OPENED: (Mutex<Vec<String>>, Condvar) = (Mutex::new(Vec::new()), Condvar::new());

/// Block until a door is opened.
#[mcp_tool(effect = "read")]
async fn wait_at(door: String) -> String {
    drop(
        OPENED
            .1
            .wait_while(OPENED.0.lock().unwrap(), |open| !open.contains(&door)),
    );
    door
}

fn open(door: &str) {
    OPENED.0.lock().unwrap().push(door.into());
    OPENED.1.notify_all();
}

async fn session() -> Connection {
    let mut connection = Connection::new(server(|_| {}).with_tool::<meet>().with_tool::<wait_at>());
    exchange(&mut connection, initialize("2025-11-25", json!({}))).await;
    // By the second reply, calls no longer pass through rmcp's loop.
    exchange(&mut connection, call(100, "reflect", json!({}))).await;
    connection
}

/// In one write, so that the server reads them together.
fn send_all(connection: &Connection, messages: &[Value]) {
    let lines = Vec::from_iter(messages.iter().map(Value::to_string));
    connection.send_line(lines.join("\n"));
}

#[tokio::test]
async fn any_number_of_async_handlers_may_block() {
    let mut connection = session().await;
    for id in 0..CROWD {
        connection.send(&call(id, "meet", json!({})));
        let ping = json!({"jsonrpc": "2.0", "id": "ping", "method": "ping"});
        if id + 1 < CROWD {
            assert_eq!(exchange(&mut connection, ping).await["id"], "ping");
        }
    }
    for _ in 0..CROWD {
        assert_eq!(text(&next(&mut connection).await), "met");
    }
}

#[tokio::test]
async fn a_reply_does_not_wait_for_the_handler_behind_it() {
    let mut connection = session().await;
    let blocked = call(2, "wait_at", json!({"door": "red"}));
    send_all(&connection, &[call(1, "reflect", json!({})), blocked]);
    assert_eq!(next(&mut connection).await["id"], 1);
    open("red");
    assert_eq!(next(&mut connection).await["id"], 2);
}

#[tokio::test]
async fn a_cancelled_call_never_answers_for_the_next_with_its_id() {
    let mut connection = session().await;
    let at = |door: &str| call(1, "wait_at", json!({"door": door}));
    send_all(
        &connection,
        &[
            at("green"),
            cancel(1),
            call(1, "wait", json!({"ms": 60_000})),
        ],
    );
    assert_eq!(
        exchange(&mut connection, call(2, "reflect", json!({}))).await["id"],
        2
    );
    open("green");
    connection.send(&cancel(1));
    connection.close();
    assert_eq!(connection.receive().await, None);
}
