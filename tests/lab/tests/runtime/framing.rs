use mcp_runtime::testing::Connection;
use mcp_runtime::{Value, json};

use crate::support::{await_tally, call, cancel, exchange, initialize, next, server, session};

#[tokio::test]
async fn every_broken_request_gets_its_error_and_reading_goes_on() {
    let deep = format!(
        r#"{{"jsonrpc":"2.0","id":5,"method":"tools/call","params":{{"name":"reflect","arguments":{{"a":{}{}}}}}}}"#,
        "[".repeat(50_000),
        "]".repeat(50_000)
    );
    let cases: [(&[u8], i64, Value); 12] = [
        (b"{not json", -32700, Value::Null),
        (b"\"\xFF\xFE\"", -32700, Value::Null),
        (b"42", -32600, Value::Null),
        (br#"["2.0",1,"ping",null,null,null]"#, -32600, Value::Null),
        (br#"{"id":1,"method":"ping"}"#, -32600, json!(1)),
        (br#"{"jsonrpc":"2.0","id":"a","method":7}"#, -32600, json!("a")),
        (br#"{"jsonrpc":"2.0","id":null,"method":"ping"}"#, -32600, Value::Null),
        (br#"{"jsonrpc":"2.0","id":2,"method":"no/such"}"#, -32601, json!(2)),
        (br#"{"jsonrpc":"2.0","id":3,"method":"tools/call"}"#, -32602, json!(3)),
        (br#"{"jsonrpc":"2.0","id":4,"method":"tools/call","params":{"name":"reflect","arguments":[]}}"#, -32602, json!(4)),
        (deep.as_bytes(), -32602, json!(5)),
        (br#"{"jsonrpc":"2.0","id":6,"method":"tools/list","params":{"cursor":"x"}}"#, -32602, json!(6)),
    ];
    let mut connection = session(|_| {}).await;
    for (line, code, id) in cases {
        connection.send_line(line);
        let reply = next(&mut connection).await;
        assert_eq!(
            (reply["error"]["code"].as_i64(), &reply["id"]),
            (Some(code), &id),
            "{reply}"
        );
    }
    await_tally(&mut connection, "started", 0).await;
}

#[tokio::test]
async fn what_is_owed_no_reply_gets_none_even_before_the_handshake() {
    let mut connection = Connection::new(server(|_| {}));
    for line in [
        "",
        " \r",
        r#"{"jsonrpc":"2.0","id":9,"result":{}}"#,
        r#"{"jsonrpc":"2.0","method":"no/such"}"#,
    ] {
        connection.send_line(line);
    }
    connection.send_line(format!("\u{FEFF}{}\r", initialize("2025-11-25", json!({}))));
    assert_eq!(
        next(&mut connection).await["result"]["serverInfo"]["name"],
        "lab"
    );
}

#[tokio::test]
async fn an_overlong_line_is_refused_under_its_id_wherever_that_stands() {
    let mut connection = session(|options| options.max_message_bytes = 1000).await;
    let params = json!({"name": "reflect", "arguments": {"note": "x".repeat(1 << 20), "id": 99}});
    let id_first = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
    let id_last = json!({"method": "tools/call", "params": params, "jsonrpc": "2.0", "id": "two"});
    let no_id = json!({"jsonrpc": "2.0", "method": "tools/call", "params": params});
    for message in [id_first, id_last, no_id] {
        let reply = exchange(&mut connection, message.clone()).await;
        assert_eq!(reply["id"], message["id"]);
        assert!(
            reply["error"]["message"]
                .as_str()
                .is_some_and(|text| text.contains("1000 bytes")),
            "{reply}"
        );
    }
    await_tally(&mut connection, "started", 0).await;
}

#[tokio::test]
async fn an_id_in_use_is_refused_and_the_first_call_goes_on() {
    let mut connection = session(|_| {}).await;
    connection.send(&call(1, "wait", json!({"ms": 60_000})));
    let reply = exchange(&mut connection, call(1, "reflect", json!({}))).await;
    assert_eq!(reply["error"]["code"], -32600);
    assert_eq!(
        await_tally(&mut connection, "started", 1).await["stopped"],
        0
    );
    connection.send(&cancel(1));
    await_tally(&mut connection, "stopped", 1).await;
}
