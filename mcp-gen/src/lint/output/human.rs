//! Findings for a terminal.

use indexmap::IndexMap;

use crate::diagnostic::{Diagnostic, Severity, brief, printable};
use crate::lint::{Finding, RULES};
use crate::source::Sources;

/// How many of a rule's errors, and of its warnings, are shown with their source.
const ERRORS_IN_FULL: usize = 3;
const WARNINGS_IN_FULL: usize = 1;

/// How many more get a line each. The rest are counted.
const IN_BRIEF: usize = 5;

/// The findings rule by rule, errors first, with terminal colours. Unless `all` is set, a rule's
/// repeats are folded.
pub fn human(findings: &[Finding], sources: &Sources, all: bool) -> String {
    let mut groups: IndexMap<(Severity, &str), Vec<&Diagnostic>> = IndexMap::new();
    for finding in findings {
        let group = groups.entry((finding.diagnostic.severity, finding.rule()));
        group.or_default().push(&finding.diagnostic);
    }
    let rank = |name: &str| RULES.iter().position(|rule| rule.name == name);
    groups.sort_by_cached_key(|(severity, rule), _| (*severity, rank(rule)));
    let mut text = String::new();
    for ((severity, rule), group) in groups {
        let in_full = match severity {
            _ if all => group.len(),
            Severity::Error => ERRORS_IN_FULL,
            Severity::Warning => WARNINGS_IN_FULL,
        };
        let (shown, folded) = group.split_at(in_full.min(group.len()));
        for diagnostic in shown {
            text += diagnostic.render(sources).trim_end();
            text += "\n\n";
        }
        if folded.is_empty() {
            continue;
        }
        let (level, more) = (severity.as_str(), folded.len());
        text += &format!("{level}[{rule}]: {more} more (`--all` shows each in full)\n");
        for diagnostic in folded.iter().take(IN_BRIEF) {
            text += &format!("  {}\n", printable(&line(diagnostic, sources)));
        }
        if more > IN_BRIEF {
            text += &format!("  and {} more\n", more - IN_BRIEF);
        }
        text.push('\n');
    }
    text
}

fn line(diagnostic: &Diagnostic, sources: &Sources) -> String {
    let message = brief(&diagnostic.message);
    let Some(label) = diagnostic.labels.first() else {
        return message.into_owned();
    };
    let file = &sources[label.span.file];
    let (line, column) = file.position(label.span.start);
    format!("{}:{line}:{column}: {message}", file.path.display())
}
