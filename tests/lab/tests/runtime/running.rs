use mcp_runtime::json;

use crate::support::{await_tally, call, cancel, client, exchange, next, session, text};

#[tokio::test]
async fn a_panic_is_a_tool_error_and_the_next_call_works() {
    let client = client();
    assert_eq!(
        client.call("explode", json!({})).await.text(),
        "explode failed with an internal error."
    );
    let write = client.call("explode_plainly", json!({})).await;
    assert!(
        write.is_error() && write.text().contains("may have been made"),
        "{}",
        write.text()
    );
    assert!(!client.call("reflect", json!({})).await.is_error());
}

#[tokio::test]
async fn progress_grows_and_comes_before_the_result() {
    let outcome = client().call("steps", json!({})).await;
    let reports: Vec<_> = outcome
        .progress()
        .iter()
        .map(|report| (report["progress"].as_f64(), &report["message"]))
        .collect();
    assert_eq!(
        reports,
        [
            (Some(1.0), &json!("step 1")),
            (Some(2.0), &json!("step 2")),
            (Some(3.0), &json!("step 3"))
        ]
    );
}

#[tokio::test]
async fn a_cancelled_handler_is_stopped_and_never_answered() {
    for (tool, arguments) in [("wait", json!({"ms": 60_000})), ("block", json!({}))] {
        let mut connection = session(|_| {}).await;
        connection.send(&call(1, tool, arguments));
        await_tally(&mut connection, "started", 1).await;
        connection.send(&cancel(1));
        assert_eq!(
            await_tally(&mut connection, "stopped", 1).await["finished"],
            0
        );
    }
}

#[tokio::test]
async fn a_timeout_stops_the_handler_and_does_not_deny_the_write() {
    let mut connection = session(|_| {}).await;
    let reply = exchange(
        &mut connection,
        call(1, "hurry", json!({"blocking": false})),
    )
    .await;
    assert!(
        text(&reply).starts_with("hurry timed out after 50ms. Its changes may have been made"),
        "{reply}"
    );
    assert_eq!(
        await_tally(&mut connection, "stopped", 1).await["finished"],
        0
    );
}

#[tokio::test]
async fn calls_past_the_bound_are_refused_while_cancellations_are_still_read() {
    let mut connection = session(|options| options.max_in_flight = 2).await;
    for id in 1..=3 {
        connection.send(&call(id, "wait", json!({"ms": 60_000})));
    }
    let refused = next(&mut connection).await;
    assert!(text(&refused).contains("busy with 2 calls"), "{refused}");
    (1..=3).for_each(|id| connection.send(&cancel(id)));
    await_tally(&mut connection, "stopped", 2).await;
}

#[tokio::test]
async fn a_tool_that_needs_approval_does_not_run_without_it() {
    let mut connection = session(|_| {}).await;
    let reply = exchange(&mut connection, call(1, "erase", json!({}))).await;
    assert_eq!(reply["result"]["isError"], true);
    await_tally(&mut connection, "started", 0).await;
}
