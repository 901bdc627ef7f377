#![allow(unused_variables)]

use mcp_runtime::mcp_tool;

/// Order copies of a book.
#[mcp_tool(effect = "write", approval = "conditional")]
async fn order_book(quantity: u32) -> String {
    String::new()
}

fn main() {}
