use mcp_runtime::testing::TestClient;
use mcp_runtime::{Options, json};

use crate::support::{client, server};

#[tokio::test]
async fn withheld_tools_are_neither_listed_nor_called_nor_suggested() {
    type Configure = fn(&mut Options);
    let flags: [(Configure, &str); 2] = [
        (|options| options.read_only = true, "--read-only"),
        (
            |options| options.toolsets = vec!["default".into()],
            "--toolsets",
        ),
    ];
    for (configure, flag) in flags {
        let client = TestClient::new(server(configure)).approving(true);
        let tools = client.tools().await;
        assert!(tools.iter().any(|tool| tool["name"] == "reflect"));
        assert!(
            tools
                .iter()
                .all(|tool| !tool.to_string().contains("transfer"))
        );
        for name in ["transfer", "pay"] {
            let outcome = client.call(name, json!({"to": "ann"})).await;
            assert!(
                outcome.error_code() == Some(-32602) && outcome.text().contains(flag),
                "{}",
                outcome.text()
            );
        }
        assert!(
            !client
                .call("transfr", json!({}))
                .await
                .text()
                .contains("transfer")
        );
    }
}

#[tokio::test]
#[should_panic(expected = "--toolsets names `mony`, but the toolsets are: default, money")]
async fn an_unknown_toolset_stops_the_start() {
    TestClient::new(server(|options| options.toolsets = vec!["mony".into()]));
}

#[tokio::test]
async fn a_rate_limit_counts_calls_in_a_sliding_window() {
    let client = client();
    let ring = async || client.call("ring", json!({})).await.text();
    assert_eq!([ring().await, ring().await], ["done", "done"]);
    assert!(
        ring().await.starts_with(
            "ring has reached its rate limit of 2/min, so nothing was run. Try again in"
        )
    );
    assert!(!client.call("reflect", json!({})).await.is_error());

    // Once a call has left the window, there is room again.
    for _ in 0..2 {
        tokio::time::sleep(std::time::Duration::from_millis(30)).await;
        assert_eq!(client.call("steps", json!({})).await.text(), "done");
    }
}
