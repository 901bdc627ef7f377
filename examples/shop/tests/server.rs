use mcp_runtime::json;
use mcp_runtime::testing::TestClient;
use shop::generated::types::Product;

#[tokio::test]
async fn search_keeps_what_is_in_stock_and_affordable_with_the_best_match_first() {
    let client = TestClient::new(shop::server());
    let cases = [
        (
            json!({"query": "lightweight vest", "max_price": 100}),
            vec![7],
        ),
        (json!({"query": "jacket", "max_price": 100}), vec![2]),
        (json!({"query": "pants"}), vec![]),
        (json!({"query": "down jackets"}), vec![4, 2, 7]),
        (json!({"query": "Men's", "limit": 1}), vec![1]),
        (json!({"query": "vest", "max_price": 99}), vec![7]),
    ];
    for (arguments, ids) in cases {
        let found: Vec<Product> = client.call("search_products", arguments).await.structured();
        assert_eq!(
            found.iter().map(|product| product.id).collect::<Vec<_>>(),
            ids
        );
    }
}

#[tokio::test]
async fn an_unknown_product_is_not_found() {
    let client = TestClient::new(shop::server());
    let stock = client
        .call("check_inventory", json!({"product_id": 99}))
        .await;
    assert_eq!(stock.text(), r#"{"found":false}"#);
}

#[tokio::test]
async fn a_large_order_is_placed_only_after_a_yes() {
    for approve in [true, false] {
        let client = TestClient::new(shop::server()).approving(approve);
        let outcome = client
            .call("place_order", json!({"product_id": 2, "quantity": 4}))
            .await;
        assert!(outcome.questions()[0].starts_with("Order 4 of product 2?"));
        assert_eq!(outcome.is_error(), !approve);
    }
}
