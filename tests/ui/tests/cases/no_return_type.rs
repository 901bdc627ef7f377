#![allow(unused_variables)]

#[path = "../../src/generated/mod.rs"]
pub mod generated;

use mcp_runtime::mcp_tool;

#[mcp_tool]
fn find_books(query: String, limit: Option<u32>) {
    drop(query);
}

fn main() {
    let _ = generated::server(ui::state);
}
