#![allow(unused_variables)]

#[path = "../../src/generated/mod.rs"]
pub mod generated;

use mcp_runtime::mcp_tool;

#[mcp_tool]
async fn find_books(query: String) -> Vec<String> {
    Vec::new()
}

fn main() {
    let _ = generated::server(ui::state);
}
