use mcp_runtime::{Content, ToolError, mcp_tool};

use crate::PIXEL;

#[mcp_tool]
async fn test_simple_text() -> &'static str {
    "This is a simple text response for testing."
}

#[mcp_tool]
async fn test_image_content() -> Content {
    Content::image(PIXEL, "image/png")
}

#[mcp_tool]
async fn test_audio_content() -> Content {
    Content::audio(include_bytes!("../../data/silence.wav"), "audio/wav")
}

#[mcp_tool]
async fn test_embedded_resource() -> Content {
    Content::text_resource(
        "test://embedded-resource",
        "This is an embedded resource content.",
        "text/plain",
    )
}

#[mcp_tool]
async fn test_multiple_content_types() -> Vec<Content> {
    vec![
        Content::text("Multiple content types test:"),
        Content::image(PIXEL, "image/png"),
        Content::text_resource(
            "test://mixed-content-resource",
            r#"{"test":"data","value":123}"#,
            "application/json",
        ),
    ]
}

#[mcp_tool]
async fn test_error_handling() -> Result<String, ToolError> {
    Err("This tool intentionally returns an error for testing".into())
}
