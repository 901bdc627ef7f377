#![allow(unused_variables)]

#[path = "../../../lab/src/generated/mod.rs"]
pub mod generated;

use mcp_runtime::mcp_policy;

#[mcp_policy]
fn transfer() -> bool {
    true
}

fn main() {}
