//! Coercion settles in one pass, and leaves valid arguments their meaning.

use mcp_gen::contract::schema::{Schema, equal};
use serde_json::Value;

/// The input is a list: a schema, and then values to try on it. Says whether the schema compiled.
pub fn check(data: &[u8]) -> bool {
    let input: Vec<Value> = serde_json::from_slice(data).unwrap_or_default();
    let schema = input.first().and_then(Value::as_object);
    let Some(Ok(schema)) = schema.map(Schema::compile) else {
        return false;
    };
    let coerced = |value: &Value| {
        let mut value = value.clone();
        schema.coerce(&mut value);
        value
    };
    for sent in &input[1..] {
        let mut once = coerced(sent);
        let problems = Vec::from_iter(schema.validate(&once).iter().map(ToString::to_string));
        if schema.validate(sent).is_empty() {
            assert!(equal(sent, &once), "the valid {sent} became {once}");
            assert!(problems.is_empty(), "the valid {sent} now has {problems:?}");
        }
        assert_eq!(coerced(&once), once, "a second pass changes {sent} again");
        if problems.is_empty() {
            schema.fill_defaults(&mut once);
        }
        let mut masked = once.clone();
        schema.mask(&mut masked, &"[hidden]".into());
        assert!(schema.has_secrets() || masked == once, "{once} was masked");
    }
    true
}
