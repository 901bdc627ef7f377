#![allow(unused_variables)]

#[path = "../../../lab/src/generated/mod.rs"]
pub mod generated;

use mcp_runtime::mcp_resource;

#[mcp_resource]
async fn room(number: u8) -> String {
    String::new()
}

fn main() {}
