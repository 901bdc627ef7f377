#![allow(unused_variables)]

#[path = "../../src/generated/mod.rs"]
pub mod generated;

use mcp_runtime::mcp_tool;

#[mcp_tool]
async fn find_books(query: String, limit: Option<u32>) -> Vec<String> {
    Vec::new()
}

#[mcp_tool]
async fn find_book(query: String, limit: Option<u32>) -> Vec<String> {
    Vec::new()
}

fn main() {
    let _ = generated::server(ui::state);
}
