use mcp_runtime::{ToolError, mcp_tool};

#[mcp_tool]
async fn echo(text: String) -> Result<String, ToolError> {
    Ok(text)
}
