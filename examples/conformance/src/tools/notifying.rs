use std::time::Duration;

use mcp_runtime::{Context, List, LogLevel, mcp_tool};

const PAUSE: Duration = Duration::from_millis(50);

#[mcp_tool]
async fn test_tool_with_progress(ctx: &Context<()>) -> &'static str {
    for done in [0.0, 50.0, 100.0] {
        ctx.progress(done, Some(100.0), "");
        tokio::time::sleep(PAUSE).await;
    }
    "Finished."
}

#[mcp_tool]
async fn test_tool_with_logging(ctx: &Context<()>) -> &'static str {
    for message in [
        "Tool execution started",
        "Tool processing data",
        "Tool execution completed",
    ] {
        ctx.log(LogLevel::Info, message).await;
        tokio::time::sleep(PAUSE).await;
    }
    "Finished."
}

#[mcp_tool]
async fn test_logging_tool(ctx: &Context<()>) -> &'static str {
    ctx.log(LogLevel::Info, "Only for a request that named a level.")
        .await;
    "Finished."
}

#[mcp_tool]
async fn test_trigger_tool_change(ctx: &Context<()>) -> &'static str {
    toggle(ctx, List::Tools, "test_spare_tool")
}

#[mcp_tool]
async fn test_trigger_prompt_change(ctx: &Context<()>) -> &'static str {
    toggle(ctx, List::Prompts, "test_spare_prompt")
}

#[mcp_tool]
async fn test_spare_tool() -> &'static str {
    "Here for now."
}

fn toggle(ctx: &Context<()>, list: List, name: &str) -> &'static str {
    let notifier = ctx.notifier();
    notifier.set_offered(list, name, !notifier.is_offered(list, name));
    "The list has changed."
}
