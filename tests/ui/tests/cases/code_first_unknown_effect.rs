#![allow(unused_variables)]

use mcp_runtime::mcp_tool;

/// Find books by words of their title.
#[mcp_tool(effect = "readonly")]
async fn find_books(query: String) -> String {
    query
}

fn main() {}
