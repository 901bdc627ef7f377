use mcp_runtime::{Context, ToolError, mcp_tool};

use crate::state::State;

/// The error lists the pages, so that a model can correct itself.
#[mcp_tool]
async fn read_page(ctx: &Context<State>, slug: String) -> Result<String, ToolError> {
    let Some(page) = ctx.state().page(&slug) else {
        let slugs = Vec::from_iter(ctx.state().slugs()).join(", ");
        return Err(ToolError::new(format!(
            "There is no such page. The pages are: {slugs}."
        )));
    };
    Ok(page.text.clone())
}
