use mcp_runtime::{Context, ToolError, mcp_prompt};

use crate::state::State;

#[mcp_prompt]
async fn inquire(ctx: &Context<State>) -> Result<String, ToolError> {
    let subject: String = ctx
        .ask("About what?")
        .await?
        .ok_or("No subject was given.")?;
    Ok(format!("Tell me about {subject}."))
}
