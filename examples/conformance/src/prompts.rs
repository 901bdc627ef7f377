use mcp_runtime::{Content, Context, Message, ToolError, mcp_prompt};

use crate::PIXEL;
use crate::requests::{answer, one_field};

#[mcp_prompt]
async fn test_prompt_with_embedded_resource(resource_uri: String) -> Vec<Message> {
    let resource = Content::text_resource(
        resource_uri,
        "Embedded resource content for testing.",
        "text/plain",
    );
    vec![
        Message::user(resource),
        Message::user("Please process the embedded resource above."),
    ]
}

#[mcp_prompt]
async fn test_prompt_with_image() -> Vec<Message> {
    vec![
        Message::user(Content::image(PIXEL, "image/png")),
        Message::user("Please analyze the image above."),
    ]
}

#[mcp_prompt]
async fn test_input_required_result_prompt(ctx: &Context<()>) -> Result<String, ToolError> {
    let result = answer(
        ctx,
        "user_context",
        one_field("What context should the prompt use?", "context", "string"),
    )
    .await?;
    Ok(format!(
        "Keep this in mind: {}",
        result["content"]["context"]
    ))
}
