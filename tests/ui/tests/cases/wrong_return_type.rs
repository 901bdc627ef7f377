#![allow(unused_variables)]

#[path = "../../src/generated/mod.rs"]
pub mod generated;

use mcp_runtime::mcp_tool;

#[mcp_tool]
async fn find_books(query: String, limit: Option<u32>) -> Result<String, mcp_runtime::ToolError> {
    Ok(query)
}

fn main() {
    let _ = generated::server(ui::state);
}
