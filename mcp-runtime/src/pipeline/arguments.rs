//! From what the model sent to the handler's typed arguments.

use std::fmt::Write as _;
use std::panic::{AssertUnwindSafe, catch_unwind};

use serde_json::Value;

use crate::ToolError;
use crate::contract::Object;
use crate::contract::schema::{Problem, Schema};
use crate::erased::Prepared;
use crate::registry::Entry;

pub(super) fn coerce<S>(
    tool: &Entry<S>,
    schema: &Schema,
    sent: Option<Object>,
    ignored: &[String],
) -> Value {
    let mut sent = sent.unwrap_or_default();
    for key in ignored {
        if tool
            .def
            .input_schema
            .get("properties")
            .and_then(|declared| declared.get(key))
            .is_none()
        {
            sent.shift_remove(key);
        }
    }
    let mut arguments = Value::Object(sent);
    schema.coerce(&mut arguments);
    arguments
}

pub(super) fn validate<S>(
    tool: &Entry<S>,
    schema: &Schema,
    arguments: &Value,
) -> Result<Box<dyn Prepared<S>>, ToolError> {
    let mut problems = schema.validate(arguments);
    if problems.is_empty() {
        // A `rust_type` is the team's code: it may refuse, quote a secret, or panic.
        match catch_unwind(AssertUnwindSafe(|| (tool.prepare)(arguments))) {
            Ok(Ok(prepared)) => return Ok(prepared),
            Ok(Err(problem)) if schema.has_secrets() => problems.push(Problem {
                message: "is not a valid value".into(),
                ..problem
            }),
            Ok(Err(problem)) => problems.push(problem),
            Err(_) => {
                return Err(ToolError::new(
                    "The server failed while reading the arguments, so nothing was run.",
                ));
            }
        }
    }
    let mut message = format!(
        "Invalid arguments for {}, so nothing was run:",
        tool.def.name
    );
    for problem in problems {
        _ = write!(message, "\n- {problem}");
    }
    Err(ToolError::new(message))
}
