//! Findings as text, for people and for programs. GitHub's form is in [`crate::github`].

mod human;
mod sarif;

use serde_json::{Value, json};

pub use human::human;
pub use sarif::{sarif, sarif_failure};

use super::Finding;
use crate::diagnostic::Diagnostic;
use crate::source::Sources;

/// What stands as the rule of a problem that kept the rules from running.
pub(crate) const UNUSABLE: &str = "unusable-input";

/// The findings as `--format json` prints them.
pub fn json(findings: &[Finding], sources: &Sources) -> Value {
    let rows = findings
        .iter()
        .map(|it| row(&it.diagnostic, &it.tools, sources));
    Value::from_iter([("findings", rows.collect::<Value>())])
}

/// The same form, for the problems that kept the rules from running.
pub fn json_failure(problems: &[Diagnostic], sources: &Sources) -> Value {
    let rows = problems.iter().map(|problem| row(problem, &[], sources));
    Value::from_iter([("findings", rows.collect::<Value>())])
}

fn row(diagnostic: &Diagnostic, tools: &[String], sources: &Sources) -> Value {
    let span = diagnostic.labels.first().map(|label| label.span);
    let position = span.map(|span| sources[span.file].position(span.start));
    json!({
        "rule": diagnostic.code.unwrap_or(UNUSABLE),
        "severity": diagnostic.severity.as_str(),
        "message": diagnostic.message,
        "help": diagnostic.help,
        "tools": tools,
        "file": span.map(|span| sources[span.file].path.to_string_lossy()),
        "line": position.map(|(line, _)| line),
        "column": position.map(|(_, column)| column),
    })
}
