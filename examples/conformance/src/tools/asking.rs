use mcp_runtime::schemars::JsonSchema;
use mcp_runtime::serde::Deserialize;
use mcp_runtime::{Context, ToolError, json, mcp_tool};

use crate::requests::{answer, form, one_field, roots, sample};

type Text = Result<String, ToolError>;

#[derive(Deserialize, JsonSchema)]
#[serde(crate = "mcp_runtime::serde")]
#[schemars(crate = "mcp_runtime::schemars")]
struct Account {
    /// The user's name.
    username: String,
    /// The user's email address.
    email: String,
}

#[mcp_tool]
async fn test_elicitation(ctx: &Context<()>, message: String) -> Text {
    Ok(match ctx.ask(message).await? {
        Some(Account { username, email }) => format!("User response: {username} <{email}>"),
        None => "User response: declined".to_owned(),
    })
}

#[mcp_tool]
async fn test_streaming_elicitation(ctx: &Context<()>) -> Text {
    Ok(format!("{:?}", ctx.ask::<bool>("Go on?").await?))
}

#[mcp_tool]
async fn test_elicitation_sep1034_defaults(ctx: &Context<()>) -> Text {
    let fields = json!({
        "name": {"type": "string", "default": "John Doe"},
        "age": {"type": "integer", "default": 30},
        "score": {"type": "number", "default": 95.5},
        "status": {"type": "string", "enum": ["active", "inactive", "pending"], "default": "active"},
        "verified": {"type": "boolean", "default": true},
    });
    let request = form(
        "Check these values.",
        json!({"type": "object", "properties": fields}),
    );
    Ok(format!(
        "Elicitation completed: {}",
        answer(ctx, "defaults", request).await?
    ))
}

#[mcp_tool]
async fn test_elicitation_sep1330_enums(ctx: &Context<()>) -> Text {
    let plain = json!({"type": "string", "enum": ["option1", "option2", "option3"]});
    let titled =
        json!([{"const": "value1", "title": "First"}, {"const": "value2", "title": "Second"}]);
    let fields = json!({
        "untitledSingle": plain,
        "titledSingle": {"type": "string", "oneOf": titled},
        "legacyEnum": {"type": "string", "enum": ["opt1", "opt2"], "enumNames": ["One", "Two"]},
        "untitledMulti": {"type": "array", "items": plain},
        "titledMulti": {"type": "array", "items": {"anyOf": titled}},
    });
    let request = form("Choose.", json!({"type": "object", "properties": fields}));
    Ok(format!(
        "Elicitation completed: {}",
        answer(ctx, "enums", request).await?
    ))
}

#[mcp_tool]
async fn test_sampling(ctx: &Context<()>, prompt: String) -> Text {
    Ok(format!(
        "LLM response: {}",
        answer(ctx, "sample", sample(&prompt)).await?["content"]["text"]
    ))
}

#[mcp_tool]
async fn test_missing_capability(ctx: &Context<()>) -> Text {
    test_sampling(ctx, "Say anything.".into()).await
}

#[mcp_tool]
async fn test_input_required_result_elicitation(ctx: &Context<()>) -> Text {
    let result = answer(
        ctx,
        "user_name",
        one_field("What is your name?", "name", "string"),
    )
    .await?;
    Ok(format!(
        "Hello, {}!",
        result["content"]["name"]
            .as_str()
            .ok_or("No name was given.")?
    ))
}

#[mcp_tool]
async fn test_input_required_result_sampling(ctx: &Context<()>) -> Text {
    Ok(answer(
        ctx,
        "capital_question",
        sample("What is the capital of France?"),
    )
    .await?["content"]["text"]
        .to_string())
}

#[mcp_tool]
async fn test_input_required_result_list_roots(ctx: &Context<()>) -> Text {
    Ok(answer(ctx, "client_roots", roots()).await?.to_string())
}

#[mcp_tool]
async fn test_input_required_result_request_state(ctx: &Context<()>) -> Text {
    // An answer reaches a handler only under a state that the runtime has verified.
    answer(ctx, "confirm", one_field("Please confirm", "ok", "boolean")).await?;
    Ok("state-ok".into())
}

#[mcp_tool]
async fn test_input_required_result_tampered_state(ctx: &Context<()>) -> Text {
    test_input_required_result_request_state(ctx).await
}

#[mcp_tool]
async fn test_input_required_result_multiple_inputs(ctx: &Context<()>) -> Text {
    let requests = [
        (
            "user_name",
            one_field("What is your name?", "name", "string"),
        ),
        ("greeting", sample("Generate a greeting")),
        ("client_roots", roots()),
    ];
    Ok(json!(ctx.ask_client(requests).await?).to_string())
}

#[mcp_tool]
async fn test_input_required_result_multi_round(ctx: &Context<()>) -> Text {
    let name = answer(
        ctx,
        "step1",
        one_field("Step 1: What is your name?", "name", "string"),
    )
    .await?;
    let color = answer(
        ctx,
        "step2",
        one_field("Step 2: What is your favorite color?", "color", "string"),
    )
    .await?;
    Ok(format!(
        "{} likes {}.",
        name["content"]["name"], color["content"]["color"]
    ))
}

#[mcp_tool]
async fn test_input_required_result_capabilities(ctx: &Context<()>) -> Text {
    let declared = json!(ctx.request().client_capabilities());
    let requests = [
        (
            "elicitation",
            one_field("What is your name?", "name", "string"),
        ),
        ("sampling", sample("Generate a greeting")),
    ];
    let possible = requests
        .into_iter()
        .filter(|(capability, _)| declared[capability].is_object());
    Ok(json!(ctx.ask_client(possible).await?).to_string())
}
