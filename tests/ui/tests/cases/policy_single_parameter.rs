#![allow(unused_variables)]

#[path = "../../../lab/src/generated/mod.rs"]
pub mod generated;

use mcp_runtime::{Decision, mcp_policy};

#[mcp_policy]
fn transfer(amount: f64) -> Decision {
    unimplemented!()
}

fn main() {}
