//! From what the model sent to the handler's typed arguments.

use std::fmt::Write as _;
use std::panic::{AssertUnwindSafe, catch_unwind};

use serde_json::Value;

use crate::ToolError;
use crate::contract::Object;
use crate::contract::schema::{MOST_PROBLEMS, Problem, Schema};
use crate::erased::{Prepare, Prepared};
use crate::registry::Entry;

pub(super) fn coerce(schema: &Schema, sent: Option<Object>, ignored: &[String]) -> Value {
    let mut sent = sent.unwrap_or_default();
    for key in ignored {
        if !schema.declares(key) {
            sent.shift_remove(key);
        }
    }
    let mut arguments = Value::Object(sent);
    schema.coerce(&mut arguments);
    arguments
}

pub(super) fn validate(
    tool: &Entry,
    schema: &Schema,
    arguments: &Value,
) -> Result<Box<dyn Prepared>, ToolError> {
    let problems = schema.validate(arguments);
    let prepared = if problems.is_empty() {
        decode(tool.prepare, arguments, || schema.has_secrets()).map_err(|problem| vec![problem])
    } else {
        Err(problems)
    };
    prepared.map_err(|problems| ToolError::new(refusal(&tool.def.name, problems)))
}

/// A `rust_type` is the team's code: it may refuse, quote a secret, or panic.
pub(super) fn decode(
    prepare: Prepare,
    arguments: &Value,
    has_secrets: impl FnOnce() -> bool,
) -> Result<Box<dyn Prepared>, Problem> {
    match catch_unwind(AssertUnwindSafe(|| prepare(arguments))) {
        Ok(Err(problem)) if has_secrets() => Err(Problem {
            message: "is not a valid value".into(),
            ..problem
        }),
        Ok(decoded) => decoded,
        Err(_) => Err(Problem {
            path: Vec::new(),
            message: "the server failed while reading them".into(),
        }),
    }
}

pub(super) fn refusal(name: &str, problems: Vec<Problem>) -> String {
    let mut message = format!("Invalid arguments for {name}, so nothing was run:");
    for problem in &problems {
        _ = write!(message, "\n- {problem}");
    }
    if problems.len() >= MOST_PROBLEMS {
        _ = write!(
            message,
            "\nThe check stopped at {MOST_PROBLEMS} problems, so there may be more."
        );
    }
    message
}
