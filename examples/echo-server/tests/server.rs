use mcp_runtime::json;
use mcp_runtime::testing::TestClient;

#[tokio::test]
async fn a_text_comes_back_unless_it_is_too_long() {
    let client = TestClient::new(echo_server::server());
    let outcome = client.call("echo", json!({"text": "héllo"})).await;
    assert_eq!(outcome.text(), "héllo");

    let outcome = client
        .call("echo", json!({"text": "a".repeat(100_001)}))
        .await;
    assert!(outcome.is_error());
    assert!(outcome.text().contains("100000"), "{}", outcome.text());
}
