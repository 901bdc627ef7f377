#![allow(unused_variables)]

#[path = "../../../lab/src/generated/mod.rs"]
pub mod generated;

use mcp_runtime::mcp_prompt;

#[mcp_prompt(description = "Ask for a subject.")]
async fn inquire() -> String {
    String::new()
}

fn main() {}
