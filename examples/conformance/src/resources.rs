use mcp_runtime::{json, mcp_resource};

#[mcp_resource]
async fn template_data(id: String) -> String {
    json!({"id": id, "templateTest": true, "data": format!("Data for ID: {id}")}).to_string()
}

#[mcp_resource]
async fn watched() -> &'static str {
    "Nothing has changed."
}
