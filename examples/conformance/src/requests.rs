//! Raw requests to the client, for fixtures whose keys and forms the suite prescribes.

use mcp_runtime::{Context, ToolError, Value, json};

pub(crate) fn form(message: &str, schema: Value) -> Value {
    json!({"method": "elicitation/create", "params": {"message": message, "requestedSchema": schema}})
}

pub(crate) fn one_field(message: &str, field: &str, kind: &str) -> Value {
    form(
        message,
        json!({"type": "object", "properties": {field: {"type": kind}}, "required": [field]}),
    )
}

pub(crate) fn sample(prompt: &str) -> Value {
    let messages = json!([{"role": "user", "content": {"type": "text", "text": prompt}}]);
    json!({"method": "sampling/createMessage", "params": {"messages": messages, "maxTokens": 100}})
}

pub(crate) fn roots() -> Value {
    json!({"method": "roots/list", "params": {}})
}

/// The result of one request.
pub(crate) async fn answer(
    ctx: &Context<()>,
    key: &str,
    request: Value,
) -> Result<Value, ToolError> {
    Ok(ctx.ask_client([(key, request)]).await?.remove(0))
}
