#![allow(unused_variables)]

use mcp_runtime::mcp_tool;

#[mcp_tool(effect = "read")]
async fn find_books(query: String) -> String {
    query
}

fn main() {}
