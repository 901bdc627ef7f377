//! Findings as a SARIF 2.1.0 log, for code scanning.

use std::collections::HashMap;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::catalog::Catalog;
use crate::diagnostic::{Diagnostic, Label};
use crate::lint::baseline::{Identity, identities};
use crate::lint::{Finding, Level, RULES, Rule};
use crate::source::{SourceFile, Sources};

/// The log of a run that found these.
pub fn sarif(findings: &[Finding], catalogs: &[Catalog], sources: &Sources) -> Value {
    let mut seen: HashMap<u64, usize> = HashMap::new();
    let identities = identities(findings, catalogs, sources);
    let results = findings.iter().zip(&identities).map(|(finding, identity)| {
        let hash = fingerprint(identity);
        let count = seen.entry(hash).or_default();
        *count += 1;
        let related = finding.diagnostic.labels.iter().enumerate().skip(1);
        let related = related.map(|(id, label)| {
            let mut location = location(label, sources);
            location["id"] = id.into();
            location
        });
        let mut result = entry(&finding.diagnostic, sources);
        result["ruleId"] = finding.rule().into();
        if let Some(index) = RULES.iter().position(|rule| rule.name == finding.rule()) {
            result["ruleIndex"] = index.into();
        }
        result["relatedLocations"] = related.collect();
        result["partialFingerprints"] = json!({"mcpGenFinding/v1": format!("{hash:016x}:{count}")});
        result["properties"] = json!({"tools": finding.tools});
        result
    });
    let mut log = log(json!({"executionSuccessful": true}));
    log["runs"][0]["results"] = results.collect();
    log
}

/// The log of a run that these problems stopped. It has no `results`, since an empty list would
/// close every open alert.
pub fn sarif_failure(problems: &[Diagnostic], sources: &Sources) -> Value {
    let problems: Value = problems.iter().map(|it| entry(it, sources)).collect();
    log(json!({"executionSuccessful": false, "toolExecutionNotifications": problems}))
}

fn log(invocation: Value) -> Value {
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "mcp-gen",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": RULES.iter().copied().map(descriptor).collect::<Value>(),
            }},
            "invocations": [invocation],
            "columnKind": "unicodeCodePoints",
        }],
    })
}

fn descriptor(rule: &Rule) -> Value {
    let configuration = match rule.level {
        Level::Off => json!({"enabled": false}),
        level => json!({"level": level.as_str()}),
    };
    json!({
        "id": rule.name,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": rule.reason.split("\n\n").next()},
        "help": {"text": rule.reason, "markdown": rule.page()},
        "defaultConfiguration": configuration,
        "properties": {"tags": [rule.group.title().to_lowercase()]},
    })
}

/// What a result and a notification share.
fn entry(diagnostic: &Diagnostic, sources: &Sources) -> Value {
    let main = diagnostic.labels.iter().take(1);
    json!({
        "level": diagnostic.severity.as_str(),
        "message": message(&diagnostic.with_help()),
        "locations": main.map(|label| location(label, sources)).collect::<Value>(),
    })
}

/// SARIF reads `[text](target)` in any message as a link, and a tool's author must not plant one.
fn message(text: &str) -> Value {
    match text.contains("](") {
        true => json!({"text": text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]")}),
        false => json!({"text": text}),
    }
}

fn location(label: &Label, sources: &Sources) -> Value {
    let file = &sources[label.span.file];
    let (start, end) = (
        file.position(label.span.start),
        file.position(label.span.end),
    );
    let mut location = json!({"physicalLocation": {
        "artifactLocation": {"uri": uri(file)},
        "region": {"startLine": start.0, "startColumn": start.1, "endLine": end.0, "endColumn": end.1},
    }});
    if !label.text.is_empty() {
        location["message"] = message(&label.text);
    }
    location
}

fn uri(file: &SourceFile) -> String {
    const ABSOLUTE: &AsciiSet = &RELATIVE.remove(b':');
    const RELATIVE: &AsciiSet = &NON_ALPHANUMERIC
        .remove(b'/')
        .remove(b'.')
        .remove(b'-')
        .remove(b'_')
        .remove(b'~');
    let path = file.portable_path();
    match std::path::Path::new(&path).is_absolute() {
        true => format!(
            "file:///{}",
            utf8_percent_encode(path.trim_start_matches('/'), ABSOLUTE)
        ),
        false => utf8_percent_encode(&path, RELATIVE).to_string(),
    }
}

/// FNV-1a, because the standard library's hash may change from one release to the next.
fn fingerprint(identity: &Identity) -> u64 {
    let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    json!(identity)
        .to_string()
        .bytes()
        .fold(0xcbf2_9ce4_8422_2325, step)
}
