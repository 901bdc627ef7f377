use mcp_runtime::{Context, ToolError, mcp_resource};

use crate::state::State;

#[mcp_resource]
async fn manual_page(ctx: &Context<State>, slug: String) -> Result<String, ToolError> {
    let page = ctx.state().page(&slug).ok_or_else(ToolError::not_found)?;
    Ok(page.text.clone())
}
