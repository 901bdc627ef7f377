use code_first::{Priority, Task};
use mcp_runtime::json;
use mcp_runtime::testing::TestClient;

#[tokio::test]
async fn deleting_several_tasks_takes_a_yes() {
    let client = TestClient::new(code_first::server()).approving(false);
    for title in ["Pack", "Leave"] {
        client.call("add_task", json!({"title": title})).await;
    }
    let refused = client
        .call("remove_oldest_tasks", json!({"count": 2}))
        .await;
    assert!(refused.text().ends_with("Offer to delete one at a time."));
    client.call("remove_oldest_tasks", json!({})).await;

    let left: Vec<Task> = client.call("search_tasks", json!({})).await.structured();
    assert_eq!(
        left,
        [Task {
            title: "Leave".into(),
            priority: Priority::Normal
        }]
    );
}
