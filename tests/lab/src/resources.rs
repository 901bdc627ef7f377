use mcp_runtime::{ToolError, mcp_resource};

use crate::generated::resources::room;

#[mcp_resource]
async fn room(args: room::Args) -> Result<String, ToolError> {
    match args.number {
        13 => Err(ToolError::not_found()),
        66 => panic!("a private detail"),
        number => Ok(format!("room {number}, {}", args.detail)),
    }
}

#[mcp_resource]
fn sample(path: String) -> Vec<u8> {
    path.into_bytes()
}
