#![allow(unused_variables)]

#[path = "../../../lab/src/generated/mod.rs"]
pub mod generated;

use mcp_runtime::mcp_resource;

#[mcp_resource]
async fn sample(path: String) -> String {
    path
}

fn main() {}
